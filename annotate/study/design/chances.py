"""The chance that a sampled pair has been labelled by now.

A pair keeps q[d], its chance of having been drawn in round d. Within a round, pairs are labelled
in random order, but earlier rounds come first. So with a share f[d] of round d labelled,

    probability = sum of q[d] f[d] / max(f)

The divisor is the same for every pair and changes no estimate. It makes this the plain inclusion
probability while there is one round, and again once all rounds are labelled.
"""

import numpy as np
import pandas as pd
from sqlalchemy import Connection

from annotate.study.storage.database import run


def extended(chances: str, earlier_rounds: int, conditional: float) -> str:
    """A pair's chances, with a round added that would take it, if still free, with this chance."""
    before = _read(chances, earlier_rounds)
    return " ".join(map(repr, [*before, (1 - sum(before)) * conditional]))


def probabilities(db: Connection, chances: pd.Series[str]) -> pd.Series[float]:
    if chances.isna().all():
        return chances.astype(float)
    rounds = run(
        db,
        """SELECT pairs, (SELECT count(*) FROM pair WHERE draw_id = draw.id AND EXISTS (
               SELECT 1 FROM label WHERE pair_id = pair.id AND assignment_id IS NOT NULL
               AND label.purpose IN ('sample', 'picked'))) AS labelled
           FROM draw ORDER BY id""",
    ).all()
    shares = np.array([row.labelled / row.pairs for row in rounds])
    found = {
        text: min(1.0, round(float(shares @ _read(text, len(shares)) / shares.max()), 12))
        for text in chances.dropna().unique()
    }
    return chances.map(found).astype(float)


def _read(chances: str, rounds: int) -> list[float]:
    """A pair that did not yet exist, or was no candidate, had no chance in those rounds."""
    given = [float(word) for word in chances.split()]
    return given + [0.0] * (rounds - len(given))
