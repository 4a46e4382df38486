"""Check an answer against a reference. An answer is only ever read, never run."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from math import isclose
from typing import Any

import jsonschema
import regex
from referencing import Registry
from referencing.exceptions import Unresolvable

# A user's pattern can backtrack for years, and unlike `regex`, `re` cannot be stopped.
PATTERN_SECONDS = 2.0

_DECIMAL = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_NUMBER = re.compile(rf"(?<![\w.^])(-?(?:{_DECIMAL})(?:[eE][-+]?\d+)?)(?:/(\d+))?")
_FRACTION = re.compile(r"\\d?frac\{(\d+)\}\{(\d+)\}")
_FINAL = re.compile(r"\\boxed\{|####|\banswer(?: is|:)", re.I)
_FENCED = re.compile(r"```(?:json)?[ \t]*\r?\n(.*?)```", re.S | re.I)

Check = Callable[[str], bool]


@lru_cache(maxsize=256)
def verifier(kind: str, reference: str, tolerance: float = 0.0) -> Check:
    """It, or the check that it returns, raises ValueError where the reference is unusable."""
    check = VERIFIERS[kind](reference, tolerance)

    def limited(answer: str) -> bool:
        try:
            return check(answer)
        except TimeoutError:
            raise ValueError(f"its pattern takes over {PATTERN_SECONDS:g} s on an answer") from None

    return limited


def _exact(reference: str, _: float) -> Check:
    return lambda answer: answer.strip() == reference.strip()


def _numeric(reference: str, tolerance: float) -> Check:
    """The first number after the last mark of a final answer, or else the last number."""
    if not _NUMBER.fullmatch(_figures(reference).strip()) or not (found := _numbers(reference)):
        raise ValueError("it is not a number")

    def check(answer: str) -> bool:
        *before, final = _FINAL.split(answer)
        marked = _numbers(final.lstrip().partition("\n")[0])[:1] if before else []
        given = marked or _numbers(answer)
        return bool(given) and isclose(given[-1], found[0], abs_tol=tolerance)

    return check


def _figures(text: str) -> str:
    text = text.replace("\u2212", "-").replace("{,}", ",").replace("-$", "-")
    return _FRACTION.sub(r"\1/\2", text)


def _numbers(text: str) -> list[float]:
    return [
        float(top.replace(",", "")) / float(bottom or 1)
        for top, bottom in _NUMBER.findall(_figures(text))
        if float(bottom or 1)
    ]


def _regex(reference: str, _: float) -> Check:
    try:
        pattern = regex.compile(reference)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"it is not a regular expression: {error}") from None
    return lambda answer: bool(pattern.search(answer, timeout=PATTERN_SECONDS))


def _json_schema(reference: str, _: float) -> Check:
    try:
        schema = json.loads(reference)
        kind = jsonschema.validators.validator_for(schema)
        kind.check_schema(schema)
    except (ValueError, TypeError, RecursionError, jsonschema.SchemaError) as error:
        raise ValueError(f"it is not a JSON schema: {getattr(error, 'message', error)}") from None
    kind = jsonschema.validators.extend(kind, {"pattern": _pattern})  # type: ignore[no-untyped-call]
    # With a registry of its own, the validator fetches no address that a $ref names.
    validator = kind(schema, registry=Registry())

    def check(answer: str) -> bool:
        fenced = _FENCED.findall(answer)
        for text in [answer, *fenced[: len(fenced) == 1]]:
            try:
                return bool(validator.is_valid(json.loads(text, parse_constant=_not_json)))
            except Unresolvable as error:
                raise ValueError(f"its $ref {error.ref} is not in the schema itself") from None
            except ValueError, RecursionError:
                continue
        return False

    return check


def _pattern(_: Any, pattern: str, value: Any, __: Any) -> Iterator[jsonschema.ValidationError]:
    if isinstance(value, str) and not regex.search(pattern, value, timeout=PATTERN_SECONDS):
        yield jsonschema.ValidationError(f"no match for {pattern}")


def _not_json(constant: str) -> Any:
    raise ValueError(constant)


VERIFIERS = {"exact": _exact, "numeric": _numeric, "regex": _regex, "json_schema": _json_schema}
