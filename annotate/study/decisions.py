"""The log of what leads decided, and what of it the results must disclose."""

import time
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Connection

from annotate.study.settings import Settings
from annotate.study.storage.database import add, run
from annotate.study.storage.schema import Decision

Kind = Literal[
    "ruling",
    "rule",
    "family",
    "gold",
    "names shown",
    "picked",
    "erased",
    "practice waived",
    "adjudication asked for",
]


def record(
    db: Connection,
    kind: Kind,
    subject: str,
    value: str,
    reason: str | None = None,
    lead_id: int | None = None,
) -> None:
    row = {"kind": kind, "subject": subject, "value": value, "reason": reason, "lead_id": lead_id}
    add(db, Decision, [row | {"time": time.time()}])


def latest(db: Connection, kind: Kind) -> dict[str, str]:
    """The value that stands for each subject."""
    rows = run(db, "SELECT subject, value FROM decision WHERE kind = :kind ORDER BY id", kind=kind)
    return {row.subject: row.value for row in rows}


def unrecorded_rules(db: Connection, settings: Settings) -> dict[str, str]:
    """The settings that decide results, where they differ from those last recorded."""
    rules = {f"screening.{name}": str(value) for name, value in settings.screening}
    rules["consensus.method"] = settings.consensus.method
    rules |= {f"gate.{name}": str(value) for name, value in settings.gate}
    recorded = latest(db, "rule")
    return {name: value for name, value in rules.items() if recorded.get(name) != value}


def record_rules(db: Connection, settings: Settings, lead_id: int | None = None) -> None:
    recorded = latest(db, "rule")
    for name, value in unrecorded_rules(db, settings).items():
        table, work = (
            ("judgment", "judging") if name.startswith("gate.") else ("label", "labelling")
        )
        began = run(db, f"SELECT 1 FROM {table} LIMIT 1").scalar()
        late = f"changed from {recorded.get(name)} to {value} after {work} began"
        record(db, "rule", name, value, late if began and name in recorded else None, lead_id)


def disclosures(db: Connection) -> tuple[str, ...]:
    """A sentence for each rule or family that was changed once there were votes to look at."""
    rows = run(
        db,
        """SELECT * FROM decision
           WHERE kind IN ('rule', 'family') AND reason IS NOT NULL ORDER BY id""",
    )
    opening = {"rule": "The setting", "family": "The family of"}
    return tuple(
        f"{opening[row.kind]} {row.subject} was {row.reason} "
        f"({datetime.fromtimestamp(row.time, UTC):%Y-%m-%d})."
        for row in rows
    )
