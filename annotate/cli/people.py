"""Commands that let people in, and out."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import options
from annotate.cli.options import HERE, Folder
from annotate.model.errors import PairjuryError
lazy from annotate.cli import output
lazy from annotate.study import Study

Name = Annotated[str, typer.Argument(metavar="NAME")]
Url = Annotated[
    str | None,
    typer.Option(
        help="Where they reach the app. [default: as last served]", callback=options.checked_url
    ),
]

app = typer.Typer()
crowd = typer.Typer(help="Let people from a crowd platform sign up.", no_args_is_help=True)
app.add_typer(crowd, name="crowd")


@app.command()
def invite(
    name: Name,
    study: Folder = HERE,
    lead: Annotated[
        bool, typer.Option("--lead", help="They may see and change everything.")
    ] = False,
    url: Url = None,
) -> None:
    """Print someone's personal link."""
    link = Study.open(study).invite(name, lead=lead, url=url)
    role = "a lead" if lead else "an annotator"
    output.say(f"Send this to {name} alone. It signs them in as {role}:")
    output.link(link)


@app.command()
def revoke(name: Name, study: Folder = HERE) -> None:
    """End someone's links. Their labels stay."""
    Study.open(study).revoke(name)
    output.say(f"The links of {name} no longer work, and their pairs are back in the queue.")


@app.command()
def erase(name: Name, study: Folder = HERE) -> None:
    """Remove someone's name and notes for good. Their labels stay."""
    alias = Study.open(study).erase(name)
    output.say(f"They are now {alias}. Earlier exports and backups still hold the name.")


@crowd.command("open")
def open_link(
    consent: Annotated[Path, typer.Option(help="A Markdown file of what they consent to.")],
    code: Annotated[str, typer.Option(help="The completion code, shown at the end.")],
    people: Annotated[int, typer.Option(min=1, max=100_000, help="How many may join.")],
    labels: Annotated[int, typer.Option(min=1, max=5000, help="How many pairs each labels.")],
    study: Folder = HERE,
    url: Url = None,
) -> None:
    """Print an open link."""
    try:
        terms = consent.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise PairjuryError(f"{consent} is not UTF-8 text. Save it as that.") from None
    link = Study.open(study).open_crowd(terms, code, people, labels, url=url)
    output.say("The platform must add ?PROLIFIC_PID=, ?workerId= or ?id= and each person's id to:")
    output.link(link)


@crowd.command()
def close(study: Folder = HERE) -> None:
    """Revoke the open links. Those who have joined can finish."""
    output.say(f"Open links closed: {Study.open(study).close_crowds()}.")
