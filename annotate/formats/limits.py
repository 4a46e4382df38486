"""How much a file may hold. Each limit is well above real use."""

from analysis.columns import TableError

FILE_BYTES = 2**30  # packed or unpacked
TEXT = 1_000_000  # characters in a cell
LINE = 16_000_000  # characters in a line of CSV or JSON Lines
ROWS = 5_000_000
COLUMNS = 2_000
CELLS = 50_000_000
DEPTH = 50


def check_size(size: int) -> None:
    if size > FILE_BYTES:
        raise TableError("it is over the limit of 1 GiB a file, packed or unpacked. Split it.")


def check_shape(rows: int, columns: int, cells: int = 0) -> None:
    if rows > ROWS or columns > COLUMNS or max(cells, rows * columns) > CELLS:
        raise TableError(
            f"it is over the limit of {ROWS:,} rows, {COLUMNS:,} columns or {CELLS:,} cells. "
            "Split it, or remove stray cells."
        )
