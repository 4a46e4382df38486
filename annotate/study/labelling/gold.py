"""Pairs with a known verdict. They leave the queue and come back only as checks or practice."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import pandas as pd
from sqlalchemy import Connection

from annotate.errors import PairjuryError
from annotate.study import decisions
from annotate.study.labelling import demand
from annotate.study.settings import Settings
from annotate.study.storage.database import run, run_many
from annotate.study.study import Study

SHOWABLE = """
SELECT pair.id FROM pair JOIN response a ON a.id = first_id JOIN response b ON b.id = second_id
JOIN prompt ON prompt.id = a.prompt_id
WHERE a.sha256 IS NOT NULL AND b.sha256 IS NOT NULL AND prompt.text IS NOT NULL"""


def store(
    db: Connection,
    settings: Settings,
    rows: Sequence[Mapping[str, Any]],
    lead_id: int | None = None,
) -> None:
    run_many(
        db,
        """INSERT INTO gold (pair_id, purpose, expected, explanation)
           VALUES (:pair_id, :purpose, :expected, :explanation) ON CONFLICT (pair_id)
           DO UPDATE SET purpose = :purpose, expected = :expected, explanation = :explanation""",
        rows,
    )
    for row in rows:
        value = f"{row['purpose']}: {row['expected']}"
        decisions.record(db, "gold", str(row["pair_id"]), value, row["explanation"], lead_id)
    demand.recount(db, settings, [row["pair_id"] for row in rows])


def promote(
    study: Study,
    explanations: Mapping[int, str | None],
    purpose: Literal["gold", "practice"],
    lead_id: int | None = None,
) -> None:
    """Make unanimous pairs gold or practice. The labels that they already have still count."""
    pairs = study.results().pairs
    chosen = pairs[pairs["promotable"] & pairs.index.isin(list(explanations))]
    if len(chosen) < len(explanations):
        raise PairjuryError(
            "Only a pair with its texts, all its labels, and at least two that all agree can be "
            "promoted."
        )
    rows = [
        {"pair_id": pair, "purpose": purpose, "expected": winner, "explanation": explanations[pair]}
        for pair, winner in zip(chosen.index.tolist(), chosen["winner"], strict=True)
    ]
    with study.database.write() as db:
        store(db, study.settings, rows, lead_id)


def clearest(pairs: pd.DataFrame, most: int = 20) -> list[int]:
    """The unanimous wins that their annotators were surest of. A tie makes a poor check."""
    wins = pairs[pairs["promotable"] & pairs["winner"].isin(["a", "b"])]
    return wins.sort_values("mean_confidence", ascending=False, kind="stable").index[:most].tolist()


def retire(study: Study, pair: int, lead_id: int | None = None) -> None:
    """Stop using a pair as a check. Checks already made on it stop counting."""
    with study.database.write() as db:
        run(db, "DELETE FROM gold WHERE pair_id = :pair", pair=pair)
        run(
            db,
            """UPDATE assignment SET expires = NULL
               WHERE pair_id = :pair AND purpose IN ('gold', 'practice')""",
            pair=pair,
        )
        decisions.record(db, "gold", str(pair), "retired", lead_id=lead_id)
        demand.recount(db, study.settings, [pair])
