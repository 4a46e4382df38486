"""Whole DataFrames out of the database and into it, past SQLAlchemy's work on each row."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sqlalchemy import ColumnDefault, Connection
from sqlmodel import SQLModel

from annotate.formats.exports import tuples
from annotate.study.storage.database import add_tuples, run

BATCH = 2000


def query(db: Connection, sql: str, **values: object) -> pd.DataFrame:
    result = run(db, sql, **values)
    assert result.cursor
    return pd.DataFrame.from_records(result.cursor.fetchall(), columns=list(result.keys()))


def add_rows(
    db: Connection,
    table: type[SQLModel],
    rows: pd.DataFrame,
    which: pd.Series[bool] | None = None,
) -> None:
    stored = SQLModel.metadata.tables[str(table.__tablename__)]
    defaults = {c.name: c.default.arg for c in stored.c if isinstance(c.default, ColumnDefault)}
    rows = rows.assign(**{name: value for name, value in defaults.items() if name not in rows})
    # SQLite's driver takes several times as long over a null or a boolean as over a number.
    rows = rows.dropna(axis="columns", how="all")
    if db.dialect.name == "sqlite":
        rows = rows.astype(dict.fromkeys(rows.select_dtypes(bool), "Int8"))
    for batch in chunks(rows, which):
        add_tuples(db, stored.name, list(rows.columns), tuples(batch))


def added_ids(
    db: Connection,
    table: type[SQLModel],
    rows: pd.DataFrame,
    which: pd.Series[bool] | None = None,
) -> range:
    """Add the rows. Writers take turns and ids rise by one, so the highest ids are theirs."""
    add_rows(db, table, rows, which)
    end = run(db, f"SELECT coalesce(max(id), 0) + 1 FROM {table.__tablename__}").scalar_one()
    return range(end - (len(rows) if which is None else int(which.sum())), end)


def chunks(rows: pd.DataFrame, which: pd.Series[bool] | None) -> Iterator[pd.DataFrame]:
    """A few rows at a time, so that the texts are never all held twice."""
    chosen = np.full(len(rows), True) if which is None else which.to_numpy(dtype=bool)
    for start in range(0, len(rows), BATCH):
        part = slice(start, start + BATCH)
        if chosen[part].any():
            yield rows.iloc[part] if chosen[part].all() else rows.iloc[part][chosen[part]]
