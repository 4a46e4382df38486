"""How likely each judge finds the start of each answer: measured, or imported."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from analysis import columns
from annotate.formats import identities
from annotate.formats.reading import Table
from annotate.model.errors import PairjuryError, about
from annotate.model.runs import Item, RunSpec, Work
from annotate.model.settings import Settings
from annotate.model.vocabulary import ActionKind, Named
from annotate.services import blinding, importing, publishing
from annotate.services.declaring import Declarations
from annotate.services.runs import answers, inputs, jobs, scope
from annotate.services.runs.jobs import Job, Replies, Run, Stage
from annotate.services.runs.scope import Scope
from annotate.store import catalogue, models, names
from annotate.store.answers import keep_for_good
from annotate.store.database import Store, Transaction
from annotate.store.staging import Changes
from annotate.store.tables import Logprob
from judging import providers
from judging.calls import Call
from judging.endpoints import Endpoint

_MEASURED = f"The first {providers.SCORED_CHARACTERS} characters, after the prompt."


def stages(judges: Mapping[str, Endpoint], within: Scope) -> list[Stage]:
    for name, endpoint in judges.items():
        if not endpoint.may_echo:
            raise PairjuryError(f"{name}: {providers.NO_ECHO}")

    def plan(store: Store) -> list[Job]:
        with store.read() as db:
            found = catalogue.responses(db, "id", "prompt_row", "text_id", "words").dropna()
            found = found[(found["words"] > 0) & found["prompt_row"].isin(within.prompts(db))]
            wanted = jobs.each(scope.shuffled(db, found["id"].tolist()))
        specs = [RunSpec(name, Work.LOGPROB, judge, _MEASURED) for name, judge in judges.items()]
        runs = [jobs.open_run(store, spec) for spec in specs]
        return [Job(r, wanted, partial(_calls, r), partial(_keep, r), lambda _: 0) for r in runs]

    return [plan]


def _calls(run: Run, db: Transaction, wanted: list[Item]) -> list[Call]:
    calls = []
    for _, row in answers.with_subjects(db, run, wanted):
        turns = blinding.shown_turns(row.prompt, [row.model, row.family])
        context = "".join(f"{text}\n\n" for _, text in turns)
        calls.append(providers.logprob(run.spec.endpoint, context, row.shown))
    return calls


def _keep(run: Run, db: Transaction, results: Replies) -> None:
    of_run = {"judge_id": run.model_id, "run_id": run.id}
    found = {item.subject: attempt.value for item, attempt in results if attempt.value is not None}
    db.add(Logprob, *(of_run | {"response_id": r, "logprob": value} for r, value in found.items()))
    keep_for_good(db, list(found))


def import_file(store: Store, settings: Settings, table: Table, *, dry_run: bool) -> int:
    """Store figures that were worked out elsewhere, and say how many there were."""
    with store.work_lock():
        with about(table.name), store.read() as db:
            columns.name(table.rows, "logprob", required=True)
            table.rows["judge"] = columns.name(table.rows, "judge", required=True)
            known = identities.Known(models.names(db), renamed_models=names.former(db, Named.MODEL))
            found = identities.unified([table], known)[0].rows
            stored = catalogue.responses(db, "prompt_row", "model", "variant", "id")
            named = found[["model", "variant"]].assign(prompt_row=inputs.prompt_rows(db, table))
            ids = named.merge(stored.drop_duplicates(list(named.columns)), how="left")["id"]
            columns.refuse(
                found["model"], ids.isna(), "the study has no such answer to this prompt."
            )
            changes = Changes(db)
            rows = {
                "judge_id": Declarations(db, changes).ids(found["judge"]),
                "response_id": ids.astype(int).to_numpy(),
                "logprob": columns.number(found, "logprob", high=0),
            }
        changes.add(Logprob, pd.DataFrame(rows))
        importing.record(changes, table)
        if not dry_run:
            publishing.publish(store, settings, changes, ActionKind.IMPORT, table.file_name)
    return len(found)
