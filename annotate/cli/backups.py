"""Commands that copy a whole study."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import options
from annotate.cli.options import HERE, Folder
lazy from annotate.cli import output
lazy from annotate.study.study import Study

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[
        Path | None, typer.Option("--output", "-o", help="[default: dated, in the study's folder]")
    ] = None,
    study: Folder = HERE,
) -> None:
    """Write the whole study to one file, even while people label."""
    output.say(f"Wrote {options.opened(study).back_up(file)}")


@app.command()
def restore(file: Annotated[Path, typer.Argument(metavar="FILE")], study: Folder = HERE) -> None:
    """Rebuild a study from a backup, where there is none."""
    restored = Study.create(study, restore=file)
    output.say(f"Restored the study into {restored.database.name}. Personal links work as before.")
