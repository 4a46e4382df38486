"""A study's folder: starting, opening, backing up and restoring it.

The database is made first and keeps a copy of study.toml, so whatever a kill leaves can be mended.
"""

import os
from datetime import UTC, datetime
from pathlib import Path

from annotate.formats.writing import write_atomically
from annotate.model.errors import Command, Option, PairjuryError
from annotate.services import settings_file
from annotate.store import backup, identity, schema
from annotate.store.database import URL_VARIABLE, Store
lazy from annotate.store import erasure

SETTINGS = "study.toml"


def opened(folder: Path) -> Store:
    """A study that an earlier release wrote is backed up, and then migrated."""
    store = _store(folder)
    revision = schema.revision(store)
    if not (folder / SETTINGS).is_file():
        if revision and store.path:
            raise PairjuryError(
                t"The study in {folder} has lost its study.toml. "
                t"{Command('create', str(folder))} writes it again, and changes nothing else."
            )
        near = min((file.parent for file in folder.glob(f"*/{SETTINGS}")), default="DIR")
        fix = Command("restore" if revision else "create", "" if revision else "DIR")
        other = "write this database's study.toml here" if revision else "start one"
        raise PairjuryError(
            t"There is no study.toml in {folder}. Name a study's folder, as in "
            t"{Option('folder', str(near))}, or {other} with {fix}."
        )
    if not revision:
        raise PairjuryError(
            t"There is no study in {store.name}. If it is on PostgreSQL, set {URL_VARIABLE}. "
            t"Otherwise use {Command('restore', 'FILE')}, or begin one with "
            t"{Command('create', str(folder))}."
        )
    backup.sweep(folder)
    _upgrade(folder, store, (folder / SETTINGS).read_bytes())
    return store


def create(folder: Path) -> Store:
    """A study.toml in the folder is never replaced."""
    store = _store(folder)
    if schema.revision(store):
        if store.path and not (folder / SETTINGS).exists():
            return restore(folder, None)
        raise _taken(folder, store)
    if (folder / SETTINGS).exists():
        settings_file.load(folder / SETTINGS)
    folder.mkdir(parents=True, exist_ok=True)
    schema.prepare(store)
    with store.write() as db:
        schema.create(db)
    _write_settings(folder, store)
    return store


def restore(folder: Path, file: Path | None) -> Store:
    """From a backup; or, where only study.toml is missing, from the database."""
    store, has_settings = _store(folder), (folder / SETTINGS).exists()
    if schema.revision(store):
        with store.read() as db:  # as a restore leaves it that was killed at its last step
            restored = file and store.path and backup.contents(file) == identity.contents(db)
        if has_settings or (file and not restored):
            raise _taken(folder, store)
    elif file is None:
        raise PairjuryError(f"There is no study in {store.name}. Name a backup to restore.")
    else:
        if has_settings:
            settings_file.load(folder / SETTINGS)
        backup.contents(file)  # so that a file which is no backup leaves nothing behind
        folder.mkdir(parents=True, exist_ok=True)
        schema.prepare(store)
        backup.restore(file, store)
    folder.mkdir(parents=True, exist_ok=True)
    _upgrade(folder, store, settings_file.TEMPLATE.read_bytes())
    _write_settings(folder, store)
    return store


def back_up(folder: Path, store: Store, settings: bytes, path: Path | None = None) -> Path:
    path = path or folder / f"backup-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.pairjury"
    backup.write(store, settings, path)
    return path


def _upgrade(folder: Path, store: Store, settings: bytes) -> None:
    if schema.revision(store) == schema.REVISIONS[-1]:
        return
    with store.work_lock():
        if schema.revision(store) != schema.REVISIONS[-1]:
            back_up(folder, store, settings)
            with store.write() as db:
                schema.migrate(db)
            erasure.rewrite_file(store)


def _write_settings(folder: Path, store: Store) -> None:
    if not (folder / SETTINGS).exists():
        with store.read() as db:
            kept = identity.settings(db)
        write_atomically(
            folder / SETTINGS, settings_file.TEMPLATE.read_bytes() if kept is None else kept
        )


def _taken(folder: Path, store: Store) -> PairjuryError:
    if (folder / SETTINGS).exists():
        return PairjuryError(f"There is already a study in {folder}. Nothing was changed.")
    return PairjuryError(
        t"There is already a study in {store.name}. Nothing was changed. To use it from this "
        t"folder, {Command('restore')} without a file writes its study.toml."
    )


def _store(folder: Path) -> Store:
    url = os.environ.get(URL_VARIABLE)
    if url and (folder / "study.db").exists():
        raise PairjuryError(
            t"{folder} has a study.db of its own, but {URL_VARIABLE} is set. Unset it, or move the "
            t"study with {Command('back_up')} and {Command('restore', 'FILE')} into a new folder."
        )
    return Store(url or folder / "study.db")
