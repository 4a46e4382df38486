"""How many more labels each pair wants: always worked out again from the labels themselves."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from annotate.model.settings import Settings
from annotate.model.vocabulary import Outcome, Purpose, turned
from annotate.store import labels, queue, sample
from annotate.store.database import Record, Transaction


def recount(db: Transaction, settings: Settings, pair_ids: Sequence[int]) -> None:
    """Update the queue, and take back the leases that are no longer needed."""
    if not pair_ids:
        return
    requests, given = (
        _by_pair(sample.requests(db, pair_ids)),
        _by_pair(labels.on_pairs(db, pair_ids)),
    )
    stored, tiebreak = queue.demand(db, pair_ids), settings.consensus.tiebreak
    now = {pair: _wanted(requests[pair], given[pair], tiebreak) for pair in pair_ids}
    if not (changed := {pair: now[pair] for pair in now if now[pair] != stored.get(pair)}):
        return
    queue.set_demand(db, changed)
    surplus = []
    for pair, leases in _by_pair(queue.vote_leases(db, list(changed))).items():
        purpose, wanted, _ = changed[pair] or (None, 0, 0)
        surplus += [
            lease.id
            for place, lease in enumerate(leases)
            if place >= wanted or lease.purpose != purpose
        ]
    queue.release(db, surplus)


def _by_pair(rows: list[Record]) -> dict[int, list[Record]]:
    found = defaultdict(list)
    for row in rows:
        found[row.pair_id].append(row)
    return found


def _wanted(requests: list[Record], given: list[Record], tiebreak: bool) -> queue.Wanted | None:
    """A draw goes before a pick. Imported and excluded labels are not among those planned."""
    if not requests:
        return None
    request = max(requests, key=lambda asked: (asked.purpose == Purpose.SAMPLE, asked.labels))
    rulings = [label.winner for label in given if label.purpose == Purpose.ADJUDICATION]
    if rulings[-1:] == [Outcome.DISCARD]:
        return None
    here = {
        (label.name, label.purpose) for label in given if label.assignment_id and not label.excluded
    }
    votes = [
        turned(label.winner, label.swapped)
        for label in given
        if label.stands and label.purpose == request.purpose and (label.name, label.purpose) in here
    ]
    if len(votes) < request.labels:
        return request.purpose, request.labels - len(votes), request.rank
    top = [count for _, count in Counter(votes).most_common(2)]
    even = request.purpose == Purpose.SAMPLE and len(top) == 2 and top[0] == top[1]
    broken = rulings or any(purpose == Purpose.TIEBREAK for _, purpose in here)
    return (Purpose.TIEBREAK.value, 1, request.rank) if tiebreak and even and not broken else None
