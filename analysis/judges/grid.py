"""The reconciled verdicts as a grid of judges by pairs, and the jackknife over it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.estimates import FEWEST_PROMPTS
from analysis.judges.findings import ALL
from analysis.judges.verdicts import order_weights
from analysis.orientation import side_codes
from analysis.resampling import Array, divide, leave_one_out, prompt_groups, ratio, spread

_FAMILIES = {"model_a": "family_a", "model_b": "family_b", "judge": "judge_family"}


@dataclass(frozen=True)
class Grid:
    """Arrays of the shape (judges, pairs), beside the judges' names and families and the pairs."""

    verdicts: pd.DataFrame
    place: tuple[Array, Array]  # the judge and pair of each row of `verdicts`
    judges: list[str]
    families: Array
    pairs: pd.DataFrame  # one row of `verdicts` for each pair
    group: Array  # each pair's group of prompts, for the jackknife
    groups: int
    cell: Array  # each pair's cell, within which the lifts take covariances
    turn: Array  # the sign that turns a pair's lean the way of its cell
    scored: Array  # whether there is a score
    seen: Array  # whether there is a score free of the order shown
    lean: Array  # score - 0.5, or 0
    weight: Array  # the order weight, or 0
    orders: Array  # 1 for `a` shown first, -1 for second, 0 for both
    side: Array  # +1 where only `a` is of the judge's family, -1 where only `b` is, else 0
    uninvolved: Array  # whether neither answer is of the judge's family

    def column(self, name: str) -> Array:
        """A column of the verdicts, with NaN where the judge did not meet the pair."""
        cells = np.full(self.seen.shape, np.nan)
        cells[self.place] = self.verdicts[name]
        return cells

    def only(self, kept: Array) -> "Grid":
        """The grid as if there were no verdicts but those kept."""
        return replace(
            self, scored=self.scored & kept, seen=self.seen & kept, weight=self.weight * kept
        )

    def sums(self, *values: ArrayLike) -> Array:
        """Sums over the pairs, in the shape (values, replicates)."""
        return leave_one_out(self.group, self.groups, values)[..., 0]


def undeclared(verdicts: pd.DataFrame) -> set[str]:
    """The models and judges without a family."""
    return {
        name
        for column, family in _FAMILIES.items()
        for name in verdicts[column][verdicts[family].isna()].unique()
    }


def grid_of(verdicts: pd.DataFrame) -> Grid:
    """From reconciled verdicts. A model without a declared family is taken as one of its own."""
    verdicts = verdicts.assign(
        order_weight=order_weights(verdicts),
        **{f: verdicts[f].fillna(verdicts[m]) for m, f in _FAMILIES.items()},
    )
    judge, judges = pd.factorize(verdicts["rater"], sort=True)
    _, first, pair = np.unique(verdicts["pair"], return_index=True, return_inverse=True)
    pairs = verdicts.take(first).reset_index(drop=True)
    families = verdicts["judge_family"].take(np.unique(judge, return_index=True)[1]).to_numpy()
    in_a, in_b = (np.array([pairs[f"family_{s}"] == f for f in families]) for s in "ab")
    score, group = verdicts["score"].to_numpy(), prompt_groups(pairs["prompt"])
    weight = np.where(np.isnan(score), 0, verdicts["order_weight"])

    def laid_out(values: ArrayLike) -> Array:
        cells = np.zeros((len(judges), len(pairs)), dtype=np.asarray(values).dtype)
        cells[judge, pair] = values
        return cells

    cell, turn = _cells(pairs)
    return Grid(
        verdicts=verdicts,
        place=(judge, pair),
        judges=list(judges),
        families=families,
        pairs=pairs,
        group=group,
        groups=group.max() + 1,
        cell=cell,
        turn=turn,
        scored=laid_out(~np.isnan(score)),
        seen=laid_out(weight > 0),
        lean=laid_out(np.nan_to_num(score - 0.5)),
        weight=laid_out(weight),
        orders=laid_out(verdicts["reverse"].isna().astype(int) - verdicts["forward"].isna()),
        side=in_a.astype(int) - in_b,
        uninvolved=~in_a & ~in_b,
    )


def _cells(pairs: pd.DataFrame) -> tuple[Array, Array]:
    """Cells are pairs of models or, where those are thin, pairs of families.

    Two answers of one family have no way round in a cell of families, so their sign is 0.
    """
    by_models = pairs.groupby(["model_a", "model_b"]).ngroup().to_numpy()
    if np.median(np.bincount(by_models)) >= FEWEST_PROMPTS:
        return by_models, np.ones(len(pairs))
    (a, b), names = side_codes(pairs, "family")
    return pd.factorize(np.minimum(a, b) * len(names) + np.maximum(a, b))[0], np.sign(b - a)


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
    replicates = shares(among[list(found)]) @ np.array([e.replicates for e in found.values()])
    used = np.any([e.used for e in found.values()], axis=0)
    rows.append({"rater": ALL, **summary(grid, Effect(replicates, used))})
    if missing := [name for j, name in enumerate(grid.judges) if j not in found]:
        rows[-1]["note"] = f"Leaves out {', '.join(missing)}."
    return pd.DataFrame(rows)


def share_rows(grid: Grid, part: Array, whole: Array, undefined: str = "") -> pd.DataFrame:
    """Jackknife results for each judge's share of something counted. `n` is that count."""
    rows = effect_rows(grid, means(grid, divide(part, whole), whole, undefined))
    return rows.assign(n=np.nansum(whole, axis=1))


def shares(among: Array) -> Array:
    """Weights that add up to 1 and give each distinct value the same say."""
    _, which, counts = np.unique(among, return_inverse=True, return_counts=True)
    return np.asarray(1 / (len(counts) * counts[which]))
