"""What a finding may say, and the one test that every question applies.

Each question asks whether a judge has a fault, so `confirmed` is always bad news.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from analysis.distributions import SIGNIFICANCE, t_critical
from analysis.estimates import FEWEST_PROMPTS
from analysis.resampling import TINY
from analysis.wording import points

CONFIRMED, SUSPECTED = "confirmed", "suspected"
NOT_DETECTED, NOT_IDENTIFIED = "not detected", "not identified"
ALL = "all"

Row = dict[Hashable, Any]
# For each measure, each rater's row.
Figures = dict[str, dict[str, Row]]


class Finding(NamedTuple):
    finding: str
    sentence: str
    advice: str = ""


LABEL_MORE = "Have people label more of the pairs that it judged."
UNLABELLED = Finding(
    NOT_IDENTIFIED,
    "There are no human labels on sampled pairs to compare with.",
    "Have people label a random sample of the pairs.",
)


def figures(rows: pd.DataFrame) -> Figures:
    """The rows without a subject, each with Bonferroni's `level` and whether p is `clear` of it."""
    found: Figures = defaultdict(dict)
    for row in rows[rows["subject"].isna()].to_dict("records"):
        found[row["measure"]][row["rater"]] = row
    for measured in found.values():
        tested = [rater for rater, row in measured.items() if pd.notna(row["p"])]
        # The mean of one judge is that judge, and no second test.
        tests = 1 if len(tested) == 2 and ALL in tested else max(1, len(tested))
        for row in measured.values():
            row["level"] = SIGNIFICANCE / tests
            row["clear"] = row["p"] < row["level"]
    return found


def above(row: Row, null: float = 0) -> bool:
    """Whether the figure is above its null value, after the correction."""
    return bool(row["clear"] and row["estimate"] > null)


def below(row: Row) -> bool:
    """Whether a difference is below zero, after the correction or on every prompt alike."""
    return bool((row["clear"] or uniform(row)) and row["estimate"] < 0)


def lower_bound(row: Mapping[Any, Any], tests: int) -> float:
    """The bottom of an interval that holds for so many tests at once; NaN where there is none."""
    return float(row["estimate"] - _reach(row, tests))


def upper_bound(row: Row, tests: int) -> float:
    """The top of that interval."""
    return float(row["estimate"] + _reach(row, tests))


def _reach(row: Mapping[Any, Any], tests: int) -> float:
    if row["prompts"] < FEWEST_PROMPTS:
        return math.nan
    return float(t_critical(row["prompts"], SIGNIFICANCE / tests) * row["se"])


def uniform(row: Row) -> bool:
    """Whether a difference is the same on every prompt, which leaves no spread to test it by."""
    return bool(row["prompts"] >= FEWEST_PROMPTS and row["se"] <= TINY < abs(row["estimate"]))


def margin(row: Row, tests: int) -> float:
    """How much wider than the 95% interval one must be, to hold for so many tests at once."""
    return float(t_critical(row["prompts"], SIGNIFICANCE / tests) / t_critical(row["prompts"]))


def share(row: Row) -> str:
    """A rate with its interval, if it has one."""
    if pd.isna(row["low"]):
        return f"{row['estimate']:.0%}"
    return f"{row['estimate']:.0%} (95% interval {row['low']:.0%} to {row['high']:.0%})"


def coefficient(row: Row) -> str:
    """A coefficient with its interval, if it has one."""
    if pd.isna(row["low"]):
        return f"{row['estimate']:z.2f}"
    return f"{row['estimate']:z.2f} (95% interval {row['low']:z.2f} to {row['high']:z.2f})"


def difference(row: Row) -> str:
    """A difference of rates with its interval, if it has one."""
    if pd.isna(row["low"]):
        return f"{points(row['estimate'])} points"
    low, high = points(row["low"]), points(row["high"])
    return f"{points(row['estimate'])} points (95% interval {low} to {high})"


def allowance(row: Row) -> str:
    """Why an interval that excludes no effect is still no finding, where that is so."""
    chance = row["p"] < SIGNIFICANCE and not row["clear"]
    return ", which chance can give when several judges are tested" if chance else ""
