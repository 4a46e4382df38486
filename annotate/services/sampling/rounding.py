"""Draw exact numbers from strata, evenly over prompts, with equal chances within a stratum."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

Ints = NDArray[np.int64]
BITS = 12
# Rounding takes a second for 200,000 candidates, so a larger pool is thinned first.
LARGE_POOL, KEPT_PER_PAIR = 50_000, 50


def shares(sizes: Ints, total: int) -> NDArray[np.float64]:
    """Equal shares of the total; what a small stratum cannot take goes to the others."""
    ordered = np.sort(sizes)
    smaller = np.cumsum(ordered) - ordered
    level = ((total - smaller) / np.arange(len(sizes), 0, -1)).max()
    return np.asarray(np.minimum(sizes, level), float)


def whole_numbers(wanted: NDArray[np.float64], rng: np.random.Generator) -> Ints:
    """Each share rounded up or down at random, without bias and keeping the total."""
    order = rng.permutation(len(wanted))
    marks = np.floor(np.round(np.cumsum(wanted[order]), 6) + rng.random()).astype(np.int64)
    return np.asarray(np.diff(marks, prepend=0)[np.argsort(order)])


def thinned(stratum: Ints, quota: Ints, rng: np.random.Generator) -> Ints:
    """The places of a random part of each stratum, many times as large as its quota."""
    if len(stratum) <= LARGE_POOL:
        return np.arange(len(stratum))
    members = np.split(np.argsort(stratum, kind="stable"), np.cumsum(np.bincount(stratum))[:-1])
    kept = [
        rng.choice(places, min(len(places), KEPT_PER_PAIR * max(wanted, 1)), replace=False)
        for places, wanted in zip(members, quota, strict=True)
    ]
    return np.sort(np.concatenate(kept))


def select(stratum: Ints, prompt: Ints, quota: Ints, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Choose quota[h] of the pairs in each stratum h, each with the chance quota[h] / size[h].

    This is unbiased controlled rounding, done bit by bit. Every pair starts with its chance, in
    units of 2^-BITS. Those with the lowest bit set are matched two by two within strata, and again
    within prompts. Of any two matched, one is rounded up and the other down, by a coin toss for
    each chain of matches. So no chance changes on average, a stratum's total never changes, and a
    prompt's total ends within one of what was expected.
    """
    sizes = np.bincount(stratum)
    each, spare = np.divmod(quota << BITS, sizes)
    units = each[stratum] + (_places(stratum, rng) < spare[stratum])
    for _ in range(BITS):
        odd = np.flatnonzero(units & 1)
        a, b = np.hstack([_matched(group[odd], rng) for group in (stratum, prompt)])
        # Node i is "pair i goes up" and node n + i "it goes down"; a match ties opposites together.
        n = len(odd)
        ties = coo_array((np.ones(2 * len(a)), (np.r_[a, a + n], np.r_[b + n, b])), (2 * n, 2 * n))
        count, chain = connected_components(ties, directed=False)
        toss = rng.permutation(count)[chain]
        units[odd] += np.where(toss[:n] > toss[n:], 1, -1)
        units >>= 1
    return np.asarray(units == 1)


def _places(group: Ints, rng: np.random.Generator) -> Ints:
    """Each member's place in a random order of its group, from 0."""
    order = np.lexsort((rng.random(len(group)), group))
    places = np.empty_like(group)
    places[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return places


def _matched(group: Ints, rng: np.random.Generator) -> Ints:
    """Two rows of indices: random couples within each group, leaving at most one single."""
    places = _places(group, rng)
    order = np.lexsort((places, group))
    second = np.flatnonzero(places[order] & 1)
    return np.array([order[second - 1], order[second]])
