"""Gold and practice pairs, and the checks that people have had."""

import sqlalchemy as sa
lazy import pandas as pd

from annotate.model.vocabulary import VOTES, DecisionKind, Outcome, Purpose
from annotate.store.conditions import Column, any_row, in_use, live, lookup
from annotate.store.database import Record, Transaction
from annotate.store.people import same_person
from annotate.store.tables import ASSIGNMENT, DECISION, GOLD, LABEL, PERSON, Gold

_ME, _NOW = sa.bindparam("me", type_=sa.Integer), sa.bindparam("now", type_=sa.Float)
_later = GOLD.alias()
LATEST_KEY = sa.and_(
    GOLD.c.purpose.is_not(None),
    live(GOLD),
    ~any_row(_later, _later.c.pair_id == GOLD.c.pair_id, _later.c.id > GOLD.c.id, live(_later)),
)
HOLDS = LATEST_KEY & in_use(GOLD.c.pair_id)
_TIE = GOLD.c.expected == Outcome.TIE
# A check counts only while its pair is in use with the same key: a retired key may have been wrong.
KEY_STANDS = LABEL.c.expected.is_not(None) & any_row(
    GOLD,
    GOLD.c.pair_id == LABEL.c.pair_id,
    HOLDS,
    (LABEL.c.expected == Outcome.TIE) == _TIE,
    _TIE | ((GOLD.c.expected == LABEL.c.expected) != LABEL.c.swapped),
)
_FOR = GOLD.c.purpose == sa.bindparam("purpose")
_ANY = sa.select(any_row(GOLD, _FOR, HOLDS))
_HAD = ASSIGNMENT.c.answered | (ASSIGNMENT.c.expires > _NOW)
_MINE = ASSIGNMENT.c.person_id.in_(same_person(_ME))
_MET = any_row(
    ASSIGNMENT,
    ASSIGNMENT.c.pair_id == GOLD.c.pair_id,
    _MINE,
    _HAD | (ASSIGNMENT.c.purpose != GOLD.c.purpose),
)
_UNSEEN = sa.select(GOLD.c.pair_id).where(_FOR, HOLDS, ~_MET).order_by(GOLD.c.pair_id)
_REPEATED = any_row(
    ASSIGNMENT,
    ASSIGNMENT.c.pair_id == LABEL.c.pair_id,
    _MINE,
    ASSIGNMENT.c.purpose == Purpose.REPEAT,
    _HAD,
)
_REPEATABLE = (
    sa.select(LABEL.c.pair_id, LABEL.c.swapped)
    .where(LABEL.c.person_id == _ME, LABEL.c.purpose == Purpose.SAMPLE)
    .where(LABEL.c.assignment_id.is_not(None), ~_REPEATED, in_use(LABEL.c.pair_id))
    .group_by(LABEL.c.pair_id, LABEL.c.swapped)
    .order_by(sa.func.max(LABEL.c.id).desc())
    .limit(1000)
    .offset(sa.bindparam("gap"))
)


def of_pair(column: str, pair_id: Column) -> sa.ScalarSelect[str]:
    return lookup(GOLD.c[column], GOLD, GOLD.c.pair_id == pair_id, HOLDS).scalar_subquery()


def table(db: Transaction) -> pd.DataFrame:
    columns = GOLD.c["id", "pair_id", "purpose", "expected", "explanation"]
    return db.frame(sa.select(*columns).where(HOLDS))


def any_for(db: Transaction, purpose: Purpose) -> bool:
    return bool(db.value(_ANY, purpose=purpose))


def retire(db: Transaction, pair: int) -> None:
    db.add(Gold, {"pair_id": pair})


def unseen(db: Transaction, person: int, now: float, purpose: Purpose) -> list[Record]:
    """Nobody is checked on a pair that they have met before."""
    return db.rows(_UNSEEN, me=person, now=now, purpose=purpose)


def repeatable(db: Transaction, person: int, now: float, gap: int) -> list[Record]:
    """Their sampled pairs, but for the last `gap`, with the sides that they saw."""
    return db.rows(_REPEATABLE, me=person, now=now, gap=gap)


def practice_marks(db: Transaction, person: int | None = None) -> list[Record]:
    """Each name with its `correct` and `total`, for those whom the practice round still decides."""
    theirs = same_person(LABEL.c.person_id)
    began = ASSIGNMENT.c.purpose.in_(VOTES) & ASSIGNMENT.c.answered
    practising = (ASSIGNMENT.c.purpose == Purpose.PRACTICE) & ASSIGNMENT.c.expires.is_not(None)
    waived = (DECISION.c.kind == DecisionKind.PRACTICE_WAIVED, DECISION.c.person_id.in_(theirs))
    correct = sa.func.count().filter(LABEL.c.winner == LABEL.c.expected)
    marks = (
        sa.select(PERSON.c.name, correct.label("correct"), sa.func.count().label("total"))
        .select_from(LABEL.join(PERSON))
        .where(LABEL.c.purpose == Purpose.PRACTICE, LABEL.c.assignment_id.is_not(None), KEY_STANDS)
        .where(~any_row(ASSIGNMENT, ASSIGNMENT.c.person_id.in_(theirs), began | practising))
        .where(~any_row(DECISION, *waived))
        .group_by(PERSON.c.name)
    )
    if person is not None:
        marks = marks.where(LABEL.c.person_id.in_(same_person(sa.literal(person))))
    return db.rows(marks)
