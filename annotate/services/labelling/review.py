"""Carry screening and the consensus over to the queues, and let a lead overrule the screening."""

import hashlib
from itertools import chain
from typing import Literal

from annotate.model.errors import PairjuryError
from annotate.model.settings import Settings
from annotate.model.vocabulary import DecisionKind, Dispute, Purpose
from annotate.services import demand, membership
from annotate.store import decisions, disputes, identity, labels, people, queue, staging
from annotate.store.database import Store, Transaction
lazy from annotate.services.results import Results

Ruling = Literal["keep", "exclude", "rules"]


def overrule(store: Store, name: str, ruling: Ruling, reason: str) -> None:
    """Keep or exclude someone whatever the rules say, or leave it to the `rules` again."""
    if not reason.strip():
        raise PairjuryError("Give a reason. It is kept with the study's results.")
    with store.write() as db:
        person = membership.ids(db, name)[0]
        decisions.record(db, DecisionKind.RULING, ruling, person_id=person, reason=reason.strip())


def due(store: Store, settings: Settings) -> str | None:
    """A name for the study's present state, unless it was reviewed or holds nothing to review."""
    with store.read() as db:
        ruled = decisions.latest(db, DecisionKind.RULING)
        begun = labels.any_stored(db) or labels.any_skips(db) or ruled
        marks = (identity.version(db), identity.access(db), settings.rules)
        state = hashlib.sha256(repr(marks).encode()).hexdigest()
        return state if begun and state != identity.reviewed(db) else None


def review(store: Store, results: Results, state: str) -> None:
    """Excluded people's pairs return to the queue, and disputed pairs go to the adjudicators."""
    settings, pairs, screened = results.settings, results.pairs, results.annotators
    by_rule = set(screened.loc[screened["rule_status"] == "excluded", "annotator"])
    with store.write() as db:
        # Rulings are read afresh, so that a slow review cannot undo one made meanwhile.
        rulings = decisions.latest(db, DecisionKind.RULING)
        excluded = {name for name in by_rule if rulings.get(name) != "keep"}
        excluded |= {name for name, ruling in rulings.items() if ruling == "exclude"}
        changed = people.set_excluded(db, excluded)
        people.release(db, changed)
    with store.read() as db:
        # Whoever was ever ruled on is counted again, in case the last review was killed.
        doubtful = [person for name in {*excluded, *rulings} for person in people.ids(db, name)]
        stale = {*queue.answered_by(db, [*changed, *doubtful]), *queue.wanting_tiebreak(db)}
    if settings.consensus.tiebreak:
        most = pairs[["votes_a", "votes_tie", "votes_b"]].fillna(0).max(axis="columns")
        stale |= set(pairs.index[(most > 0) & (2 * most <= pairs["planned"])])
    staging.in_turns(
        store, staging.batches(lambda db, some: demand.recount(db, settings, some), sorted(stale))
    )
    with store.read() as db:
        reasons = _changed_disputes(db, results)
    finish = [lambda db: identity.mark_reviewed(db, state)]
    staging.in_turns(store, chain(staging.batches(disputes.follow_review, reasons), finish))


def _changed_disputes(db: Transaction, results: Results) -> list[tuple[int, Dispute | None]]:
    history, pairs = results.stored_labels, results.pairs
    settled = history.loc[
        history["stands"] & (history["purpose"] == Purpose.ADJUDICATION), "pair_id"
    ]
    pairs = pairs[pairs["showable"] & ~pairs.index.isin(settled)]
    coming = set(queue.wanting(db)) - set(queue.stuck_pairs(db))
    finished = pairs[~pairs.index.isin(coming)]
    unsure = (finished["mean_confidence"] <= results.settings.consensus.low_confidence).fillna(
        False
    )
    reasons = (
        dict.fromkeys(finished.index[unsure].tolist(), Dispute.LOW_CONFIDENCE)
        | dict.fromkeys(
            finished.index[finished["status"] == "unresolved"].tolist(), Dispute.UNRESOLVED
        )
        | dict.fromkeys(pairs.index[pairs["flags"] > 0].tolist(), Dispute.FLAGGED)
    )
    stored = disputes.waiting(db)
    return [(p, reasons.get(p)) for p in reasons.keys() | stored if stored.get(p) != reasons.get(p)]
