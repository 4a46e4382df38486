import pandas as pd
import pytest

import analysis
from analysis import simulate
from benchmarks.designs import plan_from_pilot, win_rate
from tests.analysis.helpers import votes


def test_each_planned_design_gives_about_the_wanted_interval(rng):
    designs = plan_from_pilot(rng, 0.05, 400)
    for design, prompts, pairs in designs[["design", "prompts", "pairs"]].to_numpy():
        found = pd.concat(win_rate(rng, design, prompts, pairs) for _ in range(2))
        assert (found["high"] - found["low"]).mean() / 2 == pytest.approx(0.05, rel=0.1)
    assert designs["labels"].is_monotonic_decreasing


def test_coin_flips_need_the_textbook_sample():
    designs = analysis.plan(0.05, tie_share=0, agreement=1, annotators=5, seconds=36).designs
    full, economical, _ = designs.to_dict("records")
    assert (full["pairs"], full["labels"], full["screening_labels"]) == (387, 1161, 0)
    assert full["hours"] == 11.6
    # 500 shared labels are 250 doubled pairs.
    assert economical["labels"] == 387 + 250


def test_stated_figures_beat_the_pilot_and_each_names_its_source():
    pilot = votes(*["aa", "bb", "ab", "aa"] * 10, seconds=30)
    sentences = " ".join(analysis.plan(0.05, labels=pilot, seconds=90).assumptions)
    assert "90 seconds (given)" in sentences
    assert "correlate 0.50 (from the votes so far)" in sentences
    assert "a person's label (assumed)" in sentences


@pytest.mark.parametrize("bad", [{"half_width": 5}, {"models": 1}, {"agreement": 1.2}])
def test_assumptions_out_of_range(bad):
    with pytest.raises(ValueError, match="must be"):
        analysis.plan(**{"half_width": 0.05, **bad})


@pytest.mark.parametrize(
    ("generators", "judges", "reason"),
    [
        ("01", "012", None),
        ("01", "01", "three families"),
        ("12", "012", "none to favour"),
        ("09", "012", "No family is declared for model-9"),
        ("0", "012", "two models"),
    ],
)
def test_which_family_questions_can_be_answered(generators, judges, reason):
    names = [f"model-{i}" for i in generators], [f"judge-{i}" for i in judges]
    table = analysis.answerable(simulate.families(), *names).set_index("question")
    answerable, given = table.loc["Does judge-0 favour its own family?"]
    assert answerable == (reason is None)
    assert (reason or "family lift") in given


def test_without_judges_only_people_can_be_asked():
    assert list(analysis.answerable(None, ["x", "y"], [])["answerable"]) == [True, False, False]
