"""A report's blocks in the terminal."""

import math
import textwrap
from collections.abc import Sequence

from rich.text import Text as Styled

from annotate.cli import output
from annotate.cli.output import console
from annotate.render import plots
from annotate.render.blocks import (
    Block,
    Card,
    Case,
    Curve,
    Forest,
    Heat,
    Items,
    Point,
    Section,
    Table,
    Text,
)

TRACK = 25
MOST_CASES = 3

_STYLES = {"lead": "bold", "quiet": "dim", "good": "green", "warn": "yellow", "bad": "red"}


def show(sections: Sequence[Section], *, folded: bool = False) -> None:
    for section in sections:
        if section.folded and not folded:
            continue
        if section.title:
            console.print()
            console.print(_styled(section.title, "lead"), style="underline")
        for place, block in enumerate(section.blocks):
            if folded or not isinstance(block, Case) or place < MOST_CASES:
                _block(block)


def _styled(text: str, tone: str = "") -> Styled:
    return Styled(output.printable(text), _STYLES.get(tone, ""))


def _block(block: Block) -> None:
    match block:
        case Text(text, tone):
            console.print(_styled(text, tone))
        case Items(items, title):
            _title(title)
            _grid([[_styled("-"), _styled(item)] for item in items], gap=1, indent=0)
        case Card(title, verdict, tone, lines):
            console.print()
            console.print(_styled(title, "lead") + "  " + _styled(verdict, tone))
            _grid(
                [[_styled(line.label, line.tone or "quiet"), _styled(line.text)] for line in lines]
            )
        case Case(title, why, _, texts):
            console.print()
            console.print(_styled(f"{title}. {why}"))
            _grid(
                [
                    [_styled(heading, "quiet"), _styled(_excerpt(text))]
                    for heading, text in texts[-3:]
                ]
            )
        case Table(title, rows):
            _title(title)
            output.table(list(rows.columns), rows.astype(object).to_numpy().tolist())
        case Forest(title, _, points, unit, reference):
            _title(title)
            _forest(points, unit, reference)
        case Heat(title, _, grid, marked):
            _title(title + " (* the judge's own)" * bool(marked))
            cells = [[r, *(_share(block, r, c) for c in grid.columns)] for r in grid.index]
            output.table([str(grid.index.name), *grid.columns], cells)
        case Curve(title, caption, points):
            _title(title)
            console.print(_styled(caption.replace("; the main one is red", "")))
            main = [point for point in points if point.tone]
            ends = points[0]._replace(label="Smallest"), points[-1]._replace(label="Largest")
            _forest([ends[0], *main, ends[1]], "points", 0)
    if isinstance(block, Table | Forest | Heat):
        _grid([[_styled(note, "quiet")] for note in block.notes])


def _title(title: str) -> None:
    console.print()
    if title:
        console.print(_styled(title, "lead"))


def _grid(rows: list[list[Styled]], gap: int = 2, indent: int = 2) -> None:
    """Only the last column wraps. Unlike a table's, the lines end where their text does."""
    widths = [max(cell.cell_len for cell in column) + gap for column in zip(*rows, strict=True)]
    for *cells, last in rows:
        start = Styled(" " * indent)
        for cell, width in zip(cells, widths, strict=False):
            start += cell + " " * (width - cell.cell_len)
        for line in last.wrap(console, max(console.width - start.cell_len, 20)):
            line.rstrip()
            console.print(start + line)
            start = Styled(" " * start.cell_len)


def _forest(points: Sequence[Point], unit: str, reference: float | None) -> None:
    _, place = plots.axis(points, unit, reference)

    def column(value: float) -> int:
        return round(place(value) * (TRACK - 1) / 100)

    rows = []
    for point in points:
        track = [" "] * TRACK
        if math.isfinite(point.low):
            low, high = column(point.low), column(point.high)
            track[low : high + 1] = "-" * (high + 1 - low)
        if reference is not None:
            track[column(reference)] = "|"
        if math.isfinite(point.estimate):
            track[column(point.estimate)] = "o"
        drawn = _styled(f"[{''.join(track)}]", point.tone)
        rows.append([_styled(point.label), drawn, _styled(point.figure)])
    _grid(rows)


def _share(heat: Heat, row: str, column: str) -> str:
    share, place = heat.cell(row, column)
    own = "*" * ((row, column) in heat.marked)
    return "-" if math.isnan(share) else f"{share:.0%} {place}{own}".strip()


def _excerpt(text: str) -> str:
    return textwrap.shorten(text[:1000], 150, placeholder=" ...")
