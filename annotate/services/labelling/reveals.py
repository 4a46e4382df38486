"""What the card shows after a verdict: a practice pair's answer, or the votes to an adjudicator."""

from typing import Any

from annotate.model.vocabulary import VOTES, Purpose, turned
from annotate.store import labels
from annotate.store.database import Record, Transaction


def reveal(db: Transaction, assignment: Record) -> dict[str, Any] | None:
    """Nothing until this person's own verdict is stored, and never anything for a real pair."""
    if assignment.purpose == Purpose.PRACTICE:
        if label := labels.first_on(db, assignment.id, Purpose.PRACTICE):
            answer = {"expected": label.expected, "explanation": label.explanation}
            return {"given": _vote(label.winner, label.confidence, label.note), **answer}
    elif assignment.purpose == Purpose.ADJUDICATION and (
        label := labels.first_on(db, assignment.id, Purpose.FIRST_LOOK)
    ):
        given = _vote(label.winner, label.confidence, label.note)
        return {"given": given, "votes": _votes(db, assignment.pair_id, assignment.swapped)}
    return None


def _votes(db: Transaction, pair: int, swapped: bool) -> list[dict[str, Any]]:
    """The votes that count, and the flags, without names and on the adjudicator's sides."""
    votes = [
        _vote(label.winner, label.confidence, label.note, label.swapped != swapped)
        | {"simulated": bool(label.simulated)}
        for label in labels.on_pairs(db, [pair])
        if label.stands and label.purpose in VOTES and not label.excluded
    ]
    flags = [
        _vote("flag", None, flag.reason, flag.swapped != swapped) | {"simulated": False}
        for flag in labels.passes_on(db, pair)
        if flag.flagged
    ]
    return sorted(votes + flags, key=lambda vote: vote["choice"])


def _vote(
    choice: str, confidence: int | None, note: str | None, turn: bool = False
) -> dict[str, Any]:
    if turn and note:  # a note that says "A" means what its writer saw as A
        note += " (written with A and B the other way round)"
    return {"choice": turned(choice, turn), "confidence": confidence, "note": note}
