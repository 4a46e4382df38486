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

from annotate.store import tasks
from annotate.store.database import Store, Transaction

LEASE_SECONDS = 60.0


class Claims:
    def __init__(self, folder: Path, owner: str) -> None:
        self._folder, self.owner = folder, owner
        self._renewed = time.monotonic()

    def take(self, db: Transaction, run_id: int, costs: Mapping[int, float]) -> dict[int, bool]:
        return tasks.claim(db, run_id, costs, self.owner, time.time() + LEASE_SECONDS)

    @property
    def due(self) -> bool:
        return time.monotonic() - self._renewed > LEASE_SECONDS / 6

    def renew(self, db: Transaction) -> None:
        self._renewed = time.monotonic()
        tasks.renew(db, self.owner, time.time() + LEASE_SECONDS)

    def free_abandoned(self, db: Transaction) -> None:
        for owner, expires in tasks.owners(db):
            file = self._folder / Path(owner).name
            if owner != self.owner and not (
                _locked(file) if file.is_file() else expires > time.time()
            ):
                _free(db, self._folder, owner)


@contextmanager
def held(store: Store, study_folder: Path) -> Iterator[Claims]:
    folder, owner = study_folder / ".running", secrets.token_hex(8)
    folder.mkdir(exist_ok=True)
    try:
        with FileLock(folder / owner):
            yield Claims(folder, owner)
    finally:
        with store.write() as db:
            _free(db, folder, owner)


def _free(db: Transaction, folder: Path, owner: str) -> None:
    tasks.free(db, owner)
    with suppress(OSError):
        (folder / Path(owner).name).unlink()


def _locked(file: Path) -> bool:
    try:
        with FileLock(file, timeout=0):
            return False
    except Timeout:
        return True
