import itertools

import pandas as pd
import pytest

from annotate import Study
from annotate.model.errors import PairjuryError
from annotate.render.wording import pick
from tests.support import Person, answers, load

MODELS = ("m1", "m2", "m3", "m4")
FAMILIES = {"model": MODELS, "family": ["x", "x", "y", "z"]}


@pytest.fixture
def study(any_study):
    return any_study


def sampled(study):
    pairs = study.results().pairs
    return pairs[pairs["planned"] > 0].sort_values(["prompt_id", "model_a", "model_b"])


def test_strata_are_equal_and_prompts_even(study):
    load(study, answers(40, MODELS), FAMILIES)
    drawn = study.sample(80, by=["topic"])
    assert len(drawn.strata) == 8
    assert set(drawn.strata["drawn"]) == {10}
    assert set(drawn.strata["probability"]) == {10 / 20, 10 / 40}
    assert set(sampled(study)["prompt_id"].value_counts()) == {2}


def test_a_seed_gives_one_sample_whatever_the_order_of_the_file(tmp_path):
    def draw(name, rows, seed):
        study = Study.create(tmp_path / name)
        load(study, rows)
        study.sample(25, seed=seed)
        return sampled(study)[["prompt_id", "model_a", "model_b"]].to_numpy().tolist()

    rows = answers(20, MODELS)
    assert draw("a", rows, 1) == draw("b", rows[::-1], 1) != draw("c", rows, 2)


def test_later_draws_add_new_pairs_and_raise_every_chance(study):
    load(study, answers(20))
    study.sample(12, labels_per_pair=1)
    study.sample(18, labels_per_pair=1)
    assert Person(study, "p").work() == 30
    assert study.labels()["probability"].tolist() == pytest.approx([30 / 60] * 30)


def test_a_model_added_later_had_no_chance_in_the_first_draw(study):
    family = {"model": ["m1", "m2", "m3"], "family": ["x", "x", "x"]}
    load(study, answers(10, ("m1", "m2")), family)
    study.sample(5, labels_per_pair=1)
    load(study, answers(10, ("m3",)))
    study.sample(10, labels_per_pair=1)
    Person(study, "p").work()
    labels = study.labels()
    late = (labels[["model_a", "model_b"]] == "m3").any(axis=1)
    assert labels["probability"][late].to_numpy() == pytest.approx(10 / 25)
    assert labels["probability"][~late].to_numpy() == pytest.approx(1 - 0.5 * 15 / 25)


def test_it_says_what_ran_short(study):
    load(study, answers(10, MODELS), FAMILIES)
    drawn = study.sample(52)
    assert drawn.strata.loc[drawn.strata["short"], "stratum"].tolist() == ["x vs x", "y vs z"]
    assert "2 of 4 strata ran short" in drawn.notes[0]
    assert "you asked for 20 pairs and 8 were left" in study.sample(20).notes[0]
    with pytest.raises(PairjuryError, match="All 60 pairs"):
        study.sample(1)


def test_ready_made_pairs_are_the_only_ones_on_their_prompt(study):
    listed = {"prompt": "Why?", "model_a": ["m2", "m3"], "model_b": "m1", "response_b": "So."}
    load(study, pd.DataFrame(listed | {"response_a": ["Two.", "Three."]}))
    assert study.sample(10).pairs == 2


def test_there_must_be_texts_and_such_a_tag(study):
    load(study, [{"prompt_id": 1, "model_a": "m1", "model_b": "m2", "winner": "a"}])
    with pytest.raises(PairjuryError, match="no pairs to draw"):
        study.sample(1)
    load(study, answers())
    with pytest.raises(PairjuryError, match="tags: topic"):
        study.sample(1, by=["topik"])
    assert sampled(study).empty


@pytest.mark.parametrize(("annotators", "doubled"), [(1, 0), (2, 120), (5, 250), (20, 600)])
def test_the_economical_design_doubles_what_screening_needs(study, annotators, doubled):
    load(study, answers(200))
    drawn = study.sample(600, design="economical", annotators=annotators)
    assert (sampled(study)["planned"] == 2).sum() == doubled
    assert ("still short" in drawn.notes[-1]) == (annotators == 20)


def test_drawing_more_changes_no_result_until_those_pairs_are_labelled(study):
    rows = answers(110, ("m1", "m2"))
    rare = rows["prompt_id"].str[4:].astype(int) < 10
    best = rows["model"] == rare.map({True: "m1", False: "m2"})
    load(study, rows.assign(topic=rare, response="Of quality " + best.astype(int).astype(str)))

    def win_rate():
        estimates = study.results().agreement().estimates
        return pick(estimates, "win_rate", rater="humans", subject="m2")["estimate"].item()

    person = Person(study, "p")
    study.sample(20, by=["topic"], labels_per_pair=1)
    person.work()
    study.sample(90, by=["topic"], labels_per_pair=1)
    for labels in (0, 30, 60):
        person.work(labels)
        assert win_rate() == pytest.approx(100 / 110)
    assert set(study.labels()["probability"]) == {1}


def test_a_hand_picked_pair_that_is_drawn_later_keeps_its_labels_as_sample_labels(study):
    names = itertools.permutations(answers(1)["model"], 2)
    flips = [{"model_a": a, "model_b": b} for a, b in names]
    load(study, answers(1), pd.DataFrame(flips).assign(prompt_id="zqid0", judge="j", winner="a"))
    study.pick(labels_per_pair=1)
    assert Person(study, "p").work() == 3
    study.sample(3, labels_per_pair=2)
    assert (Person(study, "q").work(), Person(study, "r").work()) == (3, 0)
    assert study.labels()["purpose"].tolist() == ["sample"] * 6
