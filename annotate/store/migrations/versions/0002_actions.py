"""Actions that can be undone, texts apart from names, and room for more kinds of study.

Every table is made anew and keeps its rows' ids. A text takes the id of its prompt or response.
"""

import hashlib
import io
import os
import re
from collections import defaultdict
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import sqlalchemy as sa
from alembic import op
lazy import numpy as np

revision = "0002"
down_revision = "0001"

INT, BIG, REAL, BOOL = sa.Integer, sa.BigInteger, sa.Float, sa.Boolean
TEXT, BYTES = sa.String, sa.LargeBinary

_UNCHANGED = ("identity", "crowd", "person", "link", "assignment", "label", "skip", "gold", "tag")
_UNCHANGED_RUNS = ("task", "attempt", "derivation", "recognition", "reference")
_OF_PEOPLE = "('ruling', 'practice waived', 'erased')"
_OF_PAIRS = "('gold', 'names shown', 'adjudication asked for')"
_TIED = """CASE WHEN a.sha256 IS NOT NULL AND b.sha256 IS NOT NULL AND prompt.text IS NOT NULL
           THEN {} END"""

# For each table, its columns and the rows that fill them.
_FILLED = {
    "model": (
        "id, name",
        """SELECT row_number() OVER (ORDER BY name), name FROM (
               SELECT name FROM old_model UNION SELECT model FROM old_response
               UNION SELECT judge FROM old_judgment UNION SELECT name FROM old_run
               UNION SELECT judge FROM old_logprob) AS names""",
    ),
    "declaration": (
        "model_id, family, lineage, revision, decoding",
        "SELECT id, family, lineage, revision, decoding FROM old_model JOIN model USING (name)",
    ),
    "prompt": ("id, key", "SELECT id, key FROM old_prompt"),
    "prompt_text": (
        "id, prompt_id, text",
        "SELECT id, id, text FROM old_prompt WHERE text IS NOT NULL",
    ),
    "response": (
        "id, prompt_id, model_id, variant",
        """SELECT old.id, prompt_id, model.id, variant
           FROM old_response old JOIN model ON model.name = old.model""",
    ),
    "response_text": (
        "id, response_id, words, sha256, masked, text",
        """SELECT id, id, coalesce(words, 0), sha256, masked, text FROM old_response
           WHERE text IS NOT NULL""",
    ),
    "assessment": (
        "response_id, name, value",
        """SELECT id, 'words', words FROM old_response WHERE words IS NOT NULL AND text IS NULL
           UNION ALL SELECT id, 'correct', CAST(correct AS INTEGER) FROM old_response
           WHERE correct IS NOT NULL""",
    ),
    "listing": (
        "first_id, second_id",
        """SELECT first_id, second_id FROM old_pair WHERE listed AND first_id < second_id
           UNION ALL
           SELECT second_id, first_id FROM old_pair WHERE listed AND first_id > second_id""",
    ),
    "pair": (
        "id, first_id, second_id, disputed, prompt_text_id, first_text_id, second_text_id",
        f"""SELECT old.id, first_id, second_id, disputed, {_TIED.format("prompt.id")},
                   {_TIED.format("a.id")}, {_TIED.format("b.id")}
            FROM old_pair old JOIN response ON response.id = first_id
            LEFT JOIN prompt_text prompt ON prompt.id = response.prompt_id
            LEFT JOIN response_text a ON a.id = first_id
            LEFT JOIN response_text b ON b.id = second_id""",
    ),
    "demand": (
        "pair_id, purpose, wanted, rank",
        "SELECT id, purpose, wanted, rank FROM old_pair WHERE wanted > 0",
    ),
    "run": (
        "id, model_id, key, kind, time, provider, model, revision, decoding, rubric_version, "
        "cost, rubric",
        """SELECT old.id, model.id, key, kind, time, provider, old.model, revision, decoding,
                  rubric_version, cost, rubric FROM old_run old JOIN model USING (name)""",
    ),
    "judgment": (
        "id, pair_id, judge_id, run, run_id, swapped, order_known, repeat, winner, failure, "
        "score_a, score_b, reason, simulated",
        """SELECT old.id, pair_id, model.id, old.run, run.id, swapped, order_known, repeat, winner,
                  failure, score_a, score_b, reason, simulated
           FROM old_judgment old JOIN model ON model.name = old.judge
           LEFT JOIN run ON run.model_id = model.id AND run.key = old.run""",
    ),
    "logprob": (
        "id, judge_id, run_id, response_id, logprob",
        """SELECT old.id, model.id, run_id, response_id, logprob
           FROM old_logprob old JOIN model ON model.name = old.judge""",
    ),
    "decision": (
        "id, time, lead_id, kind, subject, person_id, pair_id, value, reason",
        f"""SELECT old.id, time, lead_id, kind,
                   CASE WHEN person.id IS NULL AND kind NOT IN {_OF_PAIRS} THEN subject END,
                   person.id, CASE WHEN kind IN {_OF_PAIRS} THEN CAST(subject AS INTEGER) END,
                   value, reason
            FROM old_decision old LEFT JOIN person ON name = subject AND kind IN {_OF_PEOPLE}""",
    ),
}


def upgrade() -> None:
    db, old, new = op.get_bind(), sa.MetaData(), _tables()
    old.reflect(db, only=lambda name, _: name != "alembic_version")
    for table in old.sorted_tables:
        op.execute(f'CREATE TABLE old_{table.name} AS SELECT * FROM "{table.name}"')
    old.drop_all(db)
    new.create_all(db)
    start = {"id": 0, "time": 0, "kind": "", "summary": "", "published": True, "stands": True}
    db.execute(new.tables["action"].insert(), start)
    for table in new.sorted_tables:
        if table.name in _FILLED:
            op.execute('INSERT INTO "{}" ({}) {}'.format(table.name, *_FILLED[table.name]))
        elif table.name in (*_UNCHANGED, *_UNCHANGED_RUNS):
            columns = ", ".join(f'"{column.name}"' for column in old.tables[table.name].c)
            op.execute(
                f'INSERT INTO "{table.name}" ({columns}) SELECT {columns} FROM old_{table.name}'
            )
        if db.dialect.name == "postgresql":
            op.execute(f'ANALYZE "{table.name}"')
    _draws(db, new)
    _sources(db, new)
    for table in old.sorted_tables:
        op.drop_table(f"old_{table.name}")
    for table in new.sorted_tables:
        if db.dialect.name == "postgresql" and (key := table.autoincrement_column) is not None:
            counter = sa.func.pg_get_serial_sequence(f'"{table.name}"', key.name)
            db.execute(sa.select(sa.func.setval(counter, sa.func.max(key))))


def _draws(db: sa.Connection, new: sa.MetaData) -> None:
    """Each draw becomes an action, and so do all the picks together."""
    draws = db.execute(sa.text("SELECT * FROM old_draw ORDER BY id")).all()
    ids, chances = {draw.id: n for n, draw in enumerate(draws, 1)}, _chances(db)
    for draw in draws:
        summary = f"{draw.pairs:,} pairs for {draw.labels:,} labels"
        _add_action(db, new, ids[draw.id], draw.time, "sample", summary)
        row = {name: getattr(draw, name) for name in ("seed", "pairs", "labels", "tags")}
        packed = _packed(db, ids[draw.id], chances[ids[draw.id]])
        db.execute(
            new.tables["draw"].insert(), row | {"action_id": ids[draw.id], "chances": packed}
        )
    tags = {draw.id: draw.tags.partition(", ")[0] for draw in draws}
    requests = []
    for pair in db.execute(sa.text("SELECT * FROM old_pair WHERE planned + picked > 0")).all():
        row = {"pair_id": pair.id, "rank": pair.rank, "tags": ""}
        if pair.planned:
            found = re.search(f", {re.escape(tags[pair.draw_id])}=.*", pair.stratum, re.S)
            row["tags"] = found[0] if found and tags[pair.draw_id] else ""
            row |= {"action_id": ids[pair.draw_id], "purpose": "sample", "labels": pair.planned}
        else:
            row |= {"action_id": len(draws) + 1, "purpose": "picked", "labels": pair.picked}
        requests.append(row)
    if picked := sum(row["purpose"] == "picked" for row in requests):
        last = db.scalar(sa.text("SELECT max(time) FROM old_decision WHERE kind = 'picked'"))
        _add_action(db, new, len(draws) + 1, last or 0, "pick", f"{picked:,} contested pairs")
    if requests:
        db.execute(new.tables["request"].insert(), requests)


def _add_action(
    db: sa.Connection, new: sa.MetaData, action: int, time: float, kind: str, summary: str
) -> None:
    row = {"id": action, "time": time, "kind": kind, "summary": summary}
    db.execute(new.tables["action"].insert(), row | {"published": True, "stands": True})


def _chances(db: sa.Connection) -> dict[int, dict[int, float]]:
    """By draw and pair, the chance of being drawn if still free. Stored was that of being drawn."""
    found: dict[int, dict[int, float]] = defaultdict(dict)
    sql = "SELECT first_id, second_id, chances FROM old_pair WHERE chances != ''"
    for first, second, written in db.execute(sa.text(sql)):
        free = 1.0
        for draw, chance in enumerate(map(float, written.split()), 1):
            found[draw][min(first, second) << 32 | max(first, second)] = (
                chance / free if free > 0 else 1
            )
            free -= chance
    return found


def _packed(db: sa.Connection, action: int, chances: dict[int, float]) -> bytes:
    file, none = io.BytesIO(), np.array([], np.int64)
    np.savez_compressed(
        file,
        standing=np.arange(1, action),
        prompts=np.array(db.scalars(sa.text("SELECT id FROM prompt_text")).all(), np.int64),
        answers=none,
        groups=none,
        strata=none,
        stratum_chances=np.array([]),
        pairs=np.array(list(chances), np.int64),
        pair_chances=np.array(list(chances.values()), float),
    )
    return file.getvalue()


def _sources(db: sa.Connection, new: sa.MetaData) -> None:
    """Only a file's name is kept, and not its folder."""
    for source in db.execute(sa.text("SELECT * FROM old_source ORDER BY id")).all():
        file, mark, sheet = source.name.partition(", sheet ")
        hashed = hashlib.sha256(os.fsencode(file)).hexdigest() if Path(file).is_absolute() else ""
        row = {"sha256": source.sha256[:64], "time": source.time, "path_sha256": hashed}
        row["name"] = f"{PureWindowsPath(file).name}{mark}{sheet}"
        db.execute(new.tables["source"].insert(), row)


def _column(name: str, kind: Any, *target: str, **options: Any) -> sa.Column[Any]:
    options.setdefault("nullable", False)
    return sa.Column(name, kind, *map(sa.ForeignKey, target), **options)


_id = partial(_column, "id", INT, primary_key=True)


def _action() -> sa.Column[Any]:
    return _column("action_id", INT, "action.id", server_default=sa.text("0"))


def _tables() -> sa.MetaData:
    metadata = sa.MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )

    def table(name: str, *parts: Any, **options: Any) -> None:
        sa.Table(name, metadata, *parts, **options)

    made_here = sa.text("run_id IS NOT NULL")
    table(
        "attachment",
        _column("sha256", TEXT, primary_key=True),
        _column("media_type", TEXT),
        _column("content", BYTES),
    )
    table(
        "crowd",
        _id(),
        _column("sha256", TEXT, unique=True),
        _column("consent", TEXT),
        _column("code", TEXT),
        _column("most_people", INT),
        _column("most_labels", INT),
        _column("revoked", BOOL, server_default=sa.text("FALSE")),
    )
    table(
        "identity",
        _column("id", TEXT, primary_key=True),
        _column("reviewed", TEXT, nullable=True),
        _column("settings", BYTES, nullable=True),
    )
    table("model", _id(autoincrement=False), _column("name", TEXT, index=True))
    table(
        "person",
        _id(),
        _column("name", TEXT, index=True),
        _column("simulated", BOOL, server_default=sa.text("FALSE")),
        _column("excluded", BOOL, server_default=sa.text("FALSE")),
        _column("crowd_id", INT, "crowd.id", nullable=True),
        _column("consented", REAL, nullable=True),
    )
    table(
        "run",
        _id(),
        _column("model_id", INT, "model.id"),
        _column("key", TEXT),
        _column("alias", TEXT, nullable=True),
        _column("kind", TEXT),
        _column("time", REAL),
        _column("provider", TEXT),
        _column("model", TEXT),
        _column("revision", TEXT, nullable=True),
        _column("decoding", TEXT),
        _column("rubric_version", INT, nullable=True),
        _column("cost", REAL, server_default=sa.text("0")),
        _column("state", TEXT, nullable=True),
        _column("plan", TEXT, nullable=True),
        _column("rubric", TEXT),
        sa.UniqueConstraint("model_id", "key"),
    )
    table(
        "action",
        _id(autoincrement=False),
        _column("time", REAL),
        _column("kind", TEXT),
        _column("summary", TEXT),
        _column("lead_id", INT, "person.id", nullable=True),
        _column("target_id", INT, "action.id", nullable=True),
        _column("published", BOOL, server_default=sa.text("FALSE")),
        _column("stands", BOOL, server_default=sa.text("FALSE")),
        _column("queued", BOOL, server_default=sa.text("TRUE")),
    )
    table(
        "attempt",
        _id(),
        _column("run_id", INT, "run.id"),
        _column("item", BIG),
        _column("time", REAL),
        _column("seconds", REAL),
        _column("outcome", TEXT),
        _column("status", INT, nullable=True),
        _column("served_model", TEXT, nullable=True),
        _column("fingerprint", TEXT, nullable=True),
        _column("input_tokens", INT, nullable=True),
        _column("output_tokens", INT, nullable=True),
        _column("cost", REAL, nullable=True),
        _column("detail", TEXT, nullable=True),
        _column("criteria", TEXT, nullable=True),
        _column("url", TEXT),
        _column("request", TEXT),
        _column("reply", TEXT, nullable=True),
        sa.Index(None, "run_id", "item"),
    )
    table(
        "erasure", _column("sha256", TEXT, primary_key=True), _column("person_id", INT, "person.id")
    )
    table(
        "link",
        _column("sha256", TEXT, primary_key=True),
        _column("person_id", INT, "person.id", index=True),
        _column("lead", BOOL),
        _column("revoked", BOOL, server_default=sa.text("FALSE")),
    )
    table(
        "membership",
        _column("person_id", INT, "person.id", primary_key=True),
        _column("group_name", TEXT, primary_key=True),
    )
    table(
        "task",
        _column("run_id", INT, "run.id", primary_key=True),
        _column("item", BIG, primary_key=True),
        _column("outcome", TEXT, nullable=True),
        _column("owner", TEXT, nullable=True, index=True),
        _column("expires", REAL),
        _column("reserved", REAL),
    )
    table(
        "declaration",
        _id(),
        _action(),
        _column("model_id", INT, "model.id", index=True),
        _column("family", TEXT, nullable=True),
        _column("lineage", TEXT, nullable=True),
        _column("revision", TEXT, nullable=True),
        _column("decoding", TEXT, nullable=True),
    )
    table(
        "draw",
        _column("action_id", INT, "action.id", primary_key=True),
        _column("seed", INT),
        _column("pairs", INT),
        _column("labels", INT),
        _column("tags", TEXT),
        _column("chances", BYTES),
    )
    table("prompt", _id(autoincrement=False), _action(), _column("key", TEXT, unique=True))
    table(
        "renaming",
        _id(),
        _action(),
        _column("kind", TEXT),
        _column("row_id", INT, nullable=True),
        _column("old", TEXT),
        _column("new", TEXT),
    )
    table(
        "reuse",
        _column("table_name", TEXT, primary_key=True),
        _column("row_id", INT, primary_key=True),
        _column("action_id", INT, "action.id", primary_key=True),
        sqlite_with_rowid=False,
    )
    table(
        "source",
        _id(),
        _action(),
        _column("sha256", TEXT),
        _column("name", TEXT),
        _column("path_sha256", TEXT, nullable=True),
        _column("time", REAL),
    )
    table(
        "prompt_text",
        _id(autoincrement=False),
        _action(),
        _column("prompt_id", INT, "prompt.id"),
        _column("messages", TEXT, nullable=True),
        _column("text", TEXT),
        sa.UniqueConstraint("prompt_id", "action_id"),
    )
    table(
        "reference",
        _id(),
        _action(),
        _column("prompt_id", INT, "prompt.id", index=True),
        _column("time", REAL),
        _column("verifier", TEXT),
        _column("tolerance", REAL),
        _column("reference", TEXT),
    )
    table(
        "response",
        _id(autoincrement=False),
        _action(),
        _column("prompt_id", INT, "prompt.id"),
        _column("model_id", INT, "model.id"),
        _column("variant", TEXT, server_default=""),
        _column("rollout", TEXT, server_default=""),
        sa.UniqueConstraint("prompt_id", "model_id", "variant", "rollout"),
    )
    table(
        "tag",
        _id(),
        _action(),
        _column("prompt_id", INT, "prompt.id"),
        _column("name", TEXT),
        _column("value", TEXT),
    )
    table(
        "derivation",
        _id(),
        _column("response_id", INT, "response.id", unique=True),
        _column("source_id", INT, "response.id", nullable=True),
        _column("run_id", INT, "run.id", nullable=True),
    )
    table(
        "listing",
        _id(),
        _action(),
        _column("first_id", INT, "response.id"),
        _column("second_id", INT, "response.id"),
    )
    table(
        "logprob",
        _id(),
        _action(),
        _column("judge_id", INT, "model.id"),
        _column("run_id", INT, "run.id", nullable=True),
        _column("response_id", INT, "response.id"),
        _column("logprob", REAL),
    )
    table(
        "response_text",
        _id(autoincrement=False),
        _action(),
        _column("response_id", INT, "response.id"),
        _column("words", INT),
        _column("sha256", TEXT),
        _column("masked", TEXT, nullable=True),
        _column("messages", TEXT, nullable=True),
        _column("text", TEXT),
        sa.UniqueConstraint("response_id", "action_id"),
    )
    table(
        "score",
        _id(),
        _action(),
        _column("response_id", INT, "response.id"),
        _column("judge_id", INT, "model.id"),
        _column("run", TEXT),
        _column("criterion", TEXT, server_default="overall"),
        _column("score", REAL),
    )
    table(
        "assessment",
        _id(),
        _action(),
        _column("response_id", INT, "response.id", index=True),
        _column("text_id", INT, "response_text.id", nullable=True),
        _column("name", TEXT),
        _column("value", INT, nullable=True),
    )
    table(
        "pair",
        _id(autoincrement=False),
        _column("first_id", INT, "response.id"),
        _column("second_id", INT, "response.id"),
        _column("prompt_text_id", INT, "prompt_text.id", nullable=True),
        _column("first_text_id", INT, "response_text.id", nullable=True),
        _column("second_text_id", INT, "response_text.id", nullable=True),
        _column("disputed", TEXT, nullable=True, index=True),
    )
    table(
        "assignment",
        _column("id", TEXT, primary_key=True),
        _column("person_id", INT, "person.id"),
        _column("pair_id", INT, "pair.id"),
        _column("purpose", TEXT),
        _column("swapped", BOOL),
        _column("matchup", TEXT),
        _column("lean", INT),
        _column("position", INT),
        _column("expires", REAL, nullable=True, index=True),
        _column("answered", BOOL, server_default=sa.text("FALSE")),
        sa.UniqueConstraint("person_id", "pair_id", "purpose"),
        sa.Index(None, "pair_id", "expires"),
        sa.Index(None, "person_id", "expires"),
        sa.Index(None, "person_id", "matchup"),
    )
    table(
        "decision",
        _id(),
        _action(),
        _column("time", REAL),
        _column("lead_id", INT, "person.id", nullable=True),
        _column("kind", TEXT, index=True),
        _column("subject", TEXT, nullable=True),
        _column("person_id", INT, "person.id", nullable=True),
        _column("pair_id", INT, "pair.id", nullable=True),
        _column("value", TEXT),
        _column("reason", TEXT, nullable=True),
    )
    table(
        "demand",
        _column("pair_id", INT, "pair.id", primary_key=True),
        _column("purpose", TEXT),
        _column("wanted", INT),
        _column("rank", REAL),
        sa.Index(None, "rank", "wanted"),
    )
    table(
        "gold",
        _id(),
        _action(),
        _column("pair_id", INT, "pair.id", index=True),
        _column("criterion", TEXT, server_default="overall"),
        _column("purpose", TEXT, nullable=True),
        _column("expected", TEXT, nullable=True),
        _column("explanation", TEXT, nullable=True),
    )
    table(
        "judgment",
        _id(),
        _action(),
        _column("pair_id", INT, "pair.id"),
        _column("judge_id", INT, "model.id"),
        _column("run", TEXT),
        _column("run_id", INT, "run.id", nullable=True),
        _column("criterion", TEXT, server_default="overall"),
        _column("swapped", BOOL),
        _column("order_known", BOOL, server_default=sa.text("TRUE")),
        _column("repeat", INT),
        _column("winner", TEXT, nullable=True),
        _column("both_bad", BOOL, server_default=sa.text("FALSE")),
        _column("grade", TEXT, nullable=True),
        _column("failure", TEXT, nullable=True),
        _column("score_a", REAL, nullable=True),
        _column("score_b", REAL, nullable=True),
        _column("reason", TEXT, nullable=True),
        _column("simulated", BOOL, server_default=sa.text("FALSE")),
        sa.Index(
            "ix_judgment_call",
            "run_id",
            "pair_id",
            "swapped",
            "repeat",
            "criterion",
            unique=True,
            sqlite_where=made_here,
            postgresql_where=made_here,
        ),
    )
    table(
        "recognition",
        _column("run_id", INT, "run.id", primary_key=True),
        _column("pair_id", INT, "pair.id", primary_key=True),
        _column("swapped", BOOL, primary_key=True),
        _column("winner", TEXT, nullable=True),
    )
    table(
        "request",
        _column("pair_id", INT, "pair.id", primary_key=True),
        _column("action_id", INT, "action.id", primary_key=True),
        _column("purpose", TEXT),
        _column("labels", INT),
        _column("rank", REAL),
        _column("tags", TEXT, server_default=""),
        sqlite_with_rowid=False,
    )
    table(
        "label",
        _id(),
        _action(),
        _column("key", TEXT, unique=True),
        _column("pair_id", INT, "pair.id", index=True),
        _column("person_id", INT, "person.id", nullable=True, index=True),
        _column("assignment_id", TEXT, "assignment.id", nullable=True, index=True),
        _column("purpose", TEXT),
        _column("criterion", TEXT, server_default="overall"),
        _column("swapped", BOOL),
        _column("order_known", BOOL, server_default=sa.text("TRUE")),
        _column("winner", TEXT),
        _column("both_bad", BOOL, server_default=sa.text("FALSE")),
        _column("grade", TEXT, nullable=True),
        _column("confidence", INT, nullable=True),
        _column("seconds", REAL, nullable=True),
        _column("note", TEXT, nullable=True),
        _column("time", REAL, nullable=True),
        _column("probability", REAL, nullable=True),
        _column("expected", TEXT, nullable=True),
        sa.CheckConstraint("confidence BETWEEN 1 AND 5", name="ck_label_confidence"),
        sa.CheckConstraint("winner IN ('a', 'b', 'tie', 'discard')", name="ck_label_winner"),
    )
    table(
        "skip",
        _id(),
        _action(),
        _column("key", TEXT, unique=True),
        _column("assignment_id", TEXT, "assignment.id", index=True),
        _column("flagged", BOOL),
        _column("reason", TEXT),
        _column("time", REAL),
    )
    return metadata
