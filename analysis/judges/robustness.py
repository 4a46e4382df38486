"""Do the family measures survive other reasonable choices? The specification curve.

Every combination of these is tried, and then each judge and each family is left out in turn:

    verdicts  both orders averaged, strict, or only pairs where the two orders agree
    ties      half a win, or dropped
    grouping  by family, or by the broader lineage
    prompts   all, or an exploratory two thirds, or the confirmatory rest
    answers   all, or only prompts whose answers are all healthy
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from analysis import estimates, tables
from analysis.families import families
from analysis.judges import published
from analysis.judges.effects import effect_rows
from analysis.judges.grid import Grid, grid_of
from analysis.judges.lift import lifts
from analysis.judges.verdicts import RECONCILE, both_orders
from analysis.resampling import SEED, Array

AXES = ["verdicts", "ties", "grouping", "prompts", "answers", "without"]
SPECIFICATIONS = ["measure", "rater", *AXES, "change", "estimate", "low", "high", "n"]
MOST_LEFT_OUT = 12
_WORDS = {
    "mean": "orders averaged",
    "strict": "strict reconciling",
    "consistent": "consistent verdicts only",
    "dropped": "ties dropped",
    "lineage": "by lineage",
    "exploratory": "exploratory prompts",
    "confirmatory": "confirmatory prompts",
    "healthy": "healthy answers only",
}


def specifications(
    grid: Grid, models: pd.DataFrame | None, reconcile: str, tagged: dict[str, pd.Index]
) -> pd.DataFrame:
    """A row for each measure, rater and choice that gives a figure."""
    main = reconcile, "half", "family", "all", "all"
    parts = []
    for choice, chosen in _choices(grid, models, main, tagged):
        words = [_WORDS[c] for c, usual in zip(choice, main, strict=False) if c != usual]
        words += [f"without {choice[-1]}"] * bool(choice[-1])
        named = {"choice": choice, "change": ", ".join(words), "changes": len(words)}
        for measure, effects, among in (
            ("family_lift", lifts(chosen), np.array(grid.judges)),
            ("uninvolved_delta", published.uninvolved_delta(chosen), np.array(grid.judges)),
            ("family_preference", published.family_preference(chosen), chosen.families),
        ):
            rows = effect_rows(chosen, effects, among).to_dict("records")
            parts += [row | named | {"measure": measure} for row in rows]
    found = pd.DataFrame(parts).dropna(subset="estimate")
    axes = pd.DataFrame(list(found["choice"]), found.index, AXES)
    found = estimates.signed(found["measure"], found)
    return found.drop(columns="prompts").join(axes)


def robust_lift(curve: pd.DataFrame) -> pd.DataFrame:
    """The lift with one choice changed, as rows of the estimates."""
    rows = curve[(curve["measure"] == "family_lift") & (curve["changes"] == 1)]
    return rows.drop(columns=AXES).assign(measure="robust_lift", subject=rows["change"])


def _choices(
    grid: Grid, models: pd.DataFrame | None, main: tuple[str, ...], tagged: dict[str, pd.Index]
) -> Iterator[tuple[tuple[str, ...], Grid]]:
    """Each choice with its grid. An axis that would change nothing is left out."""
    pairs, every = grid.pairs, np.ones(len(grid.pairs), bool)
    early = _exploratory(pairs, tagged)
    prompts = {"all": every, "exploratory": early, "confirmatory": ~early}
    unhealthy = (pairs["unhealthy_a"] == 1) | (pairs["unhealthy_b"] == 1)
    answers = {"all": every}
    if unhealthy.any():
        answers["healthy"] = ~pairs["prompt"].isin(pairs["prompt"][unhealthy]).to_numpy()

    orders = grid.verdicts[["forward", "reverse"]].to_numpy().T
    scores = {how: both_orders(orders, how) for how in RECONCILE}
    agree = np.sign(orders[0] - 0.5) == np.sign(orders[1] - 0.5)
    scores["consistent"] = np.where(agree, scores["strict"], np.nan)
    for (grouping, verdicts), how in product(_groupings(grid.verdicts, models).items(), scores):
        whole = grid_of(verdicts.assign(score=scores[how]))
        ties = {"half": every, "dropped": whole.lean != 0}
        if how == "consistent":
            # Without its ties, this would be `strict` without its ties over again.
            del ties["dropped"]
        for tie, part, health in product(ties, prompts, answers):
            kept = ties[tie] & prompts[part] & answers[health]
            yield (how, tie, grouping, part, health, ""), whole.only(kept)

    for j, judge in enumerate(grid.judges[:MOST_LEFT_OUT]):
        yield (*main, judge), grid.only((np.arange(len(grid.judges)) != j)[:, None])
    for name in sorted(set(grid.families))[:MOST_LEFT_OUT]:
        absent = ((pairs["family_a"] != name) & (pairs["family_b"] != name)).to_numpy()
        yield (*main, f"the {name} family"), grid.only((grid.families != name)[:, None] & absent)


def _groupings(verdicts: pd.DataFrame, models: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
    """A family joins the lineage that any of its models declares."""
    declared = tables.models(tables.or_empty(models))
    lineage = declared.groupby(declared["model"].map(families(models)))["lineage"].min().dropna()
    columns = ["family_a", "family_b", "judge_family"]
    broad = verdicts.assign(**{c: verdicts[c].replace(lineage.to_dict()) for c in columns})
    before, after = (len({f for c in columns for f in v[c].unique()}) for v in (verdicts, broad))
    return {"family": verdicts} | ({"lineage": broad} if after < before else {})


def _exploratory(pairs: pd.DataFrame, tagged: dict[str, pd.Index]) -> Array:
    """Which pairs are of a seeded two thirds of the prompts, drawn evenly from the slices."""
    _, first, prompt = np.unique(pairs["prompt"], return_index=True, return_inverse=True)
    ids = pd.Index(pairs["prompt_id"].take(first))
    draw = np.random.default_rng(SEED).random(len(ids))
    place = np.lexsort([draw, *(ids.isin(members) for members in tagged.values())]).argsort()
    return np.asarray(place[prompt] % 3 != 1)
