"""Which rows count, now that some actions are undone or not yet published."""

from typing import Any

import sqlalchemy as sa

from annotate.store.tables import (
    ACTION,
    JUDGMENT,
    NO_ACTION,
    PAIR,
    PROMPT_TEXT,
    RESPONSE_TEXT,
    REUSE,
)

type Condition = sa.ColumnElement[bool]
type Column = sa.ColumnElement[Any]

# `Store.read` can show the study as if this action were undone or restored.
_FLIPPED = sa.bindparam("flipped", -1, sa.Integer)
_action = ACTION.alias()
_WITHDRAWN = sa.select(_action.c.id).where(_action.c.stands == (_action.c.id == _FLIPPED))
_NONE_WITHDRAWN = ~_WITHDRAWN.exists()


def any_row(rows: sa.FromClause, *conditions: Condition) -> sa.Exists:
    """Other tables in the conditions are those of the enclosing queries."""
    return lookup(sa.literal_column("1"), rows, *conditions).exists()


def lookup(column: Column, rows: sa.FromClause, *conditions: Condition) -> sa.Select[Any]:
    return sa.select(column).select_from(rows).where(*conditions).correlate_except(rows)


def count(rows: sa.FromClause, *conditions: Condition) -> sa.ScalarSelect[int]:
    return lookup(sa.func.count(), rows, *conditions).scalar_subquery()


def stands(rows: sa.FromClause) -> Condition:
    """The row's own action stands. Most labels have none, and are spared the look."""
    return (rows.c.action_id == sa.literal_column(str(NO_ACTION))) | rows.c.action_id.not_in(
        _WITHDRAWN
    )


def published(rows: sa.FromClause) -> Condition:
    """Its action stands or was undone, and is not one that never finished."""
    return rows.c.action_id.not_in(sa.select(_action.c.id).where(~_action.c.published))


def live(rows: sa.FromClause) -> Condition:
    """Its own action stands, or one that reuses it."""
    table: Any = getattr(rows, "element", rows)
    reused = (REUSE.c.table_name == table.name, REUSE.c.row_id == rows.c.id, stands(REUSE))
    return stands(rows) | any_row(REUSE, *reused)


def in_use(pair_id: Column) -> Condition:
    """The pair is not tied to a text that was withdrawn."""
    pair, prompt, text = PAIR.alias(), PROMPT_TEXT.alias(), RESPONSE_TEXT.alias()
    lost = sa.or_(
        any_row(prompt, prompt.c.id == pair.c.prompt_text_id, ~live(prompt)),
        any_row(text, text.c.id.in_([pair.c.first_text_id, pair.c.second_text_id]), ~live(text)),
    )
    return _NONE_WITHDRAWN | ~any_row(pair, pair.c.id == pair_id, lost)


# An imported verdict names its answers. One that was made here is about their exact texts.
JUDGMENT_COUNTS = live(JUDGMENT) & (JUDGMENT.c.run_id.is_(None) | in_use(JUDGMENT.c.pair_id))
