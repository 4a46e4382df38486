"""The few tail areas that the statistics need. scipy.special loads on first use."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from analysis.resampling import Array

SIGNIFICANCE = 0.05


def t_critical(prompts: ArrayLike, significance: float = SIGNIFICANCE) -> Array:
    """The two-sided critical value of Student's t for a mean over so many prompts."""
    return np.asarray(scipy.special.stdtrit(_freedom(prompts), 1 - significance / 2))


def t_test(t: ArrayLike, prompts: ArrayLike) -> Array:
    """The two-sided p of Student's t."""
    return np.asarray(2 * scipy.special.stdtr(_freedom(prompts), -np.abs(np.asarray(t, float))))


def normal_test(z: ArrayLike) -> Array:
    """The two-sided p of a standard normal."""
    return np.asarray(2 * scipy.special.ndtr(-np.abs(np.asarray(z, float))))


def chi_square_test(statistic: float, freedom: float) -> float:
    """The upper tail of the chi-square distribution."""
    return float(scipy.special.chdtrc(freedom, statistic))


def at_least(count: ArrayLike, trials: ArrayLike, rate: ArrayLike) -> Array:
    """The exact binomial chance of `count` or more successes."""
    k, n = np.asarray(count, float), np.asarray(trials, float)
    tail = scipy.special.betainc(np.maximum(k, 1), n - k + 1, np.minimum(rate, 1.0))
    return np.asarray(np.where(k > 0, tail, 1.0))


def _freedom(prompts: ArrayLike) -> Array:
    return np.asarray(np.maximum(prompts, 2) - 1.0)
