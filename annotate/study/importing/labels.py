"""Store people's votes from a file, telling new ones from those already there."""

from typing import Literal

import pandas as pd
from sqlalchemy import Connection

from analysis import columns, orientation, tables
from annotate.formats import resaved
from annotate.study import decisions, frames
from annotate.study.importing.counts import Counts
from annotate.study.labelling import demand
from annotate.study.settings import Settings
from annotate.study.storage.bulk import add_rows
from annotate.study.storage.database import add, run
from annotate.study.storage.schema import Label, Person

Repeats = Literal["same", "new"]

_VOTER = ["pair_id", "annotator", "purpose"]
_VOTE = ["swapped", "winner", "confidence", "seconds", "note", "time"]


def store(
    db: Connection, settings: Settings, rows: pd.DataFrame, source: str, repeats: Repeats | None
) -> Counts:
    stored = tables.labels(frames.votes(db))
    rows = _restored(stored, rows, repeats)
    new = rows[_fresh(stored, rows, repeats)]
    people = _people(db, new)
    for name, ruling in new.dropna(subset="ruling").groupby("annotator")["ruling"].last().items():
        if decisions.latest(db, "ruling").get(str(name)) != ruling:
            decisions.record(db, "ruling", str(name), ruling, "imported with the labels")
    labels = new[["pair_id", "purpose", "probability", "expected", "order_known", *_VOTE]].assign(
        key=[f"{source[:24]}:{number}" for number in range(len(new))],
        person_id=new["annotator"].map(people).astype("Int64"),
        confidence=new["confidence"].astype("Int64"),
        time=(new["time"] - pd.Timestamp(0, tz="UTC")).dt.total_seconds(),
    )
    add_rows(db, Label, labels)
    demand.recount(db, settings, new.loc[new["purpose"] == "adjudication", "pair_id"].tolist())
    return Counts(present=len(rows) - len(new)) + _counts(stored, new)


def _restored(stored: pd.DataFrame, rows: pd.DataFrame, repeats: Repeats | None) -> pd.DataFrame:
    anonymous = rows["annotator"].isna()
    if repeats == "new":  # then no stored anonymous vote is in the file
        stored = stored[stored["annotator"].notna()]
    rows = resaved.restored(rows, stored)
    columns.refuse(
        rows["winner"],
        anonymous & rows["corrected"],
        "this anonymous vote has the pair and time of a stored one, but differs from it. An "
        "anonymous vote cannot be replaced, so both would count. Import the corrected file into "
        "a new study, or add --repeats new if these are other people's votes.",
    )
    return rows


def _counts(stored: pd.DataFrame, new: pd.DataFrame) -> Counts:
    """What the rows that are added do to the votes that stood."""
    both = pd.concat([stored, new], ignore_index=True)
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


def _fresh(stored: pd.DataFrame, rows: pd.DataFrame, repeats: Repeats | None) -> pd.Series[bool]:
    """Which rows to add. The nth copy of a vote in the file is the nth copy in the study."""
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
    return fresh | (meant & ~given.isin(stands))


def _people(db: Connection, labels: pd.DataFrame) -> dict[str, int]:
    simulated = labels.groupby("annotator")["simulated"].any()
    known = set(run(db, "SELECT name FROM person").scalars())
    add(db, Person, [{"name": n, "simulated": s} for n, s in simulated.items() if n not in known])
    return {row.name: row.id for row in run(db, "SELECT name, id FROM person")}
