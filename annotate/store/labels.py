"""People's labels, skips and flags. Which of them count is decided here, and nowhere else."""

from collections.abc import Callable, Sequence

import sqlalchemy as sa
lazy import pandas as pd

from annotate.model.vocabulary import VOTES, Purpose
from annotate.store import gold, pairs
from annotate.store.conditions import Column, Condition, any_row, in_use, live, published, stands
from annotate.store.database import ByIds, Record, Transaction
from annotate.store.tables import ASSIGNMENT, LABEL, PAIR, PERSON, REQUEST, SKIP

_ME = sa.bindparam("me", type_=sa.Integer)


def _kept(label: sa.FromClause) -> Condition:
    """Not withdrawn. A label that was given here is about exact texts, and goes with them."""
    return live(label) & (label.c.assignment_id.is_(None) | in_use(label.c.pair_id))


def _purpose(label: sa.FromClause) -> Column:
    """Once a hand-picked pair is drawn at random, the labels that it has are its sample labels."""
    drawn = (REQUEST.c.pair_id == label.c.pair_id, REQUEST.c.purpose == Purpose.SAMPLE)
    picked = (label.c.purpose == Purpose.PICKED) & label.c.assignment_id.is_not(None)
    sampled = picked & any_row(REQUEST, *drawn, stands(REQUEST))
    return sa.case((sampled, Purpose.SAMPLE.value), else_=label.c.purpose)


def _stands(kept: Callable[[sa.FromClause], Condition]) -> Condition:
    """A person's last label on a pair stands, by time or else by order. Anonymous ones all do."""

    def also_by_them(other: sa.FromClause, *conditions: Condition) -> Condition:
        person = PERSON.alias()
        return any_row(
            other.join(person, person.c.id == other.c.person_id),
            other.c.pair_id == LABEL.c.pair_id,
            person.c.name == PERSON.c.name,
            *conditions,
            _purpose(other) == _purpose(LABEL),
            kept(other),
        )

    other, untimed = LABEL.alias(), LABEL.alias()
    later = sa.case(
        (also_by_them(untimed, untimed.c.time.is_(None)), other.c.id > LABEL.c.id),
        else_=sa.tuple_(other.c.time, other.c.id) > sa.tuple_(LABEL.c.time, LABEL.c.id),
    )
    replaced = also_by_them(other, other.c.id != LABEL.c.id, later)
    return sa.and_(LABEL.c.purpose != Purpose.FIRST_LOOK, kept(LABEL), ~replaced)


KEPT = _kept(LABEL)
PURPOSE = _purpose(LABEL)
STANDS = _stands(_kept)
WITH_PEOPLE = LABEL.outerjoin(PERSON)
SKIP_COUNTS = live(SKIP) & in_use(ASSIGNMENT.c.pair_id)

_ON_PAIRS = ByIds(
    sa.select(*LABEL.c["pair_id", "assignment_id", "swapped", "winner", "confidence", "note"])
    .add_columns(PURPOSE.label("purpose"), _stands(live).label("stands"))
    .add_columns(*PERSON.c["name", "excluded", "simulated"])
    .select_from(WITH_PEOPLE)
    .where(live(LABEL))
    .order_by(LABEL.c.id),
    LABEL.c.pair_id,
)
_FIRST = (
    sa.select(LABEL, gold.of_pair("explanation", LABEL.c.pair_id).label("explanation"))
    .where(LABEL.c.assignment_id == sa.bindparam("assignment"))
    .where(LABEL.c.purpose == sa.bindparam("purpose"))
    .order_by(LABEL.c.id)
)
_RECENT = (
    sa.select(LABEL.c.assignment_id.label("id"), LABEL.c.winner.label("choice"))
    .add_columns(*LABEL.c["pair_id", "swapped", "purpose", "confidence", "note", "seconds"])
    .where(LABEL.c.person_id == _ME, LABEL.c.assignment_id.is_not(None), KEPT)
    .where(LABEL.c.purpose.in_([*VOTES, Purpose.GOLD, Purpose.REPEAT]))
    .order_by(LABEL.c.id.desc())
    .limit(sa.bindparam("most"))
)
_LABELLED_PAIRS = sa.select(sa.func.count(LABEL.c.pair_id.distinct())).where(
    LABEL.c.person_id == _ME, LABEL.c.purpose.in_(sa.bindparam("purposes", expanding=True))
)


def any_stored(db: Transaction) -> bool:
    """Withdrawn ones too: a lead may have seen their results."""
    return bool(db.value(sa.select(any_row(LABEL, published(LABEL)))))


def any_skips(db: Transaction) -> bool:
    return bool(db.value(sa.select(any_row(SKIP))))


def on_pairs(db: Transaction, pair_ids: Sequence[int]) -> list[Record]:
    """The labels that are not withdrawn, oldest first, and whether each `stands`.

    Only for pairs whose texts are in use. Every label runs this, and PostgreSQL is slow to plan
    that check.
    """
    return _ON_PAIRS.rows(db, pair_ids)


def first_on(db: Transaction, assignment: str, purpose: Purpose) -> Record | None:
    return db.run(_FIRST, assignment=assignment, purpose=purpose).first()


def recent(db: Transaction, person: int, most: int) -> list[Record]:
    return db.rows(_RECENT, me=person, most=most)


def pairs_labelled(db: Transaction, person: int, *purposes: Purpose) -> int:
    return int(db.value(_LABELLED_PAIRS, me=person, purposes=purposes))


def answers_to(db: Transaction, assignments: Sequence[str]) -> list[Record]:
    """The labels, skips and flags that count on these assignments, oldest first."""
    labelled = sa.select(
        *LABEL.c["id", "assignment_id", "key", "time"],
        LABEL.c.winner.label("choice"),
        *LABEL.c["confidence", "note"],
    ).where(LABEL.c.assignment_id.in_(assignments), live(LABEL))
    passed = sa.select(
        *SKIP.c["id", "assignment_id", "key", "time"],
        sa.case((SKIP.c.flagged, "flag"), else_="skip"),
        sa.null(),
        SKIP.c.reason,
    ).where(SKIP.c.assignment_id.in_(assignments), live(SKIP))
    return db.rows(sa.union_all(labelled, passed).order_by("time"))


def history(db: Transaction) -> pd.DataFrame:
    """Every label ever stored, in the order shown, with the ids that tell where it came from."""
    checked = LABEL.c.assignment_id.is_(None) | gold.KEY_STANDS
    rows = db.frame(
        sa.select(*LABEL.c["pair_id", "swapped", "winner"], PERSON.c.name.label("annotator"))
        .add_columns(*LABEL.c["confidence", "seconds", "note", "time"], PURPOSE.label("purpose"))
        .add_columns(sa.case((checked, LABEL.c.expected)).label("expected"), LABEL.c.order_known)
        .add_columns(sa.func.coalesce(PERSON.c.simulated, False).label("simulated"))
        .add_columns(
            LABEL.c.probability,
            STANDS.label("stands"),
            sa.type_coerce(~KEPT, sa.Boolean).label("withdrawn"),
        )
        .add_columns(*LABEL.c["id", "person_id"])
        .add_columns(LABEL.c.assignment_id.is_not(None).label("given_here"))
        .select_from(WITH_PEOPLE)
        .where(published(LABEL))
        .order_by(LABEL.c.id)
    )
    rows = rows.astype({"confidence": "Int64"}).assign(time=times(rows["time"]))
    shown = pairs.verdicts_on_sides(db, rows, LABEL)
    fit = pairs.two_sided(shown)
    return shown.assign(stands=shown["stands"] & fit, withdrawn=shown["withdrawn"] | ~fit)


def times(seconds: pd.Series[float]) -> pd.Series[pd.Timestamp]:
    whole = (seconds.astype(float) * 1e6).round().astype("Int64")
    return pd.to_datetime(whole, unit="us", utc=True).dt.as_unit("us")


def _passes() -> sa.Select[*tuple[object, ...]]:
    return (
        sa.select(ASSIGNMENT.c.pair_id, PERSON.c.name.label("annotator"), ASSIGNMENT.c.swapped)
        .add_columns(SKIP.c.flagged, SKIP.c.reason)
        .select_from(SKIP.join(ASSIGNMENT).join(PERSON))
        .where(SKIP_COUNTS)
    )


def passes(db: Transaction) -> pd.DataFrame:
    """Annotators' skips and flags, the latest first."""
    query = _passes().where(ASSIGNMENT.c.purpose != Purpose.ADJUDICATION)
    rows = db.frame(query.order_by(SKIP.c.id.desc()))
    passed = PAIR.c.id.in_(sa.select(ASSIGNMENT.c.pair_id).join(SKIP))
    return rows.join(pairs.named(db, passed)["prompt_id"], on="pair_id")


def passes_on(db: Transaction, pair: int) -> list[Record]:
    return db.rows(_passes().where(ASSIGNMENT.c.pair_id == pair).order_by(SKIP.c.id))
