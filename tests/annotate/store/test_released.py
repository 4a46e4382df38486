"""A study that a release wrote opens whole. The files in tests/released never change."""

import gzip
import json
from pathlib import Path

import pytest

from annotate import Study
from annotate.formats.exports import records
from annotate.services import exporting
from annotate.store.database import URL_VARIABLE
from annotate.store.schema import REVISIONS
from tests.support import Person

FORMATS = sorted((Path(__file__).parents[2] / "released").iterdir())


def test_the_first_format_is_kept():
    assert FORMATS[0].name == REVISIONS[0]


@pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)
@pytest.mark.parametrize("through", ["its folder", "a backup on postgres"])
def test_it_opens_whole_and_work_goes_on(stored, through, tmp_path, monkeypatch, request):
    (tmp_path / "study.toml").write_bytes((stored / "study.toml").read_bytes())
    (tmp_path / "study.db").write_bytes(gzip.decompress((stored / "study.db.gz").read_bytes()))
    study = Study.open(tmp_path)
    if through != "its folder":
        monkeypatch.setenv(URL_VARIABLE, request.getfixturevalue("postgres").new_database())
        study = Study.create(tmp_path / "moved", restore=study.back_up())
    held = json.loads((stored / "held.json").read_text("utf-8"))
    results = study.results()
    for name, rows in held["tables"].items():
        found = records(exporting.table(results, name))
        assert len(found) == len(rows), name
        # Later releases may add columns.
        assert [{c: row[c] for c in rows[0]} for row in found] == rows, name
    assert study.sign_in(held["token"]).name == "simulated-1"
    assert Person(study, "newcomer").work(3, "tie") >= 1
    study.close()
