"""How far a study has come, and what to do next. All of it is counted afresh."""

import time
from collections import Counter, defaultdict
from typing import Any

from annotate.model.results import Progress, Step
from annotate.model.vocabulary import stratum_name
from annotate.store import counts, models, sample
from annotate.store.database import Record, Store, Transaction

PACE_LABELS = 200
RATE_LABELS = 20  # the fewest that give a rate


def progress(store: Store) -> Progress:
    with store.read() as db:
        totals, strata = counts.totals(db), _strata(db)
        people = [_person(row) for row in counts.by_person(db)]
        seconds = sorted(counts.recent_seconds(db, PACE_LABELS))
        rate, simulated = _rate(db), counts.simulated(db)
    totals |= {
        "sampled_pairs": sum(row["pairs"] for row in strata),
        "labels_planned": sum(row["planned"] for row in strata),
        "labels": totals["anonymous_labels"] + sum(person["labels"] for person in people),
        "excluded_labels": sum(person["labels"] for person in people if person["excluded"]),
    }
    pace = seconds[len(seconds) // 2] if seconds else None
    return Progress(totals, people, strata, pace, rate, simulated, _step(totals, people))


def _strata(db: Transaction) -> list[dict[str, Any]]:
    """By the families as they are now, whatever they were called at the draw."""
    declared = models.families(db)
    family = {model: declared.get(name, name) for model, name in models.names_by_id(db).items()}
    sums: dict[str, Counter[str]] = defaultdict(Counter)
    for row in sample.strata(db):
        sizes = {"pairs": row.pairs, "planned": int(row.planned), "wanted": int(row.wanted)}
        sums[stratum_name(family[row.first], family[row.second], row.tags)].update(sizes)
    return [{"stratum": name, **sums[name]} for name in sorted(sums)]


def _person(row: Record) -> dict[str, Any]:
    access = {1: "lead", 0: "annotator", None: "revoked" if row.invited else "no link"}[row.lead]
    marks = {"excluded": bool(row.excluded), "simulated": bool(row.simulated)}
    return {"name": row.name, "access": access, "labels": row.labels, **marks}


def _rate(db: Transaction) -> float | None:
    """The whole team's labels an hour, within the last hour."""
    now = time.time()
    count, first = counts.labels_since(db, now - 3600)
    return 3600 * count / max(now - first, 1) if count >= RATE_LABELS else None


def _step(totals: dict[str, int], people: list[dict[str, Any]]) -> Step:
    if totals["stuck_pairs"] == totals["open_pairs"] > 0:
        return "recruit"
    if totals["labels_wanted"]:
        invited = totals["open_links"] or any(person["access"] == "annotator" for person in people)
        return "label" if invited else "invite"
    if totals["responses"] and not totals["sampled_pairs"]:
        return "sample"
    if totals["to_adjudicate"]:
        return "adjudicate"
    return "export" if totals["labels"] or totals["judgments"] else "import"
