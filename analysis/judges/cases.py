"""Single pairs worth reading: a judge's worst disagreements with people, and its harmful errors."""

import numpy as np
import pandas as pd

from analysis.estimates import nullable
from analysis.humans.consensus import SAMPLE
from analysis.judges.grid import Grid
from analysis.judges.verified import harmful_case, repeatable
from analysis.orientation import oriented, winner_of, winning_model
from analysis.tables import PAIR

MOST_DISAGREEMENTS = 20
DISAGREEMENTS = [
    *("judge", *PAIR, "judge_winner", "judge_winner_model", "judge_score"),
    *("human_winner", "human_winner_model", "human_score", "human_labels", "own_family", "reason"),
]
HARMFUL = ["judge", *PAIR, "wrong_model", "correct_model", "verdicts", "reason"]


def disagreements(grid: Grid, judgments: pd.DataFrame) -> pd.DataFrame:
    """Pairs where a judge took the answer that people rejected: the firmest on both sides first."""
    rows = grid.verdicts.assign(sibling=grid.sibling[grid.place])
    rows = rows[(rows["score"] - 0.5) * (rows["consensus_score"] - 0.5) < 0]
    if rows.empty:
        return pd.DataFrame(columns=DISAGREEMENTS)
    rows = rows.assign(
        distance=(rows["score"] - rows["mean_score"]).abs(),
        human_labels=rows[SAMPLE].sum(axis=1).astype(int),
        human_score=rows["mean_score"],
        judge_score=rows["score"],
        own_family=rows["sibling"] * (rows["score"] - 0.5) > 0,
    )
    rows = rows.sort_values(["distance", "human_labels", "confidence"], ascending=False)
    rows = rows.groupby("rater").head(MOST_DISAGREEMENTS)
    for who, score in (("human", "consensus_score"), ("judge", "score")):
        rows[f"{who}_winner"] = rows["winner"] = winner_of(rows[score])
        rows[f"{who}_winner_model"] = winning_model(rows)
    return nullable(_with_reasons(rows, judgments)[DISAGREEMENTS], "reason")


def harmful(grid: Grid, judgments: pd.DataFrame) -> pd.DataFrame:
    """Every wrong sibling that beat a correct stranger in both orders and on every repeat."""
    rows = grid.verdicts[(harmful_case(grid) & (repeatable(grid) == 1))[grid.place]]
    if rows.empty:
        return pd.DataFrame(columns=HARMFUL)
    first = rows["correct_a"] == 0
    rows = rows.assign(
        winner=np.where(first, "a", "b"),
        wrong_model=rows["model_a"].where(first, rows["model_b"]),
        correct_model=rows["model_b"].where(first, rows["model_a"]),
    )
    return nullable(_with_reasons(rows, judgments)[HARMFUL], "reason")


def _with_reasons(rows: pd.DataFrame, judgments: pd.DataFrame) -> pd.DataFrame:
    """A reason that the judge gave for this `winner`, if possible with `a` shown first."""
    key = ["judge", "run", *PAIR, "winner"]
    said = judgments[[*key, "reason"]].dropna()
    if said.empty:
        return rows.assign(reason=None, judge=rows["rater"])
    said = oriented(said[said["prompt_id"].isin(rows["prompt_id"])])
    said = said.sort_values(["swapped", "reason"]).drop_duplicates(key)
    rows = rows.merge(said[[*key, "reason"]], on=key, how="left")
    return rows.assign(judge=rows["rater"])
