"""Gather records into a table of exact text, a batch at a time so that it is held only once."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, filterfalse, islice
from typing import Any

import pandas as pd
import pyarrow as pa

from analysis.columns import TableError, refuse, spelled
from annotate.formats import limits
from annotate.formats.json_text import Number

BATCH = 2000

_TEXT = pa.schema({"text": pa.large_string()})

Record = Mapping[str, Any]


@dataclass
class Sheet:
    """Rows indexed by their place in the file, and what has been understood of them so far."""

    rows: pd.DataFrame
    format: str
    notes: list[str] = field(default_factory=list)
    title: str = ""
    headers: set[str] = field(default_factory=set)

    def leave_out(self, which: pd.Series[bool], what: str) -> None:
        if which.any():
            self.rows = self.rows[~which.to_numpy()]
            self.notes.append(f"Left out {what}: {which.sum():,}.")
        self.require_rows()

    def require_rows(self) -> None:
        if self.rows.empty:
            left_out = [note for note in self.notes if note.startswith("Left out")]
            raise TableError(" ".join(["it has no rows to read.", *left_out]))


def gathered(records: Iterable[tuple[int | str, Record]], unit: str) -> pd.DataFrame:
    """Columns of plain values become text. Those with lists or objects keep them."""
    records, frames, count = iter(records), [], 0
    names: dict[str, None] = {}
    while batch := list(islice(records, BATCH)):
        index = pd.Index([place for place, _ in batch], name=unit)
        here = dict.fromkeys(name for _, record in batch for name in record)
        names |= here
        count += len(batch)
        limits.check_shape(count, len(names))
        if problem := _problem(list(here)):
            raise TableError(f"a column's name {problem}")
        cells = {name: _column(name, [row.get(name) for _, row in batch], index) for name in here}
        frames.append(pd.DataFrame(cells, index))
    return pd.concat(frames) if frames else pd.DataFrame()


def batches(column: pd.Series[Any], megabytes: int = 1) -> Iterator[Any]:
    """A text column as Arrow arrays of up to about that size, none of which is a copy."""
    table = pa.table({"text": column}, schema=_TEXT)
    for batch in table.to_batches(1 + len(table) * megabytes * 2**20 // (1 + table.nbytes)):
        yield batch["text"]


def utf8(column: pd.Series[Any]) -> Iterator[list[bytes | None]]:
    """A text column's values in batches, None where missing."""
    return (batch.cast(pa.large_binary()).to_pylist() for batch in batches(column))


def hashes(column: pd.Series[Any]) -> pd.Series[str]:
    """Each text's SHA-256, null where it is missing."""
    each = (text for batch in utf8(column) for text in batch)
    found = [None if text is None else hashlib.sha256(text).hexdigest() for text in each]
    return pd.Series(found, column.index, dtype="str")


def _column(name: str, values: list[Any], index: pd.Index[Any]) -> pd.Series[Any]:
    kinds = set(map(type, values)) - {str, Number, type(None)}
    if kinds:
        values = [_plain(value) for value in values]
    if not kinds & {list, dict} and max(map(len, filter(None, values)), default=0) <= limits.TEXT:
        try:
            # The copy drops the spare room that the array grew with, up to half its size.
            texts = pa.concat_arrays([pa.array(values, pa.large_string())])
            return pd.Series(texts, index, dtype="str")
        except UnicodeEncodeError:
            pass
    if problem := _problem(values):
        where = pd.Series([_problem([value]) == problem for value in values], index)
        refuse(pd.Series("", index), where, f"the cell under {name!r:.60} {problem}")
    return pd.Series(values, index, dtype=object)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | list | dict):
        return value
    if isinstance(value, bytes):  # as some programs write text into Parquet
        return value.decode(errors="surrogateescape")
    return spelled(value) if value == value else None


def _problem(values: list[Any]) -> str | None:
    """What is wrong with any of these cells. They are checked together, a level at a time."""
    for _ in range(limits.DEPTH + 1):
        texts = [value for value in values if isinstance(value, str)]
        if max(map(len, texts), default=0) > limits.TEXT:
            return f"is over the limit of {limits.TEXT:,} characters. Shorten it."
        try:
            for text in filterfalse(str.isascii, texts):
                text.encode()
        except UnicodeEncodeError:
            return (
                "holds half of a character (a lone \\ud83d) or bytes of another encoding. Mend "
                "it, or name the file's encoding, such as --encoding cp1252."
            )
        nested = [value for value in values if isinstance(value, (list, dict))]
        if not nested:
            return None
        inner = (value.values() for value in nested if isinstance(value, dict))
        values = list(chain(*nested, *inner))
    return f"is nested more than {limits.DEPTH} levels deep. Flatten it."
