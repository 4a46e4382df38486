"""The label budget: what a wanted interval takes, and the economical design."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from analysis import line_up, planning
from annotate.errors import PairjuryError
from annotate.formats.reading import about
from annotate.study.design import sampling
from annotate.study.progress import progress
from annotate.study.results import Results
from annotate.study.storage.database import run
from annotate.study.study import Study


@dataclass(frozen=True)
class Budget:
    designs: pd.DataFrame
    questions: pd.DataFrame
    assumptions: tuple[str, ...]
    shortfall: str | None  # where the prompts at hand are too few for every design


def plan(
    results: Results | None, half_width: float, judges: Sequence[str] = (), **stated: Any
) -> Budget:
    """A study's labels are the pilot. `judges` are to be run beside the study's own."""
    given = {name: value for name, value in stated.items() if value is not None}
    questions = pd.DataFrame(columns=["question", "answerable", "reason"])
    if results is not None:
        answers = results.query("SELECT DISTINCT prompt_id, model FROM response")
        judged = results.judgments["judge"].unique()
        configured = results.settings.judges
        families = {name: judge.family for name, judge in configured.items() if judge.family}
        families |= dict(results.models[["model", "family"]].dropna().to_numpy().tolist())
        models = pd.DataFrame({"model": list(families), "family": list(families.values())})
        with about("study.toml"):
            questions = line_up.answerable(
                models, answers["model"], [*judged, *configured, *judges]
            )
        sizes = {"models": answers["model"].nunique(), "prompts": answers["prompt_id"].nunique()}
        pilot = {"labels": results.labels, "judgments": results.judgments}
        given = (sizes if sizes["models"] > 1 else {}) | pilot | given
    try:
        found = planning.plan(half_width, **given)
    except ValueError as error:
        raise PairjuryError(str(error)) from None
    shortfall = None
    if (fewest := found.designs["prompts"].min()) > given.get("prompts", math.inf):
        shortfall = (
            f"This interval takes at least {fewest:,} prompts, and there are {given['prompts']:,}. "
            "Add prompts, or accept a wider interval."
        )
    return Budget(found.designs, questions, found.assumptions, shortfall)


def draw_economically(
    study: Study, pairs: int, *, annotators: int | None, by: Sequence[str] = (), seed: int = 0
) -> sampling.Sample:
    """One label a pair, and a second on a fifth of them, or on as many as screening needs.

    Without `annotators`, those invited so far are counted, or three are assumed.
    """
    state = progress(study)
    people = annotators or sum(person["access"] == "annotator" for person in state.people) or 3
    with study.database.read() as db:
        shared = run(db, "SELECT sum(planned) FROM pair WHERE planned > 1").scalar() or 0
    labels = state.counts["labels_planned"] + pairs
    gold = min(state.counts["gold_pairs"] * people, study.settings.quality.gold_rate * labels)
    lacking = planning.SCREENING_LABELS * people - gold - shared
    usual = math.ceil(planning.DOUBLED_SHARE * pairs)
    doubled = max(usual, math.ceil(lacking / 2)) * (people > 1)
    drawn = sampling.draw(study, pairs, by=by, labels_per_pair=1, doubled=doubled, seed=seed)
    note = f"{drawn.labels - drawn.pairs:,} pairs get a second label"
    need = f"{planning.SCREENING_LABELS} shared or gold labels from each of {people} annotators"
    if doubled > drawn.pairs:
        note += f", which is still short of what screening needs: {need}. Add pairs or gold."
    else:
        note += f", since screening needs {need}." if doubled > usual else "."
    return replace(drawn, notes=(*drawn.notes, note))
