"""Workbooks, read as the person who saved them saw them."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection
from typing import IO, Any

lazy from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from analysis.columns import TableError, spelled
from annotate.formats import grids, limits
from annotate.formats.cells import Sheet

_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,9})(\d{1,9})"[^<>]*(?<!/)>')
_SHARED = re.compile(rb't="s"[^<>]*><(?:\w+:)?v>(\d{1,9})')
_FORMULA = re.compile(rb'\br="([A-Z]{1,9}\d{1,9})"[^<>]*><f[ >]')


def sheets(file: IO[bytes], known: Collection[str]) -> list[Sheet]:
    found = []
    try:
        ods = "mimetype" in _checked_parts(file)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        hidden = [s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible]
        for title in (title for title in book.sheet_names if title not in hidden):
            page = book.get_sheet_by_name(title, load_merged_cells=not ods)
            grid = page.to_python(preserve_errors=True)
            if not ods:
                _fill_down(grid, page)
            # A cell such as #NAME? is no empty answer, so it reads as what it shows.
            rows = ([spelled(getattr(c, "value", c)) for c in row] for row in grid)
            first = (page.start or (0, 0))[0] + 1
            found.append(grids.sheet_of(enumerate(rows, first), "row", "xlsx", known))
            found[-1].title = title
            found[-1].notes += [f"Left out the hidden sheet {name:.60}." for name in hidden]
    except CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError:
        raise TableError("this is no readable .xlsx. Unpack it if it is a zip archive.") from None
    return found


def _fill_down(grid: list[list[Any]], page: Any) -> None:
    """A cell that is merged over several rows holds for each of them that has anything else."""
    top, left = page.start or (0, 0)
    size = 0
    for (first, column), (last, _) in page.merged_cell_ranges:
        if 0 <= first - top < len(grid) and 0 <= (at := column - left) < len(grid[0]):
            merged, *below = grid[first - top : last - top + 1]
            size += len(below) * len(str(merged[at]))
            limits.check_size(size)
            for row in (row for row in below if row.count("") < len(row)):
                row[at] = merged[at]


def _checked_parts(file: IO[bytes]) -> list[str]:
    """The reader fills a sheet's whole rectangle, and copies a shared text into each cell."""
    with zipfile.ZipFile(file) as archive:
        limits.check_size(sum(part.file_size for part in archive.infolist()))
        lengths: dict[int, int] = {}
        uses: Counter[bytes] = Counter()
        formula, unworked = None, False
        for name in archive.namelist():
            xml = archive.read(name)
            # Programs that write formulas without their values ask to have them worked out.
            unworked |= name.endswith("workbook.xml") and b'fullCalcOnLoad="1"' in xml
            formula = formula or (b"</f>" in xml and _FORMULA.search(xml))
            if name.lower().endswith("sharedstrings.xml"):
                lengths = dict(enumerate(map(len, re.split(rb"</(?:\w+:)?si>", xml))))
            elif places := _CELL.findall(xml):
                letters = max({column for column, _ in places}, key=lambda c: (len(c), c))
                width = sum((c - 64) * 26**n for n, c in enumerate(reversed(letters)))
                limits.check_shape(max(int(row) for _, row in places), width)
                uses.update(_SHARED.findall(xml))
        limits.check_size(sum(lengths.get(int(text), 0) * n for text, n in uses.items()))
    if formula and unworked:
        raise TableError(
            f"cell {formula[1].decode()} holds a formula that was never worked out. Open the file "
            "in a spreadsheet and save it. If that is text which starts with =, use CSV instead."
        )
    return archive.namelist()
