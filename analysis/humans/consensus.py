"""One verdict for each pair, and how it was settled."""

import numpy as np
import pandas as pd

from analysis import clusters
from analysis.estimates import nullable
from analysis.humans.dawid_skene import posterior
from analysis.humans.votes import OUTCOME_SCORES, OUTCOMES, leader, outcome, tally
from analysis.orientation import winner_of, winning_model
from analysis.resampling import Array, divide
from analysis.slices import original
from analysis.tables import PAIR
from analysis.weights import weights

# Each method, and the status of a split pair that it settles.
_STATUS = {
    "plurality": "plurality",
    "unanimous": "unresolved",
    "confidence": "weighted",
    "dawid-skene": "dawid-skene",
}
METHODS = tuple(_STATUS)
VOTES = ["votes_a", "votes_b", "votes_tie"]
SAMPLE = [f"sample_{name}" for name in OUTCOMES]

_COUNTED = ["sample", "tiebreak", "picked"]
_MIDDLE_CONFIDENCE = 3


def settled_pairs(votes: pd.DataFrame, method: str) -> pd.DataFrame:
    """A row for each labelled pair, from votes marked `retained`.

    Beside the public columns: `consensus_score`; the counts of retained sample labels and their
    rounded mean `confidence`; the inclusion `probability`; and `weight`, which only sampled
    pairs of original answers have.
    """
    if method not in METHODS:
        raise ValueError(f"The consensus method must be {', '.join(METHODS)}, not {method!r}.")
    votes = votes[votes["purpose"].isin([*_COUNTED, "adjudication"])]
    pairs = votes.drop_duplicates("pair").filter([*PAIR, "pair", clusters.CONVERSATION])
    pairs = pairs.reset_index(drop=True)
    votes = votes.assign(pair=pd.factorize(votes["pair"])[0])
    drawn = votes[votes["purpose"] == "sample"]
    sample, counted = drawn[drawn["retained"]], _one_each(votes[votes["retained"]])

    counts, sample_counts = _tally(counted, len(pairs)), _tally(sample, len(pairs))
    total = counts.sum(axis=1)
    split = counts.max(axis=1) < total
    verdict = np.where(split, leader(_support(counted, counts, method)), leader(counts))
    status = np.select(
        [np.isnan(verdict), split, total == 1],
        ["unresolved", _STATUS[method], "single"],
        "unanimous",
    )
    adjudications = votes[votes["purpose"] == "adjudication"]
    ruled = adjudications.set_index("pair")["score"].reindex(pairs.index)
    pairs = pairs.assign(
        prompt=clusters.numbered(pairs),
        consensus_score=ruled.fillna(pd.Series(verdict)),
        status=pd.Series(status, dtype="str").mask(ruled.notna(), "adjudicated"),
        mean_score=divide(sample_counts @ OUTCOME_SCORES, sample_counts.sum(axis=1)),
        mean_confidence=counted.groupby("pair")["confidence"].mean().reindex(pairs.index),
        confidence=(sample.groupby("pair")["confidence"].mean().reindex(pairs.index) + 0.5) // 1,
        probability=drawn.groupby("pair")["probability"].max(),
    )
    pairs[[f"votes_{name}" for name in OUTCOMES]] = counts
    pairs[SAMPLE] = sample_counts
    began = drawn.groupby("pair")["time"].min()
    began = began[original(pairs)[began.index]]
    return pairs.assign(weight=weights(pairs["probability"][began.index], began))


def consensus_table(pairs: pd.DataFrame) -> pd.DataFrame:
    """The public columns of `settled_pairs`."""
    pairs = pairs.assign(winner=winner_of(pairs["consensus_score"]))
    pairs["winner_model"] = winning_model(pairs)
    columns = ["prompt_id", "model_a", "model_b", "variant_a", "variant_b", "winner"]
    columns += ["winner_model", "status", *VOTES, "mean_score", "mean_confidence"]
    return nullable(pairs[columns], "winner", "winner_model")


def _one_each(votes: pd.DataFrame) -> pd.DataFrame:
    """A person who met a pair for two purposes has one vote on it, the sample label first."""
    rank = votes["purpose"].map({purpose: i for i, purpose in enumerate(_COUNTED)}).dropna()
    votes = votes.loc[rank.sort_values(kind="stable").index]
    return votes[votes["annotator"].isna() | ~votes.duplicated(["pair", "annotator"])]


def _tally(votes: pd.DataFrame, pairs: int, weight: Array | None = None) -> Array:
    return tally(votes["pair"].to_numpy(), outcome(votes["score"]), pairs, weight)


def _support(votes: pd.DataFrame, counts: Array, method: str) -> Array:
    """How strongly the method backs each outcome of a pair whose votes are split."""
    if method == "confidence":
        return _tally(votes, len(counts), votes["confidence"].fillna(_MIDDLE_CONFIDENCE).to_numpy())
    if method == "dawid-skene":
        return posterior(votes, len(counts))
    return counts if method == "plurality" else np.zeros_like(counts)
