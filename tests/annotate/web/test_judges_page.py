"""The Judges page keeps pairs blind, sends them to people, and hands over the report."""

import pytest
from playwright.sync_api import expect

from annotate import Study
from annotate.services.audits import disagreements
from tests.support import drawn, sql


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    return Study.demo(tmp_path_factory.mktemp("judges") / "demo")


def cases(study, *, blind):
    results = study.results()
    return disagreements.of_study(results, study.audit(), blind=blind)


def test_a_case_is_on_the_pairs_pages_sides_and_named_only_once_settled(shown):
    assert not any(" is " in case.title for case in cases(shown, blind=True).values())
    named = {pair: case for pair, case in cases(shown, blind=False).items() if " is " in case.title}
    assert named
    results = shown.results()
    answers = results.responses.set_index("shown")["model"]
    for pair, case in named.items():
        (_, a), (_, b) = case.texts[-2:]
        assert a == shown.reader().texts(pair)["a"]["raw"]
        assert case.title.endswith(f"A is {answers[a]}, B is {answers[b]}")
        chosen = a if case.why.startswith("People chose A") else b
        about = results.pairs.loc[pair]
        assert answers[chosen] == about[f"model_{about['winner']}"]

    pair = next(iter(named))
    sql(shown, "UPDATE pair SET disputed = 'flagged' WHERE id = :pair", pair=pair)
    assert pair not in cases(shown, blind=True) | cases(shown, blind=False)

    sql(shown, "UPDATE pair SET disputed = NULL WHERE id = :pair", pair=pair)
    sql(shown, "INSERT INTO demand VALUES (:pair, 'sample', 1, 0)", pair=pair)
    assert " is " not in cases(shown, blind=False)[pair].title


def test_a_lead_reads_asks_for_more_sends_pairs_and_downloads(shown, serve, visit):
    server = serve(shown)
    page = visit(server.lead_link)
    drawn(page)
    page.goto(f"{server.url}/judges")
    expect(page.locator(".blocks .card").first).to_contain_text("Family bias: confirmed")

    page.get_by_text("People chose").first.click()
    assert "A is " not in page.content()
    page.get_by_role("button", name="Show model names").first.click()
    expect(page.get_by_text(", and B is ")).to_be_visible()
    assert "names shown" in set(shown.results().decisions["kind"])

    page.get_by_text("Regressions and the specification curve").click()
    expect(page.locator(".curve .dot").first).to_be_visible()
    drawn(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this report").click()
    assert "Specification curve" in download.value.path().read_text("utf-8")

    page.get_by_role("button", name="to the annotators").click()
    expect(page.get_by_text("Being hand-picked, these labels")).to_be_visible()
    assert "picked" in set(shown.results().decisions["kind"])
