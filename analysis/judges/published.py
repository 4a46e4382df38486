"""The self-preference measures that papers report. P[j,c] is judge j's mean support for family c.

    row_contrast       P[j,own] minus j's mean support for the other families
    family_preference  j's support for its family, minus that of other families' judges
    uninvolved_delta   the same, against the judges with no family in the pair

The first mostly measures quality. The others rise for a fair judge that is sharper than the rest.
"""

import numpy as np
import pandas as pd

from analysis import estimates
from analysis.distributions import normal_test
from analysis.judges.effects import Effect, Effects, mean_of, say, summary
from analysis.judges.grid import Grid
from analysis.orientation import side_codes
from analysis.resampling import SEED, TINY, Array, divide, leave_one_out, ratio

SHUFFLES = 1999
# Beyond this many verdicts, shuffling is slow and the normal curve gives the same p.
MOST_SHUFFLED = 50_000
SUPPORT = ["judge", "judge_family", "family", "own", "support", "low", "high", "n"]


def family_preference(grid: Grid) -> Effects:
    return [
        _excess(grid, j, (grid.families != own)[:, None], "of another family")
        for j, own in enumerate(grid.families)
    ]


def uninvolved_delta(grid: Grid) -> Effects:
    who = "without a family in the pair"
    return [_excess(grid, j, grid.uninvolved, who) for j in range(len(grid.judges))]


def _excess(grid: Grid, j: int, reference: Array, who: str) -> Effect | str:
    others, lean = grid.balanced & reference, grid.weight * grid.lean
    gap = grid.sibling[j] * (lean[j] - divide((others * lean).sum(axis=0), others.sum(axis=0)))
    alone = f"No judge {who} saw the same pairs in both orders or a random one."
    return mean_of(grid, gap, grid.balanced[j] & (grid.sibling[j] != 0), alone)


def permutation_p(grid: Grid, preference: Effects, shuffle: bool) -> tuple[Array, str]:
    """Two-sided p of `family_preference` for each judge and `all`, and how it was found.

    Under the null, the judges of a pair may trade scores. The measure is a weighted sum of scores,
    so its variance over all trades is known: sum over pairs of (sum of squared weights) x (the
    scores' variance). That serves unless `shuffle` asks for the trades themselves.
    """
    p = np.full(len(grid.judges) + 1, np.nan)
    if not (found := {j: e.used for j, e in enumerate(preference) if isinstance(e, Effect)}):
        return p, ""
    weights = np.zeros((len(found) + 1, *grid.balanced.shape))
    for row, (j, used) in zip(weights, found.items(), strict=False):
        others = grid.balanced & (grid.families != grid.families[j])[:, None]
        row -= others / np.maximum(others.sum(axis=0), 1)
        row[j] = 1
        row *= grid.sibling[j] * used / used.sum()
    weights[-1] = np.tensordot(say(grid, list(found), grid.families), weights[:-1], 1)
    lean, count = grid.weight * grid.lean, grid.balanced.sum(axis=0)
    observed = np.abs(np.tensordot(weights, lean))

    if shuffle and lean.size <= MOST_SHUFFLED:
        rng, beyond = np.random.default_rng(SEED), np.ones(len(weights))
        seats, traded = np.argsort(~grid.balanced, axis=0), np.zeros(lean.shape)
        for _ in range(SHUFFLES):
            order = np.argsort(rng.random(lean.shape) + ~grid.balanced, axis=0)
            np.put_along_axis(traded, seats, np.take_along_axis(lean, order, 0), 0)
            beyond += np.abs(np.tensordot(weights, traded)) >= observed - TINY
        raw, how = beyond / (SHUFFLES + 1), f"p is from {SHUFFLES:,} shuffles of the judges."
    else:
        variance = divide((lean**2).sum(axis=0) - divide(lean.sum(axis=0) ** 2, count), count - 1)
        total = np.einsum("rjp,rjp,p->r", weights, weights, np.nan_to_num(variance).clip(0))
        raw, how = normal_test(np.nan_to_num(divide(observed, np.sqrt(total)))), ""
    p[list(found)], p[-1] = _benjamini_hochberg(raw[:-1]), raw[-1]
    return p, how


def _benjamini_hochberg(p: Array) -> Array:
    """As scipy.stats gives it, which takes longer to load than the audit to run."""
    ranked = np.sort(p)
    scaled = ranked * len(p) / np.arange(1, len(p) + 1)
    return np.asarray(np.minimum.accumulate(scaled[::-1])[::-1][np.searchsorted(ranked, p)])


def _support(grid: Grid, j: int, codes: Array) -> dict[int, Effect]:
    """P[j,c] for each family c that the judge saw against another."""
    weight = grid.weight[j] * (codes[0] != codes[1])
    both = np.tile(weight, 2)
    values = [both, both * (0.5 + np.concatenate([grid.lean[j], -grid.lean[j]]))]
    support = ratio(leave_one_out(np.tile(grid.group, 2), grid.groups, values, codes.ravel()))
    return {
        int(c): Effect(support[:, c], (weight > 0) & (codes == c).any(axis=0))
        for c in np.flatnonzero(~np.isnan(support[0]))
    }


def row_contrast(grid: Grid) -> Effects:
    codes, names = side_codes(grid.pairs, "family")

    def contrast(j: int) -> Effect | str:
        support = {names[c]: effect for c, effect in _support(grid, j, codes).items()}
        if (own := support.pop(grid.families[j], None)) is None:
            return "The judge has no score for its own family."
        others = np.mean([effect.replicates for effect in support.values()], axis=0)
        return Effect(own.replicates - others, grid.balanced[j] & (codes[0] != codes[1]))

    return [contrast(j) for j in range(len(grid.judges))]


def support_table(grid: Grid) -> pd.DataFrame:
    """P, with a row for each judge and family."""
    codes, names = side_codes(grid.pairs, "family")
    rows = [
        {"judge": judge, "judge_family": own, "family": names[c], "own": names[c] == own}
        | summary(grid, effect)
        for j, (judge, own) in enumerate(zip(grid.judges, grid.families, strict=True))
        for c, effect in _support(grid, j, codes).items()
    ]
    if not rows:
        return pd.DataFrame(columns=SUPPORT)
    found = estimates.rates("support", pd.DataFrame(rows))
    return estimates.nullable(found.rename(columns={"estimate": "support"})[SUPPORT])
