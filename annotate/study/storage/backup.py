"""A backup is one SQLite file, whichever database it came from: every table, and study.toml."""

import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import Connection

from annotate.errors import PairjuryError
from annotate.study.storage.database import Database, add_tuples, migrate, run

BATCH = 5000


def default_path(folder: Path) -> Path:
    return folder / f"backup-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.pairjury"


def write(database: Database, settings: bytes, path: Path) -> None:
    """The study as it was at one moment. People can go on labelling meanwhile."""
    if path.exists():
        raise PairjuryError(f"{path} exists already, and a backup overwrites nothing.")
    if not path.parent.is_dir():
        raise PairjuryError(f"There is no folder {path.parent} to put the backup in.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup") as scratch:
        draft = Database(Path(scratch, "draft"))
        try:
            if database.engine.name == "sqlite":
                database.copy_sqlite(Path(scratch, "draft"))
            else:
                with database.read() as source, draft.write() as target:
                    migrate(target, run(source, "SELECT * FROM alembic_version").scalar_one())
                    _copy(source, target)
            with draft.write() as target:
                run(target, "CREATE TABLE backup (settings BLOB NOT NULL)")
                run(target, "INSERT INTO backup VALUES (:settings)", settings=settings)
        finally:
            draft.engine.dispose()
        Path(scratch, "draft").replace(path)


def read(path: Path, target: Connection) -> bytes:
    """Build a study's tables from a backup, of this or an earlier format; return its settings."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Database(Path(shutil.copyfile(path, Path(scratch, path.name))))
        copy.name = str(path)
        try:
            copy.revision()
            with copy.write() as source:
                if not sa.inspect(source).has_table("backup"):
                    raise PairjuryError(f"{path} is not a file that `pairjury backup` wrote.")
                migrate(source)
                migrate(target)
                _copy(source, target)
                settings: bytes = run(source, "SELECT settings FROM backup").scalar_one()
        finally:
            copy.engine.dispose()
    return settings


def _copy(source: Connection, target: Connection) -> None:
    """Fill the target's tables, which are new and of the same format as the source's."""
    schema = sa.MetaData()
    schema.reflect(target)
    for table in schema.sorted_tables:
        target.execute(table.delete())  # what the migrations put there
        rows = source.execute(table.select().execution_options(yield_per=BATCH))
        for batch in rows.partitions():
            add_tuples(target, table.name, table.columns.keys(), list(map(tuple, batch)))
        if target.engine.name == "postgresql" and table.autoincrement_column is not None:
            key = table.autoincrement_column
            counter = sa.func.pg_get_serial_sequence(f'"{table.name}"', key.name)
            target.execute(sa.select(sa.func.setval(counter, sa.func.max(key))))
