"""Who is making which call, so that several processes share a study and none repeats another's.

A process holds a lock on a file of its own for as long as it lives. The system drops the lock
however the process ends, so a rerun after `kill -9` takes over at once, and a process that is
only suspended keeps its calls. A process on another machine has no file here: its claims hold
for as long as it renews them.
"""

import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection

from annotate.study.storage.database import run, run_many
from annotate.study.study import Study

LEASE_SECONDS = 60.0


class Claims:
    def __init__(self, folder: Path, owner: str) -> None:
        self._folder, self._owner = folder, owner
        self._renewed = time.monotonic()

    def take(self, db: Connection, run_id: int, costs: Mapping[int, float]) -> dict[int, bool]:
        """Claim calls, each with the most it can cost. Of those still open: is it now ours?"""
        mine = {"run": run_id, "owner": self._owner, "expires": time.time() + LEASE_SECONDS}
        run_many(
            db,
            """INSERT INTO task (run_id, item, owner, expires, reserved)
               VALUES (:run, :item, :owner, :expires, :cost) ON CONFLICT (run_id, item)
               DO UPDATE SET owner = :owner, expires = :expires, reserved = :cost
               WHERE task.owner IS NULL AND task.outcome IS NULL""",
            [mine | {"item": item, "cost": cost} for item, cost in costs.items()],
        )
        found = run(
            db,
            """SELECT item, owner FROM task
               WHERE run_id = :run AND item IN :items AND outcome IS NULL""",
            run=run_id,
            items=list(costs),
        )
        return {row.item: row.owner == self._owner for row in found}

    def settle(self, db: Connection, run_id: int, outcomes: Mapping[int, str | None]) -> set[int]:
        """Close calls, or with no outcome give them back. Returns those that were still ours."""
        sql = "SELECT item FROM task WHERE run_id = :run AND item IN :items AND owner = :owner"
        ours = set(run(db, sql, run=run_id, items=list(outcomes), owner=self._owner).scalars())
        run_many(
            db,
            "UPDATE task SET owner = NULL, outcome = :outcome WHERE run_id = :run AND item = :item",
            [{"run": run_id, "item": item, "outcome": outcomes[item]} for item in ours],
        )
        return ours

    @property
    def due(self) -> bool:
        return time.monotonic() - self._renewed > LEASE_SECONDS / 6

    def renew(self, db: Connection) -> None:
        self._renewed = time.monotonic()
        sql = "UPDATE task SET expires = :expires WHERE owner = :owner"
        run(db, sql, owner=self._owner, expires=time.time() + LEASE_SECONDS)

    def free_abandoned(self, db: Connection) -> None:
        others = run(
            db,
            """SELECT owner, max(expires) AS expires FROM task WHERE owner > '' AND owner != :owner
               GROUP BY owner""",
            owner=self._owner,
        )
        for owner, expires in others.all():
            file = self._folder / Path(owner).name
            if not (_locked(file) if file.is_file() else expires > time.time()):
                _free(db, self._folder, owner)


@contextmanager
def held(study: Study) -> Iterator[Claims]:
    folder, owner = study.folder / ".running", secrets.token_hex(8)
    folder.mkdir(exist_ok=True)
    try:
        with FileLock(folder / owner):
            yield Claims(folder, owner)
    finally:
        with study.database.write() as db:
            _free(db, folder, owner)


def _free(db: Connection, folder: Path, owner: str) -> None:
    run(db, "UPDATE task SET owner = NULL WHERE owner = :owner", owner=owner)
    with suppress(OSError):
        (folder / Path(owner).name).unlink()


def _locked(file: Path) -> bool:
    try:
        with FileLock(file, timeout=0):
            return False
    except Timeout:
        return True


def spending(db: Connection) -> tuple[float, float]:
    """What the study's calls have cost, and the most that those in flight can add."""
    spent, reserved = run(
        db,
        """SELECT (SELECT coalesce(sum(cost), 0) FROM run),
                  (SELECT coalesce(sum(reserved), 0) FROM task WHERE owner > '')""",
    ).one()
    return spent, reserved
