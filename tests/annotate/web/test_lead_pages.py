"""Every lead's page, on studies of awkward shapes."""

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from analysis import simulate
from annotate import Study
from tests.support import FAMILIES, Person, fill, load, token_for

PAGES = ("Overview", "Agreement", "Annotators", "Pairs", "Judges", "Export")
STEPS = ("1 · Files", "2 · Families", "3 · Instructions", "4 · Rules", "5 · Sample", "6 · People")


def script(study, member, title):
    import streamlit as st

    from annotate.web.lead import navigation
    from annotate.web.lead.context import Lead

    pages = {name: st.Page(print, title=name, url_path=name) for name in navigation._PAGES}
    st.navigation(list(pages.values()))
    navigation._PAGES[title](Lead(study, member, "who", pages))


def draw(study, title, **state):
    member = study.sign_in(token_for(study, "lead", lead=True))
    app = AppTest.from_function(script, args=(study, member, title), default_timeout=120)
    for name, value in (state | {"arrived": True}).items():
        app.session_state[name] = value
    return checked(app.run())


def checked(app):
    assert not app.exception
    return app


def words(app):
    return " ".join(element.proto.body for element in app.get("html"))


def votes(winners):
    return [
        {"prompt_id": p, "model_a": "x", "model_b": "y", "annotator": f"r{r}", "winner": winner}
        for p, row in enumerate(winners)
        for r, winner in enumerate(row)
    ]


def one_annotator(study):
    Person(fill(study), "only").work(5)


def crowd(study):
    rng = np.random.default_rng(0)
    load(
        study,
        simulate.labels(
            rng, simulate.pairs(rng, 200), {f"r{n}": simulate.HONEST for n in range(500)}, 3
        ),
    )


SHAPES = {
    "empty": (lambda study: None, "cannot be measured"),
    "unlabelled": (fill, "cannot be measured"),
    "one annotator": (one_annotator, "have a second person label"),
    "all the same": (lambda study: load(study, votes(["aa"] * 11)), "100.0%"),
    "one dissent": (lambda study: load(study, votes(["aa"] * 10 + ["ab"])), "Gwet&#x27;s AC1 is"),
    "500 annotators": (crowd, "Agreement beyond chance is"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_page_draws(study, shape):
    build, expected = SHAPES[shape]
    build(study)
    shown = {title: words(draw(study, title)) for title in PAGES}
    shown |= {step: words(draw(study, "Set-up", step=step)) for step in STEPS}
    assert expected in shown["Agreement"]
    assert not [title for title, text in shown.items() if "nan" in text.split() or "&lt;NA" in text]


@pytest.fixture(scope="module")
def demo_study(tmp_path_factory):
    return Study.demo(tmp_path_factory.mktemp("demo"))


def test_the_demo_fills_the_pages(demo_study):
    assert "heron-2" in words(draw(demo_study, "Overview"))
    assert "Family bias: confirmed" in words(draw(demo_study, "Judges"))
    assert "Excluded. Their votes correlate" in words(draw(demo_study, "Annotators"))


def test_a_page_is_never_stale(study):
    person = Person(fill(study), "p")
    person.work(2)
    app = draw(study, "Annotators")
    assert "0 excluded" in words(app)
    assert 'data-name="Labels">2</td>' in words(app)
    Person(Study.open(study.folder), "p").work(1)
    assert 'data-name="Labels">3</td>' in words(checked(app.run()))
    app.radio[0].set_value("exclude")
    assert "Give a reason" in words(checked(app.button[0].click().run()))
    app.text_input[0].set_value("Was a test account.")
    assert "1 excluded" in words(checked(app.button[0].click().run()))


def test_pairs_are_searched_and_read_without_names_until_they_are_asked_for(study):
    fill(study, labels_per_pair=2)
    Person(study, "p").work(1, note="100% sure")
    app = draw(study, "Pairs")
    for search, count in (("", "18 pairs"), ("question 3", "3 pairs"), ("%", "1 pair")):
        assert count in words(checked(app.text_input[0].set_value(search).run()))
    assert "100% sure" in words(app)
    assert not any(model in words(app) + app.dataframe[0].value.to_csv() for model in FAMILIES)
    assert "A is zq" in words(checked(app.button[0].click().run()))
    assert study.results().decisions["kind"].iloc[-1] == "names shown"
