"""LaTeX and paths in study.toml reach annotators and judges as they were typed."""

import tomllib
from pathlib import Path

import pytest

from annotate import Study
from annotate.model.errors import PairjuryError
from annotate.model.settings import Settings
from annotate.services import settings_file
from tests.annotate.services.runs.support import configure
from tests.judging.conftest import api  # noqa: F401
from tests.support import fill

RELEASED = Path(__file__).parents[2] / "released" / "0001" / "study.toml"
TYPED = [
    r"\boxed{1}",
    r"\frac{1}{2}",
    r"\text{cm}",
    r"2 \times 3",
    r"a \neq b",
    r"\left( x \right)",
    r"\(x\) and \[y\]",
    r"\epsilon \xi \underline{u}",
    r"x \to \nu",
    r"C:\temp\new",
    r"C:\Users\nina\My Files\train",
    r"data\test.csv",
]


def type_into(study, text):
    content = study.settings_path.read_text()
    for before in ("Being **correct**", "Decide which"):
        content = content.replace(before, f"{text} {before}")
    study.settings_path.write_text(content)
    return Study.open(study.folder).settings


@pytest.mark.parametrize("text", TYPED)
@pytest.mark.parametrize("template", [settings_file.TEMPLATE, RELEASED])
@pytest.mark.parametrize("saved", [False, True])
def test_typed_by_hand(study, template, text, saved):
    study.settings_path.write_bytes(template.read_bytes())
    if saved:
        study.configure(instructions=r"- Being **correct** is \emph{all}.")
    found = type_into(study, text)
    assert f"- {text} Being" in found.instructions
    assert found.judging.rubric.startswith(f"{text} Decide")
    study.configure(design={"lease_minutes": 3})
    assert (study.settings.instructions, study.settings.judging) == (
        found.instructions,
        found.judging,
    )


@pytest.mark.parametrize("quoted", ["", "'''"])
def test_saved_by_the_page(study, quoted):
    text = "\n".join([*TYPED, r"a \\ b \n", "\tindented", quoted + "end"]) + "\n"
    study.configure(instructions=text)
    assert study.settings.instructions == text


def test_a_judge_is_sent_what_was_typed(study, api):  # noqa: F811
    study.settings_path.write_bytes(RELEASED.read_bytes())
    configure(fill(study, 1), api)
    type_into(study, r"Compare \boxed{} with \frac{a}{b}.")
    study.judge("judy")
    assert r"Compare \boxed{} with \frac{a}{b}." in str(api.requests[0].body).replace("\\\\", "\\")


@pytest.mark.parametrize(
    "written",
    [
        r'"First.\nthen a \"word\",\n\tand \\boxed{caf\u00e9}\ne.g. this"',
        '"""\n\\titem \\\\frac \\\n   joined\\r\\n"""',
        r"'\boxed \\ \n'",
    ],
)
def test_escapes_that_were_meant_keep_their_meaning(study, written):
    text = f'# "C:\\dir\n[judging]\nrubric = {written}\n'
    text += '[judges.j]\nmodel = "m"\nextra = { stop = ["\\f", "\\next"] }'
    study.settings_path.write_text(text)
    found, meant = Study.open(study.folder).settings, tomllib.loads(text)
    assert found.judging.rubric == meant["judging"]["rubric"]
    assert found.judges["j"].extra == meant["judges"]["j"]["extra"]


def test_no_escape_gives_a_control_character(study):
    study.settings_path.write_text(r'judging = { rubric = "\u0008oxed", criteria = ["\frac"] }')
    found = Study.open(study.folder).settings.judging
    assert (found.rubric, found.criteria) == (r"\u0008oxed", [r"\frac"])


def test_the_default_wording_is_the_released_one():
    released = tomllib.loads(RELEASED.read_text())
    assert Settings().judging.model_dump(exclude_none=True) == released["judging"]
    assert Settings().instructions == released["instructions"]


@pytest.mark.parametrize("text", ['[judges.j]\nmodel = "C:\\models"', 'instructions = "in D:\\"\n'])
def test_an_error_says_how_to_write_a_backslash(study, text):
    study.settings_path.write_text(text)
    with pytest.raises(PairjuryError, match="single quotes"):
        Study.open(study.folder)
