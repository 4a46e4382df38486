"""The spreadsheet in which someone labels offline, and the answers that come back in it."""

import io
import re
import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import pandas as pd
lazy from xlsxwriter import Workbook

from analysis import columns
from annotate.formats import verdicts
from annotate.formats.names import WORKBOOK_ID

CHOICES = ["A", "B", "Tie", "Skip", "Flag"]
HOW = """In the sheet Pairs, read the prompt and both answers, and fill in the yellow cells.
Choice: A, B or Tie. Or Skip, or Flag for a broken pair, with the reason under Note.
Confidence: from 1 (a guess) to 5 (certain).
A red cell still needs filling in.
A long pair runs on over several rows: read all its parts. Leave the last column as it is.
Save the file and send it back. You can send it again when you have done more."""

_WIDTHS = {"Pair": 12, "Prompt": 40, "Answer A": 58, "Answer B": 58}
_WIDTHS |= {"Choice": 9, "Confidence": 12, "Note": 26, WORKBOOK_ID: 12}
# A row is at most 409 points high, and a spreadsheet hides the text that does not fit.
_LINES, _LINE_POINTS = 25, 15


class Pair(NamedTuple):
    id: str
    prompt: str
    a: str
    b: str


def written(instructions: str, pairs: Sequence[Pair]) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        guide = book.add_worksheet("Instructions")
        guide.hide_gridlines(2)
        guide.set_column(0, 0, 110, book.add_format({"text_wrap": True, "valign": "top"}))
        for number, line in enumerate(f"{instructions.replace('**', '')}\n{HOW}".splitlines()):
            guide.write_string(number, 0, line)
        _write_pairs(book, pairs)
    return file.getvalue()


def answers(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each pair, with a null choice where none was made."""
    given = columns.name(rows, "choice")
    choice = given.map(lambda word: verdicts.side(word) or word.lower(), na_action="ignore")
    found = pd.DataFrame(
        {
            "assignment": columns.name(rows, WORKBOOK_ID),
            "choice": choice.astype("str"),
            "confidence": columns.number(rows, "confidence", 1, 5, whole=True),
            "note": columns.name(rows, "note"),
        }
    )
    chosen, judged = given.notna(), found["choice"].isin(verdicts.SIDES)
    passed = found["choice"].isin(["skip", "flag"])
    problems = {
        f"Choice must be {', '.join(CHOICES)}.": chosen & ~judged & ~passed,
        f"the {WORKBOOK_ID} is gone. Put it back.": chosen & found["assignment"].isna(),
        "Confidence is empty. Choose 1 to 5.": judged & found["confidence"].isna(),
        "Skip and Flag need a reason under Note.": passed & found["note"].isna(),
        "this pair is answered twice, differently. Keep one.": (
            chosen & found.duplicated(["assignment", "choice"]).eq(False)
        )
        & found["assignment"].where(chosen).duplicated(),
    }
    for problem, bad in problems.items():
        columns.refuse(given, bad, problem)
    answered_first = pd.concat([found[chosen], found[~chosen]]).dropna(subset="assignment")
    return answered_first.drop_duplicates("assignment")


def _write_pairs(book: Any, pairs: Sequence[Pair]) -> None:
    sheet = book.add_worksheet("Pairs")
    plain = {"text_wrap": True, "valign": "top", "num_format": "@", "right": 4}
    header = book.add_format({"bold": True, "bg_color": "#E8ECF2"})
    first, later = book.add_format(plain | {"top": 1}), book.add_format(plain)
    entry = book.add_format(plain | {"top": 1, "bg_color": "#FFF7D6"})
    faint = book.add_format({"font_color": "#999999", "valign": "top", "shrink": True})
    for column, (name, width) in enumerate(_WIDTHS.items()):
        sheet.set_column(column, column, width)
        sheet.write_string(0, column, name, header)
    sheet.freeze_panes(1, 0)
    row = 1
    for number, pair in enumerate(pairs, 1):
        for column, options in ((4, CHOICES), (5, [1, 2, 3, 4, 5])):
            sheet.data_validation(row, column, row, column, {"validate": "list", "source": options})
        for column in (4, 5, 6):
            sheet.write_blank(row, column, None, entry)
        widths = list(_WIDTHS.values())[1:]
        pieces = [_pieces(text, width) for text, width in zip(pair[1:], widths, strict=False)]
        parts = list(zip_longest(*pieces, fillvalue=[]))
        for part, texts in enumerate(parts):
            place = f"{number}" + f"\n(part {part + 1} of {len(parts)})" * (len(parts) > 1)
            for column, text in enumerate([[place], *texts]):
                sheet.write_string(row, column, "".join(text), later if part else first)
            sheet.write_string(row, 7, pair.id, faint)
            sheet.set_row(row, _LINE_POINTS * (max(map(len, texts)) + 2))
            row += 1
    # Red while a choice still lacks its confidence or its reason, which would fail the import.
    lacking = {5: 'OR($E2="A",$E2="B",$E2="Tie"),$F2=""', 6: 'OR($E2="Skip",$E2="Flag"),$G2=""'}
    red = book.add_format({"bg_color": "#F8C9C2"})
    for column, test in lacking.items():
        rule = {"type": "formula", "criteria": f"=AND({test})", "format": red}
        sheet.conditional_format(1, column, row, column, rule)


def _pieces(text: str, width: int) -> list[list[str]]:
    """The text, whole, as the lines that fit each row. A CJK character takes two places."""
    lines = []
    for line in text.splitlines(keepends=True):
        room = width // 2 if re.search("[\u2e80-\ud7ff]", line) else width
        lines += textwrap.wrap(
            line, room, expand_tabs=False, replace_whitespace=False, drop_whitespace=False
        )
    return [lines[start : start + _LINES] for start in range(0, len(lines) or 1, _LINES)]
