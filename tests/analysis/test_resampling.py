import numpy as np
import pandas as pd
import pytest
from scipy.stats import sem

import analysis
from analysis import estimates, resampling, simulate
from tests.analysis.helpers import TEAM, value


def test_the_jackknife_of_a_mean_is_the_standard_error_over_prompts():
    values = np.random.default_rng(0).normal(size=(30, 4))
    rows = pd.DataFrame({"prompt": np.repeat(np.arange(30), 4), "rater": "r"})
    (found,) = resampling.mean(rows, ["rater"], values.ravel()).itertuples()
    assert (found.se, found.prompts, found.n) == (pytest.approx(sem(values.mean(axis=1))), 30, 120)
    sums = resampling.leave_one_out(rows["prompt"].to_numpy(), 30, [np.ones(120), values.ravel()])
    assert resampling.spread(resampling.ratio(sums)[:, 0]) == pytest.approx(found.se)


def test_intervals_cover_the_truth_with_twenty_prompts(rng):
    rows = pd.DataFrame({"prompt": np.repeat(np.arange(40_000), 3)})
    rows["rater"] = rows["prompt"] // 20
    wins = rng.random(len(rows)) < rng.beta(2, 0.5, 40_000)[rows["prompt"]]
    found = estimates.rates("win_rate", resampling.mean(rows, ["rater"], wins))
    assert ((found["low"] < 0.8) & (found["high"] > 0.8)).mean() == pytest.approx(0.955, abs=0.02)


def test_alphas_interval_covers_the_truth(rng):
    labels = simulate.labels(rng, simulate.pairs(rng, 2000), TEAM).drop(columns="annotator")
    result = analysis.agreement(labels.assign(study=labels["prompt_id"] // 40), by=["study"])
    found = result.estimates.query("measure == 'alpha_symmetric' and slice.str.startswith('study')")
    truth = value(result, "alpha_symmetric")
    assert ((found["low"] < truth) & (found["high"] > truth)).sum() >= 44
    assert (found["high"] - found["low"]).mean() == pytest.approx(
        4 * found["estimate"].std(), rel=0.25
    )
