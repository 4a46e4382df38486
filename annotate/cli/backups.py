"""Commands that copy a whole study."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli.options import HERE, Folder
lazy from annotate.cli import output
lazy from annotate.study import Study

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[
        Path | None, typer.Option("--output", "-o", help="[default: dated, in the study's folder]")
    ] = None,
    study: Folder = HERE,
) -> None:
    """Write the whole study to one file, even while people label."""
    output.say(f"Wrote {Study.open(study).back_up(file)}")


@app.command()
def restore(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]")] = None, study: Folder = HERE
) -> None:
    """Rebuild a study from a backup, where there is none.

    Where the database is there and study.toml is lost, it writes only that.
    """
    folder = Study.restore(file, study).folder
    output.say(f"Restored the study in {folder}. Personal links work as before.")
