"""Gold and practice pairs from a file."""

import pandas as pd

from analysis import columns
from annotate.formats.exports import records
from annotate.model.results import Counts
from annotate.model.vocabulary import Purpose, turned
from annotate.services.importing.catalogue import Catalogue
from annotate.services.labelling import promoting
from annotate.store import gold
from annotate.store.database import Transaction
from annotate.store.pairs import TEXT_IDS
from annotate.store.staging import Changes
from annotate.store.tables import Gold


class Keys:
    def __init__(self, db: Transaction, changes: Changes) -> None:
        self._db, self._changes = db, changes
        stored = records(gold.table(db))
        self._ids = {row["pair_id"]: row.pop("id") for row in stored}
        self._known = {row["pair_id"]: row for row in stored}

    def add(self, rows: pd.DataFrame, catalogue: Catalogue) -> Counts:
        columns.refuse(rows["expected"], rows["expected"].isna(), "expected must be a, b or tie.")
        columns.refuse(
            rows["prompt_id"],
            rows[TEXT_IDS].eq(0).any(axis="columns"),
            "the study lacks this prompt or one of its two answers. Import the responses first.",
        )
        rows = catalogue.with_pairs(rows, tied=True)
        purpose = columns.choice(rows, "purpose", ("gold", "practice"))
        given = rows[["pair_id"]].assign(
            purpose=purpose.fillna(Purpose.GOLD.value),
            expected=list(map(turned, rows["expected"], rows["swapped"], strict=True)),
            explanation=columns.name(rows, "explanation"),
        )
        columns.refuse(
            rows["prompt_id"],
            given.duplicated("pair_id") & ~given.duplicated(),
            "this pair is listed twice, differently. Keep one row.",
        )
        distinct = {row["pair_id"]: row for row in records(given)}
        changed = {pair: row for pair, row in distinct.items() if self._known.get(pair) != row}
        same = [self._ids.get(pair, 0) for pair in distinct.keys() - changed.keys()]
        self._changes.reuse(Gold, pd.Series(same, dtype=int))
        promoting.plan(self._db, self._changes, list(changed.values()))
        replaced = len(changed.keys() & self._known.keys())
        self._known |= changed
        return Counts(len(changed) - replaced, len(rows) - len(changed), replaced)
