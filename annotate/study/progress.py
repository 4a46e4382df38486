"""How far a study has come, and what to do next. All of it is counted afresh."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection

from annotate.study.labelling import adjudication, demand, upkeep
from annotate.study.storage.database import run
from annotate.study.storage.schema import REAL
from annotate.study.study import Study
lazy from annotate.study.labelling.review import review

Step = Literal["import", "sample", "invite", "label", "recruit", "adjudicate", "export"]
PACE_LABELS = 200
RATE_LABELS = 20  # the fewest that give a rate

_COUNTS = {
    "prompts": "SELECT count(*) FROM prompt",
    "responses": "SELECT count(*) FROM response WHERE sha256 IS NOT NULL",
    "models": "SELECT count(DISTINCT model) FROM response",
    "judges": "SELECT count(DISTINCT judge) FROM judgment",
    "judgments": "SELECT count(*) FROM judgment",
    "sampled_pairs": "SELECT count(*) FROM pair WHERE planned > 0",
    "labels_planned": "SELECT coalesce(sum(planned), 0) FROM pair",
    "labels_wanted": "SELECT coalesce(sum(wanted), 0) FROM pair WHERE wanted > 0",
    "open_pairs": "SELECT count(*) FROM pair WHERE wanted > 0",
    "stuck_pairs": f"SELECT count(*) FROM ({demand.STUCK}) AS stuck",
    "anonymous_labels": "SELECT count(*) FROM label WHERE person_id IS NULL",
    "gold_pairs": "SELECT count(*) FROM gold WHERE purpose = 'gold'",
    "practice_pairs": "SELECT count(*) FROM gold WHERE purpose = 'practice'",
    "open_links": "SELECT count(*) FROM crowd WHERE NOT revoked",
    "flagged": "SELECT count(*) FROM skip WHERE flagged",
    "skipped": "SELECT count(*) FROM skip WHERE NOT flagged",
    "to_adjudicate": f"SELECT count(*) FROM pair WHERE {adjudication.UNSETTLED}",
}
_PEOPLE = f"""
SELECT name, simulated, excluded,
       (SELECT count(DISTINCT pair_id) FROM label WHERE person_id = person.id
        AND purpose IN {REAL}) AS labels,
       (SELECT max(CAST(lead AS INTEGER)) FROM link WHERE person_id = person.id AND NOT revoked)
        AS lead,
       EXISTS (SELECT 1 FROM link WHERE person_id = person.id) AS invited
FROM person ORDER BY name"""


@dataclass(frozen=True)
class Progress:
    counts: dict[str, int]
    people: list[dict[str, Any]]
    strata: list[dict[str, Any]]
    seconds_per_label: float | None
    labels_per_hour: float | None
    simulated: bool
    step: Step


def progress(study: Study) -> Progress:
    with study.database.read() as db:
        counts = {name: run(db, sql).scalar_one() for name, sql in _COUNTS.items()}
        people = [_person(row) for row in run(db, _PEOPLE)]
        strata = run(
            db,
            """SELECT stratum, count(*) AS pairs, sum(planned) AS planned, sum(wanted) AS wanted
               FROM pair WHERE planned > 0 GROUP BY stratum ORDER BY stratum""",
        ).all()
        pace, recent, made_up = _pace(db), _rate(db), simulated(db)
    counts["labels"] = counts["anonymous_labels"] + sum(person["labels"] for person in people)
    counts["excluded_labels"] = sum(person["labels"] for person in people if person["excluded"])
    return Progress(
        counts,
        people,
        [row._asdict() for row in strata],
        pace,
        recent,
        made_up,
        _step(counts, people),
    )


def reviewed(study: Study) -> Progress:
    """Once labelling is over, the next step depends on the screening of its last labels."""
    state = progress(study)
    if state.step not in ("recruit", "adjudicate", "export") or not upkeep.unreviewed(study):
        return state
    review(study)
    return progress(study)


def simulated(db: Connection) -> bool:
    sql = "SELECT 1 FROM person WHERE simulated UNION ALL SELECT 1 FROM judgment WHERE simulated"
    return run(db, f"{sql} LIMIT 1").scalar() is not None


def _person(row: Any) -> dict[str, Any]:
    access = {1: "lead", 0: "annotator", None: "revoked" if row.invited else "no link"}[row.lead]
    marks = {"excluded": bool(row.excluded), "simulated": bool(row.simulated)}
    return {"name": row.name, "access": access, "labels": row.labels, **marks}


def _pace(db: Connection) -> float | None:
    """The median time of the latest labels."""
    sql = f"""SELECT seconds FROM label WHERE assignment_id IS NOT NULL AND seconds IS NOT NULL
              ORDER BY id DESC LIMIT {PACE_LABELS}"""
    seconds: list[float] = sorted(run(db, sql).scalars())
    return seconds[len(seconds) // 2] if seconds else None


def _rate(db: Connection) -> float | None:
    """The whole team's labels an hour, within the last hour."""
    now = time.time()
    sql = "SELECT count(*), min(time) FROM label WHERE assignment_id IS NOT NULL AND time > :since"
    count, first = run(db, sql, since=now - 3600).one()
    return 3600 * count / max(now - first, 1) if count >= RATE_LABELS else None


def _step(counts: dict[str, int], people: list[dict[str, Any]]) -> Step:
    if counts["stuck_pairs"] == counts["open_pairs"] > 0:
        return "recruit"
    if counts["labels_wanted"]:
        invited = counts["open_links"] or any(person["access"] == "annotator" for person in people)
        return "label" if invited else "invite"
    if counts["responses"] and not counts["sampled_pairs"]:
        return "sample"
    if counts["to_adjudicate"]:
        return "adjudicate"
    return "export" if counts["labels"] or counts["judgments"] else "import"
