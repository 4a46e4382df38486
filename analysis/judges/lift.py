"""`family_lift`: a judge's support for its family beyond what its sharpness explains.

A sharper judge backs the stronger side more firmly, so beside blunter judges it seems to favour its
family whenever that family is strong. The lift first rescales each reference judge l to the
sharpness of judge j. It reads the scale from how both covary with judges m of third families, whose
errors are independent of theirs. With y = score - 0.5, and c a cell (a pair of models):

    R[j,m]  the covariance of y_j and y_m within cells, over the pairs that both judged
    N[j,l]  the sum of R[j,m] over m of neither j's family nor l's, each by the pairs it shares
    d[j,c]  sum_l (N[l,j] Y_j - N[j,l] Y_l) / sum_l n N[l,j], over l with no family in c, where
            Y_j and Y_l are sums of y, turned toward j's family, on the n pairs of c that both saw
    lift_j  the mean of d[j,c] over cells with j's family on one side, weighted by j's pairs

A reference judge that leans against j's family raises the lift as favour does. So the lift is
worked out again without each reference in turn. In a cell where that leaves none, the judges of the
opposing family serve.
"""

from dataclasses import dataclass

import numpy as np

from analysis.estimates import FEWEST_PROMPTS
from analysis.judges.effects import Effect, Effects
from analysis.judges.grid import Grid
from analysis.resampling import TINY, Array, add_up, divide, leave_one_out, spread

FEWEST_FAMILIES = 3
# The lift is a ratio of covariances, which need more prompts than a mean does.
FEWEST_LIFT_PROMPTS = 20
LEAST_SIGNAL = 3


@dataclass(frozen=True)
class Lift(Effect):
    """`without` has the replicates with each other judge in turn left out as a reference."""

    without: dict[int, Array]


def lifts(grid: Grid) -> Effects:
    """Each judge's lift, or the reason for refusing it."""
    families = len(set(grid.families[grid.balanced.any(axis=1)]))
    if families < FEWEST_FAMILIES:
        reason = (
            "Telling favour from a keener eye for quality needs judges of three families, in both "
            f"orders or a random one. Families here: {families}."
        )
        return [reason] * len(grid.judges)
    scale = _scales(grid)
    return [_lift(grid, j, scale) for j in range(len(grid.judges))]


def _scales(grid: Grid) -> Array:
    """N, in the shape (replicates, j, l)."""
    cell, turn = grid.cell, grid.turn
    used = grid.balanced & (turn != 0)
    residual = np.zeros(used.shape)
    for j, lean in enumerate(grid.lean * turn):
        # Centring within each order too keeps a liking for one slot out of the covariance.
        part = (3 * cell + 1 + grid.orders[j] * turn).astype(np.intp)
        count, total = add_up(part, [used[j], used[j] * lean], part.max() + 1)
        residual[j] = np.where(used[j], lean - divide(total, count)[part], 0)

    products, shared = (np.array([grid.sums(*(x * own)) for own in x]) for x in (residual, used))
    pairs = shared[..., 0] * (grid.families[:, None] != grid.families)
    pairs[pairs < FEWEST_PROMPTS] = 0
    third = np.minimum(pairs[:, None], pairs[None])
    third /= np.maximum(third.max(axis=2, keepdims=True), 1)
    covariance = np.nan_to_num(divide(products, shared))
    return np.asarray(np.einsum("jmg,jlm->gjl", covariance, third))


def _lift(grid: Grid, j: int, scale: Array) -> Lift | str:
    own = np.flatnonzero(grid.balanced[j] & (grid.sibling[j] != 0))
    group = grid.group[own]
    _, first, key = np.unique(grid.cell[own], return_index=True, return_inverse=True)
    both = grid.balanced[:, own] & (grid.families != grid.families[j])[:, None]
    used = np.zeros(len(grid.cell), dtype=bool)
    used[own] = (both & grid.uninvolved[:, own]).any(axis=0)
    if (prompts := len(np.unique(grid.group[used]))) < FEWEST_LIFT_PROMPTS:
        return f"Too few prompts for the lift: {prompts} of the {FEWEST_LIFT_PROMPTS} needed."

    toward = (grid.weight * grid.lean)[:, own] * grid.sibling[j, own]
    n, ours, theirs = (
        leave_one_out(group, grid.groups, values, key)
        for values in (both, both * toward[j], both * toward)
    )
    their_scale, our_scale = scale[:, :, j].T[..., None], scale[:, j, :].T[..., None]
    # The top and the bottom of d, in the shape (2, references, replicates, cells).
    terms = np.array([their_scale * ours - our_scale * theirs, their_scale * n])
    apart = grid.uninvolved[:, None, own[first]]
    uninvolved, opposing = (terms * apart).sum(axis=1), (terms * ~apart).sum(axis=1)
    signal = uninvolved[1].sum(axis=1)
    if not signal[0] > max(LEAST_SIGNAL * spread(signal), TINY):
        return (
            "The other judges agree on too little, beyond which model is stronger, to be a "
            "yardstick. Add prompts, or a better judge of another family."
        )
    (size,) = leave_one_out(group, grid.groups, [np.ones(len(own))], key)

    def over_cells(top: Array, bottom: Array) -> Array:
        weight = size * (np.abs(bottom) > TINY)
        return divide(np.nansum(weight * divide(top, bottom), axis=1), weight.sum(axis=1))

    without = {}
    for other in np.flatnonzero((both & grid.uninvolved[:, own]).any(axis=1)).tolist():
        rest = uninvolved - terms[:, other] * apart[other]
        alone = apart[other] & (np.abs(rest[1, 0]) <= TINY)
        without[other] = over_cells(*np.where(alone, opposing, rest))
    return Lift(over_cells(*uninvolved), used, without)
