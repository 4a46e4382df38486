"""The lead's page of runs."""

import re

from tests.annotate.services.runs.support import configure
from tests.annotate.web.test_lead_pages import checked, draw, words
from tests.judging.conftest import api  # noqa: F401
from tests.judging.model_server import fairly, says
from tests.support import Person, better, fill, load


def test_before_any_run_and_with_imported_verdicts(study):
    assert "No judge has run" in words(draw(study, "Runs"))
    row = {"prompt_id": "1", "model_a": "x", "model_b": "y", "judge": "<j>", "winner": "garbage"}
    load(study, [row])
    assert "&lt;j&gt; gave no verdict: garbage" in words(draw(study, "Runs"))


def test_a_verdict_stands_on_the_readers_sides_beside_the_humans(study, api, cli):  # noqa: F811
    Person(fill(study, 1, pairs=2), "ann").work()
    configure(study, api)
    api.reply = lambda request: fairly(request) if request.number else says("<b>No.</b>")
    cli("judge", "--study", study.folder)
    [about] = study.reader().runs().to_dict("records")
    calls = study.reader().calls(about, failures=False, prompt="")
    labelled = 0
    for call in calls.dropna(subset="winner").to_dict("records"):
        page = words(draw(study, "Runs", call=call["item"]))
        texts = study.reader().texts(call["pair_id"])
        side = better(texts["a"]["raw"], texts["b"]["raw"]).upper()
        assert f"judy chose Answer {side} below" in page
        assert re.search(rf">{side}</td><td[^>]*>{7 if call['winner'] == 'a' else 4}<", page)
        assert (f'ann</td><td class="short" data-name="Verdict">{side}<' in page) != (
            "Nobody has labelled" in page
        )
        assert "zqalpha" not in page
        labelled += "ann</td>" in page
    assert labelled in (3, 4)
    failures = words(checked(draw(study, "Runs").toggle[0].set_value(True).run()))
    assert "gave no verdict: unparseable" in failures
    assert "<b>No." not in failures


def test_a_generators_calls(study, api, cli):  # noqa: F811
    configure(fill(study, 1), api)
    api.reply = lambda _: says("It beg", "length")
    cli("probe", "length", "--writer", "judy", "--study", study.folder, code=1)
    assert draw(study, "Runs").expander[-1].label == "Attempt 1: cut off"
