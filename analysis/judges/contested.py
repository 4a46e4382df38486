"""The judged pairs most worth sending back to people."""

import numpy as np
import pandas as pd

from analysis import tables
from analysis.judges.answers import answers_of, with_answers
from analysis.judges.verdicts import reconciled
from analysis.slices import original
from analysis.tables import PAIR
from analysis.wording import counted


def contested(judgments: pd.DataFrame, responses: pd.DataFrame | None = None) -> pd.DataFrame:
    """The pairs where judges contradict a verifier, split, or flip with the order; worst first.

    Worst is by the judges who chose a wrong answer over a correct one, then by the size of the
    smaller camp, then by the judges who flip.
    """
    rows = reconciled(tables.judgments(tables.or_empty(judgments)), None, "mean")
    rows = with_answers(rows[original(rows)], answers_of(responses))
    lean = rows["score"] - 0.5
    counts = rows[PAIR].assign(
        contradictions=lean * (rows["correct_a"] - rows["correct_b"]) < 0,
        flips=rows["flipped"] == 1,
        for_a=lean > 0,
        for_b=lean < 0,
        judges=lean.notna(),
    )
    pairs = counts.groupby(PAIR, as_index=False).sum()
    pairs["fewer"] = np.minimum(pairs["for_a"], pairs["for_b"])
    worst = ["contradictions", "fewer", "flips"]
    pairs = pairs[pairs[worst].any(axis=1)].sort_values(worst, ascending=False, ignore_index=True)
    why = list(
        map(_why, *(pairs[c] for c in ("contradictions", "for_a", "for_b", "flips")), strict=True)
    )
    pairs = pairs.assign(split=pairs["fewer"] > 0, why=pd.array(why, dtype="str"))
    return pairs[[*PAIR, "contradictions", "flips", "split", "judges", "why"]]


def _why(wrong: int, a: int, b: int, flips: int) -> str:
    reasons = [
        f"{counted(wrong, 'judge')} chose the wrong answer over the correct one." * bool(wrong),
        f"The judges split {max(a, b)} to {min(a, b)}." * bool(a and b),
        f"{counted(flips, 'judge')} changed sides with the order." * bool(flips),
    ]
    return " ".join(filter(None, reasons))
