"""How figures are picked from the estimates, and written."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from analysis.wording import listed
from annotate.report.measures import MEASURES as MEASURES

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


def leader(estimates: pd.DataFrame) -> str:
    """Which model the humans put first. That is called clear only if it beats every other model
    head to head, since the best of several equals often seems to beat one of them."""
    rates = pick(estimates, "win_rate", rater="humans").dropna(subset="estimate")
    if rates.empty:
        return "No model is ahead yet: there are no labels that count."
    best, *others = rates.sort_values("estimate", ascending=False).to_dict("records")
    name, rate = best["subject"], f"{best['estimate']:.0%}"
    duels = {
        r["subject"]: r for r in pick(estimates, "head_to_head", rater="humans").to_dict("records")
    }

    def beaten(rival: str) -> bool:
        won, lost = duels.get(f"{name} vs {rival}"), duels.get(f"{rival} vs {name}")
        if won and pd.notna(won["low"]):
            return bool(won["low"] > 0.5)
        return bool(lost and pd.notna(lost["high"]) and lost["high"] < 0.5)

    if level := [o["subject"] for o in others if abs(o["estimate"] - best["estimate"]) < 1e-9]:
        return f"No model is ahead: {listed([name, *level])} are level, with a win rate of {rate}."
    close = [other["subject"] for other in others if not beaten(other["subject"])]
    if not close:
        return (
            f"{name} is clearly ahead. Its win rate is {rate}, and it beats every other model "
            "head to head by more than chance explains."
        )
    rivals = "any other model" if len(close) == len(others) > 1 else listed(close)
    return (
        f"{name} has the highest win rate, {rate}, but the labels so far do not show that it "
        f"beats {rivals} head to head."
    )
