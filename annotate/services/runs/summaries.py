"""What jobs would take, and what came of them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.wording import counted, listed
from annotate.model.results import RunPreview, RunSummary
from annotate.model.runs import Item
from annotate.model.settings import Settings
from annotate.services.runs import costs
from annotate.services.runs.active import ActiveJob
from annotate.services.runs.jobs import Job, Stage
from annotate.store import backup, models, runs, schema, tasks
from annotate.store.database import Store, Transaction
from judging import sending
from judging.calls import Attempt, Call, CallError, Outcome

ESTIMATED_FROM = 200  # calls of each job; they are in random order
TOKENS_PER_WORD = 4 / 3

_NAMES = ["name", "work", "run"]
_ADVICE: dict[str, str] = {
    Outcome.CUT_OFF: "A higher max_tokens would start a new run.",
    Outcome.TOO_LONG: "Enlarge the server's context and set context_tokens, for a new run.",
}


def of(db: Transaction, done: Sequence[ActiveJob]) -> RunSummary:
    rows, notes, stopped = [], [], defaultdict(list)
    for active in done:
        job, name = active.job, active.job.run.name
        counts = job.outcomes(db)["outcome"].value_counts().sort_index().to_dict()
        left, ok = len(job.items) - sum(counts.values()), counts.pop(Outcome.OK, 0)
        cost = None if job.endpoint.input_price is None else active.cost
        rows.append(
            (*_names(job), len(job.items), ok, sum(counts.values()), left, active.made, cost)
        )
        for outcome, count in counts.items():
            advice = _ADVICE.get(str(outcome), "")
            notes.append(
                f"{name}: {count:,} {outcome}, counted and not asked again. {advice}".strip()
            )
        notes += _drift(db, job) + _undeclared(db, job)
        if left and (active.runner.problem or active.mishap):
            given_up = f"{counted(left, 'call')} failed on every try ({active.mishap})."
            stopped[active.runner.problem or given_up].append(name)
    problems = [f"{listed(names)} stopped. {problem}" for problem, names in stopped.items()]
    columns = [*_NAMES, "calls", "ok", "failed", "left", "made_now", "cost_now"]
    capped = any(active.capped for active in done)
    return RunSummary(pd.DataFrame(rows, columns=columns), notes + _spent(db), problems, capped)


def preview(store: Store, settings: Settings, folder: Path, stages: Sequence[Stage]) -> RunPreview:
    """Sends nothing. It plans on a scratch copy, so the study stays as it was and labels go on."""
    rows, notes, examples = [], [], []
    with backup.snapshot(store, folder) as copy:
        schema.prepare(copy)
        costs.price_earlier_calls(copy, settings)
        for stage in stages:
            for job in stage(copy):
                with copy.write() as db:
                    waiting = list(map(Item.numbered, job.open_items(db).tolist()))
                    calls = job.calls(db, waiting[:ESTIMATED_FROM])
                    notes += _obstacles(job, waiting, calls) + _undeclared(db, job)
                    if stage is not stages[-1]:
                        _stand_in(db, job, waiting)
                rows.append((*_names(job), *_estimate(job, waiting, calls)))
                examples += calls[:1]
        with copy.read() as db:
            notes += _spent(db)
    columns = [*_NAMES, "done", "calls", "input_tokens", "output_tokens", "cost", "most_cost"]
    prompt, request = (examples[0].text, examples[0].body) if examples else (None, None)
    return RunPreview(pd.DataFrame(rows, columns=columns), prompt, request, notes)


def _estimate(job: Job, waiting: list[Item], calls: list[Call]) -> list[float | None]:
    """From the calls of the first items that wait."""
    scale = len(waiting) / max(1, len(calls))
    read = round(scale * sum(call.tokens for call in calls))
    most = round(scale * sum(call.reply_tokens for call in calls))
    words = sum(map(job.words, waiting[: len(calls)]))
    written = min(most, round(scale * words * TOKENS_PER_WORD))
    money = [job.endpoint.cost(read, written), job.endpoint.cost(read, most)]
    return [len(job.items) - len(waiting), len(waiting), read, written, *money]


def _stand_in(db: Transaction, job: Job, waiting: list[Item]) -> None:
    """Answers of the expected lengths, so that the next stage has something to count."""
    job.keep(db, [(item, Attempt(0, "", "", value="words " * job.words(item))) for item in waiting])


def _spent(db: Transaction) -> list[str]:
    spent = tasks.spending(db)[0]
    if not spent:
        return []
    total = f"The study's calls have cost {spent:,.4f} in all."
    if calls := costs.unpriced(db):
        total += f" That leaves out {calls}, for which study.toml has no prices."
    return [total]


def _names(job: Job) -> tuple[str, str, str]:
    return job.run.name, job.run.spec.work.value, job.run.spec.key


def _obstacles(job: Job, waiting: list[Item], calls: list[Call]) -> list[str]:
    name, endpoint, found = job.run.name, job.endpoint, []
    long = sum(sending.overflows(endpoint, call) for call in calls)
    too_long = round(long * len(waiting) / max(1, len(calls)))
    if endpoint.input_price is None:
        found.append(f"{name} has no input_price and output_price in study.toml, so no cost.")
    if too_long:
        found.append(
            f"{name}: about {counted(too_long, 'call')} may not fit in {endpoint.context:,} "
            "tokens, and would fail. Enlarge the server's context and set context_tokens."
        )
    try:
        sending.api_key(endpoint)
    except CallError as error:
        found.append(f"{name}: {error.detail}")
    return found


def _undeclared(db: Transaction, job: Job) -> list[str]:
    name = job.run.name
    if name in models.families(db):
        return []
    return [f"{name} has no family in study.toml, which the audit needs to test for favour."]


def _drift(db: Transaction, job: Job) -> list[str]:
    served = {row.served_model for row in runs.served(db, job.run.id)}
    if len(served) < 2:
        return []
    return [
        f"{job.run.name}: several models answered in this run ({listed(served)}). Pin one in "
        "model, or set revision to start a new run."
    ]
