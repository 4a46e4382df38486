"""Bring a sheet's columns into the shape of one of our tables, and say what was done."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis import columns
from analysis.columns import TableError
from annotate.formats import authors, kinds, names, tools, values, verdicts, wide
from annotate.formats.cells import Sheet
from annotate.formats.names import column_name, squashed
from annotate.formats.tools.harnesses import BASELINE
from annotate.formats.verdicts import SKIP, options

# Columns that only an export of results has together.
_RESULTS = (
    "votes_a",
    "judge_winner",
    "human_winner",
    "source judges judge_score",
    "rule_status peer_agreement",
    "minutes last_label",
    "work outcome served_model",
    "lead kind subject",
)


@dataclass(frozen=True)
class Remapping:
    """What --map asked for."""

    given: Mapping[str, str]

    @property
    def meanings(self) -> dict[str, str]:
        wanted = {verdicts.key(theirs): ours.lower() for theirs, ours in self.given.items()}
        return {value: ours for value, ours in wanted.items() if ours in (*verdicts.SIDES, SKIP)}

    @property
    def renames(self) -> dict[str, str]:
        wanted = {column_name(theirs): column_name(ours) for theirs, ours in self.given.items()}
        return {theirs: ours for theirs, ours in wanted.items() if ours not in verdicts.SIDES}


def shape(sheet: Sheet, remapping: Remapping) -> str:
    """Rewrite the sheet in our vocabulary, and return the kind of table that it is."""
    headers = _spell_headers(sheet)
    if names.WORKBOOK_ID in sheet.rows:
        return "workbook"
    if any(set(marks.split()) <= set(sheet.rows.columns) for marks in _RESULTS):
        raise TableError("this is an export of results. Import the labels or judgments instead.")
    if exported := names.is_export(sheet.rows.columns):
        _own_export(sheet)
    decimal_commas = "semicolons" in sheet.format
    renames = remapping.renames
    sided = _sided_columns(sheet, renames)
    plain = bool(sided or {"chosen", "rejected"} & set(renames))
    baseline = remapping.given.get(BASELINE)
    converted = "winner_model" not in sheet.rows and tools.convert(sheet, baseline, plain=plain)
    written = headers
    headers = {name: written.get(name, header) for name, header in _spell_headers(sheet).items()}
    sheet.headers = {*written, *headers}
    several = _rename(sheet, renames)
    if sided and {"chosen", "rejected"} <= set(sheet.rows.columns) and "winner" not in several:
        _chosen_side(sheet, sided, remapping.meanings)
    _prompt_ids(sheet, of_tasks=converted)
    if _is_paired(sheet.rows):
        wide.per_annotator(sheet, several.get("winner"), headers, remapping.meanings)
        authors.name_unnamed(sheet)
        if converted:
            authors.tell_apart(sheet)
    else:
        wide.per_model(sheet, several.get("response"), headers)
    kind = kinds.kind_of(sheet, headers)
    if not exported:  # there, any further column is a tag
        kinds.check_unused(sheet.rows, kind)
    for name in ("winner", "expected"):
        if name in sheet.rows and "model_a" in sheet.rows:
            verdicts.settle(sheet, name, remapping.meanings)
    sheet.rows = values.standard(sheet.rows, decimal_commas=decimal_commas)
    return kind


def _spell_headers(sheet: Sheet) -> dict[str, str]:
    """Returns each column's header as it was written."""
    headers: dict[str, str] = {}
    for header in sheet.rows.columns:
        if (name := column_name(header)) in headers:
            raise TableError(
                f"the columns {headers[name]!r:.60} and {header!r:.60} are spelled too much "
                "alike. Rename or remove one."
            )
        headers[name] = header
    sheet.rows = sheet.rows.set_axis(list(headers), axis="columns")
    return headers


def _own_export(sheet: Sheet) -> None:
    rows = sheet.rows
    for text in set(names.TEXTS) & set(rows.columns):
        # CSV and xlsx write an empty answer and an unknown one alike. Its word count tells.
        if (words := text.replace("response", "words")) in rows:
            rows[text] = (
                rows[text].fillna("").mask((rows[text].fillna("") == "") & (rows[words] != "0"))
            )
    sheet.rows = rows.drop(columns=["stands", "words_a", "words_b"], errors="ignore")
    if {"stands", "withdrawn"} <= set(rows.columns):
        withdrawn = columns.name(sheet.rows, "withdrawn").str.lower() == "true"
        sheet.rows = sheet.rows.drop(columns="withdrawn")
        sheet.leave_out(withdrawn, "withdrawn labels")
        rows = sheet.rows
    sheet.leave_out(columns.column(rows, "purpose") == "first look", "adjudicators' first looks")


def _rename(sheet: Sheet, renames: Mapping[str, str]) -> dict[str, list[str]]:
    """Apply --map, then the usual names. Returns the columns that --map gave one name."""
    rows = sheet.rows
    asked = {theirs: ours for theirs, ours in renames.items() if theirs in rows}
    if "instruction" in rows and "input" in rows and "input" not in asked and "prompt" not in rows:
        more = columns.text(rows, "input").fillna("")
        whole = columns.text(rows, "instruction") + ("\n\n" + more).where(more != "", "")
        rows = rows.assign(instruction=whole).drop(columns="input")
        sheet.notes.append("Each prompt is its instruction followed by its input.")
    several = {
        ours: group
        for ours in ("winner", "response")
        if len(group := [theirs for theirs in asked if asked[theirs] == ours]) > 1
    }
    done = {theirs: ours for theirs, ours in asked.items() if ours not in (*several, SKIP)}
    rows = rows.drop(columns=[theirs for theirs in asked if asked[theirs] == SKIP])
    rows = rows.rename(columns=done)
    if rows.columns.has_duplicates:
        twice = rows.columns[rows.columns.duplicated()][0]
        raise TableError(f"--map makes two columns called {twice}. Add --map {twice}=skip.")

    def adopt(aliases: Mapping[str, str]) -> None:
        for ours, usual in aliases.items():
            spellings = set(map(squashed, usual.split()))
            found = [
                c
                for c in rows.columns
                if squashed(c) in spellings and c not in (*asked, *done.values())
            ]
            for later in (c for c in found if ours in rows and _complement(rows[ours], rows[c])):
                rows[ours], done[later] = rows[ours].fillna(rows.pop(later)), ours
            if ours in rows or ours in several or not found:
                continue
            if len(found) > 1 and ours not in ("time", "note", "reason"):
                raise TableError(
                    f"each of the columns {', '.join(found)} could be the {ours}. Say which, "
                    f"such as {options([(max(found, key=len), ours)])}"
                )
            done[found[0]] = ours
            rows.columns = pd.Index([ours if c == found[0] else c for c in rows.columns])

    adopt(names.ANYWHERE)
    adopt({"prompt": "input"})
    if _is_paired(rows):
        adopt(names.OF_VOTES)
        adopt(names.OF_JUDGMENTS if "judge" in rows else names.OF_LABELS)
    else:
        adopt({"model": names.OF_ANSWERS["model"]})
        # Beside model_answer or the like, `answer` is as often the right answer as the model's.
        rivals = filter(wide.model_of, rows.columns if "answer" in rows and "model" in rows else [])
        adopt(names.OF_ANSWERS | {"response": " ".join([names.OF_ANSWERS["response"], *rivals])})
    if done:
        sheet.notes.append(f"Read {', '.join(f'{k} as {v}' for k, v in done.items())}.")
    sheet.rows = values.with_texts(rows)
    return several


def _complement(one: pd.Series[Any], other: pd.Series[Any]) -> bool:
    """As when a column changes its name partway through a file of JSON Lines."""
    here, there = one.notna(), other.notna()
    return bool(
        one.dtype == other.dtype and here.any() and there.any() and not (here & there).any()
    )


def _is_paired(rows: pd.DataFrame) -> bool:
    return "model_a" in rows or {"response_a", "response_b"} <= set(rows.columns)


def _prompt_ids(sheet: Sheet, *, of_tasks: bool) -> None:
    """An `id` is the prompt's only where it cannot be just the number of a vote or an answer."""
    rows = sheet.rows
    if "prompt_id" in rows:
        return
    for name in (name for name in names.ROW_IDS if name in rows):
        ids = columns.name(rows, name)
        if "prompt" in rows:
            fits = (ids.factorize()[0] == rows["prompt"].factorize()[0]).all()
        else:
            numbers_rows = ids.is_unique and {"annotator", "judge", "model"} & set(rows.columns)
            fits = of_tasks or not numbers_rows
        if fits:
            sheet.rows = rows.rename(columns={name: "prompt_id"})
            sheet.notes.append(f"Read {name} as prompt_id.")
            return


def _sided_columns(sheet: Sheet, renames: dict[str, str]) -> list[str]:
    """Beside chosen and rejected, the columns which say that chosen need not be side a.

    Those mapped to skip are dropped here, since the format makes columns of the same names.
    """
    rows = sheet.rows
    if not {"chosen", "rejected"} <= set(rows.columns):
        return []
    skipped = [c for c in rows.columns if squashed(c) in names.SIDED and renames.get(c) == SKIP]
    sheet.rows = rows.drop(columns=skipped)
    for name in skipped:
        del renames[name]
    return [c for c in sheet.rows.columns if squashed(renames.get(c, c)) in names.SIDED]


def _chosen_side(sheet: Sheet, sided: list[str], meanings: Mapping[str, str]) -> None:
    """`chosen` is the winning model's name or answer, unless a column names the winner."""
    rows = sheet.rows
    if stated := "winner" in rows:
        sheet.notes.append("Left out chosen and rejected, since the winner has its own column.")
    elif rows["chosen"].dtype != object:
        a, b = (rows["chosen"] == columns.text(rows, f"response_{side}") for side in "ab")
        rows = rows.assign(winner=rows["chosen"].mask(a & ~b, "a").mask(b & ~a, "b"))
        stated = verdicts.holds_verdicts(rows, "winner", meanings)
        sheet.notes.append("Read chosen as winner.")
    if not stated or not _is_paired(rows):
        raise TableError(
            f"chosen and rejected cannot be matched to {', '.join(sided)}. Add a winner column "
            f"beside model_a and model_b, or add {options((name, SKIP) for name in sided)}"
        )
    sheet.rows = rows.drop(columns=["chosen", "rejected"])
