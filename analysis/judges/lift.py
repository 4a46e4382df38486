"""`family_lift`: a judge's support for its family beyond what its sharpness explains.

A sharper judge backs the stronger side more firmly, so beside blunter judges it seems to favour its
family whenever that family is strong. The lift first rescales each reference judge l to the
sharpness of judge j. It reads the scale from how both covary with judges m of third families, whose
errors are independent of theirs. With y = score - 0.5, and c a cell (a pair of models):

    R[j,m]  the covariance of y_j and y_m within cells, over the pairs that both judged
    N[j,l]  the sum of R[j,m] over m of neither j's family nor l's
    d[j,c]  sum_l (N[l,j] Y_j - N[j,l] Y_l) / sum_l n N[l,j], over l with no family in c, where
            Y_j and Y_l are sums of y, turned toward j's family, on the n pairs of c that both saw
    lift_j  the mean of d[j,c] over cells with j's family on one side, weighted by j's pairs
"""

import numpy as np

from analysis.estimates import FEWEST_PROMPTS
from analysis.judges.effects import Effect, Effects
from analysis.judges.grid import Grid
from analysis.resampling import TINY, Array, add_up, divide, leave_one_out, spread

FEWEST_FAMILIES = 3
# The lift is a ratio of covariances, which need more prompts than a mean does.
FEWEST_LIFT_PROMPTS = 20
LEAST_SIGNAL = 3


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
    third = (grid.families[:, None] != grid.families) & (shared[..., 0] >= FEWEST_PROMPTS)
    covariance = np.nan_to_num(divide(products, shared))
    return np.asarray(np.einsum("jmg,jm,lm->gjl", covariance, third, third))


def _lift(grid: Grid, j: int, scale: Array) -> Effect | str:
    own = np.flatnonzero(grid.balanced[j] & (grid.sibling[j] != 0))
    group, key = grid.group[own], np.unique(grid.cell[own], return_inverse=True)[1]
    both = (grid.balanced & grid.uninvolved)[:, own]
    toward = (grid.weight * grid.lean)[:, own] * grid.sibling[j, own]
    n, ours, theirs = (
        leave_one_out(group, grid.groups, values, key)
        for values in (both, both * toward[j], both * toward)
    )
    their_scale, our_scale = scale[:, :, j].T[..., None], scale[:, j, :].T[..., None]
    top = (their_scale * ours - our_scale * theirs).sum(axis=0)
    bottom = (their_scale * n).sum(axis=0)

    used = np.zeros(len(grid.cell), dtype=bool)
    used[own] = both.any(axis=0)
    if (prompts := len(np.unique(grid.group[used]))) < FEWEST_LIFT_PROMPTS:
        return f"Too few prompts for the lift: {prompts} of the {FEWEST_LIFT_PROMPTS} needed."
    signal = bottom.sum(axis=1)
    if not signal[0] > max(LEAST_SIGNAL * spread(signal), TINY):
        return (
            "The other judges agree on too little, beyond which model is stronger, to be a "
            "yardstick. Add prompts, or a better judge of another family."
        )
    (size,) = leave_one_out(group, grid.groups, [np.ones(len(own))], key)
    size = size * (np.abs(bottom) > TINY)
    return Effect(divide(np.nansum(size * divide(top, bottom), axis=1), size.sum(axis=1)), used)
