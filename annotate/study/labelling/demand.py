"""How many more labels each pair wants: always worked out again from the labels themselves."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from annotate.study.settings import Settings
from annotate.study.storage.database import run, run_many
from annotate.study.storage.schema import REAL, turned

BATCH = 5000  # well below the databases' limits on bound values


def recount(db: Connection, settings: Settings, pair_ids: Sequence[int]) -> None:
    """Set `wanted` and `purpose`, and take back the leases that are no longer needed."""
    for start in range(0, len(pair_ids), BATCH):
        _recount(db, settings.consensus.tiebreak, list(pair_ids[start : start + BATCH]))


def _recount(db: Connection, tiebreak: bool, pair_ids: list[int]) -> None:
    votes: dict[int, dict[str, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    settled: dict[int, str] = {}
    for label in run(
        db,
        """SELECT pair_id, person_id, purpose, swapped, winner
           FROM label LEFT JOIN person ON person.id = person_id
           WHERE pair_id IN :pairs
             AND (purpose = 'adjudication' OR assignment_id IS NOT NULL AND NOT excluded)
           ORDER BY label.id""",
        pairs=pair_ids,
    ):
        votes[label.pair_id][label.purpose][label.person_id] = turned(label.winner, label.swapped)
        if label.purpose == "adjudication":
            settled[label.pair_id] = label.winner
    changes = []
    for pair in run(
        db,
        """SELECT id, planned, picked, wanted, pair.purpose, expected
           FROM pair LEFT JOIN gold ON pair_id = id WHERE id IN :pairs""",
        pairs=pair_ids,
    ):
        sample, extra, picked = (votes[pair.id][purpose] for purpose in REAL)
        sample |= picked if pair.planned else {}
        missing = max(0, pair.planned - len(sample))
        top = [count for _, count in Counter(sample.values()).most_common(2)]
        even = len(top) == 2 and top[0] == top[1]
        split = tiebreak and even and not (missing or extra or pair.id in settled)
        closed = pair.expected is not None or settled.get(pair.id) == "discard"
        needs = zip(REAL, (missing, split, pair.picked - len(picked)), strict=True)
        purpose, wanted = next((need for need in needs if need[1] > 0 and not closed), (REAL[0], 0))
        if (wanted, purpose) != (pair.wanted, pair.purpose):
            changes.append({"id": pair.id, "wanted": int(wanted), "purpose": purpose})
    run_many(db, "UPDATE pair SET wanted = :wanted, purpose = :purpose WHERE id = :id", changes)
    if changes:
        run(db, _RELEASE_SURPLUS, pairs=[change["id"] for change in changes])


_RELEASE_SURPLUS = f"""
UPDATE assignment SET expires = NULL WHERE id IN (
    SELECT id FROM (
        SELECT assignment.id, wanted, assignment.purpose != pair.purpose AS outdated,
               row_number() OVER (PARTITION BY pair_id ORDER BY expires DESC) AS place
        FROM assignment JOIN pair ON pair.id = pair_id
        WHERE pair_id IN :pairs AND expires IS NOT NULL AND assignment.purpose IN {REAL}
    ) AS leases WHERE place > wanted OR outdated)
"""

# Pairs that want a label which nobody here can give: every annotator with a working link has had
# them. A lead counts once they have labelled, and an open link with places left brings anyone.
STUCK = """
SELECT id FROM pair WHERE wanted > 0 AND id IN (SELECT pair_id FROM assignment WHERE answered)
AND NOT EXISTS (SELECT 1 FROM crowd WHERE NOT revoked
                AND most_people > (SELECT count(*) FROM person WHERE crowd_id = crowd.id))
AND NOT EXISTS (
    SELECT 1 FROM link JOIN person ON person.id = link.person_id
    WHERE NOT revoked AND NOT excluded
    AND NOT EXISTS (SELECT 1 FROM assignment WHERE person_id = person.id AND pair_id = pair.id
                    AND (answered OR purpose = 'adjudication'))
    AND (NOT lead OR EXISTS (SELECT 1 FROM label WHERE person_id = person.id
                             AND purpose = 'sample'))
    AND (crowd_id IS NULL OR EXISTS (SELECT 1 FROM assignment WHERE person_id = person.id
                                     AND expires IS NOT NULL)))"""
