import json
import random

import pytest

from annotate.model.errors import PairjuryError
from annotate.web import upkeep
from tests.support import Person, fill, until


@pytest.fixture
def study(any_study):
    return any_study


@pytest.fixture
def careless(study):
    """Two careful people have labelled all 45 pairs, and a third has guessed on 40."""
    fill(study, 15)
    for name in ("p", "q"):
        Person(study, name).work()
    person, coin = Person(study, "careless"), random.Random(0)
    person.work(40, lambda *_: "a" if coin.random() < 0.97 else "b")
    return person


def wanted(study):
    return study.progress().counts["labels_wanted"]


def test_excluding_returns_the_pairs_deletes_nothing_and_can_be_undone(study, careless):
    assert wanted(study) == 5
    study.review()
    assert (wanted(study), careless.send()["state"]) == (45, "stopped")
    assert len(study.labels()) == 130
    assert set(study.consensus()["status"]) == {"unanimous"}

    with pytest.raises(PairjuryError, match="reason"):
        study.overrule("careless", "keep", " ")
    study.overrule("careless", "keep", "Left-handed mouse.")
    assert (wanted(study), careless.send()["state"]) == (5, "open")
    assert any("A lead kept careless" in note for note in study.results().agreement().notes)

    study.overrule("careless", "rules", "No, it was not that.")
    assert Person(study, "r").work() == 45
    assert study.results().decisions.query("kind == 'ruling'")["value"].tolist() == [
        "keep",
        "rules",
    ]


def test_the_rules_apply_with_no_lead_looking(study, careless):
    with upkeep.keeping_up(study, every=0.5):
        until(lambda: careless.send()["state"] == "stopped", 60)


def test_an_even_split_draws_one_more_label_which_stays_out_of_agreement(study):
    fill(study, 1, labels_per_pair=2)
    Person(study, "p").work()
    Person(study, "q").work(1, "tie")
    Person(study, "q").work()
    alpha = study.results().agreement().estimates.iloc[0]["estimate"]
    study.configure(consensus={"tiebreak": True})
    study.review()
    assert (Person(study, "r").work(), Person(study, "s").work()) == (1, 0)
    assert study.labels()["purpose"].iloc[-1] == "tiebreak"
    assert sorted(study.consensus()["status"]) == ["plurality", "unanimous", "unanimous"]
    assert study.results().agreement().estimates.iloc[0]["estimate"] == alpha


def test_pairs_that_nobody_here_can_finish_ask_for_a_person_or_an_adjudicator(study, cli):
    fill(study, 1)
    Person(study, "p").work()
    Person(study, "q").work(choice="tie")
    third = Person(study, "r")
    third.work()
    assert json.loads(cli("status", "--json", "--study", study.folder).out)["step"] == "export"
    study.overrule("r", "exclude", "A test account.")
    state = study.progress()
    assert (state.step, state.counts["to_adjudicate"]) == ("recruit", 3)
    Person(study, "s")
    study.review()
    state = study.progress()
    assert (state.step, state.counts["to_adjudicate"]) == ("label", 0)


def test_status_sees_the_last_labels(study, cli):
    fill(study, 1, labels_per_pair=2)
    Person(study, "p").work()
    Person(study, "q").work(choice="tie")
    assert "Adjudicate" in cli("status", "--study", study.folder).out
