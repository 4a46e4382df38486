"""The answers in an offline workbook, stored as the labelling card's are."""

import time
from collections import defaultdict
from typing import Any

import pandas as pd

from analysis import columns
from annotate.formats.exports import records
from annotate.model.card import MAX_NOTE, Submission
from annotate.model.results import Counts
from annotate.model.vocabulary import Purpose
from annotate.services.labelling import submissions
from annotate.store import erasure, labels, queue
from annotate.store.database import Transaction
from annotate.store.staging import Changes
from annotate.store.tables import Label, Row, Skip


class Answers:
    def __init__(self, db: Transaction, changes: Changes) -> None:
        self._db, self._changes = db, changes
        self._planned: dict[str, list[dict[str, Any]]] = defaultdict(list)

    def add(self, rows: pd.DataFrame, source: str) -> Counts:
        """A changed answer replaces the stored one. A copy that came before changes nothing."""
        answered = rows.dropna(subset="choice")
        dealt = queue.assignments(self._db, answered["assignment"].tolist())
        offline = [a.id for a in dealt.values() if a.purpose not in _ONLY_ON_THE_CARD]
        columns.refuse(
            answered["assignment"],
            ~answered["assignment"].isin(offline),
            "this study dealt no such pair. Import the workbook into the study that made it.",
        )
        columns.refuse(
            answered["note"],
            answered["note"].str.len() > MAX_NOTE,
            f"a note may have {MAX_NOTE:,} characters. Shorten it.",
        )
        stored = defaultdict(list)
        for answer in labels.answers_to(self._db, offline):
            stored[answer.assignment_id].append(answer._asdict())
        counts, outdated, file = Counts(), 0, source[:24]
        erased = erasure.erased_ids(self._db)
        new: dict[type[Row], list[dict[str, Any]]] = {Label: [], Skip: []}
        present: dict[type[Row], list[int]] = {Label: [], Skip: []}
        for row in records(answered):
            assignment = dealt[row["assignment"]]
            entry = _submission(
                row, f"{self._changes.action}:{file}", assignment.person_id in erased
            )
            table: type[Row] = Skip if entry.passes else Label
            said = {
                "choice": entry.choice,
                "confidence": entry.confidence,
                "note": entry.note or None,
            }
            earlier = stored[assignment.id] + self._planned[assignment.id]
            same = bool(earlier) and said.items() <= earlier[-1].items()
            if same or any(answer["key"].endswith(file) for answer in earlier):
                counts.present += 1
                outdated += not same
                present[table] += [earlier[-1].get("id", 0)] if same else []
                continue
            new[table].append(submissions.row_of(entry, assignment, time.time()))
            self._planned[assignment.id].append(said | {"key": file})
            counts.new += not earlier
            counts.replaced += bool(earlier)
        for table, added in new.items():
            self._changes.add(table, pd.DataFrame(added))
            self._changes.reuse(table, pd.Series(present[table], dtype=int))
        if blank := len(rows) - len(answered):
            counts.notes.append(f"Pairs without a choice yet: {blank:,}.")
        if outdated:
            counts.notes.append(f"This copy came before, and later answers stand: {outdated:,}.")
        if gone := queue.on_withdrawn_texts(self._db, offline):
            counts.notes.append(
                f"Answers that do not count, as the import of their texts was undone: {gone:,}."
            )
        return counts


_ONLY_ON_THE_CARD = (Purpose.PRACTICE, Purpose.ADJUDICATION)


def _submission(row: dict[str, Any], key: str, erased: bool) -> Submission:
    voted, note = row["choice"] in ("a", "b", "tie"), row["note"] or ""
    if erased:
        note = "" if voted else erasure.ERASED
    confidence = int(row["confidence"]) if voted else None
    return Submission.model_validate(row | {"key": key, "confidence": confidence, "note": note})
