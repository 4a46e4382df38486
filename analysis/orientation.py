"""From the side a rater chose to the answer that won, and from all votes to those that stand."""

from typing import Any

import numpy as np
import pandas as pd

from analysis.resampling import Array
from analysis.tables import PAIR

SCORES = {"a": 1.0, "tie": 0.5, "b": 0.0}
_MIRROR = {"a": "b", "b": "a"}


def winner_of(score: pd.Series[float]) -> pd.Series[str]:
    """A score above one half is a win for `a`, and exactly one half is a tie."""
    return score.sub(0.5).apply(np.sign).map({1: "a", 0: "tie", -1: "b"}).astype("str")


def winning_model(frame: pd.DataFrame) -> pd.Series[Any]:
    """The model that each row's winner names; null for a tie or no verdict."""
    winner = frame["winner"]
    return frame["model_a"].where(winner == "a", frame["model_b"].where(winner == "b"))


def side_codes(pairs: pd.DataFrame, of: str) -> tuple[Array, list[str]]:
    """The `model` or `family` of `a` and `b` as numbers, in the shape (2, pairs); and the names."""
    codes, names = pd.factorize(pd.concat([pairs[f"{of}_a"], pairs[f"{of}_b"]]), sort=True)
    return codes.reshape(2, -1), list(names)


def oriented(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows with `a` as the first of the sorted (model, variant), whatever was shown first.

    Adds `swapped`, true where the rater saw the pair the other way round, and `score`: 1, 0.5 or
    0 for `a`, and NaN for no verdict.
    """
    swapped = (frame["model_a"] > frame["model_b"]) | (
        (frame["model_a"] == frame["model_b"]) & (frame["variant_a"] > frame["variant_b"])
    )
    turned = frame.assign(swapped=swapped)
    for stem in ("model", "variant", "response", "score"):
        a, b = f"{stem}_a", f"{stem}_b"
        if a in frame and b in frame:
            turned[a] = frame[a].mask(swapped, frame[b])
            turned[b] = frame[b].mask(swapped, frame[a])
    for verdict in {"winner", "expected"} & set(frame.columns):
        for side, other in _MIRROR.items():
            turned[verdict] = turned[verdict].mask(swapped & (frame[verdict] == side), other)
    if "winner" in frame:
        turned["score"] = turned["winner"].map(SCORES).astype(float)
    return turned


def standing(labels: pd.DataFrame) -> pd.Series[bool]:
    """Which labels stand: all anonymous ones, and each annotator's last on a pair for a purpose.

    Last is by `time`, then by row order. Where one of those votes has no time, row order decides.
    """
    votes = oriented(labels[[*PAIR, "annotator", "purpose", "time"]].reset_index(drop=True))
    voter = votes.groupby([*PAIR, "annotator", "purpose"], sort=False, dropna=False).ngroup()
    time = votes["time"].mask(votes["time"].isna().groupby(voter).transform("any"))
    order = time.sort_values(kind="stable").index
    replaced = voter.loc[order].duplicated(keep="last").sort_index()
    return (~replaced | votes["annotator"].isna()).set_axis(labels.index)
