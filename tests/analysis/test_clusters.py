import pandas as pd
import pytest

import analysis
from analysis import clusters, simulate
from analysis.judges.robustness import _exploratory
from benchmarks.decisions import conversations
from tests.analysis.helpers import MODELS, row, says, simulated, stack, votes


@pytest.mark.parametrize(
    ("ids", "numbers"),
    [
        (["81#1", "81#2", "82#1", "9"], [0, 0, 1, 2]),
        (["c#a#1", "c#a#2", "c#b#1"], [0, 0, 1]),
        (["bug#4711", "bug#4712", "task#1", "task#2"], [0, 1, 2, 2]),
        (["q#1", "q#2", "q#3"], [0, 1, 2]),
        (["C# basics", "C# generics", "F# basics"], [0, 1, 2]),
    ],
)
def test_which_ids_are_turns(ids, numbers):
    assert list(clusters.numbered(pd.DataFrame({"prompt_id": ids}))) == numbers


@pytest.mark.parametrize("named_by", ["turn", "conversation_id"])
def test_turns_that_repeat_each_other_add_no_certainty(named_by):
    once = votes(*"aab" * 10)
    if named_by == "turn":
        turns = [once.assign(turn=turn) for turn in range(5)]
    else:
        named = once.assign(conversation_id=once["prompt_id"])
        turns = [named.assign(prompt_id=once["prompt_id"] + 100 * turn) for turn in range(5)]
    for measure in ("head_to_head", "bt_strength"):
        for run, rater in (
            (analysis.agreement, "humans"),
            (lambda table: analysis.audit(table.assign(judge="j")), "j"),
        ):
            subject = "x vs y" if measure == "head_to_head" else "x"
            one, five = (
                row(run(table), measure, rater=rater, subject=subject)
                for table in (once, stack(*turns))
            )
            assert (five["low"], five["high"]) == pytest.approx((one["low"], one["high"]))
    assert says(analysis.agreement(stack(*turns)), "30 independent prompts")


def test_equal_models_seldom_show_a_winner_over_five_turns(rng):
    studies = (conversations(rng, 60, 5) for _ in range(20))
    assert sum("clearly" in analysis.agreement(labels).headline for labels in studies) <= 2


def test_the_regression_and_the_split_keep_a_conversation_together():
    once = simulated(24, simulate.PAPER_LIKE[:2])
    one, three = (
        analysis.audit(table, models=MODELS, thorough=True)
        for table in (once, stack(*(once.assign(turn=turn) for turn in range(3))))
    )
    before, after = (row(a, "same_family_coefficient", subject="same family") for a in (one, three))
    assert after["low"] == pytest.approx(before["low"], abs=1e-3)

    pairs = pd.DataFrame({"prompt_id": [f"{c}#{turn}" for c in range(30) for turn in range(3)]})
    pairs["prompt"] = clusters.numbered(pairs)
    early = pd.Series(_exploratory(pairs, {})).groupby(pairs["prompt"]).mean()
    assert early.value_counts().to_dict() == {1: 20, 0: 10}
