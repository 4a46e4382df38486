"""What the commands that call models share: their options, and how a run is shown."""

from collections.abc import Callable
from typing import Annotated

import typer

from annotate.model.errors import PairjuryError, RunInterrupt, RunStoppedError
lazy from annotate.cli import output, run_screens
lazy from annotate.model.results import RunPreview, RunSummary, Watch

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


def perform(run: Callable[[Watch], object], json: bool, following: str) -> None:
    """Show a run as it goes, and what came of it. `following` is what to do once it is finished."""
    try:
        with run_screens.progress() as watch:
            result = run(watch)
    except RunStoppedError as error:
        _show(error.summary, json)
        raise PairjuryError(t"{error} The same command resumes.") from None
    except RunInterrupt as interrupt:
        _show(interrupt.summary, json)
        typer.echo("Interrupted. The same command resumes.", err=True)
        raise typer.Exit(INTERRUPTED) from None
    _show(result, json)
    if isinstance(result, RunSummary) and not json:
        output.say(f"Next: {following}.")


def _show(result: object, json: bool) -> None:
    if json:
        output.as_json(result)
    elif isinstance(result, RunPreview):
        run_screens.preview(result)
    elif isinstance(result, RunSummary):
        run_screens.summary(result)
