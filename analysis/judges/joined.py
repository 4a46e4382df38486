"""Judges' verdicts beside the humans' consensus."""

import pandas as pd

from analysis import tables
from analysis.estimates import nullable
from analysis.humans.consensus import VOTES
from analysis.humans.votes import discarded_pairs
from analysis.judges.verdicts import reconciled, without
from analysis.orientation import winner_of, winning_model
from analysis.tables import PAIR

_HUMAN = {
    "winner": "human_winner",
    "winner_model": "human_winner_model",
    "status": "human_status",
    "mean_score": "human_score",
}
_COLUMNS = [
    *("prompt_id", "model_a", "model_b", "variant_a", "variant_b", "family_a", "family_b"),
    *("judge", "run", "judge_family", "judge_winner", "judge_winner_model", "judge_score"),
    *("verdicts", "failures", *_HUMAN.values(), "human_labels", "match", "simulated"),
]
_TEXTS = [c for c in _COLUMNS if "family" in c or "winner" in c or "status" in c]


def joined(
    judgments: pd.DataFrame,
    consensus: pd.DataFrame | None,
    models: pd.DataFrame | None = None,
    reconcile: str = "mean",
    *,
    labels: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """A row for each judge, run and pair, in sorted orientation, labelled or not.

    A consensus table has no row for a discarded pair, so that pair would look merely unlabelled.
    Pass the `labels`, or only their adjudications, to leave it out.
    """
    rows = reconciled(tables.judgments(tables.or_empty(judgments)), models, reconcile)
    if labels is not None:
        rows = without(rows, discarded_pairs(labels))
    rows["winner"] = winner_of(rows["score"])
    rows["judge_winner_model"] = winning_model(rows)
    rows = rows.rename(columns={"winner": "judge_winner", "score": "judge_score"})

    humans = tables.pairs(tables.or_empty(consensus), "consensus")
    humans = humans.reindex(columns=[*PAIR, *_HUMAN, *VOTES]).rename(columns=_HUMAN)
    humans["human_labels"] = humans[VOTES].sum(axis=1)
    rows = rows.merge(humans, on=PAIR, how="left", validate="many_to_one")
    rows["human_labels"] = rows["human_labels"].fillna(0).astype(int)
    rows["match"] = rows["judge_winner"].astype("string") == rows["human_winner"].astype("string")
    return nullable(rows[_COLUMNS], *_TEXTS).astype({"match": "boolean"})
