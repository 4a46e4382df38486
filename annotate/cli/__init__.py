"""The `pairjury` command. Commands parse, call and print, and import what they need when run."""

import gc
import sys
from typing import Annotated
lazy from importlib.metadata import version

import typer

from annotate.cli import (
    auditing,
    backups,
    errors,
    files,
    judging,
    mending,
    people,
    preparing,
    results,
    serving,
)
from annotate.model.errors import PairjuryError, UsageError
lazy from annotate.cli.output import printable

# By default Python looks for garbage every 700 objects, which is a tenth of a command's time.
GARBAGE_EVERY = 50_000
WRONG_USAGE = 2

app = typer.Typer(
    help="Blinded human labels on pairs of model answers, and LLM judges checked against them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (serving, preparing, files, people, results, judging, auditing, mending, backups):
    app.add_typer(commands.app)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"pairjury {version('pairjury')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(GARBAGE_EVERY)
    try:
        app()
    except UsageError as error:
        typer.echo(printable(errors.worded(error)), err=True)
        sys.exit(WRONG_USAGE)
    except PairjuryError as error:
        sys.exit(printable(errors.worded(error)))
    except OSError as error:
        sys.exit(printable(str(error)))
