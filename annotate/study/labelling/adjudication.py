"""Deal disputed pairs to leads, one lead to a pair."""

from annotate.study import decisions
from annotate.study.labelling import queue
from annotate.study.labelling.leases import Rows, Visit, lease
from annotate.study.labelling.queue import Hand
from annotate.study.storage.database import run
from annotate.study.study import Study

UNSETTLED = "disputed IS NOT NULL"
REQUESTED = "asked for"  # the one reason that a review neither gives nor takes back
_FREE = """NOT EXISTS (
    SELECT 1 FROM assignment WHERE pair_id = pair.id AND purpose = 'adjudication'
    AND (expires > :now OR answered AND person_id = :me))"""
_SKIPS = """(SELECT count(*) FROM skip JOIN assignment ON assignment.id = assignment_id
    WHERE pair_id = pair.id AND person_id = :me AND assignment.purpose = 'adjudication')"""


def _involved(person: str) -> str:
    """SQL: they labelled the pair, passed on it, or had its models' names shown."""
    return f"""(
        EXISTS (SELECT 1 FROM label WHERE pair_id = pair.id AND person_id = {person}
                AND purpose NOT IN ('first look', 'adjudication'))
        OR EXISTS (SELECT 1 FROM assignment WHERE pair_id = pair.id AND person_id = {person}
                   AND answered)
        OR EXISTS (SELECT 1 FROM decision WHERE kind = 'names shown' AND lead_id = {person}
                   AND subject = CAST(pair.id AS TEXT)))"""


_FOR_ME = f"""(NOT {_involved(":me")} OR NOT EXISTS (
    SELECT 1 FROM link WHERE lead AND NOT revoked AND NOT {_involved("link.person_id")}))"""


def deal(visit: Visit, *, opening: bool) -> Hand:
    """The lead's current pair, or the next. They get none that they are involved in while
    another lead is not. Those that they skipped come last, when they next open the page."""
    if opening:
        visit.run(
            f"""UPDATE assignment SET answered = FALSE WHERE person_id = :me AND answered
                AND purpose = 'adjudication'
                AND pair_id IN (SELECT id FROM pair WHERE {UNSETTLED})"""
        )
    if not _held(visit):
        for pair in visit.run(
            f"""SELECT id FROM pair WHERE {UNSETTLED} AND {_FREE} AND {_FOR_ME}
                ORDER BY {_SKIPS}, disputed, rank, id LIMIT 1"""
        ):
            lease(visit, pair.id, "adjudication")
            queue.unblinded(visit.db, visit.person, pair.id)
    if hand := _held(visit):
        return Hand("open", hand)
    waiting = visit.run(f"SELECT 1 FROM pair WHERE {UNSETTLED} LIMIT 1")
    return Hand("waiting" if waiting else "finished", [])


def request(study: Study, pair: int, lead_id: int) -> None:
    """Put any pair before the adjudicators. An earlier ruling on it stands until theirs."""
    with study.database.write() as db:
        run(db, "UPDATE pair SET disputed = :why WHERE id = :pair", why=REQUESTED, pair=pair)
        decisions.record(db, "adjudication asked for", str(pair), "asked", lead_id=lead_id)


def other_leads(visit: Visit) -> list[str]:
    rows = visit.run(
        """SELECT DISTINCT name FROM person JOIN link ON person.id = person_id
           WHERE lead AND NOT revoked AND person.id != :me"""
    )
    return sorted(row.name for row in rows)


def progress(visit: Visit) -> tuple[int, int]:
    [(done, left)] = visit.run(
        f"""SELECT (SELECT count(DISTINCT pair_id) FROM label
                    WHERE person_id = :me AND purpose = 'adjudication'),
                   (SELECT count(*) FROM pair WHERE {UNSETTLED})"""
    )
    return done, left


def _held(visit: Visit) -> Rows:
    return visit.run(
        """UPDATE assignment SET expires = :until
           WHERE person_id = :me AND expires > :now AND purpose = 'adjudication' RETURNING *"""
    )
