"""A run in the terminal."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pandas as pd
from rich import progress as bars
from rich.console import Console

from annotate.cli import output
from annotate.model.results import RunPreview, RunProgress, RunSummary, Watch

LOG_SECONDS = 30
_HEADERS = {"ok": "Answered", "made_now": "Made this time", "cost_now": "Cost this time"}


def preview(found: RunPreview) -> None:
    if found.prompt is not None:
        output.heading("One prompt, in full")
        for line in found.prompt.split("\n"):
            print(output.printable(line.expandtabs().removesuffix("\r")))
    _table("Nothing was sent. A run would take about this much", found.runs.drop(columns="run"))
    if len(found.runs) > 1:
        total = found.runs[["calls", "cost"]].astype(float).sum(skipna=False)
        cost = f", costing about {_money(total['cost'])}" * bool(pd.notna(total["cost"]))
        output.say(f"In all {total['calls']:,.0f} calls{cost}.")
    costs = "Cost leaves out a model's hidden reasoning; most cost has every reply at max_tokens."
    output.notes([costs] * bool(found.runs["cost"].any()) + found.notes)


def summary(found: RunSummary) -> None:
    _table("Calls", found.runs)
    output.notes(found.notes)
    if found.position:
        output.heading("Position")
    for sentence in found.position:
        output.say(sentence)


def _table(title: str, runs: pd.DataFrame) -> None:
    money = {name: runs[name].map(_money) for name in runs.columns if "cost" in name}
    output.frame(
        title,
        runs.assign(**money).rename(
            columns=lambda name: _HEADERS.get(name, name.replace("_", " ").capitalize())
        ),
    )


def _money(amount: float | None) -> str:
    if amount is None or pd.isna(amount):
        return "-"
    return f"{amount:.4f}" if 0 < amount < 1 else f"{amount:,.2f}"


@contextmanager
def progress() -> Iterator[Watch]:
    """Bars on a terminal. In a log, a line for each model now and then."""
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    drawn = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        auto_refresh=False,
        disable=not console.is_terminal,
    )
    tasks: dict[int, bars.TaskID] = {}
    logged = -float("inf")

    def watch(runs: Sequence[RunProgress]) -> None:
        nonlocal logged
        if log := not console.is_terminal and time.monotonic() - logged > LOG_SECONDS:
            logged = time.monotonic()
        for run in runs:
            done, total = run.done, run.calls
            name = output.printable(f"{run.name} (stopped)" if run.stopped else run.name)
            if run.id not in tasks:
                tasks[run.id] = drawn.add_task(name, total=total, completed=done)
            drawn.update(tasks[run.id], completed=done, description=name)
            if log:
                console.print(f"{name}: {done:,} of {total:,} calls done")
        drawn.refresh()

    with drawn:
        yield watch
