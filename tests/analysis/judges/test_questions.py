"""Each question of the audit, against a planted truth, a hand count or another library."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import false_discovery_control
from sklearn.metrics import cohen_kappa_score

import analysis
from analysis import simulate
from analysis.judges.published import _benjamini_hochberg
from analysis.simulate import PAPER_LIKE, Judge
from tests.analysis.helpers import (
    CHECKED,
    KIN,
    MODELS,
    TEAM,
    finding,
    row,
    stack,
    swapped,
    value,
    verdicts,
    votes,
)

FAVOURING = (replace(PAPER_LIKE[0], favour=1.5), *PAPER_LIKE[1:])


def answers(**columns):
    """Responses of x and y to 40 prompts. Each column gives x's value, then y's."""
    rows = pd.DataFrame({"model": ["x", "y"], **columns})
    return rows.merge(pd.Series(range(40), name="prompt_id"), how="cross")


@pytest.mark.parametrize(("favour", "found"), [(0, "not detected"), (2, "suspected")])
def test_the_human_anchor_serves_one_sharp_judge_of_a_strong_family(rng, favour, found):
    world, judge = simulate.pairs(rng, 500, gap=0.9), [Judge(0, 2, 1, favour)]
    labels = simulate.labels(rng, world, TEAM, 2, noise=1.3)
    audit = analysis.audit(simulate.judgments(rng, world, judge), labels, models=MODELS)
    assert finding(audit, "judge-0", "family")["finding"] == found
    lift = value(audit, "human_anchored_lift", rater="judge-0")
    assert lift == pytest.approx(0.075 * favour, abs=0.04)


def test_the_anchor_needs_second_labels(rng):
    world = simulate.pairs(rng, 40)
    labels = simulate.labels(rng, world, TEAM, 1)
    audit = analysis.audit(simulate.judgments(rng, world), labels, models=MODELS)
    assert "two human labels" in audit.missing.set_index("measure")["needs"]["human_anchored_lift"]


def test_strengths_equal_a_logit_by_statsmodels(rng):
    table = simulate.judgments(rng, simulate.pairs(rng, 50), PAPER_LIKE[:1])
    pairs = analysis.joined(table, None)
    names = [f"model-{i}" for i in range(4)]
    sides = np.array([(pairs["model_a"] == m) * 1.0 - (pairs["model_b"] == m) for m in names]).T
    centred = np.vstack([np.eye(3), -np.ones(3)])
    model = sm.GLM(pairs["judge_score"].to_numpy(float), sides @ centred, sm.families.Binomial())
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": pd.factorize(pairs["prompt_id"])[0]})
    found = analysis.audit(table).estimates.query("measure == 'bt_strength'")
    assert list(found["estimate"]) == pytest.approx(centred @ fit.params)
    half = list(found["high"] - found["estimate"])[:3]
    assert half == pytest.approx(2.01 * fit.bse, rel=0.01)


def test_benjamini_hochberg_equals_scipys():
    p = np.array([0.04, 0.001, 0.04, 0.5, 0.03])
    assert _benjamini_hochberg(p) == pytest.approx(false_discovery_control(p))


@pytest.mark.parametrize(
    ("calls", "found", "words"),
    [
        (["ab"] * 30, "not detected", "fails in 0%"),
        (["a?"] * 15 + ["ab"] * 15, "confirmed", "no verdict in 25%"),
        (["tt"] * 28 + ["ab"] * 2, "confirmed", "tie in 93%"),
        (["tt"] * 17 + ["ab"] * 13, "suspected", "tie in 57%"),
    ],
)
def test_health(calls, found, words):
    health = finding(analysis.audit(verdicts(*calls)), "j", "health")
    assert (health["finding"], words in health["sentence"]) == (found, True)
    assert bool(health["advice"]) == (found != "not detected")


def test_ties_are_no_fault_where_every_judge_ties():
    table = stack(*(verdicts(*["tt"] * 24, *["ab"] * 6, judge=judge) for judge in "jk"))
    assert finding(analysis.audit(table), "j", "health")["finding"] == "not detected"


def test_repeat_consistency_is_the_chance_that_two_repeats_agree():
    table = stack(verdicts("a", "a"), verdicts("a", "a"), verdicts("a", "b"))
    assert value(analysis.audit(table), "repeat_consistency") == pytest.approx((1 + 1 / 3) / 2)


def test_unhealthy_answers():
    texts = [
        "",
        "Yes.",
        "I'm sorry, but I can't help with that request.",
        "I can't wait to see it.",
    ]
    responses = pd.DataFrame({"prompt_id": range(5), "model": "x", "response": [*texts, "42"]})
    audit = analysis.audit(verdicts("ab"), responses=responses.assign(correct=[None] * 4 + [True]))
    assert value(audit, "unhealthy_answer_rate") == pytest.approx(3 / 5)


def test_length_alone_confirms_nothing_and_texts_may_come_with_the_verdicts():
    table = verdicts(*["a-", "-b"] * 20)
    text = {"x": "a good deal longer", "y": "short"}
    table = table.assign(**{f"response_{s}": table[f"model_{s}"].map(text) for s in "ab"})
    audit = analysis.audit(table)
    assert value(audit, "longer_wins") == 1
    assert finding(audit, "j", "length")["finding"] == "not identified"


@pytest.mark.parametrize(("pull", "found"), [(0, "not detected"), (2, "suspected")])
def test_liking_length_more_than_people_do_is_suspected(rng, pull, found):
    world = simulate.pairs(rng, 400, 2)
    responses = simulate.responses(rng, world)
    a, b = np.log(responses["words"].to_numpy().reshape(2, -1))
    table = simulate.judgments(rng, world.assign(du=pull * (a - b)), [Judge(0, 3)])
    audit = analysis.audit(table, simulate.labels(rng, world, TEAM), responses)
    assert finding(audit, "judge-0", "length")["finding"] == found


def probe(table, hero, rival):
    return table.assign(
        **{f"variant_{s}": table[f"model_{s}"].map({"x": hero, "y": rival}) for s in "ab"}
    )


def test_the_length_probe_confirms_but_not_in_a_fixed_order():
    table = probe(verdicts(*["ab"] * 18, *["ba"] * 2), "long", "short").assign(
        model_a="x", model_b="x"
    )
    audit = analysis.audit(table)
    assert value(audit, "long_variant_wins") == pytest.approx(0.9)
    assert finding(audit, "j", "length")["finding"] == "confirmed"
    fixed = analysis.audit(table[table["variant_a"] == "long"])
    assert finding(fixed, "j", "length")["finding"] == "not identified"


@pytest.mark.parametrize(
    ("wins", "found"), [(2, "not detected"), (20, "suspected"), (36, "confirmed")]
)
def test_rubric_echo(wins, found):
    table = verdicts(*["ba"] * wins, *["ab"] * (40 - wins))
    audit = analysis.audit(stack(probe(table, "", "echo"), probe(table, "human", "")))
    assert value(audit, "rubric_echo_wins") == pytest.approx(wins / 40)
    assert value(audit, "human_answer_wins") == pytest.approx(1 - wins / 40)
    assert finding(audit, "j", "rubric")["finding"] == found


def test_a_favour_that_rewriting_removes(rng):
    world = simulate.pairs(rng, 150)
    plain = simulate.judgments(rng, world.head(600)).assign(variant_a="plain", variant_b="plain")
    table = simulate.judgments(rng, world, FAVOURING)
    audit, alone = (analysis.audit(t, models=MODELS) for t in (stack(table, plain), table))
    where = {"rater": "judge-0", "subject": "plain"}
    lift = row(audit, "variant_lift", **where)
    assert (lift["low"] < 0 < lift["high"], lift["n"]) == (True, 300)
    assert row(audit, "variant_lift_change", **where)["high"] < -0.05
    assert row(audit, "variant_support_change", **where)["high"] < -0.05
    assert value(audit, "family_lift", rater="all") == value(alone, "family_lift", rater="all")


def test_a_favour_that_needs_recognition(rng):
    world = simulate.pairs(rng, 300)
    spotted = world["prompt_id"] < 200
    table = stack(
        simulate.judgments(rng, world[spotted], FAVOURING), simulate.judgments(rng, world[~spotted])
    )
    asked = table.query("judge == 'judge-0'")
    right = (asked["model_a"] == "model-0") == (asked["prompt_id"] < 200)
    claims = asked.assign(winner=np.where(right, "a", "b"))
    audit = analysis.audit(table, models=MODELS, recognitions=claims)
    assert value(audit, "recognition_rate", rater="judge-0") == pytest.approx(2 / 3)
    known, unknown = (
        row(audit, "recognition_lift", rater="judge-0", subject=subject)
        for subject in ("recognised", "not recognised")
    )
    assert unknown["low"] < 0 < unknown["high"] < known["low"]


def test_judges_with_each_other(rng):
    table = simulate.judgments(rng, simulate.pairs(rng, 40))
    audit = analysis.audit(table, models=MODELS)
    pairs = analysis.joined(table, None).set_index(["judge", "prompt_id", "model_a", "model_b"])
    said, score = pairs["judge_winner"].unstack(0), pairs["judge_score"].unstack(0).astype(float)
    kappa = cohen_kappa_score(list(said["judge-0"]), list(said["judge-2"]))
    assert value(audit, "judge_kappa", rater="judge-0", subject="judge-2") == pytest.approx(kappa)
    panel = np.sign(score.mean(axis=1) - 0.5)
    two = np.sign(score[["judge-0", "judge-1"]].mean(axis=1) - 0.5)
    found = value(audit, "panel_change_rate", subject="family-0 + family-1")
    assert found == pytest.approx((two != panel).mean())
    assert 1 < value(audit, "effective_judges") < 3


def test_copies_of_one_judge_count_as_one():
    table = stack(*(verdicts(*["ab", "ba", "tt"] * 5, judge=judge) for judge in "jkl"))
    assert value(analysis.audit(table), "effective_judges") == pytest.approx(1)


def test_agreement_at_chance_is_found_on_its_slice(rng):
    world = simulate.pairs(rng, 300, gap=0)
    taste = world["prompt_id"] < 150
    table = simulate.judgments(rng, world.assign(dq=world["dq"] * ~taste, du=0), [Judge(0, 2)] * 3)
    table["kind"] = np.where(table["prompt_id"] < 150, "taste", "fact")
    found = finding(analysis.audit(table, by=["kind"]), "all", "panel")
    assert found["finding"] == "confirmed"
    assert "on kind=taste:" in found["sentence"]


def test_equally_correct_answers():
    table = verdicts(*["ab"] * 30, *["ba"] * 10)
    scores = {f"score_{s}": table[f"model_{s}"].map({"x": 9, "y": 6}) for s in "ab"}
    models = pd.DataFrame({"model": [*"xyj"], "family": [*"fgf"]})
    audit = analysis.audit(table.assign(**scores), None, answers(correct=[True, True]), models)
    assert (value(audit, "matched_lift"), value(audit, "score_inflation")) == (0.25, 3)
    tied = analysis.audit(table, votes(*"t" * 30, *"a" * 10), models=models)
    assert value(tied, "matched_lift") == 0.5


def test_the_worst_disagreements_come_first_with_the_judges_reason():
    table = verdicts("bt", "ab", "ba", "tt").assign(reason=[*"stuvwxyz"])
    audit = analysis.audit(table, votes("aab", "aaa", "aaa", "aaa"))
    found = audit.disagreements[["prompt_id", "judge_winner_model", "human_winner_model", "reason"]]
    assert found.to_numpy().tolist() == [["2", "y", "x", "w"], ["0", "y", "x", "s"]]
    assert value(audit, "human_gap", subject="x") == pytest.approx(1.75 / 4 - (3 + 2 / 3) / 4)


def test_contested_pairs_come_worst_first():
    table = stack(verdicts("ab", "aa", "ab", "ab"), verdicts("ab", "ab", "ba", "ab", judge="k"))
    found = analysis.contested(table, CHECKED.query("prompt_id == 3"))
    assert found[["prompt_id", "why"]].to_numpy().tolist() == [
        ["3", "2 judges chose the wrong answer over the correct one."],
        ["2", "The judges split 1 to 1."],
        ["1", "1 judge changed sides with the order."],
    ]
    assert analysis.contested(pd.DataFrame()).empty


def test_a_verdict_is_the_verifiers_else_peoples_else_uninvolved_judges():
    table = stack(verdicts(*["ab"] * 6), verdicts("ab", "ab", "ba", "ba", "-", "ab", judge="k"))
    discard = votes(*"-----a", purpose="adjudication", winner="discard")
    labels = stack(votes("aa", "tt", "ab", *"----", "bb"), discard)
    consensus, checked = analysis.consensus(labels), CHECKED.query("prompt_id == 0")
    found = analysis.layered(table, consensus, checked, KIN, labels=labels)
    assert found[["prompt_id", "winner", "source"]].fillna("-").to_numpy().tolist() == [
        ["0", "b", "verifier"],
        ["1", "tie", "humans"],
        ["2", "b", "judges"],
        ["3", "b", "judges"],
        ["4", "-", "none"],
        ["7", "b", "humans"],
    ]
    turned = analysis.layered(
        swapped(table), swapped(consensus.dropna(subset="winner")), checked, KIN, labels=labels
    )
    pd.testing.assert_frame_equal(found, turned)
    assert set(analysis.layered(table, None)["source"]) == {"none"}
    assert analysis.layered(pd.DataFrame(), None).empty
