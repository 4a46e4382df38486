"""Send the pairs that judges cannot settle to people.

Their labels have the purpose `picked`. They count towards a pair's consensus, and stay out of every
estimate that needs a random sample.
"""

import pandas as pd

from analysis import tables
from analysis.wording import counted
from annotate.errors import PairjuryError
from annotate.study import decisions, frames
from annotate.study.audits.evidence import Evidence
from annotate.study.labelling import demand, gold
from annotate.study.storage.database import run_many
from annotate.study.study import Study

USUAL = 50

# More labels on a sampled pair would move its consensus, and with that the judges' match.
_OPEN = f"""planned + picked = 0 AND pair.id IN ({gold.SHOWABLE})
    AND pair.id NOT IN (SELECT pair_id FROM gold) AND pair.id NOT IN (SELECT pair_id FROM label)"""


def candidates(study: Study, evidence: Evidence, most: int = USUAL) -> pd.DataFrame:
    """The worst contested pairs that people can be shown, and have not had or been asked for."""
    with study.database.read() as db:
        free = frames.pairs(db, _OPEN).reset_index()
    if free.empty:
        return free.assign(why="")
    return evidence.contested.merge(free, on=tables.PAIR).head(most)


def pick(
    study: Study,
    evidence: Evidence,
    most: int = USUAL,
    labels: int | None = None,
    lead_id: int | None = None,
    *,
    dry_run: bool = False,
) -> pd.DataFrame:
    """Put the candidates at the head of the queue, and return them without their models' names."""
    if evidence.judgments.empty:
        raise PairjuryError("There are no judgments yet. Run `pairjury judge`, or import some.")
    labels = labels or study.settings.design.labels_per_pair
    chosen = candidates(study, evidence, most).assign(labels=labels)
    if (ids := chosen["pair_id"].tolist()) and not dry_run:
        with study.database.write() as db:
            run_many(
                db,
                """UPDATE pair SET picked = :labels, rank = :rank
                   WHERE id = :id AND planned + picked = 0""",
                [{"id": p, "labels": labels, "rank": n / len(ids) - 1} for n, p in enumerate(ids)],
            )
            demand.recount(db, study.settings, ids)
            decisions.record(db, "picked", "contested pairs", _size(chosen), lead_id=lead_id)
    return chosen[["prompt_id", "why", "labels"]]


def _size(chosen: pd.DataFrame) -> str:
    return f"{counted(len(chosen), 'pair')} ({counted(chosen['labels'].sum(), 'label')})"


def listing(evidence: Evidence, most: int) -> pd.DataFrame:
    """For files alone: the worst pairs with their texts, to be labelled elsewhere."""
    chosen = evidence.with_texts(evidence.contested.head(most)[[*tables.PAIR, "why"]])
    texts = [name for name in ("prompt", "response_a", "response_b") if chosen[name].isna().all()]
    return chosen.drop(columns=texts).assign(purpose="picked")


def outcome(evidence: Evidence, chosen: pd.DataFrame, *, dry_run: bool = False) -> str:
    if len(chosen):
        return (
            f"{'Would send' if dry_run else 'Sent'} {_size(chosen)} to the annotators. Being "
            "hand-picked, these labels stay out of the estimates that need a random sample."
        )
    if not (contested := len(evidence.contested)):
        return "No judge flips, splits from the others or contradicts a verifier on any pair."
    return (
        f"There is nothing to send. Judges contest {counted(contested, 'pair')}, but each has "
        "labels, is in the queue already, or lacks its texts."
    )
