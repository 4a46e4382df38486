"""Connections, transactions and locks, on SQLite or PostgreSQL."""

import copy
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa
lazy import filelock
lazy import numpy as np
lazy import pandas as pd
lazy from numpy.typing import NDArray

from annotate.model.errors import DatabaseError, PairjuryError
from annotate.store.tables import Row, table_of
lazy from annotate.store import postgres

URL_VARIABLE = "PAIRJURY_DATABASE_URL"
OLDEST_SQLITE = (3, 35)  # the first with RETURNING
WAIT_SECONDS = 120

type Record = sa.Row[*tuple[Any, ...]]
type Query = sa.Select[*tuple[Any, ...]] | sa.CompoundSelect[*tuple[Any, ...]]


class Transaction:
    """Services only pass one to the store's functions."""

    def __init__(self, connection: sa.Connection, lead_id: int | None, flipped: int = 0) -> None:
        self.connection, self.lead_id = connection, lead_id
        self.sqlite = connection.dialect.name == "sqlite"
        self._always = {"flipped": flipped} if flipped else {}

    def run(self, statement: sa.Executable, **values: object) -> sa.CursorResult[*tuple[Any, ...]]:
        return self.connection.execute(statement, self._always | values)

    def run_many(self, statement: sa.Executable, rows: Sequence[Mapping[Any, object]]) -> None:
        if rows:
            self.connection.execute(statement, rows)

    def add(self, table: type[Row], *rows: Mapping[Any, object]) -> None:
        self.run_many(_insert(table), rows)

    def rows(self, statement: sa.Executable, **values: object) -> list[Record]:
        return list(self.run(statement, **values))

    def column(self, statement: sa.Executable, **values: object) -> list[Any]:
        return list(self.run(statement, **values).scalars())

    def value(self, statement: sa.Executable, **values: object) -> Any:
        return self.run(statement, **values).scalar()

    def frame(self, query: Query, **values: object) -> pd.DataFrame:
        """Straight from the driver, past SQLAlchemy's work on each row, and typed by the query."""
        result = self.run(query, **values)
        assert result.cursor
        cells = pd.DataFrame(result.cursor.fetchall(), columns=list(result.keys()), dtype=object)
        columns = zip(result.keys(), cells.to_numpy().T, query.selected_columns, strict=True)
        return pd.DataFrame(
            {name: _typed(values, c.type) for name, values, c in columns}, copy=False
        )


@cache
def _insert(table: type[Row]) -> sa.Insert:
    return table_of(table).insert()


class ByIds:
    """A statement about some ids. For one, as with every label, it is twice as fast as a list."""

    def __init__(self, statement: Any, column: sa.ColumnElement[Any]) -> None:
        self._one = statement.where(column == sa.bindparam("one_id"))
        self._many = statement.where(column.in_(sa.bindparam("ids", expanding=True)))

    def run(self, db: Transaction, ids: Sequence[int]) -> sa.CursorResult[*tuple[Any, ...]]:
        return db.run(self._one, one_id=ids[0]) if len(ids) == 1 else db.run(self._many, ids=ids)

    def rows(self, db: Transaction, ids: Sequence[int]) -> list[Record]:
        return list(self.run(db, ids))


def _typed(cells: NDArray[np.object_], kind: sa.types.TypeEngine[Any]) -> Any:
    assert not isinstance(kind, sa.types.NullType)
    if isinstance(kind, sa.Float):
        return cells.astype(float)
    if not isinstance(kind, sa.Boolean | sa.Integer):
        return pd.array(cells, "str")
    missing = pd.isna(cells)
    filled = np.where(missing, 0, cells) if missing.any() else cells
    if isinstance(kind, sa.Boolean):
        values = filled.astype(bool)
        return pd.arrays.BooleanArray(values, missing) if missing.any() else values
    values = filled.astype(np.int64)
    return pd.arrays.IntegerArray(values, missing) if missing.any() else values


class Store:
    """A SQLite file, or the PostgreSQL database at a URL.

    On both, a reader has one consistent view and writers take turns. So whatever a writer has read
    stays true until it commits.
    """

    def __init__(self, place: Path | str) -> None:
        self.path = place if isinstance(place, Path) else None
        self.engine = _sqlite(place) if isinstance(place, Path) else _postgres(place)
        self.name = str(self.path or f"the database at {URL_VARIABLE}")
        self.lead_id: int | None = None
        self._writing = threading.Lock()  # within a process, a turn is handed over at once
        self._working = threading.local()

    def acting_as(self, lead_id: int) -> Self:
        """The same store, with decisions and actions put on record under this lead's name."""
        acting = copy.copy(self)
        acting.lead_id = lead_id
        return acting

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def read(self, flipped: int = 0) -> Iterator[Transaction]:
        """A view that holds up no writer; as if the action `flipped` were undone or restored."""
        with self.connection() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self.path else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield Transaction(connection, self.lead_id, flipped)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """On the disk when the block ends, or not at all. Labels wait for it, so keep it short."""
        with self._writing, self.connection() as connection:
            if self.path:
                take_turn(connection, "BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('pairjury'))")
            yield Transaction(connection, self.lead_id)
            connection.commit()

    @contextmanager
    def work_lock(self, *, wait: bool = True) -> Iterator[bool]:
        """Keeps imports, draws and other long work from overlapping. Labelling never takes it.

        Without `wait`, it says whether the lock was free.
        """
        if getattr(self._working, "held", False):
            yield True
            return
        with ExitStack() as stack:
            self._working.held = self._locked(stack, wait)
            try:
                yield self._working.held
            finally:
                self._working.held = False

    def _locked(self, stack: ExitStack, wait: bool) -> bool:
        if self.path:
            file = self.path.with_name(f".{self.path.name}.lock")
            with suppress(filelock.Timeout):
                stack.enter_context(filelock.FileLock(file, blocking=wait))
                return True
            return False
        lock = sa.func.pg_advisory_xact_lock if wait else sa.func.pg_try_advisory_xact_lock
        connection = stack.enter_context(self.connection())
        return connection.scalar(sa.select(lock(sa.func.hashtext("pairjury work")))) is not False

    @contextmanager
    def connection(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.IntegrityError, sa.exc.ProgrammingError:
            raise  # our own mistakes
        except (sa.exc.DBAPIError, self.engine.dialect.loaded_dbapi.OperationalError) as error:
            cause = str(getattr(error, "orig", error)).splitlines()[0]
            raise DatabaseError(f"Cannot use {self.name}: {cause}.") from error


def take_turn(connection: sa.Connection, statement: str, seconds: float = WAIT_SECONDS) -> Any:
    """Run a statement that needs SQLite's write lock, and return its first row.

    SQLite itself would look only ten times a second, and miss the gaps that long work leaves.
    """
    driver: Any = connection.connection.driver_connection
    deadline = time.monotonic() + seconds
    driver.execute("PRAGMA busy_timeout = 1")
    try:
        while True:
            try:
                result = connection.exec_driver_sql(statement)
                return result.first() if result.returns_rows else None
            except sa.exc.OperationalError as error:
                busy = getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")
                if not busy or time.monotonic() > deadline:
                    raise
    finally:
        driver.execute(f"PRAGMA busy_timeout = {1000 * WAIT_SECONDS}")


def _sqlite(path: Path) -> sa.Engine:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise PairjuryError(
            f"pairjury needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, and this Python "
            f"has {sqlite3.sqlite_version}. Use a Python from python.org, uv or conda-forge."
        )

    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")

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
