"""`bt_strength`: Bradley and Terry's model, P(a beats b) = logistic(s_a - s_b).

A tie is half a win for each. Strengths are log-odds with a mean of 0. Unlike a win rate, they allow
for who met whom. The standard errors are the sandwich's, clustered by prompt.

Where some models never beat the rest, the likelihood has no maximum. Firth's penalty then gives
each two models that met a further tie, weighted by their leverage. The sandwich is far too small
there, so the model's own standard error stands where it is larger.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from analysis import estimates
from analysis.orientation import side_codes
from analysis.resampling import Array, add_up, prompt_groups
from analysis.weights import effective_size

MOST_MODELS = 500
_ROUNDS = 200
_TOO_MANY = f"Strengths are fitted for up to {MOST_MODELS} models."
_APART = "No chain of pairs links this model to the ranked ones. Add pairs between them."
_PENALISED = "Some models never beat the rest, so the fit has Firth's penalty."


class Fit(NamedTuple):
    strength: Array
    inverse: Array  # of the information
    penalised: bool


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


def fitted(a: Array, b: Array, score: Array, weight: Array, models: int) -> Fit | None:
    """The strengths by Newton's method; None where the models are too many or not all linked."""
    if models > MOST_MODELS:
        return None
    won, lost = add_up(a * models + b, [weight * score, weight * (1 - score)], models**2)
    wins = won.reshape(models, models) + lost.reshape(models, models).T
    met, strength = wins + wins.T, np.zeros(models)
    if not _reached(met).all():
        return None
    penalised = not _reached(wins).all()
    for _ in range(_ROUNDS):
        chance = scipy.special.expit(strength[:, None] - strength)
        information = met * chance * (1 - chance)
        inverse = np.linalg.inv(np.diag(information.sum(axis=1)) - information + 1 / models)
        excess = wins - met * chance
        if penalised:
            leverage = information * (
                inverse.diagonal()[:, None] + inverse.diagonal() - 2 * inverse
            )
            excess += leverage * (0.5 - chance)
        step = inverse @ excess.sum(axis=1)
        # The penalty up to doubles the curvature, so that a whole step could swing for ever.
        strength += step / max(2 if penalised else 1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    return Fit(strength, inverse - 1 / models, penalised)


def _reached(links: Array) -> Array:
    """Whether a chain of links leads from each model to each other; scipy.sparse loads slowly."""
    reach = np.sign(links) + np.eye(len(links))
    for _ in range(len(links).bit_length()):
        reach = np.sign(reach @ reach)
    return np.asarray(reach > 0)


def _rows(
    a: Array, b: Array, score: Array, weight: Array, prompt: Array
) -> dict[int, dict[str, object]]:
    """Of groups of models that never met each other, the one with most pairs is ranked."""
    models, sides = np.unique(np.concatenate([a, b]), return_inverse=True)
    none: dict[str, object] = {"estimate": np.nan, "se": np.nan, "prompts": 0, "n": 0}
    if (size := len(models)) > MOST_MODELS:
        return dict.fromkeys(models.tolist(), none | {"note": _TOO_MANY})
    first, second = sides.reshape(2, -1)
    met = np.bincount(first * size + second, minlength=size**2).reshape(size, size)
    # Weights that add up to their effective size give the model's own errors their scale.
    scaled = weight * effective_size(weight) / weight.sum()
    if (fit := fitted(first, second, score, scaled, size)) is None:
        linked = _reached(met + met.T)
        kept = linked[(linked @ met.sum(axis=1)).argmax()][first]
        apart = dict.fromkeys(models.tolist(), none | {"note": _APART})
        return apart | _rows(*(column[kept] for column in (a, b, score, weight, prompt)))

    group = prompt_groups(prompt)
    residual = scaled * (score - scipy.special.expit(fit.strength[first] - fit.strength[second]))
    values = [np.concatenate([residual, -residual]), np.ones(len(sides))]
    key = np.tile(group, 2) * size + sides
    sums, counts = add_up(key, values, (group.max() + 1) * size).reshape(2, -1, size)
    prompts = (counts > 0).sum(axis=0)
    variance = ((sums @ fit.inverse) ** 2).sum(axis=0) * prompts / np.maximum(prompts - 1, 1)
    if fit.penalised:
        variance = np.maximum(variance, fit.inverse.diagonal())
    note = _PENALISED if fit.penalised else ""
    found = zip(models, fit.strength, np.sqrt(variance), prompts, counts.sum(axis=0), strict=True)
    return {
        model: {"estimate": s, "se": e, "prompts": g, "n": n, "note": note}
        for model, s, e, g, n in found
    }


def ranking(table: pd.DataFrame, rater: str) -> list[str]:
    """One rater's models in estimates of one slice, strongest first and those unranked last."""
    rows = table[(table["measure"] == "bt_strength") & (table["rater"] == rater)]
    rows = rows.assign(estimate=rows["estimate"].astype(float).round(9))
    return list(rows.sort_values("estimate", ascending=False, kind="stable")["subject"])
