"""Texts, numbers and dates as people's programs save them."""

from contextlib import suppress
from typing import Any

import pandas as pd

from analysis import columns
from analysis.columns import TableError
from annotate.formats import conversations
from annotate.formats.json_text import as_json
from annotate.formats.names import TEXTS

LISTS = "A list in a cell must be JSON: Parquet and JSON Lines keep lists whole."
_NUMBERS = ("confidence", "seconds", "probability", "score_a", "score_b", "repeat", "words")
_NOTHING = ["NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "#N/A", "-"]
_NAMED_MONTH = r"(?:\d\d?[ -][A-Za-z]{3,9},?[ -]|[A-Za-z]{3,9} \d\d?, )\d{4}(?:,? [\d:. APM]+)?"
_PYTHON_CHAT = r"\[\{'(?:role|content|from)': "
_DAY = r"\d\d?[./-]\d\d?[./-]\d{4}(?:\D.*)?"


def with_texts(rows: pd.DataFrame) -> pd.DataFrame:
    """Prompts and answers as text, where they came as lists of messages or other JSON."""
    for name in {"prompt", *TEXTS} & set(rows.columns):
        if rows[name].dtype == object:
            spell = _prompt if name == "prompt" else _answer
            rows = rows.assign(**{name: rows[name].map(spell, na_action="ignore").astype("str")})
        elif len(said := rows[name].dropna()) and said.str.match(_PYTHON_CHAT).all():
            raise TableError(f"{name} holds messages in Python's notation. {LISTS}")
    return rows


def standard(rows: pd.DataFrame, *, decimal_commas: bool) -> pd.DataFrame:
    """Numbers with a decimal point, and times year first."""
    rows = rows.copy(deep=False)
    for name in {*_NUMBERS, "time", "correct"} & set(rows.columns):
        given = columns.name(rows, name)
        given = given.mask(given.isin(_NOTHING))
        rows[name] = _time(given) if name == "time" else _number(given, decimal_commas)
    for name in {"prompt_id", "turn", "annotator", "run"} & set(rows.columns):
        # pandas writes whole numbers so once their column has had a gap.
        if (
            rows[name].dtype != object
            and rows[name].dropna().str.fullmatch(r"(?:\d+(?:\.0)?)?").all()
        ):
            rows[name] = rows[name].str.removesuffix(".0")
    return rows


def _prompt(cell: Any) -> str:
    if isinstance(cell, list) and cell:
        if all(isinstance(turn, str) for turn in cell):
            return conversations.questions(cell)
        with suppress(LookupError, AttributeError):
            return conversations.prompt(conversations.messages(cell))
    return _json(cell)


def _answer(cell: Any) -> str:
    if not isinstance(cell, str):
        with suppress(LookupError, AttributeError, TypeError):
            said = conversations.messages(cell if isinstance(cell, list) else [cell])
            if answers := [m.text for m in said if m.role == "assistant"]:
                return conversations.replies(answers)
    return _json(cell)


def _json(cell: Any) -> str:
    return cell if isinstance(cell, str) else as_json(cell)


def _number(given: pd.Series[str], decimal_commas: bool) -> pd.Series[str]:
    """1,234 is a decimal only beside semicolons, or beside a number such as 1,5."""
    commas = given.str.fullmatch(r"-?\d+,\d+(?:[eE][-+]?\d+)?")
    thousands = r"-?[1-9]\d{0,2}[.,]\d{3}"
    if not (commas & (decimal_commas | ~given.str.fullmatch(thousands))).any():
        return given
    columns.refuse(
        given,
        ~commas & given.str.fullmatch(thousands),
        f"{given.name} has decimal commas, so this point could mark thousands. Write it without.",
    )
    return given.mask(commas, given.str.replace(",", "."))


def _time(given: pd.Series[str]) -> pd.Series[str]:
    """Day first or month first, where the column allows only one of them."""
    given = given.str.replace(r"^(\d{9,10}),", r"\1.", regex=True)
    given = given.str.replace(r"^(\d{10})(\d{3})$", r"\1.\2", regex=True)
    given = _rewritten(given, given[given.str.fullmatch(_NAMED_MONTH)], day_first=True)
    local = given[given.str.fullmatch(_DAY)]
    if local.empty:
        return given
    parts = local.str.extract(r"(\d+)\D(\d+)").astype(int)
    day_first = bool((parts[0] > 12).any() or local.str.match(r"\d+\.").all())
    unclear = day_first == (parts[1] > 12).any()
    columns.refuse(
        local,
        (parts[0] != parts[1]) & unclear,
        "the day or the month could come first. Write times like 2026-03-01 14:30, or let the "
        "order of the rows decide with --map time=skip",
    )
    return _rewritten(given, local, day_first=day_first)


def _rewritten(given: pd.Series[str], local: pd.Series[str], *, day_first: bool) -> pd.Series[str]:
    read = pd.to_datetime(local, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    return read.dt.strftime("%Y-%m-%dT%H:%M:%S.%f").reindex(given.index).fillna(given)
