import numpy as np
import pytest
from scipy import stats

import analysis
from benchmarks import decisions
from tests.analysis.helpers import row, stack, votes


def test_level_models_have_no_leader():
    assert "x, y are level" in analysis.agreement(votes(*["tt"] * 12)).headline


def test_a_lead_must_be_larger_while_labels_are_coming():
    slight, large = votes(*"aaabb" * 30), votes(*"aaab" * 30)
    assert "x is clearly ahead" in analysis.agreement(slight).headline
    assert "x is clearly ahead" in analysis.agreement(large, ongoing=True).headline
    early = analysis.agreement(slight, ongoing=True).headline
    assert "clearly" not in early
    assert "more than a 95% interval" in early


def test_watching_equal_models_to_the_end_finds_a_winner_in_5_percent():
    by_intervals, _, by_the_end = decisions.watched(0.5, 300, 600)
    assert by_intervals > 0.2
    assert by_the_end < 0.06


def own_pairs(*wins):
    """Each annotator labels 100 pairs of their own."""
    parts = [votes(*"a" * won, *"b" * (100 - won), annotator=f"p{n}") for n, won in enumerate(wins)]
    return stack(*parts).assign(prompt_id=range(100 * len(wins)))


def test_annotators_who_differ_get_an_interval_over_them():
    result = analysis.agreement(own_pairs(85, 45, 65), screen=False)
    rates = np.array([0.85, 0.45, 0.65])
    low, _ = stats.t.interval(0.95, 2, rates.mean(), stats.sem(rates))
    found = row(result, "win_rate_over_annotators", subject="x")
    assert (found["estimate"], found["low"], found["n"]) == pytest.approx((0.65, low, 3))
    assert "x is ahead with these annotators" in result.headline
    assert "over the 3 annotators, the 95% interval is 15% to 100%" in result.headline


def test_on_separate_pairs_the_test_is_close_to_pearsons():
    result = analysis.agreement(own_pairs(70, 55, 65, 58), screen=False)
    pearson = stats.chi2_contingency([[70, 55, 65, 58], [30, 45, 35, 42]]).pvalue
    found = row(result, "win_rate_over_annotators", subject="x")
    assert found["p"] == pytest.approx(pearson, rel=0.1)
    assert "x is clearly ahead" in result.headline
    assert "differ" not in result.headline


def test_meeting_other_opponents_is_no_difference_of_taste():
    labels = own_pairs(90, 50)
    labels.loc[labels["annotator"] == "p1", "model_b"] = "z"
    result = analysis.agreement(labels, screen=False)
    assert row(result, "win_rate_over_annotators", subject="x")["p"] > 0.9
