import httpx
import pytest
from playwright.sync_api import expect

from annotate.model.errors import PairjuryError
from tests.support import FAMILIES, Card, Person, fill, load

TERMS = "We keep **your labels**."


def test_a_participant_consents_practises_resumes_and_gets_the_code(
    study, serve, visit, cli, tmp_path
):
    first, second, _ = FAMILIES
    practice = {"prompt_id": "zqid0", "model_a": first, "model_b": second, "expected": "b"}
    load(fill(study), [practice | {"purpose": "practice"}])
    server = serve(study)
    (tmp_path / "consent.md").write_text(TERMS)
    terms = ["--consent", "consent.md", "--code", "C0DE", "--people", 2, "--labels", 2]
    opened = cli("crowd", "open", *terms, "--study", study.folder, "--url", server.url)
    link = opened.out.splitlines()[-1] + "?PROLIFIC_PID=abc123&STUDY_ID=9"
    assert "your labels" in httpx.get(link, trust_env=False).text  # a link preview joins nobody
    assert study.table("payments").empty

    page = visit(link)
    page.get_by_role("button", name="I agree").click()
    card = Card(page)
    card.label()
    expect(page.get_by_text("Right.")).to_be_visible()
    card.press("Enter")
    card.label()
    assert "C0DE" not in page.locator(".card").text_content()
    page.goto(link)
    card.read()
    card.press("s", "1")
    card.label()
    expect(page.locator(".code")).to_contain_text("C0DE")

    expect(visit(link).get_by_text("has already started")).to_be_visible()
    [paid] = study.table("payments").to_dict("records")
    assert (paid["participant_id"], paid["labels"], paid["practice_accuracy"]) == ("abc123", 3, 1)


def test_an_id_gives_no_invited_account_and_the_places_run_out(any_study):
    lead = Person(fill(any_study), "lead", lead=True)
    token = any_study.open_crowd(TERMS, "C0DE", people=2, labels=2).rpartition("/")[2]
    joined = any_study.sign_in(any_study.join_crowd(token, "lead", "secret"))
    assert any_study.sign_in(any_study.join_crowd(token, "lead", "secret")) == joined
    assert (joined.lead, joined.id == lead.member.id) == (False, False)
    for participant, complaint in (("lead", "already started"), ("", "lacks"), ("<b>", "lacks")):
        with pytest.raises(PairjuryError, match=complaint):
            any_study.join_crowd(token, participant, "another")
    any_study.join_crowd(token, "second", "secret")
    with pytest.raises(PairjuryError, match="all the people"):
        any_study.join_crowd(token, "third", "secret")
    any_study.close_crowds()
    with pytest.raises(PairjuryError, match="closed"):
        any_study.crowd_consent(token, "third")
    returning = Person(any_study, "crowd:second")
    assert (returning.work(), returning.reply["code"]) == (2, "C0DE")


def test_erasing_leaves_the_labels_and_no_trace_of_the_name(any_study):
    person = Person(fill(any_study), "zqperson")
    person.work(3, note="Regards, zqperson")
    person.work(1, "skip", note="zqperson is tired")
    any_study.overrule("zqperson", "exclude", "zqperson asked to leave")
    alias = any_study.erase("zqperson")
    results = any_study.results()
    assert results.labels["annotator"].tolist() == [alias] * 3
    assert results.annotators["excluded"].item()
    assert any_study.sign_in(person.token) is None
    any_study.back_up()
    assert not any(b"zqperson" in file.read_bytes() for file in any_study.folder.iterdir())
