import gc
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright
from sqlalchemy.engine.default import DefaultDialect

from annotate import Study
from annotate.cli import GARBAGE_EVERY, main
from annotate.store.database import URL_VARIABLE
from tests.needs import lacking
from tests.postgres import Postgres, binaries
from tests.support import Server, launch

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session", autouse=True)
def quick_process():
    """Hundreds of studies run the same queries, so they share the compiled ones."""
    gc.set_threshold(GARBAGE_EVERY)
    compiled, create_engine = {}, sa.create_engine

    def sharing(*arguments, **options):
        return create_engine(*arguments, execution_options={"compiled_cache": compiled}, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sa, "create_engine", sharing)
        patch.setattr(DefaultDialect, "__eq__", lambda one, other: type(one) is type(other))
        patch.setattr(DefaultDialect, "__hash__", lambda dialect: hash(type(dialect)))
        yield


@pytest.fixture(scope="session")
def public():
    """Public labels and verdicts, which are other people's and so not in this repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        skip = lacking if folder.parent.is_dir() else pytest.skip
        skip("the public data sets are not beside this checkout")
    return folder


@pytest.fixture
def study(tmp_path):
    return Study.create(tmp_path / "study")


@pytest.fixture(autouse=True)
def no_real_database(monkeypatch):
    monkeypatch.delenv(URL_VARIABLE, raising=False)


@pytest.fixture(scope="session")
def postgres():
    if not binaries():
        lacking("NO POSTGRESQL: install its server, version 15 or later")
    server = Postgres(flushing=False)
    yield server
    server.remove()


@pytest.fixture(params=["sqlite", "postgres"])
def any_study(request, tmp_path, monkeypatch):
    """A study on each database in turn. Processes that the test starts find the same one."""
    if request.param == "postgres":
        monkeypatch.setenv(URL_VARIABLE, request.getfixturevalue("postgres").new_database())
    study = Study.create(tmp_path / "study")
    yield study
    study.close()


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run a command in this process, in an empty folder, and check its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["pairjury", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        got = stopped.value.code or 0
        if isinstance(got, str):
            got, err = 1, err + got
        assert got == code, out + err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def serve(tmp_path):
    servers = []

    def start(study, *arguments, **options):
        servers.append(Server(study, tmp_path / f"server{len(servers)}.log", *arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
        assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if chromium := launch(playwright):
            yield chromium
            return
    lacking("NO BROWSER: install Chromium, or run `playwright install chromium`")


@pytest.fixture
def visit(browser):
    """Open a link in a browser of its own. `watch` is given the page before it loads."""
    contexts, errors = [], []

    def open_link(link, watch=None, **options):
        contexts.append(browser.new_context(**options))
        contexts[-1].set_default_timeout(60_000)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        if watch:
            watch(page)
        page.goto(link)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not errors
