from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from annotate import Study
from annotate.model.errors import PairjuryError
from annotate.store.database import URL_VARIABLE
from tests.support import Person, fill, load, sql

TABLES = ("responses", "labels", "judgments", "models", "consensus", "joined")
VERDICT = {"prompt_id": "zqid0", "model_a": "zqalpha-7b", "model_b": "zqbeta-13b", "judge": "j"}


@pytest.mark.parametrize("target", ["sqlite", "postgres"])
def test_a_study_moves_whole_between_databases_and_work_goes_on(
    any_study, target, tmp_path, monkeypatch, request
):
    load(fill(any_study), [VERDICT | {"winner": "a", "reason": "nul\0"}])
    any_study.settings_path.write_text('instructions = "Ours."')
    person = Person(any_study, "p")
    person.work(5)
    unsent = person.entry(person.hand[0])
    backup = any_study.back_up()

    monkeypatch.delenv(URL_VARIABLE, raising=False)
    if target == "postgres":
        monkeypatch.setenv(URL_VARIABLE, request.getfixturevalue("postgres").new_database())
    moved = Study.create(tmp_path / "moved", restore=backup)
    assert moved.settings.instructions == "Ours."
    for table in TABLES:
        pd.testing.assert_frame_equal(getattr(moved, table)(), getattr(any_study, table)())
    assert moved.sign_in(person.token) == person.member
    person.study = moved
    assert person.send(unsent)["refused"] == []
    assert (person.work(), Person(moved, "new").work()) == (12, 18)
    moved.close()


def test_a_backup_taken_during_labelling_is_of_one_moment(any_study, tmp_path, monkeypatch):
    person = Person(fill(any_study, 60), "p")
    person.work(1)
    with ThreadPoolExecutor() as pool:
        working = pool.submit(person.work)
        backups = [any_study.back_up() for _ in range(2)]
    assert working.result() == 179
    monkeypatch.delenv(URL_VARIABLE, raising=False)
    for backup in backups:
        copy = Study.create(tmp_path / backup.stem, restore=backup)
        answered = sql(copy, "SELECT count(*) FROM assignment WHERE answered")[0][0]
        assert answered == len(copy.labels()) == 3 * 180 - copy.progress().counts["labels_wanted"]


def test_nothing_is_ever_overwritten(any_study, cli, tmp_path):
    fill(any_study)
    cli("backup", "-o", "copy", "--study", any_study.folder)
    assert "exists already" in cli("backup", "-o", "copy", "--study", any_study.folder, code=1).err
    assert "already a study" in cli("restore", "copy", "--study", any_study.folder, code=1).err
    if any_study.store.engine.name == "postgresql":
        assert "already a study" in cli("restore", "copy", "--study", "elsewhere", code=1).err
    assert len(any_study.responses()) == 18


def test_a_file_that_is_no_backup_leaves_no_study_behind(study, tmp_path):
    (tmp_path / "junk").write_text("not a database " * 50)
    whole = fill(study).back_up()
    (tmp_path / "cut").write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    for name in ("junk", "cut"):
        with pytest.raises(PairjuryError, match=name):
            Study.create(tmp_path / "new", restore=tmp_path / name)
    assert len(Study.create(tmp_path / "new", restore=whole).responses()) == 18
