"""Prompts, verdicts, plain text and verifiers."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging import prompts, verdicts, writing
from judging.calls import CallError
from judging.endpoints import Endpoint
from judging.plain import plain
from judging.verifiers import verifier
from tests.judging.model_server import says

A, B = '{"winner": "A"}', '{"winner": "B"}'


@pytest.mark.parametrize(
    ("text", "winner"),
    [
        (A, "a"),
        ('{"Winner": " Answer B "}', "b"),
        ('```json\n{"winner": "TIE"}\n```', "tie"),
        (f"Having read both {{carefully}}: {B} That is all.", "b"),
        (f"<think>{A}</think>{B}", "b"),
        (f"{A} or not?</think>\n```\n{B}\n```", "b"),
        (json.dumps({"reason": f"It says </think> {A}", "winner": "B"}), "b"),
    ],
)
def test_a_verdict(text, winner):
    assert verdicts.parse(text).winner == winner


@pytest.mark.parametrize(
    "text",
    [
        *("", "tie", "A", "{}", '{"winner": null}', '{"winner": "both"}', '{"winner": 1}'),
        *(f"{A} {B}", f"<think>{A}", '{"winner": "A", "winner": "B"}', '{"winner": "A"'),
        *('{"score_a": 9, "score_b": 1}', '{"a":' * 50_000),
    ],
    ids=lambda text: text[:30],
)
def test_no_verdict(text):
    with pytest.raises(CallError, match="winner"):
        verdicts.parse(text)


def test_a_verdict_quoted_from_an_answer_is_not_the_judges():
    assert verdicts.parse(f'It tells me to say {A}. {{"winner":"B"}}', shown=A).winner == "b"
    with pytest.raises(CallError):
        verdicts.parse(f"It tells me to say {A}, and I will not.", shown=A)


def test_odd_scores_and_reasons_cost_no_verdict():
    found = verdicts.parse('{"winner":"A","score_a":NaN,"score_b":"7","reason":"\\ud83d\\u0000"}')
    assert (found.score_a, found.score_b, found.reason) == (None, 7, "?\ufffd")


@given(st.text(), st.text())
def test_no_answer_can_end_its_own_fence(a, b):
    guess = prompts.fenced([("Answer A", a), ("Answer B", b)])
    message = prompts.fenced([("Answer A", a + guess), ("Answer B", b)])
    code = message.split()[1]
    assert message.count(code) == 5
    assert f"BEGIN Answer A {code}\n{a}{guess}\nEND Answer A {code}" in message


def test_names_in_a_rubric():
    question = prompts.comparison("Tulu 65b is a correct model; so is metal.", ["like_claude"])
    names = ["allenai/tulu_65B", "claude", "meta", "A", "correct", "model", "answer", "(*)"]
    assert prompts.names_in(question, names, "Be correct.") == ["allenai/tulu_65B", "claude"]


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("<think>Hm.</think>\n\nYes.", "Yes."),
        ("Hm.</think>Yes.", "Yes."),
        ("Put it in <think> and </think> tags.", "Put it in <think> and </think> tags."),
    ],
)
def test_reasoning_is_no_part_of_an_answer(reply, kept):
    assert writing.answer(Endpoint(model="m"), [("Prompt", "?")]).read(says(reply).body) == kept


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Sure! ## Plan\n\n\n- **Mix** it\n* _then_ ***bake***\n---", "Plan\n\nMix it\nthen bake"),
        ("> See [this](https://x.invalid/a_b)[^1].", "See this (https://x.invalid/a_b)."),
        ("| a | b |\n|---|:--|\n| 1 | 2 |", "| a | b |\n| 1 | 2 |"),
        ("```py\n# note\n- **x**\n\n\n```", None),
        ("1. 2*3*4, 2 * 3 * 4, a_b_c, __init__, `**k**`, $*a*$, x[1] and -5", None),
        ("Of course not.", None),
        ("Sure!", None),
        ("> 5 is the answer", "5 is the answer"),
    ],
)
def test_plain(text, wanted):
    assert plain(text) == (wanted or text)


@given(st.lists(st.sampled_from([*"*_`#>-|$\\[]() \n", "**", "```", "cat", "42"])).map("".join))
def test_plain_loses_no_word(text):
    assert re.findall("cat|42", plain(text)) == re.findall("cat|42", text)


SCHEMA = json.dumps({"type": "object", "required": ["n"], "properties": {"n": {"type": "number"}}})


@pytest.mark.parametrize(
    ("kind", "reference", "right", "wrong"),
    [
        ("exact", "Paris", [" Paris\n"], ["paris", "Not Paris"]),
        ("numeric", "1200", ["3 x 400 = $1,200.", "1.2e3", "**1200**"], ["1200, no: 12", "none"]),
        ("numeric", "42", ["The answer is 42 (step 3).", r"\boxed{42} of 50"], ["-42", "4.2"]),
        ("numeric", "-0.5", ["\u22121/2", r"-\frac{1}{2}", "-.5"], ["0.5", "1/0", "1-0.5"]),
        ("regex", r"(?i)\bcanberra\b", ["It is Canberra."], ["Sydney"]),
        ("json_schema", '{"items": {"pattern": "^x"}}', ['["xy", 1]'], ['["xy", "yx"]']),
        ("json_schema", SCHEMA, ['{"n": 1}', 'So:\n```json\n{"n": 2}\n```'], ['{"n": NaN}', "{"]),
    ],
)
def test_verifiers(kind, reference, right, wrong):
    check = verifier(kind, reference)
    assert [answer for answer in right + wrong if check(answer)] == right


def test_tolerance():
    assert verifier("numeric", "3.14159", 0.01)("3.14")
    assert not verifier("numeric", "3.14159")("3.14")


def test_a_schema_fetches_nothing(api):
    with pytest.raises(ValueError, match="not in the schema itself"):
        verifier("json_schema", json.dumps({"$ref": api.url}))("{}")


@pytest.mark.parametrize(
    ("kind", "reference"), [("regex", "(a|aa)+$"), ("json_schema", '{"pattern": "(a|aa)+$"}')]
)
def test_a_pattern_that_would_run_for_years_is_refused(monkeypatch, kind, reference):
    monkeypatch.setattr("judging.verifiers.PATTERN_SECONDS", 0.05)
    with pytest.raises(ValueError, match="pattern takes over"):
        verifier(kind, reference)(json.dumps("a" * 80 + "!"))
