"""`Study`: the one API, for Python, the commands and the pages alike.

Services are imported lazily: a server with only annotators never needs pandas.
"""

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self, overload

from pydantic import SkipValidation
lazy import pandas as pd

from annotate.model.addresses import checked_url
from annotate.model.arguments import checked, several
from annotate.model.card import Request
from annotate.model.errors import Option, PairjuryError, RunInterrupt, RunStoppedError, UsageError
from annotate.model.results import (
    USUAL_PICK,
    WORKBOOK_DAYS,
    WORKBOOK_PAIRS,
    Budget,
    Change,
    Exported,
    Picked,
    Progress,
    RunPreview,
    RunSummary,
    Sample,
    Watch,
)
from annotate.model.runs import Probe
from annotate.model.settings import Settings
from annotate.model.vocabulary import Member, Named, Purpose, Terms
from annotate.services import address, membership, publishing, settings_file
from annotate.services import folder as folders
from annotate.store import identity
from annotate.store.database import URL_VARIABLE, Store
lazy import analysis
lazy from annotate.formats import outputs, reading
lazy from annotate.model.audits import Asked, Drift, Gated
lazy from annotate.services import (
    declaring,
    demo,
    erasing,
    exporting,
    importing,
    progress,
    renaming,
    undoing,
)
lazy from annotate.services.audits import comparing, gating, picking
lazy from annotate.services.audits.reports import Report
lazy from annotate.services.labelling import (
    adjudication,
    checks,
    exchange,
    offline,
    promoting,
    review,
)
lazy from annotate.services.reader import Reader
lazy from annotate.services.results import Results
lazy from annotate.services.runs import (
    answers,
    driving,
    inputs,
    jobs,
    likelihood,
    probes,
    summaries,
    verifying,
)
lazy from annotate.services.runs.panel import Panel
lazy from annotate.services.runs.scope import Scope
lazy from annotate.services.sampling import drawing, economical
lazy from annotate.store import counts, sources

__all__ = ["URL_VARIABLE", "Reader", "Report", "Results", "Study"]

type Names = str | Sequence[str]


class Study:
    """Use `Study.open` or `Study.create`. Each table is read afresh, as a DataFrame."""

    def __init__(self, folder: Path, store: Store) -> None:
        self.folder, self.store = folder, store
        self.settings_path = folder / folders.SETTINGS
        self._file = settings_file.SettingsFile(self.settings_path, store)
        publishing.update_queue(store, self._file.settings)

    def __repr__(self) -> str:
        return f"Study.open({str(self.folder)!r})"

    # The study as a whole

    @classmethod
    @checked
    def open(cls, folder: str | Path = ".") -> Self:
        """Open a study. One that an earlier release wrote is backed up, and then migrated."""
        return cls(_absolute(folder), folders.opened(_absolute(folder)))

    @classmethod
    @checked
    def create(cls, folder: str | Path, *, restore: Path | None = None) -> Self:
        """Start a study, empty or from a backup. A study.toml in the folder is never replaced."""
        if restore:
            return cls.restore(restore, folder)
        return cls(_absolute(folder), folders.create(_absolute(folder)))

    @classmethod
    @checked
    def restore(cls, file: Path | None = None, folder: str | Path = ".") -> Self:
        """Rebuild a study from a backup. Without one, write a lost study.toml from the database."""
        return cls(
            _absolute(folder), folders.restore(_absolute(folder), file and file.expanduser())
        )

    @classmethod
    @checked
    def demo(cls, folder: str | Path = "pairjury-demo") -> Self:
        """Open the demo study, which is built if it is not there."""
        if os.environ.get(URL_VARIABLE):
            raise PairjuryError(f"Unset {URL_VARIABLE}: simulated labels have no place there.")
        if not (_absolute(folder) / folders.SETTINGS).exists():
            demo.build(_absolute(folder))
            cls.open(folder).review()
        return cls.open(folder)

    @checked
    def back_up(self, path: Path | None = None) -> Path:
        """Write the whole study to one new file, for `Study.restore`."""
        content = self.settings_path.read_bytes()
        return folders.back_up(self.folder, self.store, content, path and path.expanduser())

    def close(self) -> None:
        """Close its connections to the database. Any later call opens new ones."""
        self.store.close()

    @property
    def settings(self) -> Settings:
        """study.toml as it is now."""
        return self._file.current(self.store)

    @checked
    def configure(self, **changes: str | Mapping[str, Any]) -> None:
        """Change study.toml, by section: `configure(consensus={"tiebreak": True})`."""
        settings_file.change(self.settings_path, changes)
        self._file.current(self.store)

    def status(self) -> Progress:
        """How far the study has come, and its next step. It applies any screening that is due."""
        state = self.progress()
        # Once labelling is over, the next step depends on the screening of its last labels.
        if state.step in ("recruit", "adjudicate", "export") and self.review():
            return self.progress()
        return state

    # Changing what it holds

    @checked
    def import_files(
        self,
        *files: SkipValidation[reading.Given | reading.Table],  # the reader names a wrong one
        mapping: Mapping[str, str] | None = None,
        encoding: str | None = None,
        repeats: Literal["same", "new"] | None = None,
        dry_run: bool = False,
    ) -> pd.DataFrame:
        """Store files or DataFrames, all or none, and say what became of each one's rows."""
        found = reading.read_files(files, mapping, encoding)
        return importing.run(self.store, self.settings, found, repeats=repeats, dry_run=dry_run)

    @checked
    def declare_families(self, families: Mapping[str, str]) -> None:
        """Set the family of each of these models."""
        declaring.declare_families(self.store, self.settings, families)

    @checked
    def plan(
        self, half_width: float = 0.05, judges: Names = (), **assumed: int | float | None
    ) -> Budget:
        """What a wanted interval takes, with the labels so far as the pilot."""
        return self.results().plan(half_width, several(judges), **assumed)

    @checked
    def sample(
        self,
        pairs: int,
        by: Names = (),
        *,
        labels_per_pair: int | None = None,
        design: Literal["full", "economical"] = "full",
        annotators: int | None = None,
        seed: int = 0,
    ) -> Sample:
        """Draw more pairs to label, evenly over family pairs and the tags `by`."""
        given = self.store, self.settings, pairs
        if design == "full":
            return drawing.draw(*given, by=several(by), labels_per_pair=labels_per_pair, seed=seed)
        if labels_per_pair:
            raise UsageError(Option("labels_per_pair"), "the economical design sets it")
        return economical.draw(*given, annotators=annotators, by=several(by), seed=seed)

    @checked
    def pick(
        self, pairs: int = USUAL_PICK, *, labels_per_pair: int | None = None, dry_run: bool = False
    ) -> Picked:
        """Send people the pairs on which judges flip, split or contradict a verifier."""
        given = self.store, self.settings, self.results().evidence
        return picking.pick(*given, pairs, labels_per_pair, dry_run=dry_run)

    @overload
    def undo(self) -> pd.DataFrame: ...
    @overload
    def undo(self, action: int | Literal["last"], *, dry_run: bool = False) -> Change: ...
    @checked
    def undo(
        self, action: int | Literal["last"] | None = None, *, dry_run: bool = False
    ) -> Change | pd.DataFrame:
        """Take back an action, by its id. Without one, list what can be taken back."""
        if action is None:
            return undoing.listing(self.store)
        return undoing.undo(self.store, self.settings, action, dry_run)

    @checked
    def rename(self, kind: Named, old: str, new: str, *, dry_run: bool = False) -> Change:
        """Rename a model, family or annotator. Onto a name that exists, it merges the two."""
        return renaming.rename(self.store, self.settings, kind, old, new, dry_run)

    # People

    @checked
    def invite(self, name: str, *, lead: bool = False, url: str | None = None) -> str:
        """A personal link, to `url` or else to where the study was last served."""
        base = self._address(url)
        return f"{base}/join/{membership.invite(self.store, name, lead=lead)}"

    @checked
    def revoke(self, name: str) -> None:
        """End someone's links. Their labels stay."""
        membership.revoke(self.store, name)

    @checked
    def erase(self, name: str) -> str:
        """Remove someone's name and notes for good, and return the name that they now have."""
        return erasing.erase(self.store, name)

    @checked
    def open_crowd(
        self, consent: str, code: str, people: int, labels: int, *, url: str | None = None
    ) -> str:
        """A link through which so many `people` can join, for so many `labels` each."""
        base, terms = self._address(url), Terms(consent, code, people, labels)
        return f"{base}/crowd/{membership.open_crowd(self.store, terms)}"

    def close_crowds(self) -> int:
        """Revoke the open links, and say how many there were. Those who have joined can finish."""
        return membership.close_crowds(self.store)

    @checked
    def workbook(
        self,
        *names: str,
        folder: Path = Path(),
        pairs: int = WORKBOOK_PAIRS,
        days: int = WORKBOOK_DAYS,
    ) -> pd.DataFrame:
        """Write a blinded Excel workbook for each of these people, who label offline."""
        written = offline.write(self.store, self.settings, names, folder.expanduser(), pairs, days)
        return pd.DataFrame(written, columns=["name", "pairs", "file"])

    @checked
    def overrule(self, name: str, ruling: Literal["keep", "exclude", "rules"], reason: str) -> None:
        """Keep or exclude an annotator whatever the screening says, or leave it to the rules."""
        review.overrule(self.store, name, ruling, reason)
        self.review()

    def held_back(self) -> dict[str, tuple[int, int]]:
        """Those who failed the practice round, with how many of how many pairs they got right."""
        with self.store.read() as db:
            return {r.name: (r.correct, r.total) for r in checks.failed_practice(db, self.settings)}

    @checked
    def waive_practice(self, name: str) -> None:
        """Let someone label who failed the practice round."""
        checks.waive_practice(self.store, name)

    # Single pairs, by their ids in `results().pairs`

    @checked
    def promote(
        self, explanations: Mapping[int, str | None], purpose: Literal["gold", "practice"] = "gold"
    ) -> None:
        """Make unanimous pairs gold or practice, each with an explanation or none."""
        pairs = self.results().pairs
        promoting.promote(self.store, self.settings, pairs, explanations, Purpose(purpose))

    @checked
    def retire(self, pair: int) -> None:
        """Stop using a pair as gold or practice."""
        promoting.retire(self.store, self.settings, pair)

    @checked
    def send_to_adjudication(self, pair: int) -> None:
        adjudication.request(self.store, pair)

    def reader(self) -> Reader:
        """For reading pairs and calls without learning the models' names."""
        return Reader(self.store)

    # Calling models. After an interruption, the same call resumes.

    @checked
    def judge(
        self,
        *names: str,
        sample: bool = False,
        tags: Names = (),
        prompts: int | None = None,
        repeats: int = 1,
        one_order: bool = False,
        screen: bool = False,
        max_cost: float | None = None,
        dry_run: bool = False,
        watch: Watch | None = None,
    ) -> RunSummary | RunPreview:
        """Run the named judges of study.toml, or all. `watch` is told how far each has come."""
        if screen and one_order:
            raise UsageError(Option("one_order"), "a screen needs both orders")
        panel = Panel.of(self.settings, names, both_orders=not one_order, repeats=repeats)
        stages = panel.stages(Scope(sample, several(tags), prompts), screen=screen)
        return self._perform(stages, max_cost, dry_run, watch, screen=screen)

    @checked
    def generate(
        self,
        file: Path,
        *names: str,
        mapping: Mapping[str, str] | None = None,
        max_cost: float | None = None,
        dry_run: bool = False,
        watch: Watch | None = None,
    ) -> RunSummary | RunPreview:
        """Have the named generators of study.toml, or all, answer a file of prompts."""
        generators = jobs.writers(self.settings, names)
        stages = answers.generating(self.settings, generators, inputs.prompts(file, mapping))
        return self._perform(stages, max_cost, dry_run, watch)

    @checked
    def probe(
        self,
        kind: Probe,
        *names: str,
        writers: Names = (),
        short: int = 50,
        long: int = 200,
        file: Path | None = None,
        mapping: Mapping[str, str] | None = None,
        sample: bool = False,
        tags: Names = (),
        prompts: int | None = None,
        repeats: int = 1,
        max_cost: float | None = None,
        dry_run: bool = False,
        watch: Watch | None = None,
    ) -> RunSummary | RunPreview | int:
        """Run an experiment on the judges; or import log-probabilities, and say how many."""
        probes.check(kind, several(writers), repeats, from_file=file is not None)
        if file:
            table = inputs.read(file, mapping, "judge", "model", "logprob")
            return likelihood.import_file(self.store, self.settings, table, dry_run=dry_run)
        panel, within = (
            Panel.of(self.settings, names, repeats=repeats),
            Scope(sample, several(tags), prompts),
        )
        stages = probes.stages(self.settings, kind, panel, within, several(writers), (short, long))
        return self._perform(stages, max_cost, dry_run, watch)

    @checked
    def verify(
        self,
        file: Path,
        *,
        mapping: Mapping[str, str] | None = None,
        verifier: Literal["exact", "numeric", "regex", "json_schema"] | None = None,
        dry_run: bool = False,
    ) -> pd.DataFrame:
        """Mark answers correct or wrong against a file of references, and count them by model."""
        table = inputs.read(file, mapping, "reference")
        return verifying.verify(self.store, self.settings, table, verifier, dry_run=dry_run)

    def _perform(
        self,
        stages: Sequence[jobs.Stage],
        max_cost: float | None,
        dry_run: bool,
        watch: Watch | None,
        *,
        screen: bool = False,
    ) -> RunSummary | RunPreview:
        given = self.store, self.settings, self.folder, stages
        if dry_run:
            return summaries.preview(*given)
        summary, interrupted = driving.carry_out(*given, max_cost, watch or (lambda _: None))
        if screen:
            summary = replace(summary, position=self.results().position(summary.runs))
        if summary.problems:
            raise RunStoppedError(summary)
        if interrupted:
            raise RunInterrupt(summary)
        return summary

    # Results

    def results(self) -> Results:
        """The tables and statistics, each worked out when first asked for."""
        return Results(self.store, self.settings)

    @checked
    def agreement(self, by: Names = (), *, screen: bool = True) -> analysis.Agreement:
        """`analysis.agreement`, under the rules in study.toml."""
        return self.results().agreement(several(by), screen=screen)

    @checked
    def audit(
        self,
        by: Names = (),
        *,
        reconcile: Literal["mean", "strict"] = "mean",
        screen: bool = True,
        thorough: bool = False,
    ) -> analysis.Audit:
        """`analysis.audit`, under the rules in study.toml."""
        return self.results().evidence.audit(Asked(several(by), reconcile, screen, thorough))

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
        """The audit as the Judges page has it. A notebook shows it; `html` is a file to write."""
        results, asked = self.results(), Asked(several(by), reconcile, screen, thorough)
        report = Report(results.evidence, asked, results, self.folder.name)
        if html:
            with self.store.read() as db:
                read = sources.ever_read(db)
            outputs.write(outputs.checked_html(html), report.html(), read)
        return report

    @checked
    def gate(self, judges: Names = ()) -> Gated:
        """Apply the rule under [gate] in study.toml, to these judges or to all."""
        return gating.gate(self.results().evidence, self.settings.gate, several(judges))

    @checked
    def compare(
        self,
        old: str | Path,
        new: str | Path,
        *,
        anchor: str | None = None,
        reconcile: Literal["mean", "strict"] = "mean",
        mapping: Mapping[str, str] | None = None,
        encoding: str | None = None,
    ) -> Drift:
        """Two runs side by side. Each is a file of judgments, JUDGE, RUN or JUDGE@RUN."""
        read = comparing.read_runs([str(old), str(new)], mapping, encoding)
        evidence = self.results().evidence
        return comparing.of_runs(
            str(old), str(new), read, evidence, anchor=anchor, reconcile=reconcile
        )

    @checked
    def export(
        self, table: str, file: Path, *, texts: bool = False, pseudonymise: bool = False
    ) -> Exported:
        """Write a table to a .csv, .jsonl, .parquet, .xlsx or .json file."""
        choices = {"texts": texts, "pseudonymise": pseudonymise}
        return exporting.write(self.results(), table, file.expanduser(), **choices)

    @checked
    def table(self, name: str, *, texts: bool = False, pseudonymise: bool = False) -> pd.DataFrame:
        """Any of the exports."""
        return exporting.table(self.results(), name, texts=texts, pseudonymise=pseudonymise)

    def responses(self) -> pd.DataFrame:
        """Every answer with its exact text, the text that raters see (`shown`), and its tags."""
        return self.results().responses

    def labels(self) -> pd.DataFrame:
        """The labels that stand, in the order shown, with the winning model."""
        return self.results().labels

    def judgments(self) -> pd.DataFrame:
        """Every verdict and failure, in the order shown, with the winning model."""
        return self.results().judgments

    def models(self) -> pd.DataFrame:
        """Every generator and judge. An undeclared family is null."""
        return self.results().models

    def consensus(self) -> pd.DataFrame:
        """The humans' verdict on each labelled pair, and how it was settled."""
        return self.results().consensus

    def joined(self) -> pd.DataFrame:
        """Each judge's verdict on each pair, beside the humans'."""
        return self.results().joined

    # For a server

    def acting_as(self, lead: Member) -> Self:
        """The same study, with what is done to it put on record under this lead's name."""
        acting = copy.copy(self)
        acting.store = self.store.acting_as(lead.id)
        return acting

    def id(self) -> str:
        with self.store.read() as db:
            return identity.study_id(db)

    def version(self) -> tuple[object, ...]:
        """Changes whenever anything that results depend on does."""
        settings = self.settings
        with self.store.read() as db:
            return (*identity.version(db), settings.model_dump_json())

    def progress(self) -> Progress:
        """`status`, without the screening."""
        return progress.progress(self.store)

    def is_simulated(self) -> bool:
        with self.store.read() as db:
            return counts.simulated(db)

    def needs_review(self) -> bool:
        publishing.update_queue(self.store, self.settings)
        return review.due(self.store, self.settings) is not None

    def review(self, results: Callable[[], Results] | None = None) -> bool:
        """Bring the queues up to date with the results, and say whether they were behind."""
        if state := review.due(self.store, self.settings):
            review.review(self.store, (results or self.results)(), state)
        return state is not None

    def served_at(self, url: str) -> None:
        address.remember(self.folder, url)

    def sign_in(self, token: str | None) -> Member | None:
        return membership.sign_in(self.store, token)

    def exchange(self, member: Member, request: Request) -> dict[str, Any]:
        """Store what a labelling card sends, and answer with its next pairs."""
        return exchange.exchange(self.store, self._file.last_good(self.store), member, request)

    def crowd_token(self, token: str, participant: str, secret: str) -> str:
        """That of a participant's personal link, if they have joined."""
        return membership.personal_token(secret, token, participant)

    def crowd_consent(self, token: str, participant: str) -> str:
        return membership.consent(self.store, token, participant)

    def join_crowd(self, token: str, participant: str, secret: str) -> str:
        return membership.join(self.store, token, participant, secret)

    def reserve_workbook(self, name: str, pairs: int) -> tuple[int, str]:
        """`workbook`'s first half. Returns how many pairs they hold, and the file's name."""
        count = offline.reserve(self.store, self.settings, name, pairs, WORKBOOK_DAYS)
        return count, offline.file_name(name)

    def workbook_content(self, name: str) -> bytes:
        return offline.content(self.store, self.settings, name)

    def _address(self, url: str | None) -> str:
        return (checked_url(url) or address.last(self.folder)).rstrip("/")


def _absolute(folder: str | Path) -> Path:
    return Path(folder).expanduser().absolute()
