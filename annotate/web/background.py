"""Serve a study from a notebook or a script, in a process that ends when its caller does."""

import signal
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path

from annotate.model.addresses import LOOPBACK, PORT, checked_url
from annotate.model.arguments import checked
from annotate.model.errors import PairjuryError
from annotate.study import Study


@dataclass(frozen=True)
class Server:
    """A running app. `link` is the lead's."""

    link: str
    _process: subprocess.Popen[str] = field(repr=False)

    def stop(self) -> None:
        _stop(self._process)


def _stop(process: subprocess.Popen[str]) -> None:
    with process:
        process.terminate()


_running: dict[Path, Server] = {}


@checked
def serve(study: Study, host: str = LOOPBACK, port: int = PORT, url: str | None = None) -> Server:
    """Start the app and return at once. Running the same cell again restarts it."""
    checked_url(url)
    if earlier := _running.pop(study.folder, None):
        earlier.stop()
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, study.folder, host, str(port), url or ""],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,  # interrupting a cell must not stop the annotators
    )
    assert process.stdout
    try:
        if not (said := process.stdout.readline().strip()).startswith("http"):
            raise PairjuryError(said or "The server could not start. Its log says why.")
        _running[study.folder] = Server(study.invite("lead", lead=True, url=said), process)
    except BaseException:
        _stop(process)
        raise
    return _running[study.folder]


def _end_with_caller() -> None:
    sys.stdin.read()
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    from annotate.web import server

    threading.Thread(target=_end_with_caller, daemon=True).start()
    folder, host, port, url = sys.argv[1:]
    try:
        server.serve(Study.open(folder), host, int(port), url, lambda at: print(at, flush=True))
    except PairjuryError as error:
        print(error)
