"""The app as a notebook starts it."""

import socket
import subprocess
import sys
from urllib.parse import urlsplit

import httpx
import pytest

from annotate import PairjuryError, serve
from tests.support import until


def answers_at(link):
    try:
        return httpx.get(link, trust_env=False, timeout=60).status_code == 303
    except httpx.TransportError:
        return False


def test_a_cell_can_be_run_again_and_links_lead_to_the_app(study, cli):
    port = urlsplit(serve(study, port=0).link).port
    app = serve(study, port=port)
    assert answers_at(app.link)
    assert answers_at(cli("invite", "p", "--study", study.folder).out.split()[-1])
    app.stop()
    app.stop()
    assert not answers_at(app.link)


def test_a_port_in_use_is_named(study):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(PairjuryError, match="use"):
        serve(study, port=taken.getsockname()[1])


def test_the_app_ends_with_a_killed_kernel(study):
    cell = "from annotate import *; print(serve(Study.open(), port=0).link, flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", cell], cwd=study.folder, **pipes) as kernel:
        link = kernel.stdout.readline().strip()
        assert answers_at(link)
        kernel.kill()
    until(lambda: not answers_at(link))
