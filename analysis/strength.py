"""`bt_strength`: Bradley and Terry's model, P(a beats b) = logistic(s_a - s_b).

A tie is half a win for each. Strengths are log-odds with a mean of 0. Unlike a win rate, they allow
for who met whom. The standard errors are the sandwich's, clustered by prompt.
"""

import numpy as np
import pandas as pd
import scipy

from analysis import estimates
from analysis.orientation import side_codes
from analysis.resampling import Array, add_up, prompt_groups

MOST_MODELS = 500
_ROUNDS = 100
_APART = (
    "Some models never lost to the rest, or never met them, so no finite strengths exist. "
    "Add pairs between them."
)


def bt_strength(scores: pd.DataFrame) -> pd.DataFrame:
    """From a row per rater and pair with a score and a weight."""
    scores = scores[scores["score"].notna()]
    (a, b), names = side_codes(scores, "model")
    rater, raters = pd.factorize(scores["rater"], sort=True)
    columns = [a, b, *(scores[c].to_numpy() for c in ("score", "weight", "prompt"))]
    rows = [
        {"rater": name, "subject": names[model], **row}
        for r, name in enumerate(raters)
        for model, row in _rows(*(column[rater == r] for column in columns)).items()
    ]
    if not rows:
        return pd.DataFrame()
    return estimates.signed("bt_strength", pd.DataFrame(rows), within=estimates.ANY)


def fitted(
    a: Array, b: Array, score: Array, weight: Array, models: int
) -> tuple[Array, Array] | str:
    """The strengths by Newton's method and their inverse information, or why there are none."""
    if models > MOST_MODELS:
        return f"Strengths are fitted for up to {MOST_MODELS} models."
    won, lost = add_up(a * models + b, [weight * score, weight * (1 - score)], models**2)
    wins = won.reshape(models, models) + lost.reshape(models, models).T
    # Each model must reach every other by a chain of wins or ties. scipy.sparse is slow to load.
    reach = np.sign(wins) + np.eye(models)
    for _ in range(models.bit_length()):
        reach = np.sign(reach @ reach)
    if not reach.all():
        return _APART
    met, strength = wins + wins.T, np.zeros(models)
    for _ in range(_ROUNDS):
        chance = scipy.special.expit(strength[:, None] - strength)
        information = met * chance * (1 - chance)
        inverse = np.linalg.inv(np.diag(information.sum(axis=1)) - information + 1 / models)
        step = inverse @ (wins - met * chance).sum(axis=1)
        strength += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    return strength, inverse


def _rows(
    a: Array, b: Array, score: Array, weight: Array, prompt: Array
) -> dict[int, dict[str, object]]:
    models, sides = np.unique(np.concatenate([a, b]), return_inverse=True)
    (a, b), size, group = sides.reshape(2, -1), len(models), prompt_groups(prompt)
    groups = group.max() + 1
    if isinstance(fit := fitted(a, b, score, weight, size), str):
        none = {"estimate": np.nan, "se": np.nan, "prompts": 0, "n": 0, "note": fit}
        return dict.fromkeys(models.tolist(), none)
    strength, inverse = fit
    residual = weight * (score - scipy.special.expit(strength[a] - strength[b]))
    values = [np.concatenate([residual, -residual]), np.ones(len(sides))]
    key = np.tile(group, 2) * size + sides
    sums, counts = add_up(key, values, groups * size).reshape(2, -1, size)
    prompts = (counts > 0).sum(axis=0)
    se = np.sqrt(((sums @ inverse) ** 2).sum(axis=0) * prompts / np.maximum(prompts - 1, 1))
    return {
        model: {"estimate": s, "se": e, "prompts": g, "n": n, "note": ""}
        for model, s, e, g, n in zip(models, strength, se, prompts, counts.sum(axis=0), strict=True)
    }
