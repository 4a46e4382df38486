"""The log of what leads decided."""

import time

import sqlalchemy as sa
lazy import pandas as pd

from annotate.model.vocabulary import DecisionKind
from annotate.store.conditions import published, stands
from annotate.store.database import Record, Transaction
from annotate.store.tables import DECISION, PAIR, PERSON, Decision

_person, _lead = PERSON.alias(), PERSON.alias()
_LOG = DECISION.outerjoin(_person, _person.c.id == DECISION.c.person_id)
_SUBJECT = sa.func.coalesce(_person.c.name, DECISION.c.subject).label("subject")
ABOUT_PAIR = PAIR.c.id.in_(sa.select(DECISION.c.pair_id))


def entry(db: Transaction, kind: DecisionKind, value: str, **about: object) -> dict[str, object]:
    """`about` is its subject, person_id or pair_id, and any reason."""
    return {"time": time.time(), "lead_id": db.lead_id, "kind": kind.value, "value": value, **about}


def record(db: Transaction, kind: DecisionKind, value: str, **about: object) -> None:
    db.add(Decision, entry(db, kind, value, **about))


def latest(db: Transaction, kind: DecisionKind) -> dict[str, str]:
    """The value that stands for each subject, or each person by name."""
    rows = sa.select(_SUBJECT, DECISION.c.value).select_from(_LOG).order_by(DECISION.c.id)
    return {
        row[0]: row[1] for row in db.rows(rows.where(DECISION.c.kind == kind, stands(DECISION)))
    }


def with_reasons(db: Transaction, *kinds: DecisionKind) -> list[Record]:
    given = (DECISION.c.kind.in_(kinds), DECISION.c.reason.is_not(None), published(DECISION))
    return db.rows(sa.select(DECISION).where(*given).order_by(DECISION.c.id))


def log(db: Transaction) -> pd.DataFrame:
    c = DECISION.c
    return db.frame(
        sa.select(c.time, _lead.c.name.label("lead"), c.kind, _SUBJECT, c.value, c.reason)
        .add_columns(c.pair_id, c.person_id)
        .select_from(_LOG.outerjoin(_lead, _lead.c.id == c.lead_id))
        .where(published(DECISION))
        .order_by(c.id)
    )
