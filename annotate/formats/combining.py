"""Several files' tables as one, so that results without a study are those that a study gives."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from analysis import tables
from annotate.formats import resaved
from annotate.formats.reading import Table
from annotate.model.errors import PairjuryError


def require(found: Sequence[Table], kind: str) -> None:
    if not any(table.kind == kind for table in found):
        read = "; ".join(f"{table.name} holds {table.kind}" for table in found)
        raise PairjuryError(f"This needs a file of {kind}, and {read}.")


def combined(found: Sequence[Table], kind: str) -> pd.DataFrame:
    """All rows of one kind, with every file's tags."""
    parts = list({t.sha256: t for t in told_apart(found) if t.kind == kind}.values())
    if not parts:
        return pd.DataFrame()
    rows = pd.concat([table.rows for table in parts], ignore_index=True)
    if kind == "models":
        return rows
    if kind in ("labels", "judgments"):  # as in a study, what two files share counts once
        files = pd.Series([table.name for table in parts]).repeat([len(t.rows) for t in parts])
        once = _votes_once if kind == "labels" else _verdicts_once
        rows = once(rows, files.set_axis(rows.index))
    tags = pd.concat(t.tags for t in found).groupby(level=0).last()
    rows = rows.drop(columns=tags.columns, errors="ignore")
    return rows.join(tags, on="prompt_id") if len(tags.columns) else rows


def told_apart(found: Sequence[Table]) -> list[Table]:
    """Equal anonymous votes under two names may be two people's, so each copy has its own hash."""
    copies: dict[str, dict[str, int]] = {}
    apart = []
    for table in found:
        named = copies.setdefault(table.sha256, {})
        copy = named.setdefault(table.name, len(named))
        digest = hashlib.sha256(f"{table.sha256} {copy}".encode()).hexdigest()
        anonymous = table.kind == "labels" and table.rows["annotator"].isna().any()
        apart.append(replace(table, sha256=digest) if copy and anonymous else table)
    return apart


def _votes_once(rows: pd.DataFrame, files: pd.Series[str]) -> pd.DataFrame:
    """The last file's copy is kept, so that the same vote stands."""
    rows = _restored(rows, files)
    vote = [*tables.PAIR, "annotator", "purpose", "winner", "confidence", "seconds", "note", "time"]
    last = files.groupby(rows.groupby(vote, sort=False, dropna=False).ngroup()).transform("last")
    if (doubtful := (files != last) & rows["annotator"].isna()).any():
        raise PairjuryError(
            f"{files[doubtful].iloc[0]} and {last[doubtful].iloc[0]} have equal anonymous votes, "
            "which may or may not be the same ones. Give one file, or add an annotator column."
        )
    return rows[files == last]


def _restored(rows: pd.DataFrame, files: pd.Series[str]) -> pd.DataFrame:
    """Each file's votes as the files before it have them, if a spreadsheet has saved it since."""
    done = rows.iloc[:0]
    for name, given in rows.groupby(files, sort=False):
        part = resaved.restored(given, done)
        if (part.pop("corrected") & part["annotator"].isna()).any():
            raise PairjuryError(
                f"{name} has an anonymous vote with the pair and time of one in an earlier file, "
                "which it may or may not correct. Give one file, or add an annotator column."
            )
        done = pd.concat([done, part])
    return done.sort_index()


def _verdicts_once(rows: pd.DataFrame, files: pd.Series[str]) -> pd.DataFrame:
    call = tables.CALL
    rows = rows.drop_duplicates([*call, "winner"])
    if len(twice := rows[rows.duplicated(call, keep=False)]):
        first = twice.iloc[0]
        where = files[twice.index[(twice[call] == first[call]).all(axis="columns")]].unique()
        raise PairjuryError(
            f"{' and '.join(where)}: {first['judge']!r:.60} has different verdicts on one pair in "
            f"one order, as on prompt {first['prompt_id']!r:.60}. Add a run column to keep two "
            "runs apart, or a repeat column to average them."
        )
    return rows
