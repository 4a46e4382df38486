"""The card's one conversation with the study: store its outbox, and answer with its next pairs."""

import time
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from annotate.model.card import Request, Submission
from annotate.model.settings import Settings
from annotate.model.vocabulary import Member, Purpose
from annotate.render.markup import render
from annotate.services.blinding import blinded
from annotate.services.labelling import adjudication, checks, dealing, submissions
from annotate.services.labelling.leases import Visit
from annotate.services.labelling.reveals import reveal
from annotate.store import labels, people, queue
from annotate.store.database import Record, Store, Transaction

_CHANGEABLE = ("id", "choice", "confidence", "note", "seconds")


def exchange(store: Store, settings: Settings, member: Member, request: Request) -> dict[str, Any]:
    """Everything in the outbox is on the disk, or listed as refused, once this returns."""
    outbox, refused = [], []
    for entry in request.outbox:
        try:
            outbox.append(Submission.model_validate(entry))
        except ValidationError:  # one bad entry must not hold up the labels behind it
            refused.append(str(entry.get("key")))
    adjudicating = request.desk == "adjudicate" and member.lead
    with store.write() as db:
        visit = Visit(db, settings, member.id, time.time())
        refused += submissions.store(visit, outbox, lead=member.lead)
        if adjudicating:
            state, held = adjudication.deal(visit, opening=request.opening)
        else:
            state, held = dealing.deal(visit, request.showing)
        showing = request.showing and queue.assignment(db, member.id, request.showing)
        shown = [showing] if showing else []
        reply: dict[str, Any] = {
            "refused": refused,
            "state": state,
            "hand": [row.id for row in held],
            "answered": [row.id for row in shown if row.answered],
            "reveals": {r.id: found for r in [*shown, *held[:1]] if (found := reveal(db, r))},
            "pairs": {},
        }
    unsent = [row for row in held if row.id not in request.have]
    counted = request.opening or request.count or len(held) < dealing.FEWEST_LEASES
    if not unsent and not counted:
        return reply
    # The rest only reads, so others can write meanwhile. Rendering is the slow part.
    with store.read() as db:
        if counted:
            desk = adjudication if adjudicating else dealing
            reply["done"], reply["left"] = desk.progress(replace(visit, db=db))
        if adjudicating and state == "waiting":
            reply["leads"] = sorted(set(people.leads(db)) - {member.name})
        if state in ("finished", "stopped", "not passed"):
            reply["code"] = people.standing(db, member.id).code
        if request.opening:
            history = [] if adjudicating else _history(db, member.id)
            reply["instructions"] = render(settings.instructions)
            reply["history"] = [
                {name: getattr(row, name) for name in _CHANGEABLE} for row in history
            ]
            unsent += [row for row in history if row.id not in request.have]
        reply["pairs"] = _pairs(db, unsent)
    return reply


def _pairs(db: Transaction, assignments: list[Record]) -> dict[str, object]:
    """Hidden checks look like any pair."""
    texts = blinded(db, [(row.pair_id, row.swapped) for row in assignments])
    told = (Purpose.PRACTICE, Purpose.ADJUDICATION)
    return {
        row.id: {"kind": row.purpose if row.purpose in told else "pair", **pair}
        for row, pair in zip(assignments, texts, strict=True)
    }


def _history(db: Transaction, person: int) -> list[Record]:
    """The person's last labels, oldest first, which they may still change."""
    rows = labels.recent(db, person, 10 * checks.HISTORY)
    return list({row.id: row for row in reversed(rows)}.values())[-checks.HISTORY :]
