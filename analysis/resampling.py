"""The one resampling engine: a jackknife that leaves out whole prompts.

Rows that share a prompt are not independent, so every statistic is written as a function of sums.
The sums are taken once per prompt; leaving a prompt out is then a subtraction. For G prompts,

    se^2 = (G - 1) / G * sum_g (theta_without_g - mean of those)^2
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

# Sums of weighted rows cancel to rounding error, not to zero.
TINY = 1e-9
MOST_GROUPS = 1000
SEED = 0


def divide(top: ArrayLike, bottom: ArrayLike) -> Array:
    """A quotient, with NaN where the divisor is zero."""
    return np.asarray(np.divide(top, np.where(np.abs(np.asarray(bottom)) > TINY, bottom, np.nan)))


def ratio(sums: Array) -> Array:
    """A weighted mean, from the sums of the weights and of the weighted values."""
    return divide(sums[1], sums[0])


def add_up(key: ArrayLike, values: Sequence[ArrayLike] | Array, keys: int) -> Array:
    """Each of `values` summed by key, in the shape (values, keys)."""
    codes = np.asarray(key, dtype=np.intp)
    return np.array([np.bincount(codes, np.asarray(v, float), keys) for v in values], dtype=float)


def jackknife(
    rows: pd.DataFrame,
    by: list[str],
    values: Sequence[ArrayLike] | Array,
    statistic: Callable[[Array], Array] = ratio,
) -> pd.DataFrame:
    """A statistic of the sums of `values` in each group: estimate, se, prompts and n.

    `rows.prompt` numbers the prompts, as `clusters` does. The first of `values` is the rows'
    weight, and rows of no weight count toward neither `prompts` nor `n`.
    """
    groups = rows.groupby(by, observed=True)
    table = groups.size().index.to_frame(index=False)
    prompt = rows["prompt"].to_numpy(np.intp)
    span = prompt.max(initial=0) + 1
    part, parts = pd.factorize(groups.ngroup().to_numpy(np.intp) * span + prompt)
    group = parts // span
    sums = add_up(part, [*values, np.asarray(values[0]) > 0], len(parts))
    totals = add_up(group, sums, len(table))
    estimate = statistic(totals[:-1])
    shift = statistic(totals[:-1, group] - sums[:-1]) - estimate[group]
    size, prompts, first, second = add_up(
        group, [np.ones(len(group)), sums[-1] > 0, shift, shift**2], len(table)
    )
    return table.assign(
        estimate=estimate, se=_se(size, first, second), prompts=prompts, n=totals[-1]
    )


def mean(
    rows: pd.DataFrame, by: list[str], value: ArrayLike, weight: ArrayLike = 1.0
) -> pd.DataFrame:
    """The jackknife of a weighted mean. Rows without a value or a weight add nothing."""
    weighted = np.asarray(value, float) * np.asarray(weight, float)
    return jackknife(rows, by, [np.where(np.isnan(weighted), 0, weight), np.nan_to_num(weighted)])


def prompt_groups(prompt: ArrayLike) -> Array:
    """Prompts numbered from 0 for `leave_one_out`, dealt into seeded groups when they are many."""
    distinct, codes = np.unique(np.asarray(prompt), return_inverse=True)
    return np.asarray(np.random.default_rng(SEED).permutation(len(distinct))[codes] % MOST_GROUPS)


def leave_one_out(
    group: Array, groups: int, values: Sequence[ArrayLike] | Array, key: ArrayLike = 0
) -> Array:
    """Sums by key, in the shape (values, 1 + groups, keys): of all, then without each group.

    This serves statistics that mix the sums of several keys. `spread` completes the jackknife.
    """
    key = np.asarray(key)
    keys = int(key.max(initial=0)) + 1
    sums = add_up(group * keys + key, values, groups * keys).reshape(len(values), groups, keys)
    total = sums.sum(axis=1, keepdims=True)
    return np.concatenate([total, total - sums], axis=1)


def spread(replicates: Array) -> float:
    """The standard error of a statistic computed on the output of `leave_one_out`."""
    shift = replicates[1:] - replicates[0]
    return float(_se(np.array(len(shift)), shift.sum(), (shift**2).sum()))


def _se(size: Array, first: Array, second: Array) -> Array:
    return np.asarray(
        np.sqrt(np.maximum(divide((size - 1) * (size * second - first**2), size**2), 0))
    )
