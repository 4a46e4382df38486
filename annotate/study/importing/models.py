"""Store what is declared of models."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd
from sqlalchemy import Connection

from analysis.columns import TableError
from analysis.families import check_spellings
from annotate.errors import PairjuryError
from annotate.formats.exports import records
from annotate.study import decisions
from annotate.study.importing import texts
from annotate.study.importing.counts import Counts, Masked
from annotate.study.storage.bulk import query
from annotate.study.storage.database import run, run_many

_DETAILS = ("family", "lineage", "revision", "decoding")
_INVOLVED = """SELECT EXISTS (SELECT 1 FROM response WHERE model = :model)
               OR EXISTS (SELECT 1 FROM judgment WHERE judge = :model)"""


class Masks(NamedTuple):
    """A model's stored answers that a new family hides more of, up to the response `last`."""

    last: int
    rows: pd.DataFrame


def families(db: Connection) -> dict[str, str]:
    rows = run(db, "SELECT name, family FROM model WHERE family IS NOT NULL")
    return {row.name: row.family for row in rows}


def family_of(db: Connection, model: str) -> str | None:
    return run(db, "SELECT family FROM model WHERE name = :name", name=model).scalar()


def masks(db: Connection, model: str, family: str, after: int = 0) -> Masks:
    """The family is one more name that the model's answers may give away."""
    rows = query(
        db,
        """SELECT response.id, key, model, coalesce(masked, response.text) AS shown
           FROM response JOIN prompt ON prompt.id = prompt_id
           WHERE model = :model AND response.id > :after ORDER BY response.id""",
        model=model,
        after=after,
    ).astype({"id": int, "model": "str", "shown": "str"})
    blank = rows["shown"].isna()
    rows["shown"] = texts.masked(rows["shown"], rows["model"], {model: family})
    # An answer that has no text yet may have one by the time that the family is stored.
    last = rows.loc[blank, "id"].min() - 1 if blank.any() else max(rows["id"], default=after)
    return Masks(int(last), rows.dropna())


def store(
    db: Connection,
    rows: pd.DataFrame,
    lead_id: int | None = None,
    ready: Mapping[tuple[str, str], Masks] | None = None,
) -> Counts:
    """A blank leaves what is stored. Changing a family once there are verdicts is disclosed.

    `ready` holds `masks` worked out before the transaction, by model and family.
    """
    _check_spellings(families(db), rows)
    counts = Counts()
    stored = {row.name: row._asdict() for row in run(db, "SELECT * FROM model")}
    judged = run(db, "SELECT 1 FROM judgment LIMIT 1").scalar()
    for row in records(rows):
        name = row["model"]
        old = stored.get(name, {})
        new = {"name": name} | {detail: row[detail] or old.get(detail) for detail in _DETAILS}
        if new == old:
            counts.present += 1
            continue
        counts.replaced += bool(old)
        counts.new += not old
        stored[name] = new
        run(
            db,
            """INSERT INTO model (name, family, lineage, revision, decoding)
               VALUES (:name, :family, :lineage, :revision, :decoding)
               ON CONFLICT (name) DO UPDATE SET
               family = :family, lineage = :lineage, revision = :revision, decoding = :decoding""",
            **new,
        )
        if (family := row["family"]) and family != (was := old.get("family")):
            change = f"changed from {was} to {family}" if was else f"declared as {family}"
            involved = judged and run(db, _INVOLVED, model=name).scalar()
            late = f"{change} after the first verdict" if involved else None
            decisions.record(db, "family", name, family, late, lead_id)
            counts.masked += _mask_again(db, name, family, (ready or {}).get((name, family)))
    return counts


def _check_spellings(stored: Mapping[str, str], rows: pd.DataFrame) -> None:
    """Only new spellings are refused, so a study that already holds two can go on."""
    declared = {**stored, **dict(rows[["model", "family"]].dropna().to_numpy().tolist())}
    try:
        check_spellings(declared, accepted=set(stored.values()))
    except TableError as error:
        raise PairjuryError(str(error)) from None


def _mask_again(db: Connection, model: str, family: str, ready: Masks | None) -> list[Masked]:
    found = masks(db, model, family, ready.last if ready else 0).rows
    if ready:
        found = pd.concat([ready.rows, found]).drop_duplicates("id", keep="last")
    run_many(db, "UPDATE response SET masked = :shown WHERE id = :id", records(found))
    return [texts.excerpt(*row) for row in found[["key", "model", "shown"]].to_numpy()]
