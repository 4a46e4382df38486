"""A job: the calls that one model is to make, and where their results go."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, Row

from analysis import tables
from analysis.wording import listed
from annotate.errors import PairjuryError
from annotate.study.importing import models
from annotate.study.runs.items import Item, Items
from annotate.study.settings import Settings
from annotate.study.storage.database import run
from judging.calls import Attempt, Call
from judging.endpoints import Endpoint

Replies = Sequence[tuple[Item, Attempt]]


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    key: str
    kind: str
    endpoint: Endpoint


@dataclass(frozen=True)
class Job:
    run: Run
    items: Items  # in the order to be sent, with those already done
    calls: Callable[[Connection, list[Item]], list[Call]]
    keep: Callable[[Connection, Replies], None]
    words: Callable[[Item], int]  # how long a reply is expected to be

    def open_items(self, db: Connection) -> Items:
        """Those tried before go last, so that a call that always fails holds up no other."""
        done, tried = (
            np.isin(self.items, self.recorded(db, f"outcome IS {state}"))
            for state in ("NOT NULL", "NULL")
        )
        return np.concatenate([self.items[~done & ~tried], self.items[tried]])

    def recorded(self, db: Connection, where: str, **values: object) -> Items:
        sql = f"SELECT item FROM task WHERE run_id = :run AND {where}"
        return np.fromiter(run(db, sql, run=self.run.id, **values).scalars(), np.int64)


Stage = Callable[[Connection], list[Job]]  # planned when the stage before it is done


def configured(
    section: str, known: Mapping[str, Endpoint], names: Sequence[str]
) -> dict[str, Endpoint]:
    """The named ones of a section of study.toml, or all."""
    if not known:
        raise PairjuryError(
            f"There are no {section} in study.toml. Add a [{section}.NAME] section with a "
            "provider, model and family."
        )
    if unknown := set(names) - set(known):
        raise PairjuryError(
            f"There is no [{section}.{min(unknown)}] in study.toml. It has {listed(known)}."
        )
    return {name: known[name] for name in names or known}


def open_run(
    db: Connection, kind: str, name: str, endpoint: Endpoint, rubric: str, wording: str = ""
) -> Run:
    """Find or start the run with exactly these settings, and declare its model's family.

    Neither the address nor the pace decides a reply, so changing them resumes a run.
    """
    about = {"provider": endpoint.provider, "model": endpoint.model, "revision": endpoint.revision}
    about |= {"kind": kind, "decoding": endpoint.decoding, "rubric": rubric}
    identity = json.dumps([about, endpoint.reply_format, wording], sort_keys=True)
    key = "r" + hashlib.sha256(identity.encode()).hexdigest()[:10]
    run(
        db,
        """INSERT INTO run (name, key, kind, time, provider, model, revision, decoding,
                            rubric_version, cost, rubric)
           VALUES (:name, :key, :kind, :time, :provider, :model, :revision, :decoding,
                   :version, 0, :rubric) ON CONFLICT (name, key) DO NOTHING""",
        name=name,
        key=key,
        time=time.time(),
        version=_version(db, rubric) if kind == "judge" else None,
        **about,
    )
    _declare(db, name, endpoint, generates=kind == "generate")
    found = run(db, "SELECT id FROM run WHERE name = :name AND key = :key", name=name, key=key)
    return Run(found.scalar_one(), name, key, kind, endpoint)


def _version(db: Connection, rubric: str) -> int:
    used = run(db, "SELECT DISTINCT rubric, rubric_version FROM run WHERE kind = 'judge'")
    versions: dict[str, int] = {row.rubric: row.rubric_version for row in used}
    return versions.get(rubric, len(versions) + 1)


def _declare(db: Connection, name: str, endpoint: Endpoint, *, generates: bool) -> None:
    """Where a judge has a generator's name, the revision on record is that of the answers."""
    answered = run(db, "SELECT 1 FROM response WHERE model = :name LIMIT 1", name=name).scalar()
    row = {"model": name, "family": endpoint.family, "lineage": endpoint.lineage}
    if generates or not answered:
        row |= {"revision": endpoint.revision, "decoding": endpoint.decoding}
    models.store(db, tables.models(pd.DataFrame([row])))


def rows_for(
    db: Connection, sql: str, wanted: list[Item]
) -> list[tuple[Item, Row[*tuple[Any, ...]]]]:
    """Each item with its subject's row. `sql` selects `id`, for those `IN :ids`."""
    found = {row.id: row for row in run(db, sql, ids=[item.subject for item in wanted])}
    return [(item, found[item.subject]) for item in wanted]


def family(db: Connection, name: str, endpoint: Endpoint) -> str | None:
    return endpoint.family or models.family_of(db, name)


def writers(given: Settings, names: Sequence[str]) -> dict[str, Endpoint]:
    """The named generators, or all. A judge writes too, if it is named."""
    judges = {name: given.judges[name] for name in names if name in given.judges}
    return configured("generators", judges | given.generators, names)
