"""Write a result where the user asked, but never over a file that was read."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from analysis.columns import TableError
from annotate.errors import PairjuryError
from annotate.formats import containers, names, reading
from annotate.formats.writing import write_atomically


def write(path: Path, content: bytes, sources: Iterable[str], hashes: Collection[str] = ()) -> None:
    """`sources` and `hashes` are those of the tables that were read.

    A file that was uploaded or has moved, or that an earlier release read, is known only by name.
    """
    if path.is_file():
        files = {Path(source.partition(", sheet ")[0]) for source in sources}
        found = {file for file in files if file.is_absolute() and file.exists()}
        if any(map(path.samefile, found)):
            raise PairjuryError(
                f"{path} was read as an input, and writing would replace it. Choose another name."
            )
        named = {file.name.casefold() for file in files - found}
        spellings = {path.name.casefold(), path.resolve().name.casefold()}
        if named & spellings and not _is_unread_export(path, hashes):
            raise PairjuryError(
                f"{path} has the name of a file that this study read, and writing would replace "
                "it. Choose another name, or delete the file if you do not need it."
            )
    write_atomically(path, content)


def _is_unread_export(path: Path, hashes: Collection[str]) -> bool:
    with path.open("rb") as file, suppress(TableError):
        sheets = containers.sheets(path.name, file, None, names.KNOWN)
        if not all(names.is_export(sheet.rows.columns) for sheet in sheets if len(sheet.rows)):
            return False
        with suppress(PairjuryError):  # an export of results, or of no rows, is never imported
            return reading.read_files([path])[0].sha256 not in hashes
        return True
    return False
