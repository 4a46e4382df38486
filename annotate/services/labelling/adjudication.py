"""Deal disputed pairs to leads, one lead to a pair."""

from annotate.model.errors import PairjuryError
from annotate.model.vocabulary import DecisionKind, Dispute, Purpose
from annotate.services.labelling.dealing import Dealt
from annotate.services.labelling.leases import Visit, lease
from annotate.store import decisions, disputes, labels, pairs, queue
from annotate.store.database import Store


def deal(visit: Visit, *, opening: bool) -> Dealt:
    """The lead's current pair, or the next. Those that they skipped come back when they next open
    the page."""
    if opening:
        disputes.reopen_skipped(visit.db, visit.person)
    if not disputes.renewed(*visit.who, visit.until) and (pair := disputes.next_for(*visit.who)):
        pairs.tie(visit.db, pair)
        lease(visit, pair, Purpose.ADJUDICATION)
        queue.release_pair(visit.db, visit.person, pair)
    if held := disputes.renewed(*visit.who, visit.until):
        return Dealt("open", held)
    return Dealt("waiting" if disputes.waiting(visit.db) else "finished", [])


def request(store: Store, pair: int) -> None:
    """Put any pair before the adjudicators. An earlier ruling on it stands until theirs."""
    with store.write() as db:
        if pairs.ends_by_id(db, [pair]).empty:
            raise PairjuryError("Only a pair with its prompt and both answers can be adjudicated.")
        disputes.set_reason(db, pair, Dispute.ASKED_FOR)
        decisions.record(db, DecisionKind.ADJUDICATION_ASKED_FOR, "asked", pair_id=pair)


def progress(visit: Visit) -> tuple[int, int]:
    done = labels.pairs_labelled(visit.db, visit.person, Purpose.ADJUDICATION)
    return done, len(disputes.waiting(visit.db))
