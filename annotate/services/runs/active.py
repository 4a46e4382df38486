"""One job under way: claim its next calls, and store what comes back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from annotate.model.results import RunProgress
from annotate.model.runs import Item
from annotate.services.runs.claims import Claims
from annotate.services.runs.jobs import Items, Job
from annotate.store import tables, tasks
from annotate.store.database import Transaction
from judging.calls import Attempt, Call
from judging.runner import Report, Runner

_KEPT = [name for name in tables.Attempt.model_fields if name in Attempt.__dataclass_fields__]


@dataclass
class ActiveJob:
    job: Job
    runner: Runner
    claims: Claims
    waiting: Items
    elsewhere: list[int] = field(default_factory=list)  # in flight in another process
    flying: int = 0
    made: int = 0
    cost: float = 0.0
    given_back: int = 0
    short_of_money: bool = False
    capped: bool = False
    mishap: str | None = None  # of the last call that was given up

    @property
    def left(self) -> int:
        return len(self.waiting) + len(self.elsewhere) + self.flying

    @property
    def progress(self) -> RunProgress:
        run, calls = self.job.run, len(self.job.items)
        done = calls - self.left - self.given_back
        return RunProgress(run.id, run.name, done, calls, bool(self.runner.problem))

    @property
    def busy(self) -> bool:
        return bool(self.flying if self.runner.stopped else self.left)

    @property
    def room(self) -> int:
        free = 0 if self.runner.stopped else self.job.endpoint.concurrency - self.flying
        return min(free, len(self.waiting))

    def look_again(self) -> None:
        """Another process's calls come round again, until they are done or it is gone."""
        self.short_of_money = False
        if self.elsewhere and not len(self.waiting):
            self.waiting, self.elsewhere = np.array(self.elsewhere, np.int64), []

    def next_calls(self, db: Transaction) -> dict[int, Call]:
        wanted = self.waiting[: self.room].tolist()
        calls = self.job.calls(db, list(map(Item.numbered, wanted))) if wanted else []
        return dict(zip(wanted, calls, strict=True))

    def claim(self, db: Transaction, calls: dict[int, Call], cap: float | None) -> list[int]:
        """The calls that are ours to make."""
        costs = dict.fromkeys(calls, 0.0) if cap is None else self._affordable(db, calls, cap)
        self.waiting = self.waiting[len(costs) :]
        taken = self.claims.take(db, self.job.run.id, costs) if costs else {}
        self.elsewhere += [item for item, ours in taken.items() if not ours]
        ours = [item for item in costs if taken.get(item)]
        self.flying += len(ours)
        return ours

    def _affordable(self, db: Transaction, calls: dict[int, Call], cap: float) -> dict[int, float]:
        """The first calls that stay under the cap even at their dearest: a token to a byte."""
        costs = {
            item: self.job.endpoint.cost(len(str(call.body).encode()), call.reply_tokens) or 0.0
            for item, call in calls.items()
        }
        spent, reserved = tasks.spending(db)
        fitting = int((np.cumsum(list(costs.values())) <= max(0, cap - spent - reserved)).sum())
        self.short_of_money = fitting < len(costs)
        if not fitting and not reserved:
            self.capped = True
            self.runner.stop(
                f"The next call could take the study past its spending cap of {cap:,g}."
            )
        return dict(list(costs.items())[:fitting])

    def store(self, db: Transaction, reports: Sequence[Report]) -> None:
        run_id = self.job.run.id
        attempts = [(report.item, report.attempt) for report in reports if report.attempt]
        db.add(tables.Attempt, *(_row(run_id, *attempt) for attempt in attempts))
        if cost := sum(attempt.cost or 0 for _, attempt in attempts):
            tasks.add_cost(db, run_id, cost)
        results = {item: attempt for item, attempt in attempts if attempt.outcome.is_result}
        ended = {report.item: report.attempt for report in reports if report.last}
        outcomes = {item: str(results[item].outcome) if item in results else None for item in ended}
        ours = tasks.settle(db, run_id, outcomes, self.claims.owner)
        self.job.keep(
            db, [(Item.numbered(item), results[item]) for item in results if item in ours]
        )
        self.cost += cost
        self.made += len(results)
        self.given_back += len(ended) - len(results)
        for item, attempt in ended.items():
            if attempt and item not in results:
                self.mishap = attempt.detail


def _row(run_id: int, item: int, attempt: Attempt) -> dict[str, object]:
    criteria = getattr(attempt.value, "criteria", None)
    return {name: getattr(attempt, name) for name in _KEPT} | {
        "run_id": run_id,
        "item": item,
        "outcome": str(attempt.outcome),
        "criteria": json.dumps(criteria) if criteria else None,
    }
