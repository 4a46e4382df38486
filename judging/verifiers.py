"""Check an answer against a reference. An answer is only ever read, never run."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import product
from math import isclose, isnan
from typing import Any

import jsonschema
import regex
from referencing import Registry
from referencing.exceptions import Unresolvable

from judging import conclusions, numerals

# A user's pattern can backtrack for years, and unlike `regex`, `re` cannot be stopped.
PATTERN_SECONDS = 2.0

_FENCED = re.compile(r"```(?:json)?[ \t]*\r?\n(.*?)```", re.S | re.I)

Check = Callable[[str], bool | None]  # None where it cannot tell


@lru_cache(maxsize=256)
def verifier(kind: str, reference: str, tolerance: float = 0.0) -> Check:
    """It, or the check that it returns, raises ValueError where the reference is unusable."""
    check = VERIFIERS[kind](reference, tolerance)

    def limited(answer: str) -> bool | None:
        try:
            return check(answer)
        except TimeoutError:
            raise ValueError(f"its pattern takes over {PATTERN_SECONDS:g} s on an answer") from None

    return limited


def _exact(reference: str, _: float) -> Check:
    return lambda answer: answer.strip() == reference.strip()


def _numeric(reference: str, tolerance: float) -> Check:
    text = numerals.plain(reference).strip()
    found = numerals.numbers(text)
    if not found or (found[0].start, found[0].end) != (0, len(text)) or isnan(found[0].value):
        raise ValueError("it is not a number")
    wanted = found[0]

    def near(one: float, other: float) -> bool:
        return isclose(one, other, abs_tol=tolerance)

    def check(answer: str) -> bool | None:
        if (given := conclusions.final_number(answer)) is None:
            return None
        if near(given.value, wanted.value):
            return True
        readings = product([given.value, *given.others], [wanted.value, *wanted.others])
        return None if any(near(*reading) for reading in readings) else False

    return check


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
