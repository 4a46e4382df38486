"""Rows into the database through its driver, several times as fast as through SQLAlchemy."""

from collections.abc import Sequence
from itertools import batched, chain
from typing import Any

lazy import pandas as pd

from annotate.store.database import Transaction

_PARAMETERS = 999  # SQLite is quickest with about this many to a statement


def add_frame(db: Transaction, table: str, rows: pd.DataFrame) -> None:
    # SQLite's driver takes several times as long over a null or a boolean as over a number.
    rows = rows.dropna(axis="columns", how="all")
    if db.sqlite:
        rows = rows.astype(dict.fromkeys(rows.select_dtypes(bool), "Int8"))
    null: Any = None
    cells = [column.to_numpy(dtype=object, na_value=null).tolist() for _, column in rows.items()]
    add_tuples(db, table, list(rows.columns), list(zip(*cells, strict=True)))


def add_tuples(
    db: Transaction, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> None:
    target = '"{}" ({})'.format(table, ", ".join(f'"{name}"' for name in columns))
    if db.sqlite:
        marks = f"({', '.join('?' * len(columns))})"
        for part in batched(rows, _PARAMETERS // len(columns), strict=False):
            insert = f"INSERT INTO {target} VALUES {', '.join([marks] * len(part))}"
            db.connection.exec_driver_sql(insert, tuple(chain(*part)))
    elif rows:
        driver: Any = db.connection.connection.driver_connection
        with driver.cursor().copy(f"COPY {target} FROM STDIN") as stream:
            for row in rows:
                stream.write_row(row)
