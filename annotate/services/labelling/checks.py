"""The practice round, and the hidden gold checks and repeats among an annotator's pairs."""

import math
from collections import Counter
from typing import Literal

from annotate.model.settings import Settings
from annotate.model.vocabulary import VOTES, DecisionKind, Purpose
from annotate.services import membership
from annotate.services.labelling.leases import Visit, lease
from annotate.store import decisions, gold, queue
from annotate.store.database import Record, Store, Transaction

HISTORY = 10  # how many pairs an annotator can go back
REPEAT_GAP = 2 * HISTORY  # a repeat is of a pair at least this far back, so out of their reach


def practise(visit: Visit) -> Literal["practising", "passed", "not passed"]:
    """Deal the practice round to a newcomer, or say how it went."""
    if queue.is_past_practice(*visit.who) or not gold.any_for(visit.db, Purpose.PRACTICE):
        return "passed"
    unseen = gold.unseen(*visit.who, Purpose.PRACTICE)
    for row in visit.chance.sample(unseen, len(unseen)):
        lease(visit, row.pair_id, Purpose.PRACTICE)
    done, had = queue.tally(*visit.who)
    if had[Purpose.PRACTICE] > done[Purpose.PRACTICE]:
        return "practising"
    return "not passed" if failed_practice(visit.db, visit.settings, visit.person) else "passed"


def failed_practice(db: Transaction, settings: Settings, person: int | None = None) -> list[Record]:
    """Who the practice round holds back, with how many of its pairs they got right."""
    marks = gold.practice_marks(db, person)
    return [row for row in marks if row.correct / row.total < settings.quality.practice_pass]


def waive_practice(store: Store, name: str) -> None:
    """Let someone label who failed the practice round. They are screened like anyone."""
    with store.write() as db:
        person = membership.ids(db, name)[0]
        decisions.record(db, DecisionKind.PRACTICE_WAIVED, "waived", person_id=person)


def rates(visit: Visit) -> dict[Purpose, float]:
    """Of each kind of hidden check that can be given, per real pair."""
    quality, found = visit.settings.quality, {}
    if quality.gold_rate and gold.any_for(visit.db, Purpose.GOLD):
        found[Purpose.GOLD] = quality.gold_rate
    if quality.repeat_rate:
        found[Purpose.REPEAT] = quality.repeat_rate
    return found


def deal(visit: Visit, due: dict[Purpose, float], *, last: bool) -> bool:
    """Deal a hidden check if one is due. The jitter keeps them from falling on every nth pair."""
    _, had = queue.tally(*visit.who)
    for purpose, rate in due.items():
        owed = rate * _votes(had) - (0 if last else visit.chance.random() ** 0.2)
        if had[purpose] < round(owed, 9) and (options := _options(visit, purpose)):
            row = visit.chance.choice(options)
            lease(
                visit, row.pair_id, purpose, not row.swapped if purpose == Purpose.REPEAT else None
            )
            return True
    return False


def still_due(visit: Visit, done: Counter[str], had: Counter[str], votes_left: int) -> int:
    """Checks yet to come, so that the count of pairs left does not give them away."""
    votes, held, due = _votes(done) + votes_left, had - done, 0
    for purpose, rate in rates(visit).items():
        if purpose == Purpose.GOLD:
            most = len(_options(visit, purpose)) + held[purpose]
        else:
            most = votes - REPEAT_GAP - done[purpose]
        due += max(held[purpose], min(math.ceil(round(rate * votes, 9)) - done[purpose], most))
    return due


def _votes(tally: Counter[str]) -> int:
    return sum(tally[purpose] for purpose in VOTES)


def _options(visit: Visit, purpose: Purpose) -> list[Record]:
    if purpose == Purpose.GOLD:
        return gold.unseen(*visit.who, purpose)
    return gold.repeatable(*visit.who, REPEAT_GAP)
