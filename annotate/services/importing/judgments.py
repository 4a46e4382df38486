"""Judges' verdicts from a file."""

from functools import cached_property

import pandas as pd

from analysis import columns, tables
from annotate.model.results import Counts
from annotate.store import judgments
from annotate.store.database import Transaction
from annotate.store.staging import Changes
from annotate.store.tables import Judgment

_KEPT = "pair_id swapped run repeat winner failure score_a score_b reason order_known simulated"


class Judgments:
    def __init__(self, db: Transaction, changes: Changes) -> None:
        self._db, self._changes = db, changes

    def add(self, rows: pd.DataFrame, judge_ids: pd.Series[int]) -> Counts:
        """A second, different verdict on one call is refused: either may be the one meant."""
        given, stored = rows[[*tables.CALL, "winner"]].assign(id=0), len(self._known)
        both = pd.concat([self._known, given], ignore_index=True)
        call = both.groupby(tables.CALL, sort=False).ngroup()
        called = call.duplicated().to_numpy()[stored:]
        same = pd.concat([call, both["winner"]], axis="columns").duplicated().to_numpy()[stored:]
        columns.refuse(
            rows["judge"],
            pd.Series(called & ~same).astype(bool),
            "this judge already has another verdict on this pair in this order. If that one is "
            "wrong, undo its import. Otherwise add a run column to keep two runs apart, or a "
            "repeat column to average them.",
        )
        self._changes.reuse(Judgment, both["id"][:stored][call[:stored].isin(call[stored:])])
        self._changes.add(Judgment, rows[_KEPT.split()].assign(judge_id=judge_ids)[~called])
        self._known = both
        return Counts(new=int((~called).sum()), present=int(called.sum()))

    @cached_property
    def _known(self) -> pd.DataFrame:
        return judgments.table(self._db, ids=True)[[*tables.CALL, "winner", "id"]]
