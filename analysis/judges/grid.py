"""The reconciled verdicts as a grid of judges by pairs."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.estimates import FEWEST_PROMPTS
from analysis.judges.verdicts import order_weights
from analysis.orientation import side_codes
from analysis.resampling import Array, leave_one_out, prompt_groups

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
    balanced: Array  # whether there is a score free of the order shown
    lean: Array  # score - 0.5, or 0
    weight: Array  # the order weight, or 0
    orders: Array  # 1 for `a` shown first, -1 for second, 0 for both
    sibling: Array  # +1 where only `a` is of the judge's family, -1 where only `b` is, else 0
    uninvolved: Array  # whether neither answer is of the judge's family

    def column(self, name: str) -> Array:
        """A column of the verdicts, with NaN where the judge did not meet the pair."""
        cells = np.full(self.balanced.shape, np.nan)
        cells[self.place] = self.verdicts[name]
        return cells

    def only(self, kept: Array) -> Grid:
        """The grid as if there were no verdicts but those kept."""
        return replace(
            self,
            scored=self.scored & kept,
            balanced=self.balanced & kept,
            weight=self.weight * kept,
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
        balanced=laid_out(weight > 0),
        lean=laid_out(np.nan_to_num(score - 0.5)),
        weight=laid_out(weight),
        orders=laid_out(verdicts["reverse"].isna().astype(int) - verdicts["forward"].isna()),
        sibling=in_a.astype(int) - in_b,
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
