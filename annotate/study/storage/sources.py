"""The files that a study has read. Nothing that it writes may replace one."""

import time

from sqlalchemy import Connection

from annotate.study.storage.database import add, run
from annotate.study.storage.schema import Source


def record(db: Connection, name: str, sha256: str) -> None:
    """A further file with the same rows gets a number after its hash, which has to be unique."""
    sql = "SELECT name FROM source WHERE sha256 LIKE :start"
    copies = run(db, sql, start=f"{sha256}%").scalars().all()
    if name not in copies:
        key = f"{sha256}-{len(copies) + 1}" if copies else sha256
        add(db, Source, [{"sha256": key, "name": name, "time": time.time()}])
