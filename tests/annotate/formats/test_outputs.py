"""Nothing writes over a file that was read, and nothing but our own apostrophes is taken off."""

import io
from pathlib import Path

import pandas as pd
import pytest

from annotate import Study
from annotate.formats import exports, reading
from annotate.model.errors import PairjuryError
from tests.annotate.services.runs.support import configure
from tests.judging.conftest import api  # noqa: F401
from tests.judging.model_server import says
from tests.support import fill, imported, read_table, sql

PREFERENCES = "prompt,chosen,rejected\nWhich?,'-v' is verbose,'=' assigns\n"
MODELS = "model,family,lineage,revision,decoding\nm,f,,'-rc1',\n"
JUDGMENTS = "prompt_id,model_a,model_b,winner,judge\n1,x,y,a,j\n1,y,x,a,j\n"


def written(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


def other_names(path, suffix):
    Path(f"soft{suffix}").symlink_to(path.absolute())
    Path(f"hard{suffix}").hardlink_to(path)
    Path("folder").symlink_to(path.absolute().parent)
    spellings = [path, path.absolute(), f"in/../{path}", f"folder/{path.name}"]
    return [*spellings, f"soft{suffix}", f"hard{suffix}"]


@pytest.mark.parametrize(
    ("command", "option", "suffix"), [("pick", "-o", ".csv"), ("audit", "--html", ".html")]
)
def test_a_command_keeps_its_own_input(cli, command, option, suffix):
    path = written(f"in/j{suffix}", JUDGMENTS)
    for name in other_names(path, suffix):
        assert "Choose another name" in cli(command, path, option, name, code=1).err
    assert path.read_text() == JUDGMENTS
    cli(command, path, option, written(path.name, "an earlier result"))


@pytest.mark.parametrize(("table", "text"), [("preferences", PREFERENCES), ("models", MODELS)])
def test_an_export_keeps_what_the_study_imported(any_study, cli, monkeypatch, table, text):
    path, copy = written("in/data.csv", text), written("copy.csv", text)
    for file in (path, copy, copy):
        cli("import", file, "--study", any_study.folder)
    path.write_text(text + "\n")
    # Writing to a hard link replaces the link, and leaves the input.
    for name in [*other_names(path, ".csv")[:-1], copy]:
        cli("export", table, "-o", name, "--study", any_study.folder, code=1)
    any_study.import_files(written("more.csv", text.replace("Which", "What").replace("m,f", "n,f")))
    for _ in range(2):  # a namesake, which holds other rows
        any_study.export(table, "data.csv")
    monkeypatch.chdir("in")
    with pytest.raises(PairjuryError, match="Choose another name"):
        any_study.export(table, "data.csv")
    assert Path("data.csv").read_text() == text + "\n"


def test_a_report_keeps_what_the_study_imported(study, cli):
    study.import_files(written("j.html", JUDGMENTS))
    cli("audit", "--html", "j.html", "--study", study.folder, code=1)


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("verify --verifier exact", "prompt_id,reference\nzqid0,2\n"),
        ("generate", "prompt\nWhy?\n"),
        ("probe logprob --from", "judge,prompt_id,model,logprob\nj,zqid0,zqalpha-7b,-1\n"),
    ],
)
def test_the_other_readers_files_are_kept(study, api, cli, command, text):  # noqa: F811
    configure(fill(study, 1), api, "pen", "generators", family="quill")
    configure(study, api)
    api.reply = lambda _: says("Because.")
    cli(*command.split(), written("given.csv", text), "--study", study.folder)
    cli("export", "labels", "-o", "given.csv", "--study", study.folder, code=1)
    assert Path("given.csv").read_text() == text


@pytest.mark.parametrize("how", ["uploaded", "moved", "released"])
def test_where_only_its_name_is_known(study, cli, how):
    if how == "uploaded":
        imported(study, [read_table("Data.csv", PREFERENCES.encode())])
    else:
        study.import_files(written("in/Data.csv", PREFERENCES))
        Path("in").rename("elsewhere")
    if how == "released":
        sql(study, "UPDATE source SET path_sha256 = ''")
    for name in ("Data.csv", "data.CSV"):
        with pytest.raises(PairjuryError, match="Choose another name"):
            study.export("preferences", written(name, PREFERENCES))


def test_our_own_export_is_replaced_unless_it_was_imported(study, cli):
    imported(study, [read_table("j.csv", JUDGMENTS.encode())])
    for _ in range(2):
        study.export("judgments", "j.csv")
    other = Study.create("other")
    imported(other, [read_table("j.csv", Path("j.csv").read_bytes())])
    with pytest.raises(PairjuryError, match="Choose another name"):
        other.export("labels", "j.csv")


def test_other_peoples_apostrophes_stay():
    [row] = read_table("p.csv", PREFERENCES.encode()).rows.itertuples()
    assert (row.response_a, row.response_b) == ("'-v' is verbose", "'=' assigns")
    assert read_table("m.csv", MODELS.encode()).rows["revision"].tolist() == ["'-rc1'"]


def test_ours_come_off_but_not_in_rows_that_were_added():
    answers = ["- item", "'-v' is verbose", "=1+1", "plain"]
    rows = pd.DataFrame({"prompt": list("PQRS"), "chosen": answers, "rejected": "no"})
    content = exports.encoded(rows, ".csv") + b"T,'-q' is quiet,no\r\n"
    cells = pd.read_csv(io.BytesIO(content), dtype="str")
    assert not cells["chosen"].str.match("[=-]").any()
    retitled = cells.rename(columns=str.title).to_csv(index=False).encode()
    for again in (content, retitled, exports.encoded(cells, ".xlsx")):
        table = read_table("p", again)
        assert table.rows["response_a"].tolist() == [*answers, "'-q' is quiet"]
        assert table.tags.empty


def test_picked_pairs_come_back_with_their_texts(cli):
    texts = {"x": "- one", "y": "=2"}
    rows = [
        {"prompt": "Q", "model_a": a, "model_b": b, "winner": "a", "judge": "j"}
        | {"response_a": texts[a], "response_b": texts[b]}
        for a, b in ("xy", "yx")
    ]
    pd.DataFrame(rows).to_csv("j.csv", index=False)
    cli("pick", "j.csv", "-o", "picked.csv")
    [table] = reading.read_files(["picked.csv"])
    assert table.rows[["response_a", "response_b"]].to_numpy().tolist() == [["- one", "=2"]]
