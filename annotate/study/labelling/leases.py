"""Lease pairs to one person, and choose the sides that they see."""

import random
import secrets
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Row

from annotate.study.settings import Settings
from annotate.study.storage.database import add, run
from annotate.study.storage.schema import REAL, Assignment

Rows = list[Row[*tuple[Any, ...]]]


@dataclass(frozen=True)
class Visit:
    """One person's turn at the queue, inside one write transaction."""

    db: Connection
    settings: Settings
    person: int
    now: float
    chance: random.Random = field(default_factory=random.SystemRandom)

    @property
    def until(self) -> float:
        return self.now + 60 * self.settings.design.lease_minutes

    def run(self, sql: str, **values: object) -> Rows:
        """Execute SQL in which :me, :now and :until are already bound."""
        result = run(self.db, sql, me=self.person, now=self.now, until=self.until, **values)
        return list(result) if result.returns_rows else []


def lease(visit: Visit, pair: int, purpose: str, swapped: bool | None = None) -> None:
    """Put a pair at the end of the person's hand. One that they held before keeps its id and
    sides, so that a label still on its way from their browser means what it meant."""
    [(position,)] = visit.run(
        """SELECT coalesce(max(position), 0) + 1 FROM assignment
           WHERE person_id = :me AND expires > :now"""
    )
    kinds = list(REAL) if purpose in REAL else [purpose]
    if visit.run(
        """UPDATE assignment SET expires = :until, position = :position, purpose = :purpose
           WHERE person_id = :me AND pair_id = :pair AND purpose IN :kinds RETURNING id""",
        position=position,
        purpose=purpose,
        pair=pair,
        kinds=kinds,
    ):
        return
    matchup, first_leads = _matchup(visit, pair)
    if swapped is None:
        swapped = _balancing_swap(visit, pair, purpose, matchup, first_leads)
    row = {
        "id": secrets.token_hex(12),
        "person_id": visit.person,
        "pair_id": pair,
        "purpose": purpose,
        "swapped": swapped,
        "matchup": matchup,
        "lean": 1 if first_leads != swapped else -1,
        "position": position,
        "expires": visit.until,
    }
    add(visit.db, Assignment, [row])


def _matchup(visit: Visit, pair: int) -> tuple[str, bool]:
    """The pair's two families (its models, within a family), and whether they are in order."""
    [row] = visit.run(
        """SELECT coalesce(fa.family, a.model) AS first, coalesce(fb.family, b.model) AS second,
                  a.model AS model_a, b.model AS model_b
           FROM pair JOIN response a ON a.id = first_id JOIN response b ON b.id = second_id
           LEFT JOIN model fa ON fa.name = a.model LEFT JOIN model fb ON fb.name = b.model
           WHERE pair.id = :pair""",
        pair=pair,
    )
    names = (row.first, row.second) if row.first != row.second else (row.model_a, row.model_b)
    return " vs ".join(sorted(names)), names[0] <= names[1]


def _balancing_swap(visit: Visit, pair: int, purpose: str, matchup: str, first_leads: bool) -> bool:
    """Lean towards the family that this person has seen on the left less: two times in three when
    it is one behind, and always at two. Strict turns would let one recognised answer give away the
    next. When they are level, show the pair the way that others have seen it less, or toss a coin.
    """
    [(mine, theirs)] = visit.run(
        """SELECT (SELECT sum(lean) FROM assignment WHERE person_id = :me AND matchup = :matchup
                   AND purpose = :purpose AND (answered OR expires > :now)),
                  (SELECT sum(lean) FROM assignment WHERE pair_id = :pair
                   AND purpose = :purpose AND (answered OR expires > :now))""",
        matchup=matchup,
        pair=pair,
        purpose=purpose,
    )
    lean: int = mine or theirs or visit.chance.choice((-1, 1))
    if mine in (-1, 1) and visit.chance.random() < 1 / 3:
        lean = -lean
    return (lean > 0) == first_leads
