"""PostgreSQL's text cannot hold NUL, so it is stored escaped and comes back as it went in."""

import re
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown, TextLoader

_ESCAPE = "\uffff"  # a noncharacter, which Unicode keeps for such private uses
_ESCAPED = re.compile(f"{_ESCAPE}([01])")


class _Dumper(StrDumperUnknown):
    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace(_ESCAPE, f"{_ESCAPE}1").replace("\0", f"{_ESCAPE}0"))


class _Loader(TextLoader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        if _ESCAPE not in text:
            return text
        return _ESCAPED.sub(lambda found: "\0" if found[1] == "0" else _ESCAPE, text)


def configure(connection: psycopg.Connection[Any], _record: object) -> None:
    connection.adapters.register_dumper(str, _Dumper)
    for name in ("text", "varchar"):
        connection.adapters.register_loader(name, _Loader)
    # Compiling a query takes longer than any of ours runs.
    connection.execute("SET jit = off")
    # With less, `IN (SELECT ...)` over many rows is no hash table, but a scan for each row.
    connection.execute("SET work_mem = '64MB'")
    connection.commit()
