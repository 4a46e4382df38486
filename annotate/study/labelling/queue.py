"""Deal pairs so that each gets its planned labels, from different people.

A person holds a hand of leased pairs, the first of which is on their screen. Any sign of life
renews the hand; without one it expires and its pairs can be dealt again.
"""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection

from annotate.study.labelling import checks
from annotate.study.labelling.leases import Rows, Visit, lease
from annotate.study.storage.database import run
from annotate.study.storage.schema import REAL

HAND, LOW = 12, 8  # a hand is filled up once it falls below LOW: one search serves several labels
# Everyone draws at random from the head of one shuffled queue. So orders differ between people,
# yet overlap comes early, and an unfinished study is still a random part of its sample.
WINDOW = 64
MOST_COUNTED = 6000  # keeps a visit's cost flat in a huge study; the card says "over 5,000"

State = Literal["open", "empty", "waiting", "finished", "stopped", "not passed"]

# A lead who has seen a pair's votes or its models' names cannot label it blind.
_STILL_BLIND = """pair.id NOT IN (
    SELECT pair_id FROM assignment WHERE person_id = :me AND purpose = 'adjudication'
    UNION SELECT CAST(subject AS INTEGER) FROM decision
    WHERE kind = 'names shown' AND lead_id = :me)"""
_NEW_TO_ME = f"""{_STILL_BLIND} AND NOT EXISTS (
    SELECT 1 FROM assignment mine WHERE mine.person_id = :me AND mine.pair_id = pair.id
    AND (mine.answered OR mine.expires > :now))"""
_HAS_ROOM = f"""wanted > 0 AND wanted > (
    SELECT count(*) FROM assignment held WHERE held.pair_id = pair.id AND held.expires > :now
    AND held.purpose IN {REAL})"""
_ANY_PAIRS = "SELECT 1 FROM draw UNION ALL SELECT 1 FROM assignment LIMIT 1"


@dataclass(frozen=True)
class Hand:
    state: State
    assignments: Rows


def deal(visit: Visit, showing: str | None) -> Hand:
    """Renew the person's hand and fill it up. `showing` is the assignment on their screen."""
    [(excluded,)] = visit.run("SELECT excluded FROM person WHERE id = :me")
    if excluded:
        return Hand("stopped", [])
    visit.run(
        """UPDATE assignment SET expires = :until
           WHERE person_id = :me AND expires > :now AND expires < :until
           AND purpose != 'adjudication'"""
    )
    practice = checks.practise(visit)
    if practice == "not passed":
        return Hand("not passed", [])
    if practice == "passed":
        _fill(visit, showing)
    if hand := held(visit):
        return Hand("open", hand)
    # Someone paid by the piece is not kept waiting for others' leases to run out.
    if _still_open(visit) and not (crowd_terms(visit) and checks.tally(visit, answered=True)):
        return Hand("waiting", [])
    return Hand("finished" if visit.run(_ANY_PAIRS) else "empty", [])


def unblinded(db: Connection, person: int, pair: int) -> None:
    """Take the pair out of the labelling hand of a lead who is about to learn more of it."""
    sql = f"""UPDATE assignment SET expires = NULL
              WHERE person_id = :person AND pair_id = :pair AND purpose IN {REAL}"""
    run(db, sql, person=person, pair=pair)


def held(visit: Visit) -> Rows:
    return visit.run(
        """SELECT * FROM assignment
           WHERE person_id = :me AND expires > :now AND purpose != 'adjudication'
           ORDER BY position"""
    )


def progress(visit: Visit) -> tuple[int, int]:
    """Pairs done, and the most that can still come. Hidden checks count like any pair."""
    done = checks.tally(visit, answered=True)
    real = _still_open(visit)
    return done.total() - done["practice"], real + checks.still_due(visit, done, real)


def _still_open(visit: Visit) -> int:
    [(count,)] = visit.run(
        f"""SELECT count(*) FROM (
                SELECT 1 FROM pair WHERE wanted > 0 AND {_STILL_BLIND} AND pair.id NOT IN (
                    SELECT pair_id FROM assignment WHERE person_id = :me AND answered)
                LIMIT {MOST_COUNTED}) AS open"""
    )
    return min(int(count), _allowance(visit))


def crowd_terms(visit: Visit) -> Rows:
    """The terms on which this person joined, if they came through an open link."""
    return visit.run(
        """SELECT code, most_labels FROM crowd JOIN person ON crowd_id = crowd.id
           WHERE person.id = :me"""
    )


def _allowance(visit: Visit) -> int:
    """How many more real pairs the person may label. A skip uses up none."""
    for terms in crowd_terms(visit):
        [(done,)] = visit.run(
            f"SELECT count(DISTINCT pair_id) FROM label WHERE person_id = :me AND purpose IN {REAL}"
        )
        return max(0, int(terms.most_labels - done))
    return MOST_COUNTED


def _fill(visit: Visit, showing: str | None) -> None:
    hand = held(visit)
    if (size := len(hand)) >= LOW:
        return
    room = _allowance(visit) - sum(assignment.purpose in REAL for assignment in hand)
    free = free_pairs(visit, WINDOW)
    if showing and not size:  # they were away: what they are looking at comes first, if still free
        again = visit.run(
            f"""SELECT pair.id, pair.purpose FROM assignment JOIN pair ON pair.id = pair_id
                WHERE assignment.id = :showing AND {_HAS_ROOM} AND {_NEW_TO_ME}""",
            showing=showing,
        )
        free = [pair for pair in free if pair not in again] + again
    if room and not free and not size:
        free = _take_prefetched(visit)
    top_up(visit, free[-room:] if room > 0 else [], HAND - size)


def free_pairs(visit: Visit, most: int) -> Rows:
    """The head of the queue as this person may have it, shuffled."""
    free = visit.run(
        f"""SELECT id, purpose FROM pair WHERE {_HAS_ROOM} AND {_NEW_TO_ME}
            ORDER BY rank LIMIT {most:d}"""
    )
    visit.chance.shuffle(free)
    return free


def top_up(visit: Visit, free: Rows, places: int) -> None:
    """Fill places in the hand from the end of `free`, with the hidden checks that fall due."""
    for _ in range(places):
        if checks.deal(visit, last=not free):
            continue
        if not free:
            break
        pair = free.pop()
        lease(visit, pair.id, pair.purpose)


def _take_prefetched(visit: Visit) -> Rows:
    """Take a pair from the far end of another's hand, but never the one on their screen, nor
    one on the longer lease of an offline workbook."""
    taken = visit.run(
        f"""SELECT pair.id, pair.purpose, leases.id AS assignment FROM (
                SELECT id, pair_id, purpose,
                       row_number() OVER (PARTITION BY person_id ORDER BY position) AS depth
                FROM assignment
                WHERE expires > :now AND expires <= :until AND purpose != 'adjudication'
            ) AS leases JOIN pair ON pair.id = pair_id
            WHERE depth > 1 AND leases.purpose IN {REAL} AND {_NEW_TO_ME}
            ORDER BY depth DESC LIMIT 1"""
    )
    for row in taken:
        visit.run("UPDATE assignment SET expires = NULL WHERE id = :id", id=row.assignment)
    return taken
