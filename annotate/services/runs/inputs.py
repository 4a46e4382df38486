"""The files that only these commands read: prompts, references and log-probabilities."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from analysis import columns, tables
from analysis.columns import TableError
from annotate.formats import containers, identities, kinds, names, shapes
from annotate.formats.reading import Table
from annotate.model.errors import about
from annotate.store import catalogue
from annotate.store.database import Transaction


def read(path: Path, mapping: Mapping[str, str] | None, *needed: str) -> Table:
    """A file's rows, with columns renamed and `prompt_id` settled as an import would."""
    path, remapping = path.expanduser(), shapes.Remapping(mapping or {})
    known = names.KNOWN | set(map(names.squashed, [*needed, *remapping.renames]))
    with about(str(path)):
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
        if "model" in needed:
            rows = tables.responses(found)
        else:
            rows = tables.responses(found.assign(model="any")).drop(columns="model")
    digest = hashlib.sha256(rows.to_csv(index=False, lineterminator="\n").encode()).hexdigest()
    return Table(str(path), "prompts", rows, pd.DataFrame(), digest, sheets[0].format, path=path)


def prompts(path: Path, mapping: Mapping[str, str] | None) -> Table:
    table = read(path, mapping, "prompt")
    with about(table.name):
        columns.name(table.rows, "prompt", required=True)
    rows = table.rows.loc[:, table.rows.dtypes != "object"]  # lists and objects are no tags
    return replace(table, rows=rows, tags=tables.tags(rows))


def prompt_rows(db: Transaction, table: Table) -> pd.Series[int]:
    """The stored prompt that each row names, by its id or else by its text."""
    stored = catalogue.prompts(db, texts=True).set_index("key")
    given = replace(table, rows=table.rows.filter(["prompt_id", "prompt"]))
    [matched] = identities.unified([given], identities.Known(prompts=stored["text"]))
    named = matched.rows["prompt_id"].map(stored["id"])
    columns.refuse(table.rows["prompt_id"], named.isna(), "the study has no such prompt.")
    return named.astype(int)
