"""A study that a release wrote opens whole. The files in tests/released never change."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from annotate import Study
from annotate.formats.exports import records
from annotate.services import exporting
from annotate.store.database import URL_VARIABLE
from annotate.store.schema import REVISIONS
from tests.judging.conftest import api  # noqa: F401
from tests.support import Person

FORMATS = sorted((Path(__file__).parents[2] / "released").iterdir())


def unpacked(stored, folder):
    (folder / "study.toml").write_bytes((stored / "study.toml").read_bytes())
    (folder / "study.db").write_bytes(gzip.decompress((stored / "study.db.gz").read_bytes()))
    return folder


def test_a_run_in_progress_resumes_with_the_released_name_and_requests(tmp_path, api):  # noqa: F811
    with closing(sqlite3.connect(unpacked(FORMATS[0], tmp_path) / "study.db")) as db, db:
        unfinished = db.execute("SELECT item, request FROM attempt ORDER BY id LIMIT 2").fetchall()
        for item, _ in unfinished:  # as if the process had been killed with these in flight
            db.execute(
                "UPDATE task SET outcome = NULL, owner = 'dead', expires = 0 WHERE item = ?", [item]
            )
            sql = "DELETE FROM judgment WHERE judge = 'mock' AND pair_id = ? AND swapped = ?"
            db.execute(sql, [item // 2000, item % 2])
    study = Study.open(tmp_path)
    study.configure(judges={"mock": {"base_url": api.url, "model": "mock", "family": "mock"}})
    summary = study.judge(prompts=1)
    assert summary.runs[["run", "ok", "made_now"]].to_numpy().tolist() == [["r58ef9650f5", 6, 2]]
    sent = [json.dumps(request.body) for request in api.requests]
    assert sorted(sent) == sorted(json.dumps(json.loads(request)) for _, request in unfinished)


def test_a_released_draw_can_be_undone(tmp_path):
    study = Study.open(unpacked(FORMATS[0], tmp_path))
    labels = study.labels()
    study.undo(2)
    assert len(study.labels()) == len(labels)
    study.undo(int(study.undo()["id"].max()))
    pd.testing.assert_frame_equal(study.labels(), labels)


def test_the_first_format_is_kept():
    assert FORMATS[0].name == REVISIONS[0]


@pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)
@pytest.mark.parametrize("through", ["its folder", "a backup on postgres"])
def test_it_opens_whole_and_work_goes_on(stored, through, tmp_path, monkeypatch, request):
    study = Study.open(unpacked(stored, tmp_path))
    if through != "its folder":
        # The backup that opening made, if it migrated, is in the released format.
        backup = next(tmp_path.glob("*.pairjury"), None) or study.back_up()
        monkeypatch.setenv(URL_VARIABLE, request.getfixturevalue("postgres").new_database())
        study = Study.restore(backup, tmp_path / "moved")
    held = json.loads((stored / "held.json").read_text("utf-8"))
    results = study.results()
    for name, rows in held["tables"].items():
        found = records(exporting.table(results, name))
        assert len(found) == len(rows), (name, found[len(rows) :])
        # Later releases may add columns.
        assert [{c: row[c] for c in rows[0]} for row in found] == rows, name
    assert study.sign_in(held["token"]).name == "simulated-1"
    assert Person(study, "newcomer").work(3, "tie") >= 1
    study.close()
