"""Deal pairs so that each gets its planned labels, from different people.

A person holds several leases, the first of which is on their screen. Any sign of life renews them;
without one they expire, and their pairs can be dealt again.
"""

from typing import Literal, NamedTuple

from annotate.model.vocabulary import VOTES, Purpose
from annotate.services.labelling import checks
from annotate.services.labelling.leases import Visit, lease
from annotate.store import labels, people, queue
from annotate.store.database import Record

# Leases are topped up only once they fall below the fewest: one search serves several labels.
MOST_LEASES, FEWEST_LEASES = 12, 8
# Everyone draws at random from the head of one shuffled queue. So orders differ between people,
# yet overlap comes early, and an unfinished study is still a random part of its sample.
WINDOW = 64
RENEWED_AFTER = 0.01  # of a lease's length, so that quick labels do not each rewrite a dozen rows
MOST_COUNTED = 6000  # keeps a visit's cost flat in a huge study; the card says "over 5,000"


class Dealt(NamedTuple):
    state: Literal["open", "empty", "waiting", "finished", "stopped", "not passed"]
    assignments: list[Record]


def deal(visit: Visit, showing: str | None) -> Dealt:
    """Renew the person's leases and top them up. `showing` is the assignment on their screen."""
    person = people.standing(visit.db, visit.person)
    if person.excluded:
        return Dealt("stopped", [])
    held = queue.leases(*visit.who)
    stale = visit.until - RENEWED_AFTER * (visit.until - visit.now)
    queue.extend(visit.db, [row.id for row in held if row.expires < stale], visit.until)
    if len(held) < FEWEST_LEASES or held[0].purpose == Purpose.PRACTICE:
        practice = checks.practise(visit)
        if practice == "not passed":
            return Dealt("not passed", [])
        if practice == "passed":
            _fill(visit, held, showing)
        held = queue.leases(*visit.who)
    if held:
        return Dealt("open", held)
    # Someone paid by the piece is not kept waiting for others' leases to run out.
    paid = person.code is not None and queue.tally(*visit.who)[0].total() > 0
    if _still_open(visit) and not paid:
        return Dealt("waiting", [])
    return Dealt("finished" if queue.has_begun(visit.db) else "empty", [])


def progress(visit: Visit) -> tuple[int, int]:
    """Pairs done, and the most that can still come. Hidden checks count like any pair."""
    done, had = queue.tally(*visit.who)
    votes = _still_open(visit)
    return done.total() - done[Purpose.PRACTICE], votes + checks.still_due(visit, done, had, votes)


def _still_open(visit: Visit) -> int:
    return min(queue.open_to(visit.db, visit.person, MOST_COUNTED), _allowance(visit))


def _allowance(visit: Visit) -> int:
    """How many more real pairs the person may label. A skip uses up none."""
    if (most := people.standing(visit.db, visit.person).most_labels) is None:
        return MOST_COUNTED
    return max(0, int(most) - labels.pairs_labelled(visit.db, visit.person, *VOTES))


def _fill(visit: Visit, held: list[Record], showing: str | None) -> None:
    room = _allowance(visit) - sum(assignment.purpose in VOTES for assignment in held)
    free = free_pairs(visit, WINDOW)
    if showing and not held:  # they were away: what they are looking at comes first, if still free
        again = queue.still_free(*visit.who, showing)
        free = [pair for pair in free if pair not in again] + again
    if room and not free and not held:
        free = queue.prefetched(*visit.who, visit.until)
        queue.release(visit.db, [taken.assignment for taken in free])
    top_up(visit, free[-room:] if room > 0 else [], MOST_LEASES - len(held))


def free_pairs(visit: Visit, most: int) -> list[Record]:
    """The head of the queue as this person may have it, shuffled."""
    free = queue.free_pairs(*visit.who, most)
    visit.chance.shuffle(free)
    return free


def top_up(visit: Visit, free: list[Record], places: int) -> None:
    """Lease pairs from the end of `free`, with the hidden checks that fall due."""
    rates = checks.rates(visit)
    for _ in range(places):
        if rates and checks.deal(visit, rates, last=not free):
            continue
        if not free:
            break
        pair = free.pop()
        lease(visit, pair.pair_id, pair.purpose)
