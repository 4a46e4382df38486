"""A backup is one SQLite file, whichever database it came from: every table, and study.toml."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa
lazy import filelock

from annotate.model.errors import Command, PairjuryError
from annotate.store import bulk, identity, schema
from annotate.store.database import Store, Transaction

BATCH = 5000
_STEPS_TO_A_FLUSH = 100_000
_DRAFTS = ".pairjury-draft-"
_BACKUP = sa.Table("backup", sa.MetaData(), sa.Column("settings", sa.LargeBinary, nullable=False))


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A folder that goes when the block ends or, after a kill, at the next `sweep`."""
    sweep(parent)
    folder = parent / f"{_DRAFTS}{secrets.token_hex(4)}"
    try:
        with filelock.FileLock(f"{folder}.lock"):
            folder.mkdir()
            yield folder
    finally:
        sweep(parent)


def sweep(parent: Path) -> None:
    """Remove the scratch folders that no living process holds."""
    for folder in {path.with_suffix("") for path in parent.glob(f"{_DRAFTS}*")}:
        lock = folder.with_suffix(".lock")
        with suppress(OSError):  # which a lock that is held raises too
            with filelock.FileLock(lock, blocking=False):
                shutil.rmtree(folder, ignore_errors=True)
            lock.unlink(missing_ok=True)


@contextmanager
def snapshot(store: Store, parent: Path) -> Iterator[Store]:
    """A scratch copy of the study as it is at one moment. People can go on labelling meanwhile."""
    with scratch(parent) as folder, closing(Store(folder / "study.db")) as copy:
        if store.path:
            _copy_file(store, folder / "study.db")
        else:
            stored = str(schema.revision(store))
            with store.read() as source, copy.write() as target:
                _copy(source, target, stored)
        yield copy


def _copy_file(store: Store, path: Path) -> None:
    """Flushed as it grows: flushing it all at the end would hold up the labels' own writes."""
    with store.connection() as connection, path.open("wb") as file:
        driver: Any = connection.connection.driver_connection
        driver.set_progress_handler(lambda: os.fsync(file.fileno()), _STEPS_TO_A_FLUSH)
        try:
            connection.execute(sa.text("VACUUM INTO :path"), {"path": str(path)})
        finally:
            driver.set_progress_handler(None, 0)


def write(store: Store, settings: bytes, path: Path) -> None:
    if path.exists():
        raise PairjuryError(f"{path} exists already, and a backup overwrites nothing.")
    if not path.parent.is_dir():
        raise PairjuryError(f"There is no folder {path.parent} to put the backup in.")
    with snapshot(store, path.parent) as copy:
        with copy.write() as db:
            _BACKUP.create(db.connection)
            db.run(_BACKUP.insert().values(settings=settings))
        copy.close()
        assert copy.path
        copy.path.replace(path)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Transaction, str]]:
    if not path.is_file():
        raise PairjuryError(f"There is no file {path}.")
    with closing(Store(path)) as backup:
        stored = schema.revision(backup)
        with backup.read() as db:
            if not stored or not sa.inspect(db.connection).has_table(_BACKUP.name):
                raise PairjuryError(t"{path} is not a file that {Command('back_up')} wrote.")
            yield db, stored


def contents(path: Path) -> tuple[object, ...]:
    with _opened(path) as (db, _):
        return identity.contents(db)


def restore(path: Path, store: Store) -> None:
    """Fill an empty store from a backup of this or an earlier format, in one transaction."""
    with _opened(path) as (source, stored), store.write() as target:
        try:
            _copy(source, target, stored)
            content = source.value(sa.select(_BACKUP))
        except sa.exc.DBAPIError as error:
            raise PairjuryError(f"Cannot restore {path} into {store.name}: {error.orig}.") from None
        schema.migrate(target)
        identity.keep_settings(target, content)


def _copy(source: Transaction, target: Transaction, revision: str) -> None:
    schema.migrate(target, revision)
    tables = sa.MetaData()
    tables.reflect(target.connection)
    for table in tables.sorted_tables:
        target.run(table.delete())  # what the migrations put there
        rows = table.select().order_by(*table.primary_key).execution_options(yield_per=BATCH)
        for batch in source.run(rows).partitions():
            bulk.add_tuples(target, table.name, table.columns.keys(), batch)
        if not target.sqlite and (key := table.autoincrement_column) is not None:
            counter = sa.func.pg_get_serial_sequence(f'"{table.name}"', key.name)
            target.run(sa.select(sa.func.setval(counter, sa.func.max(key))))
