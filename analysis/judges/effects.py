"""The jackknife over a grid: figures that can be subtracted and averaged, then made into rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.judges.findings import ALL
from analysis.judges.grid import Grid
from analysis.resampling import Array, divide, ratio, spread


@dataclass(frozen=True)
class Effect:
    """A figure on all prompts and without each, and the pairs that it rests on."""

    replicates: Array
    used: Array


# A string is the reason for no figure.
Effects = Sequence[Effect | str]


def mean_of(grid: Grid, value: Array, weight: Array, undefined: str) -> Effect | str:
    """The weighted mean over the pairs with a value and a weight."""
    used = (weight > 0) & ~np.isnan(value)
    if not used.any():
        return undefined
    sums = grid.sums(np.where(used, weight, 0), np.where(used, weight * value, 0))
    return Effect(ratio(sums), used)


def means(grid: Grid, values: Array, weights: Array, undefined: str) -> Effects:
    """`mean_of` for each judge."""
    return [mean_of(grid, v, w, undefined) for v, w in zip(values, weights, strict=True)]


def minus(one: Effect | str, other: Effect | str) -> Effect | str:
    """A difference, paired by prompt."""
    if isinstance(one, str) or isinstance(other, str):
        return one if isinstance(one, str) else other
    return Effect(one.replicates - other.replicates, one.used | other.used)


def summary(grid: Grid, effect: Effect | str) -> dict[str, object]:
    """What `estimates` needs to make a row."""
    if isinstance(effect, str):
        return {"estimate": np.nan, "se": np.nan, "prompts": 0, "n": 0, "note": effect}
    return {
        "estimate": effect.replicates[0],
        "se": spread(effect.replicates),
        "prompts": np.count_nonzero(np.bincount(grid.group[effect.used])),
        "n": effect.used.sum(),
        "note": "",
    }


def effect_rows(grid: Grid, effects: Effects, among: Array | None = None) -> pd.DataFrame:
    """Jackknife results for each judge and, given `among`, for `all`.

    `all` is the mean over the distinct values of `among`, of the mean over their judges.
    """
    rows = [{"rater": j, **summary(grid, e)} for j, e in zip(grid.judges, effects, strict=True)]
    if among is None:
        return pd.DataFrame(rows)
    found = {j: effect for j, effect in enumerate(effects) if isinstance(effect, Effect)}
    if not found:
        reason = str(effects[0]) if len(set(effects)) == 1 else "No judge has this figure."
        return pd.DataFrame([*rows, {"rater": ALL, **summary(grid, reason)}])
    rows.append({"rater": ALL, **summary(grid, averaged(grid, found, among))})
    if missing := [name for j, name in enumerate(grid.judges) if j not in found]:
        rows[-1]["note"] = f"Leaves out {', '.join(missing)}."
    return pd.DataFrame(rows)


def averaged(grid: Grid, found: Mapping[int, Effect], among: Array) -> Effect:
    """The figure for `all`, from those of the judges who have one."""
    replicates = say(grid, list(found), among) @ np.array([e.replicates for e in found.values()])
    return Effect(replicates, np.any([e.used for e in found.values()], axis=0))


def share_rows(grid: Grid, part: Array, whole: Array, undefined: str = "") -> pd.DataFrame:
    """Jackknife results for each judge's share of something counted. `n` is that count."""
    rows = effect_rows(grid, means(grid, divide(part, whole), whole, undefined))
    return rows.assign(n=np.nansum(whole, axis=1))


def say(grid: Grid, judges: list[int], among: Array) -> Array:
    """These judges' weights in `all`, by the pairs that each saw. They add up to 1.

    Judges with the same value of `among` share the say of the one of them who saw most.
    """
    seen = pd.Series(grid.balanced[judges].sum(axis=1))
    alike = seen.groupby(among[judges])
    weights = (alike.transform("max") * seen / alike.transform("sum")).to_numpy()
    return np.asarray(weights / weights.sum())
