"""The card's one conversation with the study: store its outbox, and answer with its next pairs."""

import time
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from annotate.render.markup import render
from annotate.study.blinding import blinded
from annotate.study.labelling import adjudication, checks, queue, submissions
from annotate.study.labelling.leases import Rows, Visit
from annotate.study.labelling.reveals import reveal
from annotate.study.people import Member
from annotate.study.storage.schema import REAL
from annotate.study.study import Study

MAX_OUTBOX = 200
Desk = Literal["label", "adjudicate"]


class Request(BaseModel):
    desk: Desk = "label"
    outbox: list[dict[str, Any]] = Field(default=[], max_length=MAX_OUTBOX)
    showing: str | None = None
    have: list[str] = Field(default=[], max_length=1000)  # texts that need not be sent again
    opening: bool = False  # the page has just loaded
    count: bool = False  # progress takes a scan, so the card asks only now and then


def exchange(study: Study, member: Member, request: Request) -> dict[str, Any]:
    """Everything in the outbox is on the disk, or listed as refused, once this returns."""
    outbox, refused = [], []
    for entry in request.outbox:
        try:
            outbox.append(submissions.Submission.model_validate(entry))
        except ValidationError:  # one bad entry must not hold up the labels behind it
            refused.append(str(entry.get("key")))
    adjudicating = request.desk == "adjudicate" and member.lead
    settings = study.working_settings()
    with study.database.write() as db:
        visit = Visit(db, settings, member.id, time.time())
        refused += submissions.store(visit, outbox, lead=member.lead)
        hand = (
            adjudication.deal(visit, opening=request.opening)
            if adjudicating
            else queue.deal(visit, request.showing)
        )
        history = _history(visit) if request.opening and not adjudicating else []
        shown = visit.run(
            "SELECT * FROM assignment WHERE id = :id AND person_id = :me", id=request.showing
        )
        reply: dict[str, Any] = {
            "refused": refused,
            "state": hand.state,
            "hand": [row.id for row in hand.assignments],
            "answered": [row.id for row in shown if row.answered],
            "reveals": {
                row.id: found
                for row in [*shown, *hand.assignments[:1]]
                if (found := reveal(visit, row))
            },
        }
        if request.opening or request.count or len(hand.assignments) < queue.LOW:
            reply["done"], reply["left"] = (adjudication if adjudicating else queue).progress(visit)
        if adjudicating and hand.state == "waiting":
            reply["leads"] = adjudication.other_leads(visit)
        if hand.state in ("finished", "stopped", "not passed"):
            reply["code"] = next((terms.code for terms in queue.crowd_terms(visit)), None)
        if request.opening:
            reply["instructions"] = render(settings.instructions)
            reply["history"] = [
                {
                    name: getattr(row, name)
                    for name in ("id", "choice", "confidence", "note", "seconds")
                }
                for row in history
            ]
    # Rendering is the slow part, so it waits until others can write again.
    with study.database.read() as db:
        reply["pairs"] = {
            row.id: {
                "kind": row.purpose if row.purpose in ("practice", "adjudication") else "pair",
                **blinded(db, row.pair_id, row.swapped),
            }
            for row in [*hand.assignments, *history]
            if row.id not in request.have
        }
    return reply


def _history(visit: Visit) -> Rows:
    """The person's last labels, oldest first, which they may still change."""
    rows = visit.run(
        f"""SELECT assignment_id AS id, pair_id, swapped, purpose, winner AS choice, confidence,
                   note, seconds
            FROM label WHERE person_id = :me AND assignment_id IS NOT NULL
            AND purpose IN {(*REAL, "gold", "repeat")}
            ORDER BY label.id DESC LIMIT {10 * checks.HISTORY}"""
    )
    return list({row.id: row for row in reversed(rows)}.values())[-checks.HISTORY :]
