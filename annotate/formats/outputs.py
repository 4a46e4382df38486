"""Write a result where the user asked, but never over a file that was read."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from analysis.columns import TableError
from annotate.formats import containers, names, reading
from annotate.formats.writing import write_atomically
from annotate.model.errors import Option, PairjuryError


def path_hash(path: Path | None) -> str | None:
    """Knows a file again, without telling where it is."""
    return hashlib.sha256(os.fsencode(path.resolve())).hexdigest() if path else None


def checked_html(path: Path) -> Path:
    """`--html verdicts.csv labels.csv` would otherwise write over the verdicts."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise PairjuryError(
            t"{Option('html')} names the file to write, so end it in .html, not {path.name}."
        )
    return path.expanduser()


def write_beside(path: Path, content: bytes, inputs: Sequence[Path]) -> None:
    if path.is_file() and any(path.samefile(file) for file in inputs if file.exists()):
        raise _was_read(path)
    write_atomically(path, content)


def write(path: Path, content: bytes, sources: pd.DataFrame) -> None:
    """For a study's `sources`. One that was uploaded or has moved is known only by its name."""
    if path.is_file():
        if path_hash(path) in set(sources["path_sha256"]):
            raise _was_read(path)
        named = {name.partition(", sheet ")[0].casefold() for name in sources["name"]}
        spellings = {path.name.casefold(), path.resolve().name.casefold()}
        if named & spellings and not _is_unread_export(path, set(sources["sha256"])):
            raise PairjuryError(
                f"{path} has the name of a file that this study read, and writing would replace "
                "it. Choose another name, or delete the file if you do not need it."
            )
    write_atomically(path, content)


def _was_read(path: Path) -> PairjuryError:
    return PairjuryError(
        f"{path} was read as an input, and writing would replace it. Choose another name."
    )


def _is_unread_export(path: Path, hashes: set[str]) -> bool:
    with path.open("rb") as file, suppress(TableError):
        sheets = containers.sheets(path.name, file, None, names.KNOWN)
        if not all(names.is_export(sheet.rows.columns) for sheet in sheets if len(sheet.rows)):
            return False
        with suppress(PairjuryError):  # an export of results, or of no rows, is never imported
            return reading.read_files([path])[0].sha256 not in hashes
        return True
    return False
