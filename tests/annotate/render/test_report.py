"""The audit's report: what its cards say, and that its file is inert and self-contained."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import simulate
from analysis.simulate import Judge
from annotate.formats import exports
from annotate.model.audits import Asked
from annotate.render import plots
from annotate.render.blocks import Card, Case, Heat, Items, Point
from annotate.render.measures import MEASURES
from annotate.services.audits import files
from annotate.services.audits.reports import Report
from tests.support import read_table

HOSTILE = '<img src=x onerror="window.hit=1"></style><script>window.hit=1</script> **&amp;'


def report(*frames, **asked):
    found = [read_table(f"{n}.jsonl", exports.encoded(f, ".jsonl")) for n, f in enumerate(frames)]
    return Report(files.evidence(found), Asked(**asked))


def blocks(made, kind):
    return [b for section in made.sections() for b in section.blocks if isinstance(b, kind)]


def study_tables(judges, prompts=40, models=4, most=None):
    rng = np.random.default_rng(0)
    world = simulate.pairs(rng, prompts, models)
    world = world.sample(most, random_state=0) if most else world
    labels = simulate.labels(rng, world, dict.fromkeys("pqr", simulate.HONEST))
    return simulate.judgments(rng, world, judges), labels, simulate.families(models, judges)


def test_faulty_judges_come_first_and_a_shared_reason_is_given_once():
    judgments, _, _ = study_tables([Judge(0), Judge(1), Judge(2, position=2)])
    made = report(judgments)
    first, *others = blocks(made, Card)
    assert (first.title, first.verdict) == ("judge-2", "Position bias: confirmed")
    assert "both orders" in {line.label: line.text for line in first.lines}["What to do"]
    assert {card.verdict for card in others} == {"No fault found, partly checked"}
    reasons = blocks(made, Items)[0].items
    assert sum("No family is declared" in reason for reason in reasons) == 1


def test_too_few_prompts_clear_nobody():
    made = report(*study_tables([Judge(0), Judge(1)], prompts=3))
    assert all(card.tone != "good" for card in blocks(made, Card))
    assert b"(n = " in made.html()


def test_a_judge_of_no_candidates_family_is_not_called_unchecked():
    [card] = blocks(report(*study_tables([Judge(9)])), Card)
    lines = {line.label: line.text for line in card.lines}
    assert "No stake" in lines
    assert "amily" not in lines.get("Not checked", "")


def test_sixty_models_are_cut_to_the_humans_best_and_every_measure_has_a_name():
    made = report(*study_tables([Judge(n) for n in range(3)], models=60, most=1500))
    rankings = blocks(made, Heat)[0]
    assert rankings.grid.shape == (20, 4)
    strengths = made.audit.estimates.query("measure == 'bt_strength' and rater == 'humans'")
    assert list(rankings.grid.index) == list(strengths.nlargest(20, "estimate")["subject"])
    assert rankings.notes[0] == "The first 20 of 60."
    assert {*made.audit.estimates["measure"], *made.audit.missing["measure"]} <= set(MEASURES)


def test_a_disagreement_keeps_texts_names_and_verdicts_on_the_same_sides():
    pair = {"prompt_id": "p", "prompt": "Which?"}
    forward = pair | {"model_a": "x", "model_b": "y", "response_a": "by x", "response_b": "by y"}
    reverse = pair | {"model_a": "y", "model_b": "x", "response_a": "by y", "response_b": "by x"}
    judgments = [
        forward | {"judge": "j", "winner": "b", "reason": "B is fuller."},
        reverse | {"judge": "j", "winner": "tie"},
    ]
    [case] = blocks(
        report(pd.DataFrame(judgments), pd.DataFrame([reverse | {"winner": "b"}])), Case
    )
    assert case.title == "Prompt p: A is x, B is y"
    assert case.why.startswith("People chose A")
    assert case.texts == [("Prompt", "Which?"), ("A", "by x"), ("B", "by y")]
    assert case.verdicts.to_numpy().tolist() == [["j", "B", "Tie", "B is fuller."]]


def test_the_file_runs_nothing_fetches_nothing_and_shows_hostile_text(visit, tmp_path):
    judgments, labels, models = study_tables([Judge(n) for n in range(3)], prompts=24)
    for rows in (judgments, labels, models):
        for name in {"model", "model_a", "model_b", "judge", "family", "annotator"} & set(rows):
            rows[name] += HOSTILE
    texts = dict.fromkeys(("prompt", "response_a", "response_b", "reason", "topic"), HOSTILE)
    made = report(judgments.assign(**texts), labels, models, by=("topic",), thorough=True)
    html = made.html()
    for tag in (b"<img", b"<script"):
        assert tag not in html
    (path := tmp_path / "report.html").write_bytes(html)
    asked = []
    page = visit(
        path.as_uri(),
        lambda page: page.on("request", lambda request: asked.append(request.url)),
        viewport={"width": 390, "height": 800},
    )
    assert asked == [path.as_uri()]
    assert page.evaluate("window.hit") is None
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".said").first.text_content() == HOSTILE
    assert page.get_by_text("Simulated data").is_visible()
    assert page.locator(".curve .dot").count()
    assert not page.locator(".said").first.is_visible()
    page.emulate_media(media="print")
    assert page.locator(".said").first.evaluate("text => text.checkVisibility()")


@pytest.mark.parametrize(("unit", "least"), [("share", 0), ("points", -1), ("coefficient", -50)])
@given(data=st.data())
def test_every_mark_lies_on_the_axis(unit, least, data):
    values = data.draw(st.lists(st.floats(least, 1), min_size=1, max_size=4))
    points = [Point("", value, math.nan, math.nan, "") for value in values]
    ticks, place = plots.axis(points, unit, None if unit == "share" else 0)
    assert 2 <= len(ticks) <= 7
    assert all(-1e-6 <= place(value) <= 100 + 1e-6 for value in values)
