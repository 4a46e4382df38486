"""The study's one row about itself, and the mark of its present state."""

import sqlalchemy as sa

from annotate.store.database import Transaction
from annotate.store.tables import (
    ACTION,
    ATTEMPT,
    CROWD,
    DECISION,
    DECLARATION,
    DERIVATION,
    IDENTITY,
    JUDGMENT,
    LABEL,
    LINK,
    LOGPROB,
    PERSON,
    RESPONSE,
    SKIP,
)

_GROWING = (LABEL, SKIP, JUDGMENT, DECISION, ATTEMPT, DERIVATION, LOGPROB, DECLARATION)


def study_id(db: Transaction) -> str:
    return str(db.value(sa.select(IDENTITY.c.id)))


def settings(db: Transaction) -> bytes | None:
    found: bytes | None = db.value(sa.select(IDENTITY.c.settings))
    return found


def keep_settings(db: Transaction, content: bytes) -> None:
    db.run(IDENTITY.update().values(settings=content))


def reviewed(db: Transaction) -> str:
    return str(db.value(sa.select(IDENTITY.c.reviewed)))


def mark_reviewed(db: Transaction, state: str) -> None:
    db.run(IDENTITY.update().values(reviewed=state))


def version(db: Transaction) -> tuple[object, ...]:
    """Changes whenever anything in the database that results depend on does."""
    marks = [
        sa.select(sa.func.max(ACTION.c.id)).where(ACTION.c.published),
        sa.select(sa.func.count()).where(~ACTION.c.queued),
        sa.select(sa.func.sum(PERSON.c.id)).where(PERSON.c.excluded),
        *(sa.select(sa.func.max(table.c.id)) for table in _GROWING),
    ]
    return tuple(db.run(sa.select(*(mark.scalar_subquery() for mark in marks))).one())


def contents(db: Transaction) -> tuple[object, ...]:
    """The same for a backup of any format as for the study that was just restored from it."""
    counted = (LABEL, JUDGMENT, RESPONSE, DECISION, LINK)
    return study_id(db), *(db.value(sa.select(sa.func.count()).select_from(t)) for t in counted)


def access(db: Transaction) -> tuple[int, int]:
    """How many people and crowds can come to label."""
    return (
        db.value(sa.select(sa.func.count(LINK.c.person_id.distinct())).where(~LINK.c.revoked)),
        db.value(sa.select(sa.func.count()).where(~CROWD.c.revoked)),
    )
