"""Store what a labelling card sends: once, however often it is sent."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator
from sqlalchemy import Row

from annotate.study.labelling import demand
from annotate.study.labelling.leases import Visit
from annotate.study.storage.database import add
from annotate.study.storage.schema import Label, Skip, turned

MAX_NOTE = 2000
FIRST_LOOK = "first look"  # an adjudicator's verdict before seeing the votes; history only


class Submission(BaseModel):
    key: str = Field(min_length=8, max_length=64)
    assignment: str = Field(max_length=64)
    choice: Literal["a", "b", "tie", "skip", "flag", "discard"]
    confidence: int | None = Field(default=None, ge=1, le=5)
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    note: str = Field(default="", max_length=MAX_NOTE)
    final: bool = False  # an adjudicator's word after seeing the votes

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.choice in ("a", "b", "tie") and self.confidence is None:
            raise ValueError("a label needs a confidence")
        if self.choice in ("skip", "flag", "discard") and not self.note.strip():
            raise ValueError(f"{self.choice} needs a reason")
        return self


def store(visit: Visit, submissions: list[Submission], *, lead: bool) -> list[str]:
    """Store these, in order, and return the keys of those that this person may not make.

    A label whose lease has run out is kept like any other.
    """
    refused, pairs = [], set()
    for submission in submissions:
        key = f"{submission.assignment}:{submission.key}"
        found = visit.run(
            """SELECT assignment.*, expected,
                      EXISTS (SELECT 1 FROM label WHERE key = :key)
                      OR EXISTS (SELECT 1 FROM skip WHERE key = :key) AS stored
               FROM assignment LEFT JOIN gold ON gold.pair_id = assignment.pair_id
               WHERE id = :id AND person_id = :me""",
            id=submission.assignment,
            key=key,
        )
        if found and found[0].stored:
            continue
        if not found or not _allowed(visit, submission, found[0], lead):
            refused.append(submission.key)
        # Only the first try at a practice pair counts: after it the answer is known.
        elif not (found[0].purpose == "practice" and found[0].answered):
            _store(visit, submission, found[0], key)
            pairs.add(found[0].pair_id)
    demand.recount(visit.db, visit.settings, list(pairs))
    return refused


def first_look(visit: Visit, assignment: str) -> Row[*tuple[Any, ...]] | None:
    rows = visit.run(
        "SELECT * FROM label WHERE assignment_id = :id AND purpose = :purpose ORDER BY id",
        id=assignment,
        purpose=FIRST_LOOK,
    )
    return rows[0] if rows else None


def _allowed(
    visit: Visit, submission: Submission, assignment: Row[*tuple[Any, ...]], lead: bool
) -> bool:
    if assignment.purpose != "adjudication":
        passing = assignment.purpose == "practice" and submission.choice in ("skip", "flag")
        return submission.choice != "discard" and not passing
    if not lead or not (submission.final or submission.choice == "discard"):
        return lead
    if not visit.run(  # while they were away, another lead has taken or settled the pair
        """SELECT 1 FROM pair WHERE id = :pair AND disputed IS NOT NULL AND NOT EXISTS (
               SELECT 1 FROM assignment WHERE pair_id = :pair AND purpose = 'adjudication'
               AND person_id != :me AND expires > :now)
           UNION SELECT 1 FROM assignment WHERE id = :id AND expires > :now""",
        pair=assignment.pair_id,
        id=assignment.id,
    ):
        return False
    if submission.choice == "discard":
        return True
    first = first_look(visit, assignment.id)
    return first is not None and (
        first.winner == submission.choice or bool(submission.note.strip())
    )


def _store(
    visit: Visit, submission: Submission, assignment: Row[*tuple[Any, ...]], key: str
) -> None:
    row = {"key": key, "assignment_id": assignment.id, "time": visit.now}
    if submission.choice in ("skip", "flag"):
        add(
            visit.db,
            Skip,
            [row | {"flagged": submission.choice == "flag", "reason": submission.note}],
        )
    else:
        decided = submission.final or submission.choice == "discard"
        undecided = assignment.purpose == "adjudication" and not decided
        known = assignment.purpose in ("gold", "practice") and assignment.expected
        row |= {
            "pair_id": assignment.pair_id,
            "person_id": visit.person,
            "purpose": FIRST_LOOK if undecided else assignment.purpose,
            "swapped": bool(assignment.swapped),
            "winner": submission.choice,
            "confidence": submission.confidence,
            "seconds": submission.seconds,
            "note": submission.note or None,
            "expected": turned(assignment.expected, assignment.swapped) if known else None,
        }
        add(visit.db, Label, [row])
        if undecided:
            return
        if assignment.purpose == "adjudication":
            visit.run("UPDATE pair SET disputed = NULL WHERE id = :pair", pair=assignment.pair_id)
            visit.run(  # a key that the adjudicator contradicts is no fair check
                "DELETE FROM gold WHERE pair_id = :pair AND expected != :verdict",
                pair=assignment.pair_id,
                verdict=turned(submission.choice, assignment.swapped),
            )
    visit.run(
        "UPDATE assignment SET answered = TRUE, expires = NULL WHERE id = :id", id=assignment.id
    )
