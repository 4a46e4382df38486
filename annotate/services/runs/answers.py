"""Jobs whose replies become answers in the study, each with where it came from."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from annotate.formats.reading import Table
from annotate.model.errors import Option, PairjuryError
from annotate.model.runs import ON_PROMPTS, Item, RunSpec, Work
from annotate.model.settings import Settings
from annotate.services import blinding, importing
from annotate.services.runs import inputs, jobs, scope, verifying
from annotate.services.runs.jobs import Items, Job, Replies, Run, Stage
from annotate.services.texts import masked_text
from annotate.store import answers, catalogue, models, runs
from annotate.store.database import Record, Store, Transaction
from judging import writing
from judging.calls import Call
from judging.endpoints import Endpoint

USUAL_WORDS = 300


@dataclass(frozen=True)
class Place:
    """Where a new answer goes. `source_id` is the answer that it was made from."""

    prompt_id: int
    model: str
    variant: str
    source_id: int | None = None


def job(
    run: Run,
    wanted: Items,
    call: Callable[[Item, Record], Call],
    place: Callable[[Item, Record], Place],
    words: Callable[[Item], int],
) -> Job:
    """`call` and `place` are given each item with its prompt or response."""

    def calls(db: Transaction, some: list[Item]) -> list[Call]:
        return [call(*found) for found in with_subjects(db, run, some)]

    def keep(db: Transaction, results: Replies) -> None:
        texts = {item: attempt.value for item, attempt in results if attempt.value}
        for item, row in with_subjects(db, run, list(texts)):
            store_answer(db, place(item, row), texts[item], run.id)

    return Job(run, wanted, calls, keep, words)


def with_subjects(db: Transaction, run: Run, items: list[Item]) -> list[tuple[Item, Record]]:
    fetch = catalogue.prompts_by_id if run.spec.work in ON_PROMPTS else catalogue.responses_by_id
    found = fetch(db, [item.subject for item in items])
    if any(item.subject not in found for item in items):
        raise PairjuryError("An import that this run works on has been undone. Start it again.")
    return [(item, found[item.subject]) for item in items]


def store_answer(db: Transaction, place: Place, text: str, run_id: int | None) -> None:
    facts = {
        "text": text,
        "masked": masked_text(text, place.model, models.families(db).get(place.model)),
        "sha256": hashlib.sha256(text.encode()).hexdigest(),
        "words": len(text.split()),
    }
    origin = {"source_id": place.source_id, "run_id": run_id}
    answers.add(db, vars(place), facts, origin, verifying.correctness(db, place.prompt_id, text))


def open_unmixed(store: Store, spec: RunSpec, variants: list[str], *, own: bool = True) -> Run:
    """One name stands for one way of writing. `own` answers carry their writer's name."""
    with store.read() as db:
        name = jobs.model_name(db, spec.name, generates=spec.work == Work.GENERATE)
        run_id = runs.find(db, name, spec.key)
        mixed = catalogue.written_otherwise(db, variants, name if own else None, run_id)
    if not mixed:
        return jobs.open_run(store, spec)
    kind = " ".join([*" and ".join(variants).split(), f"answers of {name}" if own else "answers"])
    problem = (
        f"The study has {kind} that were imported or written with other settings, and they are "
        "never mixed. Put the settings back, or"
    )
    if own:
        raise PairjuryError(f"{problem} give it a new name in study.toml.")
    raise PairjuryError(t"{problem} leave out {Option('writers')} to judge those.")


def generating(
    settings: Settings, generators: Mapping[str, Endpoint], prompts: Table
) -> list[Stage]:
    def plan(store: Store) -> list[Job]:
        specs = [
            RunSpec(name, Work.GENERATE, endpoint, "") for name, endpoint in generators.items()
        ]
        opened = [open_unmixed(store, spec, [""]) for spec in specs]
        importing.run(store, settings, [prompts])
        with store.read() as db:
            wanted = scope.shuffled(db, set(inputs.prompt_rows(db, prompts).tolist()))
        return [_answering(run, wanted) for run in opened]

    return [plan]


def _answering(run: Run, prompts: Sequence[int]) -> Job:
    return job(
        run,
        jobs.each(prompts),
        lambda _, row: writing.answer(run.spec.endpoint, blinding.turns(row.prompt)),
        lambda _, row: Place(row.id, run.name, ""),
        lambda _: USUAL_WORDS,
    )
