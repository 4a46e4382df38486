"""What the commands that call models share: their options, and how a run is shown."""

from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from annotate.errors import PairjuryError
lazy from annotate.cli import output, run_screens
lazy from annotate.study.runs import driving, summaries
lazy from annotate.study.runs.jobs import Stage
lazy from annotate.study.runs.summaries import Summary
lazy from annotate.study.study import Study

INTERRUPTED = 130

Judges = Annotated[
    list[str] | None,
    typer.Argument(metavar="NAME", help="Judges from study.toml. [default: all]"),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Send nothing: show calls, tokens, cost and one prompt.")
]
MaxCost = Annotated[
    float | None,
    typer.Option(min=0, help="The most that all of the study's calls, past ones too, may cost."),
]
Repeats = Annotated[int, typer.Option(min=1, max=100, help="Calls for each order of a pair.")]
Sample = Annotated[bool, typer.Option("--sample", help="Only what people label.")]
Tags = Annotated[
    list[str] | None,
    typer.Option("--tag", metavar="NAME=VALUE", help="Only prompts so tagged. May be repeated."),
]
Prompts = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Only this many prompts, at random.")
]


def perform(
    study: Study,
    stages: Sequence[Stage],
    dry_run: bool,
    max_cost: float | None,
    json: bool,
    report: Callable[[Summary], None] | None = None,
) -> Summary | None:
    """Preview the stages or carry them out. `report` follows the summary even if a model
    stopped, but this returns only if no call is left.
    """
    if dry_run:
        (output.as_json if json else run_screens.preview)(summaries.preview(study, stages))
        return None
    with run_screens.progress() as watch, driving.interruptible() as interrupted:
        summary = driving.carry_out(
            study, stages, max_cost=max_cost, watch=watch, interrupted=interrupted
        )
    (output.as_json if json else run_screens.summary)(summary)
    if report and not json:
        report(summary)
    if summary.problems:
        raise PairjuryError(" ".join([*summary.problems, "The same command resumes."]))
    if interrupted():
        typer.echo("Interrupted. The same command resumes.", err=True)
        raise typer.Exit(INTERRUPTED)
    return summary
