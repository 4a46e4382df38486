"""Store gold and practice pairs from a file."""

import pandas as pd
from sqlalchemy import Connection

from analysis import columns, orientation
from annotate.formats.exports import records
from annotate.study.importing.counts import Counts
from annotate.study.labelling import gold
from annotate.study.settings import Settings
from annotate.study.storage.database import run


def store(db: Connection, settings: Settings, rows: pd.DataFrame) -> Counts:
    columns.refuse(rows["expected"], rows["expected"].isna(), "expected must be a, b or tie.")
    showable = set(run(db, gold.SHOWABLE).scalars())
    columns.refuse(
        rows["prompt_id"],
        ~rows["pair_id"].isin(showable),
        "the study lacks this prompt or one of its two answers. Import the responses first.",
    )
    given = orientation.oriented(rows).assign(
        purpose=columns.choice(rows, "purpose", ("gold", "practice")).fillna("gold"),
        explanation=columns.name(rows, "explanation"),
    )[["pair_id", "purpose", "expected", "explanation"]]
    columns.refuse(
        rows["prompt_id"],
        given.duplicated("pair_id") & ~given.duplicated(),
        "this pair is listed twice, differently. Keep one row.",
    )
    found = run(db, "SELECT pair_id, purpose, expected, explanation FROM gold")
    stored = {row.pair_id: row._asdict() for row in found}
    changed = [row for row in records(given.drop_duplicates()) if stored.get(row["pair_id"]) != row]
    gold.store(db, settings, changed)
    replaced = sum(row["pair_id"] in stored for row in changed)
    return Counts(len(changed) - replaced, len(rows) - len(changed), replaced)
