"""Sheets with a column per annotator or per model, and columns that only look like them."""

import re
from collections.abc import Mapping

import pandas as pd

from analysis import columns
from analysis.columns import TableError
from annotate.formats import names, values, verdicts
from annotate.formats.cells import Sheet
from annotate.formats.verdicts import SKIP, options

_WORDS = "response|output|answer|completion"
_PER_MODEL = re.compile(rf"(?:{_WORDS})[\W_]+(.+)|(.+?)[\W_]+(?:{_WORDS})", re.I)
_FACTS = (
    "time|timestamp|date|ms|seconds|latency|duration|tokens?|len|length|words|chars|count|cost|id"
    "|score|rating|quality|type|format|status|language|key|ref|reference|gold|golden|correct"
    "|expected|ideal|target|true|truth"
)
_NO_MODEL = re.compile(rf"^(?:{_FACTS})(?:[\W_]|$)|[\W_](?:{_FACTS})$", re.I)
_PER_PERSON = re.compile(r"(?:annotator|rater|worker|labell?er|coder|human|vote|label)_?\d+")
_NO_PERSON = re.compile(
    "gold|truth|major|consensus|final|judge|llm|gpt|claude|gemini|llama|model|pred|auto|order|side"
    "|position|overall|help|harm|safe|fluen|coheren|accura|quality|relevan|correct|style|honest"
    "|base|^task_|^ref|control|candidate|target|lose|lost|reject|wors|first|second|shown|longer"
    "|shorter"
)


def per_annotator(
    sheet: Sheet, chosen: list[str] | None, headers: Mapping[str, str], meanings: Mapping[str, str]
) -> None:
    rows = sheet.rows
    other = [n for n in rows.columns if n not in names.OURS and not names.ORDER.fullmatch(n)]
    numbered = [name for name in other if _PER_PERSON.fullmatch(name)]
    voted = [n for n in other if n in numbered or verdicts.holds_verdicts(rows, n, meanings)]
    if not chosen and {"winner", "expected"} & set(rows.columns):
        return _unread(sheet, voted)
    # 1 and 2 may be someone's votes, or a level of difficulty.
    coded = [n for n in other if n not in (*voted, *names.ROW_IDS) and _holds_codes(rows, n)]
    if chosen or not voted:
        _unread(sheet, [name for name in voted + coded if name not in (chosen or [])])
    if not chosen:
        named = {"annotator", "judge"} & set(rows.columns)
        if not voted:
            return None
        if coded or any(map(_NO_PERSON.search, voted)) or (named and len(voted) > 1):
            voted += coded
            likely = [name for name in voted if not _NO_PERSON.search(name)] or voted
            raise TableError(
                f"the columns {', '.join(voted):.300} hold verdicts. Say which are the votes to "
                f"read, such as {options((n, 'winner') for n in likely[: 1 if named else 20])} "
                "(--map THEIRS=skip leaves one out)."
            )
        if named or (len(voted) == 1 and not numbered):
            sheet.rows = rows.rename(columns={voted[0]: "winner"})
            return sheet.notes.append(f"Read {voted[0]} as winner.")
        chosen = voted
    _stack(sheet, {name: headers[name] for name in chosen}, "annotator", "winner")
    return sheet.leave_out(columns.name(sheet.rows, "winner").isna(), "empty cells among the votes")


def model_of(header: str) -> str | None:
    """Whose answers a column holds: `wren_output` says, and `output_tokens` does not."""
    found = _PER_MODEL.fullmatch(header)
    return None if not found or _NO_MODEL.search(model := found[1] or found[2]) else model


def per_model(sheet: Sheet, chosen: list[str] | None, headers: Mapping[str, str]) -> None:
    rows = sheet.rows
    models = {name: model for name in rows.columns if (model := model_of(headers.get(name, name)))}
    if chosen:
        models = {name: models.get(name, headers[name]) for name in chosen}
    elif len(models) < 2 or {"model", "response"} & set(rows.columns):
        return
    other = [name for name in rows.columns if name not in names.OURS and name not in models]
    meanings = dict.fromkeys(map(verdicts.key, models.values()), SKIP)
    _unread(sheet, [name for name in other if verdicts.holds_verdicts(rows, name, meanings)])
    if facts := [name for name in other if _PER_MODEL.fullmatch(name)]:
        sheet.notes.append(f"Not read as a model's answers: {', '.join(facts):.300}.")
    _stack(sheet, models, "model", "response")
    sheet.leave_out(sheet.rows["response"].isna(), "missing cells among the answers")


def _holds_codes(rows: pd.DataFrame, name: str) -> bool:
    if rows[name].dtype == object:
        return False
    given = columns.name(rows, name).dropna()
    return bool(len(given) and given.str.fullmatch(r"(?:-1|[012])(?:[.,]0)?").all())


def _unread(sheet: Sheet, voted: list[str]) -> None:
    if voted:
        sheet.notes.append(
            f"Not read as votes, though they may be: {', '.join(voted):.300}. Votes need model_a "
            "and model_b, and --map THEIRS=winner for each column"
            + (", with --map winner=skip." if "winner" in sheet.rows else ".")
        )


def _stack(sheet: Sheet, owners: Mapping[str, str], owner: str, value: str) -> None:
    rows = sheet.rows
    if clash := {owner, value} & set(rows.columns) - set(owners):
        raise TableError(f"it also has a column {min(clash)}. Add --map {min(clash)}=skip.")
    rest, places = rows.drop(columns=list(owners)), rows.index.astype("str")
    parts = [
        rest.assign(**{owner: who})
        .assign(**{value: rows[name]})
        .set_axis(places + f", column {name}")
        for name, who in owners.items()
    ]
    sheet.rows = values.with_texts(pd.concat(parts))
    sheet.notes.append(f"Read a column per {owner}: {', '.join(owners.values()):.300}.")
