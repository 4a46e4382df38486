import json

import pytest

from judging.verifiers import verifier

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
