"""How much each labelled pair counts.

A pair drawn with probability p weighs 1 / p, and one without a probability weighs 1. Weights w are
worth (sum w)^2 / sum w^2 equally weighted pairs, Kish's effective size, so a few heavy pairs can
undo thousands. Two rules keep that size at 80% or more of what it could be:

1. The drawn pairs' weights are capped, as little as will do, where their size would fall under 80%
   of what it was at an earlier time, or of what it is without the heaviest 2% of them.
2. Beside pairs without a probability, the drawn ones are scaled to weigh their own effective size,
   where the size of both together would otherwise be under 80% of that.
"""

from bisect import bisect_left

import numpy as np
import pandas as pd

from analysis.resampling import Array

KEPT_SIZE = 0.8
HEAVIEST_SHARE = 0.02
# Below this effective size, the order of a sample's first few labels would decide.
LEAST_SIZE = 30
_CAPS = 1000


def weights(probability: pd.Series[float], time: pd.Series[pd.Timestamp]) -> pd.Series[float]:
    """Each pair's weight. A pair without a time is taken to have come first."""
    found = pd.Series(1.0, probability.index)
    drawn = pd.DataFrame({"time": time, "weight": 1 / probability}).dropna(subset="weight")
    if drawn.empty:
        return found
    # Heavy pairs go first among equal times, where they cannot pass for late ones.
    drawn = drawn.sort_values(["time", "weight"], ascending=[True, False], na_position="first")
    weight = np.minimum(drawn["weight"].to_numpy(), _cap(drawn["weight"].to_numpy()))
    others = np.ones(len(found) - len(drawn))
    size = effective_size(weight)
    if effective_size(np.concatenate([weight, others])) < KEPT_SIZE * (size + len(others)):
        weight *= size / weight.sum()
    found.loc[drawn.index] = weight
    return found


def effective_size(weight: Array) -> float:
    return float(weight.sum() ** 2 / (weight**2).sum())


def _cap(weight: Array) -> float:
    """From weights in time order."""
    earlier = weight.cumsum() ** 2 / (weight**2).cumsum()
    lighter = np.sort(weight)[: len(weight) - int(HEAVIEST_SHARE * len(weight))]
    largest = max(earlier.max(), effective_size(lighter))
    if largest < LEAST_SIZE or earlier[-1] >= KEPT_SIZE * largest:
        return np.inf

    def enough(cap: float) -> bool:
        return effective_size(np.minimum(weight, cap)) >= KEPT_SIZE * largest

    caps = np.geomspace(weight.max(), weight.min(), _CAPS).tolist()
    return float(caps[bisect_left(caps, True, key=enough)])
