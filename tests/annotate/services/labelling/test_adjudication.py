import json

import pytest

from tests.support import Person, better, fill, quality, sql, token_for


@pytest.fixture
def study(any_study):
    return any_study


@pytest.fixture
def disputed(study):
    """Three pairs, each with one vote for the better answer and one for a tie."""
    fill(study, 1, labels_per_pair=2)
    Person(study, "careful").work(note="The number is higher.")
    Person(study, "unsure").work(choice="tie")
    study.review()
    return study


def adjudicator(study, name):
    person = Person(study, name, lead=True, desk="adjudicate")
    person.send()
    return person


def test_the_votes_show_only_after_the_first_verdict_and_on_its_sides(disputed):
    lead = adjudicator(disputed, "lead")
    [pair] = lead.hand
    assert "higher" not in json.dumps(lead.reply)
    assert lead.send(lead.entry(pair, final=True))["refused"]
    reveal = lead.send(lead.entry(pair))["reveals"][pair]
    assert [vote["choice"] for vote in reveal["votes"]] == [reveal["given"]["choice"], "tie"]
    assert not any(word in json.dumps(lead.reply) for word in ("zq", "careful", "unsure"))
    assert set(disputed.consensus()["status"]) == {"unresolved"}

    lead.send(lead.entry(pair, final=True))
    [settled] = disputed.consensus().query("status == 'adjudicated'").to_dict("records")
    texts = disputed.responses().set_index("model")["response"]
    assert settled["winner"] == better(texts[settled["model_a"]], texts[settled["model_b"]])
    assert quality(texts[settled["winner_model"]]) > 0


def test_a_change_needs_a_reason_and_the_history_stays(disputed):
    lead = adjudicator(disputed, "lead")
    [pair] = lead.hand
    lead.send(lead.entry(pair, "a"))
    assert lead.send(lead.entry(pair, "tie", final=True))["refused"]
    lead.send(lead.entry(pair, "tie", final=True, note="They are right."))
    history = disputed.results().history.query("annotator == 'lead'")
    assert history[["purpose", "winner"]].to_numpy().tolist() == [
        ["first look", "a"],
        ["adjudication", "tie"],
    ]


def test_a_discarded_pair_leaves_the_results(disputed):
    lead = adjudicator(disputed, "lead")
    lead.send(lead.entry(lead.hand[0], "discard", note="Cut off."))
    assert len(disputed.consensus()) == 2
    assert (disputed.results().pairs["status"] == "discarded").sum() == 1


def test_two_adjudicators_never_hold_one_pair(disputed):
    leads = [adjudicator(disputed, name) for name in "wxyz"]
    pairs = [lead.pairs[lead.hand[0]] for lead in leads[:3]]
    assert len({frozenset((pair["a"]["raw"], pair["b"]["raw"])) for pair in pairs}) == 3
    assert leads[3].reply["state"] == "waiting"


def test_nobody_gets_a_pair_they_labelled_while_another_lead_could(disputed):
    token_for(disputed, "other", lead=True)
    lead = adjudicator(disputed, "careful")
    assert lead.reply["state"] == "waiting"
    disputed.revoke("other")
    assert lead.send()["state"] == "open"


def test_nor_one_whose_names_they_had_shown(disputed):
    token_for(disputed, "other", lead=True)
    lead = Person(disputed, "lead", lead=True, desk="adjudicate")
    for pair in disputed.results().pairs.index:
        assert len(set(disputed.acting_as(lead.member).reader().show_names(pair))) == 2
    assert lead.send()["state"] == "waiting"
    assert (
        disputed.results().decisions.query("kind == 'names shown'")["lead"].tolist() == ["lead"] * 3
    )


def test_flagged_and_unsure_pairs_are_queued_and_clear_ones_are_not(study):
    fill(study, 1, labels_per_pair=1)
    person = Person(study, "p")
    person.work(1, "flag", note="It names its model.")
    person.work(1, confidence=2)
    person.work(1, confidence=3)
    study.review()
    assert adjudicator(study, "lead").reply["left"] == 2


def test_a_lead_who_was_away_does_not_undo_the_ruling_of_another(disputed):
    away = adjudicator(disputed, "away")
    [pair] = away.hand
    away.send(away.entry(pair))
    sql(disputed, "UPDATE assignment SET expires = 0 WHERE id = :id", id=pair)
    other = adjudicator(disputed, "other")
    other.send(other.entry(other.hand[0], "discard", note="Cut off."))
    assert away.send(away.entry(pair, final=True))["refused"]
    assert len(disputed.consensus()) == 2


def test_a_skipped_pair_returns_last_and_a_discard_can_be_undone(disputed):
    lead = adjudicator(disputed, "lead")
    [skipped] = lead.hand
    lead.send(lead.entry(skipped, "skip", note="Later."))
    assert lead.send(opening=True)["hand"] != [skipped]
    assert lead.work(choice="discard", note="A slip.") == 3
    assert disputed.consensus().empty
    disputed.acting_as(lead.member).send_to_adjudication(disputed.results().pairs.index[0])
    disputed.review()
    [pair] = lead.send(opening=True)["hand"]
    lead.send(lead.entry(pair), lead.entry(pair, final=True))
    assert disputed.consensus()["status"].tolist() == ["adjudicated"]


def test_a_lead_labels_no_pair_whose_names_they_had_shown(study):
    lead = Person(fill(study, 1), "lead", lead=True)
    lead.send()
    study.acting_as(lead.member).reader().show_names(study.results().pairs.index[0])
    assert (lead.work(), lead.reply["state"]) == (2, "finished")
