"""How likely each judge finds the start of each answer: measured, or imported."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from sqlalchemy import Connection

from analysis import columns
from annotate.errors import PairjuryError
from annotate.formats.exports import records
from annotate.formats.reading import about
from annotate.study import blinding
from annotate.study.runs import inputs, items, jobs, panel, scope
from annotate.study.runs.items import Item
from annotate.study.runs.jobs import Job, Replies, Run, Stage
from annotate.study.runs.schema import Logprob
from annotate.study.runs.scope import Scope
from annotate.study.storage.bulk import query
from annotate.study.storage.database import add, run
from annotate.study.study import Study
from judging import providers
from judging.calls import Call
from judging.endpoints import Endpoint

_MEASURED = f"The first {providers.SCORED_CHARACTERS} characters, after the prompt."


def stages(judges: Mapping[str, Endpoint], within: Scope) -> list[Stage]:
    for name, endpoint in judges.items():
        if not endpoint.may_echo:
            raise PairjuryError(f"{name}: {providers.NO_ECHO}")

    def plan(db: Connection) -> list[Job]:
        prompts = set(within.prompts(db))
        answers = run(db, "SELECT id, prompt_id FROM response WHERE words > 0 AND sha256 > ''")
        wanted = items.each(scope.shuffled(db, [a.id for a in answers if a.prompt_id in prompts]))
        runs = [jobs.open_run(db, "logprob", *judge, _MEASURED) for judge in judges.items()]
        return [Job(r, wanted, partial(_calls, r), partial(_keep, r), lambda _: 0) for r in runs]

    return [plan]


def _calls(opened: Run, db: Connection, wanted: list[Item]) -> list[Call]:
    calls = []
    for _, row in jobs.rows_for(db, panel.ANSWERS, wanted):
        turns = blinding.shown_turns(row.prompt, [row.model, row.family])
        context = "".join(f"{text}\n\n" for _, text in turns)
        calls.append(providers.logprob(opened.endpoint, context, row.shown))
    return calls


def _keep(opened: Run, db: Connection, results: Replies) -> None:
    rows = [
        {"judge": opened.name, "run_id": opened.id}
        | {"response_id": item.subject, "logprob": attempt.value}
        for item, attempt in results
        if attempt.value is not None
    ]
    add(db, Logprob, rows)


def store_file(study: Study, path: Path, maps: Sequence[str] = (), *, dry_run: bool = False) -> int:
    """Import figures worked out elsewhere, and say how many there were."""
    found = inputs.rows(path, maps, "judge", "model", "logprob")
    with about(str(path)), study.database.write() as db:
        columns.name(found, "logprob", required=True)
        stored = query(db, "SELECT prompt_id, model, variant, id FROM response")
        named = found[["model", "variant"]].assign(prompt_id=inputs.prompt_rows(db, found))
        ids = named.merge(stored.astype(named.dtypes.to_dict()), how="left")["id"]
        columns.refuse(found["model"], ids.isna(), "the study has no such answer to this prompt.")
        rows = pd.DataFrame(
            {
                "judge": columns.name(found, "judge", required=True),
                "response_id": ids.astype(int).to_numpy(),
                "logprob": columns.number(found, "logprob", high=0),
            }
        )
        if not dry_run:
            add(db, Logprob, records(rows))
            inputs.record(db, path, found)
    return len(rows)
