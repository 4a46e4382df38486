"""Deal pairs to someone who labels offline, in a blinded workbook."""

import re
import time

from annotate.errors import PairjuryError
from annotate.formats import workbook
from annotate.study import blinding, people
from annotate.study.labelling import queue
from annotate.study.labelling.leases import Rows, Visit
from annotate.study.storage.database import run
from annotate.study.study import Study

PAIRS, MOST_PAIRS = 50, 2000
DAYS = 14


def deal(study: Study, name: str, pairs: int = PAIRS, days: int = DAYS) -> int:
    """Fill the person's hand up to `pairs`, hidden checks included, and hold it for `days`."""
    name = name.strip()
    with study.database.read() as db:
        known = people.find(db, name)
        if not run(db, "SELECT 1 FROM draw").first():
            raise PairjuryError("There are no pairs to label yet. Run `pairjury sample` first.")
    if not known:
        people.invite(study, name)
    design = study.settings.design.model_copy(update={"lease_minutes": days * 24 * 60})
    settings = study.settings.model_copy(update={"design": design})
    with study.database.write() as db:
        visit = Visit(db, settings, people.person_id(db, name), time.time())
        [(excluded,)] = visit.run("SELECT excluded FROM person WHERE id = :me")
        if excluded:
            raise PairjuryError(f"{name} is excluded, so their labels would not count.")
        visit.run(
            """UPDATE assignment SET expires = :until WHERE person_id = :me AND expires > :now
               AND purpose NOT IN ('practice', 'adjudication')"""
        )
        queue.top_up(visit, queue.free_pairs(visit, pairs), pairs - len(_held(visit)))
        if not (held := _held(visit)):
            raise PairjuryError(
                f"No pair is free for {name}: each has its labels, or is in someone's hand."
            )
    return len(held)


def content(study: Study, name: str) -> bytes:
    """The workbook of the pairs that the person holds."""
    with study.database.read() as db:
        visit = Visit(db, study.settings, people.person_id(db, name.strip()), time.time())
        held = _held(visit)
        texts = blinding.shown(db, [(row.pair_id, row.swapped) for row in held])
    pairs = [
        workbook.Pair(row.id, _prompt(turns), a, b)
        for row, (turns, a, b) in zip(held, texts, strict=True)
    ]
    return workbook.written(study.settings.instructions, pairs)


def file_name(name: str) -> str:
    return "workbook-" + re.sub(r"[^\w@-]+", "_", name.strip())[:60] + ".xlsx"


def _held(visit: Visit) -> Rows:
    """Practice needs the card, which shows the right answer at once."""
    return [row for row in queue.held(visit) if row.purpose != "practice"]


def _prompt(turns: list[tuple[str, str]]) -> str:
    if len(turns) == 1:
        return turns[0][1]
    return "\n\n".join(f"{role}:\n{text}" for role, text in turns)
