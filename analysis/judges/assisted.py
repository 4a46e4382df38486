"""`assisted_win_rate`: the humans' win rate, narrowed by judges who saw more pairs.

For a model's mean human label h, the judges' mean score f, the labelled pairs L and the pool:

    theta = mean_L(h) - lambda (mean_L(f) - mean_pool(f)),   lambda = Cov_L(h, f) / Var_L(f)

The judges only correct for the luck of the draw, so their bias does not enter. That holds only if L
is a random sample of the pool, and f means the same on all of it. So the pool is the pairs of the
widest run that saw L, and f is the mean of the runs that cover the pool.
"""

import numpy as np
import pandas as pd

from analysis import estimates
from analysis.distributions import SIGNIFICANCE, t_critical
from analysis.resampling import TINY, Array, divide, jackknife
from analysis.win_rates import per_model

# A few failed calls do no harm; an unfinished run is another population.
LEAST_JUDGED = 0.9
# Low, since refusing a sound estimate at random would bias those that are given.
_MISMATCH_LEVEL = SIGNIFICANCE / 50


def assisted_win_rate(verdicts: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    """A row for each model, or one that says why there are none."""
    labelled = sample.dropna(subset="mean_score")
    drawn = labelled.dropna(subset="probability")
    if len(drawn) <= len(labelled) / 2:
        return _refused(
            "Most labels carry no inclusion probability, so they are not a known random sample."
        )
    models = {*drawn["model_a"].unique(), *drawn["model_b"].unique()}
    scored = verdicts.dropna(subset="score")
    scored = scored[scored["model_a"].isin(models) & scored["model_b"].isin(models)]
    scored = scored.assign(drawn=scored["mean_score"].notna() & scored["probability"].notna())
    runs = scored.groupby("rater")["drawn"].agg(["sum", "size"])
    if (runs := runs[runs["sum"] >= LEAST_JUDGED * len(drawn)]).empty:
        return _refused("No judge has yet seen all the labelled pairs.")
    pool = scored[scored["rater"] == runs["size"].idxmax()]
    if pool["drawn"].all():
        return _refused("The judges saw no pair beyond the labelled ones, so they add nothing.")
    if len(pool) < LEAST_JUDGED * (1 / drawn["probability"]).sum():
        return _refused("No judge has yet seen all the pairs that the sample was drawn from.")

    pairs = pool[["prompt", "model_a", "model_b", "mean_score"]].assign(
        panel=pool["pair"].map(_panel(scored, pool)), weight=pool["weight"].where(pool["drawn"], 0)
    )
    sides = per_model(pairs, "mean_score", "panel").assign(rater="humans")
    w, h, f = (sides[name].fillna(0).to_numpy() for name in ("weight", "mean_score", "panel"))
    values = [w, w * h, w * f, w * f * f, w * h * f, np.ones(len(f)), f]
    luck = jackknife(sides, ["rater", "subject"], values, _luck)
    most = t_critical(luck["prompts"], _MISMATCH_LEVEL / len(luck)) * luck["se"]
    if (luck["estimate"].abs() > most + TINY).any():
        return _refused(
            "The judges score the labelled pairs unlike the rest, so those are no random sample "
            "of the judged pairs."
        )
    found = jackknife(sides, ["rater", "subject"], values, _theta)
    return estimates.rates("assisted_win_rate", found, "No pair of this model is labelled.")


def _refused(why: str) -> pd.DataFrame:
    return estimates.refused(["assisted_win_rate"], "humans", why)


def _panel(scored: pd.DataFrame, pool: pd.DataFrame) -> pd.Series[float]:
    """Each pair's mean score. Where a run has none, its own mean for those two models stands in."""
    scored = scored[scored["pair"].isin(pool["pair"])]
    seen = scored.groupby("rater")["pair"].transform("size")
    scored = scored[seen >= LEAST_JUDGED * len(pool)]
    usual = scored.groupby(["rater", "model_a", "model_b"])["score"].transform("mean")
    beyond = (scored["score"] - usual).groupby(scored["pair"]).sum() / scored["rater"].nunique()
    level = usual.groupby([scored["model_a"], scored["model_b"]]).transform("mean")
    return beyond + level.groupby(scored["pair"]).first()


def _luck(sums: Array) -> Array:
    return np.asarray(divide(sums[2], sums[0]) - divide(sums[6], sums[5]))


def _theta(sums: Array) -> Array:
    h, f, ff, hf = divide(sums[1:5], sums[0])
    slope = np.nan_to_num(divide(hf - h * f, ff - f * f))
    return np.asarray(h - slope * _luck(sums))
