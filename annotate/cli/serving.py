"""Commands that run the app."""

import os
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import options
from annotate.cli.options import HERE, Folder
from annotate.model.addresses import LOOPBACK, PORT
lazy from annotate.cli import output
lazy from annotate.study import URL_VARIABLE, Study
lazy from annotate.web import server

Host = Annotated[str, typer.Option(help="0.0.0.0 opens it to other machines.")]
Port = Annotated[int, typer.Option(min=0, max=65535)]


app = typer.Typer()


@app.command()
def demo(
    study: Folder = Path("pairjury-demo"),
    host: Host = LOOPBACK,
    port: Port = PORT,
    browser: Annotated[bool, typer.Option(help="Open it in your browser.")] = True,
) -> None:
    """Build the demo study and open it."""
    os.environ.pop(URL_VARIABLE, None)  # simulated labels have no place in a team's database
    if not (study / "study.db").exists():
        typer.echo(f"Building the demo study in {study} ...", err=True)
    _serve(Study.demo(study), host, port, None, browser=browser)


@app.command()
def serve(
    study: Folder = HERE,
    host: Host = LOOPBACK,
    port: Port = PORT,
    url: Annotated[
        str | None,
        typer.Option(help="Its public address, behind a proxy.", callback=options.checked_url),
    ] = None,
) -> None:
    """Run the app, and print the lead's link."""
    _serve(Study.open(study), host, port, url, browser=False)


def _serve(study: Study, host: str, port: int, url: str | None, *, browser: bool) -> None:
    def ready(base_url: str) -> None:
        link = study.invite("lead", lead=True, url=base_url)
        output.say(f"Serving {study.folder}. Ctrl-C stops it. The lead's link, for you alone:")
        output.link(link)
        if browser:  # in a thread, since a terminal browser would wait for the server
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    server.serve(study, host, port, url, ready)
