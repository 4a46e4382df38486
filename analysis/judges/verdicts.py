"""From single judgments to one reconciled score for each judge and pair.

Repeats are averaged within an order, and then the two orders, so a win and a tie give 0.75. Under
`strict` a win needs both orders to agree, anything else is a tie, and one order gives no score.
"""

import numpy as np
import pandas as pd

from analysis import clusters
from analysis.families import families
from analysis.orientation import oriented
from analysis.resampling import Array, add_up, divide
from analysis.tables import PAIR

RECONCILE = ("mean", "strict")
# One-order verdicts are balanced when the rarer order has this share of a cell's pairs.
BALANCED_SHARE = 0.25
# A judge of one of these names would be mixed up with them in the estimates.
_OTHER_RATERS = ("all", "humans", "consensus")
_READ = [*PAIR, "judge", "run", "winner", "score_a", "score_b", "simulated", "order_known"]


def reconciled(
    judgments: pd.DataFrame, models: pd.DataFrame | None, reconcile: str
) -> pd.DataFrame:
    """A row for each `rater` (one run of a judge) and pair, from checked judgments.

    forward, reverse           the mean score with `a` shown first, and second
    flipped                    1 where those two have opposite winners; NaN without both
    first_votes, second_votes  the verdicts for each slot
    first, second              the same, with each order's repeats sharing one vote
    repeated, steady           the orders with two verdicts or more, and the sum over them of the
                               chance that two are equal
    score_gap                  the mean of the judge's own score for `a` minus that for `b`

    Verdicts in an unrecorded order enter none of the first four lines, and give the `score` only
    where there are no others.
    """
    if reconcile not in RECONCILE:
        raise ValueError(f"reconcile must be {' or '.join(RECONCILE)}, not {reconcile!r}.")
    calls = oriented(judgments.filter([*_READ, clusters.CONVERSATION]))
    calls["pair"] = calls.groupby(PAIR).ngroup()
    row = calls.groupby(["judge", "run", "pair"]).ngroup().to_numpy(np.intp)
    example = np.zeros(row.max(initial=-1) + 1, dtype=np.intp)
    example[row] = np.arange(len(row))
    rows = calls.filter(["judge", "run", *PAIR, "pair", clusters.CONVERSATION])
    rows = rows.take(example).reset_index(drop=True)

    score = calls["score"].to_numpy()
    gap = (calls["score_a"] - calls["score_b"]).to_numpy()
    marks: list[Array] = [score == 1, score == 0.5, score == 0, np.isnan(score)]
    marks += [calls["simulated"].to_numpy(), np.nan_to_num(gap), ~np.isnan(gap)]
    order = np.where(calls["order_known"], calls["swapped"], 2)
    sums = add_up(row + len(rows) * order, marks, 3 * len(rows))
    a, ties, b, failures, simulated, gaps, scored = sums.reshape(len(marks), 3, len(rows))
    given = a + ties + b
    orders = divide(a + ties / 2, given)
    turn = (orders[0] - 0.5) * (orders[1] - 0.5)
    first, second = np.array([a[0], b[1]]), np.array([b[0], a[1]])

    family = families(models)
    several = rows.groupby("judge")["run"].transform("nunique") > 1
    rater = rows["judge"].mask(
        several & (rows["run"] != ""), rows["judge"] + " (" + rows["run"] + ")"
    )
    return rows.assign(
        rater=rater.replace({name: f"{name} (judge)" for name in _OTHER_RATERS}),
        prompt=clusters.numbered(rows),
        family_a=rows["model_a"].map(family).astype("str"),
        family_b=rows["model_b"].map(family).astype("str"),
        judge_family=rows["judge"].map(family).astype("str"),
        forward=orders[0],
        reverse=orders[1],
        flipped=np.where(np.isnan(turn), np.nan, turn < 0),
        score=_score(orders, reconcile),
        score_gap=_mean(divide(gaps, scored)),
        votes_a=a.sum(axis=0),
        votes_b=b.sum(axis=0),
        repeated=(given > 1).sum(axis=0),
        steady=np.nansum(divide(a**2 + ties**2 + b**2 - given, given**2 - given), axis=0),
        verdicts=given.sum(axis=0).astype(int),
        failures=failures.sum(axis=0).astype(int),
        ties=ties.sum(axis=0),
        first_votes=first.sum(axis=0),
        second_votes=second.sum(axis=0),
        first=np.nansum(divide(first, given[:2]), axis=0),
        second=np.nansum(divide(second, given[:2]), axis=0),
        simulated=simulated.sum(axis=0) > 0,
    )


def both_orders(orders: Array, reconcile: str) -> Array:
    """One score from the forward and the reverse one."""
    if reconcile == "strict":
        return np.asarray(0.5 + np.trunc(np.sign(orders - 0.5).mean(axis=0)) / 2)
    return _mean(orders)


def _score(orders: Array, reconcile: str) -> Array:
    known = both_orders(orders[:2], reconcile)
    return known if reconcile == "strict" else np.where(np.isnan(known), orders[2], known)


def _mean(orders: Array) -> Array:
    # Thirds and the like must add up to exactly one half, which is a tie.
    return divide(np.nansum(orders, axis=0), (~np.isnan(orders)).sum(axis=0)).round(12)


def order_weights(verdicts: pd.DataFrame) -> Array:
    """Weights under which the order shown says nothing about the model; 0 where none can.

    A pair judged both ways has weight 1. A judge's other pairs of the same two models count only
    if their sides are balanced, and are then weighted so that the two orders count equally.
    """
    forward, reverse = (verdicts[order].notna().to_numpy() for order in ("forward", "reverse"))
    cell = verdicts.groupby(["rater", "model_a", "model_b"]).ngroup().to_numpy(np.intp)
    alone = np.array([forward & ~reverse, reverse & ~forward])
    counts = add_up(cell, alone, cell.max(initial=0) + 1)[:, cell]
    shares = divide(counts, counts.sum(axis=0))
    evened = np.nansum(divide(alone, 2 * shares), axis=0)
    return np.where(forward & reverse, 1.0, evened * (shares.min(axis=0) >= BALANCED_SHARE))


def without(verdicts: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """The verdicts on all but the given pairs."""
    if pairs.empty:
        return verdicts
    named = pd.MultiIndex.from_frame(verdicts[PAIR]).isin(pd.MultiIndex.from_frame(pairs[PAIR]))
    return verdicts[~named].reset_index(drop=True)
