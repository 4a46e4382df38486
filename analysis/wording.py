"""Small pieces of the plain sentences that results carry."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

SHOWN_NAMES = 5


def counted(number: float, noun: str) -> str:
    """`1 pair`, `1,200 pairs`."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,.0f} {noun if number == 1 else plural}"


def listed(names: Iterable[object]) -> str:
    """The first few names in order, and how many more there are."""
    distinct = sorted(set(map(str, names)))
    more = len(distinct) - SHOWN_NAMES
    return ", ".join(distinct[:SHOWN_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def overview(result: object, lines: Iterable[str]) -> str:
    """A result as a notebook shows it: the main lines, and which tables it holds."""
    held = [
        f".{name} ({counted(len(rows), 'row')})"
        for name, rows in vars(result).items()
        if isinstance(rows, pd.DataFrame) and len(rows)
    ]
    return "\n".join([f"{type(result).__name__}: {', '.join(held)}", *lines])


def points(fraction: float) -> str:
    """A difference of rates in percentage points, with its sign."""
    return f"{100 * fraction:+.1f}"


def spelling_notes(*columns: pd.Series[str]) -> list[str]:
    """On names in these columns that differ only in case."""
    alike = defaultdict(list)
    for name in sorted({name for column in columns for name in column.dropna().unique()}):
        alike[name.casefold()].append(name)
    return [
        f"{' and '.join(names)} differ only in case, and count apart. If they are one, rename one."
        for names in alike.values()
        if len(names) > 1
    ]
