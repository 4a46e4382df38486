"""A study: a folder with its settings and its database."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from annotate.errors import PairjuryError
from annotate.files.writing import write_atomically
from annotate.study import decisions, settings
from annotate.study.storage import backup
from annotate.study.storage.database import REVISIONS, URL_VARIABLE, Database, migrate, run

if TYPE_CHECKING:
    import pandas as pd

    from annotate.study.results import Results

_GROWING = "label skip judgment decision draw attempt derivation logprob reference"
_LATEST = (
    "SELECT (SELECT max(time) FROM source), (SELECT sum(id) FROM person WHERE excluded), "
    + ", ".join(f"(SELECT max(id) FROM {table})" for table in _GROWING.split())
)


class Study:
    """Use `Study.open` or `Study.create`. Each table is read afresh, as a DataFrame."""

    def __init__(self, folder: Path, database: Database) -> None:
        self.folder, self.database = folder, database
        self.settings_path = folder / "study.toml"
        self._loaded: bytes | None = None
        self.reload_settings()

    @classmethod
    def open(cls, folder: str | Path = ".") -> Self:
        """Open a study. One that an earlier release wrote is backed up, and then migrated."""
        folder = Path(folder).absolute()
        database = _database(folder)
        if not (folder / "study.toml").is_file():
            raise PairjuryError(
                f"There is no study.toml in {folder}. Name a study's folder with --study DIR, "
                "or start one with `pairjury init DIR`."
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
    def create(cls, folder: str | Path, *, restore: Path | None = None) -> Self:
        """Start a study, empty or from a backup. A study.toml in the folder is never replaced."""
        folder = Path(folder).absolute()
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
                content = backup.read(restore, db)
            else:
                migrate(db)
                content = settings.TEMPLATE.read_bytes()
            if not settings_path.exists():
                write_atomically(settings_path, content)
        return cls(folder, database)

    def back_up(self, path: Path | None = None) -> Path:
        """Write the whole study to one new file, for `Study.create(folder, restore=path)`."""
        path = path or backup.default_path(self.folder)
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

    def results(self) -> "Results":
        """The tables and statistics as they stand now."""
        # pandas is imported only here: a server that has only annotators never needs it.
        from annotate.study.results import Results

        self.reload_settings()
        return Results(self.database, self.settings)

    def responses(self) -> "pd.DataFrame":
        """Every answer with its exact text, the text that raters see (`shown`), and its tags."""
        return self.results().responses

    def labels(self) -> "pd.DataFrame":
        """The labels that stand, in the order shown, with the winning model."""
        return self.results().labels

    def judgments(self) -> "pd.DataFrame":
        """Every verdict and failure, in the order shown, with the winning model."""
        return self.results().judgments

    def models(self) -> "pd.DataFrame":
        """Every generator and judge. An undeclared family is null."""
        return self.results().models

    def consensus(self) -> "pd.DataFrame":
        """The humans' verdict on each labelled pair, and how it was settled."""
        return self.results().consensus

    def joined(self) -> "pd.DataFrame":
        """Each judge's verdict on each pair, beside the humans'."""
        return self.results().joined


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
