"""People's votes from a file, with new ones told from those already there."""

from functools import cached_property
from typing import Literal

import pandas as pd

from analysis import columns, orientation, tables
from annotate.formats import resaved
from annotate.model.results import Counts
from annotate.model.vocabulary import DecisionKind, Purpose
from annotate.store import decisions, labels
from annotate.store.database import Transaction
from annotate.store.staging import Changes
from annotate.store.tables import Decision, Label

Repeats = Literal["same", "new"]

_VOTER = [*tables.PAIR, "annotator", "purpose"]
_VOTE = ["winner", "confidence", "seconds", "note", "time"]
_KEPT = ["pair_id", "swapped", "annotator", "purpose", "probability", "expected", "order_known"]


class Labels:
    def __init__(self, db: Transaction, changes: Changes, repeats: Repeats | None) -> None:
        self._db, self._changes, self._repeats = db, changes, repeats

    def add(self, rows: pd.DataFrame, source: str) -> Counts:
        stored = self._known
        rows = _restored(stored, rows, self._repeats)
        fresh, shared = _fresh(stored, rows, self._repeats)
        new, changes = rows[fresh], self._changes
        changes.reuse(Label, stored["id"][shared.to_numpy()])
        simulated = new.groupby("annotator")["simulated"].any()
        changes.people = (
            dict(zip(simulated.index, simulated.tolist(), strict=True)) | changes.people
        )
        changes.add(
            Label,
            new[[*_KEPT, *_VOTE]].assign(
                key=[f"{source[:24]}:{changes.action}:{number}" for number in range(len(new))],
                confidence=new["confidence"].astype("Int64"),
                time=(new["time"] - pd.Timestamp(0, tz="UTC")).dt.total_seconds(),
            ),
        )
        self._add_rulings(new)
        self._known = pd.concat([stored, new[[*_VOTER, *_VOTE]].assign(id=0)], ignore_index=True)
        return Counts(present=len(rows) - len(new)) + _counts(stored, new)

    def _add_rulings(self, new: pd.DataFrame) -> None:
        db, why = self._db, "imported with the labels"
        standing = decisions.latest(db, DecisionKind.RULING)
        rulings = new.dropna(subset="ruling").groupby("annotator")["ruling"].last()
        entries = [
            decisions.entry(db, DecisionKind.RULING, ruling, annotator=name, reason=why)
            for name, ruling in rulings.items()
            if standing.get(str(name)) != ruling
        ]
        self._changes.add(Decision, pd.DataFrame(entries))

    @cached_property
    def _known(self) -> pd.DataFrame:
        history = labels.history(self._db)
        votes = history[~history["withdrawn"] & (history["purpose"] != Purpose.FIRST_LOOK)]
        return tables.labels(votes)[[*_VOTER, *_VOTE, "id"]].reset_index(drop=True)


def _restored(stored: pd.DataFrame, rows: pd.DataFrame, repeats: Repeats | None) -> pd.DataFrame:
    anonymous = rows["annotator"].isna()
    if repeats == "new":  # then no stored anonymous vote is in the file
        stored = stored[stored["annotator"].notna()]
    rows = resaved.restored(rows, stored)
    columns.refuse(
        rows["winner"],
        anonymous & rows["corrected"],
        "this anonymous vote has the pair and time of a stored one, but differs from it. An "
        "anonymous vote cannot be replaced, so both would count. Undo the import that brought "
        "the stored one, or add --repeats new if these are other people's votes.",
    )
    return rows


def _counts(stored: pd.DataFrame, new: pd.DataFrame) -> Counts:
    """What the rows that are added do to the votes that stood."""
    both = orientation.oriented(pd.concat([stored, new], ignore_index=True))
    added = both.index >= len(stored)
    again = added & both.duplicated(_VOTER) & both["annotator"].notna()
    latest = both["time"].mask(added).groupby([both[name] for name in _VOTER]).transform("max")
    older = int((again & (both["time"] < latest) & ~orientation.standing(both)).sum())
    counts = Counts(new=len(new) - int(again.sum()), replaced=int(again.sum()) - older, older=older)
    if older:
        counts.notes.append(
            f"Votes older than their annotator's stored vote on the pair, which still stands: "
            f"{older:,}. To replace a vote, give the new one a later time."
        )
    return counts


def _fresh(
    stored: pd.DataFrame, rows: pd.DataFrame, repeats: Repeats | None
) -> tuple[pd.Series[bool], pd.Series[bool]]:
    """Which rows to add, and which stored ones the file has too.

    The nth copy of a vote in the file is the nth copy in the study.
    """
    both = pd.concat([stored, rows], ignore_index=True)
    content = both.groupby([*_VOTER, *_VOTE], sort=False, dropna=False).ngroup()
    old, given = content.iloc[: len(stored)], content.iloc[len(stored) :].set_axis(rows.index)
    fresh = given.groupby(given).cumcount() >= given.map(old.value_counts()).fillna(0)
    anonymous = rows["annotator"].isna()
    if repeats is None:
        columns.refuse(
            rows["winner"],
            anonymous & ~fresh,
            "these anonymous votes equal ones that are stored, or in another of these files. "
            "Import with --repeats same if they are those very votes, or --repeats new if more "
            "people voted alike.",
        )
    fresh |= anonymous & (repeats == "new")
    # Someone may return to an earlier vote: a, then b, then a. That last row is not new, yet it
    # has to be added again if it is to stand.
    meant = orientation.standing(both).to_numpy()[len(stored) :]
    kept = pd.Series([True] * len(stored) + fresh.tolist())
    stands = content[kept][orientation.standing(both[kept])]
    copies = old.map(given[~fresh].value_counts()).fillna(0)
    return fresh | (meant & ~given.isin(stands)), old.groupby(old).cumcount() < copies
