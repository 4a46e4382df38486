"""Store checked tables in a study: all of them, or nothing.

The whole import is planned in memory, so a dry run or a refusal writes nothing.
"""

import time
from collections.abc import Sequence
from dataclasses import asdict, replace

import pandas as pd

from analysis import columns
from analysis.wording import listed
from annotate.formats import identities, outputs
from annotate.formats.combining import told_apart
from annotate.formats.reading import CHECKS, Table
from annotate.model.errors import about
from annotate.model.results import Counts
from annotate.model.settings import Settings
from annotate.model.vocabulary import ActionKind, Named
from annotate.services import erasing, publishing, texts
from annotate.services.importing import gold, workbooks
from annotate.services.importing.catalogue import Catalogue
from annotate.services.importing.judgments import Judgments
from annotate.services.importing.labels import Labels, Repeats
from annotate.store import models, names, people, sources
from annotate.store.database import Store, Transaction
from annotate.store.staging import Changes
from annotate.store.tables import Source


def run(
    store: Store,
    settings: Settings,
    found: Sequence[Table],
    *,
    repeats: Repeats | None = None,
    dry_run: bool = False,
) -> pd.DataFrame:
    """A row for each table, with what became of its rows.

    `repeats` says what anonymous votes are that equal stored ones, in a file not seen before.
    """
    ordered = sorted(told_apart(found), key=lambda table: list(CHECKS).index(table.kind))
    with store.work_lock():
        with store.read() as db:
            plan = _Plan(db, repeats)
            ordered = plan.with_known_names(ordered)
            report = [plan.add(table) for table in ordered]
        if plan.needed and not dry_run:
            summary = listed(table.file_name for table in ordered)
            publishing.publish(store, settings, plan.changes, ActionKind.IMPORT, summary)
    return pd.DataFrame(report)


def record(changes: Changes, table: Table) -> None:
    """Put the file among the study's sources."""
    row = dict(zip(("name", "sha256", "path_sha256"), _source(table), strict=True))
    changes.add(Source, pd.DataFrame([row | {"time": time.time()}]))


def _source(table: Table) -> tuple[str, str, str]:
    return table.file_name, table.sha256, outputs.path_hash(table.path) or ""


class _Plan:
    def __init__(self, db: Transaction, repeats: Repeats | None) -> None:
        self._db, self.changes, self.needed = db, Changes(db), False
        self._catalogue = Catalogue(db, self.changes)
        self._labels = Labels(db, self.changes, repeats)
        self._judgments = Judgments(db, self.changes)
        self._gold = gold.Keys(db, self.changes)
        self._workbooks = workbooks.Answers(db, self.changes)
        stored = sources.standing(db).fillna("")
        self._sources = set(stored.itertuples(index=False, name=None))

    def with_known_names(self, found: Sequence[Table]) -> list[Table]:
        db = self._db
        families = set(models.families(db).values())
        former = names.former(db, Named.FAMILY)
        known = identities.Known(
            models.names(db),
            people.names(db),
            self._catalogue.prompt_texts,
            names.former(db, Named.MODEL),
            names.former(db, Named.ANNOTATOR),
            {old: new for old, new in former.items() if old not in families},
        )
        return identities.unified(erasing.without_erased(db, found), known)

    def add(self, table: Table) -> dict[str, object]:
        seen = any(table.sha256 == sha256 for _, sha256, _ in self._sources)
        if seen and table.kind in ("labels", "judgments"):
            counts = Counts(present=len(table.rows))
        else:
            with about(table.name):
                counts = self._rows(table)
        if _source(table) not in self._sources or counts.new or counts.replaced or counts.notes:
            record(self.changes, table)
            self._sources.add(_source(table))
            self.needed = True
        about_file = {"file": table.name, "table": table.kind, "format": table.format}
        found = asdict(replace(counts, notes=table.notes + counts.notes))
        notes = {name: found.pop(name) for name in ("notes", "masked")}
        return about_file | found | {"tags": list(table.tags.columns)} | notes

    def _rows(self, table: Table) -> Counts:
        catalogue = self._catalogue
        if table.kind == "models":
            return catalogue.models.add(table.rows)
        if table.kind == "workbook":
            return self._workbooks.add(table.rows, table.sha256)
        if table.kind == "tags":
            keys = table.rows["prompt_id"]
            unknown = ~keys.isin(catalogue.prompt_texts.index)
            columns.refuse(keys, unknown, "the study has no such prompt. Import its answers first.")
        rows, new_prompts = catalogue.with_prompts(table.rows)
        counts = catalogue.add_tags(rows, list(table.tags.columns))
        if table.kind == "tags":
            return counts
        counts = Counts(notes=counts.notes)
        if table.kind == "prompts":
            return counts + Counts(new_prompts, len(rows) - new_prompts)
        rows = texts.prepared(rows, catalogue.models.families)
        if table.kind == "responses":
            return counts + catalogue.add_responses(rows)[1]
        rows, answers = catalogue.with_ends(rows)
        counts.masked = answers.masked
        if table.kind == "pairs":
            return counts + catalogue.add_listings(rows)
        if table.kind == "gold":
            return counts + self._gold.add(rows, catalogue)
        rows = catalogue.with_pairs(rows)
        if table.kind == "judgments":
            return counts + self._judgments.add(rows, catalogue.models.ids(rows["judge"]))
        return counts + self._labels.add(rows, table.sha256)
