"""After `erase`, the name is nowhere."""

import gzip
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from annotate import Study
from annotate.model.results import EXPORTS
from annotate.services import exporting
from annotate.store import erasure
from tests.support import FAMILIES, Person, fill

A, B, _ = FAMILIES
NAME = "Zqanna Zqberg"


def traces(study, tmp_path):
    """The places where any part of the name, or the address, can still be read."""
    places = {path.name: path.read_bytes() for path in study.folder.glob("study.db*")}
    places["backup"] = study.back_up(
        tmp_path / f"backup{len(list(tmp_path.iterdir()))}"
    ).read_bytes()
    results = study.results()
    places |= {name: exporting.table(results, name).to_csv().encode() for name in EXPORTS}
    places |= {"report": study.report().html(), "actions": study.undo().to_csv().encode()}
    return [place for place, held in places.items() if re.search(rb"(?i)zqanna|zqberg|zq@", held)]


@pytest.fixture
def labels(tmp_path):
    rows = pd.DataFrame(
        {"prompt_id": [f"zqid{p}" for p in range(4)], "model_a": A, "model_b": B, "winner": "a"}
        | {
            "annotator": [NAME, NAME, NAME, "other"],
            "note": ["Signed, Zqanna", None, None, f"Ask {NAME}"],
        }
        | {"email": ["zq@example.org"] * 3 + ["other@example.org"]}
    )
    (tmp_path / NAME).mkdir()
    rows.to_csv(file := tmp_path / NAME / "labels-zqanna_zqberg.csv", index=False)
    rows[["prompt_id", "model_a", "model_b", "winner"]].assign(judge="j").to_csv(tmp_path / "j.csv")
    return file


def test_the_name_is_gone_and_no_file_brings_it_back(any_study, labels, tmp_path):
    study = fill(any_study)
    study.import_files(labels, tmp_path / "j.csv")
    Person(study, "Zqanna Zqbergg").work(2, note="It is me, Zqanna")
    study.rename("annotator", "Zqanna Zqbergg", NAME)
    study.waive_practice(NAME)
    study.overrule("other", "keep", f"Vouched for by {NAME}.")
    count = len(study.labels())
    assert NAME.encode() in study.back_up(tmp_path / "before").read_bytes()

    alias = study.erase(NAME)
    assert traces(study, tmp_path) == []
    assert set(study.labels()["annotator"]) == {alias, "other"}
    assert study.responses()["topic"].notna().all()
    assert set(study.responses()["email"].dropna()) == {"other@example.org"}

    study.import_files(labels)
    pd.read_csv(labels).assign(annotator=lambda rows: rows["annotator"].str.upper())[::-1].to_csv(
        labels, index=False
    )
    study.import_files(labels)
    assert len(study.labels()) == count
    assert traces(study, tmp_path) == []


def test_a_database_too_large_to_rewrite_keeps_no_trace_either(study, labels, monkeypatch):
    monkeypatch.setattr(erasure, "REWRITTEN_BYTES", 0)
    fill(study).import_files(labels)
    study.erase(NAME)
    assert not any(b"Zqanna" in file.read_bytes() for file in study.folder.glob("study.db*"))


def test_a_short_name_spoils_nobody_elses_notes_or_tags(study):
    fill(study).import_files(pd.DataFrame([{"prompt_id": "zqid0", "grade": "a"}]))
    Person(study, "a").work()
    Person(study, "other").work(1, note="A is a mess.")
    study.erase("a")
    assert study.labels()["note"].dropna().tolist() == ["A is a mess."]
    assert study.responses()["grade"].count() == 3


def test_a_pseudonymised_log_numbers_everyone_it_is_about(study):
    Person(fill(study), NAME).work(1)
    study.waive_practice(NAME)
    study.rename("annotator", NAME, "Zqanna")
    log = study.table("decisions", pseudonymise=True)
    assert "zq" not in log[log["kind"] != "family"].to_csv().lower()
    assert log.set_index("kind")["subject"]["practice waived"] == "annotator-001"


def test_a_name_that_format_0001_stored_is_erased_too(tmp_path):
    released = Path(__file__).parents[2] / "released" / "0001"
    shutil.copy(released / "study.toml", tmp_path)
    (tmp_path / "study.db").write_bytes(gzip.decompress((released / "study.db.gz").read_bytes()))
    Study.open(tmp_path).erase("simulated-2")
    assert not [file for file in tmp_path.glob("study.db*") if b"simulated-2" in file.read_bytes()]


def test_later_columns_strata_and_run_together_file_names_are_erased(any_study, tmp_path):
    study = fill(any_study)
    study.undo("last")
    votes = pd.DataFrame([{"prompt_id": "zqid0", "model_a": A, "model_b": B, "winner": "a"}])
    votes = votes.assign(annotator="zqanna")
    votes.to_csv(first := tmp_path / "zqanna2027.csv", index=False)
    later = votes.assign(email="zq@example.org", full_name=NAME)
    later.to_csv(second := tmp_path / "ZqannaLabels.csv", index=False)
    votes.drop(columns="annotator").assign(judge="j").to_csv(tmp_path / "j.csv", index=False)
    for file in (first, second, tmp_path / "j.csv"):
        study.import_files(file)
    study.sample(18, by="email")
    study.erase("zqanna")
    assert traces(study, tmp_path) == []
    study.import_files(first, second)
    assert traces(study, tmp_path) == []


def test_a_topic_that_is_also_a_name_stays(study):
    fill(study).invite("zqtag0")
    study.erase("zqtag0")
    assert study.responses()["topic"].notna().all()
