"""Rows of cells with a header somewhere near the top, and the CSV files that hold them."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice, zip_longest

import pandas as pd

from analysis.columns import TableError, refuse
from annotate.formats import cells, limits, spreadsheet
from annotate.formats.cells import Sheet
from annotate.formats.names import squashed

Row = tuple[int, list[str]]

_TOP = 30  # rows among which the header is looked for
_DELIMITERS = {",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars"}


def delimited(head: str, lines: Iterable[str], known: Collection[str]) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))

    def fit(delimiter: str) -> tuple[int, int]:
        top = islice(csv.reader(io.StringIO(head, newline=""), delimiter=delimiter), _TOP)
        scores = [_likeness(row, known) for row in top] or [(0, 0)]
        return max(scores) if max(scores)[0] else scores[0]

    delimiter = max(_DELIMITERS, key=fit)
    # "a, b, c" in the header says that the spaces are part of the separator, and not of the text.
    first = head.lstrip().partition("\n")[0]
    spaced = first.count(delimiter) == first.count(f"{delimiter} ") > 1
    spaced &= _likeness(first.split(delimiter), known)[0] > 1
    return sheet_of(_records(lines, delimiter, spaced), "line", _DELIMITERS[delimiter], known)


def _records(lines: Iterable[str], delimiter: str, spaced: bool) -> Iterator[Row]:
    reader, line = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=spaced), 1
    try:
        for record in reader:
            yield line, record
            line = reader.line_num + 1
    except csv.Error:
        raise TableError(
            f'line {line}: a quoted cell is not closed properly. Write a " inside one as "".'
        ) from None


def _likeness(row: list[str], known: Collection[str]) -> tuple[int, int]:
    """How much a row looks like a header: its known names, then its filled cells."""
    filled = [cell for cell in row if cell.strip()]
    names = {squashed(cell) for cell in filled if len(cell) < 100}
    return sum(name in known for name in names) * (len(filled) > 1), len(filled)


def sheet_of(rows: Iterable[Row], unit: str, form: str, known: Collection[str]) -> Sheet:
    rows = (row for row in rows if any(cell and not cell.isspace() for cell in row[1]))
    top = list(islice(rows, _TOP))
    if not top:
        return Sheet(pd.DataFrame(), form)
    scores = [_likeness(row, known) for _, row in top]
    at = max(range(len(top)), key=lambda n: (scores[n][0], scores[n][1] > 1))
    place, header = top[at]
    names = [name.strip() or f"column {n}" for n, name in enumerate(header, 1)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise TableError(f"there are two columns called {twice[0]:.60}. Rename or remove one.")
    long, repeated = [], []

    def records() -> Iterator[tuple[int, cells.Record]]:
        for number, row in chain(top[at + 1 :], rows):
            if len(row) > len(names) and "".join(row[len(names) :]).strip():
                long.append(number)
            elif row == header:
                repeated.append(number)
            else:
                yield number, dict(zip_longest(names, row[: len(names)]))

    frame = cells.gathered(records(), unit)
    refuse(
        pd.Series("", pd.Index(long, name=unit)),
        pd.Series(True, long),
        f"there are more cells than the {len(names)} in the header on {unit} {place}. "
        "Quote cells that hold the separator.",
    )
    unnamed = [name for name, given in zip(names, header, strict=True) if not given.strip()]
    empty = [name for name in unnamed if name in frame and frame[name].fillna("").eq("").all()]
    notes = [f"Left out rows above the header on {unit} {place}: {at}."] * bool(at)
    notes += [f"Left out repeats of the header: {len(repeated):,}."] * bool(repeated)
    frame = spreadsheet.unguarded(frame.drop(columns=empty), from_csv=form != "xlsx")
    return Sheet(frame, form, notes)
