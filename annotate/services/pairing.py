"""Find the stored pair of two responses, or plan to add it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotate.formats.exports import records
from annotate.store import pairs
from annotate.store.database import Transaction
from annotate.store.pairs import TEXT_IDS
from annotate.store.staging import Changes
from annotate.store.tables import Pair

ENDS = ["first_id", "second_id"]


class Pairs:
    """The pairs as they will be once the changes are written."""

    def __init__(self, db: Transaction, changes: Changes) -> None:
        self._changes, self._known = changes, pairs.every_pair(db)

    def of(self, given: pd.DataFrame, *, tied: bool) -> pd.DataFrame:
        """For each row's `ENDS`, the pair's `id`, and whether it is stored `reversed`.

        The rows have the `TEXT_IDS` that count now, or 0. With `tied`, the pairs are tied to them.
        """
        key = _key(*(given[end] for end in ENDS))
        rows = given[[*ENDS, *TEXT_IDS]].set_axis(key)
        rows = rows[~rows.index.duplicated()]
        stored = self._matching(rows)
        new = rows[~rows.index.isin(stored.index)]
        new = new.assign(id=self._changes.add_numbered(Pair, new if tied else new[ENDS]))
        if tied:
            stored = self._tied(stored, rows)
        else:
            new = new.assign(**dict.fromkeys(TEXT_IDS, 0))
        unchanged = self._known[~self._known["id"].isin(stored["id"])]
        found = pd.concat([stored, new])
        self._known = pd.concat([unchanged, found], ignore_index=True)
        found = found[["id", "first_id"]].reindex(key).set_axis(given.index)
        return pd.DataFrame({"id": found["id"], "reversed": found["first_id"] != given["first_id"]})

    def _matching(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Of the stored pairs of the same responses, one with the same texts, or else with none."""
        known = self._known.set_axis(_key(*(self._known[end] for end in ENDS)))
        known = known[known.index.isin(rows.index)]
        now = rows.loc[known.index]
        same = _key(known["first_text_id"], known["second_text_id"]) == _key(
            now["first_text_id"], now["second_text_id"]
        )
        same &= known["prompt_text_id"].to_numpy() == now["prompt_text_id"].to_numpy()
        fitting = pd.concat([known[same], known[known["first_text_id"] == 0]])
        return fitting[~fitting.index.duplicated()]

    def _tied(self, stored: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
        loose = stored[stored["first_text_id"] == 0]
        now = rows.loc[loose.index]
        alike = loose["first_id"] == now["first_id"]
        loose = loose.assign(
            prompt_text_id=now["prompt_text_id"],
            first_text_id=now["first_text_id"].where(alike, now["second_text_id"]),
            second_text_id=now["second_text_id"].where(alike, now["first_text_id"]),
        )
        self._changes.update(Pair, records(loose[TEXT_IDS].assign(row_id=loose["id"])))
        return pd.concat([stored[stored["first_text_id"] > 0], loose])


def _key(one: pd.Series[int], other: pd.Series[int]) -> pd.Index:
    return pd.Index(either_way(np.asarray(one, np.int64), np.asarray(other, np.int64)), dtype=int)


def either_way(one: NDArray[np.int64], other: NDArray[np.int64]) -> NDArray[np.int64]:
    """One number for two ids, whichever comes first."""
    return np.asarray((np.minimum(one, other) << 32) | np.maximum(one, other))


def tie(changes: Changes, ends: pd.DataFrame) -> None:
    """Tie stored pairs, as `pairs.ends` gives them, to their texts."""
    changes.update(Pair, records(ends[TEXT_IDS].assign(row_id=ends["id"])))
