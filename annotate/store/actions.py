"""The actions that can be undone."""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from annotate.model.vocabulary import ActionKind, Named, Purpose
from annotate.store.conditions import any_row, live, stands
from annotate.store.database import Record, Transaction
from annotate.store.pairs import TEXT_IDS
from annotate.store.tables import (
    ACTION,
    ASSIGNMENT,
    GOLD,
    LABEL,
    NO_ACTION,
    PAIR,
    PERSON,
    PROMPT,
    PROMPT_TEXT,
    RENAMING,
    REQUEST,
    RESPONSE_TEXT,
    REUSE,
    SKIP,
    Action,
)


def begin(db: Transaction, action: int, kind: ActionKind, summary: str, target: int | None) -> None:
    row = {"id": action, "kind": kind, "summary": summary, "target_id": target}
    db.add(Action, row | {"time": time.time(), "lead_id": db.lead_id})


def set_standing(db: Transaction, action: int, standing: bool) -> None:
    change = ACTION.update().values(published=True, stands=standing, queued=False)
    db.run(change.where(ACTION.c.id == action))


def log(db: Transaction) -> list[Record]:
    """The published ones, oldest first."""
    rows = sa.select(ACTION, PERSON.c.name.label("lead")).outerjoin(PERSON)
    return db.rows(rows.where(ACTION.c.published, ACTION.c.id != NO_ACTION).order_by(ACTION.c.id))


def unqueued(db: Transaction) -> list[int]:
    return db.column(sa.select(ACTION.c.id).where(~ACTION.c.queued))


def mark_queued(db: Transaction, actions: Sequence[int]) -> None:
    db.run(ACTION.update().values(queued=True).where(ACTION.c.id.in_(actions)))


def _rows_of(table: sa.Table, action: int) -> sa.CompoundSelect[int]:
    """The ids that the action added or reuses."""
    reused = (REUSE.c.table_name == table.name, REUSE.c.action_id == action)
    return sa.union_all(
        sa.select(table.c.id).where(table.c.action_id == action),
        sa.select(REUSE.c.row_id).where(*reused),
    )


def _answered_by(action: int) -> sa.CompoundSelect[str]:
    """The assignments that a workbook answers."""
    return sa.union(
        *(
            sa.select(table.c.assignment_id).where(
                table.c.id.in_(_rows_of(table, action)), table.c.assignment_id.is_not(None)
            )
            for table in (LABEL, SKIP)
        )
    )


def assignments(db: Transaction, action: int) -> list[str]:
    return db.column(_answered_by(action))


def pairs_affected(db: Transaction, action: int) -> list[int]:
    """Those whose place in the queue may depend on whether the action stands."""
    renamed = sa.select(RENAMING.c.row_id).where(
        RENAMING.c.action_id == action, RENAMING.c.kind == Named.ANNOTATOR
    )
    dealt = any_row(ASSIGNMENT, ASSIGNMENT.c.pair_id == LABEL.c.pair_id)
    queries = [
        sa.select(REQUEST.c.pair_id).where(REQUEST.c.action_id == action),
        sa.select(GOLD.c.pair_id).where(GOLD.c.id.in_(_rows_of(GOLD, action))),
        sa.select(LABEL.c.pair_id).where(
            LABEL.c.id.in_(_rows_of(LABEL, action)),
            (LABEL.c.purpose == Purpose.ADJUDICATION) | dealt,
        ),
        sa.select(ASSIGNMENT.c.pair_id).where(ASSIGNMENT.c.person_id.in_(renamed)),
        sa.select(ASSIGNMENT.c.pair_id).where(ASSIGNMENT.c.id.in_(_answered_by(action))),
    ]
    if db.value(sa.select(ACTION.c.kind).where(ACTION.c.id == action)) == ActionKind.IMPORT:
        requested = sa.select(PAIR.c.id).where(PAIR.c.id.in_(sa.select(REQUEST.c.pair_id)))
        queries += [
            requested.where(PAIR.c[column].in_(_rows_of(texts, action)))
            for column, texts in zip(
                TEXT_IDS, (PROMPT_TEXT, RESPONSE_TEXT, RESPONSE_TEXT), strict=True
            )
        ]
    return sorted({pair for query in queries for pair in db.column(query)})


def sharing_prompts(db: Transaction, action: int, after: int) -> int | None:
    """A standing import, later than `after`, that has any of this action's prompts."""
    later = sa.select(REUSE.c.action_id).where(
        REUSE.c.table_name == PROMPT.name,
        REUSE.c.row_id.in_(_rows_of(PROMPT, action)),
        REUSE.c.action_id > after,
        stands(REUSE),
    )
    found: int | None = db.value(later.order_by(REUSE.c.action_id.desc()).limit(1))
    return found


def has_two_texts(db: Transaction) -> bool:
    """Whether two texts count for one prompt or response, as must never be."""
    return any(
        db.value(
            sa.select(owner).where(live(table)).group_by(owner).having(sa.func.count() > 1).limit(1)
        )
        for table, owner in (
            (PROMPT_TEXT, PROMPT_TEXT.c.prompt_id),
            (RESPONSE_TEXT, RESPONSE_TEXT.c.response_id),
        )
    )
