"""Runs, and the record of their calls."""

import time
from collections.abc import Sequence
from typing import Any

import pandas as pd
import sqlalchemy as sa

from annotate.model.runs import MOST_REPEATS, ON_PAIRS, ON_PROMPTS, RunSpec, Work
from annotate.store import labels, pairs
from annotate.store.conditions import JUDGMENT_COUNTS, Column, any_row
from annotate.store.database import Record, Transaction
from annotate.store.tables import ATTEMPT, JUDGMENT, MODEL, PAIR, PROMPT, RESPONSE, RUN, TASK
from judging.calls import Outcome

_NAME = MODEL.c.name
_JUDGED = JUDGMENT.join(MODEL)
# The number of the `Item` that a judgment answers.
_ITEM = (
    (sa.cast(JUDGMENT.c.pair_id, sa.BigInteger) * MOST_REPEATS + JUDGMENT.c.repeat) * 2
    + sa.cast(JUDGMENT.c.swapped, sa.Integer)
).label("item")
_OUTCOME = sa.func.coalesce(JUDGMENT.c.failure, Outcome.OK.value).label("outcome")


def _parts(item: Column) -> tuple[Column, Column, Column]:
    """An item's subject, side and repeat."""
    return item // (2 * MOST_REPEATS), item % 2 == 1, item // 2 % MOST_REPEATS


def find(db: Transaction, name: str, key: str) -> int | None:
    found: int | None = db.value(
        sa.select(sa.func.min(RUN.c.id)).join(MODEL).where(MODEL.c.name == name, RUN.c.key == key)
    )
    return found


def add(db: Transaction, model_id: int, spec: RunSpec) -> int:
    used = sa.select(RUN.c.rubric, RUN.c.rubric_version).where(RUN.c.kind == Work.JUDGE)
    versions = {row.rubric: row.rubric_version for row in db.rows(used)}
    version = versions.get(spec.instruction, len(versions) + 1) if spec.work == Work.JUDGE else None
    row = {"model_id": model_id, "key": spec.key, "time": time.time(), "rubric_version": version}
    return int(db.value(RUN.insert().values(row | spec.settings).returning(RUN.c.id)))


def outcomes(db: Transaction, run_id: int) -> pd.DataFrame:
    """Each item that was taken up, with its outcome if it is over.

    Verdicts of this very run may have come in a file, exported from another study.
    """
    run = db.run(sa.select(_NAME, RUN.c.key).join(MODEL).where(RUN.c.id == run_id)).one()
    imported = (JUDGMENT.c.run_id.is_(None), JUDGMENT.c.repeat < MOST_REPEATS, JUDGMENT_COUNTS)
    found = [
        sa.select(_ITEM, _OUTCOME)
        .select_from(_JUDGED)
        .where(JUDGMENT.c.run == run.key, MODEL.c.name == run.name, *imported),
        sa.select(TASK.c.item, TASK.c.outcome).where(TASK.c.run_id == run_id),
    ]
    return pd.concat(map(db.frame, found)).drop_duplicates("item")


def listing(db: Transaction) -> pd.DataFrame:
    """Every run that made a call, the latest first, and then those that were imported."""
    ok = TASK.c.outcome == Outcome.OK
    tasks = (
        sa.select(TASK.c.run_id, sa.func.count().filter(ok).label("ok"))
        .add_columns(sa.func.count().filter(~ok).label("failed"))
        .add_columns(sa.func.count(TASK.c.owner).label("flying"))
        .group_by(TASK.c.run_id)
        .subquery()
    )
    kept = RUN.c["kind", "provider", "model", "revision", "decoding", "rubric_version", "rubric"]
    made = (
        sa.select(RUN.c.id, _NAME, RUN.c.key.label("run"), *kept, RUN.c.cost)
        .add_columns(*tasks.c["ok", "failed", "flying"])
        .select_from(RUN.join(MODEL).join(tasks, tasks.c.run_id == RUN.c.id))
        .order_by(RUN.c.id.desc())
    )
    verdicts = sa.func.count(JUDGMENT.c.winner)
    imported = (
        sa.select(_NAME, JUDGMENT.c.run, verdicts.label("ok"))
        .add_columns((sa.func.count() - verdicts).label("failed"))
        .select_from(_JUDGED)
        .where(JUDGMENT.c.run_id.is_(None), JUDGMENT_COUNTS)
        .group_by(_NAME, JUDGMENT.c.run)
    )
    both = pd.concat([db.frame(made), db.frame(imported).assign(kind=Work.JUDGE.value)])
    both[["ok", "failed"]] = both.groupby(["name", "run"])[["ok", "failed"]].transform("sum")
    return both.drop_duplicates(["name", "run"]).reset_index(drop=True)


def of_judges(db: Transaction) -> pd.DataFrame:
    """Judges' runs with results. Where the served model or fingerprint changed, all are listed."""
    over = any_row(TASK, TASK.c.run_id == RUN.c.id, TASK.c.outcome.is_not(None))
    found = db.frame(
        sa.select(RUN.c.id, _NAME.label("judge"), RUN.c.key.label("run"))
        .add_columns(*RUN.c["provider", "model", "rubric_version", "rubric", "decoding"])
        .join(MODEL)
        .where(RUN.c.kind == Work.JUDGE, over)
        .order_by(RUN.c.id)
    )
    seen = db.frame(sa.select(*ATTEMPT.c["run_id", "served_model", "fingerprint"]).distinct())
    for place, name in enumerate(("served_model", "fingerprint"), 5):
        values = seen.dropna(subset=name).groupby("run_id")[name]
        listed = {run: ", ".join(sorted(set(names))) for run, names in values}
        found.insert(place, name, found["id"].map(listed).astype("str"))
    return found.drop(columns="id")


def totals(db: Transaction, run_id: int) -> pd.DataFrame:
    """A run's attempts by outcome, each with one of the reasons given."""
    c = ATTEMPT.c
    return db.frame(
        sa.select(c.outcome, sa.func.count().label("attempts"))
        .add_columns(
            *(sa.func.sum(c[name]).label(name) for name in ("input_tokens", "output_tokens"))
        )
        .add_columns(sa.func.avg(c.seconds, type_=sa.Float).label("seconds"))
        .add_columns(sa.func.max(c.detail).label("detail"))
        .where(c.run_id == run_id)
        .group_by(c.outcome)
        .order_by(sa.func.count().desc())
    )


def served(db: Transaction, run_id: int) -> list[Record]:
    """Each served_model and fingerprint that answered."""
    named = sa.select(ATTEMPT.c.served_model, ATTEMPT.c.fingerprint).distinct()
    return db.rows(named.where(ATTEMPT.c.run_id == run_id, ATTEMPT.c.served_model > ""))


def verdicts(db: Transaction, name: str, key: str) -> pd.DataFrame:
    kept = JUDGMENT.c["pair_id", "swapped", "repeat", "winner", "score_a", "score_b", "reason"]
    return db.frame(
        sa.select(_ITEM, PROMPT.c.key.label("prompt_id"), _OUTCOME, *kept)
        .select_from(_JUDGED.join(PAIR, PAIR.c.id == JUDGMENT.c.pair_id))
        .join(RESPONSE, RESPONSE.c.id == PAIR.c.first_id)
        .join(PROMPT, PROMPT.c.id == RESPONSE.c.prompt_id)
        .where(MODEL.c.name == name, JUDGMENT.c.run == key, JUDGMENT_COUNTS)
    )


def tasks(db: Transaction, run_id: int, work: str, *, only_open: bool = False) -> pd.DataFrame:
    subject, side, repeat = _parts(TASK.c.item)
    if work in ON_PAIRS:
        rows = TASK.join(PAIR, PAIR.c.id == subject).join(
            RESPONSE, RESPONSE.c.id == PAIR.c.first_id
        )
    elif work not in ON_PROMPTS:
        rows = TASK.join(RESPONSE, RESPONSE.c.id == subject)
    prompts = TASK.join(PROMPT, PROMPT.c.id == subject) if work in ON_PROMPTS else rows.join(PROMPT)
    query = (
        sa.select(TASK.c.item, PROMPT.c.key.label("prompt_id"))
        .add_columns(sa.func.coalesce(TASK.c.outcome, "open").label("outcome"))
        .add_columns(subject.label("pair_id"), side.label("swapped"), repeat.label("repeat"))
        .select_from(prompts)
        .where(TASK.c.run_id == run_id)
    )
    return db.frame(query.where(TASK.c.outcome.is_(None)) if only_open else query)


def attempts_at(db: Transaction, run_id: int, item: int) -> Sequence[dict[str, Any]]:
    found = sa.select(ATTEMPT).where(ATTEMPT.c.run_id == run_id, ATTEMPT.c.item == item)
    return [row._asdict() for row in db.rows(found.order_by(ATTEMPT.c.id))]


def attempts(db: Transaction) -> pd.DataFrame:
    """Every attempt. One about a pair names its models in the order shown."""
    subject, side, repeat = _parts(ATTEMPT.c.item)
    kept = (
        "time seconds outcome detail status served_model fingerprint input_tokens output_tokens "
        "cost criteria url request reply"
    )
    found = db.frame(
        sa.select(_NAME, RUN.c.kind.label("work"), RUN.c.key.label("run"))
        .add_columns(subject.label("pair_id"), side.label("swapped"), repeat.label("repeat"))
        .add_columns(*ATTEMPT.c[*kept.split()])
        .select_from(ATTEMPT.join(RUN).join(MODEL))
        .order_by(ATTEMPT.c.id)
    ).astype(dict.fromkeys(("status", "input_tokens", "output_tokens"), "Int64"))
    sides = found.loc[found["work"].isin(ON_PAIRS), ["pair_id", "swapped"]]
    named = pairs.on_sides(db, sides, sa.select(subject)).drop(columns=sides.columns)
    rest = found.drop(columns=sides.columns).assign(time=labels.times(found["time"]))
    return pd.concat([rest.iloc[:, :3], named, rest.iloc[:, 3:]], axis="columns")
