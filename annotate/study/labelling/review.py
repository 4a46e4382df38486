"""Carry screening and the consensus over to the queues, and let a lead overrule the screening."""

import sys
from collections.abc import Callable
from typing import Literal

import pandas as pd
from sqlalchemy import Connection

from annotate.errors import PairjuryError
from annotate.study import decisions, people
from annotate.study.labelling import adjudication, demand, upkeep
from annotate.study.results import Results
from annotate.study.storage.database import run, run_many
from annotate.study.study import Study

Ruling = Literal["keep", "exclude", "rules"]


def overrule(
    study: Study, name: str, ruling: Ruling, reason: str, lead_id: int | None = None
) -> None:
    """Keep or exclude someone whatever the rules say, or leave it to the `rules` again."""
    if not reason.strip():
        raise PairjuryError("Give a reason. It is kept with the study's results.")
    with study.database.write() as db:
        people.person_id(db, name)
        decisions.record(db, "ruling", name, ruling, reason.strip(), lead_id)
    review(study)


def review(study: Study, current: Callable[[], Results] | None = None) -> None:
    """Excluded people's pairs return to the queue, and disputed pairs go to the adjudicators.

    `current` gives the results, where the caller has them cached.
    """
    if (state := upkeep.unreviewed(study)) is None:
        return
    results = (current or study.results)()
    pairs = results.pairs
    by_rule = results.annotators.loc[results.annotators["rule_status"] == "excluded", "annotator"]
    with study.database.write() as db:
        # Rulings are read afresh, so that a slow review cannot undo one made meanwhile.
        rulings = decisions.latest(db, "ruling")
        excluded = {name for name in by_rule if rulings.get(name) != "keep"}
        excluded |= {name for name, ruling in rulings.items() if ruling == "exclude"}
        stale = _exclude(db, excluded)
        if study.settings.consensus.tiebreak:
            even = pairs[["votes_a", "votes_tie", "votes_b"]].fillna(0).max(axis=1) * 2
            stale |= set(pairs.index[(pairs["planned"] > 0) & (even <= pairs["planned"])])
        stale |= set(
            run(db, "SELECT id FROM pair WHERE wanted > 0 AND purpose = 'tiebreak'").scalars()
        )
        demand.recount(db, study.settings, list(stale))
        _dispute(db, pairs, study.settings.consensus.low_confidence)
        run(db, "UPDATE identity SET reviewed = :state", state=state)


def _exclude(db: Connection, excluded: set[str]) -> set[int]:
    """Returns the pairs whose count of labels this has changed."""
    changed = [
        person
        for person in run(db, "SELECT id, name, excluded FROM person").all()
        if bool(person.excluded) != (person.name in excluded)
    ]
    for person in changed:
        run(db, "UPDATE person SET excluded = NOT excluded WHERE id = :id", id=person.id)
        people.release(db, person.id)
    sql = "SELECT pair_id FROM assignment WHERE answered AND person_id IN :people"
    return set(run(db, sql, people=[person.id for person in changed]).scalars())


def _dispute(db: Connection, pairs: pd.DataFrame, low_confidence: float) -> None:
    # Read afresh, so that a slow review cannot dispute a pair that was settled meanwhile.
    settled = run(db, "SELECT pair_id FROM label WHERE purpose = 'adjudication'").scalars().all()
    coming = run(db, f"SELECT id FROM pair WHERE wanted > 0 AND id NOT IN ({demand.STUCK})")
    pairs = pairs[pairs["showable"] & ~pairs.index.isin(settled)]
    finished = pairs[~pairs.index.isin(coming.scalars().all())]
    unsure = (finished["mean_confidence"] <= low_confidence).fillna(False)
    reasons = (
        dict.fromkeys(finished.index[unsure], "low confidence")
        | dict.fromkeys(finished.index[finished["status"] == "unresolved"], "unresolved")
        | dict.fromkeys(pairs.index[pairs["flags"] > 0], "flagged")
    )
    found = run(db, "SELECT id, disputed FROM pair WHERE disputed IS NOT NULL")
    stored = {pair.id: pair.disputed for pair in found}
    run_many(
        db,
        "UPDATE pair SET disputed = :reason WHERE id = :id",
        [
            {"id": pair, "reason": reasons.get(pair)}
            for pair in reasons.keys() | stored.keys()
            if stored.get(pair) not in (reasons.get(pair), adjudication.REQUESTED)
        ],
    )


if __name__ == "__main__":  # as `upkeep` runs it
    try:
        review(Study.open(sys.argv[1]))
    except PairjuryError as error:
        sys.exit(f"Screening was not applied: {error}")
