"""The commonest study: one judge, two models and single labels."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import analysis
from analysis import simulate
from benchmarks import decisions
from tests.analysis.helpers import KIN, TEAM, finding, row, stack, value, verdicts, votes

BOTH_WAYS = {"a": "ab", "b": "ba", "t": "tt"}


def audited(people, judge, responses=None):
    """By the outsider k, from a letter a pair for each."""
    judgments = verdicts(*(BOTH_WAYS[letter] for letter in judge), judge="k")
    return analysis.audit(judgments, votes(*people, annotator=None), responses, KIN)


def found(audit, question):
    return finding(audit, "k", question)["finding"]


def test_the_trivial_judges_are_measured_on_the_judges_own_pairs():
    people, judge = "aaaaabbbtt" * 6 + "b" * 40, "aaabbbbatb" * 6
    words = pd.DataFrame({"prompt_id": [*range(100)] * 2, "model": np.repeat(["x", "y"], 100)})
    words["words"] = [*[20] * 100, *[9, 9, 9, 9, 9, 30, 30, 30, 20, 9] * 10]
    audit = audited(people, judge, words)
    for name, match in (("coin", 0.4), ("commonest_label", 0.5), ("longer_answer", 0.9)):
        assert value(audit, f"{name}_match") == pytest.approx(match)
        assert value(audit, f"{name}_gap") == pytest.approx(0.6 - match)
    assert row(audit, "longer_answer_gap")["high"] < 0
    assert value(audit, "human_kappa") == pytest.approx(cohen_kappa_score([*people[:60]], [*judge]))
    assert found(audit, "humans") == "not detected"


@pytest.mark.parametrize(
    ("people", "judge", "level", "verdict"),
    [
        ("aabb" * 40, "abab" * 40, "confirmed", "block"),  # level with the commonest label
        ("aab" * 50, "a" * 150, "confirmed", "block"),  # is the commonest label
        ("aaaaaaaabb" * 15, "aaaabbbbbb" * 15, "confirmed", "block"),  # kappa is 0.29
        ("aabb" * 6, "abab" * 6, "suspected", "investigate"),
        ("aaabb" * 30, "aaaab" * 30, "not detected", "pass"),
        ("a" * 147 + "bbb", "a" * 150, "not detected", "pass"),  # kappa is 0, and means nothing
        ("ab" * 4, "ba" * 4, "not identified", "pass"),
    ],
)
def test_a_useless_judge_is_found_without_a_second_label(people, judge, level, verdict):
    audit = audited(people, judge)
    assert (found(audit, "humans"), analysis.gate(audit, KIN).verdict) == (level, verdict)


@pytest.mark.parametrize(
    ("people", "judge", "level"),
    [
        (42, 70, "confirmed"),
        (70, 42, "confirmed"),
        (58, 74, "not detected"),
        (50, 52, "not detected"),
    ],
)
def test_a_judge_may_be_three_times_as_decisive_as_people(people, judge, level):
    audit = audited(*(("a" * wins + "b" * (100 - wins)) * 2 for wins in (people, judge)))
    side = np.sign(judge - 50)
    assert value(audit, "ranking_gap") == pytest.approx(
        side * ((judge - 50) / 3 - people + 50) / 100
    )
    assert (found(audit, "ranking"), found(audit, "humans")) == (level, "not detected")
    assert analysis.gate(audit, KIN).verdict == ("block" if level == "confirmed" else "pass")


def test_a_lean_that_only_the_labelled_pairs_show_is_not_confirmed():
    audit = audited("a" * 70 + "b" * 30, "a" * 48 + "b" * 52 + "a" * 300)
    assert found(audit, "ranking") == "suspected"


def test_a_model_that_a_judge_inflates_is_found_where_each_two_met_rarely(rng):
    world = simulate.pairs(rng, 60, 10, gap=0)
    labels = simulate.labels(rng, simulate.spread_sample(rng, world, 380), TEAM, 1)
    audit = analysis.audit(simulate.judgments(rng, world, [simulate.Judge(0, 2, favour=9)]), labels)
    assert "gives model-0" in finding(audit, "judge-0", "ranking")["sentence"]


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("Fair; people give 58%", "pass"),
        ("A coin; people give 65%", "block"),
        ("Gives 70% where people give 42%", "block"),
    ],
)
def test_simulated_judges_at_the_gate(rng, name, verdict):
    for _ in range(3):
        judgments, labels, models = decisions.one_judge(rng, *decisions.ONE_JUDGE[name])
        audit = analysis.audit(judgments, labels, models=models)
        assert analysis.gate(audit, models).verdict == verdict


def test_the_judge_and_a_person_are_matched_on_the_same_pairs_against_the_same_target():
    """People agree on the pairs that the judge saw, and differ on the rest."""
    audit = audited(["aa", "bb", "ab"] * 10 + ["ab"] * 60 + ["a"] * 50, "aba" * 10)
    assert value(audit, "human_match") == 1
    assert value(audit, "peer_match") == pytest.approx(20 / 90)
    assert value(audit, "held_out_match") == pytest.approx(25 / 30)
    assert value(audit, "person_held_out_match") == pytest.approx(20 / 30)
    assert value(audit, "peer_match_gap") == pytest.approx(5 / 30)


@pytest.fixture
def assisted(rng):
    """The first model's assisted win rate, from judgments made of the world and the sample."""
    world = simulate.pairs(rng, 1500, 2, gap=0)
    sample = simulate.spread_sample(rng, world, 150)
    labels = simulate.labels(rng, sample, TEAM, 1)

    def judged(pairs, style=0, **columns):
        pairs = pairs.assign(du=pairs["du"] + style)
        seeded = np.random.default_rng(1)
        return simulate.judgments(seeded, pairs, [decisions.OUTSIDER]).assign(**columns)

    def estimate(*runs):
        rows = analysis.audit(stack(*runs), labels).estimates
        return rows[rows["measure"] == "assisted_win_rate"].iloc[0]

    return world, sample, judged, estimate


def test_a_run_on_the_labelled_pairs_alone_does_not_move_the_assisted_win_rate(assisted):
    world, sample, judged, estimate = assisted
    alone = estimate(judged(world, run="first"))
    both = estimate(judged(world, run="first"), judged(sample, 3, run="second"))
    assert both[["estimate", "low"]].tolist() == pytest.approx(alone[["estimate", "low"]].tolist())
    assert alone["low"] < 0.5 < alone["high"]


def test_judged_pairs_that_are_not_the_samples_population_give_no_assisted_win_rate(assisted):
    world, sample, judged, estimate = assisted
    part = world[world.index.isin(sample.index) | (world["dq"] > 1)]
    assert "pairs that the sample was drawn from" in estimate(judged(part))["note"]
    added = world.assign(prompt_id=world["prompt_id"] + 2000)
    assert "no random sample" in estimate(judged(world), judged(added, 3))["note"]
