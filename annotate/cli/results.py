"""Commands that report on the labelling."""

import typer

from annotate.cli import options
from annotate.cli.options import HERE, By, Files, Folder, Json, Map, NoScreening
lazy from annotate.cli import output, screens
lazy from annotate.study import Study

app = typer.Typer()


@app.command()
def status(study: Folder = HERE, json: Json = False) -> None:
    """Show how far the study has come, and what is next."""
    (output.as_json if json else screens.status)(Study.open(study).status())


@app.command()
def agreement(
    files: Files = None,
    study: Folder = HERE,
    by: By = None,
    no_screening: NoScreening = False,
    maps: Map = None,
    encoding: options.Encoding = None,
    json: Json = False,
) -> None:
    """Show how far annotators agree, and which model wins."""
    if files:
        with options.read(files, maps, encoding) as read:
            found = read.agreement(by or (), screen=not no_screening)
    else:
        found = Study.open(study).agreement(by or [], screen=not no_screening)
    (output.as_json if json else screens.agreement)(found)
