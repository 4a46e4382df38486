"""What jobs would take, and what came of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sqlalchemy import Connection

from analysis.wording import counted, listed
from annotate.study.importing import models
from annotate.study.runs import claims, costs, items
from annotate.study.runs.jobs import Job, Stage
from annotate.study.runs.lanes import Lane
from annotate.study.storage.database import run
from annotate.study.study import Study
from judging import sending
from judging.calls import Attempt, CallError, Outcome

ESTIMATED_FROM = 200  # calls of each job; they are in random order
TOKENS_PER_WORD = 4 / 3

_NAMES = ["name", "work", "run"]
_ADVICE = {
    Outcome.CUT_OFF: "A higher max_tokens would start a new run.",
    Outcome.TOO_LONG: "Enlarge the server's context and set context_tokens, for a new run.",
}


@dataclass(frozen=True)
class Summary:
    runs: pd.DataFrame  # name, work, run, calls, ok, failed, left, made_now, cost_now
    notes: list[str]
    problems: list[str]  # why calls are left


@dataclass(frozen=True)
class Preview:
    runs: pd.DataFrame  # name, work, run, done, calls, input_tokens, output_tokens, cost, most_cost
    prompt: str | None  # the first call's, in full
    request: dict[str, object] | None
    notes: list[str]


def of(db: Connection, lanes: Sequence[Lane]) -> Summary:
    rows, notes, stopped = [], [], defaultdict(list)
    for lane in lanes:
        job, name = lane.job, lane.job.run.name
        seen = run(db, "SELECT DISTINCT outcome FROM task WHERE run_id = :id", id=job.run.id)
        counts = {
            outcome: int(np.isin(job.items, job.recorded(db, "outcome = :o", o=outcome)).sum())
            for outcome in sorted(filter(None, seen.scalars().all()))
        }
        left, ok = len(job.items) - sum(counts.values()), counts.pop(Outcome.OK, 0)
        priced = job.run.endpoint.input_price is not None
        sizes = (len(job.items), ok, sum(counts.values()), left, lane.made)
        rows.append((*_names(job), *sizes, lane.cost if priced else None))
        notes += [
            f"{name}: {count:,} {outcome}, counted and not asked again. {_ADVICE.get(outcome, '')}"
            for outcome, count in counts.items()
            if count
        ]
        notes += _drift(db, job) + _undeclared(db, job)
        if left and (lane.runner.problem or lane.mishap):
            given_up = f"{counted(left, 'call')} failed on every try ({lane.mishap})."
            stopped[lane.runner.problem or given_up].append(name)
    notes += _spent(db)
    problems = [f"{listed(names)} stopped. {problem}" for problem, names in stopped.items()]
    columns = [*_NAMES, "calls", "ok", "failed", "left", "made_now", "cost_now"]
    return Summary(pd.DataFrame(rows, columns=columns), [n.strip() for n in notes], problems)


def preview(study: Study, stages: Sequence[Stage]) -> Preview:
    """Sends nothing, and leaves the study as it was."""
    rows, notes, examples = [], [], []
    with study.database.write() as db:
        costs.price(db, costs.priceable(db, study.settings))
        for stage in stages:
            for job in stage(db):
                waiting = job.open_items(db)
                some = list(map(items.parts, waiting[:ESTIMATED_FROM].tolist()))
                calls = job.calls(db, some)
                scale = len(waiting) / max(1, len(some))
                read = round(scale * sum(call.tokens for call in calls))
                most = round(scale * sum(call.reply_tokens for call in calls))
                words = sum(map(job.words, some))
                written = min(most, round(scale * words * TOKENS_PER_WORD))
                endpoint = job.run.endpoint
                sizes = (len(job.items) - len(waiting), len(waiting), read, written)
                money = (endpoint.cost(read, written), endpoint.cost(read, most))
                rows.append((*_names(job), *sizes, *money))
                long = round(scale * sum(sending.overflows(endpoint, call) for call in calls))
                notes += _obstacles(job, long) + _undeclared(db, job)
                examples += calls[:1]
                if stage is not stages[-1]:
                    _stand_in(db, job, waiting.tolist())
        notes += _spent(db)
        db.rollback()
    columns = [*_NAMES, "done", "calls", "input_tokens", "output_tokens", "cost", "most_cost"]
    prompt, request = (examples[0].text, examples[0].body) if examples else (None, None)
    return Preview(pd.DataFrame(rows, columns=columns), prompt, request, notes)


def _stand_in(db: Connection, job: Job, waiting: list[int]) -> None:
    """Answers of the expected lengths, so that the next stage has something to count."""
    wanted = map(items.parts, waiting)
    job.keep(db, [(item, Attempt(0, "", "", value="words " * job.words(item))) for item in wanted])


def _spent(db: Connection) -> list[str]:
    spent = claims.spending(db)[0]
    if not spent:
        return []
    total = f"The study's calls have cost {spent:,.4f} in all."
    if calls := costs.unpriced(db):
        total += f" That leaves out {calls}, for which study.toml has no prices."
    return [total]


def _names(job: Job) -> tuple[str, str, str]:
    return job.run.name, job.run.kind, job.run.key


def _obstacles(job: Job, too_long: int) -> list[str]:
    name, endpoint, found = job.run.name, job.run.endpoint, []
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


def _undeclared(db: Connection, job: Job) -> list[str]:
    name = job.run.name
    if models.family_of(db, name):
        return []
    return [f"{name} has no family in study.toml, which the audit needs to test for favour."]


def _drift(db: Connection, job: Job) -> list[str]:
    sql = "SELECT DISTINCT served_model FROM attempt WHERE run_id = :id AND served_model > ''"
    served = run(db, sql, id=job.run.id).scalars().all()
    if len(served) < 2:
        return []
    return [
        f"{job.run.name}: several models answered in this run ({listed(served)}). Pin one in "
        "model, or set revision to start a new run."
    ]
