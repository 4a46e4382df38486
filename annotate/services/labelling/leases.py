"""Lease pairs to one person, and choose the sides that they see."""

import random
import secrets
from dataclasses import dataclass, field

from annotate.model.settings import Settings
from annotate.store import pairs, queue
from annotate.store.database import Transaction
from annotate.store.tables import Assignment


@dataclass(frozen=True)
class Visit:
    """One person's turn at the queue, inside one write transaction."""

    db: Transaction
    settings: Settings
    person: int
    now: float
    chance: random.Random = field(default_factory=random.SystemRandom)

    @property
    def until(self) -> float:
        return self.now + 60 * self.settings.design.lease_minutes

    @property
    def who(self) -> tuple[Transaction, int, float]:
        """The first arguments of the store's functions about one person."""
        return self.db, self.person, self.now


def lease(visit: Visit, pair: int, purpose: str, swapped: bool | None = None) -> None:
    """Put a pair after those that the person holds. One that they held before keeps its id and
    sides, so that a label still on its way from their browser means what it meant."""
    position = queue.next_position(*visit.who)
    if queue.lease_again(visit.db, visit.person, pair, purpose, position, visit.until):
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
    visit.db.add(Assignment, row)


def _matchup(visit: Visit, pair: int) -> tuple[str, bool]:
    """The pair's two families (its models, within a family), and whether they are in order."""
    row = pairs.authors(visit.db, pair)
    names = (row.family_a or row.model_a, row.family_b or row.model_b)
    if names[0] == names[1]:
        names = (row.model_a, row.model_b)
    return " vs ".join(sorted(names)), names[0] <= names[1]


def _balancing_swap(visit: Visit, pair: int, purpose: str, matchup: str, first_leads: bool) -> bool:
    """Lean towards the family that this person has seen on the left less: two times in three when
    it is one behind, and always at two. Strict turns would let one recognised answer give away the
    next. When they are level, show the pair the way that others have seen it less, or toss a coin.
    """
    mine, theirs = queue.leans(*visit.who, matchup=matchup, pair=pair, purpose=purpose)
    lean: int = mine or theirs or visit.chance.choice((-1, 1))
    if mine in (-1, 1) and visit.chance.random() < 1 / 3:
        lean = -lean
    return (lean > 0) == first_leads
