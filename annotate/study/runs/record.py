"""Read the record of runs: their totals, their calls, and every attempt at one."""

import json
from typing import Any

import pandas as pd
from sqlalchemy import Connection

from annotate.study import frames
from annotate.study.runs import items
from annotate.study.storage.bulk import query
from annotate.study.storage.database import run

ON_PAIRS = ("judge", "recognition")

_SHARED = ["prompt_id", "outcome", "pair_id", "swapped", "repeat"]
_JUDGED = """
SELECT judge AS name, run, count(winner) AS ok, count(*) - count(winner) AS failed
FROM judgment GROUP BY judge, run"""
_RUNS = """
SELECT run.id, name, key AS run, kind, provider, model, revision, decoding, rubric_version, rubric,
       cost, ok, failed, flying
FROM run JOIN (
    SELECT run_id, count(CASE WHEN outcome = 'ok' THEN 1 END) AS ok, count(owner) AS flying,
           count(CASE WHEN outcome != 'ok' THEN 1 END) AS failed
    FROM task GROUP BY run_id) AS tasks ON run_id = run.id ORDER BY run.id DESC"""


def runs(db: Connection) -> pd.DataFrame:
    """Every run that made a call, the latest first, and then those that were imported."""
    made = query(db, _RUNS)
    judged = query(db, _JUDGED).assign(kind="judge")
    return pd.concat([made, judged]).drop_duplicates(["name", "run"]).reset_index(drop=True)


def totals(db: Connection, run_id: int) -> pd.DataFrame:
    """A run's attempts by outcome, each with one of the reasons given."""
    return query(
        db,
        """SELECT outcome, count(*) AS attempts, sum(input_tokens) AS input_tokens,
                  sum(output_tokens) AS output_tokens, avg(seconds) AS seconds,
                  max(detail) AS detail
           FROM attempt WHERE run_id = :run GROUP BY outcome ORDER BY count(*) DESC""",
        run=run_id,
    )


def served(db: Connection, run_id: int) -> list[str]:
    sql = """SELECT DISTINCT served_model, fingerprint FROM attempt
             WHERE run_id = :run AND served_model IS NOT NULL"""
    return sorted(" ".join(filter(None, row)) for row in run(db, sql, run=run_id))


def calls(db: Connection, about: dict[Any, Any], *, failures: bool, prompt: str) -> pd.DataFrame:
    """The calls of one of `runs`, on prompts whose id has `prompt` in it.

    Those about a pair have its `pair_id`, and a judge's have the verdict.
    """
    imported = pd.isna(about["id"])
    found = _verdicts(db, about) if imported else _tasks(db, about)
    if about["kind"] == "judge" and not imported:
        found = found.merge(_verdicts(db, about).drop(columns=_SHARED), how="left", on="item")
    found = found[found["prompt_id"].str.contains(prompt, case=False, regex=False)]
    return found[found["outcome"] != "ok"] if failures else found


def _verdicts(db: Connection, about: dict[Any, Any]) -> pd.DataFrame:
    return query(
        db,
        f"""SELECT {items.OF_JUDGMENT} AS item, prompt.key AS prompt_id, pair_id, swapped, repeat,
                   coalesce(failure, 'ok') AS outcome, winner, score_a, score_b, reason
            FROM judgment JOIN pair ON pair.id = pair_id JOIN response ON response.id = first_id
            JOIN prompt ON prompt.id = prompt_id WHERE judge = :name AND run = :run""",
        name=about["name"],
        run=about["run"],
    ).astype({"item": int} | dict.fromkeys(("prompt_id", "winner", "reason"), "str"))


def _tasks(db: Connection, about: dict[Any, Any]) -> pd.DataFrame:
    subject = f"item / {2 * items.MOST_REPEATS}"
    if about["kind"] in ON_PAIRS:
        joins = f"""JOIN pair ON pair.id = {subject} JOIN response ON response.id = first_id
                    JOIN prompt ON prompt.id = prompt_id"""
    elif about["kind"] in ("generate", "length", "echo"):
        joins = f"JOIN prompt ON prompt.id = {subject}"
    else:
        joins = f"JOIN response ON response.id = {subject} JOIN prompt ON prompt.id = prompt_id"
    return query(
        db,
        f"""SELECT item, prompt.key AS prompt_id, coalesce(outcome, 'open') AS outcome,
                   {subject if about["kind"] in ON_PAIRS else "NULL"} AS pair_id,
                   item % 2 AS swapped, item / 2 % {items.MOST_REPEATS} AS repeat
            FROM task {joins} WHERE run_id = :run""",
        run=int(about["id"]),
    ).astype({"item": int, "prompt_id": "str"})


def attempts_at(db: Connection, run_id: int, item: int) -> list[dict[str, Any]]:
    sql = "SELECT * FROM attempt WHERE run_id = :run AND item = :item ORDER BY id"
    found = [row._asdict() for row in run(db, sql, run=run_id, item=item)]
    return [row | {"criteria": json.loads(row["criteria"] or "{}")} for row in found]


def attempts(db: Connection) -> pd.DataFrame:
    """Every attempt. One about a pair names its models in the order shown."""
    found = query(
        db,
        f"""SELECT name, kind AS work, key AS run, item / {2 * items.MOST_REPEATS} AS subject,
                   item % 2 AS swapped, item / 2 % {items.MOST_REPEATS} AS repeat, attempt.time,
                   seconds, outcome, detail, status, served_model, fingerprint, input_tokens,
                   output_tokens, attempt.cost, criteria, url, request, reply
            FROM attempt JOIN run ON run.id = run_id ORDER BY attempt.id""",
    ).astype(dict.fromkeys(("status", "input_tokens", "output_tokens"), "Int64"))
    on_pairs = found[found["work"].isin(ON_PAIRS)]
    named = frames.on_sides(frames.pairs(db), on_pairs["subject"], on_pairs["swapped"] == 1)
    rest = found.drop(columns=["subject", "swapped"]).assign(time=frames.times(found["time"]))
    return pd.concat([rest.iloc[:, :3], named, rest.iloc[:, 3:]], axis="columns")
