"""Parquet files."""

from functools import partial
from itertools import product
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
lazy from pyarrow.parquet import ParquetFile

from analysis.columns import TableError
from annotate.formats import cells, limits
from annotate.formats.cells import Sheet


def sheet(file: IO[bytes]) -> Sheet:
    opened = partial(ParquetFile, file, pre_buffer=False, buffer_size=2**20)
    try:
        plain = opened()
        raw = _survey(opened(read_dictionary=_check_stated(plain.metadata)))
        names = [name for name in plain.schema_arrow.names if name not in raw]
        # A group at a time, since Arrow cannot join two groups' dictionaries in a nested column.
        records = (
            record
            for group in range(plain.num_row_groups)
            for batch in plain.iter_batches(cells.BATCH, [group], names, use_threads=False)
            for record in batch.to_pylist()
        )
        rows = cells.gathered(enumerate(records, 1), "row")
    except pa.ArrowNotImplementedError as error:
        raise TableError(f"Arrow cannot read it ({error!s:.200}). Save it another way.") from None
    except pa.ArrowException, OSError, UnicodeError, OverflowError:
        raise TableError("the Parquet file is damaged or cut short. Write it again.") from None
    note = f"Left out, as they hold bytes that are no text: {', '.join(sorted(raw)):.300}."
    return Sheet(rows, "Parquet", [note] if raw else [])


def _check_stated(stated: Any) -> list[str]:
    """Refuse what the footer shows to be too large. Returns the columns that Arrow can read with
    each shared text held once."""
    limits.check_shape(stated.num_rows, stated.num_columns)
    groups = [stated.row_group(n) for n in range(stated.num_row_groups)]
    chunks = [group.column(n) for group in groups for n in range(stated.num_columns)]
    limits.check_size(sum(group.total_byte_size for group in groups))
    limits.check_shape(1, 1, cells=sum(chunk.num_values for chunk in chunks))
    deltas = {c.path_in_schema for c in chunks if "DELTA" in " ".join(c.encodings)}
    return list({chunk.path_in_schema for chunk in chunks} - deltas)


def _survey(shared: Any) -> set[str]:
    """A text that many rows share is stored once, so the stated size can be far too small. This
    measures it, and returns the columns that hold hashes or other raw bytes."""
    size, raw = 0, set()
    for group, name in product(range(shared.num_row_groups), shared.schema_arrow.names):
        # A dictionary is copied into each batch, so it is read in one.
        whole = pa.types.is_dictionary(shared.schema_arrow.field(name).type)
        step = limits.ROWS if whole else cells.BATCH
        for batch in shared.iter_batches(step, [group], [name], use_threads=False):
            size += _spelled_out(batch.column(0))
            limits.check_size(size)
            if _is_raw(batch.column(0)):
                raw.add(name)
    return raw


def _spelled_out(column: Any) -> int:
    """The bytes that a column takes once each row has its own copy of a shared text."""
    if pa.types.is_dictionary(column.type):
        return int(pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0)
    if pa.types.is_struct(column.type):
        return sum(map(_spelled_out, column.flatten()))
    return _spelled_out(column.values) if pa.types.is_nested(column.type) else int(column.nbytes)


def _is_raw(column: Any) -> bool:
    """Some programs write text as bytes, and that is read."""
    values = getattr(column, "dictionary", column)
    if "binary" not in str(values.type) or pa.types.is_nested(values.type):
        return False
    try:
        values.cast(pa.large_binary()).cast(pa.large_string())
    except pa.ArrowInvalid:
        return True
    return False
