"""Store the answers in an offline workbook, as the labelling card's are stored."""

import time

import pandas as pd
from sqlalchemy import Connection

from analysis import columns
from annotate.formats.exports import records
from annotate.study.importing.counts import Counts
from annotate.study.labelling import submissions
from annotate.study.labelling.leases import Visit
from annotate.study.labelling.submissions import MAX_NOTE, Submission
from annotate.study.settings import Settings
from annotate.study.storage.database import run

_DEALT = """SELECT person_id FROM assignment
            WHERE id = :id AND purpose NOT IN ('practice', 'adjudication')"""
_ANSWERS = """SELECT * FROM (
    SELECT key, time, winner AS choice, confidence, note FROM label WHERE assignment_id = :id
    UNION ALL SELECT key, time, CASE WHEN flagged THEN 'flag' ELSE 'skip' END, NULL, reason
    FROM skip WHERE assignment_id = :id) AS answers ORDER BY time"""


def store(db: Connection, settings: Settings, rows: pd.DataFrame, source: str) -> Counts:
    """A changed answer replaces the stored one. A copy that came before changes nothing."""
    answered = rows.dropna(subset="choice")
    people = answered["assignment"].map(lambda id_: run(db, _DEALT, id=id_).scalar())
    columns.refuse(
        answered["assignment"],
        people.isna(),
        "this study dealt no such pair. Import the workbook into the study that made it.",
    )
    columns.refuse(
        answered["note"],
        answered["note"].str.len() > MAX_NOTE,
        f"a note may have {MAX_NOTE:,} characters. Shorten it.",
    )
    counts, outdated, key = Counts(), 0, source[:24]
    for row, person in zip(records(answered), people.tolist(), strict=True):
        confidence = int(row["confidence"]) if row["choice"] in ("a", "b", "tie") else None
        earlier = run(db, _ANSWERS, id=row["assignment"]).all()
        same = bool(earlier) and earlier[-1][2:] == (row["choice"], confidence, row["note"])
        if same or any(answer.key.endswith(key) for answer in earlier):
            counts.present += 1
            outdated += not same
            continue
        given = {"key": key, "confidence": confidence, "note": row["note"] or ""}
        entry = Submission.model_validate(row | given)
        submissions.store(Visit(db, settings, person, time.time()), [entry], lead=False)
        counts.new += not earlier
        counts.replaced += bool(earlier)
    if blank := len(rows) - len(answered):
        counts.notes.append(f"Pairs without a choice yet: {blank:,}.")
    if outdated:
        counts.notes.append(f"This copy came before, and later answers stand: {outdated:,}.")
    return counts
