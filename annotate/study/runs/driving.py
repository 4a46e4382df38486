"""Carry out jobs: one loop claims calls, hands them to the runners and stores their replies.

A call's place goes to the next only when its reply is on the disk, so a crash loses no more than
was in flight.
"""

import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue

from annotate.errors import PairjuryError
from annotate.study.runs import claims, costs, summaries
from annotate.study.runs.claims import Claims
from annotate.study.runs.items import Items
from annotate.study.runs.jobs import Job, Stage
from annotate.study.runs.lanes import Lane
from annotate.study.runs.summaries import Summary
from annotate.study.study import Study
from judging.runner import Report, Runner

TICK_SECONDS = 0.25
GRACE_SECONDS = 5.0  # after an interruption, for replies that are paid for and nearly here
LONGEST_REST = 0.1

Watch = Callable[[Sequence[Lane]], None]


def carry_out(
    study: Study,
    stages: Sequence[Stage],
    *,
    max_cost: float | None = None,
    watch: Watch = lambda _: None,
    interrupted: Callable[[], bool] = lambda: False,
) -> Summary:
    """A model that has to stop holds up no other, but no later stage begins."""
    cap = study.settings.judging.max_cost if max_cost is None else max_cost
    with study.database.read() as db:  # labels would wait for this under the write lock
        earlier = costs.priceable(db, study.settings)
    with study.database.write() as db:
        costs.price(db, earlier)
    if cap is not None:
        _require_costs(study)
    done: list[Lane] = []
    with claims.held(study) as held:
        for stage in stages:
            loop = _Loop(study, held, cap)
            with ExitStack() as running:
                with study.database.write() as db:
                    held.free_abandoned(db)
                    for job in stage(db):
                        running.callback(loop.add(job, job.open_items(db)).close)
                loop.turn(watch, interrupted)
            done += loop.lanes
            with study.database.read() as db:
                summary = summaries.of(db, done)
            if summary.problems or interrupted():
                break
    return summary


def _require_costs(study: Study) -> None:
    with study.database.read() as db:
        calls = costs.unpriced(db)
    if calls:
        raise PairjuryError(
            f"A spending cap needs prices for past calls too, and there are none for {calls}. "
            "In study.toml, give input_price and output_price to a judge or generator with that "
            "provider and model: 0 for a free one. One command later, that section can go."
        )


@contextmanager
def interruptible() -> Iterator[Callable[[], bool]]:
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
    def __init__(self, study: Study, held: Claims, cap: float | None) -> None:
        self.database, self.claims, self.cap = study.database, held, cap
        self.reports: SimpleQueue[Report | Exception] = SimpleQueue()
        self.lanes: list[Lane] = []

    def add(self, job: Job, waiting: Items) -> Runner:
        endpoint = job.run.endpoint
        if self.cap is not None and endpoint.input_price is None:
            raise PairjuryError(
                f"A spending cap needs prices, and {job.run.name} has none. Give it input_price "
                "and output_price in study.toml: 0 for a free one."
            )
        runner = Runner(endpoint, self.reports)
        self.lanes.append(Lane(job, runner, self.claims, waiting))
        return runner

    def turn(self, watch: Watch, interrupted: Callable[[], bool]) -> None:
        deadline, tick = float("inf"), 0.0
        while any(lane.busy for lane in self.lanes) and time.monotonic() < deadline:
            if interrupted():
                deadline = min(deadline, time.monotonic() + GRACE_SECONDS)
                for lane in self.lanes:
                    lane.runner.stop()
            if ticked := time.monotonic() >= tick:
                tick = time.monotonic() + TICK_SECONDS
                watch(self.lanes)
                for lane in self.lanes:
                    lane.look_again()
            reports = self._arrived(0 if self._ready() else tick - time.monotonic())
            if reports or self._ready() or self.claims.due:
                self._exchange(reports, sweep=ticked)
        watch(self.lanes)

    def _ready(self) -> bool:
        return any(lane.room and not lane.short_of_money for lane in self.lanes)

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
        with self.database.read() as db:
            # The one furthest behind claims first, so that a spending cap is shared evenly.
            for lane in sorted(self.lanes, key=lambda lane: -lane.left):
                arrived = [report for report in reports if report.runner is lane.runner]
                lane.flying -= sum(report.last for report in arrived)
                turns.append((lane, arrived, lane.next_calls(db)))
        with self.database.write() as db:
            began = time.monotonic()
            if sweep:
                self.claims.free_abandoned(db)
            if self.claims.due:
                self.claims.renew(db)
            for lane, arrived, _ in turns:
                if arrived:
                    lane.store(db, arrived)
            claimed = [
                (lane.runner, item, calls[item])
                for lane, _, calls in turns
                if calls
                for item in lane.claim(db, calls, self.cap)
            ]
        held = time.monotonic() - began
        for runner, item, call in claimed:
            runner.start(item, call)
        # Annotators' labels wait for the same lock, so leave it free at least half of the time.
        time.sleep(min(held, LONGEST_REST))
