"""Fill in `correct` by checking answers against a file of references."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from sqlalchemy import Connection

from analysis import columns
from analysis.columns import TableError
from annotate.formats.exports import records
from annotate.formats.reading import about
from annotate.study.runs import inputs
from annotate.study.runs.schema import Reference
from annotate.study.storage.database import add, run, run_many
from annotate.study.study import Study
from judging import verifiers

_ANSWERS = """SELECT id, model, variant, text, correct FROM response
              WHERE prompt_id = :prompt AND text IS NOT NULL"""


def verify(
    study: Study,
    path: Path,
    maps: Sequence[str] = (),
    verifier: str | None = None,
    *,
    dry_run: bool = False,
) -> pd.DataFrame:
    """Counts by model and variant. `verifier` serves the rows that name none."""
    found, checked = inputs.rows(path, maps, "reference"), []
    with about(str(path)), study.database.read() as db:
        references = _references(db, found, verifier)
        for place, row in zip(references.index, records(references), strict=True):
            try:
                check = verifiers.verifier(row["verifier"], row["reference"], row["tolerance"])
                answers = run(db, _ANSWERS, prompt=row["prompt_id"])
                checked += [(a.id, a.model, a.variant, check(a.text), a.correct) for a in answers]
            except ValueError as error:
                where = f"{references.index.name} {place}"
                raise TableError(f"{where}: the reference is unusable, as {error}.") from None
    rows = pd.DataFrame(checked, columns=["id", "model", "variant", "correct", "before"])
    rows = rows.astype({"correct": "boolean", "before": "boolean"})
    if not dry_run:
        with study.database.write() as db:
            inputs.record(db, path, found)
            add(db, Reference, records(references.assign(time=time.time())))
            sql = "UPDATE response SET correct = :correct WHERE id = :id"
            run_many(db, sql, records(rows[["id", "correct"]]))
    right, before = rows["correct"], rows["before"]
    counts = rows[["model", "variant"]].assign(
        correct=right.fillna(False),
        wrong=~right.fillna(True),
        unknown=right.isna(),
        changed=before.notna() & before.ne(right).fillna(True),
    )
    return counts.groupby(["model", "variant"], as_index=False).sum()


def _references(db: Connection, found: pd.DataFrame, default: str | None) -> pd.DataFrame:
    columns.refuse(
        found["prompt_id"],
        found["reference"].map(lambda value: isinstance(value, dict | list)).astype(bool),
        "a reference must be text. Write a schema as a JSON string.",
    )
    columns.name(found, "reference", required=True)
    kinds = columns.choice(found, "verifier", tuple(verifiers.VERIFIERS))
    kinds = kinds.fillna(default) if default else kinds
    problem = (
        f"name a verifier in that column or with --verifier: {', '.join(verifiers.VERIFIERS)}."
    )
    columns.refuse(found["prompt_id"], kinds.isna(), problem)
    references = pd.DataFrame(
        {
            "prompt_id": inputs.prompt_rows(db, found),
            "verifier": kinds,
            "tolerance": columns.number(found, "tolerance", 0).fillna(0.0),
            "reference": columns.text(found, "reference"),
        }
    ).drop_duplicates()
    columns.refuse(
        found["prompt_id"].loc[references.index],
        references.duplicated("prompt_id"),
        "this prompt has another reference too. Keep one; a regex can allow several answers.",
    )
    return references


def correctness(db: Connection, prompt_id: int, text: str) -> bool | None:
    """Of a new answer, by its prompt's last reference. A rewrite can change the facts."""
    sql = """SELECT verifier, reference, tolerance FROM reference WHERE prompt_id = :prompt
             ORDER BY id DESC LIMIT 1"""
    with suppress(ValueError):
        for row in run(db, sql, prompt=prompt_id).all():
            return verifiers.verifier(*row)(text)
    return None
