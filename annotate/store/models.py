"""Generators and judges, and what is declared of them."""

import sqlalchemy as sa
lazy import pandas as pd

from annotate.model.vocabulary import Named
from annotate.store.conditions import JUDGMENT_COUNTS, Column, live, lookup, stands
from annotate.store.database import Transaction
from annotate.store.tables import DECLARATION, JUDGMENT, MODEL, RENAMING, RESPONSE

DETAILS = ["family", "lineage", "revision", "decoding"]


def family(name: Column) -> sa.ScalarSelect[str]:
    model = MODEL.alias()
    declared = (model.c.name == name, DECLARATION.c.family.is_not(None), live(DECLARATION))
    latest = lookup(DECLARATION.c.family, DECLARATION.join(model), *declared)
    return latest.order_by(DECLARATION.c.id.desc()).limit(1).scalar_subquery()


def families(db: Transaction) -> dict[str, str]:
    rows = db.rows(sa.select(MODEL.c.name, family(MODEL.c.name)))
    return {name: found for name, found in rows if found}


def names_by_id(db: Transaction) -> dict[int, str]:
    return {row.id: row.name for row in db.rows(sa.select(MODEL))}


def ids_by_name(db: Transaction) -> dict[str, int]:
    """Of merged rows, the one that was merged into."""
    renamed = sa.select(RENAMING.c.row_id).where(RENAMING.c.kind == Named.MODEL, stands(RENAMING))
    rows = sa.select(MODEL).order_by(MODEL.c.id.in_(renamed).desc(), MODEL.c.id.desc())
    return {row.name: row.id for row in db.rows(rows)}


def declarations(db: Transaction) -> pd.DataFrame:
    """Those that count, oldest first."""
    rows = sa.select(DECLARATION.c.id, MODEL.c.name.label("model"), *DECLARATION.c[*DETAILS])
    return db.frame(rows.join(MODEL).where(live(DECLARATION)).order_by(DECLARATION.c.id))


def _names(db: Transaction, ids: sa.Select[int]) -> set[str]:
    return set(db.column(sa.select(MODEL.c.name).where(MODEL.c.id.in_(ids.distinct()))))


def generators(db: Transaction, variant: str | None = None) -> set[str]:
    ids = sa.select(RESPONSE.c.model_id).where(live(RESPONSE))
    return _names(db, ids if variant is None else ids.where(RESPONSE.c.variant == variant))


def judges(db: Transaction) -> set[str]:
    return _names(db, sa.select(JUDGMENT.c.judge_id).where(JUDGMENT_COUNTS))


def names(db: Transaction) -> set[str]:
    declared = _names(db, sa.select(DECLARATION.c.model_id).where(live(DECLARATION)))
    return declared | generators(db) | judges(db)


def table(db: Transaction) -> pd.DataFrame:
    """Every model, with the last that was said of each detail."""
    declared = declarations(db).groupby("model")[DETAILS].last()
    everyone = pd.Index(sorted(names(db)), name="model", dtype="str")
    return declared.reindex(everyone).reset_index().astype("str")
