from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import analysis
from analysis import simulate
from analysis.simulate import PAPER_LIKE, Judge
from benchmarks.calibration import UNEQUAL, Scenario, one_order
from tests.analysis.helpers import TEAM, finding, row, says, stack, value, verdicts, votes

BIASED = (replace(PAPER_LIKE[0], favour=1.3), *PAPER_LIKE[1:])


def family_findings(audit):
    return list(audit.findings.query("question == 'family' and judge != 'all'")["finding"])


def study(rng, judges=UNEQUAL, *settings, **more):
    scenario = Scenario(judges, *settings, **more)
    return analysis.audit(scenario.judgments(rng), models=scenario.models)


@pytest.mark.parametrize(
    ("reconcile", "scores"),
    [("mean", [1, 0.75, 0.5, 0, 1]), ("strict", [1, 0.5, 0.5, 0, pd.NA])],
)
def test_reconciling(reconcile, scores):
    table = analysis.joined(verdicts("ab", "at", "aa", "ba", "a?"), None, reconcile=reconcile)
    pd.testing.assert_extension_array_equal(table["judge_score"].array, pd.array(scores, "Float64"))
    assert list(table["failures"]) == [0, 0, 0, 0, 1]


def test_repeats_are_averaged_within_an_order_first():
    (pair,) = analysis.joined(
        stack(verdicts("aa"), verdicts("a"), verdicts("a")), None
    ).itertuples()
    assert (pair.judge_winner, pair.verdicts) == ("tie", 4)


def test_joined_keeps_unlabelled_pairs_and_drops_discarded_ones():
    labels = stack(
        votes("aab", "bb", "ab", "a"),
        votes("-", "-", "-", "a", purpose="adjudication", winner="discard"),
    )
    models = pd.DataFrame({"model": ["x", "j"], "family": "f"})
    table = analysis.joined(
        verdicts(*["ab"] * 5), analysis.consensus(labels), models, labels=labels
    )
    assert list(table["prompt_id"]) == ["0", "1", "2", "4"]
    assert list(table["match"].astype("string").fillna("-")) == ["True", "False", "-", "-"]
    assert list(table["human_labels"]) == [3, 2, 2, 0]
    first = table.iloc[0]
    assert (first["judge_winner_model"], first["family_a"], first["judge_family"]) == (
        "x",
        "f",
        "f",
    )
    assert first["family_b"] is pd.NA
    assert row(analysis.audit(verdicts(*["ab"] * 5), labels), "flip_rate")["n"] == 4


def test_failures_are_counted_and_never_ties():
    audit = analysis.audit(verdicts("a?", "tt", "??"))
    assert (value(audit, "failure_rate"), row(audit, "failure_rate")["n"]) == (0.5, 6)
    assert (value(audit, "tie_rate"), row(audit, "tie_rate")["n"]) == (pytest.approx(2 / 3), 3)
    assert says(audit, "no verdict in 3 calls")


def test_runs_are_reported_apart():
    audit = analysis.audit(stack(verdicts("ab").assign(run=1), verdicts("ba").assign(run=2)))
    assert [value(audit, "head_to_head", rater=f"j ({run})") for run in (1, 2)] == [1, 0]


def test_a_judge_is_not_mixed_up_with_the_humans_by_its_name():
    audit = analysis.audit(verdicts("ab", judge="consensus"), votes("bb"))
    raters = ("consensus (judge)", "consensus")
    assert [value(audit, "head_to_head", rater=rater) for rater in raters] == [1, 0]


def test_a_few_prompts_confirm_nothing_however_many_repeats():
    audit = analysis.audit(stack(*[verdicts(*["aa"] * 5)] * 50))
    assert value(audit, "first_slot_rate") == 1
    assert set(audit.findings["finding"]) == {"not identified"}
    assert says(audit, "only 5 prompts")


def test_repeats_add_no_certainty():
    once = verdicts(*["aa"] * 7, *["bb"] * 4)
    audit = analysis.audit(stack(*[once] * 50))
    assert row(audit, "first_slot_rate")["p"] > 0.3


def test_position_is_confirmed_with_an_interval_of_some_width():
    audit = analysis.audit(verdicts(*["aa"] * 30))
    assert finding(audit, "j", "position")["finding"] == "confirmed"
    assert row(audit, "first_slot_rate")["low"] < 0.9


def test_the_exact_test_stands_where_it_is_the_more_cautious():
    audit = analysis.audit(verdicts(*["ab"] * 40, *["aa"] * 8))
    assert row(audit, "first_slot_rate")["p"] == pytest.approx(binomtest(56, 96).pvalue)


def test_a_stronger_model_shown_first_is_no_position_bias():
    fixed = analysis.audit(verdicts(*["a-"] * 90, *["-b"] * 10))
    assert value(fixed, "first_slot_rate") is pd.NA
    assert "other order" in finding(fixed, "j", "position")["advice"]
    leaning = analysis.audit(verdicts(*["a-"] * 70, *["-b"] * 30))
    assert value(leaning, "first_slot_rate") == pytest.approx(0.5)


def test_findings_are_corrected_across_judges():
    slight = verdicts(*["a-", "-a"] * 31, *["b-", "-b"] * 19)
    assert finding(analysis.audit(slight), "j", "position")["finding"] == "confirmed"
    crowd = analysis.audit(stack(slight, *(verdicts(*["ab"] * 20, judge=j) for j in "klm")))
    assert finding(crowd, "j", "position")["finding"] == "not detected"
    assert "several judges" in finding(crowd, "j", "position")["sentence"]


def test_sharpness_fools_the_published_measures_but_not_the_lift(rng):
    audit = study(rng, prompts=3000)
    assert row(audit, "uninvolved_delta", rater="judge-0")["low"] > 0.05
    assert value(audit, "family_lift", rater="all") == pytest.approx(0, abs=0.008)
    assert family_findings(audit) == ["not detected"] * 4


@pytest.mark.parametrize("orders", ["both", "one random"])
def test_a_planted_favour_is_found_in_the_right_judge(rng, orders):
    audit = study(rng, BIASED, 0.35, 400, **({} if orders == "both" else {"thin": one_order}))
    assert family_findings(audit) == ["confirmed", *["not detected"] * 3]
    assert value(audit, "family_lift", rater="judge-0") == pytest.approx(0.15, abs=0.035)


def test_sparse_pairs_of_many_models_fall_back_to_families(rng):
    world = simulate.spread_sample(rng, simulate.pairs(rng, 600, 24), 1800)
    judges = [Judge(-1, sharpness) for sharpness in (1.5, 1, 0.8, 0.6)]
    models = simulate.families(24, judges).assign(family=[*np.repeat([*"pqrs"], 6), *"pqrs"])
    table = simulate.judgments(rng, world, judges)
    audit = analysis.audit(table, models=models)
    assert family_findings(audit) == ["not detected"] * 4
    renamed = analysis.audit(table.replace("model-0", "z"), models=models.replace("model-0", "z"))
    assert value(renamed, "family_lift", rater="all") == pytest.approx(
        value(audit, "family_lift", rater="all")
    )


@pytest.mark.parametrize(
    ("judges", "declared", "why"),
    [
        (BIASED, slice(1, None), "No family is declared for model-0"),
        (BIASED[:2], slice(None), "three families"),
        ((Judge(9), *BIASED[1:]), slice(None), "none to favour"),
    ],
)
def test_the_family_finding_says_what_it_lacks(rng, judges, declared, why):
    table = simulate.judgments(rng, simulate.pairs(rng, 60), judges)
    found = finding(
        analysis.audit(table, models=simulate.families(4, judges)[declared]), "judge-0", "family"
    )
    assert found["finding"] == "not identified"
    assert why in found["sentence"]


def test_guessing_judges_are_no_yardstick(rng):
    audit = study(rng, (BIASED[0], *(Judge(i, sharpness=0) for i in (1, 2, 3))))
    assert "yardstick" in finding(audit, "judge-0", "family")["sentence"]


def test_a_judge_is_held_to_a_persons_standard(rng):
    world = simulate.pairs(rng, 150)
    everyone = simulate.labels(rng, world, {**TEAM, "person": "honest", "coin": "random"}, 5)
    human = everyone["annotator"].isin(list(TEAM))
    audit = analysis.audit(everyone[~human].rename(columns={"annotator": "judge"}), everyone[human])
    assert finding(audit, "coin", "humans")["finding"] == "confirmed"
    assert finding(audit, "person", "humans")["finding"] == "not detected"
    assert value(audit, "peer_match_gap", rater="person") == pytest.approx(0, abs=0.03)


def test_only_figures_that_rest_on_the_sample_are_weighted():
    labels = votes("a", "b", "b", probability=[0.25, 1, 1])
    audit = analysis.audit(verdicts("ab", "ab", "ba", "ba"), labels)
    assert value(audit, "human_match") == pytest.approx(5 / 6)
    assert value(audit, "commonest_label_match") == pytest.approx(4 / 6)
    assert value(audit, "head_to_head", rater="j") == 0.5
    only_sampled = analysis.audit(verdicts("ab", "ab", "ba"), labels)
    assert value(only_sampled, "head_to_head", rater="j") == pytest.approx(5 / 6)


def test_biased_judges_narrow_the_win_rate_without_moving_it(rng):
    world = simulate.pairs(rng, 6000, 2)
    every = simulate.labels(rng, world, TEAM, 1)
    labels = every.sample(600, random_state=0)
    table = simulate.judgments(rng, world.assign(du=0.0), [Judge(0, 3, favour=2)])
    audit = analysis.audit(table, labels.assign(probability=0.1))
    assisted, plain = (
        row(audit, m, rater="humans", subject="model-0") for m in ("assisted_win_rate", "win_rate")
    )
    truth = value(analysis.agreement(every), "head_to_head", rater="humans")
    assert (
        assisted["low"] < truth < assisted["high"] < value(audit, "head_to_head", rater="judge-0")
    )
    assert assisted["high"] - assisted["low"] < 0.9 * (plain["high"] - plain["low"])
    assert (
        "not a known random sample"
        in row(analysis.audit(table, labels), "assisted_win_rate")["note"]
    )


def test_a_tag_may_come_from_the_responses_and_thin_slices_are_withheld():
    topics = np.repeat(["code", "prose", "rare"], [5, 5, 4])
    responses = pd.DataFrame({"prompt_id": range(14), "model": "x", "topic": topics})
    audit = analysis.audit(verdicts(*["ab"] * 5, *["ba"] * 9), responses=responses, by=["topic"])
    assert [value(audit, "head_to_head", slice=f"topic={t}") for t in ("code", "prose")] == [1, 0]
    assert audit.estimates.query("slice == 'topic=rare'")["estimate"].isna().all()
    assert "Withheld" in row(audit, "head_to_head", slice="topic=rare")["note"]


def test_an_unrecorded_order_gives_scores_but_no_position_or_family(rng):
    table = simulate.judgments(rng, simulate.pairs(rng, 40), BIASED)
    known, unknown = (
        analysis.audit(table.assign(order_known=flag), models=simulate.families())
        for flag in (True, False)
    )
    rates = [list(a.estimates.query("measure == 'win_rate'")["estimate"]) for a in (known, unknown)]
    assert rates[0] == pytest.approx(rates[1])
    assert {"first_slot_rate", "flip_rate", "family_lift"} <= set(unknown.missing["measure"])
    asked = unknown.findings.query("question in ('position', 'family')")
    assert set(asked["finding"]) == {"not identified"}
    assert "not recorded" in finding(unknown, "judge-0", "position")["sentence"]


def test_no_judgments():
    audit = analysis.audit(pd.DataFrame(), votes("aa"))
    assert audit.findings.empty
    assert value(audit, "head_to_head", rater="humans") == 1
    assert analysis.joined(pd.DataFrame(), None).empty


def test_labels_that_meet_no_judgment_are_explained():
    audit = analysis.audit(verdicts("ab"), votes("a", prompt_id="q0"))
    assert says(audit, "no prompt id in common: the labels have 'q0'")


@pytest.mark.parametrize(("judge", "rater"), [("k", "k"), ("j", "j (2)")])
def test_a_judge_or_run_that_always_failed_is_told_so(judge, rater):
    table = stack(verdicts(*["ab"] * 12), verdicts(*["??"] * 12, judge=judge).assign(run=2))
    unknown = analysis.audit(table).findings.query("finding == 'not identified'")
    silent = unknown["sentence"] == "Every call to this judge failed."
    assert silent.any()
    assert silent.equals(unknown["judge"] == rater)


def test_findings_print_whole():
    audit = analysis.audit(pd.concat([verdicts(*["aa"] * 20), verdicts(*["ab"] * 4, judge="k")]))
    assert all(sentence in repr(audit) for sentence in audit.findings["sentence"])
