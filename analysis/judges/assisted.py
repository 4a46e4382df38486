"""`assisted_win_rate`: the humans' win rate, narrowed by judges who saw more pairs.

For a model's mean human label h, the judges' mean score f, and the labelled pairs L:

    theta = mean_L(h) - lambda (mean_L(f) - mean_all(f)),   lambda = Cov_L(h, f) / Var_L(f)

The judges only correct for the luck of the draw, so their bias does not enter. That holds only if L
is a random sample of the judged pairs.
"""

import numpy as np
import pandas as pd

from analysis import estimates
from analysis.resampling import Array, divide, jackknife
from analysis.win_rates import per_model

# A few failed calls do no harm; an unfinished run is another population.
LEAST_JUDGED = 0.9


def assisted_win_rate(verdicts: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    """A row for each model, or one that says why there are none."""
    scored = verdicts[verdicts["score"].notna()]
    kept = ["pair", "prompt", "model_a", "model_b", "mean_score", "weight"]
    pairs = scored.drop_duplicates("pair")[kept]
    pairs["panel"] = pairs["pair"].map(scored.groupby("pair")["score"].mean())
    if reason := _obstacle(pairs, sample):
        return estimates.refused(["assisted_win_rate"], "humans", reason)
    sides = per_model(pairs, "mean_score", "panel").assign(rater="humans")
    w = sides["weight"].where(sides["mean_score"].notna(), 0).to_numpy()
    h, f = sides["mean_score"].fillna(0).to_numpy(), sides["panel"].to_numpy()
    values = [w, w * h, w * f, w * f * f, w * h * f, np.ones(len(f)), f]
    found = jackknife(sides, ["rater", "subject"], values, _theta)
    return estimates.rates("assisted_win_rate", found, "No pair of this model is labelled.")


def _obstacle(pairs: pd.DataFrame, sample: pd.DataFrame) -> str:
    labelled = pairs["mean_score"].notna()
    if labelled.all():
        return "The judges saw no pair beyond the labelled ones, so they add nothing."
    if not (sample["weight"] > 1).any():
        return "The labels carry no inclusion probability, so they are not a known random sample."
    if labelled.sum() < LEAST_JUDGED * sample["mean_score"].count():
        return "The judges have not yet seen all the labelled pairs."
    return ""


def _theta(sums: Array) -> Array:
    h, f, ff, hf = divide(sums[1:5], sums[0])
    slope = np.nan_to_num(divide(hf - h * f, ff - f * f))
    return np.asarray(h - slope * (f - divide(sums[6], sums[5])))
