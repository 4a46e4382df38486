"""From a file's bytes to its sheets of rows. The content says what it is, more than the name."""

import gzip
import io
import zlib
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import PurePath
from typing import IO, cast

from charset_normalizer import from_bytes

from analysis.columns import TableError
from annotate.formats import excel, grids, limits, objects, parquet
from annotate.formats.cells import Sheet

SUFFIXES = ["csv", "tsv", "txt", "json", "jsonl", "ndjson", "parquet", "xlsx", "gz"]

_HEAD = 2**21
# Left to choose freely, the library takes "José" for Baltic. So these win wherever they fit.
_LIKELY = ["utf_8", "utf_16", "cp1252"]
_ENCODINGS = [*_LIKELY, "gbk", "cp932", "cp949", "cp950", *(f"cp125{n}" for n in "01356")]


def sheets(name: str, file: IO[bytes], encoding: str | None, known: Collection[str]) -> list[Sheet]:
    """`known` are the column names by which a header is told from a title above it."""
    limits.check_size(file.seek(0, io.SEEK_END))
    if _start(file, 2) == b"\x1f\x8b":
        file, name = _unpacked(file), name.lower().removesuffix(".gz")
    match _start(file, 4):
        case b"PAR1":
            return [parquet.sheet(file)]
        case b"PK\x03\x04":
            return excel.sheets(file, known)
        case b"\xd0\xcf\x11\xe0":
            raise TableError("this is an old or encrypted Excel file. Save it as a plain .xlsx.")
        case b"\x28\xb5\x2f\xfd" | b"BZh9" | b"\xfd7zX":
            raise TableError("it is packed with zstd, bzip2 or xz. Unpack it, or use gzip.")
        case b"ARRO" | b"\xff\xff\xff\xff" if name.lower().endswith((".arrow", ".feather")):
            raise TableError("this is an Arrow or Feather file. Save it as Parquet.")
    return [_text(PurePath(name).suffix.lower(), file, encoding, known)]


def _start(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    start = file.read(size)
    file.seek(0)
    return start


def _unpacked(file: IO[bytes]) -> IO[bytes]:
    try:
        # The last four bytes state the size. Reading through, keeping nothing, checks their word.
        file.seek(-4, io.SEEK_END)
        stated = int.from_bytes(file.read(), "little")
        file.seek(0)
        unpacked = gzip.GzipFile(fileobj=file)
        size = unpacked.seek(limits.FILE_BYTES + 1) if stated <= limits.FILE_BYTES else None
    except OSError, EOFError, ValueError, zlib.error:
        raise TableError("the gzip file is damaged or cut short. Fetch or pack it again.") from None
    if size is None:
        raise TableError("it unpacks to over the limit of 1 GiB, or is cut short. Split it.")
    limits.check_size(size)
    return cast(IO[bytes], unpacked)


def _text(suffix: str, file: IO[bytes], encoding: str | None, known: Collection[str]) -> Sheet:
    used = encoding or _encoding(_start(file, _HEAD))
    try:
        # Bytes that do not fit become lone surrogates, which are refused with their line.
        text = io.TextIOWrapper(file, used, "surrogateescape", newline="")
        head = text.read(_HEAD // 8)
        text.seek(0)
        if head.startswith("\ufeff"):
            head = head[len(text.read(1)) :]
        if _is_json(suffix, head):
            by_line = objects.is_lines(head, named=suffix in (".jsonl", ".ndjson"))
            sheet = objects.lines(_lines(text)) if by_line else objects.document(text.read())
        else:
            sheet = grids.delimited(head, _lines(text), known)
    except LookupError, UnicodeError:
        raise TableError(f"it cannot be read as {used}. Name its --encoding.") from None
    if not encoding and not used.startswith("utf"):
        sheet.notes.append(f"Read as {used}. If letters look wrong, name another --encoding.")
    return sheet


def _is_json(suffix: str, head: str) -> bool:
    """In a file named as JSON, a comment or a fence at the top is a fault, and no CSV header."""
    lines = head.splitlines() if "json" in suffix else [head]
    return suffix not in (".csv", ".tsv") and any(line.lstrip()[:1] in ("[", "{") for line in lines)


def _encoding(head: bytes) -> str:
    if len(head) == _HEAD:  # end on a whole character
        head = head[: len(head.rstrip(bytes(range(128, 256)))) // 2 * 2]
    found = from_bytes(head, threshold=99, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    # Valid Unicode is no accident, however odd an answer looks. A code page has to read well.
    fitting = [
        name
        for match in found
        for name in match.could_be_from_charset
        if name.startswith("utf") or match.chaos < 0.2
    ]
    if not fitting:
        raise TableError(
            "its encoding is not clear. Save it as UTF-8, or name it, such as --encoding cp1250."
        )
    return next((name for name in _LIKELY if name in fitting), fitting[0])


def _lines(text: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, limits.LINE + 1), ""), 1):
        if len(line) > limits.LINE:
            raise TableError(f"line {number} is over the limit of {limits.LINE:,} characters.")
        if number > 10 * limits.ROWS:
            limits.check_shape(number, 1)
        yield line
