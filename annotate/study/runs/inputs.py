"""The files that only these commands read: prompts, references and log-probabilities."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from sqlalchemy import Connection

from analysis import columns, tables
from analysis.columns import TableError
from annotate.formats import containers, kinds, names, reading, shapes
from annotate.study.storage import sources
from annotate.study.storage.bulk import query


def rows(path: Path, maps: Sequence[str], *needed: str) -> pd.DataFrame:
    """A file's rows, with columns renamed and `prompt_id` settled as an import would."""
    remapping = shapes.Remapping(reading.parse_mapping(maps))
    known = names.KNOWN | set(map(names.squashed, [*needed, *remapping.renames]))
    with reading.about(str(path)):
        try:
            with path.open("rb") as file:
                sheets = [s for s in containers.sheets(str(path), file, None, known) if len(s.rows)]
        except OSError as error:
            raise TableError(f"it cannot be read: {error.strerror}.") from None
        if len(sheets) != 1:
            raise TableError("it must hold one sheet with rows.")
        with suppress(kinds.UnrecognisedError):
            shapes.shape(sheets[0], remapping)
        found = sheets[0].rows
        for name in (*needed, "prompt" if "prompt" in found else "prompt_id"):
            if name not in found:
                raise TableError(
                    f"it needs a column {name}, and has {', '.join(found.columns):.300}. "
                    f"Rename one with --map THEIRS={name}."
                )
        return tables.responses(found if "model" in needed else found.assign(model="any"))


def record(db: Connection, path: Path, found: pd.DataFrame) -> None:
    """Put the file that these rows came from among the study's sources."""
    digest = hashlib.sha256(found.to_csv(index=False, lineterminator="\n").encode())
    sources.record(db, str(path.resolve()), digest.hexdigest())


def prompts(path: Path, maps: Sequence[str] = ()) -> pd.DataFrame:
    found = rows(path, maps, "prompt")
    with reading.about(str(path)):
        columns.name(found, "prompt", required=True)
    return found.loc[:, found.dtypes != "object"]  # lists and objects are no tags


def prompt_rows(db: Connection, found: pd.DataFrame) -> pd.Series[int]:
    """The stored prompt that each row names, by its id or else by its text."""
    stored = query(db, "SELECT id, key, text FROM prompt")
    by_text = stored.dropna().drop_duplicates("text", keep=False)
    by_text = by_text.assign(key=by_text["text"].map(tables.prompt_id_of))
    ids = pd.concat([stored, by_text]).drop_duplicates("key").set_index("key")["id"]
    named = found["prompt_id"].map(ids)
    columns.refuse(found["prompt_id"], named.isna(), "the study has no such prompt.")
    return named.astype(int)
