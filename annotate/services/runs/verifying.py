"""Fill in `correct` by checking answers against a file of references."""

import time
from contextlib import suppress

import pandas as pd

from analysis import columns
from analysis.columns import TableError
from annotate.formats.exports import records
from annotate.formats.reading import Table
from annotate.model.errors import about
from annotate.model.settings import Settings
from annotate.model.vocabulary import ActionKind
from annotate.services import importing, publishing
from annotate.services.runs import inputs
from annotate.store import catalogue
from annotate.store.database import Store, Transaction
from annotate.store.staging import Changes
from annotate.store.tables import Assessment, Reference
from judging import verifiers


def verify(
    store: Store, settings: Settings, table: Table, verifier: str | None, *, dry_run: bool
) -> pd.DataFrame:
    """Counts by model and variant. `verifier` serves the rows that name none."""
    with store.work_lock():
        with about(table.name), store.read() as db:
            references, changes = _references(db, table, verifier), Changes(db)
            rows = _checked(db, references)
        marks = rows[["text_id"]].assign(response_id=rows["id"], name="correct")
        changes.add(Assessment, marks.assign(value=rows["now"].astype("Int64")))
        changes.add(Reference, references.assign(time=time.time()))
        importing.record(changes, table)
        if not dry_run:
            publishing.publish(store, settings, changes, ActionKind.VERIFY, table.file_name)
    right, before = rows["now"], rows["correct"]
    counts = rows[["model", "variant"]].assign(
        correct=right.fillna(False),
        wrong=~right.fillna(True),
        unknown=right.isna(),
        changed=before.notna() & before.ne(right).fillna(True),
    )
    return counts.groupby(["model", "variant"], as_index=False).sum()


def _checked(db: Transaction, references: pd.DataFrame) -> pd.DataFrame:
    """The answers to these prompts, with whether each is correct `now`."""
    wanted = ("id", "prompt_row", "model", "variant", "text_id", "response", "correct")
    rows = catalogue.responses(db, *wanted).dropna(subset="response")
    rows = rows[rows["prompt_row"].isin(references["prompt_id"])].reset_index(drop=True)
    places, texts = rows.groupby("prompt_row").indices, rows["response"].tolist()
    now: dict[int, bool | None] = {}
    for place, row in zip(references.index, records(references), strict=True):
        try:
            check = verifiers.verifier(row["verifier"], row["reference"], row["tolerance"])
            now |= {int(n): check(texts[n]) for n in places.get(row["prompt_id"], [])}
        except ValueError as error:
            where = f"{references.index.name} {place}"
            raise TableError(f"{where}: the reference is unusable, as {error}.") from None
    return rows.assign(now=pd.Series(now, dtype="boolean"))


def _references(db: Transaction, table: Table, default: str | None) -> pd.DataFrame:
    found = table.rows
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
            "prompt_id": inputs.prompt_rows(db, table),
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


def correctness(db: Transaction, prompt_id: int, text: str) -> bool | None:
    """Of a new answer, by its prompt's last reference. A rewrite can change the facts."""
    if reference := catalogue.reference(db, prompt_id):
        with suppress(ValueError):
            return verifiers.verifier(*reference)(text)
    return None
