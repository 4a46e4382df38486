"""Store judges' verdicts."""

import pandas as pd
from sqlalchemy import Connection

from analysis import columns
from annotate.study.importing.counts import Counts
from annotate.study.storage.bulk import add_rows, query
from annotate.study.storage.schema import Judgment

_CALL = ["pair_id", "judge", "run", "swapped", "repeat"]
_KEPT = [*_CALL, "winner", "failure", "score_a", "score_b", "reason", "order_known", "simulated"]


def store(db: Connection, rows: pd.DataFrame) -> Counts:
    """A second, different verdict on one call is refused: either of them may be the one meant."""
    key = [*_CALL, "winner"]
    stored = query(db, f"SELECT {', '.join(key)} FROM judgment").astype(rows[key].dtypes.to_dict())
    both = pd.concat([stored, rows[key]])
    called, same = (both.duplicated(on).to_numpy()[len(stored) :] for on in (_CALL, key))
    columns.refuse(
        rows["judge"],
        pd.Series(called & ~same).astype(bool),
        "this judge already has another verdict on this pair in this order. Add a run column to "
        "keep two runs apart, or a repeat column to average them.",
    )
    new = rows.loc[~called, _KEPT]
    add_rows(db, Judgment, new)
    return Counts(new=len(new), present=len(rows) - len(new))
