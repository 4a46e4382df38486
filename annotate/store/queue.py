"""The queue: what each pair still wants, and who holds it.

Every label runs several of these statements, so they are built once.
"""

from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sa

from annotate.model.vocabulary import VOTES, DecisionKind, Purpose
from annotate.store import bulk, gold, labels, people
from annotate.store.conditions import any_row, count, in_use, live, lookup, stands
from annotate.store.database import ByIds, Record, Transaction
from annotate.store.tables import (
    ASSIGNMENT,
    CROWD,
    DECISION,
    DEMAND,
    DRAW,
    GOLD,
    LABEL,
    LINK,
    PERSON,
    SKIP,
)

type Wanted = tuple[str, int, float]  # purpose, labels, rank

_ME, _PAIR = sa.bindparam("me", type_=sa.Integer), sa.bindparam("pair", type_=sa.Integer)
_NOW, _UNTIL = sa.bindparam("now", type_=sa.Float), sa.bindparam("until", type_=sa.Float)
_MOST = sa.bindparam("most", type_=sa.Integer)

_c = ASSIGNMENT.c
_MINE = _c.person_id == _ME
_MINE_BY_ANY_NAME = _c.person_id.in_(people.same_person(_ME))
_HELD = _c.expires > _NOW
_HAD = _c.answered | _HELD
_VOTE = sa.or_(*(_c.purpose == purpose for purpose in VOTES))
_LABELLING = _c.purpose != Purpose.ADJUDICATION
_ON_PAIR = _c.pair_id == DEMAND.c.pair_id
_RELEASE = ASSIGNMENT.update().values(expires=None)


# What pairs want

_DEMAND = ByIds(sa.select(DEMAND), DEMAND.c.pair_id)
_FORGET = ByIds(DEMAND.delete(), DEMAND.c.pair_id)
_VOTE_LEASES = ByIds(
    sa.select(*_c["id", "pair_id", "purpose"])
    .where(_c.expires.is_not(None), _VOTE)
    .order_by(_c.expires.desc()),
    _c.pair_id,
)


def demand(db: Transaction, pair_ids: Sequence[int]) -> dict[int, Wanted]:
    rows = _DEMAND.rows(db, pair_ids)
    return {row.pair_id: (row.purpose, row.wanted, row.rank) for row in rows}


def set_demand(db: Transaction, changed: dict[int, Wanted | None]) -> None:
    _FORGET.run(db, list(changed))
    rows = [(pair, *wanted) for pair, wanted in changed.items() if wanted]
    bulk.add_tuples(db, DEMAND.name, DEMAND.c.keys(), rows)


def vote_leases(db: Transaction, pair_ids: Sequence[int]) -> list[Record]:
    """The most recently renewed first."""
    return _VOTE_LEASES.rows(db, pair_ids)


def release(db: Transaction, assignments: Sequence[str]) -> None:
    if assignments:
        db.run(_RELEASE.where(_c.id.in_(assignments)))


def release_unusable(db: Transaction) -> None:
    """Take back the leases on pairs that are set aside, and checks whose key was retired."""
    keyed = any_row(GOLD, GOLD.c.pair_id == _c.pair_id, GOLD.c.purpose == _c.purpose, gold.HOLDS)
    retired = _c.purpose.in_([Purpose.GOLD, Purpose.PRACTICE]) & ~keyed
    db.run(_RELEASE.where(_c.expires > 0, retired | ~in_use(_c.pair_id)))


def follow_answers(db: Transaction, assignments: Sequence[str]) -> None:
    """A workbook's assignments are answered while an answer to them counts."""
    answered = any_row(LABEL, LABEL.c.assignment_id == _c.id, live(LABEL)) | any_row(
        SKIP, SKIP.c.assignment_id == _c.id, live(SKIP)
    )
    db.run(_RELEASE.values(answered=answered).where(_c.id.in_(assignments)))


def wanting_tiebreak(db: Transaction) -> list[int]:
    return db.column(sa.select(DEMAND.c.pair_id).where(DEMAND.c.purpose == Purpose.TIEBREAK))


def answered_by(db: Transaction, persons: Sequence[int]) -> list[int]:
    return db.column(sa.select(_c.pair_id).where(_c.answered, _c.person_id.in_(persons)).distinct())


def wanting(db: Transaction) -> list[int]:
    return db.column(sa.select(DEMAND.c.pair_id))


def any_wanted(db: Transaction) -> bool:
    return bool(db.value(sa.select(any_row(DEMAND))))


def stuck() -> sa.Select[int]:
    """Pairs that want a label which nobody here can give: every annotator with a working link has
    had them. A lead counts once they have labelled, and an open link with places brings anyone."""
    theirs = _c.person_id.in_(people.same_person(PERSON.c.id))
    labelled = any_row(LABEL, LABEL.c.person_id == PERSON.c.id, LABEL.c.purpose == Purpose.SAMPLE)
    at_work = any_row(ASSIGNMENT, _c.person_id == PERSON.c.id, _c.expires.is_not(None))
    someone = any_row(
        LINK.join(PERSON),
        ~LINK.c.revoked & ~PERSON.c.excluded,
        ~any_row(ASSIGNMENT, _ON_PAIR, theirs, _c.answered | ~_LABELLING),
        ~LINK.c.lead | labelled,
        PERSON.c.crowd_id.is_(None) | at_work,
    )
    return sa.select(DEMAND.c.pair_id).where(
        DEMAND.c.pair_id.in_(sa.select(_c.pair_id).where(_c.answered)),
        ~any_row(CROWD, ~CROWD.c.revoked, people.PLACES_LEFT > 0),
        ~someone,
    )


def stuck_pairs(db: Transaction) -> list[int]:
    return db.column(stuck())


# Who can have which

# A lead who has seen a pair's votes or its models' names cannot label it blind.
_STILL_BLIND = DEMAND.c.pair_id.not_in(
    sa.union_all(
        lookup(_c.pair_id, ASSIGNMENT, _MINE_BY_ANY_NAME, ~_LABELLING),
        sa.select(DECISION.c.pair_id).where(
            DECISION.c.kind == DecisionKind.NAMES_SHOWN,
            DECISION.c.lead_id.in_(people.same_person(_ME)),
        ),
    )
)
_NEW_TO_ME = _STILL_BLIND & ~any_row(ASSIGNMENT, _ON_PAIR, _MINE_BY_ANY_NAME, _HAD)
_FREE = sa.select(DEMAND.c.pair_id, DEMAND.c.purpose).where(
    DEMAND.c.wanted > count(ASSIGNMENT, _ON_PAIR, _HELD, _VOTE), _NEW_TO_ME
)
_HEAD = _FREE.order_by(DEMAND.c.rank).limit(_MOST)
_SHOWING = _FREE.where(
    DEMAND.c.pair_id.in_(lookup(_c.pair_id, ASSIGNMENT, _c.id == sa.bindparam("showing")))
)
_OPEN = sa.select(sa.func.count()).select_from(
    sa.select(DEMAND.c.pair_id)
    .where(_STILL_BLIND)
    .where(DEMAND.c.pair_id.not_in(sa.select(_c.pair_id).where(_MINE_BY_ANY_NAME, _c.answered)))
    .limit(_MOST)
    .subquery()
)
_depths = (
    sa.select(_c.id, _c.pair_id, _VOTE.label("vote"))
    .add_columns(
        sa.func.row_number().over(partition_by=_c.person_id, order_by=_c.position).label("depth")
    )
    .where(_HELD, _c.expires <= _UNTIL, _LABELLING)
    .subquery()
)
_PREFETCHED = (
    sa.select(DEMAND.c.pair_id, DEMAND.c.purpose, _depths.c.id.label("assignment"))
    .join(_depths, _depths.c.pair_id == DEMAND.c.pair_id)
    .where(_depths.c.depth > 1, _depths.c.vote, _NEW_TO_ME)
    .order_by(_depths.c.depth.desc())
    .limit(1)
)
_BEGUN = sa.select(
    any_row(DRAW, stands(DRAW)) | any_row(LABEL, LABEL.c.assignment_id > "", labels.KEPT)
)


def free_pairs(db: Transaction, person: int, now: float, most: int) -> list[Record]:
    """The head of the queue, as this person may have it."""
    return db.rows(_HEAD, me=person, now=now, most=most)


def still_free(db: Transaction, person: int, now: float, assignment: str) -> list[Record]:
    return db.rows(_SHOWING, me=person, now=now, showing=assignment)


def open_to(db: Transaction, person: int, most: int) -> int:
    """How many pairs may yet come to them, counted up to `most`."""
    return int(db.value(_OPEN, me=person, most=most))


def prefetched(db: Transaction, person: int, now: float, until: float) -> list[Record]:
    """The pair furthest from another's screen, unless their lease is longer, as a workbook's is."""
    return db.rows(_PREFETCHED, me=person, now=now, until=until)


def has_begun(db: Transaction) -> bool:
    return bool(db.value(_BEGUN))


# One person's leases

_LEASES = sa.select(ASSIGNMENT).where(_MINE, _HELD, _LABELLING).order_by(_c.position)
_EXTEND = (
    ASSIGNMENT.update().values(expires=_UNTIL).where(_c.id.in_(sa.bindparam("ids", expanding=True)))
)
_LAST_POSITION = sa.select(sa.func.max(_c.position)).where(_MINE, _HELD)
_LEASE_AGAIN = (
    ASSIGNMENT.update()
    .values(expires=_UNTIL, position=sa.bindparam("place"), purpose=sa.bindparam("aim"))
    .where(_MINE, _c.pair_id == _PAIR, _c.purpose.in_(sa.bindparam("kinds", expanding=True)))
)
_ALIKE = (_c.purpose == sa.bindparam("purpose"), _HAD)
_LEANS = sa.select(
    *(
        sa.select(sa.func.sum(_c.lean)).where(*_ALIKE, whose).scalar_subquery()
        for whose in (_MINE & (_c.matchup == sa.bindparam("matchup")), _c.pair_id == _PAIR)
    )
)
_TALLY = (
    sa.select(_c.purpose, sa.func.count().filter(_c.answered), sa.func.count())
    .where(_MINE_BY_ANY_NAME, _LABELLING, _HAD)
    .group_by(_c.purpose)
)
_PAST_PRACTICE = sa.select(
    any_row(ASSIGNMENT, _MINE_BY_ANY_NAME, _LABELLING, _c.purpose != Purpose.PRACTICE, _HAD)
)
_KEYED = sa.select(ASSIGNMENT, gold.of_pair("expected", _c.pair_id).label("expected"))
_THIS = (_c.id == sa.bindparam("assignment"), _MINE)
_KEY = sa.bindparam("key", type_=sa.String)
_SENT = any_row(LABEL, LABEL.c.key == _KEY) | any_row(SKIP, SKIP.c.key == _KEY)
_ONE = sa.select(ASSIGNMENT).where(*_THIS)
_TO_ANSWER = _KEYED.add_columns(_SENT.label("sent")).where(*_THIS)
_ANSWER = _RELEASE.values(answered=True).where(_c.id == sa.bindparam("assignment"))


def leases(db: Transaction, person: int, now: float) -> list[Record]:
    """The pairs that they hold for labelling, the one on screen first."""
    return db.rows(_LEASES, me=person, now=now)


def extend(db: Transaction, assignments: Sequence[str], until: float) -> None:
    if assignments:
        db.run(_EXTEND, ids=assignments, until=until)


def next_position(db: Transaction, person: int, now: float) -> int:
    return int(db.value(_LAST_POSITION, me=person, now=now) or 0) + 1


def lease_again(
    db: Transaction, person: int, pair: int, purpose: str, position: int, until: float
) -> bool:
    """Renew an earlier assignment of this pair, if they had one."""
    kinds = VOTES if purpose in VOTES else [purpose]
    values = {"me": person, "pair": pair, "aim": purpose, "place": position, "until": until}
    return bool(db.run(_LEASE_AGAIN, kinds=kinds, **values).rowcount)


def leans(db: Transaction, person: int, now: float, **alike: object) -> Record:
    """For a `purpose`: the sum of this person's leans on a `matchup`, and of all on a `pair`."""
    return db.run(_LEANS, me=person, now=now, **alike).one()


def tally(db: Transaction, person: int, now: float) -> tuple[Counter[str], Counter[str]]:
    """Their assignments by purpose: those answered, and those answered or held."""
    rows = db.rows(_TALLY, me=person, now=now)
    return Counter({r[0]: r[1] for r in rows}), Counter({r[0]: r[2] for r in rows})


def is_past_practice(db: Transaction, person: int, now: float) -> bool:
    return bool(db.value(_PAST_PRACTICE, me=person, now=now))


def assignment(db: Transaction, person: int, assignment_id: str) -> Record | None:
    return db.run(_ONE, me=person, assignment=assignment_id).first()


def to_answer(db: Transaction, person: int, assignment_id: str, key: str) -> Record | None:
    """With its pair's `expected` verdict, if any, and whether this key was `sent` before."""
    return db.run(_TO_ANSWER, me=person, assignment=assignment_id, key=key).first()


def assignments(db: Transaction, ids: Sequence[str]) -> dict[str, Record]:
    return {row.id: row for row in db.rows(_KEYED.where(_c.id.in_(ids)))}


def on_withdrawn_texts(db: Transaction, ids: Sequence[str]) -> int:
    return int(db.value(sa.select(count(ASSIGNMENT, _c.id.in_(ids), ~in_use(_c.pair_id)))))


def mark_answered(db: Transaction, assignment_id: str) -> None:
    db.run(_ANSWER, assignment=assignment_id)


def release_pair(db: Transaction, person: int, pair: int) -> None:
    """Take it from a lead who is about to learn more of it than an annotator may."""
    db.run(_RELEASE.where(_MINE_BY_ANY_NAME, _c.pair_id == _PAIR, _VOTE), me=person, pair=pair)
