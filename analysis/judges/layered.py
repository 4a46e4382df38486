"""The best verdict on each pair, from whoever is best placed to give it."""

import numpy as np
import pandas as pd

from analysis import tables
from analysis.estimates import nullable
from analysis.humans.votes import discarded_pairs
from analysis.judges.answers import answers_of, with_answers
from analysis.judges.verdicts import reconciled, without
from analysis.orientation import oriented, winner_of, winning_model
from analysis.slices import original
from analysis.tables import PAIR


def layered(
    judgments: pd.DataFrame,
    consensus: pd.DataFrame | None,
    responses: pd.DataFrame | None = None,
    models: pd.DataFrame | None = None,
    reconcile: str = "mean",
    *,
    labels: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """One verdict for each judged or labelled pair: the verifier's, else people's, else judges'.

    A verifier decides where one answer is correct and the other wrong. A judge counts only where
    the declared families show it to be uninvolved, and a family's judges share one vote. Pass the
    `labels`, or only their adjudications, to leave out discarded pairs.
    """
    rows = reconciled(tables.judgments(tables.or_empty(judgments)), models, reconcile)
    kin = rows[["judge_family", "family_a", "family_b"]]
    apart = kin[["family_a", "family_b"]].ne(kin["judge_family"], axis=0).all(axis=1)
    votes = rows[apart & kin.notna().all(axis=1) & rows["score"].notna()]
    by_family = votes.groupby([*PAIR, "judge_family"]).agg(
        score=("score", "mean"), judges=("judge", "nunique"), made_up=("simulated", "any")
    )
    panel = by_family.groupby(PAIR).agg({"score": "mean", "judges": "sum", "made_up": "any"})

    settled = tables.pairs(tables.or_empty(consensus), "consensus")
    humans = oriented(
        settled.reindex(columns=[*PAIR, "winner", "simulated"]).astype({"winner": "str"})
    )
    pairs = pd.concat([rows[PAIR], humans[PAIR]]).drop_duplicates().sort_values(PAIR)
    pairs = with_answers(
        without(pairs[original(pairs)], discarded_pairs(labels)), answers_of(responses)
    )
    pairs = pairs.merge(panel.reset_index(), how="left", on=PAIR).merge(
        humans[[*PAIR, "score", "simulated"]], how="left", on=PAIR, suffixes=("", "_humans")
    )
    layers = {
        "verifier": pairs["correct_a"].where(pairs["correct_a"] + pairs["correct_b"] == 1),
        "humans": pairs["score_humans"],
        "judges": pairs["score"].round(12),
    }
    decided = [score.notna() for score in layers.values()]
    pairs["winner"] = winner_of(pd.Series(np.select(decided, list(layers.values()), np.nan)))
    source = np.select(decided, list(layers), "none")
    simulated = {"humans": pairs["simulated"].eq(True), "judges": pairs["made_up"].eq(True)}
    pairs = pairs[[*PAIR, "winner"]].assign(
        winner_model=winning_model(pairs),
        source=source,
        judges=pairs["judges"].fillna(0).astype(int),
        judge_score=layers["judges"],
        simulated=np.any([marked & (source == name) for name, marked in simulated.items()], axis=0),
    )
    return nullable(pairs, "winner", "winner_model")
