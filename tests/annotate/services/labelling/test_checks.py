import pytest

from annotate.model.errors import PairjuryError
from tests.support import FAMILIES, Person, answers, better, fill, load, sql

FIRST, SECOND, _ = FAMILIES


@pytest.fixture
def study(any_study):
    return any_study


def known(prompts, purpose):
    """The second model's answer is the better one, except on every third prompt."""
    return [
        {"prompt_id": f"zqid{p}", "model_a": SECOND, "model_b": FIRST, "purpose": purpose}
        | {"expected": "b" if p % 3 == 2 else "a", "explanation": "Its number is higher."}
        for p in prompts
    ]


def worse(a, b):
    return better(b, a)


def test_checks_come_at_their_rate_look_like_any_pair_and_enter_no_estimate(study):
    load(study, answers(30), known(range(12), "gold"))
    study.configure(quality={"gold_rate": 0.1, "repeat_rate": 0.1})
    study.sample(60, labels_per_pair=1)
    person = Person(study, "p")
    left = [person.send(count=True)["left"]]
    while person.hand:
        reply = person.send(person.entry(person.hand[0]), showing=person.hand[0], count=True)
        assert reply["reveals"] == {}
        left.append(reply["left"])
    assert left == list(range(72, -1, -1))
    assert {(pair["kind"], *pair) for pair in person.pairs.values()} == {
        ("pair", "kind", "prompt", "a", "b")
    }
    labels = study.labels()
    assert labels["purpose"].value_counts().to_dict() == {"sample": 60, "gold": 6, "repeat": 6}
    sides = {
        p: set(map(tuple, rows[["prompt_id", "model_a", "model_b"]].to_numpy()))
        for p, rows in labels.groupby("purpose")
    }
    assert {(p, b, a) for p, a, b in sides["repeat"]} <= sides["sample"]
    found = study.results().agreement()
    assert found.consensus[["votes_a", "votes_b"]].sum().sum() == len(found.consensus) == 60
    assert found.annotators[["gold_accuracy", "self_consistency"]].to_numpy().tolist() == [[1, 1]]


def test_practice_explains_after_the_answer_and_has_a_pass_mark(study):
    load(study, answers(6), known(range(3), "practice"))
    study.sample(5)
    good, poor = Person(study, "good"), Person(study, "poor")
    first = good.send()["hand"][0]
    assert "higher" not in str(good.reply)
    reveal = good.send(good.entry(first), showing=first)["reveals"][first]
    assert reveal["expected"] == reveal["given"]["choice"]
    assert reveal["explanation"] == "Its number is higher."
    assert good.work() == 2 + 5

    assert poor.work(choice=worse) == 3
    poor.send(*(poor.entry(seen) for seen in poor.pairs))  # a second try does not count
    assert poor.reply["state"] == "not passed"
    assert study.held_back() == {"poor": (0, 3)}
    study.waive_practice("poor")
    assert poor.work() == 5


def test_a_promoted_pair_keeps_its_labels_and_checks_only_newcomers(study):
    fill(study, 10, labels_per_pair=2, pairs=10)
    old = Person(study, "old")
    old.work()
    with pytest.raises(PairjuryError, match="all agree"):
        study.promote({study.results().pairs.index[0]: None}, "gold")
    Person(study, "older").work()
    before = study.consensus()
    study.promote(dict.fromkeys(study.results().clearest()), "gold")
    assert study.consensus().equals(before)
    study.sample(20, labels_per_pair=2)
    assert (old.work(), Person(study, "new").work()) == (20, 22)


def test_a_practice_pair_retired_while_on_screen_holds_nobody_up(study):
    load(study, answers(6), known(range(1), "practice"), known(range(1, 2), "practice"))
    study.sample(5)
    person = Person(study, "p")
    on_screen = person.send()["hand"][0]
    pair = sql(study, "SELECT pair_id FROM assignment WHERE id = :id", id=on_screen)[0][0]
    study.retire(pair)
    person.send(person.entry(on_screen, worse))
    assert person.work() == 1 + 5


@pytest.mark.parametrize(("verdict", "checks_left"), [(better, 1), (worse, 0)])
def test_a_key_that_the_adjudicator_contradicts_stops_counting(study, verdict, checks_left):
    load(study, answers(6), known(range(1), "gold"))
    study.sample(5)
    Person(study, "p").work()
    lead = Person(study, "lead", lead=True, desk="adjudicate")
    study.acting_as(lead.member).send_to_adjudication(
        study.results().pairs["gold"].dropna().index.item()
    )
    [pair] = lead.send()["hand"]
    lead.send(lead.entry(pair, verdict), lead.entry(pair, verdict, final=True))
    people = study.results().annotators.set_index("annotator")
    assert people["gold_checks"]["p"] == study.results().pairs["gold"].count() == checks_left
