"""A quick seeded slice of the benchmarks, with limits to suit its size."""

import pandas as pd
import pytest

from benchmarks import calibration, designs


def test_fair_judges_are_seldom_accused_where_the_published_measures_always_are():
    names = ("Unequal sharpness", "Unequal position bias", "Shared style", "One random order")
    runs = {name: calibration.family_runs(calibration.FAIR[name], 8) for name in names}
    assert pd.concat(runs)["confirmed"].sum() <= 2
    assert runs["Unequal sharpness"]["all uninvolved_delta"].all()


def test_a_small_planted_favour_is_found_and_measured():
    scenario = calibration.PLANTED["Paper-like, small"]
    truth, runs = calibration.true_lift(scenario, 3000), calibration.family_runs(scenario, 15)
    assert truth == pytest.approx(0.025, abs=0.002)
    assert runs["estimate"].mean() == pytest.approx(truth, abs=0.005)
    assert runs["overall"].sum() >= 13
    assert ((runs["low"] < truth) & (truth < runs["high"])).sum() >= 13


def test_480_labels_and_judges_match_the_papers_1200_labels(rng):
    paper, assisted = (
        pd.concat(designs.win_rate(rng, design, 200, 400) for _ in range(3)).eval("high - low")
        for design in (designs.PAPER, "assisted")
    )
    assert assisted.mean() == pytest.approx(paper.mean(), rel=0.05)
