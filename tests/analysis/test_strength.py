import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit

import analysis
from analysis.strength import ranking
from tests.analysis.helpers import row, value


def duels(*results):
    """Labels from (model, rival, wins, losses)."""
    rows = [(a, b, w) for a, b, wins, losses in results for w in "a" * wins + "b" * losses]
    table = pd.DataFrame(rows, columns=["model_a", "model_b", "winner"])
    return table.assign(prompt_id=table.index)


# `third` has the highest win rate, because it mostly met `last`.
UNBALANCED = duels(
    ("first", "second", 48, 32), ("second", "third", 15, 5), ("third", "last", 81, 9)
)


def test_models_are_ranked_by_whom_they_beat():
    result = analysis.agreement(UNBALANCED)
    rates = result.estimates.query("measure == 'win_rate' and rater == 'humans'")
    assert rates.set_index("subject")["estimate"].idxmax() == "third"
    assert ranking(result.estimates, "humans") == ["first", "second", "third", "last"]
    assert result.headline.startswith("first ranks first")
    assert "No labelled pair sets it against last, third." in result.headline


def test_a_winless_model_leaves_the_others_their_strengths():
    results = [("x", "y", 20, 10), ("x", "z", 12, 0), ("y", "z", 15, 0)]
    result = analysis.agreement(duels(*results))

    def penalised(free):
        """Firth's objective, written as for any logistic regression."""
        design = np.array([[1, -1], [1, 0], [0, 1]])
        won, lost = np.array([r[2:] for r in results]).T
        p = expit(design @ free)
        information = design.T * ((won + lost) * p * (1 - p)) @ design
        return -(won @ np.log(p) + lost @ np.log(1 - p) + np.linalg.slogdet(information)[1] / 2)

    expected = np.append(minimize(penalised, [0, 0], tol=1e-10).x, 0)
    found = [value(result, "bt_strength", rater="humans", subject=model) for model in "xyz"]
    assert found == pytest.approx(expected - expected.mean(), abs=1e-4)
    last = row(result, "bt_strength", rater="humans", subject="z")
    assert last["high"] - last["low"] > 3


def test_an_unbeaten_model_has_the_odds_with_half_a_win_added_to_each_side():
    result = analysis.agreement(duels(("x", "y", 1, 0)))
    assert value(result, "bt_strength", rater="humans", subject="x") == pytest.approx(np.log(3) / 2)


def test_models_that_never_met_the_rest_are_not_ranked_against_them():
    result = analysis.agreement(duels(("x", "y", 30, 10), ("v", "w", 12, 1)))
    assert value(result, "bt_strength", rater="humans", subject="x") == pytest.approx(np.log(3) / 2)
    assert "No chain" in row(result, "bt_strength", rater="humans", subject="v")["note"]
    assert "no chain of pairs links v, w to x, y" in result.headline
