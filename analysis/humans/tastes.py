"""`win_rate_over_annotators`: a model's win rate for people at large, beyond these annotators.

It is the mean of the annotators' own win rates, with Student's interval over them. Each label is
first adjusted for its opponent, so that someone who met stronger ones does not seem harsher.

`p` tests whether those rates differ. For annotator k with rate m_k and effective size n_k,

    Q = sum_k n_k (m_k - m)^2 = |sum_g u_g|^2

where u_g is prompt g's part of the vector sqrt(n_k) (m_k - m). Prompts are independent, so with no
difference Q has the mean sum_g |u_g|^2 and the variance 2 sum_{g != h} (u_g . u_h)^2.
Satterthwaite's chi-square with those moments gives p. That holds however annotators share pairs and
prompts.
"""

import numpy as np
import pandas as pd

from analysis import estimates
from analysis.distributions import chi_square_test, t_critical
from analysis.resampling import TINY, add_up, prompt_groups
from analysis.win_rates import per_model

# Of a crowd, those with most labels say enough, and the test grows with the square of their number.
MOST_ANNOTATORS = 300


def over_annotators(votes: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    """A row for each model that two named annotators or more each saw on enough prompts."""
    counts = (votes["purpose"] == "sample") & votes["retained"] & votes["annotator"].notna()
    labels = votes.loc[counts, ["pair", "annotator", "score"]].merge(
        sample[["pair", "prompt", "model_a", "model_b", "weight"]]
    )
    labels["cell"] = labels.groupby(["model_a", "model_b"]).ngroup()
    labels["annotator"] = pd.factorize(labels["annotator"], sort=True)[0]
    sides = per_model(labels, "score")
    prompts = sides.groupby(["subject", "annotator"])["prompt"].transform("nunique")
    rows = [
        {"subject": model, **_compared(own)}
        for model, own in sides[prompts >= estimates.FEWEST_PROMPTS].groupby("subject")
        if own["annotator"].nunique() > 1
    ]
    return pd.DataFrame(rows).assign(measure="win_rate_over_annotators", rater="humans")


def _compared(labels: pd.DataFrame) -> dict[str, float]:
    busiest = labels["annotator"].value_counts().sort_index().nlargest(MOST_ANNOTATORS).index
    labels = labels[labels["annotator"].isin(busiest)]
    person, cell = (pd.factorize(labels[name], sort=True)[0] for name in ("annotator", "cell"))
    weight, score, people = labels["weight"].to_numpy(), labels["score"].to_numpy(), len(busiest)
    size, total = add_up(cell, [weight, weight * score], int(cell.max()) + 1)
    residual = score - (total / size)[cell]
    size, squares, total = add_up(person, [weight, weight**2, weight * residual], people)
    rates = np.average(score, weights=weight) + total / size

    group = prompt_groups(labels["prompt"])
    parts = add_up(group * people + person, [weight * residual], (group.max() + 1) * people)
    parts = parts.reshape(-1, people) / np.sqrt(squares)
    common = size / np.sqrt(squares)
    parts -= np.outer(parts @ common, common) / (common @ common)
    own = (parts**2).sum(axis=1)
    variance = 2 * (((parts.T @ parts) ** 2).sum() - (own**2).sum())
    p = 1.0
    if variance > TINY:
        scale = variance / (2 * own.sum())
        p = chi_square_test((parts.sum(axis=0) ** 2).sum() / scale, own.sum() / scale)

    half = t_critical(people) * rates.std(ddof=1) / np.sqrt(people)
    low, rate, high = np.clip([rates.mean() - half, rates.mean(), rates.mean() + half], 0, 1)
    return {"estimate": rate, "low": low, "high": high, "p": p, "n": people}
