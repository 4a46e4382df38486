"""JSON and JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from analysis.columns import SHOWN_PROBLEMS, TableError
from annotate.formats import cells, limits
from annotate.formats.cells import Sheet
from annotate.formats.json_text import Number

_JSON = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=lambda _: None)


def is_lines(head: str, *, named: bool) -> bool:
    """Whether the text starts like one object a line, and not like one document."""
    first, _, rest = head.strip().partition("\n")
    opens = first.startswith("{") and first.rstrip() != "{"
    return opens and (named or rest.lstrip().startswith("{"))


def lines(text: Iterable[str]) -> Sheet:
    problems = []

    def records() -> Iterator[tuple[int, cells.Record]]:
        for number, line in enumerate(text, 1):
            if line.isspace():
                continue
            try:
                yield number, _object(_parsed(line.rstrip(), number), "line", number)
            except TableError as error:
                problems.append(str(error))
                if len(problems) == SHOWN_PROBLEMS:
                    return

    rows = cells.gathered(records(), "line")
    if problems:
        raise TableError(" ".join(problems))
    return Sheet(rows, "JSON Lines")


def document(text: str) -> Sheet:
    try:
        found = _parsed(text, 1)
    except _MoreFollowsError:
        # Not splitlines(): JSON strings may hold U+2028 and its like unescaped.
        return lines(f"{line}\n" for line in text.split("\n"))
    notes = []
    if isinstance(found, dict):
        lists = [k for k, v in found.items() if isinstance(v, list) and v and type(v[0]) is dict]
        if len(lists) == 1 and lists[0] in ("data", "rows", "records", "items", *_only(found)):
            notes, found = [f"Read the list under {lists[0]!r:.60}."], found[lists[0]]
        else:
            found = _records(found)
    records = ((n, _object(record, "item", n)) for n, record in enumerate(found, 1))
    return Sheet(cells.gathered(records, "item"), "JSON", notes)


class _MoreFollowsError(TableError):
    """A whole object on the first line, with more after it."""


def _only(found: dict[str, Any]) -> list[str]:
    """The keys of an object that is a wrapper, since it names no model as a row would."""
    row = {"model", "model_a", "model_id", "question_id", "annotations", "prompt"} & set(found)
    return [] if row else list(found)


def _records(found: dict[str, Any]) -> list[Any]:
    """The layouts that pandas and Hugging Face write, or else a single row."""
    parts = found.values()
    if all(isinstance(part, dict) for part in parts):
        if all(map(str.isdigit, found)):
            return list(parts)
        limits.check_shape(len({row for column in parts for row in column}), len(found))
        return pd.DataFrame(found, dtype=object).to_dict("records")
    if all(isinstance(part, list) for part in parts):
        with suppress(ValueError, TypeError):
            if found.keys() - {"index"} == {"columns", "data"}:
                return [dict(zip(found["columns"], row, strict=True)) for row in found["data"]]
            if any(isinstance(cell, str) for part in parts for cell in part[:1]):
                return [dict(zip(found, row, strict=True)) for row in zip(*parts, strict=True)]
    return [found]


def _object(record: Any, unit: str, number: int) -> cells.Record:
    if not isinstance(record, dict):
        raise TableError(f"{unit} {number} must be an object, with a key for each column.")
    return record


def _parsed(text: str, line: int) -> Any:
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        more = error.msg == "Extra data" and "\n" not in text[: error.pos].strip()
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        raise (_MoreFollowsError if more else TableError)(
            f"{place} is not valid JSON: {problem}."
        ) from None
    except RecursionError:
        raise TableError(
            f"line {line} is nested more than {limits.DEPTH} levels deep. Flatten it."
        ) from None
