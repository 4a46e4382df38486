import json
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from analysis import orientation
from tests.support import FAMILIES, Person, answers, fill, load, sql


@pytest.fixture
def study(any_study):
    return any_study


def expire(study):
    sql(study, "UPDATE assignment SET expires = 0 WHERE expires IS NOT NULL")


def per_pair(study):
    labels = orientation.oriented(study.labels())
    return labels.groupby(["prompt_id", "model_a", "model_b"])["annotator"]


def test_people_working_at_once_give_each_pair_its_labels(study):
    fill(study, 10, labels_per_pair=3)
    team = [Person(study, f"p{n}") for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(Person.work, team))
    assert set(per_pair(study).nunique()) == {3}
    assert len(study.labels()) == 90
    assert {person.send()["state"] for person in team} == {"finished"}


def test_taking_turns_gives_no_pair_a_label_too_many(study):
    fill(study, 10, labels_per_pair=2)
    team = [Person(study, f"p{n}") for n in range(5)]
    while sum(person.work(1) for person in team):
        pass
    assert set(per_pair(study).size()) == set(per_pair(study).nunique()) == {2}
    assert len(study.labels()) == 60


def test_each_family_is_on_the_left_equally_often_and_orders_differ(study):
    fill(study, 20, labels_per_pair=2)
    for name in "pq":
        Person(study, name).work()
    labels = study.labels()
    assert set(labels.groupby(["annotator", "model_a", "model_b"]).size()) <= {9, 10, 11}
    swaps = orientation.oriented(labels).groupby(["annotator", "model_a", "model_b"])["swapped"]
    assert any(list(turns[::2]) != list(~turns[1::2]) for _, turns in swaps)  # not in strict turns
    orders = labels.groupby("annotator")["prompt_id"].agg(list)
    assert orders["p"] != orders["q"]


def test_prefetching_starves_nobody(study):
    fill(study, 2, labels_per_pair=1)
    first, second = Person(study, "first"), Person(study, "second")
    assert len(first.send()["hand"]) == 6
    on_screen = first.hand[0]
    assert second.work() == 5
    assert second.reply["state"] == "waiting"
    assert first.send()["hand"] == [on_screen]


def test_the_pairs_of_someone_who_left_return_and_their_late_label_is_kept(study):
    fill(study, 1, labels_per_pair=1)
    gone, other = Person(study, "gone"), Person(study, "other")
    late = gone.entry(gone.send()["hand"][0])
    expire(study)
    assert other.work() == 3
    assert gone.send(late)["refused"] == []
    assert study.labels()["annotator"].value_counts().to_dict() == {"other": 3, "gone": 1}


def test_a_late_label_frees_whoever_held_the_pair_meanwhile(study):
    fill(study, 1, labels_per_pair=1)
    gone, other = Person(study, "gone"), Person(study, "other")
    late = gone.entry(gone.send()["hand"][0])
    expire(study)
    other.send()
    gone.send(late)
    other.work()
    gone.work()
    assert len(study.labels()) == 3


def test_coming_back_keeps_the_pair_on_screen(study):
    person = Person(fill(study, 20), "p")
    showing = person.send()["hand"][0]
    expire(study)
    assert person.send(showing=showing)["hand"][0] == showing


def test_revoking_returns_the_hand_and_ends_the_link(study):
    fill(study, 1, labels_per_pair=1)
    gone = Person(study, "gone")
    gone.work(1)
    study.revoke("gone")
    assert study.sign_in(gone.token) is None
    assert Person(study, "other").work() == 2
    assert len(study.labels()) == 3
    assert all(gone.token.encode() not in file.read_bytes() for file in study.folder.iterdir())


def test_a_resend_adds_nothing_and_a_change_is_a_new_row(study):
    person = Person(fill(study), "p")
    first = person.entry(person.send()["hand"][0], "a")
    change = person.entry(first["assignment"], "tie", note="on second thoughts")
    person.send(first, first)
    person.send(first, change)
    person.send(first)
    assert study.results().history["winner"].tolist() == ["a", "tie"]
    assert study.labels()[["winner", "note"]].to_numpy().tolist() == [["tie", change["note"]]]
    assert [entry["choice"] for entry in person.send(opening=True)["history"]] == ["tie"]


def test_a_skipped_pair_goes_to_someone_else(study):
    fill(study, 1, labels_per_pair=1)
    person = Person(study, "p")
    assert person.work(choice="skip", note="not my field") == 3
    assert person.reply["state"] == "finished"
    assert study.progress().counts["skipped"] == 3
    assert Person(study, "q").work() == 3


def test_a_bad_or_foreign_entry_is_refused_and_holds_up_no_other(study):
    fill(study)
    mine, theirs = Person(study, "mine"), Person(study, "theirs")
    hand = mine.send()["hand"]
    bad = [
        theirs.entry(theirs.send()["hand"][0]),
        mine.entry(hand[0], confidence=6),
        mine.entry(hand[1], "flag"),
        mine.entry(hand[2], "discard", note="only for leads"),
    ]
    reply = mine.send(*bad, mine.entry(hand[3]), showing=theirs.hand[0])
    assert set(reply["refused"]) == {entry["key"] for entry in bad}
    assert theirs.hand[0] not in json.dumps(reply)
    assert len(study.labels()) == 1


def test_a_conversation_shows_roles_and_no_names(study):
    name = next(iter(FAMILIES))
    messages = [
        {"role": "user", "content": "Who are you?"},
        {"role": name, "content": "I am Claude, made by Anthropic.", "model": name},
        {"role": "user", "content": [{"type": "text", "text": "Sure?"}]},
    ]
    rows = answers(1)
    load(study, rows.assign(prompt_id="chat", prompt=pd.Series([messages] * len(rows))))
    person = Person(fill(study, 1, pairs=6), "p")
    sent = json.dumps(person.send())
    turns = next(pair["prompt"] for pair in person.pairs.values() if len(pair["prompt"]) > 1)
    assert [turn["role"] for turn in turns] == ["User", "Assistant", "User"]
    assert turns[2]["raw"] == "Sure?"
    assert not any(word in sent for word in (name, "Claude", "Anthropic"))
