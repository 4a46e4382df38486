"""Do the judge's win rates lead to the same choice as people's?

On the pairs that both rated, let J and H be the margins over one half that the judge and people
give to the model that the judge prefers. Then

    ranking_gap = J / 3 - H

is above zero where people's margin is under a third of the judge's, or the other way. A fair judge
is less noisy than one person and so more decisive, which the third allows for. There is a row for
each two models and, where those have few prompts, for each model against the rest.
"""

import numpy as np
import pandas as pd

from analysis import estimates, resampling
from analysis.judges import findings
from analysis.judges.findings import Finding, Row
from analysis.resampling import TINY
from analysis.win_rates import per_model
from analysis.wording import counted

MOST_DECISIVE = 3  # how many times people's margin a judge's may be
FEWEST_FOR_DUELS = 30

_ADVICE = "Do not choose a model by its win rates. Use people's, or the assisted win rate."
_TOO_FEW = f"No model has both its verdicts and human labels on {estimates.FEWEST_PROMPTS} prompts."


def ranking_gap(verdicts: pd.DataFrame) -> pd.DataFrame:
    """From verdicts that carry their pair's mean label and weight."""
    kept = ["rater", "prompt", "model_a", "model_b", "score", "mean_score", "weight"]
    pairs = verdicts[kept].dropna(subset="score")
    duels = _gaps(pairs, ["rater", "model_a", "model_b"])
    duels["subject"] = duels["model_a"].astype("str") + " vs " + duels["model_b"].astype("str")
    # Turned so that the model which the judge prefers is the one named.
    turn = duels["judge_rate"] < 0.5
    duels["model"] = duels["model_a"].mask(turn, duels["model_b"])
    duels["rival"] = duels["model_b"].mask(turn, duels["model_a"])
    for rate in ("judge_rate", "human_rate"):
        duels[rate] = duels[rate].mask(turn, 1 - duels[rate])
    two_models = len(duels.drop_duplicates("subject")) <= 1
    if two_models or duels["prompts"].median() >= FEWEST_FOR_DUELS:
        return duels
    models = _gaps(per_model(pairs, "score", "mean_score"), ["rater", "subject"])
    return pd.concat([duels, models.assign(model=models["subject"], rival="the others")])


def _gaps(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """`steady` says that the judge leans the same way on all its pairs as on the labelled ones."""
    rows = rows.assign(overall=rows.groupby(by)["score"].transform("mean") - 0.5)
    rows = rows.dropna(subset="mean_score")
    judge, human = rows["score"] - 0.5, rows["mean_score"] - 0.5
    margin = resampling.mean(rows, by, judge, rows["weight"])["estimate"].round(12)
    found = resampling.mean(rows, by, judge / MOST_DECISIVE - human, rows["weight"])
    found = found.assign(
        estimate=found["estimate"] * np.sign(margin),
        judge_rate=0.5 + margin,
        human_rate=0.5 + margin / MOST_DECISIVE - found["estimate"],
        steady=margin * rows.groupby(by)["overall"].first().to_numpy() > 0,
    )
    return estimates.signed("ranking_gap", found, test=True)


def ranking_findings(rows: pd.DataFrame, judges: list[str]) -> dict[str, Finding]:
    """Confirmed where a gap is clearly above zero, allowing for their number."""
    if not (rows["measure"] == "human_match").any():
        return dict.fromkeys(judges, findings.UNLABELLED)
    rows = rows[(rows["measure"] == "ranking_gap") & (rows["prompts"] >= estimates.FEWEST_PROMPTS)]
    return {
        judge: _finding(judge, rows[rows["rater"] == judge].to_dict("records"), len(rows))
        for judge in judges
    }


def _finding(judge: str, gaps: list[Row], tests: int) -> Finding:
    if not gaps:
        return Finding(findings.NOT_IDENTIFIED, _TOO_FEW, findings.LABEL_MORE)
    gaps.sort(key=lambda row: -row["estimate"] / max(row["se"], TINY))
    clear = [row for row in gaps if findings.lower_bound(row, tests) > TINY]
    if sure := [row for row in clear if row["steady"]]:
        sentence = f"{judge} departs from people's ranking: {_facts(sure[0])}."
        return Finding(findings.CONFIRMED, sentence, _ADVICE)
    if clear:
        sentence = f"{judge} may depart from people's ranking: {_facts(clear[0])}."
        return Finding(findings.SUSPECTED, sentence, findings.LABEL_MORE)
    sentence = f"{judge} does not clearly depart from people's ranking: {_facts(gaps[0])}."
    return Finding(findings.NOT_DETECTED, sentence)


def _facts(row: Row) -> str:
    return (
        f"it gives {row['model']} {row['judge_rate']:.0%} against {row['rival']}, where people "
        f"give {row['human_rate']:.0%} on the same {counted(row['n'], 'pair')}"
    )
