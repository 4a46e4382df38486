"""A judge's support for one side beyond what people's votes on the same pairs predict.

With y the judge's score and h the mean human label, both less one half, and S = +1 or -1 for the
side in question:

    lift = mean of S (y - b h),   b = Cov(y, h) / (Var(h) - noise), both within cells

b is how sharply the judge follows people. A few labels measure people with error, which would
shrink b and make a sharp judge look biased. So the error is taken out: noise is the mean of s^2 / k
for a pair's k labels, where s^2 is the pooled variance of labels within a pair.
"""

import numpy as np

from analysis.estimates import FEWEST_PROMPTS
from analysis.humans.consensus import SAMPLE
from analysis.judges.effects import Effect, Effects
from analysis.judges.grid import Grid
from analysis.judges.lift import FEWEST_LIFT_PROMPTS, LEAST_SIGNAL
from analysis.resampling import TINY, Array, divide, leave_one_out, spread

WIDEST = 0.25
_NOISY = (
    "The human labels are too few or too noisy to serve as an anchor. More labels on each pair, "
    "or more labelled pairs, would help."
)


def anchored(grid: Grid, side: Array, cell: Array, turn: Array) -> Effects:
    """Each judge's lift toward its row of `side`, or the reason for refusing it."""
    counts = np.nan_to_num(grid.pairs[SAMPLE].to_numpy(float))
    k = counts.sum(axis=1)
    human = np.nan_to_num(grid.pairs["mean_score"].to_numpy(float) - 0.5)
    if (k > 1).sum() < FEWEST_PROMPTS:
        return [
            f"Measuring the annotators' noise needs {FEWEST_PROMPTS} judged pairs with two human "
            f"labels; there are {(k > 1).sum()}."
        ] * len(grid.judges)
    within = divide(*grid.sums(counts @ [0.25, 0, 0.25] - k * human**2, np.maximum(k - 1, 0)))
    drawn = np.where(k > 0, grid.pairs["weight"].to_numpy(float), 0)

    def lift(j: int) -> Effect | str:
        weight, lean = drawn * grid.weight[j], grid.lean[j]
        used = (weight > 0) & (side[j] != 0)
        if (prompts := len(np.unique(grid.group[used]))) < FEWEST_LIFT_PROMPTS:
            return (
                f"Too few labelled prompts for an anchor: {prompts} of the "
                f"{FEWEST_LIFT_PROMPTS} needed."
            )
        on = np.flatnonzero(weight * turn)
        w, y, h = weight[on], (lean * turn)[on], (human * turn)[on]
        values = [w, w * w, w / k[on], w * y, w * h, w * y * h, w * h * h]
        n, squares, thin, y, h, yh, hh = leave_one_out(
            grid.group[on], grid.groups, values, cell[on]
        )
        # Centring a cell takes up one pair's worth of its noise.
        noise = within * np.nansum(thin * (1 - divide(squares, n**2)), axis=1)
        signal = np.nansum(hh - divide(h * h, n), axis=1) - noise
        if not signal[0] > max(LEAST_SIGNAL * spread(signal), TINY):
            return _NOISY
        slope = divide(np.nansum(yh - divide(y * h, n), axis=1), signal)
        toward = weight * side[j]
        size, ours, theirs = grid.sums(weight * used, toward * lean, toward * human)
        replicates = divide(ours - slope * theirs, size)
        return Effect(replicates, used) if 2 * spread(replicates) <= WIDEST else _NOISY

    return [lift(j) for j in range(len(grid.judges))]
