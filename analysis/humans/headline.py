"""Which model people put first, in a sentence or three.

Models are ordered by Bradley-Terry strength. The first is clearly ahead only if it beats every
other head to head, since the best of several equals often seems to beat one of them.

That claim may be false in 5% of studies, however often it is read. The look at the finished labels
takes 4%. All earlier looks share Robbins' normal-mixture boundary at the level a: after n
prompts, |z| must pass

    sqrt((1 + r / n) (log(1 + n / r) - 2 log a))
"""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from analysis.distributions import SIGNIFICANCE, normal_test
from analysis.strength import ranking
from analysis.wording import counted, listed

FINAL_LEVEL = 0.04
# Few studies are long enough to spend this, and those that cross early mostly cross at the end too.
EARLY_LEVEL = 0.02
_MIXTURE = 25  # r, which puts the boundary lowest at some 300 prompts


def headline(rows: pd.DataFrame, *, ongoing: bool) -> str:
    """From the rows on all prompts. `ongoing` says that this is not the one planned, last look."""
    rows = rows[rows["rater"] == "humans"]

    def of(measure: str, column: str = "estimate") -> pd.Series[float]:
        return rows[rows["measure"] == measure].set_index("subject")[column].astype(float)

    if (rates := of("win_rate").dropna()).empty:
        return "No model is ahead yet: there are no labels that count."
    strengths = of("bt_strength")
    if strengths.isna().all():
        return f"No model is ranked. {rows[rows['measure'] == 'bt_strength']['note'].iloc[0]}"
    if len(apart := strengths.index[strengths.isna()]):
        return (
            f"No model is ahead of all: no chain of pairs links {listed(apart)} to "
            f"{listed(strengths.dropna().index)}. Label pairs between them."
        )
    best, *others = ranking(rows, "humans")
    if level := [name for name in others if strengths[best] - strengths[name] < 1e-9]:
        return f"No model is ahead: {listed([best, *level])} are level."

    won = _duels_won(rows, best)
    beaten = {
        rival
        for rival, duel in won.items()
        if duel["p"] < (early_level(duel["prompts"]) if ongoing else FINAL_LEVEL)
    }
    people = rows[(rows["measure"] == "win_rate_over_annotators") & (rows["subject"] == best)]
    differing = people[people["p"] < SIGNIFICANCE]

    if close := [name for name in others if name not in beaten]:
        rivals = "any other model" if len(close) == len(others) > 1 else listed(close)
        said = [
            f"{best} ranks first, with a win rate of {rates[best]:.0%}, but the labels so far do "
            f"not show that it beats {rivals} head to head."
        ]
        met = {*rows["model_b"][rows["model_a"] == best], *rows["model_a"][rows["model_b"] == best]}
        if unmet := set(close) - met:
            said.append(f"No labelled pair sets it against {listed(unmet)}.")
        if any(won[name]["p"] < SIGNIFICANCE for name in close if name in won):
            said.append(
                "A result that can be read again as labels come needs more than a 95% interval "
                "that excludes 50%."
            )
    else:
        ahead = (
            "ahead with these annotators" if (differing["low"] <= 0.5).any() else "clearly ahead"
        )
        said = [
            f"{best} is {ahead}. Its win rate is {rates[best]:.0%}, and it beats every other model "
            "head to head by more than chance explains."
        ]
    said += [
        f"Annotators' own win rates for it differ beyond chance: over the "
        f"{counted(row['n'], 'annotator')}, the 95% interval is {row['low']:.0%} to "
        f"{row['high']:.0%}."
        for row in differing.to_dict("records")
    ]
    return " ".join(said)


def _duels_won(rows: pd.DataFrame, model: str) -> dict[str, dict[Hashable, Any]]:
    """The `head_to_head` row against each rival that the model leads."""
    won = {}
    for duel in rows[rows["measure"] == "head_to_head"].to_dict("records"):
        if duel["model_a"] == model and duel["estimate"] > 0.5:
            won[duel["model_b"]] = duel
        elif duel["model_b"] == model and duel["estimate"] < 0.5:
            won[duel["model_a"]] = duel
    return won


def early_level(prompts: float) -> float:
    """The p that one of any number of looks must be under."""
    squared = (1 + _MIXTURE / prompts) * (np.log1p(prompts / _MIXTURE) - 2 * np.log(EARLY_LEVEL))
    return float(normal_test(np.sqrt(squared)))
