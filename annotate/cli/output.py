"""Print to the terminal. Users' text is never read as markup or as control codes."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
lazy import pandas as pd

lazy from annotate.formats.exports import records

MOST_ROWS = 40

console = Console(markup=False, emoji=False, highlight=False)
if not console.is_terminal:  # a pipe or a file has no edge to wrap at
    console.width = 1000


def printable(text: str) -> str:
    shown = re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
    return shown.encode(console.encoding, "backslashreplace").decode(console.encoding)


def say(text: str, *, indent: int = 0) -> None:
    console.print(Padding(printable(text), (0, 0, 0, indent), expand=False))


def link(address: str) -> None:
    print(address, flush=True)


def heading(text: str) -> None:
    console.print(f"\n{printable(text)}", style="bold")


def notes(sentences: Iterable[str]) -> None:
    if distinct := list(dict.fromkeys(sentences)):
        heading("Notes")
        for sentence in distinct:
            say(f"- {sentence}")


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    drawn = Table(box=None, pad_edge=False, header_style="underline")
    for place, name in enumerate(header):
        numbers = all(type(row[place]) is int for row in rows)
        drawn.add_column(printable(name), justify="right" if numbers else "left", overflow="fold")
    for row in rows[:MOST_ROWS]:
        drawn.add_row(*(f"{c:,}" if type(c) is int else printable(str(c)) for c in row))
    console.print(drawn)
    if len(rows) > MOST_ROWS:
        say(f"... and {len(rows) - MOST_ROWS:,} more rows; --json has them all.")


def frame(title: str, rows: pd.DataFrame) -> None:
    if len(rows):
        heading(title)
        table(list(rows.columns), rows.astype(object).to_numpy().tolist())


def as_json(result: Any) -> None:
    print(json.dumps(result, default=_plain, allow_nan=False))


def _plain(value: Any) -> object:
    if hasattr(value, "__dataclass_fields__"):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return records(value)
