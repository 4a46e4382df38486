"""The commands and the pages do nothing that Python cannot."""

import ast
import inspect
from pathlib import Path

import pytest
import typer.main

import analysis
import annotate
from annotate import Files, PairjuryError, Study
from annotate.cli import app, errors
from annotate.model.errors import Command, Option

SOURCE = Path(annotate.__file__).parent
METHODS = {command: method for method, command in errors.COMMANDS.items()}
# Where an option's Python name is another.
ARGUMENTS = {"maps": "mapping", "no_screening": "screen", "judge": "judges"}
OF_ONE_COMMAND = {("backup", "file"): "path"}
# These choose what is printed or where, and `files` makes it `Files` in place of `Study`.
PRINTING = {"json", "details", "study", "files", "browser"}


def commands(group=None, prefix=""):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


@pytest.mark.parametrize(("name", "command"), list(commands()), ids=list(dict(commands())))
def test_a_command_has_its_method_with_the_same_options(name, command):
    method = METHODS.get(name, name)
    calls = [annotate.serve] if name == "serve" else [getattr(Study, method)]
    if name == "demo":
        calls.append(annotate.serve)
    if hasattr(Files, method):
        calls += [getattr(Files, method), Files.__init__]
    if name == "plan":
        calls.append(analysis.plan)
    taken = {parameter for call in calls for parameter in inspect.signature(call).parameters}
    options = {option.name for option in command.params} - PRINTING
    assert {OF_ONE_COMMAND.get((name, o), ARGUMENTS.get(o, o)) for o in options} - taken == set()


def attributes(package):
    for file in (SOURCE / package).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Attribute):
                yield ast.unparse(node.value), node.attr


@pytest.mark.parametrize("package", ["cli", "web"])
def test_nothing_reaches_past_the_api(package):
    used = list(attributes(package))
    past = [name for owner, name in used if owner.endswith("study") and name.startswith("_")]
    past += [owner for owner, name in used if name == "store"]
    assert past == []


def test_each_command_that_changes_a_study_has_a_place_in_the_pages():
    used = {name for owner, name in attributes("web") if owner.endswith("study")}
    in_pages = {"workbook": "reserve_workbook"}
    changing = (
        "import_files sample pick undo rename invite revoke erase open_crowd close_crowds workbook"
    )
    assert {in_pages.get(name, name) for name in changing.split()} <= used
    assert [name for name in used if not hasattr(Study, name)] == ["folder"]


def test_each_interface_words_an_errors_fix(study, cli):
    with pytest.raises(PairjuryError, match=r"`study\.import_files\('FILE'\)`") as raised:
        study.sample(1)
    assert raised.value.fixes == [Command("import_files", "FILE")]
    assert (
        "`pairjury import FILE`" in cli("sample", "--pairs", 1, "--study", study.folder, code=1).err
    )
    assert errors.worded(PairjuryError(t"Raise {Option('max_cost')}.")) == "Raise --max-cost."
