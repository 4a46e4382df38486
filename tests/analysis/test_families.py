from dataclasses import replace

import pandas as pd
import pytest

import analysis
from analysis import simulate
from analysis.families import check_spellings, unified
from analysis.simulate import PAPER_LIKE
from benchmarks import decisions
from tests.analysis.helpers import MODELS, finding, simulated, value


@pytest.mark.parametrize(
    "spellings",
    [("openai", "open-ai"), ("south", "South_AI"), ("Meta", "meta"), ("01.AI", "01"), ("x", "xAI")],
)
def test_two_spellings_of_a_family_are_refused_by_name(spellings):
    with pytest.raises(analysis.TableError) as refusal:
        check_spellings(dict(zip(("model", "judge"), spellings, strict=True)))
    assert all(repr(name) in str(refusal.value) for name in spellings)
    assert unified(pd.Series([*spellings, None])).nunique() == 1


def test_families_that_differ_in_a_digit_or_a_letter_stay_apart():
    names = pd.Series(["llama-2", "llama-3", "qwen", "qwen2", "ai21", "ai", "ai2", "智谱", "百川"])
    assert unified(names).equals(names)


def test_the_audit_refuses_a_judges_family_in_another_spelling():
    with pytest.raises(analysis.TableError, match=r"'family0' \(judge-0\)"):
        analysis.audit(simulated(3), models=declared("family0"))


def declared(family):
    return MODELS.assign(family=MODELS["family"].mask(MODELS["model"] == "judge-0", family))


@pytest.mark.parametrize("family", ["elsewhere", None])
def test_one_judges_unexplained_lean_convicts_no_other(family):
    judgments = simulated(300, (replace(PAPER_LIKE[0], favour=2.5), *PAPER_LIKE[1:]))
    audit = analysis.audit(judgments, models=declared(family))
    assert value(audit, "family_lift", rater="judge-1") > 0.03
    levels = set(audit.findings.query("question == 'family'")["finding"])
    assert not levels & {"confirmed", "suspected"}
    assert "judge-0" in finding(audit, "judge-1", "family")["sentence"]


def test_nor_does_the_lean_of_the_only_uninvolved_judge(rng):
    assert set(decisions.misdeclared(rng, 2.5, 2, 3).values()) <= {"not identified", "not detected"}


def test_favour_is_still_confirmed_beside_a_single_uninvolved_judge(rng):
    judges = (replace(PAPER_LIKE[0], favour=2), *PAPER_LIKE[1:3])
    judgments = simulate.judgments(rng, simulate.pairs(rng, 300, 2), judges)
    audit = analysis.audit(judgments, models=MODELS)
    assert finding(audit, "judge-0", "family")["finding"] == "confirmed"
    assert finding(audit, "judge-1", "family")["finding"] == "not detected"


@pytest.mark.parametrize("measure", ["uninvolved_delta", "family_preference", "family_lift"])
def test_a_judge_has_a_say_in_all_judges_by_the_pairs_that_it_saw(measure):
    judgments = simulated(400, (replace(PAPER_LIKE[0], favour=4), *PAPER_LIKE[1:]))
    audit = analysis.audit(judgments.query("judge != 'judge-0' or prompt_id < 40"), models=MODELS)
    each = [value(audit, measure, rater=f"judge-{n}") for n in range(4)]
    assert each[0] > 0.2
    assert value(audit, measure, rater="all") == pytest.approx((each[0] / 10 + sum(each[1:])) / 3.1)
