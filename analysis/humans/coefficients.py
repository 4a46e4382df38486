"""Agreement among any number of annotators, from the pairs that have two labels or more.

A pair with m votes, r[k] of them for outcome k, adds r[k] (r[l] - [k = l]) / (m - 1) to cell (k, l)
of the coincidence matrix. With that matrix scaled to sum to 1, its margins p, and n votes in all:

    alpha = 1 - (n - 1) / n * sum o[k,l] d[k,l] / sum p[k] p[l] d[k,l]

The other measures count each pair once, however many votes it has. With P the mean share of a
pair's votes that agree with each other, and q the mean share of each outcome:

    exact_agreement = P
    fleiss_kappa    = (P - E) / (1 - E),  E = sum q^2
    gwet_ac1        = (P - E) / (1 - E),  E = sum q (1 - q) / 2
"""

import krippendorff
import numpy as np
import pandas as pd

from analysis import estimates
from analysis.humans.consensus import SAMPLE
from analysis.humans.votes import OUTCOMES
from analysis.resampling import Array, divide, jackknife, ratio

NO_OVERLAP = "There is no overlap: no pair has two labels that count."
NO_VARIATION = "Every label is the same, so agreement cannot be told from chance."

_NOMINAL = (1 - np.eye(3))[..., None]


def coefficients(sample: pd.DataFrame) -> list[pd.DataFrame]:
    """A row for each coefficient; `n` is the number of pairs."""
    rows = sample[sample[SAMPLE].sum(axis=1) >= 2].assign(rater="humans")
    counts, weight = rows[SAMPLE].to_numpy(float).T, rows["weight"].to_numpy(float)
    size = counts.sum(axis=0)
    together = _couples(counts) / (size - 1)
    by_vote = [size, *(weight * together).reshape(9, -1)]
    by_pair = [weight, weight * np.trace(together) / size, *(weight * counts / size)]
    found = {
        measure: jackknife(rows, ["rater"], values, statistic)
        for measure, values, statistic in (
            ("alpha_symmetric", by_vote, _alpha_symmetric),
            ("alpha", by_vote, _alpha),
            ("alpha_ordinal", by_vote, _alpha_ordinal),
            ("fleiss_kappa", by_pair, _fleiss_kappa),
            ("gwet_ac1", by_pair, _gwet_ac1),
            ("exact_agreement", by_pair, ratio),
        )
    }
    if rows.empty:
        return [estimates.refused(list(found), "humans", NO_OVERLAP)]
    if found["alpha"]["estimate"].isna().all():
        found["alpha_symmetric"]["estimate"] = np.nan
    elif np.ptp(weight) == 0:
        # Papers cite the library, so its figure stands wherever it applies. It takes no weights.
        found["alpha"]["estimate"] = krippendorff.alpha(None, counts.T, None, "nominal")
        found["alpha_ordinal"]["estimate"] = krippendorff.alpha(None, counts.T, None, "ordinal")
    exact = estimates.rates("exact_agreement", found.pop("exact_agreement"), NO_OVERLAP)
    return [*(estimates.signed(m, result, NO_VARIATION) for m, result in found.items()), exact]


def confusion(sample: pd.DataFrame) -> pd.DataFrame:
    """How often two votes on one pair were `first` and `second`. Each couple counts both ways."""
    couples = _couples(sample[SAMPLE].to_numpy(int).T).sum(axis=2)
    cells = [
        (first, second, couples[OUTCOMES.index(first), OUTCOMES.index(second)])
        for first in sorted(OUTCOMES)
        for second in sorted(OUTCOMES)
    ]
    return pd.DataFrame(cells, columns=["first", "second", "count"])


def _couples(counts: Array) -> Array:
    return np.asarray(counts[:, None] * (counts[None] - np.eye(3, dtype=int)[..., None]))


def _coincidences(sums: Array) -> Array:
    return divide(sums[1:], sums[1:].sum(axis=0)).reshape(3, 3, -1)


def _alpha_of(votes: Array, observed: Array, distance: Array) -> Array:
    margin = observed.sum(axis=0)
    seen, expected = ((o * distance).sum(axis=(0, 1)) for o in (observed, margin[:, None] * margin))
    return np.asarray(1 - divide(votes - 1, votes) * divide(seen, expected))


def _alpha(sums: Array) -> Array:
    return _alpha_of(sums[0], _coincidences(sums), _NOMINAL)


def _alpha_symmetric(sums: Array) -> Array:
    """Alpha of the matrix averaged with its a/b mirror, which no renaming of models can change."""
    observed = _coincidences(sums)
    return _alpha_of(sums[0], (observed + observed[::-1, ::-1]) / 2, _NOMINAL)


def _alpha_ordinal(sums: Array) -> Array:
    """The distance between two outcomes is the squared gap between their mid-ranks."""
    observed = _coincidences(sums)
    margin = observed.sum(axis=0)
    rank = margin.cumsum(axis=0) - margin / 2
    return _alpha_of(sums[0], observed, (rank[:, None] - rank) ** 2)


def _fleiss_kappa(sums: Array) -> Array:
    chance = (divide(sums[2:], sums[0]) ** 2).sum(axis=0)
    return divide(ratio(sums) - chance, 1 - chance)


def _gwet_ac1(sums: Array) -> Array:
    shares = divide(sums[2:], sums[0])
    chance = (shares * (1 - shares)).sum(axis=0) / 2
    return divide(ratio(sums) - chance, 1 - chance)
