"""The manual's examples run as they are written, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import httpx
import pandas as pd
import pytest
import typer.main

from annotate import Study
from annotate.cli import app
from annotate.web import background
from tests.annotate.services.runs.support import configure
from tests.judging.conftest import api  # noqa: F401
from tests.judging.model_server import says, verdict
from tests.support import Card

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


@pytest.fixture
def clone(cli, tmp_path):
    shutil.copytree(ROOT / "data", tmp_path / "data")


def test_the_first_study(clone, cli):
    for line in "".join(examples("first-study.md", "sh")).splitlines():
        cli(*shlex.split(line)[1:])
    assert Study.open("my-study").status().counts["sampled_pairs"] == 120
    assert Path("consensus.csv").exists()


def test_the_python_examples(clone, visit, api, monkeypatch, capsys):  # noqa: F811
    monkeypatch.setattr(background.serve.__wrapped__, "__defaults__", ("127.0.0.1", 0, None))
    starting, serving, screening, judging, alone = examples("python.md", "python")
    names = {}
    exec(starting + serving, names)
    for link in names["links"]:
        card = Card(visit(link))
        for _ in range(12):
            card.label(longer)
        card.saved()
    exec(screening, names)
    assert names["agreement"].consensus["status"].tolist() == ["unanimous"] * 12

    api.reply = lambda request: says(verdict(longer(*request.answers).upper()))
    configure(names["study"], api)
    exec(judging + alone, names)
    assert len(pd.read_csv("joined.csv")) == 12
    assert "judy" in capsys.readouterr().out
    with pytest.raises(httpx.ConnectError):
        httpx.get(names["app"].link, trust_env=False)

    names |= {name: getattr(names["study"], name)() for name in ("responses", "models")}
    exec(*examples("judge-measures.md", "python"), names)
    assert "judy" in names["study"].report()._repr_html_()


def longer(a, b):
    return "a" if (len(a), a) > (len(b), b) else "b"


def test_every_command_is_in_the_reference_and_every_page_in_the_readme():
    reference = (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert [
        name for name in typer.main.get_command(app).commands if f"`{name}" not in reference
    ] == []
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_links_between_pages():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.S)
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
