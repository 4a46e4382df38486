"""The ways in which people write who won. A number is never one of them."""

import re
import shlex
from collections.abc import Iterable, Mapping

import pandas as pd

from analysis import columns, tables
from annotate.formats.cells import Sheet

SIDES = ("a", "b", "tie")
SKIP = "skip"

_THING = "(?:model|response|answer|output|assistant|option|system) ?"
_BETTER = "(?: (?:is )?(?:(?:slightly|much|clearly|significantly) )?better| wins| ?vote)?"
_SPELLINGS = {
    "a": rf"(?:(?:{_THING})?a|{_THING}1|left|first){_BETTER}|a ?>>? ?b|b ?<<? ?a",
    "b": rf"(?:(?:{_THING})?b|{_THING}2|right|second){_BETTER}|b ?>>? ?a|a ?<<? ?b",
    "tie": r"tied?(?: ?\((?:both ?bad|both ?good|inconsistent)\))?|draw|equal|same|neither|both"
    r"|both ?(?:are )?(?:bad|good)(?: vote)?|tievote|equally (?:good|bad)|no preference"
    r"|about the same|a ?= ?b|b ?= ?a|c",  # C is MT-Bench's
}
_NUMBER = r"[-+]?[\d.,]+|true|false"
_FAILURE = r".*(?:err|fail|invalid|garbage|refus|timeout|pars).*|none|null|nan|n/a|blank"


def key(value: str) -> str:
    """What two spellings of one value share."""
    value = re.sub(r"^(-?\d+)[.,]0+$", r"\1", value.strip().lower())
    return re.sub(r"(?<=\w)[\s_-]+", " ", value) or "blank"


def side(value: str) -> str | None:
    word = key(value).strip("[]")
    return next((s for s, spelling in _SPELLINGS.items() if re.fullmatch(spelling, word)), None)


def holds_verdicts(rows: pd.DataFrame, name: str, meanings: Mapping[str, str]) -> bool:
    """Most is enough: someone with a typing error among their votes must not pass for a tag."""
    if rows[name].dtype == object:
        return False
    given = columns.name(rows, name)
    a, b = _models_named(rows, given)
    counts = given[~(a | b)].str[:60].value_counts().head(50)
    if {"c", "d"} <= {key(str(value)) for value in counts.index}:  # options of a question
        return False
    votes = sum(n for v, n in counts.items() if key(str(v)) in meanings or side(str(v)))
    return bool(votes + (a | b).sum() > given.count() / 2)


def _models_named(rows: pd.DataFrame, given: pd.Series[str]) -> list[pd.Series[bool]]:
    lower = given.str.lower()
    return [lower == columns.name(rows, f"model_{s}").str.lower() for s in "ab"]


def settle(sheet: Sheet, name: str, meanings: Mapping[str, str]) -> None:
    """Write a column of verdicts as a, b and tie. `meanings` are the user's, by `key`."""
    rows = sheet.rows
    given = columns.name(rows, name).fillna("")
    values = given.unique()
    keys = given.map({value: key(value) for value in values}).astype("str")
    spelled = given.map({value: side(value) for value in values}).astype("str")
    lower = given.str.lower()
    # A bare C may be a model, and from a person a slip or a third option.
    models = (columns.name(rows, f"model_{s}") for s in "ab")
    if "judge" not in rows or any(model.isin(["c", "C"]).any() for model in models):
        spelled = spelled.mask(lower == "c")
    a, b = _models_named(rows, given)
    named = pd.Series("a", rows.index, dtype="str").where(a, "b").where(a != b)
    # A model may be called model_1 or first, and then its name is meant. Our own words stay sides.
    found = spelled.where(lower.isin(SIDES), named.fillna(spelled))
    if (clash := named.notna() & (found != named)).any():
        sheet.notes.append(f"Read {given[clash].iloc[0]!r} in {name} as a side, not as a model.")
    found = keys.map(meanings).astype("str").fillna(found)
    if name == "winner":
        _check(given, keys, found, judged="judge" in rows)
    sheet.rows = rows.assign(**{name: found.fillna(given)})
    sheet.leave_out(found == SKIP, f"rows whose {name} is mapped to skip")


def options(pairs: Iterable[tuple[str, str]]) -> str:
    return " ".join(f"--map {shlex.quote(f'{theirs}={ours}')}" for theirs, ours in pairs)


def _check(
    given: pd.Series[str], keys: pd.Series[str], found: pd.Series[str], *, judged: bool
) -> None:
    unknown = found.isna() & (keys != tables.DISCARD)
    numbers = unknown & keys.str.fullmatch(_NUMBER)
    if numbers.any():
        values = sorted(keys[numbers].unique())[:9]
        usual = {"1": "a", "2": "b"} if "2" in values else {"0": "a", "1": "b"}
        example = options((value, usual.get(value, "tie")) for value in values)
        columns.refuse(
            given,
            numbers,
            f"a winner of {', '.join(values)} could mean either side. Say what each means (a, b, "
            f"tie or skip), for example {example}",
        )
    if judged:  # a judge may fail now and then; one that is never understood has its own words
        unknown &= ~keys.str.fullmatch(_FAILURE) & (not found.isin(["a", "b"]).any())
    if unknown.any():
        columns.refuse(
            given,
            unknown,
            "winner must be a, b, tie or the name of the winning model. Correct it, or say what "
            f"it means (a, b, tie or skip), for example "
            f"{options([(keys[unknown].iloc[0][:60], SKIP)])}",
        )
