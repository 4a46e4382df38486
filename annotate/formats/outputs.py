"""Write a result where the user asked, but never over a file that was read."""

import hashlib
import io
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
    if path.is_file() and len(sources):
        if path_hash(path) in set(sources["path_sha256"]):
            raise _was_read(path)
        spellings = {path.name.casefold(), path.resolve().name.casefold()}
        names_read = [name.partition(", sheet ")[0].casefold() for name in sources["name"]]
        namesakes = sources[[name in spellings for name in names_read]]
        # A namesake that was read from elsewhere may still be there, and this an earlier export.
        like = content if namesakes["path_sha256"].ne("").all() else None
        if len(namesakes) and not _is_unread_export(path, set(sources["sha256"]), like):
            raise PairjuryError(
                f"{path} has the name of a file that this study read, and writing would replace "
                "it. Choose another name, or delete the file if you do not need it."
            )
    write_atomically(path, content)


def _was_read(path: Path) -> PairjuryError:
    return PairjuryError(
        f"{path} was read as an input, and writing would replace it. Choose another name."
    )


def _is_unread_export(path: Path, hashes: set[str], like: bytes | None) -> bool:
    """Whether it has an export's columns, or those of `like`, and was never imported."""
    with suppress(TableError):
        found = _columns(path.name, path.read_bytes())
        if not all(map(names.is_export, found)) and not (
            like and found == _columns(path.name, like)
        ):
            return False
        with suppress(PairjuryError):  # an export of results, or of no rows, is never imported
            return reading.read_files([path])[0].sha256 not in hashes
        return True
    return False


def _columns(name: str, content: bytes) -> list[list[str]]:
    sheets = containers.sheets(name, io.BytesIO(content), None, names.KNOWN)
    return [list(sheet.rows.columns) for sheet in sheets if len(sheet.rows)]
