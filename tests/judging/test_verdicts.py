import json

import pytest

from judging import verdicts
from judging.calls import CallError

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
