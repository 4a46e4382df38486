"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from annotate.model import addresses
from annotate.model.errors import PairjuryError
lazy from annotate.cli.output import printable
lazy from annotate.files import Files as ReadFiles
lazy from annotate.formats import reading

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
        return addresses.checked_url(url)
    except PairjuryError as error:
        raise typer.BadParameter(str(error)) from None


def mapping(maps: list[str] | None) -> dict[str, str]:
    return reading.parse_mapping(maps or [])


@contextmanager
def read(files: list[Path], maps: list[str] | None, encoding: str | None) -> Iterator[ReadFiles]:
    """For results without a study. How the files were read goes to standard error."""
    found = ReadFiles(*files, mapping=mapping(maps), encoding=encoding)
    try:
        yield found
    finally:
        for note in found.notes:
            typer.echo(printable(note), err=True)
