"""Remove a person's name from wherever it is stored."""

import time
from collections.abc import Iterator

import sqlalchemy as sa

from annotate.model.vocabulary import Named
from annotate.store.database import Store, Transaction, take_turn
from annotate.store.tables import (
    ACTION,
    ASSIGNMENT,
    DECISION,
    ERASURE,
    GOLD,
    LABEL,
    PAIR,
    PERSON,
    RENAMING,
    REQUEST,
    RESPONSE,
    REUSE,
    SKIP,
    SOURCE,
    TAG,
    Erasure,
)

ERASED = "(erased)"
REWRITTEN_BYTES = 32 * 2**20  # labels would wait too long while a larger file is rewritten
_CHECKPOINT_SECONDS = 30

# By a name for each: where a file's or a person's name is kept, and where people write freely.
NAMES = {"summary": ACTION.c.summary, "file": SOURCE.c.name}
PROSE = {
    "decision": DECISION.c.reason,
    "note": LABEL.c.note,
    "skip": SKIP.c.reason,
    "explanation": GOLD.c.explanation,
}


def erased(db: Transaction) -> dict[str, str]:
    """By the hash of each erased name, the name that its bearer has now."""
    rows = db.rows(sa.select(ERASURE.c.sha256, PERSON.c.name).join(PERSON))
    return {row.sha256: row.name for row in rows}


def erased_ids(db: Transaction) -> set[int]:
    same = PERSON.c.name.in_(sa.select(PERSON.c.name).join(ERASURE).correlate(None))
    return set(db.column(sa.select(PERSON.c.id).where(same)))


def _renamings(persons: list[int]) -> sa.ColumnElement[bool]:
    return (RENAMING.c.kind == Named.ANNOTATOR) & RENAMING.c.row_id.in_(persons)


def earlier_names(db: Transaction, persons: list[int]) -> set[str]:
    found = db.rows(sa.select(RENAMING.c.old, RENAMING.c.new).where(_renamings(persons)))
    return {name for row in found for name in row}


def texts(db: Transaction) -> Iterator[tuple[str, int, str]]:
    """Each text of `NAMES` and `PROSE`, with its place and its row's id."""
    for place, column in (NAMES | PROSE).items():
        for row_id, text in db.run(sa.select(column.table.c.id, column).where(column > "")):
            yield place, row_id, text


def rewrite(db: Transaction, changed: list[tuple[str, int, str]]) -> None:
    for place, row_id, text in changed:
        column = (NAMES | PROSE)[place]
        db.run(column.table.update().values({column: text}).where(column.table.c.id == row_id))


def tags(db: Transaction, persons: list[int]) -> list[sa.Row[int, str, str, bool]]:
    """Every tag's id, name and value, and whether it came in a file with their label."""
    labelled = (
        sa.select(RESPONSE.c.prompt_id)
        .select_from(LABEL.join(PAIR).join(RESPONSE, RESPONSE.c.id == PAIR.c.first_id))
        .where(LABEL.c.person_id.in_(persons))
    )
    again = (REUSE.c.table_name == LABEL.name) & (REUSE.c.row_id == LABEL.c.id)
    files = sa.union(
        labelled.add_columns(LABEL.c.action_id).where(LABEL.c.assignment_id.is_(None)),
        labelled.add_columns(REUSE.c.action_id).join(REUSE, again),
    )
    theirs = sa.tuple_(TAG.c.prompt_id, TAG.c.action_id).in_(files).label("theirs")
    return list(db.run(sa.select(TAG.c.id, TAG.c.name, TAG.c.value, theirs)))


def strata(db: Transaction) -> list[str]:
    """The tags by which pairs were drawn, as the names of their strata have them."""
    return db.column(sa.select(REQUEST.c.tags).distinct())


def rename_strata(db: Transaction, changed: list[tuple[str, str]]) -> None:
    for old, new in changed:
        db.run(REQUEST.update().values(tags=new).where(REQUEST.c.tags == old))


def delete_tags(db: Transaction, ids: list[int]) -> None:
    db.run(TAG.delete().where(TAG.c.id.in_(ids)))


def anonymise(db: Transaction, persons: list[int], alias: str, hashes: set[str]) -> None:
    """Their notes and reasons go too, as people sign those or tell of themselves."""
    assignments = sa.select(ASSIGNMENT.c.id).where(ASSIGNMENT.c.person_id.in_(persons))
    noted = (LABEL.c.person_id.in_(persons), LABEL.c.note.is_not(None))
    about = (DECISION.c.person_id.in_(persons), DECISION.c.reason.is_not(None))
    for change in (
        PERSON.update().values(name=alias).where(PERSON.c.id.in_(persons)),
        LABEL.update().values(note=None).where(*noted),
        SKIP.update().values(reason=ERASED).where(SKIP.c.assignment_id.in_(assignments)),
        DECISION.update().values(reason=ERASED).where(*about),
        RENAMING.delete().where(_renamings(persons)),
        ERASURE.delete().where(ERASURE.c.sha256.in_(hashes)),
    ):
        db.run(change)
    db.add(Erasure, *({"sha256": hashed, "person_id": persons[0]} for hashed in hashes))


def scrub(store: Store) -> None:
    """Leave no earlier copy of a page in SQLite's files. What is deleted is overwritten anyway."""
    if store.path and store.path.stat().st_size < REWRITTEN_BYTES:
        rewrite_file(store)
    elif store.path:
        _empty_log(store)


def rewrite_file(store: Store) -> None:
    if store.path:
        with store.connection() as connection:
            take_turn(connection, "VACUUM")
        _empty_log(store)


def _empty_log(store: Store) -> None:
    """A checkpoint that waited for readers would hold up labels, so it is tried again instead."""
    deadline = time.monotonic() + _CHECKPOINT_SECONDS
    with store.connection() as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()
        while take_turn(connection, "PRAGMA wal_checkpoint(TRUNCATE)")[0]:
            if time.monotonic() > deadline:
                break
            time.sleep(0.05)
