from dataclasses import replace

import pytest

import analysis
from analysis.simulate import PAPER_LIKE
from tests.analysis.helpers import (
    CHECKED,
    KIN,
    MODELS,
    finding,
    simulated,
    stack,
    value,
    verdicts,
)


def erring(harms, reverses, judge="j"):
    calls = ["ab"] * harms + ["ba"] * (30 - harms + reverses) + ["ab"] * (30 - reverses)
    return verdicts(*calls, judge=judge)


def outcomes(gate, check):
    return list(gate.checks.query("check == @check")["outcome"])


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


def test_a_family_in_another_case_is_the_same_family():
    table = simulated(100, (replace(PAPER_LIKE[0], favour=2), *PAPER_LIKE[1:]))
    judges = MODELS["model"].str.startswith("judge")
    shouted = MODELS.assign(family=MODELS["family"].mask(judges, MODELS["family"].str.upper()))
    found, plain = (analysis.audit(table, models=models) for models in (shouted, MODELS))
    assert found.findings["finding"].equals(plain.findings["finding"])
    assert analysis.gate(found, shouted).verdict == "investigate"


@pytest.mark.parametrize(("family", "verdict"), [("Model", "investigate"), ("elsewhere", "pass")])
def test_an_uninvolved_judge_that_is_named_like_a_candidate_is_doubted(family, verdict):
    models = MODELS.assign(family=MODELS["family"].mask(MODELS["model"] == "judge-0", family))
    audit = analysis.audit(simulated(30, PAPER_LIKE[:1]), models=models)
    assert analysis.gate(audit, models).verdict == verdict


def test_a_judge_passes_where_it_and_every_model_are_of_one_family():
    models = KIN.assign(family="f")
    gate = analysis.gate(analysis.audit(erring(0, 0), responses=CHECKED, models=models), models)
    assert (gate.verdict, "nobody to favour" in gate.unchecked[-1]) == ("pass", True)


@pytest.mark.parametrize(
    ("calls", "verdict"),
    [
        (["aa", "aa", "ab", "ba"] * 15, "pass"),
        (["a-", "-a", "a-", "-a", "b-", "-a"] * 15, "investigate"),
        (["aa"] * 20 + ["a-", "b-"] * 40, "investigate"),
        (["a-", "-a", "b-", "-b"] * 15, "pass"),
    ],
)
def test_position_bias_is_investigated_unless_both_orders_cancel_it(calls, verdict):
    audit = analysis.audit(verdicts(*calls, judge="k"), models=KIN)
    assert analysis.gate(audit, KIN).verdict == verdict


@pytest.mark.parametrize(
    ("variants", "calls", "question"),
    [
        (("long", "short"), "ab", "length"),
        (("echo", ""), "ab", "rubric"),
        (("", ""), "tt", "health"),
    ],
)
def test_any_other_confirmed_fault_is_investigated(variants, calls, question):
    probe = verdicts(*[calls] * 90, judge="k")
    if any(variants):
        for side in "ab":
            probe[f"variant_{side}"] = probe[f"model_{side}"].map(
                dict(zip("xy", variants, strict=True))
            )
        probe[["model_a", "model_b"]] = "x"
    audit = analysis.audit(stack(verdicts(*["ab", "ba"] * 5, judge="k"), probe), models=KIN)
    gate = analysis.gate(audit, KIN)
    assert (gate.verdict, outcomes(gate, question)) == ("investigate", ["investigate"])
