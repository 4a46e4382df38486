"""Send the pairs that judges cannot settle to people.

Their labels have the purpose `picked`. They count towards a pair's consensus, and stay out of every
estimate that needs a random sample.
"""

import pandas as pd

from analysis import orientation, tables
from analysis.wording import counted
from annotate.model.audits import Evidence
from annotate.model.errors import Command, PairjuryError
from annotate.model.results import Picked
from annotate.model.settings import Settings
from annotate.model.vocabulary import ActionKind, DecisionKind, Purpose
from annotate.services import pairing, publishing
from annotate.store import decisions, pairs, sample
from annotate.store.database import Store, Transaction
from annotate.store.staging import Changes
from annotate.store.tables import Decision, Request


def pick(
    store: Store,
    settings: Settings,
    evidence: Evidence,
    most: int,
    labels: int | None,
    *,
    dry_run: bool,
) -> Picked:
    """Put the worst contested pairs at the head of the queue. Their models' names are not told."""
    if evidence.judgments.empty:
        raise PairjuryError(t"There are no judgments yet. Use {Command('judge')}, or import some.")
    labels = settings.design.labels_per_pair if labels is None else labels
    if most < 1 or not 1 <= labels <= 1000:
        raise PairjuryError("A pick needs 1 pair or more, and 1 to 1,000 labels a pair.")
    with store.work_lock():
        with store.read() as db:
            chosen, changes = candidates(db, evidence, most).assign(labels=labels), Changes(db)
            pairing.tie(changes, pairs.ends_by_id(db, chosen["pair_id"].tolist()))
            entry = decisions.entry(
                db, DecisionKind.PICKED, _size(chosen), subject="contested pairs"
            )
        if len(chosen) and not dry_run:
            asked = chosen[["pair_id", "labels"]].assign(rank=chosen.index / len(chosen) - 1)
            changes.add(Request, asked.assign(purpose=Purpose.PICKED.value))
            changes.add(Decision, pd.DataFrame([entry]))
            publishing.publish(store, settings, changes, ActionKind.PICK, _size(chosen))
    return Picked(
        chosen[["prompt_id", "why", "labels"]], _outcome(evidence, chosen, dry_run=dry_run)
    )


def candidates(db: Transaction, evidence: Evidence, most: int) -> pd.DataFrame:
    """More labels on a sampled pair would move its consensus, and with that the judges' match."""
    free = orientation.oriented(sample.untouched(db).reset_index()).drop_duplicates(tables.PAIR)
    if free.empty:
        return free.assign(why="")
    return evidence.contested.merge(free[[*tables.PAIR, "pair_id"]], on=tables.PAIR).head(most)


def _size(chosen: pd.DataFrame) -> str:
    return f"{counted(len(chosen), 'pair')} ({counted(chosen['labels'].sum(), 'label')})"


def listing(evidence: Evidence, most: int) -> pd.DataFrame:
    """For files alone: the worst pairs with their texts, to be labelled elsewhere."""
    chosen = evidence.with_texts(evidence.contested.head(most)[[*tables.PAIR, "why"]])
    texts = [name for name in ("prompt", "response_a", "response_b") if chosen[name].isna().all()]
    return chosen.drop(columns=texts).assign(purpose="picked")


def _outcome(evidence: Evidence, chosen: pd.DataFrame, *, dry_run: bool) -> str:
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
