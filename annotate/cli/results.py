"""Commands that report on the labelling."""

import typer

from annotate.cli import options
from annotate.cli.options import HERE, By, Files, Folder, Json, Map, NoScreening
lazy import analysis
lazy from annotate.cli import output, screens
lazy from annotate.formats.reading import about

app = typer.Typer()


@app.command()
def status(study: Folder = HERE, json: Json = False) -> None:
    """Show how far the study has come, and what is next."""
    (output.as_json if json else screens.status)(options.opened(study).status())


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
        with about("--by"):
            labels = options.labels_in(files, maps, encoding)
            found = analysis.agreement(labels, not no_screening, by=by or [])
    else:
        found = options.opened(study).agreement(by or [], screen=not no_screening)
    (output.as_json if json else screens.agreement)(found)
