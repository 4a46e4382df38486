"""Pairs with a known verdict. They leave the queue and come back only as checks or practice."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from analysis.wording import counted
from annotate.model.errors import PairjuryError
from annotate.model.settings import Settings
from annotate.model.vocabulary import ActionKind, DecisionKind, Purpose
from annotate.services import pairing, publishing
from annotate.store import decisions, gold, pairs
from annotate.store.database import Store, Transaction
from annotate.store.staging import Changes
from annotate.store.tables import Decision, Gold


def plan(db: Transaction, changes: Changes, keys: Sequence[Mapping[str, Any]]) -> None:
    """Each has a pair_id, purpose, expected and explanation. A null purpose retires the pair."""
    changes.add(Gold, pd.DataFrame(keys))
    entries = [
        decisions.entry(
            db,
            DecisionKind.GOLD,
            f"{key['purpose']}: {key['expected']}" if key["purpose"] else "retired",
            pair_id=key["pair_id"],
            reason=key["explanation"],
        )
        for key in keys
    ]
    changes.add(Decision, pd.DataFrame(entries))


def promote(
    store: Store,
    settings: Settings,
    overview: pd.DataFrame,
    explanations: Mapping[int, str | None],
    purpose: Purpose,
) -> None:
    """Make unanimous pairs gold or practice. The labels that they already have still count."""
    chosen = overview[overview["promotable"] & overview.index.isin(list(explanations))]
    if len(chosen) < len(explanations):
        raise PairjuryError(
            "Only a pair with its texts, all its labels, and at least two that all agree can be "
            "promoted."
        )
    keys = [
        {
            "pair_id": pair,
            "purpose": str(purpose),
            "expected": won,
            "explanation": explanations[pair],
        }
        for pair, won in zip(chosen.index.tolist(), chosen["winner"], strict=True)
    ]
    _publish(store, settings, keys, f"{counted(len(keys), 'pair')} promoted to {purpose}")


def retire(store: Store, settings: Settings, pair: int) -> None:
    """Stop using a pair as a check. Checks already made on it stop counting."""
    with store.read() as db:
        if pair not in set(gold.table(db)["pair_id"]):
            raise PairjuryError("This pair is neither gold nor practice.")
    key = {"pair_id": pair} | dict.fromkeys(("purpose", "expected", "explanation"))
    _publish(store, settings, [key], "1 pair retired")


def _publish(store: Store, settings: Settings, keys: list[dict[str, Any]], summary: str) -> None:
    with store.work_lock():
        with store.read() as db:
            changes = Changes(db)
            pairing.tie(changes, pairs.ends_by_id(db, [key["pair_id"] for key in keys]))
            plan(db, changes, keys)
        publishing.publish(store, settings, changes, ActionKind.GOLD, summary)
