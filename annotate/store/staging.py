"""Long work, written in transactions so short that labelling goes on between them."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import batched
from typing import Any

import sqlalchemy as sa
lazy import numpy as np
lazy import pandas as pd

from annotate.store import bulk, people
from annotate.store.database import Store, Transaction
from annotate.store.tables import ACTION, ASSIGNMENT, NO_ACTION, Reuse, Row, table_of

HOLD_SECONDS = 0.06
LEAST_REST = 0.003
BATCH = 1000

type Step = Callable[[Transaction], object]

_LEASED = sa.select(sa.exists().where(ASSIGNMENT.c.expires > sa.bindparam("now")))


def in_turns(store: Store, steps: Iterable[Step]) -> None:
    """Carry out the steps in order, as many to a transaction as fit."""
    waiting = iter(steps)
    step = next(waiting, None)
    while step is not None:
        with store.write() as db:
            began = time.monotonic()
            labelling = db.value(_LEASED, now=time.time())
            while step is not None:
                step(db)
                step = next(waiting, None)
                if time.monotonic() - began > HOLD_SECONDS:
                    break
        if step is not None:
            time.sleep(time.monotonic() - began if labelling else LEAST_REST)


def batches[T](
    work: Callable[[Transaction, list[T]], object], items: Iterable[T], size: int = BATCH
) -> Iterator[Step]:
    def step(some: tuple[T, ...], db: Transaction) -> None:
        work(db, list(some))

    return (partial(step, some) for some in batched(items, size, strict=False))


class Changes:
    """The rows that one action will add. They are planned under the work lock, and held in memory.

    A column `annotator` stands for `person_id`, since people can join meanwhile.
    """

    def __init__(self, db: Transaction, *, undoable: bool = True) -> None:
        self._db, self._next = db, dict[str, int]()
        self.action = self._first_free(ACTION) if undoable else NO_ACTION
        self.people: dict[str, bool] = {}  # who is named, and whether they are simulated
        self._added: list[tuple[sa.Table, pd.DataFrame]] = []
        self._updates: list[tuple[sa.Table, Sequence[Mapping[Any, object]]]] = []
        self._reused: dict[str, list[Any]] = defaultdict(list)

    def add(self, table: type[Row], rows: pd.DataFrame) -> None:
        if len(rows):
            stored = table_of(table)
            owned = rows.assign(action_id=self.action) if "action_id" in stored.c else rows
            self._added.append((stored, owned))

    def add_numbered(self, table: type[Row], rows: pd.DataFrame) -> pd.Series[int]:
        """Add the rows, and return their ids."""
        stored = table_of(table)
        first = self._next.get(stored.name) or self._first_free(stored)
        self._next[stored.name] = first + len(rows)
        ids = pd.Series(np.arange(first, first + len(rows)), rows.index)
        self.add(table, rows.assign(id=ids.to_numpy()))
        return ids

    def reuse(self, table: type[Row], ids: pd.Series[int]) -> None:
        """These stored rows are to count while this action stands. 0 is no row."""
        if self.action == NO_ACTION:
            return
        stored = table_of(table)
        own = [
            rows["id"].iloc[0] for added, rows in self._added if added is stored and "id" in rows
        ]
        earlier = ids[(ids > 0) & (ids < min(own, default=np.inf))]
        self._reused[stored.name].append(earlier.to_numpy(int))

    def update(self, table: type[Row], rows: Sequence[Mapping[Any, object]]) -> None:
        """Set columns by `row_id`. Only for what does no harm if the action never stands."""
        self._updates.append((table_of(table), rows))

    def steps(self) -> Iterator[Step]:
        ids: dict[str, int] = {}

        def add_people(db: Transaction, names: list[str]) -> None:
            ids.update(people.found_or_added(db, {name: self.people[name] for name in names}))

        def add(table: str, rows: pd.DataFrame, db: Transaction) -> None:
            if "annotator" in rows:
                person = rows["annotator"].map(ids).astype("Int64")
                rows = rows.drop(columns="annotator").assign(person_id=person)
            bulk.add_frame(db, table, rows)

        yield from batches(add_people, self.people)
        for name, found in self._reused.items():
            rows = pd.DataFrame({"table_name": name, "row_id": np.unique(np.concatenate(found))})
            self.add(Reuse, rows)
        for table, rows in self._added:
            size = BATCH if "text" in rows else 2 * BATCH
            for start in range(0, len(rows), size):
                yield partial(add, table.name, rows.iloc[start : start + size])
        for table, updates in self._updates:
            yield from batches(partial(_update, table), updates)

    def _first_free(self, table: sa.Table) -> int:
        return int(self._db.value(sa.select(sa.func.max(table.c.id))) or 0) + 1

    def analyse(self, store: Store) -> None:
        """PostgreSQL plans badly for tables that have grown since it last looked at them."""
        grown = {table.name for table, rows in self._added if len(rows) > BATCH}
        if grown and not store.path:
            with store.connection() as connection:
                connection.exec_driver_sql("ANALYZE " + ", ".join(f'"{name}"' for name in grown))
                connection.commit()


def _update(table: sa.Table, db: Transaction, rows: list[Mapping[Any, object]]) -> None:
    db.run_many(table.update().where(table.c.id == sa.bindparam("row_id")), rows)
