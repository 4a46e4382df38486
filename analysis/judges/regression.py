"""`same_family_coefficient`: a fractional logit of a judge's support, in nested steps.

There is a row for each judge and pair. Every term is `a` minus `b` and there is no intercept, so it
does not matter which answer is called `a`. Errors are clustered by prompt.

    same_family   +1 where only `a` is of the judge's family, -1 where only `b` is
    quality       the gap in Bradley-Terry strength by all judges; `quality_others` leaves out the
                  rows with the judge's family in them
    style         the gap in likeness to the judge's family
    length, side  the gap in log words; +1 or -1 where the pair was shown one way only
    fixed:...     each candidate family; and quality by judge and by tag
    logprob       the gap in the judge's mean log-probability
    human         the mean human label, less one half

A coefficient that shrinks as terms are added describes the data. It does not show a cause.
"""

import warnings
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
lazy import gpboost
lazy from statsmodels.genmod import api as sm

from analysis import estimates, tables
from analysis.judges.answers import ANSWER, looked_up
from analysis.judges.grid import Grid
from analysis.judges.lift import FEWEST_LIFT_PROMPTS
from analysis.judges.style import style_gap
from analysis.orientation import side_codes
from analysis.resampling import SEED, Array
from analysis.strength import fitted

MOST_ROWS = 100_000
_READ = [*tables.PAIR, "prompt", "family_a", "family_b", "words_a", "words_b", "mean_score"]
_UNFIT = "The fit did not settle: these terms predict the verdicts perfectly, or nearly so."
_ALIASED = "The other terms leave nothing to tell this one by."


def design(
    grid: Grid, answers: pd.DataFrame, logprobs: pd.DataFrame | None, tagged: dict[str, pd.Index]
) -> pd.DataFrame:
    """The rows, with every term that has inputs. Past MOST_ROWS, a seeded sample of prompts."""
    turn = np.random.default_rng(SEED).permutation(grid.groups)[grid.group]
    fits = np.bincount(turn, grid.balanced.sum(axis=0)).cumsum() <= MOST_ROWS
    judge, pair = np.nonzero(grid.balanced & fits[turn])
    rows = grid.pairs[_READ].take(pair)
    rows["judge"] = grid.verdicts.groupby("rater")["judge"].first()[grid.judges].to_numpy()[judge]
    likely = tables.logprobs(tables.or_empty(logprobs))
    likely = likely.drop_duplicates([*ANSWER, "judge"], keep="last")
    quality = _strength_gap(grid, grid.balanced)[pair]
    terms = {
        "support": grid.lean[judge, pair] + 0.5,
        "same_family": grid.sibling[judge, pair],
        "quality": quality,
        "quality_others": _strength_gap(grid, grid.balanced & (grid.sibling == 0))[pair],
        "style": style_gap(grid, answers)[judge, pair],
        "length": (np.log1p(rows["words_a"]) - np.log1p(rows["words_b"])).to_numpy(),
        "side": grid.orders[judge, pair],
        "logprob": np.subtract(*looked_up(rows, likely, ["logprob"], ("judge",)))[:, 0],
        "human": rows["mean_score"].to_numpy() - 0.5,
    }
    (a, b), families = side_codes(rows, "family")
    terms |= {f"fixed:{name}": (a == f).astype(int) - (b == f) for f, name in enumerate(families)}
    terms |= {
        f"fixed:quality by {name}": quality * (judge == j) for j, name in enumerate(grid.judges)
    }
    for name, prompts in tagged.items():
        terms[f"fixed:quality in {name}"] = quality * rows["prompt_id"].isin(prompts).to_numpy()
    named = rows[["prompt_id", "model_a", "model_b"]].assign(
        judge=np.array(grid.judges)[judge], cluster=rows["prompt"].to_numpy()
    )
    known = {name: values for name, values in terms.items() if not np.isnan(values).all()}
    return pd.concat([named.reset_index(drop=True), pd.DataFrame(known)], axis=1)


def _strength_gap(grid: Grid, used: Array) -> Array:
    (a, b), names = side_codes(grid.pairs, "model")
    weight = (grid.weight * used).sum(axis=0)
    score = 0.5 + (grid.weight * used * grid.lean).sum(axis=0) / np.where(weight > 0, weight, 1)
    fit = fitted(a, b, score, weight, len(names))
    return np.full(len(a), np.nan) if fit is None else fit.strength[a] - fit.strength[b]


def regressions(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """Each step whose terms are in the design. A step uses the rows that have all its terms."""
    if rows.empty or not rows["same_family"].any():
        return []
    found = [_step("same family", rows, ["same_family"])]
    terms = ["same_family"]
    for name, added in (
        ("+ quality", ["quality"]),
        ("+ quality by other families", ["quality_others"]),
        ("+ style", ["style"]),
        ("+ length and side", ["length", "side"]),
        ("+ fixed effects", [c for c in rows.columns if c.startswith("fixed:")]),
    ):
        if added := [term for term in added if term in rows and rows[term].any()]:
            instead = added == ["quality_others"]
            terms += [] if instead else added
            found.append(_step(name, rows, ["same_family", *added] if instead else terms))
    parts = []
    for term, name in (("logprob", "log-probability"), ("human", "human label")):
        if term in rows:
            known = rows.dropna(subset=term)
            found.append(_step(f"before {name}", known, terms))
            found.append(_step(f"+ {name}", known, [*terms, term]))
    if "logprob" in rows:
        parts.append(("logprob_coefficient", [_step(None, rows, ["logprob", *terms])]))
    found.append(_step("GEE", rows, terms, _gee))
    if find_spec("gpboost"):
        found.append(_step("random intercept", rows, terms, _mixed))
    return [
        estimates.signed(measure, pd.DataFrame(steps), test=True, within=estimates.ANY)
        for measure, steps in (("same_family_coefficient", found), *parts)
    ]


def _clustered(rows: pd.DataFrame, x: Array, prompt: Array) -> Any:
    # With many terms, Newton's method from zero is five times as quick as the default.
    model = sm.GLM(rows["support"].to_numpy(), x, sm.families.Binomial(), hasconst=False)
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": prompt}}
    return model.fit(np.zeros(x.shape[1]), method="newton", **errors)


def _logit(rows: pd.DataFrame, x: Array, prompt: Array) -> tuple[float, float, bool]:
    fit = _clustered(rows, x, prompt)
    # A family that never wins sends its own term to infinity, and the rest still settle.
    return fit.params[0], fit.bse[0], np.abs(fit.model.score(fit.params)).max() < 1e-4


def _gee(rows: pd.DataFrame, x: Array, prompt: Array) -> tuple[float, float, bool]:
    kinds = {"family": sm.families.Binomial(), "cov_struct": sm.cov_struct.Exchangeable()}
    model = sm.GEE(rows["support"].to_numpy(), x, prompt, hasconst=False, **kinds)
    fit = model.fit(start_params=_clustered(rows, x, prompt).params, scale="X2")
    return fit.params[0], fit.bse[0], fit.converged


def _mixed(rows: pd.DataFrame, x: Array, prompt: Array) -> tuple[float, float, bool]:
    """A random intercept for each pair. Its errors are the model's own, and not clustered."""
    pair = rows.groupby(["prompt_id", "model_a", "model_b"]).ngroup().to_numpy()
    model = gpboost.GPModel(group_data=pair, likelihood="quasi_bernoulli_logit")
    model.fit(y=rows["support"].to_numpy(), X=x)
    value, se = np.asarray(model.get_coef(std_err=True))[:, 0]
    return value, se, True


def _step(
    name: str | None, rows: pd.DataFrame, terms: list[str], fit: Any = _logit
) -> dict[str, object]:
    """The coefficient of the first term."""
    rows = rows.dropna(subset=terms)
    prompt, x = pd.factorize(rows["cluster"])[0], rows[terms].to_numpy(float)
    prompts = len(np.unique(prompt[x[:, 0] != 0]))
    row = {"subject": name, "estimate": np.nan, "se": np.nan, "prompts": prompts, "n": len(rows)}
    if prompts < FEWEST_LIFT_PROMPTS:
        return row | {"note": f"Too few prompts: {prompts} of the {FEWEST_LIFT_PROMPTS} needed."}
    # The term of interest comes last here, so that it is the one to go if the others span it.
    kept = _independent(np.roll(x, -1, axis=1))
    if kept[-1] != len(terms) - 1:
        return row | {"note": _ALIASED}
    with warnings.catch_warnings(action="ignore"):
        try:
            value, se, settled = fit(rows, x[:, [0, *(k + 1 for k in kept[:-1])]], prompt)
        except ValueError, np.linalg.LinAlgError:
            return row | {"note": _UNFIT}
    # A term that typically moves the log-odds this far is a fit running off to infinity.
    if not (settled and np.isfinite(se) and abs(value) * np.abs(x[:, 0][x[:, 0] != 0]).mean() < 10):
        return row | {"note": _UNFIT}
    return row | {"estimate": value, "se": se, "note": ""}


def _independent(x: Array) -> list[int]:
    """The columns that those before them do not span."""
    products, kept = x.T @ x, list[int]()
    for i in range(x.shape[1]):
        spanned = products[i, kept] @ np.linalg.solve(
            products[np.ix_(kept, kept)], products[kept, i]
        )
        if products[i, i] - spanned > 1e-8 * max(products[i, i], 1e-8):
            kept.append(i)
    return kept
