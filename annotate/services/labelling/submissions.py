"""Store what a labelling card sends: once, however often it is sent."""

from typing import Any

from annotate.model.card import Submission
from annotate.model.vocabulary import Purpose, turned
from annotate.services import demand
from annotate.services.labelling.leases import Visit
from annotate.store import disputes, gold, labels, queue
from annotate.store.database import Record
from annotate.store.tables import Label, Skip


def store(visit: Visit, submissions: list[Submission], *, lead: bool) -> list[str]:
    """Store these, in order, and return the keys of those that this person may not make.

    A label whose lease has run out is kept like any other.
    """
    refused, pairs = [], set()
    for submission in submissions:
        assignment = queue.to_answer(
            visit.db, visit.person, submission.assignment, _key(submission)
        )
        if assignment and assignment.sent:
            continue
        if not assignment or not _allowed(visit, submission, assignment, lead):
            refused.append(submission.key)
        # Only the first try at a practice pair counts: after it the answer is known.
        elif not (assignment.purpose == Purpose.PRACTICE and assignment.answered):
            _store(visit, submission, assignment)
            pairs.add(assignment.pair_id)
    demand.recount(visit.db, visit.settings, list(pairs))
    return refused


def row_of(submission: Submission, assignment: Record, now: float) -> dict[str, Any]:
    """A `Skip` if it passes, and otherwise a `Label`."""
    row = {"key": _key(submission), "assignment_id": assignment.id, "time": now}
    if submission.passes:
        return row | {"flagged": submission.choice == "flag", "reason": submission.note}
    undecided = assignment.purpose == Purpose.ADJUDICATION and not submission.decides
    known = assignment.purpose in (Purpose.GOLD, Purpose.PRACTICE) and assignment.expected
    return row | {
        "pair_id": assignment.pair_id,
        "person_id": assignment.person_id,
        "purpose": Purpose.FIRST_LOOK if undecided else assignment.purpose,
        "swapped": assignment.swapped,
        "winner": submission.choice,
        "confidence": submission.confidence,
        "seconds": submission.seconds,
        "note": submission.note or None,
        "expected": turned(assignment.expected, assignment.swapped) if known else None,
    }


def _key(submission: Submission) -> str:
    return f"{submission.assignment}:{submission.key}"


def _allowed(visit: Visit, submission: Submission, assignment: Record, lead: bool) -> bool:
    discards = submission.choice == "discard"
    if assignment.purpose != Purpose.ADJUDICATION:
        return not discards and not (assignment.purpose == Purpose.PRACTICE and submission.passes)
    if not lead or not submission.decides:
        return lead
    # While they were away, another lead may have taken or settled the pair.
    held = (assignment.expires or 0) > visit.now
    if not held and not disputes.is_open_to(*visit.who, assignment.pair_id):
        return False
    if discards:
        return True
    first = labels.first_on(visit.db, assignment.id, Purpose.FIRST_LOOK)
    return first is not None and (
        first.winner == submission.choice or bool(submission.note.strip())
    )


def _store(visit: Visit, submission: Submission, assignment: Record) -> None:
    db, row = visit.db, row_of(submission, assignment, visit.now)
    db.add(Skip if submission.passes else Label, row)
    if row.get("purpose") == Purpose.FIRST_LOOK:
        return
    if row.get("purpose") == Purpose.ADJUDICATION:
        disputes.set_reason(db, assignment.pair_id, None)
        # A key that the adjudicator contradicts is no fair check.
        if assignment.expected not in (None, turned(submission.choice, assignment.swapped)):
            gold.retire(db, assignment.pair_id)
    queue.mark_answered(db, assignment.id)
