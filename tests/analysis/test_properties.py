import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import analysis
from analysis import simulate
from analysis.humans.consensus import METHODS
from tests.analysis.helpers import TEAM, swapped

seeds = st.integers(0, 2**32)
few = settings(max_examples=2)
MODELS = [f"model-{i}" for i in range(4)]


def study(seed):
    rng = np.random.default_rng(seed)
    world = simulate.pairs(rng, 30)
    labels = simulate.labels(rng, world, TEAM).sample(frac=0.9, random_state=rng)
    judgments = simulate.judgments(rng, world).sample(frac=0.9, random_state=rng)
    return rng, judgments, labels, simulate.responses(rng, world)


def results(judgments, labels, responses, models=None):
    models = simulate.families() if models is None else models
    audit = analysis.audit(judgments, labels, responses, models)
    return pd.concat([analysis.agreement(labels).estimates, audit.estimates]), audit.findings


@few
@given(seeds)
def test_row_order_changes_nothing(seed):
    rng, *tables = study(seed)
    shuffled = [table.sample(frac=1, random_state=rng) for table in tables]
    for before, after in zip(results(*tables), results(*shuffled), strict=True):
        pd.testing.assert_frame_equal(before, after, check_exact=True)


@few
@given(seeds)
def test_swapping_sides_changes_only_the_first_slot_rate(seed):
    rng, judgments, labels, responses = study(seed)
    before, found = results(judgments, labels, responses)
    turned = swapped(judgments), swapped(labels, rng.random(len(labels)) < 0.5)
    after, found_after = results(*turned, responses)
    assert list(found["finding"]) == list(found_after["finding"])
    slot = (before["measure"] == "first_slot_rate").to_numpy()
    pd.testing.assert_frame_equal(before[~slot], after[~slot])
    assert np.allclose(list(before["estimate"][slot] + after["estimate"][slot]), 1)


@few
@given(seeds, st.permutations(MODELS))
def test_renaming_models_changes_no_headline(seed, names):
    _, *tables = study(seed)
    renaming = dict(zip(MODELS, names, strict=True))
    renamed = (table.replace(renaming) for table in (*tables, simulate.families()))
    (before, found), (after, found_after) = results(*tables), results(*renamed)
    named = ["alpha", "alpha_ordinal", "cohen_kappa", "fleiss_kappa", "gwet_ac1"]
    named += ["commonest_label_match", "commonest_label_gap", "human_kappa", "judge_kappa"]
    named += ["head_to_head", "ranking_gap"]
    before, after = (
        rows[~rows["measure"].isin(named)].sort_values(list(rows.columns[:4]), ignore_index=True)
        for rows in (before.replace(renaming), after)
    )
    pd.testing.assert_frame_equal(before, after)
    assert list(found["finding"]) == list(found_after["finding"])


rows = st.fixed_dictionaries(
    {
        "prompt_id": st.integers(0, 3),
        "model_a": st.sampled_from("xy"),
        "model_b": st.sampled_from("wz"),
        "variant_a": st.sampled_from([None, None, None, "long"]),
        "winner": st.sampled_from(["a", "b", "tie"]),
        "annotator": st.sampled_from([None, "p", "q"]),
        "judge": st.sampled_from("xyz"),
        "purpose": st.sampled_from(["sample", "sample", *analysis.tables.PURPOSES]),
        "probability": st.sampled_from([None, 0.3]),
        "order_known": st.sampled_from([True, True, False]),
        "score_a": st.sampled_from([None, 3]),
        "score_b": st.sampled_from([None, 7]),
        "response_a": st.sampled_from([None, "", "An answer of more than five words."]),
        "confidence": st.sampled_from([None, 2]),
        "ruling": st.sampled_from([None, None, "exclude"]),
    }
)


@settings(max_examples=8)
@given(st.lists(rows, min_size=1, max_size=12), st.sampled_from(METHODS), st.booleans())
def test_any_small_table_gives_numbers_or_reasons(records, method, failed):
    labels = pd.DataFrame(records).assign(topic=lambda t: t["prompt_id"] % 2)
    judgments = labels.assign(winner="error") if failed else labels
    responses = labels[["prompt_id"]].merge(pd.Series([*"wxyz"], name="model"), how="cross")
    responses = responses.assign(correct=responses.index % 3 == 0, words=responses.index % 5)
    models = pd.DataFrame({"model": [*"wxyz"], "family": [*"ffgh"], "lineage": "l"})
    options = {"method": method, "by": ["topic"], "thorough": True, "recognitions": judgments}
    audit = analysis.audit(judgments, labels, responses, models[int(failed) :], **options)
    assert analysis.gate(audit, models.assign(revision="1")).reasons
    assert analysis.contested(judgments, responses)["why"].all()
    layers = analysis.layered(judgments, analysis.consensus(labels), responses, models)
    assert list(layers["winner"].isna()) == list(layers["source"] == "none")
    for result in (
        analysis.agreement(labels, method=method, by=["topic"]),
        audit,
    ):
        found = result.estimates
        assert np.isfinite(found["estimate"].dropna().to_numpy(float)).all()
        assert (found["note"][found["low"].isna()] != "").all()
        assert not found.duplicated(["measure", "rater", "subject", "slice"]).any()
