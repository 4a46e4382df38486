"""A table as the bytes of a file."""

import io
import json
from typing import Any

import pandas as pd
lazy from xlsxwriter import Workbook

from annotate.formats.spreadsheet import guarded
from annotate.model.errors import PairjuryError

SUFFIXES = (".csv", ".jsonl", ".parquet", ".xlsx", ".json")

_CELL_TEXT, _SHEET_ROWS = 32_767, 1_048_575


def records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    """Rows as JSON takes them: null for what is missing, and every digit of a number."""
    names = list(frame.columns)
    return [dict(zip(names, row, strict=True)) for row in tuples(_with_written_times(frame))]


def tuples(frame: pd.DataFrame) -> list[tuple[Any, ...]]:
    null: Any = None
    cells = [c.to_numpy(dtype=object, na_value=null).tolist() for _, c in frame.items()]
    return list(zip(*cells, strict=True))


def encoded(frame: pd.DataFrame, suffix: str) -> bytes:
    match suffix.lower():
        case ".csv":
            text = guarded(_flat(frame)).to_csv(index=False, lineterminator="\r\n")
            # Excel reads a file without the mark in the local code page.
            return text.encode("utf-8" if text.isascii() else "utf-8-sig")
        case ".jsonl":
            return "".join(f"{_json(record)}\n" for record in records(frame)).encode()
        case ".json":
            return f"{_json(records(frame))}\n".encode()
        case ".parquet":
            return frame.to_parquet(index=False)
        case ".xlsx":
            return _xlsx(frame)
    raise PairjuryError(f"An export's name must end in one of {', '.join(SUFFIXES)}.")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _xlsx(frame: pd.DataFrame) -> bytes:
    """Text goes into text cells, which a spreadsheet never runs."""
    if len(frame) > _SHEET_ROWS:
        raise PairjuryError(f"A sheet holds {_SHEET_ROWS:,} rows. Export as .csv or .parquet.")
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(frame.columns):
            sheet.write_string(0, column, name, bold)
            sheet.set_column(column, column, max(14, len(name) + 2))
        for row, record in enumerate(records(_flat(frame)), 1):
            for column, (name, value) in enumerate(record.items()):
                if not isinstance(value, str):
                    sheet.write(row, column, value)
                elif len(value.encode("utf-16-le")) <= 2 * _CELL_TEXT:
                    sheet.write_string(row, column, value)
                else:
                    raise PairjuryError(
                        f"The {name} in row {row} is longer than the {_CELL_TEXT:,} characters "
                        "that a spreadsheet's cell holds. Export as .jsonl, .csv or .parquet."
                    )
    return file.getvalue()


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """For cells, which hold no lists."""
    lists = {
        name: cells.map(lambda cell: _json(cell) if isinstance(cell, list | dict) else cell)
        for name, cells in frame.items()
        if cells.dtype == object
    }
    return _with_written_times(frame.assign(**{str(name): lists[name] for name in lists}))


def _with_written_times(frame: pd.DataFrame) -> pd.DataFrame:
    times = frame.select_dtypes("datetimetz")
    return frame.assign(**{c: times[c].dt.strftime("%Y-%m-%dT%H:%M:%S.%fZ") for c in times.columns})
