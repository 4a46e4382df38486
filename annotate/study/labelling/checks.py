"""The practice round, and the hidden gold checks and repeats among an annotator's pairs."""

import math
from collections import Counter
from typing import Literal

from sqlalchemy import Connection

from annotate.study import decisions
from annotate.study.labelling.leases import Rows, Visit, lease
from annotate.study.settings import Settings
from annotate.study.storage.database import run
from annotate.study.storage.schema import REAL
from annotate.study.study import Study

HISTORY = 10  # how many pairs an annotator can go back
REPEAT_GAP = 2 * HISTORY  # a repeat is of a pair at least this far back, so out of their reach

# A check counts only while its pair is in use with the same key: a retired key may have been wrong.
KEY_STANDS = """label.expected IS NOT NULL AND EXISTS (
    SELECT 1 FROM gold WHERE gold.pair_id = label.pair_id
    AND (gold.expected = 'tie') = (label.expected = 'tie')
    AND (gold.expected = 'tie' OR (gold.expected = label.expected) != label.swapped))"""
# Nobody is checked on a pair that they have met before.
_UNSEEN_GOLD = """
SELECT pair_id FROM gold WHERE purpose = :purpose AND NOT EXISTS (
    SELECT 1 FROM assignment WHERE person_id = :me AND assignment.pair_id = gold.pair_id
    AND (answered OR expires > :now OR assignment.purpose != gold.purpose))"""
_REPEATABLE = f"""
SELECT pair_id, swapped FROM label WHERE person_id = :me AND purpose = 'sample'
AND assignment_id IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM assignment WHERE person_id = :me AND assignment.pair_id = label.pair_id
    AND assignment.purpose = 'repeat' AND (answered OR expires > :now))
GROUP BY pair_id, swapped ORDER BY max(id) DESC LIMIT 1000 OFFSET {REPEAT_GAP}"""


def practise(visit: Visit) -> Literal["practising", "passed", "not passed"]:
    """Deal the practice round to a newcomer, or say how it went."""
    if not visit.run("SELECT 1 FROM gold WHERE purpose = 'practice' LIMIT 1") or visit.run(
        """SELECT 1 FROM assignment WHERE person_id = :me
           AND purpose NOT IN ('practice', 'adjudication') AND (answered OR expires > :now)
           LIMIT 1"""
    ):
        return "passed"
    unseen = visit.run(_UNSEEN_GOLD, purpose="practice")
    for row in visit.chance.sample(unseen, len(unseen)):
        lease(visit, row.pair_id, "practice")
    if tally(visit, answered=False)["practice"] > tally(visit, answered=True)["practice"]:
        return "practising"
    failed = failed_practice(visit.db, visit.settings, visit.person)
    return "not passed" if failed else "passed"


def failed_practice(db: Connection, settings: Settings, person: int | None = None) -> Rows:
    """Who the practice round holds back, with how many of its pairs they got right."""
    rows = run(
        db,
        f"""SELECT name, sum(CASE WHEN winner = expected THEN 1 ELSE 0 END) AS correct,
                   count(*) AS total
            FROM label JOIN person ON person.id = person_id
            WHERE purpose = 'practice' AND assignment_id IS NOT NULL AND {KEY_STANDS}
            AND person_id = {"person_id" if person is None else ":person"} AND NOT EXISTS (
                SELECT 1 FROM assignment WHERE person_id = person.id
                AND (purpose IN {REAL} AND answered
                     OR purpose = 'practice' AND expires IS NOT NULL))
            AND name NOT IN (SELECT subject FROM decision WHERE kind = 'practice waived')
            GROUP BY name""",
        person=person,
    )
    return [row for row in rows if row.correct / row.total < settings.quality.practice_pass]


def waive_practice(study: Study, name: str, lead_id: int | None = None) -> None:
    """Let someone label who failed the practice round. They are screened like anyone."""
    with study.database.write() as db:
        decisions.record(db, "practice waived", name, "waived", lead_id=lead_id)


def tally(visit: Visit, *, answered: bool) -> Counter[str]:
    """The person's assignments by purpose: those answered, or those in hand as well."""
    rows = visit.run(
        """SELECT purpose, count(*) AS pairs FROM assignment WHERE person_id = :me
           AND purpose != 'adjudication' AND (answered OR expires > :now AND NOT :answered)
           GROUP BY purpose""",
        answered=answered,
    )
    return Counter({row.purpose: row.pairs for row in rows})


def deal(visit: Visit, *, last: bool) -> bool:
    """Deal a hidden check if one is due. The jitter keeps them from falling on every nth pair."""
    if not (rates := _rates(visit)):
        return False
    dealt = tally(visit, answered=False)
    for purpose, rate in rates.items():
        due = rate * _real(dealt) - (0 if last else visit.chance.random() ** 0.2)
        if dealt[purpose] < round(due, 9) and (options := _options(visit, purpose)):
            row = visit.chance.choice(options)
            lease(visit, row.pair_id, purpose, not row.swapped if purpose == "repeat" else None)
            return True
    return False


def still_due(visit: Visit, done: Counter[str], real_left: int) -> int:
    """Checks yet to come, so that the count of pairs left does not give them away."""
    real = _real(done) + real_left
    in_hand = tally(visit, answered=False) - done
    most = {
        "gold": len(_options(visit, "gold")) + in_hand["gold"],
        "repeat": real - REPEAT_GAP - done["repeat"],
    }
    return sum(
        max(in_hand[purpose], min(math.ceil(round(rate * real, 9)) - done[purpose], most[purpose]))
        for purpose, rate in _rates(visit).items()
    )


def _real(tallied: Counter[str]) -> int:
    return sum(tallied[purpose] for purpose in REAL)


def _rates(visit: Visit) -> dict[str, float]:
    quality = visit.settings.quality
    any_gold = bool(visit.run("SELECT 1 FROM gold WHERE purpose = 'gold' LIMIT 1"))
    rates = {"gold": quality.gold_rate * any_gold, "repeat": quality.repeat_rate}
    return {purpose: rate for purpose, rate in rates.items() if rate}


def _options(visit: Visit, purpose: str) -> Rows:
    return visit.run(_UNSEEN_GOLD if purpose == "gold" else _REPEATABLE, purpose=purpose)
