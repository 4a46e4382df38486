"""How figures are picked from the estimates, and written."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from analysis.strength import ranking
from annotate.render.measures import MEASURES as MEASURES

COEFFICIENTS = list(MEASURES)[:6]

Row = Mapping[Hashable, Any]


def pick(estimates: pd.DataFrame, measure: str, **equal: str) -> pd.DataFrame:
    """One measure's rows: for all the prompts, unless a `slice` is named."""
    rows = estimates[estimates["measure"] == measure]
    for column, value in ({"slice": "all"} | equal).items():
        rows = rows[rows[column] == value]
    return rows


def number(value: float, measure: str) -> str:
    unit = MEASURES[measure].unit
    if unit == "points":
        return f"{100 * value:+z.1f}"
    return f"{value:z.1%}" if unit == "share" else f"{value:z.2f}"


def interval(row: Row) -> str:
    if pd.isna(row["low"]):
        return ""
    return f"{number(row['low'], row['measure'])} to {number(row['high'], row['measure'])}"


def figure(row: Row) -> str:
    """The estimate with its interval, or a dash where there is none."""
    if pd.isna(row["estimate"]):
        return "-"
    bounds = interval(row)
    return number(row["estimate"], row["measure"]) + (f" ({bounds})" if bounds else "")


def in_rank_order(
    rows: pd.DataFrame, estimates: pd.DataFrame, rater: str = "humans", slice: str = "all"
) -> pd.DataFrame:
    """Rows about models, the strongest by that rater's verdicts first."""
    order = ranking(estimates[estimates["slice"] == slice], rater)
    places = {name: place for place, name in enumerate(order)}
    return rows.sort_values("subject", key=lambda names: names.map(places), kind="stable")
