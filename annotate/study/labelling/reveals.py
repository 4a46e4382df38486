"""What the card shows after a verdict: a practice pair's answer, or the votes to an adjudicator."""

from typing import Any, NotRequired, TypedDict

from sqlalchemy import Row

from annotate.study.labelling import submissions
from annotate.study.labelling.leases import Visit
from annotate.study.storage.schema import REAL, turned


class Vote(TypedDict):
    choice: str
    confidence: int | None
    note: str | None
    simulated: NotRequired[bool]


class Reveal(TypedDict):
    given: Vote
    expected: NotRequired[str]
    explanation: NotRequired[str | None]
    votes: NotRequired[list[Vote]]


def reveal(visit: Visit, assignment: Row[*tuple[Any, ...]]) -> Reveal | None:
    """Nothing until this person's own verdict is stored, and never anything for a real pair."""
    if assignment.purpose == "practice":
        for row in visit.run(
            """SELECT winner, confidence, note, label.expected, explanation
               FROM label LEFT JOIN gold USING (pair_id) WHERE assignment_id = :id""",
            id=assignment.id,
        ):
            return Reveal(given=_vote(row), expected=row.expected, explanation=row.explanation)
    if assignment.purpose == "adjudication" and (
        first := submissions.first_look(visit, assignment.id)
    ):
        return Reveal(given=_vote(first), votes=_votes(visit, assignment))
    return None


def _vote(label: Row[*tuple[Any, ...]], turn: bool = False) -> Vote:
    return Vote(choice=turned(label.winner, turn), confidence=label.confidence, note=label.note)


def _votes(visit: Visit, assignment: Row[*tuple[Any, ...]]) -> list[Vote]:
    """The votes that count, and the flags, without names and on the adjudicator's sides."""
    labels = visit.run(
        f"""SELECT label.*, simulated FROM label LEFT JOIN person ON person.id = person_id
           WHERE pair_id = :pair AND purpose IN {REAL}
           AND excluded IS NOT TRUE ORDER BY time, label.id""",
        pair=assignment.pair_id,
    )
    last = {(label.person_id or -label.id, label.purpose): label for label in labels}
    votes = [(label, bool(label.swapped) != bool(assignment.swapped)) for label in last.values()]
    votes += [
        (flag, bool(flag.swapped) != bool(assignment.swapped))
        for flag in visit.run(
            """SELECT 'flag' AS winner, NULL AS confidence, reason AS note, swapped,
                      FALSE AS simulated
               FROM skip JOIN assignment ON assignment.id = assignment_id
               WHERE pair_id = :pair AND flagged""",
            pair=assignment.pair_id,
        )
    ]
    shown = [_vote(row, turn) for row, turn in votes]
    for vote, (row, turn) in zip(shown, votes, strict=True):
        vote["simulated"] = bool(row.simulated)
        if turn and vote["note"]:  # a note that says "A" means what its writer saw as A
            vote["note"] += " (written with A and B the other way round)"
    return sorted(shown, key=lambda vote: vote["choice"])
