"""From jackknife results to rows of the estimates table, with intervals or the reason for none."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from analysis.distributions import t_critical, t_test
from analysis.resampling import TINY, divide

FEWEST_PROMPTS = 10
FEWEST_IN_SLICE = 5
ANY = (-np.inf, np.inf)

Measure = str | pd.Series  # one name, or one for each row

_DEFAULTS = {"rater": "all", "subject": "all", "slice": "all", "note": ""}
_TYPES = {
    **dict.fromkeys(("measure", "rater", "subject", "slice"), "str"),
    **dict.fromkeys(("estimate", "low", "high", "p"), "Float64"),
    "n": "int64",
    "note": "str",
}
# Heads a concatenation of rows, so that it has every column whatever the rows are.
EMPTY = pd.DataFrame(columns=[*_TYPES, "prompts"], dtype=float).astype(
    dict.fromkeys([*_DEFAULTS, "measure"], "str")
)


def rates(
    measure: Measure, found: pd.DataFrame, undefined: str = "", *, test: bool = False
) -> pd.DataFrame:
    """Rows for a share p, with Wilson's interval on the effective size m = p (1 - p) / se^2.

    Where every prompt gives the same value, se is 0 and says nothing. Each prompt then counts as
    one observation, so the interval keeps a width. `test` adds the matching p against one half.
    `undefined` is the note of a row without a figure.
    """
    share, se, prompts = (found[c].to_numpy(float) for c in ("estimate", "se", "prompts"))
    share = share.clip(0, 1)
    variance = share * (1 - share)
    size = np.where((se > TINY) & (variance > TINY), divide(np.sqrt(variance), se) ** 2, prompts)
    size = np.where((prompts >= FEWEST_PROMPTS) & ~np.isnan(se), size, np.nan)
    pull = t_critical(prompts) ** 2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * variance + pull**2 / 4) / (1 + pull)
    low, high = (centre - half).clip(0, share), (centre + half).clip(share, 1)
    p = t_test((share - 0.5) * 2 * np.sqrt(size), prompts) if test else np.nan
    return _rows(found, undefined, measure=measure, estimate=share, low=low, high=high, p=p)


def signed(
    measure: Measure,
    found: pd.DataFrame,
    undefined: str = "",
    *,
    test: bool = False,
    within: tuple[float, float] = (-1, 1),
) -> pd.DataFrame:
    """Rows for a coefficient or a difference: estimate +- t se, kept `within` its range.

    `test` adds the matching p against zero.
    """
    value, se, prompts = (found[c].to_numpy(float) for c in ("estimate", "se", "prompts"))
    se = np.where((prompts >= FEWEST_PROMPTS) & (se > TINY), se, np.nan)
    half = t_critical(prompts) * se
    low = np.maximum(value - half, np.minimum(value, within[0]))
    high = np.minimum(value + half, np.maximum(value, within[1]))
    p = t_test(value / se, prompts) if test else np.nan
    return _rows(found, undefined, measure=measure, estimate=value, low=low, high=high, p=p)


def _rows(found: pd.DataFrame, undefined: str, **columns: Any) -> pd.DataFrame:
    def why(estimate: float, low: float, prompts: float) -> str:
        if math.isnan(estimate):
            return undefined
        if not math.isnan(low):
            return ""
        if prompts < FEWEST_PROMPTS:
            return f"Too few prompts for an interval: {prompts:.0f} of the {FEWEST_PROMPTS} needed."
        return "No interval: the votes vary too little between prompts."

    notes = map(why, columns["estimate"], columns["low"], found["prompts"].tolist(), strict=True)
    return noted(found, notes, **columns)


def refused(measures: list[str], rater: str, why: str) -> pd.DataFrame:
    return pd.DataFrame({"measure": measures, "rater": rater, "n": 0, "note": why})


def noted(rows: pd.DataFrame, notes: Iterable[str], **columns: Any) -> pd.DataFrame:
    """The rows with one more sentence in each note, and with these columns."""
    before = rows["note"].tolist() if "note" in rows else [""] * len(rows)
    after = [f"{a} {b}".strip() for a, b in zip(before, notes, strict=True)]
    return rows.assign(note=after, **columns)


def withheld(rows: pd.DataFrame) -> pd.DataFrame:
    """A slice's rows, without the figures that a prompt or two would decide."""
    thin = rows["estimate"].notna() & (rows["prompts"] < FEWEST_IN_SLICE)
    why = f"Withheld: it rests on fewer than {FEWEST_IN_SLICE} prompts."
    return rows.assign(estimate=rows["estimate"].mask(thin), note=rows["note"].mask(thin, why))


def table(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The public estimates table."""
    filled = [part for part in parts if len(part)] or [pd.DataFrame()]
    rows = pd.concat(filled, ignore_index=True).reindex(columns=list(_TYPES))
    return rows.astype(dict.fromkeys(_DEFAULTS, "str")).fillna(_DEFAULTS).astype(_TYPES)


def nullable(frame: pd.DataFrame, *texts: str) -> pd.DataFrame:
    """The frame with pd.NA in place of NaN, in its numbers and in the named text columns."""
    numbers = dict.fromkeys(frame.select_dtypes("float64").columns, "Float64")
    return frame.astype(numbers | dict.fromkeys(texts, "string")).reset_index(drop=True)
