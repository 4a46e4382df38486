"""Contested pairs go to people, and their labels change no estimate."""

import itertools

import pandas as pd

from tests.support import FAMILIES, Person, answers, load

PROMPTS = 14


def judged(study, contested=range(7), texts=True):
    """A judge that picks the first answer on the contested prompts, and is steady elsewhere."""
    rows = [
        {"prompt_id": f"zqid{p}", "model_a": a, "model_b": b, "judge": "j"}
        | {"winner": "a" if p in contested or a < b else "b"}
        for p in range(PROMPTS)
        for a, b in itertools.permutations(FAMILIES, 2)
    ]
    load(study, *[answers(PROMPTS)] * texts, rows)
    return study


def pick(study, pairs=50, labels=None, **options):
    return study.pick(pairs, labels_per_pair=labels, **options).pairs


def test_contested_pairs_reach_annotators_once_without_any_sample(any_study):
    study = judged(any_study)
    before = study.version()
    assert len(pick(study, dry_run=True)) == 21
    assert study.version() == before
    assert Person(study, "early").work() == 0

    assert len(pick(study, 5, 2)) == 5
    assert study.version() != before
    assert [Person(study, name).work() for name in "abc"] == [5, 5, 0]
    labels = study.labels()
    assert set(labels["purpose"]) == {"picked"}
    assert set(labels["prompt_id"]) <= {f"zqid{p}" for p in range(7)}
    assert len(pick(study)) == 16
    assert pick(study).empty


def test_picked_labels_settle_pairs_and_move_no_estimate(study):
    judged(study).sample(20, labels_per_pair=1)
    assert Person(study, "first").work() == 20
    before = study.results()
    estimates = study.audit().estimates, before.agreement().estimates
    layered = before.layered["source"].value_counts()

    chosen = pick(study, labels=3)
    assert 0 < len(chosen) < 21
    done = sum(Person(study, name).work(choice="tie") for name in "abc")
    assert done == chosen["labels"].sum()
    after = study.results()
    pd.testing.assert_frame_equal(study.audit().estimates, estimates[0])
    pd.testing.assert_frame_equal(after.agreement().estimates, estimates[1])
    assert after.layered["source"].value_counts()["humans"] > layered["humans"]


def test_pairs_without_texts_or_with_labels_are_not_sent(study):
    judged(study, texts=False)
    assert pick(study).empty
    assert "lacks its texts" in study.pick().summary
    load(study, answers(PROMPTS))
    a, b, _ = FAMILIES
    vote = {"prompt_id": "zqid0", "model_a": a, "model_b": b, "winner": "a"}
    load(study, [vote])
    assert len(pick(study)) == 20
