import numpy as np
import pytest

import analysis
from analysis.simulate import PAPER_LIKE, Judge
from tests.analysis.helpers import (
    KIN,
    row,
    says,
    simulated,
    stack,
    value,
    verdicts,
    votes,
)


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


def test_compare_and_the_audit_count_alike():
    table = simulated(30, PAPER_LIKE[:1]).sample(frac=0.9, random_state=0)
    table.loc[table.index[:9], "winner"] = "error"
    labels = simulated(30, PAPER_LIKE[:2]).rename(columns={"judge": "annotator"})
    audit, found = analysis.audit(table, labels), analysis.compare(table, table, labels)
    for measure in ("failure_rate", "tie_rate", "first_slot_rate", "flip_rate", "human_match"):
        assert value(found, measure, rater="old") == pytest.approx(value(audit, measure))


@pytest.mark.parametrize(("judge", "compared"), [("j", True), ("k", False)])
def test_two_judges_of_different_families_are_not_compared_on_one(judge, compared):
    found = analysis.compare(verdicts("ab"), verdicts("ab", judge=judge), models=KIN)
    assert ("own_family_support" in set(found.estimates["measure"])) == compared
