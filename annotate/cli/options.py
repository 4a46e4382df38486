"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer
lazy import pandas as pd

from annotate import address
from annotate.errors import PairjuryError
lazy from annotate.cli.output import printable
lazy from annotate.formats import combining, reading
lazy from annotate.formats.reading import Table
lazy from annotate.study.study import Study

Folder = Annotated[Path, typer.Option("--study", metavar="DIR", help="The study's folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
By = Annotated[
    list[str] | None, typer.Option(metavar="TAG", help="A tag to split by. May be repeated.")
]
Map = Annotated[
    list[str] | None,
    typer.Option(
        "--map",
        metavar="THEIRS=OURS",
        help="Rename a column (rater=annotator), say what a winner means (1=a), or leave either "
        "out (unsure=skip). May be repeated.",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The files' encoding, such as cp1250, if it is not found."),
]
Files = Annotated[
    list[Path] | None, typer.Argument(metavar="[FILE...]", help="Read these, and no study.")
]
NoScreening = Annotated[bool, typer.Option("--no-screening", help="Count every annotator.")]
HERE = Path()


def checked_url(url: str | None) -> str | None:
    try:
        return address.checked(url)
    except PairjuryError as error:
        raise typer.BadParameter(str(error)) from None


def opened(folder: Path) -> Study:
    return Study.open(folder)


def tables(files: list[Path], maps: list[str] | None, encoding: str | None = None) -> list[Table]:
    """The files' tables, for results without a study. How they were read goes to standard error."""
    found = reading.read_files(files, reading.parse_mapping(maps or []), encoding)
    for table in found:
        _note(table, *table.notes)
    return found


def _note(table: Table, *notes: str) -> None:
    for note in notes:
        typer.echo(printable(f"{Path(table.name).name}: {note}"), err=True)


def labels_in(files: list[Path], maps: list[str] | None, encoding: str | None) -> pd.DataFrame:
    found = tables(files, maps, encoding)
    combining.require(found, "labels")
    for table in found:
        if table.kind != "labels" and table.tags.empty:
            _note(table, f"Not used here, as it holds {table.kind}.")
    return combining.combined(found, "labels")
