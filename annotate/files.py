"""`Files`: the results that files give alone, without a study."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import SkipValidation

import analysis
from annotate.formats import combining, exports, identities, outputs, reading
from annotate.model.arguments import checked, several
from annotate.model.audits import Asked, Drift, Gated
from annotate.model.errors import Option, about
from annotate.model.results import USUAL_PICK, Budget, Picked
lazy from annotate.services.audits import comparing, files, gating, picking
lazy from annotate.services.audits.reports import Report
lazy from annotate.services.sampling import budget

type Names = str | Sequence[str]


class Files:
    """Its methods are `Study`'s, under the default rules. `notes` say how the files were read."""

    @checked
    def __init__(
        self,
        *files: SkipValidation[reading.Given],
        mapping: Mapping[str, str] | None = None,
        encoding: str | None = None,
    ) -> None:
        self._mapping, self._encoding = mapping, encoding
        self._tables = identities.unified(reading.read_files(files, mapping, encoding))
        self.notes = [f"{t.file_name}: {note}" for t in self._tables for note in t.notes]

    @staticmethod
    @checked
    def plan(half_width: float = 0.05, judges: Names = (), **assumed: int | float | None) -> Budget:
        """With no models to compare them with, `judges` change nothing."""
        return budget.plan(half_width, **budget.stated(assumed))

    @checked
    def agreement(self, by: Names = (), *, screen: bool = True) -> analysis.Agreement:
        combining.require(self._tables, "labels")
        self.notes += [
            f"{table.file_name}: Not used here, as it holds {table.kind}."
            for table in self._tables
            if table.kind != "labels" and table.tags.empty
        ]
        with about(Option("by")):
            labels = combining.combined(self._tables, "labels")
            return analysis.agreement(labels, screen, by=several(by))

    @checked
    def report(
        self,
        by: Names = (),
        *,
        reconcile: Literal["mean", "strict"] = "mean",
        screen: bool = True,
        thorough: bool = False,
        html: Path | None = None,
    ) -> Report:
        report = Report(
            files.evidence(self._tables), Asked(several(by), reconcile, screen, thorough)
        )
        if html:
            self._write(outputs.checked_html(html), report.html())
        return report

    @checked
    def gate(
        self,
        judges: Names = (),
        *,
        smallest_effect: float | None = None,
        max_harmful_errors: int | None = None,
    ) -> Gated:
        rule = gating.rule(smallest_effect, max_harmful_errors)
        return gating.gate(files.evidence(self._tables), rule, several(judges))

    @checked
    def pick(self, pairs: int = USUAL_PICK, *, file: Path | None = None) -> Picked:
        """The most contested pairs with their texts, to be labelled elsewhere."""
        chosen = picking.listing(files.evidence(self._tables), pairs)
        if file is None:
            return Picked(chosen, f"Contested pairs taken: {len(chosen):,}.")
        self._write(file, exports.encoded(chosen, file.suffix))
        return Picked(chosen, f"Wrote {len(chosen):,} contested pairs to {file}.")

    @checked
    def compare(
        self,
        old: str | Path,
        new: str | Path,
        *,
        anchor: str | None = None,
        reconcile: Literal["mean", "strict"] = "mean",
    ) -> Drift:
        """These files give labels, families and tags, and any run that is no file itself."""
        read = comparing.read_runs([str(old), str(new)], self._mapping, self._encoding)
        runs = [table for found in read.values() for table in found]
        evidence = comparing.setting(self._tables, runs)
        return comparing.of_runs(
            str(old), str(new), read, evidence, anchor=anchor, reconcile=reconcile
        )

    def _write(self, path: Path, content: bytes) -> None:
        outputs.write_beside(path, content, [table.path for table in self._tables if table.path])
