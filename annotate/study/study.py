"""A study: a folder with its settings and its database."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from pydantic import SkipValidation
lazy import pandas as pd

from annotate import address
from annotate.errors import PairjuryError
from annotate.formats.writing import write_atomically
from annotate.study import decisions, settings
from annotate.study.arguments import checked
from annotate.study.storage import backup
from annotate.study.storage.database import REVISIONS, URL_VARIABLE, Database, migrate, run
lazy from analysis import Agreement, Audit
lazy from annotate.formats import reading
lazy from annotate.study import exporting, importing, people, progress
lazy from annotate.study.audits.evidence import Asked
lazy from annotate.study.audits.reports import Report
lazy from annotate.study.design import sampling
lazy from annotate.study.design.sampling import Sample
lazy from annotate.study.labelling import review
lazy from annotate.study.progress import Progress
lazy from annotate.study.results import Results
lazy from annotate.study.runs import driving, panel, summaries
lazy from annotate.study.runs.scope import Scope
lazy from annotate.study.runs.summaries import Preview, Summary

_GROWING = "label skip judgment decision draw attempt derivation logprob reference"
_LATEST = (
    "SELECT (SELECT max(time) FROM source), (SELECT sum(id) FROM person WHERE excluded), "
    + ", ".join(f"(SELECT max(id) FROM {table})" for table in _GROWING.split())
)


class Study:
    """Use `Study.open` or `Study.create`. Each table is read afresh, as a DataFrame.

    What methods need is imported lazily: a server with only annotators never needs pandas.
    """

    def __init__(self, folder: Path, database: Database) -> None:
        self.folder, self.database = folder, database
        self.settings_path = folder / "study.toml"
        self._loaded: bytes | None = None
        self.reload_settings()

    def __repr__(self) -> str:
        return f"Study.open({str(self.folder)!r})"

    @classmethod
    @checked
    def open(cls, folder: str | Path = ".") -> Self:
        """Open a study. One that an earlier release wrote is backed up, and then migrated."""
        folder = Path(folder).expanduser().absolute()
        database = _database(folder)
        if not (folder / "study.toml").is_file():
            near = min((file.parent for file in folder.glob("*/study.toml")), default=None)
            raise PairjuryError(
                f"There is no study.toml in {folder}. Name a study's folder, as in --study "
                f"{near or 'DIR'}, or start one with `pairjury init DIR`."
            )
        if (revision := _revision(folder, database)) is None:
            raise PairjuryError(
                f"There is no study in {database.name}. If it is on PostgreSQL, set "
                f"{URL_VARIABLE}; to begin one, run `pairjury init DIR`."
            )
        if revision != REVISIONS[-1]:
            backup.write(
                database, (folder / "study.toml").read_bytes(), backup.default_path(folder)
            )
            with database.write() as db:
                migrate(db)
        return cls(folder, database)

    @classmethod
    @checked
    def create(cls, folder: str | Path, *, restore: Path | None = None) -> Self:
        """Start a study, empty or from a backup. A study.toml in the folder is never replaced."""
        folder = Path(folder).expanduser().absolute()
        database, settings_path = _database(folder), folder / "study.toml"
        if _revision(folder, database) or (restore and settings_path.exists()):
            place = folder if settings_path.exists() else database.name
            raise PairjuryError(f"There is already a study in {place}. Nothing was changed.")
        if settings_path.exists():
            settings.load(settings_path)
        folder.mkdir(parents=True, exist_ok=True)
        database.use_wal()
        with database.write() as db:
            if restore:
                content = backup.read(restore.expanduser(), db)
            else:
                migrate(db)
                content = settings.TEMPLATE.read_bytes()
            if not settings_path.exists():
                write_atomically(settings_path, content)
        return cls(folder, database)

    @checked
    def back_up(self, path: Path | None = None) -> Path:
        """Write the whole study to one new file, for `Study.create(folder, restore=path)`."""
        path = path.expanduser() if path else backup.default_path(self.folder)
        backup.write(self.database, self.settings_path.read_bytes(), path)
        return path

    def reload_settings(self, lead_id: int | None = None) -> None:
        """Take up any change to study.toml, and put changed rules on record."""
        content = self.settings_path.read_bytes()
        if content == self._loaded:
            return
        loaded = settings.load(self.settings_path)
        with self.database.read() as db:
            changed = decisions.unrecorded_rules(db, loaded)
        if changed:
            with self.database.write() as db:
                decisions.record_rules(db, loaded, lead_id)
        self.settings, self._loaded = loaded, content

    def working_settings(self) -> settings.Settings:
        """The last good settings: a half-typed study.toml must not stop labels being saved."""
        with suppress(PairjuryError, OSError):
            self.reload_settings()
        return self.settings

    def version(self) -> tuple[object, ...]:
        """Changes whenever anything that results depend on does."""
        self.reload_settings()
        with self.database.read() as db:
            return (*run(db, _LATEST).one(), self._loaded)

    def results(self) -> Results:
        """The tables and statistics as they stand now."""
        self.reload_settings()
        return Results(self.database, self.settings)

    @checked
    def import_files(
        self,
        *files: SkipValidation[str | Path | pd.DataFrame],  # the reader names a wrong one
        mapping: Mapping[str, str] | None = None,
        encoding: str | None = None,
        repeats: Literal["same", "new"] | None = None,
        dry_run: bool = False,
    ) -> pd.DataFrame:
        """Store files or DataFrames, all or none, and say what became of each one's rows."""
        found = reading.read_files(files, mapping, encoding)
        return pd.DataFrame(importing.store(self, found, repeats=repeats, dry_run=dry_run))

    @checked
    def sample(
        self,
        pairs: int,
        by: str | Sequence[str] = (),
        *,
        labels_per_pair: int | None = None,
        seed: int = 0,
    ) -> Sample:
        """Draw more pairs to label, evenly over family pairs and the tags `by`."""
        self.reload_settings()
        return sampling.draw(
            self, pairs, by=_several(by), labels_per_pair=labels_per_pair, seed=seed
        )

    @checked
    def invite(self, name: str, *, lead: bool = False, url: str | None = None) -> str:
        """A personal link, to `url` or else to where the study was last served."""
        base = address.checked(url) or address.last(self.folder)
        return people.link(base, people.invite(self, name, lead=lead))

    def status(self) -> Progress:
        """How far the study has come, and its next step. It applies any screening that is due."""
        return progress.reviewed(self)

    @checked
    def overrule(self, name: str, ruling: Literal["keep", "exclude", "rules"], reason: str) -> None:
        """Keep or exclude an annotator whatever the screening says, or leave it to the rules."""
        review.overrule(self, name, ruling, reason)

    @checked
    def judge(
        self,
        *names: str,
        sample: bool = False,
        repeats: int = 1,
        max_cost: float | None = None,
        dry_run: bool = False,
    ) -> Summary | Preview:
        """Run the named judges of study.toml, or all. Calling it again resumes."""
        self.reload_settings()
        stages = panel.stages(panel.seated(self.settings, names, repeats=repeats), Scope(sample))
        if dry_run:
            return summaries.preview(self, stages)
        with driving.interruptible() as interrupted:
            summary = driving.carry_out(self, stages, max_cost=max_cost, interrupted=interrupted)
        if interrupted():
            raise KeyboardInterrupt
        if summary.problems:
            raise PairjuryError(" ".join(summary.problems))
        return summary

    @checked
    def agreement(self, by: str | Sequence[str] = (), *, screen: bool = True) -> Agreement:
        """`analysis.agreement`, under the rules in study.toml."""
        with reading.about("--by"):
            return self.results().agreement(_several(by), screen=screen)

    @checked
    def audit(
        self,
        by: str | Sequence[str] = (),
        *,
        reconcile: Literal["mean", "strict"] = "mean",
        screen: bool = True,
        thorough: bool = False,
    ) -> Audit:
        """`analysis.audit`, under the rules in study.toml."""
        return self.results().audit(
            _several(by), reconcile=reconcile, screen=screen, thorough=thorough
        )

    @checked
    def report(self, by: str | Sequence[str] = (), *, thorough: bool = False) -> Report:
        """The audit as the Judges page has it. A notebook shows it, and `.html()` is the file."""
        return Report(self.results().evidence, Asked(_several(by), thorough=thorough), self)

    @checked
    def export(
        self, table: str, file: str | Path, *, texts: bool = False, pseudonymise: bool = False
    ) -> None:
        """Write a table to a .csv, .jsonl, .parquet, .xlsx or .json file."""
        exporting.write(
            self.results(), table, Path(file).expanduser(), texts=texts, pseudonymise=pseudonymise
        )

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


def _several(tags: str | Sequence[str]) -> tuple[str, ...]:
    return (tags,) if isinstance(tags, str) else tuple(tags)


def _database(folder: Path) -> Database:
    url = os.environ.get(URL_VARIABLE)
    if url and (folder / "study.db").exists():
        raise PairjuryError(
            f"{folder} has a study.db of its own, but {URL_VARIABLE} is set. Unset it, or move the "
            "study with `pairjury backup` and `pairjury restore` into a new folder."
        )
    return Database(url or folder / "study.db")


def _revision(folder: Path, database: Database) -> str | None:
    # Connecting to a SQLite file would make it.
    absent = database.engine.name == "sqlite" and not (folder / "study.db").exists()
    return None if absent else database.revision()
