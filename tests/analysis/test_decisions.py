"""The gate, drift, and who decides a pair."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis import simulate
from analysis.simulate import PAPER_LIKE, Judge
from tests.analysis.helpers import finding, row, says, stack, swapped, value, verdicts, votes

KIN = pd.DataFrame({"model": [*"xyjkl"], "family": [*"fgfhh"], "revision": "1"})
MODELS = simulate.families().assign(revision="1")
# x, the sibling of judge j, is wrong on the first 30 prompts and right on the next 30.
CHECKED = stack(
    *(
        pd.DataFrame({"prompt_id": range(60), "model": model, "correct": np.repeat(right, 30)})
        for model, right in (("x", [False, True]), ("y", [True, False]))
    )
)


def erring(harms, reverses, judge="j"):
    calls = ["ab"] * harms + ["ba"] * (30 - harms + reverses) + ["ab"] * (30 - reverses)
    return verdicts(*calls, judge=judge)


def outcomes(gate, check):
    return list(gate.checks.query("check == @check")["outcome"])


def simulated(prompts, judges=PAPER_LIKE):
    rng = np.random.default_rng(0)
    return simulate.judgments(rng, simulate.pairs(rng, prompts), judges)


@pytest.fixture(scope="module")
def fair():
    return analysis.audit(simulated(500), models=MODELS)


def test_fair_judges_pass_only_where_the_harmful_effect_is_ruled_out(fair):
    gate = analysis.gate(fair, MODELS, 0.05)
    assert gate.verdict == "pass"
    assert "Harmful errors were not checked" in gate.unchecked[0]
    strict = analysis.gate(fair, MODELS, 0.005)
    assert (strict.verdict, "does not rule out" in strict.reasons[0]) == ("investigate", True)


def test_a_missing_revision_or_family_blocks(fair):
    gate = analysis.gate(fair, MODELS.assign(revision=MODELS["revision"][1:]))
    assert (gate.verdict, "No revision is declared for model-0" in gate.reasons[0]) == (
        "block",
        True,
    )
    assert analysis.gate(fair, None).verdict == "block"


def test_favour_a_fixed_order_or_no_verdicts_are_investigated():
    table = simulated(100, (replace(PAPER_LIKE[0], favour=1.5), *PAPER_LIKE[1:]))
    for rows, words in (
        (table, "judge-0 favours"),
        (table.query("model_a < model_b"), "not identified"),
        (table.head(0), "no verdicts"),
    ):
        gate = analysis.gate(analysis.audit(rows, models=MODELS), MODELS, 0.5)
        assert (gate.verdict, words in gate.reasons[0]) == ("investigate", True)


def test_a_judge_of_no_candidates_family_passes_and_is_named():
    gate = analysis.gate(analysis.audit(erring(0, 0, "k"), models=KIN), KIN)
    assert (gate.verdict, "none to favour" in gate.unchecked[-1]) == ("pass", True)


def test_only_errors_in_both_orders_and_on_every_repeat_are_listed():
    table = stack(verdicts("ab", "ab", "aa", "a-", "ba"), verdicts("ab", "at"))
    audit = analysis.audit(table, responses=CHECKED, models=KIN)
    listed = audit.harmful[["prompt_id", "wrong_model", "correct_model", "verdicts"]]
    assert listed.to_numpy().tolist() == [["0", "x", "y", 4]]
    assert (value(audit, "harmful_error_rate"), value(audit, "repeatable_harmful_rate")) == (
        0.5,
        0.25,
    )


@pytest.mark.parametrize(
    ("table", "found", "outcome"),
    [
        (erring(4, 0), "not detected", "pass"),
        (erring(15, 14), "not detected", "pass"),
        (erring(15, 1), "suspected", "block"),
        (erring(30, 0), "suspected", "block"),
        (stack(erring(15, 1), erring(1, 1, "k")), "confirmed", "block"),
        (stack(erring(15, 1), erring(14, 1, "k")), "suspected", "investigate"),
        (stack(erring(15, 1), erring(15, 1, "k")), "suspected", "investigate"),
        (stack(erring(30, 0), erring(0, 0, "k")), "confirmed", "block"),
    ],
)
def test_errors_that_run_the_familys_way(table, found, outcome):
    audit = analysis.audit(table, responses=CHECKED, models=KIN)
    assert finding(audit, "j", "verified")["finding"] == found
    assert outcomes(analysis.gate(audit, KIN), "harmful errors") == [outcome]


def test_the_declared_limit_on_harmful_errors():
    audit = analysis.audit(erring(2, 2), responses=CHECKED, models=KIN)
    found = [outcomes(analysis.gate(audit, KIN, 0.05, n), "harmful count") for n in (None, 2, 1, 0)]
    assert found == [[], ["pass"], ["block"], ["block"]]


def test_compare_is_paired_on_the_common_pairs():
    old, new = verdicts(*["ab"] * 20, *["ba"] * 25), verdicts(*["ab"] * 30, *["ba"] * 10)
    found = analysis.compare(old, new.assign(run="2"), votes(*"a" * 40), KIN)
    rates = [value(found, "win_rate", rater=r, subject="x") for r in ("old", "new", "change")]
    assert (found.pairs, rates) == (40, [0.5, 0.75, 0.25])
    change = row(found, "human_match", rater="change")
    half = 2.0227 * np.std([1] * 10 + [0] * 30, ddof=1) / np.sqrt(40)
    assert change["high"] - change["estimate"] == pytest.approx(half, rel=1e-4)
    assert (
        value(found, "own_family_support", rater="change") == value(found, "reversed_rate") == 0.25
    )
    assert sorted(map(int, found.changed["prompt_id"])) == list(range(20, 30))
    assert "win rate of x moved by +25.0 points" in found.shifts[0]
    assert says(found, "5 pairs that only one run met")


def test_a_rerun_shows_no_shift_and_a_new_liking_for_a_slot_does():
    table = simulated(100, [Judge(0), Judge(0), Judge(0, position=1)])
    old, rerun, moved = (rows for _, rows in table.groupby("judge"))
    assert analysis.compare(old, rerun).shifts == analysis.compare(old, old).shifts == ()
    assert any("first answer's share" in shift for shift in analysis.compare(old, moved).shifts)
    assert analysis.compare(verdicts(*["ab"] * 10), verdicts(*["ba"] * 10)).shifts


def test_compare_refuses_what_it_cannot_pair():
    with pytest.raises(analysis.TableError, match="They hold: j, k"):
        analysis.compare(stack(verdicts("ab"), verdicts("ab", judge="k")), verdicts("ab"))
    with pytest.raises(analysis.TableError, match="share no pair"):
        analysis.compare(verdicts("ab"), verdicts("-", "ab"))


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


def test_compare_and_the_audit_count_alike():
    table = simulated(30, PAPER_LIKE[:1]).sample(frac=0.9, random_state=0)
    table.loc[table.index[:9], "winner"] = "error"
    labels = simulated(30, PAPER_LIKE[:2]).rename(columns={"judge": "annotator"})
    audit, found = analysis.audit(table, labels), analysis.compare(table, table, labels)
    for measure in ("failure_rate", "tie_rate", "first_slot_rate", "flip_rate", "human_match"):
        assert value(found, measure, rater="old") == pytest.approx(value(audit, measure))
