"""Jobs whose replies become answers in the study, each with where it came from."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from sqlalchemy import Connection, Row

from analysis import tables
from annotate.errors import PairjuryError
from annotate.formats.reading import about
from annotate.study import blinding
from annotate.study.importing import catalogue, models
from annotate.study.importing.texts import masked_text
from annotate.study.runs import inputs, items, jobs, scope, verifying
from annotate.study.runs.items import Item, Items
from annotate.study.runs.jobs import Job, Replies, Run, Stage
from annotate.study.runs.schema import Derivation
from annotate.study.storage.database import add, run
from judging import writing
from judging.calls import Call
from judging.endpoints import Endpoint

USUAL_WORDS = 300
PROMPTS = "SELECT id, text AS prompt FROM prompt WHERE id IN :ids"

Subject = Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class Place:
    """Where a new answer goes. `source_id` is the answer that it was made from."""

    prompt_id: int
    model: str
    variant: str
    source_id: int | None = None


def job(
    opened: Run,
    wanted: Items,
    sql: str,
    call: Callable[[Item, Subject], Call],
    place: Callable[[Item, Subject], Place],
    words: Callable[[Item], int],
) -> Job:
    """`sql` fetches the items' subjects."""

    def calls(db: Connection, some: list[Item]) -> list[Call]:
        return [call(*found) for found in jobs.rows_for(db, sql, some)]

    def keep(db: Connection, results: Replies) -> None:
        texts = {item: attempt.value for item, attempt in results if attempt.value}
        for item, row in jobs.rows_for(db, sql, list(texts)):
            store(db, place(item, row), texts[item], opened.id)

    return Job(opened, wanted, calls, keep, words)


def store(db: Connection, place: Place, text: str, run_id: int | None) -> None:
    """An answer that is there already stays: labels point at exact texts."""
    family = models.family_of(db, place.model)
    stored = run(
        db,
        """INSERT INTO response (prompt_id, model, variant, text, masked, sha256, words, correct)
           VALUES (:prompt, :model, :variant, :text, :masked, :sha256, :words, :correct)
           ON CONFLICT (prompt_id, model, variant) DO UPDATE SET text = :text, masked = :masked,
           sha256 = :sha256, words = :words, correct = :correct WHERE response.sha256 IS NULL
           RETURNING id""",
        prompt=place.prompt_id,
        model=place.model,
        variant=place.variant,
        text=text,
        masked=masked_text(text, place.model, family),
        sha256=hashlib.sha256(text.encode()).hexdigest(),
        words=len(text.split()),
        correct=verifying.correctness(db, place.prompt_id, text),
    )
    origin = {"source_id": place.source_id, "run_id": run_id}
    add(db, Derivation, [origin | {"response_id": new} for new in stored.scalars().all()])


def check_unmixed(db: Connection, opened: Run, variants: list[str], *, own: bool = True) -> None:
    """One name stands for one way of writing. `own` answers carry their writer's name."""
    others = run(
        db,
        f"""SELECT count(*) FROM response LEFT JOIN derivation ON response_id = response.id
            WHERE variant IN :variants {"AND model = :name" * own}
            AND (sha256 IS NOT NULL OR words IS NOT NULL) AND coalesce(run_id, 0) != :run""",
        variants=variants,
        name=opened.name,
        run=opened.id,
    ).scalar_one()
    if others:
        kind = " ".join([*" and ".join(variants).split(), "answers"])
        whose = f" of {opened.name}" * own
        fix = "give it a new name in study.toml" if own else "leave out --writer to judge those"
        raise PairjuryError(
            f"The study has {kind}{whose} that were imported or written with other settings, and "
            f"they are never mixed. Put the settings back, or {fix}."
        )


def generating(
    generators: Mapping[str, Endpoint], file: Path, prompts: pd.DataFrame
) -> list[Stage]:
    """`prompts` are the checked rows of a file."""

    def plan(db: Connection) -> list[Job]:
        with about(str(file)):
            rows = catalogue.with_prompts(db, prompts)
        inputs.record(db, file, prompts)
        catalogue.store_tags(db, rows, list(tables.tags(prompts).columns))
        wanted = scope.shuffled(db, set(rows["prompt_row"].tolist()))
        return [_answering(db, name, endpoint, wanted) for name, endpoint in generators.items()]

    return [plan]


def _answering(db: Connection, name: str, endpoint: Endpoint, prompts: Sequence[int]) -> Job:
    opened = jobs.open_run(db, "generate", name, endpoint, "")
    check_unmixed(db, opened, [""])
    return job(
        opened,
        items.each(prompts),
        PROMPTS,
        lambda _, row: writing.answer(endpoint, blinding.turns(row.prompt)),
        lambda _, row: Place(row.id, name, ""),
        lambda _: USUAL_WORDS,
    )
