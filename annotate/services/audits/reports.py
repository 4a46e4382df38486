"""A whole audit report, of a study or of files alone."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from html import escape

import pandas as pd

from analysis import Audit
from analysis.wording import listed
from annotate.model.audits import Asked, Evidence, Provenance
from annotate.model.results import USUAL_PICK
from annotate.render import hypertext, layout, methods, release
from annotate.render.blocks import Case, Section, Text
from annotate.services.audits import disagreements, gating, picking
from annotate.services.audits.provenance import provenance
from annotate.services.results import Results

NO_JUDGMENTS = "There are no judgments yet. Run `pairjury judge`, or import a file of verdicts."


@dataclass(repr=False)
class Report:
    """The parts are in the order of reading, and each is worked out when first asked for."""

    evidence: Evidence
    asked: Asked
    results: Results | None = None  # of a study
    title: str = ""

    @cached_property
    def audit(self) -> Audit:
        return self.evidence.audit(self.asked)

    @cached_property
    def provenance(self) -> Provenance:
        return provenance(self.evidence, self.audit)

    @cached_property
    def opening(self) -> list[Section]:
        return layout.opening(self.audit)

    @property
    def summary(self) -> str:
        return next(block.text for block in self.opening[0].blocks if isinstance(block, Text))

    @cached_property
    def gate(self) -> list[Section]:
        """Only a study declares a rule."""
        if not self.results:
            return []
        found = gating.gate(self.evidence, self.results.settings.gate)
        return [
            Section(
                f"Release gate, by the rule in study.toml: {found.verdict}",
                release.reasons(found),
                folded=True,
            )
        ]

    @cached_property
    def closer_look(self) -> list[Section]:
        return layout.slices(self.audit, self.asked.by) + layout.thorough(self.audit)

    @cached_property
    def details(self) -> list[Section]:
        return layout.details(self.audit)

    @cached_property
    def ending(self) -> list[Section]:
        return methods.sections(self.evidence, self.audit, self.provenance)

    def blind_cases(self) -> dict[int, Case]:
        """Read afresh: a pair can come to await an adjudicator while no result changes."""
        assert self.results
        return disagreements.of_study(self.results, self.audit, blind=True)

    @cached_property
    def to_pick(self) -> pd.DataFrame:
        assert self.results
        with self.results.store.read() as db:
            return picking.candidates(db, self.evidence, USUAL_PICK)

    def sections(self, *, findings_only: bool = False) -> list[Section]:
        if self.evidence.judgments.empty:
            return [Section("", [Text(NO_JUDGMENTS)])]
        findings, *figures = self.opening
        if findings_only:
            return [*layout.simulated(self.evidence.simulated), findings]
        if self.results:
            found = disagreements.of_study(self.results, self.audit, blind=False)
            cases = list(found.values())
        else:
            cases = disagreements.of_files(self.evidence, self.audit)
        return [
            *layout.simulated(self.evidence.simulated),
            findings,
            *self.gate,
            *figures,
            *layout.harmful(self.audit.harmful),
            *self.closer_look,
            *layout.disagreements(cases),
            *self.details,
            *self.ending,
        ]

    def html(self) -> bytes:
        names = self.title or listed(self.provenance.sources["name"])
        subtitle = f"{names} · {datetime.now(UTC):%Y-%m-%d}"
        return hypertext.document("Audit of LLM judges", subtitle, self.sections())

    def _repr_html_(self) -> str:
        """In a frame, where the notebook's styles and the report's leave each other alone."""
        look = "width:100%; height:48rem; border:0"
        return f'<iframe sandbox style="{look}" srcdoc="{escape(self.html().decode())}"></iframe>'

    def record(self) -> dict[str, object]:
        """For --json."""
        ending = methods.paragraph(self.evidence, self.audit, self.provenance)
        return vars(self.audit) | {"methods": ending, "provenance": self.provenance}
