"""Renamings: the present and earlier names of models, families and people."""

import sqlalchemy as sa

from annotate.model.vocabulary import Named
from annotate.store.conditions import stands
from annotate.store.database import Record, Transaction
from annotate.store.tables import MODEL, PERSON, RENAMING

_TABLES = {Named.MODEL: MODEL, Named.ANNOTATOR: PERSON}


def ids(db: Transaction, kind: Named, name: str) -> list[int]:
    table = _TABLES[kind]
    return db.column(sa.select(table.c.id).where(table.c.name == name))


def former(db: Transaction, kind: Named) -> dict[str, str]:
    """What each name that was given up has become."""
    found: dict[str, str] = {}
    renamings = sa.select(RENAMING).where(RENAMING.c.kind == kind, stands(RENAMING))
    for row in db.rows(renamings.order_by(RENAMING.c.id)):
        found = {old: row.new if new == row.old else new for old, new in found.items()}
        found[row.old] = row.new
    return found


def renamings(db: Transaction, action: int) -> list[Record]:
    return db.rows(sa.select(RENAMING).where(RENAMING.c.action_id == action))


def apply(db: Transaction, action: int, *, forward: bool) -> None:
    """Give the action's rows their new names, or their old ones again."""
    for row in renamings(db, action):
        if row.row_id is not None:
            table, name = _TABLES[row.kind], row.new if forward else row.old
            db.run(table.update().values(name=name).where(table.c.id == row.row_id))


def standing_after(db: Transaction, action: int, kind: Named, names: list[str]) -> int | None:
    """The last renaming since this action that took or gave one of these names."""
    later = (RENAMING.c.action_id > action, RENAMING.c.kind == kind, stands(RENAMING))
    named = RENAMING.c.old.in_(names) | RENAMING.c.new.in_(names)
    found: int | None = db.value(sa.select(sa.func.max(RENAMING.c.action_id)).where(*later, named))
    return found
