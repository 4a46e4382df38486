import csv
import io
import json
from typing import get_args

import openpyxl
import pandas as pd
import pytest

from annotate import Study
from annotate.cli.files import Export
from annotate.formats import exports
from annotate.model.errors import PairjuryError
from annotate.services import exporting
from tests.support import Person, answers, imported, load, read_table

SUFFIXES = [".csv", ".jsonl", ".parquet", ".xlsx"]
AWKWARD = ["=1+1", "- item\r\n", "'=x", "@a", "", "007", "+é"]


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    study = Study.create(tmp_path_factory.mktemp("labelled"))
    rows = answers(8)
    rows.loc[: len(AWKWARD) - 1, "response"] = AWKWARD
    load(study, rows)
    study.sample(20, by=["topic"])
    for name in ("=zqp", "zqq", "zqr"):
        Person(study, name).work(choice=lambda a, b: "a" if a > b else "b", note=f"-{name}")
    textless = {"prompt_id": "other", "model_a": "x", "model_b": "y", "winner": "a"}
    load(study, [textless], [textless | {"judge": "j", "winner": "error", "order_known": False}])
    return study


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_exports_import_back_to_the_same_tables(labelled, study, suffix):
    results = labelled.results()
    for name in ("labels", "judgments", "responses", "models"):
        content = exports.encoded(exporting.table(results, name, texts=True), suffix)
        imported(study, [read_table(name + suffix, content)])
    pd.testing.assert_frame_equal(study.labels(), results.labels)
    pd.testing.assert_frame_equal(study.judgments(), results.judgments)
    before, after = (s.responses().set_index(["prompt_id", "model"]) for s in (labelled, study))
    pd.testing.assert_frame_equal(before.sort_index(), after.sort_index())


def test_exported_labels_give_the_studys_own_results(labelled, study, cli):
    own = json.loads(cli("agreement", "--study", labelled.folder, "--json").out)
    cli("export", "labels", "--study", labelled.folder, "-o", "labels.csv")
    assert json.loads(cli("agreement", "labels.csv", "--json").out) == own
    cli("import", "labels.csv", "--study", study.folder)
    assert json.loads(cli("agreement", "--study", study.folder, "--json").out) == own


def test_every_export_comes_in_every_format_and_can_be_without_names(labelled):
    assert set(get_args(Export)) == set(exporting.EXPORTS)
    results = labelled.results()
    for name in exporting.EXPORTS:
        rows = exporting.table(results, name, texts=True, pseudonymise=True)
        files = {suffix: exports.encoded(rows, suffix) for suffix in SUFFIXES}
        assert len(pd.read_parquet(io.BytesIO(files[".parquet"]))) == len(rows)
        assert not any(who in files[".jsonl"] for who in (b"zqp", b"zqq", b"zqr")), name
    assert exporting.table(results, "labels", pseudonymise=True)["annotator"].nunique() == 3


def test_formulas_stay_text():
    rows = pd.DataFrame({"=h": AWKWARD, "n": -1})
    sheet = openpyxl.load_workbook(io.BytesIO(exports.encoded(rows, ".xlsx"))).active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    lines = list(csv.reader(io.StringIO(exports.encoded(rows, ".csv").decode("utf-8-sig"), "")))
    assert not any(line[0].startswith(tuple("=+-@")) for line in lines)
    assert lines[1][1] == "-1"
    with pytest.raises(PairjuryError, match="32,767"):
        exports.encoded(pd.DataFrame({"t": ["x" * 40_000]}), ".xlsx")


def test_preferences_count_what_they_leave_out(study, cli, tmp_path):
    pair = {"prompt": "Q", "model_a": "y", "model_b": "x", "response_a": "Y", "response_b": "X"}
    votes = [("1", "a"), ("2", "tie"), ("3", "a"), ("3", "b")]
    load(study, [pair | {"prompt_id": key, "winner": winner} for key, winner in votes])
    load(study, [pair | {"prompt_id": "0", "winner": "a", "response_b": "Y"}])
    said = cli("export", "preferences", "--study", study.folder, "-o", "p.jsonl").out
    assert "1 tied, 1 unresolved, 1 without" in said
    found = json.loads((tmp_path / "p.jsonl").read_text())
    assert found == {"prompt": "Q", "chosen": "Y", "rejected": "X"}
    chat = [{"role": "system", "content": "S"}, {"role": "user", "content": "Q"}]
    load(study, [pair | {"prompt_id": "4", "prompt": chat, "winner": "b"}])
    rows = study.table("preferences")
    assert rows["prompt"].tolist() == [chat[1:], chat]
    assert rows["chosen"][1] == [{"role": "assistant", "content": "X"}]
    for suffix in SUFFIXES:
        back = read_table("p" + suffix, exports.encoded(rows, suffix)).rows
        assert back["response_a"].tolist() == ["Y", "X"]


def test_a_failed_export_leaves_the_old_file(labelled, cli, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    said = cli("export", "labels", "--study", labelled.folder, "-o", "out.csv", code=1).err
    assert "No space" in said
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_pseudonyms_are_not_undone_by_tags(study):
    votes = [
        {"prompt_id": n, "model_a": "x", "model_b": "y", "winner": "a", "annotator": f"p{n % 2}"}
        | {"topic": f"t{n // 2}", "desk": f"zq{n % 2}", "status": f"zq{n % 2}", "ip": "zq"}
        for n in range(4)
    ]
    load(study, votes)
    for name in exporting.EXPORTS:
        rows = study.table(name, pseudonymise=True)
        assert b"zq" not in exports.encoded(rows, ".jsonl"), name
    kept = study.table("consensus", pseudonymise=True)
    assert {"topic", "status"} <= set(kept.columns)
