"""Read one column as text, numbers or times, and say which rows cannot be read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

SHOWN_PROBLEMS = 5


class TableError(ValueError):
    """A table that cannot be used. Rows are named by the frame's index and the index's name."""

    def __init__(self, message: str, rows: Sequence[object] = ()) -> None:
        super().__init__(message)
        self.rows = rows  # those that the message names


def refuse(values: pd.Series[Any], bad: pd.Series[bool], problem: str) -> None:
    """Raise if any row is bad, naming the first few and their values."""
    if not bad.any():
        return
    rows = values[bad.to_numpy()]
    named = [
        f"{values.index.name or 'row'} {row}" + ("" if _blank(value) else f" ({value!r:.60})")
        for row, value in rows.head(SHOWN_PROBLEMS).astype(object).items()
    ]
    more = f" and {len(rows) - len(named):,} more" if len(rows) > len(named) else ""
    raise TableError(f"{', '.join(named)}{more}: {problem}", list(rows.index[:SHOWN_PROBLEMS]))


def _blank(value: object) -> bool:
    return value is None or value is pd.NA or value != value or value == ""


def column(frame: pd.DataFrame, name: str) -> pd.Series[Any]:
    """The column, or an empty one where the table has none."""
    if name in frame:
        return frame[name]
    return pd.Series(None, index=frame.index, dtype="str", name=name)


def spelled(value: object) -> str:
    """A typed cell as the text that was typed into it."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    # pandas turns a column of whole numbers with a gap into floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def text(frame: pd.DataFrame, name: str) -> pd.Series[Any]:
    """Exact text. Numbers and booleans are spelled as JSON spells them."""
    values = column(frame, name)
    if isinstance(values.dtype, pd.StringDtype) or values.dtype.kind in "iu":
        return values.astype("str")
    return values.astype(object).map(spelled, na_action="ignore").astype("str")


def name(frame: pd.DataFrame, name: str, *, required: bool = False) -> pd.Series[Any]:
    """Text without outer spaces; a blank is missing."""
    values = text(frame, name).str.strip()
    values = values.mask(values == "")
    if required:
        refuse(values, values.isna(), f"{name} is empty. Fill it in or remove the row.")
    return values


def choice(frame: pd.DataFrame, of: str, allowed: tuple[str, ...]) -> pd.Series[Any]:
    """One of a few words, in any case."""
    values = name(frame, of).str.lower()
    refuse(values, values.notna() & ~values.isin(allowed), f"{of} must be {', '.join(allowed)}.")
    return values


def number(
    frame: pd.DataFrame, of: str, low: float = -np.inf, high: float = np.inf, *, whole: bool = False
) -> pd.Series[float]:
    """Finite numbers within bounds; a blank is missing."""
    given = column(frame, of)
    if given.dtype.kind not in "iuf":
        given = name(frame, of)
    readable = pd.to_numeric(given, errors="coerce").notna()
    # astype reads text to the last digit, which to_numeric does not.
    values = given.where(readable).astype(float)
    good = values.between(low, high) & np.isfinite(values)
    if whole:
        good &= values.round() == values
    bounds = f" from {low:g}" * (low > -np.inf) + f" to {high:g}" * (high < np.inf)
    kind = "a whole number" if whole else "a number (with a decimal point)"
    refuse(given, given.notna() & ~good, f"{of} must be {kind}{bounds}, or empty.")
    return values


def time(frame: pd.DataFrame, of: str) -> pd.Series[Any]:
    """ISO 8601 times or Unix seconds, as UTC. 01/02/2026 is ambiguous, so it is refused."""
    given = column(frame, of)
    if given.dtype.kind == "M":
        return pd.to_datetime(given, utc=True).dt.as_unit("us")
    given = name(frame, of)
    unix = given.str.fullmatch(r"\d{9,10}(\.\d+)?")
    written = pd.to_datetime(given.mask(unix), format="ISO8601", utc=True, errors="coerce")
    counted = pd.to_datetime(given.where(unix).astype(float), unit="s", utc=True)
    values = written.dt.as_unit("us").fillna(counted.dt.as_unit("us"))
    refuse(
        given,
        given.notna() & values.isna(),
        f"{of} must be written year first, like 2026-03-01 14:30:00, or as Unix seconds.",
    )
    return values
