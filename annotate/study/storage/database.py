"""Connections, transactions and migrations, on SQLite or PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlmodel import SQLModel
lazy from alembic import command, config

from annotate.errors import PairjuryError
lazy from annotate.study.storage import postgres

MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("0*.py"))
URL_VARIABLE = "PAIRJURY_DATABASE_URL"
WAIT_SECONDS = 120
_PARAMETERS = 999  # the most that any SQLite takes in one statement

# On both databases a reader has one consistent view, and writers take turns. So whatever a writer
# has read stays true until it commits, and the rules need no other locking.
_BEGIN = {
    "sqlite": ("BEGIN", "BEGIN IMMEDIATE"),
    "postgresql": (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
        "SELECT pg_advisory_xact_lock(hashtext('pairjury'))",
    ),
}


class Database:
    """A SQLite file, or the PostgreSQL database at a URL."""

    def __init__(self, place: Path | str) -> None:
        self.engine = _sqlite(place) if isinstance(place, Path) else _postgres(place)
        self.name = str(place) if isinstance(place, Path) else f"the database at {URL_VARIABLE}"
        self._read, self._write = _BEGIN[self.engine.name]
        # SQLite makes waiting writers poll. In one process a lock hands over at once.
        self._writing = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view, which holds up no writer."""
        with self._connection() as db:
            db.exec_driver_sql(self._read)
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction: on the disk when the block ends, or not at all."""
        with self._writing, self._connection() as db:
            db.exec_driver_sql(self._write)
            yield db
            db.commit()

    def revision(self) -> str | None:
        """The format of the study that is here, if one is. A newer one than ours is refused."""
        with self.read() as db:
            stamped = sa.inspect(db).has_table("alembic_version")
            found: str | None = (
                run(db, "SELECT * FROM alembic_version").scalar() if stamped else None
            )
        if found is not None and found not in REVISIONS:
            raise PairjuryError(
                f"The study in {self.name} was written by a newer pairjury (format {found}; this "
                f"one reads up to {REVISIONS[-1]}). Upgrade pairjury. The study was not changed."
            )
        return found

    def use_wal(self) -> None:
        """Let SQLite's readers and its writer work side by side. The file remembers this.

        Answers waste a quarter of a page of the default 4 KB, and take twice as long to write.
        """
        self._on_sqlite("PRAGMA page_size = 16384", "PRAGMA journal_mode = WAL")

    def scrub(self) -> None:
        """Leave no trace in SQLite's files of text that was overwritten."""
        self._on_sqlite("VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)")

    def copy_sqlite(self, path: Path) -> None:
        """Write SQLite's database, as it is at one moment, to a new file. Writers need not wait."""
        with self._connection() as db:
            run(db, "VACUUM INTO :path", path=str(path))

    def _on_sqlite(self, *statements: str) -> None:
        if self.engine.name == "sqlite":
            with self._writing, self._connection() as db:
                for statement in statements:
                    db.exec_driver_sql(statement)

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as db:
                yield db
        except sa.exc.IntegrityError, sa.exc.ProgrammingError:
            raise  # our own mistakes
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).splitlines()[0]
            raise PairjuryError(f"Cannot use {self.name}: {cause}.") from error


def migrate(db: Connection, revision: str = "head") -> None:
    settings = config.Config(attributes={"connection": db})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, revision)


def _sqlite(path: Path) -> sa.Engine:
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")

    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        connect_args={"timeout": WAIT_SECONDS, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )
    sa.event.listen(engine, "connect", configure)
    return engine


def _postgres(url: str) -> sa.Engine:
    scheme, _, rest = url.partition("://")
    try:
        if not scheme.startswith("postgres"):
            raise ValueError(scheme)
        engine = sa.create_engine(
            f"postgresql+psycopg://{rest}",
            connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
            pool_pre_ping=True,
            pool_size=10,
            hide_parameters=True,
        )
    except ImportError:
        raise PairjuryError('PostgreSQL needs an extra: pip install ".[postgres]".') from None
    except ValueError, sa.exc.ArgumentError:
        example = "postgresql://user:password@host/database"
        raise PairjuryError(f"{URL_VARIABLE} must look like {example}.") from None
    sa.event.listen(engine, "connect", postgres.configure)
    return engine


def run(db: Connection, sql: str, **values: object) -> sa.CursorResult[*tuple[Any, ...]]:
    """Execute SQL with bound values. A list is bound for `IN :name`."""
    lists = tuple(name for name, value in values.items() if isinstance(value, list))
    return db.execute(_statement(sql, lists), values)


def run_many(db: Connection, sql: str, rows: Sequence[Mapping[Any, object]]) -> None:
    if rows:
        db.execute(_statement(sql, ()), rows)


def add(db: Connection, table: type[SQLModel], rows: Sequence[Mapping[Any, object]]) -> None:
    if rows:
        db.execute(sa.insert(table), rows)


def add_tuples(
    db: Connection, table: str, columns: Sequence[str], rows: list[tuple[Any, ...]]
) -> None:
    """Straight to the driver, which takes half the time of `add`."""
    names = ", ".join(f'"{name}"' for name in columns)
    insert = f'INSERT INTO "{table}" ({names}) VALUES '
    if db.dialect.name != "sqlite":
        db.exec_driver_sql(f"{insert}({', '.join(['%s'] * len(columns))})", rows)
        return
    # SQLite is quicker with many rows to a statement, and psycopg slower.
    marks, step = f"({', '.join('?' * len(columns))})", _PARAMETERS // len(columns)
    for part in (rows[start : start + step] for start in range(0, len(rows), step)):
        db.exec_driver_sql(insert + ", ".join([marks] * len(part)), tuple(chain(*part)))


@cache
def _statement(sql: str, lists: tuple[str, ...]) -> sa.TextClause:
    return sa.text(sql).bindparams(*(sa.bindparam(name, expanding=True) for name in lists))
