"""The pairs that await an adjudicator, and which lead may have each."""

from collections.abc import Sequence

import sqlalchemy as sa

from annotate.model.vocabulary import DecisionKind, Dispute, Purpose
from annotate.store import labels
from annotate.store.conditions import Column, Condition, any_row, count, in_use
from annotate.store.database import Record, Transaction
from annotate.store.people import same_person
from annotate.store.tables import ASSIGNMENT, DECISION, DEMAND, LABEL, LINK, PAIR, REQUEST, SKIP

_ME, _NOW = sa.bindparam("me", type_=sa.Integer), sa.bindparam("now", type_=sa.Float)
_c = ASSIGNMENT.c
_MINE, _HELD, _ON_PAIR = _c.person_id == _ME, _c.expires > _NOW, _c.pair_id == PAIR.c.id
_ADJUDICATING = _c.purpose == Purpose.ADJUDICATION
UNSETTLED = (PAIR.c.disputed > "") & in_use(PAIR.c.id)


def _involved(person: Column) -> Condition:
    """They labelled the pair, passed on it, or had its models' names shown."""
    them = same_person(person)
    voted = LABEL.c.purpose.not_in([Purpose.FIRST_LOOK, Purpose.ADJUDICATION])
    shown = (DECISION.c.kind == DecisionKind.NAMES_SHOWN, DECISION.c.pair_id == PAIR.c.id)
    return sa.or_(
        any_row(LABEL, LABEL.c.pair_id == PAIR.c.id, LABEL.c.person_id.in_(them), voted),
        any_row(ASSIGNMENT, _ON_PAIR, _c.person_id.in_(them), _c.answered),
        any_row(DECISION, *shown, DECISION.c.lead_id.in_(them)),
    )


def next_for(db: Transaction, person: int, now: float) -> int | None:
    """Not one that they are involved in while another lead is not. Those skipped come last."""
    taken = any_row(ASSIGNMENT, _ON_PAIR, _ADJUDICATING, _HELD | (_c.answered & _MINE))
    impartial = any_row(LINK, LINK.c.lead, ~LINK.c.revoked, ~_involved(LINK.c.person_id))
    skips = count(SKIP.join(ASSIGNMENT), _ON_PAIR, _MINE, _ADJUDICATING)
    rank = sa.select(sa.func.min(REQUEST.c.rank)).where(REQUEST.c.pair_id == PAIR.c.id)
    free = sa.select(PAIR.c.id).where(UNSETTLED, ~taken, ~_involved(_ME) | ~impartial)
    first = free.order_by(skips, PAIR.c.disputed, rank.scalar_subquery(), PAIR.c.id).limit(1)
    found: int | None = db.value(first, me=person, now=now)
    return found


def reopen_skipped(db: Transaction, person: int) -> None:
    unsettled = _c.pair_id.in_(sa.select(PAIR.c.id).where(UNSETTLED))
    skipped = (_MINE, _c.answered, _ADJUDICATING, unsettled)
    db.run(ASSIGNMENT.update().values(answered=False).where(*skipped), me=person)


def renewed(db: Transaction, person: int, now: float, until: float) -> list[Record]:
    """The pair that they hold, if any."""
    held = ASSIGNMENT.update().values(expires=until).where(_MINE, _HELD, _ADJUDICATING)
    return db.rows(held.returning(ASSIGNMENT), me=person, now=now)


def is_open_to(db: Transaction, person: int, now: float, pair: int) -> bool:
    """No other lead has taken or settled it."""
    taken = any_row(ASSIGNMENT, _ON_PAIR, _ADJUDICATING, ~_MINE, _HELD)
    free = any_row(PAIR, PAIR.c.id == pair, PAIR.c.disputed.is_not(None), ~taken)
    return bool(db.value(sa.select(free), me=person, now=now))


def waiting(db: Transaction) -> dict[int, str]:
    return {row.id: row.disputed for row in db.rows(sa.select(PAIR).where(UNSETTLED))}


def set_reason(db: Transaction, pair: int, reason: Dispute | None) -> None:
    db.run(PAIR.update().values(disputed=reason).where(PAIR.c.id == pair))


def follow_review(db: Transaction, reasons: Sequence[tuple[int, Dispute | None]]) -> None:
    """A slow review must not dispute a pair that was settled or asked for meanwhile."""
    ruled = (LABEL.c.pair_id == PAIR.c.id, LABEL.c.purpose == Purpose.ADJUDICATION, labels.KEPT)
    reason = sa.case((~any_row(LABEL, *ruled), sa.bindparam("why", type_=sa.String)))
    change = PAIR.update().values(disputed=reason).where(PAIR.c.id == sa.bindparam("pair"))
    db.run_many(
        change.where(PAIR.c.disputed.is_distinct_from(Dispute.ASKED_FOR)),
        [{"pair": pair, "why": why} for pair, why in reasons],
    )


def shares_an_awaited_answer(db: Transaction, pair: int) -> bool:
    """Whether one of its answers stands in a pair that awaits labels or an adjudicator."""
    answers = list(
        db.run(sa.select(*PAIR.c["first_id", "second_id"]).where(PAIR.c.id == pair)).one()
    )
    shares = PAIR.c.first_id.in_(answers) | PAIR.c.second_id.in_(answers)
    awaited = any_row(DEMAND, DEMAND.c.pair_id == PAIR.c.id) | UNSETTLED
    return bool(db.value(sa.select(any_row(PAIR, shares, awaited))))
