"""Carry out jobs: one loop claims calls, hands them to the runners and stores their replies.

A call's place goes to the next only when its reply is on the disk, so a crash loses no more than
was in flight.
"""

import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from annotate.model.errors import PairjuryError
from annotate.model.results import RunSummary, Watch
from annotate.model.runs import ON_PAIRS
from annotate.model.settings import Settings
from annotate.services.runs import claims, costs, summaries
from annotate.services.runs.active import ActiveJob
from annotate.services.runs.claims import Claims
from annotate.services.runs.jobs import Items, Job, Stage
from annotate.store.database import Store
from judging.runner import Report, Runner

TICK_SECONDS = 0.25
GRACE_SECONDS = 5.0  # after an interruption, for replies that are paid for and nearly here
LONGEST_REST = 0.1


def carry_out(
    store: Store,
    settings: Settings,
    folder: Path,
    stages: Sequence[Stage],
    max_cost: float | None,
    watch: Watch,
) -> tuple[RunSummary, bool]:
    """Also says whether Ctrl-C ended it.

    A model that has to stop holds up no other, but no later stage begins.
    """
    cap = settings.judging.max_cost if max_cost is None else max_cost
    costs.price_earlier_calls(store, settings)
    if cap is not None:
        _require_costs(store)
    done: list[ActiveJob] = []
    with _interruptible() as interrupted, claims.held(store, folder) as held:
        for stage in stages:
            loop = _Loop(store, held, cap)
            with store.work_lock():
                planned = stage(store)
            with store.write() as db:
                held.free_abandoned(db)
            with ExitStack() as running:
                with store.read() as db:
                    for job in planned:
                        running.callback(loop.add(job, job.open_items(db)).close)
                loop.turn(watch, interrupted)
            done += loop.jobs
            with store.read() as db:
                summary = summaries.of(db, done)
            if summary.problems or interrupted():
                break
    return summary, interrupted()


def _require_costs(store: Store) -> None:
    with store.read() as db:
        calls = costs.unpriced(db)
    if calls:
        raise PairjuryError(
            f"A spending cap needs prices for past calls too, and there are none for {calls}. "
            "In study.toml, give input_price and output_price to a judge or generator with that "
            "provider and model: 0 for a free one. One command later, that section can go."
        )


@contextmanager
def _interruptible() -> Iterator[Callable[[], bool]]:
    """The first Ctrl-C lets replies in flight be stored. The second does not wait."""
    pressed = []

    def note(*_: object) -> None:
        pressed.append(True)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        yield lambda: False
        return
    before = signal.signal(signal.SIGINT, note)
    try:
        yield lambda: bool(pressed)
    finally:
        signal.signal(signal.SIGINT, before)


class _Loop:
    def __init__(self, store: Store, held: Claims, cap: float | None) -> None:
        self.store, self.claims, self.cap = store, held, cap
        self.reports: SimpleQueue[Report | Exception] = SimpleQueue()
        self.jobs: list[ActiveJob] = []

    def add(self, job: Job, waiting: Items) -> Runner:
        endpoint = job.endpoint
        if self.cap is not None and endpoint.input_price is None:
            raise PairjuryError(
                f"A spending cap needs prices, and {job.run.name} has none. Give it input_price "
                "and output_price in study.toml: 0 for a free one."
            )
        runner = Runner(endpoint, self.reports)
        self.jobs.append(ActiveJob(job, runner, self.claims, waiting))
        return runner

    def turn(self, watch: Watch, interrupted: Callable[[], bool]) -> None:
        deadline, tick = float("inf"), 0.0
        while any(active.busy for active in self.jobs) and time.monotonic() < deadline:
            if interrupted():
                deadline = min(deadline, time.monotonic() + GRACE_SECONDS)
                for active in self.jobs:
                    active.runner.stop()
            if ticked := time.monotonic() >= tick:
                tick = time.monotonic() + TICK_SECONDS
                watch([active.progress for active in self.jobs])
                for active in self.jobs:
                    active.look_again()
            reports = self._arrived(0 if self._ready() else tick - time.monotonic())
            if reports or self._ready() or self.claims.due:
                self._exchange(reports, sweep=ticked)
        watch([active.progress for active in self.jobs])

    def _ready(self) -> bool:
        return any(active.room and not active.short_of_money for active in self.jobs)

    def _arrived(self, wait: float) -> list[Report]:
        found: list[Report] = []
        with suppress(Empty):
            while True:
                report = self.reports.get(timeout=0 if found else max(0, wait))
                if isinstance(report, Exception):
                    raise PairjuryError(f"Cannot make calls: {report!r:.200}.") from report
                found.append(report)
        return found

    def _exchange(self, reports: list[Report], *, sweep: bool) -> None:
        """One transaction stores what has arrived and claims as many calls again."""
        turns = []
        with self.store.read() as db:
            # The one furthest behind claims first, so that a spending cap is shared evenly.
            for active in sorted(self.jobs, key=lambda active: -active.left):
                arrived = [report for report in reports if report.runner is active.runner]
                active.flying -= sum(report.last for report in arrived)
                turns.append((active, arrived, active.next_calls(db)))
        adds_answers = any(active.job.run.spec.work not in ON_PAIRS for active in self.jobs)
        with self.store.work_lock() if adds_answers else nullcontext(), self.store.write() as db:
            began = time.monotonic()
            if sweep:
                self.claims.free_abandoned(db)
            if self.claims.due:
                self.claims.renew(db)
            for active, arrived, _ in turns:
                if arrived:
                    active.store(db, arrived)
            claimed = [
                (active.runner, item, calls[item])
                for active, _, calls in turns
                if calls
                for item in active.claim(db, calls, self.cap)
            ]
        held = time.monotonic() - began
        for runner, item, call in claimed:
            runner.start(item, call)
        # Annotators' labels wait for the same lock, so leave it free at least half of the time.
        time.sleep(min(held, LONGEST_REST))
