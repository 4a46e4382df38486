"""Store checked tables in a study: all of them, or nothing."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from annotate.errors import PairjuryError
from annotate.formats.combining import told_apart
from annotate.formats.names import TEXTS
from annotate.formats.reading import CHECKS, Table, about
from annotate.study.importing import catalogue, gold, judgments, labels, models, texts, workbooks
from annotate.study.importing.counts import Counts, Masked
from annotate.study.importing.labels import Repeats
from annotate.study.settings import Settings
from annotate.study.storage import sources
from annotate.study.storage.database import run
from annotate.study.study import Study

Ready = Mapping[tuple[str, str], models.Masks]


@dataclass(frozen=True)
class Imported:
    """What became of one file's rows."""

    file: str
    table: str
    format: str
    new: int
    present: int
    replaced: int
    older: int
    tags: list[str]
    notes: list[str]
    masked: list[Masked]


def store(
    study: Study, found: Sequence[Table], *, repeats: Repeats | None = None, dry_run: bool = False
) -> list[Imported]:
    """`repeats` says what anonymous votes are that equal stored ones, in a file not seen before."""
    ordered = sorted(told_apart(found), key=lambda table: list(CHECKS).index(table.kind))
    # Labels wait while the transaction is open, so all that can be is done before it.
    with study.database.read() as db:
        before = models.families(db)
        families = before.copy()
        for table in (table for table in ordered if table.kind == "models"):
            families |= dict(table.rows[["model", "family"]].dropna().to_numpy().tolist())
        ready = {new: models.masks(db, *new) for new in families.items() - before.items()}
    ordered = [_prepared(table, families, dry_run) for table in ordered]
    with study.database.write() as db:
        if models.families(db) != before:
            raise PairjuryError("A model's family changed during the import. Import again.")
        report = [_store(db, study.settings, table, repeats, ready) for table in ordered]
        if dry_run:
            db.rollback()
    return report


def _prepared(table: Table, families: Mapping[str, str], dry_run: bool) -> Table:
    if table.kind in ("models", "prompts", "workbook"):
        return table
    rows = texts.prepared(table.rows, families)
    if dry_run:  # the hashes settle all that it reports
        rows = rows.assign(**{name: "" for name in TEXTS if name in rows})
    return replace(table, rows=rows)


def _store(
    db: Connection, settings: Settings, table: Table, repeats: Repeats | None, ready: Ready
) -> Imported:
    seen = run(db, "SELECT 1 FROM source WHERE sha256 = :hash", hash=table.sha256).scalar()
    if seen and table.kind in ("labels", "judgments"):
        counts = Counts(present=len(table.rows))
    elif table.kind == "models":
        counts = models.store(db, table.rows, ready=ready)
    else:
        with about(table.name):
            counts = _store_rows(db, settings, table, repeats)
    sources.record(db, table.source, table.sha256)
    if seen and counts.replaced:  # an earlier file has put something back, and results must notice
        sql = "UPDATE source SET time = :now WHERE sha256 = :hash"
        run(db, sql, now=time.time(), hash=table.sha256)
    return Imported(
        table.name,
        table.kind,
        table.format,
        counts.new,
        counts.present,
        counts.replaced,
        counts.older,
        list(table.tags.columns),
        table.notes + counts.notes,
        counts.masked,
    )


def _store_rows(
    db: Connection, settings: Settings, table: Table, repeats: Repeats | None
) -> Counts:
    if table.kind == "workbook":
        return workbooks.store(db, settings, table.rows, table.sha256)
    if table.kind == "prompts":
        known = run(db, "SELECT count(text) FROM prompt").scalar_one()
    rows = catalogue.with_prompts(db, table.rows)
    counts = catalogue.store_tags(db, rows, list(table.tags.columns))
    if table.kind == "prompts":
        new = run(db, "SELECT count(text) FROM prompt").scalar_one() - known
        return counts + Counts(new, len(rows) - new)
    if table.kind == "responses":
        return counts + catalogue.store_responses(db, rows)[1]
    rows, pairs = catalogue.with_pairs(db, rows, listed=table.kind == "pairs")
    if table.kind == "pairs":
        return counts + pairs
    counts.masked = pairs.masked
    if table.kind == "gold":
        return counts + gold.store(db, settings, rows)
    if table.kind == "judgments":
        return counts + judgments.store(db, rows)
    return counts + labels.store(db, settings, rows, table.sha256, repeats)
