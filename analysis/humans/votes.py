"""From a labels table to the votes that stand, in one orientation and one order."""

import numpy as np
import pandas as pd

from analysis import tables
from analysis.clusters import CONVERSATION
from analysis.orientation import SCORES, oriented, standing
from analysis.resampling import Array
from analysis.tables import DISCARD, PAIR

# Counts of votes are always kept in this order, which is also the ordinal scale.
OUTCOMES = tuple(SCORES)
OUTCOME_SCORES = np.array(list(SCORES.values()))

_KEPT = [*PAIR, "winner", "expected", "annotator", "purpose", "probability"]
_KEPT += ["confidence", "seconds", "time", "ruling", "simulated", "order_known"]


def standing_votes(labels: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The votes that stand in a checked table, and the pairs that an adjudicator discarded.

    Votes gain `pair`, which numbers the pairs in sorted order, and `sequence`, their time order.
    """
    labels = labels.filter([*_KEPT, CONVERSATION]).reset_index(drop=True)
    labels["sequence"] = labels["time"].rank(method="first", na_option="bottom")
    if len(ruled := labels.dropna(subset=["ruling", "annotator"]).sort_values("sequence")):
        latest = ruled.groupby("annotator")["ruling"].last()
        labels["ruling"] = labels["annotator"].map(latest)
    # Under one name, each adjudication of a pair replaces the one before, whoever made it.
    voter = labels["annotator"].mask(labels["purpose"] == "adjudication", "adjudicator")
    votes = oriented(labels[standing(labels.assign(annotator=voter))])
    votes["pair"] = votes.groupby(PAIR).ngroup()
    discarded = votes[votes["winner"] == DISCARD]
    votes = votes[~votes["pair"].isin(discarded["pair"])]
    return votes.sort_values(["pair", "annotator", "score"], ignore_index=True), discarded[PAIR]


def discarded_pairs(labels: pd.DataFrame | None) -> pd.DataFrame:
    """The pairs that an adjudicator discarded, from unchecked labels."""
    return standing_votes(tables.labels(tables.or_empty(labels)))[1]


def outcome(score: pd.Series[float]) -> Array:
    """The place in OUTCOMES of each score."""
    return np.asarray(1 - np.sign(score.to_numpy(float) - 0.5), dtype=np.intp)


def tally(pair: Array, outcomes: Array, pairs: int, weight: Array | None = None) -> Array:
    """Votes for each outcome, in the shape (pairs, 3)."""
    return np.bincount(pair * 3 + outcomes, weight, pairs * 3).reshape(pairs, 3)


def leader(support: Array) -> Array:
    """For each row of a tally, the score of the one outcome that leads, or NaN where none does."""
    leading = np.isclose(support, support.max(axis=1, keepdims=True))
    return np.where(leading.sum(axis=1) == 1, 1 - support.argmax(axis=1) / 2, np.nan)
