import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import analysis
from analysis.weights import effective_size, weights
from tests.analysis.helpers import row, says, stack, votes

START = pd.Timestamp("2026-01-01", tz="UTC")


def rate(labels):
    return row(analysis.agreement(labels), "head_to_head", rater="humans")


def later(count, probability):
    table = votes(*"a" * count, probability=probability, time=START + pd.Timedelta(days=1))
    return table.assign(prompt_id=table["prompt_id"] + 10_000)


@pytest.mark.parametrize(
    ("earlier", "count"),
    [
        ({}, 5),
        ({}, 100),
        ({"probability": 1.0}, 5),
        ({"probability": 0.5, "time": START}, 5),
        ({"probability": 0.5, "time": START}, 60),
    ],
)
def test_a_few_drawn_pairs_do_not_outweigh_thousands(earlier, count):
    thousands = votes(*"ab" * 1000, **earlier)
    both = stack(thousands, later(count, 0.0002))
    before, after = rate(thousands), rate(both)
    assert 0.5 < after["estimate"] < 0.56
    assert after["high"] - after["low"] < 1.15 * (before["high"] - before["low"])
    assert says(analysis.agreement(both), f"weights of {count} drawn pairs are reduced")


def test_a_handful_without_times_does_not_either():
    both = stack(votes(*"ab" * 1000, probability=1.0), later(5, 0.0002)).drop(columns="time")
    assert rate(both)["estimate"] < 0.52


@pytest.mark.parametrize("timed", [False, True])
def test_one_draw_keeps_its_weights_however_unequal_its_strata(rng, timed):
    """Of ten strata with 40 pairs each, one holds nine tenths of the population."""
    small = votes(*"b" * 360, probability=0.36)
    labels = stack(small, later(40, 40 / 9000)).drop(columns="time")
    if timed:
        labels["time"] = START + pd.to_timedelta(rng.permutation(400), "s")
    assert rate(labels)["estimate"] == pytest.approx(0.9)


@given(st.lists(st.tuples(st.integers(1, 300), st.floats(1e-5, 1)), min_size=1, max_size=5))
def test_no_later_batch_takes_away_more_than_a_fifth_of_the_effective_size(batches):
    counts, chances = zip(*[(30, 1.0), *batches], strict=True)
    batch = np.repeat(range(len(counts)), counts)
    probability = pd.Series(np.repeat(chances, counts))
    time = pd.Series(START + pd.to_timedelta(batch, "D"))
    whole = effective_size(weights(probability, time).to_numpy())
    for last in range(len(counts)):
        assert whole >= 0.8 * effective_size(1 / probability[batch <= last].to_numpy()) - 1e-6
