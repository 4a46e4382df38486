"""Who is making which call, and what calls have cost."""

from collections.abc import Mapping

import sqlalchemy as sa

from annotate.store import bulk
from annotate.store.conditions import count
from annotate.store.database import Record, Transaction
from annotate.store.tables import ATTEMPT, MODEL, RUN, TASK
from judging.calls import Outcome

_c = TASK.c
_RUN, _ME = _c.run_id == sa.bindparam("run"), sa.bindparam("me", type_=sa.String)
_THESE = sa.select(_c.item, _c.owner, _c.outcome).where(
    _RUN, _c.item.in_(sa.bindparam("items", expanding=True))
)
_ONE = TASK.update().where(_RUN, _c.item == sa.bindparam("number"))
_SPENDING = sa.select(
    sa.select(sa.func.coalesce(sa.func.sum(RUN.c.cost), 0)).scalar_subquery(),
    sa.select(sa.func.coalesce(sa.func.sum(_c.reserved), 0)).where(_c.owner > "").scalar_subquery(),
)
_ADD_COST = (
    RUN.update()
    .values(cost=RUN.c.cost + sa.bindparam("more"))
    .where(RUN.c.id == sa.bindparam("run"))
)


def claim(
    db: Transaction, run_id: int, costs: Mapping[int, float], owner: str, expires: float
) -> dict[int, bool]:
    """Claim calls, each with the most it can cost. Of those still open: is it now ours?"""
    stored = {row.item: row for row in db.rows(_THESE, run=run_id, items=list(costs))}
    new = [(run_id, item, owner, expires, costs[item]) for item in costs if item not in stored]
    bulk.add_tuples(db, TASK.name, ["run_id", "item", "owner", "expires", "reserved"], new)
    unfinished = {item: row.owner for item, row in stored.items() if row.outcome is None}
    mine = {"run": run_id, "owner": owner, "expires": expires}
    free = [item for item, holder in unfinished.items() if holder is None]
    db.run_many(_ONE, [mine | {"number": item, "reserved": costs[item]} for item in free])
    ours = {item: holder in (None, owner) for item, holder in unfinished.items()}
    return ours | {row[1]: True for row in new}


def settle(
    db: Transaction, run_id: int, outcomes: Mapping[int, str | None], owner: str
) -> set[int]:
    """Close calls, or with no outcome give them back. Returns those that were still ours."""
    stored = db.rows(_THESE, run=run_id, items=list(outcomes))
    ours = {row.item for row in stored if row.owner == owner}
    closed = {"run": run_id, "owner": None}
    db.run_many(_ONE, [closed | {"number": item, "outcome": outcomes[item]} for item in ours])
    return ours


def renew(db: Transaction, owner: str, expires: float) -> None:
    db.run(TASK.update().values(expires=expires).where(_c.owner == owner))


def free(db: Transaction, owner: str) -> None:
    db.run(TASK.update().values(owner=None).where(_c.owner == owner))


def owners(db: Transaction) -> list[Record]:
    """Each with the time at which its claims run out."""
    held = sa.select(_c.owner, sa.func.max(_c.expires)).where(_c.owner > "")
    return db.rows(held.group_by(_c.owner))


def spending(db: Transaction) -> tuple[float, float]:
    """What the study's calls have cost, and the most that those in flight can add."""
    spent, reserved = db.run(_SPENDING).one()
    return spent, reserved


def add_cost(db: Transaction, run_id: int, cost: float) -> None:
    db.run(_ADD_COST, run=run_id, more=cost)


# As when a call is made, one that was answered is billed even if the server counted no tokens.
_UNPRICED = ATTEMPT.c.cost.is_(None) & (
    ATTEMPT.c.input_tokens.is_not(None)
    | ((ATTEMPT.c.status == 200) & ATTEMPT.c.outcome.not_in([Outcome.ERROR, Outcome.STOPPED]))
)


def unpriced_runs(db: Transaction) -> list[Record]:
    """The runs with calls that have no cost. This reads every attempt."""
    calls = count(ATTEMPT, ATTEMPT.c.run_id == RUN.c.id, _UNPRICED).label("calls")
    runs = sa.select(*RUN.c["id", "provider", "model"], MODEL.c.name, calls).join(MODEL)
    return [run for run in db.rows(runs.order_by(RUN.c.id)) if run.calls]


def unpriced_attempts(db: Transaction, run_id: int) -> list[int]:
    return db.column(sa.select(ATTEMPT.c.id).where(ATTEMPT.c.run_id == run_id, _UNPRICED))


def price(run_id: int, prices: tuple[float, float], db: Transaction, attempts: list[int]) -> None:
    """Give these attempts a cost, by the prices of one token in and one out."""
    c = ATTEMPT.c
    read = sa.func.coalesce(c.input_tokens, sa.func.length(c.request) / 4.0)
    written = sa.func.coalesce(c.output_tokens, sa.func.length(c.reply) / 4.0, 0)
    cost = sa.cast(read, sa.Float) * prices[0] + sa.cast(written, sa.Float) * prices[1]
    priced = ATTEMPT.update().values(cost=cost).where(c.id.in_(attempts), c.cost.is_(None))
    add_cost(db, run_id, sum(db.column(priced.returning(c.cost))))
