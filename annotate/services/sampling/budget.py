"""The label budget: what a wanted interval takes, and what a study cannot answer."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from analysis import line_up, planning
from annotate.model.errors import PairjuryError, about
from annotate.model.results import Budget
from annotate.model.settings import Settings


def questions(
    settings: Settings, models: pd.DataFrame, generators: Sequence[str], judges: Sequence[str]
) -> pd.DataFrame:
    """`judges` are those beside the ones in study.toml."""
    families = {name: judge.family for name, judge in settings.judges.items() if judge.family}
    families |= dict(models[["model", "family"]].dropna().to_numpy().tolist())
    declared = pd.DataFrame({"model": list(families), "family": list(families.values())})
    with about("study.toml"):
        return line_up.answerable(declared, generators, [*judges, *settings.judges])


def plan(half_width: float, asked: pd.DataFrame | None = None, **given: Any) -> Budget:
    try:
        found = planning.plan(half_width, **given)
    except ValueError as error:
        raise PairjuryError(str(error)) from None
    shortfall = None
    if (fewest := found.designs["prompts"].min()) > (given.get("prompts") or math.inf):
        shortfall = (
            f"This interval takes at least {fewest:,} prompts, and there are {given['prompts']:,}. "
            "Add prompts, or accept a wider interval."
        )
    if asked is None:
        asked = pd.DataFrame(columns=["question", "answerable", "reason"])
    return Budget(found.designs, asked, found.assumptions, shortfall)


def stated(assumed: dict[str, float | None]) -> dict[str, Any]:
    return {name: value for name, value in assumed.items() if value is not None}
