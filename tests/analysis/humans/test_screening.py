import numpy as np
import pandas as pd
import pytest

import analysis
from analysis import ScreeningRules, simulate
from analysis.humans.checks import _others_median
from analysis.simulate import CARELESS, HONEST
from benchmarks.screening import better_on_the_left, exclusions, team_labels
from tests.analysis.helpers import TEAM, says, stack, swapped, votes

REASONS = dict(zip(CARELESS, ("correlate", "left-hand", "tie", "correlate", "median"), strict=True))
LEFT_CLICKER = votes(*["aaa", "bba"] * 20)


def people(labels, **rules):
    return analysis.screening(labels, ScreeningRules(**rules)).set_index("annotator")


@pytest.mark.parametrize("kind", CARELESS)
def test_one_careless_of_three_goes_with_the_right_reason(kind):
    rng = np.random.default_rng(0)
    for _ in range(4):
        found = people(team_labels(rng, [HONEST, HONEST, kind]))
        assert found["status"].to_dict() == {
            "honest 0": "passed",
            "honest 1": "passed",
            f"{kind} 2": "excluded",
        }
        assert REASONS[kind] in found["reason"][f"{kind} 2"]


def test_rates_in_crowds(rng):
    kinds = [*[HONEST] * 45, *CARELESS * 3]
    found = pd.concat(exclusions(team_labels(rng, kinds)) for _ in range(7))
    rates = found.groupby("kind")["excluded"].mean()
    assert rates[HONEST] <= 0.01
    assert rates.drop(HONEST).min() >= 0.95


def test_honest_people_survive_repeated_looks():
    labels = team_labels(np.random.default_rng(0), [HONEST] * 20)
    assert not exclusions(labels, every=100)["excluded"].any()


def test_honest_people_stay_where_the_better_answer_is_on_one_side():
    found = people(better_on_the_left(np.random.default_rng(0), [HONEST, HONEST, "random"]))
    assert found["left_share"]["honest 0"] > 0.8
    assert list(found["excluded"]) == [False, False, True]


def test_a_batch_with_the_better_answer_on_one_side_is_not_a_habit():
    labels = votes(*["aa--"] * 60, *["--aa", "--bb"] * 100)
    assert not people(labels)["excluded"].any()


def test_a_lone_annotator_is_never_excluded():
    assert list(people(votes(*"a" * 200))["status"]) == ["too little evidence"]


def test_a_handful_of_labels_excludes_nobody():
    labels = votes(*["bba"] * 19, *["aa-", "bb-"] * 30)
    labels["seconds"] = np.where(labels["annotator"] == "p2", 0.2, 30)
    assert people(labels)["status"]["p2"] == "too little evidence"
    assert people(labels, shared_pairs=10)["excluded"]["p2"]


def test_gold_passes_and_excludes_without_peers():
    gold = swapped(votes(*["aab", "aat"] * 10, purpose="gold", expected="a"), np.arange(60) < 30)
    gold.loc[:29, "expected"] = "b"
    found = people(gold)
    assert list(found["status"]) == ["passed", "passed", "excluded"]
    assert list(found["gold_accuracy"]) == [1, 1, 0]
    assert "20 of 20 gold" in found["reason"]["p2"]
    # When everyone fails, the gold is at fault.
    assert not people(votes(*["bbb"] * 20, purpose="gold", expected="a"))["excluded"].any()


def test_anonymous_votes_are_peers_and_never_excluded():
    labels = votes(*["aab", "bba"] * 20).replace({"annotator": {"p0": None, "p1": None}})
    assert people(labels)["excluded"].to_dict() == {"p2": True}
    result = analysis.agreement(LEFT_CLICKER.replace({"annotator": {"p2": None}}))
    assert result.consensus["votes_a"].sum() == 80


def test_rulings_stand_above_the_rules():
    labels = LEFT_CLICKER.assign(ruling=None)
    labels.loc[[0, 2], "ruling"] = ["exclude", "keep"]
    result = analysis.agreement(labels)
    assert list(result.annotators["excluded"]) == [True, False, False]
    assert list(result.annotators["rule_status"].iloc[[0, 2]]) == ["passed", "excluded"]
    assert says(result, "A lead kept p2; the rules said: excluded")

    off = analysis.agreement(labels, screen=False)
    assert not off.annotators["excluded"].any()
    assert says(off, "The rules would exclude p2")


def test_the_excluded_leave_the_estimates_and_are_named():
    result = analysis.agreement(LEFT_CLICKER)
    assert result.estimates["estimate"][0] == 1
    assert says(result, "p2 is excluded. Chose the left-hand answer in 40 of 40")


def test_evidence():
    first = votes(*["aa"] * 10, *["ab", "tt"] * 5, seconds=7.0, confidence=3)
    again = swapped(votes("a", "a", "a", "b", purpose="repeat"))
    found = people(stack(first, again)).loc["p0"]
    wanted = {"shared": 20, "peer_agreement": 0.75, "peer_correlation": 1 / 3, "drift": -0.5}
    wanted |= {"left_share": 1, "tie_share": 0.25, "median_seconds": 7, "confidence_sd": 0}
    wanted |= {"labels": 24, "repeats": 4, "self_consistency": 0.75}
    assert found[list(wanted)].to_dict() == pytest.approx(wanted)
    assert found["gold_accuracy"] is pd.NA


@pytest.mark.parametrize("counts", [[1, 1, 1, 1, 1], [1, 0, 1, 1, 1], [0, 0, 1, 0, 0], [0] * 5])
def test_the_others_median(counts):
    values, counts = np.array([5.0, 1, 9, 5, 30]), np.array(counts, bool)
    wanted = [pd.Series(values).drop(i)[np.delete(counts, i)].median() for i in range(5)]
    assert list(_others_median(values, counts)) == pytest.approx(wanted, nan_ok=True)


@pytest.mark.parametrize("bad", [{"side_share": 65}, {"shared_pairs": 3}])
def test_rules_out_of_range(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ScreeningRules(**bad)


def test_an_unrecorded_order_is_no_evidence_of_a_side_habit(rng):
    labels = simulate.labels(rng, simulate.pairs(rng, 30), TEAM)
    hers = labels["annotator"] == "ana"
    winner_first = swapped(labels, hers & (labels["winner"] == "b"))
    assert analysis.screening(winner_first)["excluded"].tolist() == [True, False, False]
    people = analysis.screening(winner_first.assign(order_known=~hers))
    assert people["status"].tolist() == ["passed"] * 3
    assert people["left_share"].isna().tolist() == [True, False, False]
