import subprocess
import sys

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import fleiss_kappa

import analysis
from analysis import simulate
from analysis.orientation import oriented
from analysis.tables import labels as checked
from tests.analysis.helpers import TEAM, row, says, stack, value, votes


@pytest.fixture(scope="module")
def labels():
    rng = np.random.default_rng(1)
    return simulate.labels(rng, simulate.pairs(rng, 40), TEAM)


def scores(labels):
    rows = oriented(checked(labels))
    return rows.pivot(
        index=["prompt_id", "model_a", "model_b"], columns="annotator", values="score"
    )


@pytest.mark.parametrize(("measure", "level"), [("alpha", "nominal"), ("alpha_ordinal", "ordinal")])
def test_alpha_equals_krippendorff_with_gaps(labels, measure, level):
    some = labels.sample(frac=0.75, random_state=0)
    wanted = krippendorff.alpha(scores(some).T.to_numpy(), level_of_measurement=level)
    assert value(analysis.agreement(some), measure) == pytest.approx(wanted)
    # Barely unequal weights take the path that does not call the library.
    weighted = some.assign(probability=0.5 + 1e-9 * (some["prompt_id"] % 2))
    assert value(analysis.agreement(weighted), measure) == pytest.approx(wanted)


def test_kappas_equal_the_libraries(labels):
    result, grid = analysis.agreement(labels), scores(labels)
    counts = np.array([(grid == score).sum(axis=1) for score in (0, 0.5, 1)]).T
    assert value(result, "fleiss_kappa") == pytest.approx(fleiss_kappa(counts))
    wanted = cohen_kappa_score(grid["ana"] * 2, grid["cy"] * 2)
    assert value(result, "cohen_kappa", rater="ana", subject="cy") == pytest.approx(wanted)
    assert result.estimates["measure"][0] == "alpha_symmetric"
    assert says(result, "Simulated")


def test_gwets_published_table():
    result = analysis.agreement(
        votes(*["aa"] * 13, *["bb"] * 20, *["bt"] * 7, *["tb"] * 4, *["tt"] * 56)
    )
    assert value(result, "cohen_kappa") == pytest.approx(0.7964, abs=1e-4)
    assert value(result, "gwet_ac1") == pytest.approx(0.8493, abs=1e-4)
    counts = result.confusion.set_index(["first", "second"])["count"]
    assert (counts["a", "a"], counts["b", "tie"], counts["tie", "b"], counts["a", "b"]) == (
        26,
        11,
        11,
        0,
    )


def test_one_and_the_same_label():
    result = analysis.agreement(votes(*["aaa"] * 12))
    exact = row(result, "exact_agreement")
    assert (exact["estimate"], exact["low"] < 0.8) == (1, True)
    for measure in ("alpha", "alpha_symmetric", "alpha_ordinal", "fleiss_kappa", "cohen_kappa"):
        for found in result.estimates[result.estimates["measure"] == measure].itertuples():
            assert found.estimate is pd.NA
            assert "Every label is the same" in found.note


def test_one_dissent_in_22():
    result = analysis.agreement(votes(*["aa"] * 10, "ab"))
    assert value(result, "alpha") == pytest.approx(0)
    assert value(result, "exact_agreement") == pytest.approx(10 / 11)
    assert value(result, "gwet_ac1") > 0.9
    assert says(result, "Exact agreement is 91%")


def test_perfect_agreement_has_no_interval_of_zero_width():
    found = row(analysis.agreement(votes(*["aa", "bb"] * 8)), "alpha")
    assert (found["estimate"], found["low"] is pd.NA, "No interval" in found["note"]) == (
        1,
        True,
        True,
    )


def test_no_overlap():
    result = analysis.agreement(votes("a-", "-b", "t-"))
    assert value(result, "alpha") is pd.NA
    assert "no overlap" in row(result, "alpha")["note"]
    assert says(result, "have a second person label")
    assert says(result, "only 3 prompts")


@pytest.mark.parametrize(
    ("rest", "rate", "note"), [("b", 0.4, "0 ties, 60 losses"), ("t", 0.7, "60 ties, 0")]
)
def test_a_tie_is_half_a_win(rest, rate, note):
    result = analysis.agreement(votes(*"a" * 40, *rest * 60))
    found = row(result, "head_to_head", rater="humans", subject="x vs y")
    assert (found["estimate"], found["n"]) == (pytest.approx(rate), 100)
    assert found["note"].startswith(f"40 wins, {note}")
    assert value(result, "win_rate", rater="humans", subject="y") == pytest.approx(1 - rate)


def test_only_sample_labels_enter_the_estimates(labels):
    extras = [
        labels.assign(
            purpose=purpose, winner="tie", expected="tie", annotator=who, prompt_id=prompt
        )
        for purpose, who, prompt in (
            ("tiebreak", "di", labels["prompt_id"]),
            ("picked", "di", labels["prompt_id"] + 100),
            ("gold", labels["annotator"], labels["prompt_id"]),
            ("practice", labels["annotator"], labels["prompt_id"]),
            ("repeat", labels["annotator"], labels["prompt_id"]),
        )
    ]
    before, after = (
        analysis.agreement(table).estimates.query("rater != 'consensus'")
        for table in (labels, stack(labels, *extras))
    )
    pd.testing.assert_frame_equal(before, after)


def test_weights_act_like_copies():
    rare, common = votes(*["aa", "ab"] * 5), votes(*["bb", "tt", "bb"] * 5)
    common["prompt_id"] += 100
    weighted = analysis.agreement(stack(rare.assign(probability=0.5), common))
    copied = analysis.agreement(stack(rare, rare.assign(prompt_id=rare["prompt_id"] + 50), common))
    for measure in ("exact_agreement", "fleiss_kappa", "gwet_ac1", "cohen_kappa"):
        assert value(weighted, measure) == pytest.approx(value(copied, measure))
    assert value(weighted, "alpha") == pytest.approx(value(copied, "alpha"), abs=0.003)
    assert value(weighted, "head_to_head", rater="humans") == pytest.approx(0.5)


def test_slices(labels):
    tagged = labels.assign(topic=np.where(labels["prompt_id"] < 15, "code", "prose"))
    result = analysis.agreement(tagged, by=["topic"])
    alone = analysis.agreement(tagged.query("topic == 'code'"))
    assert value(result, "alpha", slice="topic=code") == pytest.approx(value(alone, "alpha"))
    assert value(result, "alpha", slice="confidence=5") > value(
        result, "alpha", slice="confidence=2"
    )
    with pytest.raises(analysis.TableError, match="The tags here: topic"):
        analysis.agreement(tagged, by=["level"])


def test_a_crowd_is_told_what_kappa_leaves_out():
    rng = np.random.default_rng(2)
    crowd = {f"w{i}": simulate.HONEST for i in range(500)}
    result = analysis.agreement(simulate.labels(rng, simulate.pairs(rng, 200), crowd, 5))
    kappas = result.estimates.query("measure == 'cohen_kappa'")
    assert 0 < len({*kappas["rater"], *kappas["subject"]}) <= 30
    assert says(result, "30 of 500 annotators")
    assert len(result.annotators) == 500


def test_variants_are_settled_but_not_estimated():
    result = analysis.agreement(stack(votes("aa"), votes("bb", variant_a="long")))
    assert len(result.consensus) == 2
    assert value(result, "head_to_head", rater="humans") == 1
    assert says(result, "1 pair with a variant")


@pytest.mark.parametrize("table", [pd.DataFrame(), votes("a", purpose="practice", expected="a")])
def test_nothing_to_measure(table):
    result = analysis.agreement(table)
    assert result.consensus.empty
    assert result.estimates["estimate"].isna().all()
    assert says(result, "no labels")


def test_importing_the_package_loads_no_slow_library():
    code = (
        "import sys, analysis; print({'scipy.stats', 'scipy.special', 'sklearn'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
