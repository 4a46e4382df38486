"""Kills, lost files and old libraries: each leaves a way on."""

import re
import shlex
import sqlite3
import subprocess
import sys

import pandas as pd
import pytest

from annotate import PairjuryError, Study
from annotate.store import actions, queue, staging
from annotate.store.database import Store
from tests.support import FAMILIES, Person, answers, fill

A, B, _ = FAMILIES


class KilledError(Exception):
    pass


def killed_at(write, work, monkeypatch):
    """Stop the work before its nth transaction, each of which is one step. False if it finished."""
    begin, count = Store.write, iter(range(1000))

    def counted(store):
        if next(count) == write:
            raise KilledError
        return begin(store)

    with monkeypatch.context() as patch:
        patch.setattr(staging, "HOLD_SECONDS", 0)
        patch.setattr(Store, "write", counted)
        try:
            work()
        except KilledError:
            return True
    return False


def test_a_kill_at_any_point_leaves_all_of_an_import_or_none(any_study, monkeypatch):
    study = any_study
    votes = pd.DataFrame(
        {"prompt_id": ["zqid0", "zqid1"], "model_a": A, "model_b": B, "winner": "a"}
    )
    files = answers(), votes.assign(annotator="q"), votes.assign(judge="j")
    files += (pd.DataFrame([{"model": A, "family": "f"}]),)

    def held():
        now = study.progress()
        sizes = [now.counts[name] for name in ("prompts", "responses", "labels", "judgments")]
        return [
            *sizes,
            len(now.people),
            len(study.models()),
            len(study.results().tags),
            len(study.undo()),
        ]

    seen = []
    while not any(held()) and killed_at(
        3 * len(seen), lambda: study.import_files(*files), monkeypatch
    ):
        seen.append(held())
    assert len(seen) > 3
    assert not any(map(any, seen[:-1]))
    assert held() == [6, 18, 2, 2, 1, 4, 6, 1]


def test_a_draw_that_was_killed_after_publishing_is_queued_on_opening(any_study, monkeypatch):
    any_study.import_files(answers())
    with monkeypatch.context() as patch:
        patch.setattr(queue, "release_unusable", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            any_study.sample(18, labels_per_pair=1)
    assert Person(Study.open(any_study.folder), "p").work() == 18


def test_labels_are_saved_and_nothing_is_seen_while_an_import_is_written(any_study, monkeypatch):
    person, seen, begin = Person(fill(any_study, 3), "p"), [], Store.write

    def between_turns(store):
        with monkeypatch.context() as patch:
            patch.setattr(Store, "write", begin)
            seen.append((person.work(1), len(any_study.responses())))
        return begin(store)

    with monkeypatch.context() as patch:
        patch.setattr(staging, "HOLD_SECONDS", 0)
        patch.setattr(Store, "write", between_turns)
        any_study.import_files(answers(9))
    assert seen[:5] == [(1, 9)] * 5
    assert {size for _, size in seen} == {9, 27}


def test_dry_runs_take_no_turn_at_writing(study, monkeypatch):
    fill(study)
    monkeypatch.setattr(actions, "begin", None)
    monkeypatch.setattr(study.store, "write", None)
    assert study.import_files(answers(9), dry_run=True)["new"].item() == 9
    assert not study.undo("last", dry_run=True).stored
    assert not study.rename("model", A, "x", dry_run=True).stored


def test_a_lost_study_toml_is_written_again_by_the_command_that_the_error_names(
    any_study, cli, monkeypatch
):
    fill(any_study).configure(instructions="Ours.", design={"labels_per_pair": 7})
    content = any_study.settings_path.read_bytes()
    any_study.settings_path.unlink()
    monkeypatch.chdir(any_study.folder)
    [advice] = re.findall("`pairjury (.*?)`", cli("status", code=1).err)
    cli(*shlex.split(advice))
    assert any_study.settings_path.read_bytes() == content
    assert "18 pairs" in cli("status").out


@pytest.mark.parametrize("lost", ["study.toml", "study.db"])
def test_a_restore_that_was_cut_short_is_finished_by_running_it_again(study, tmp_path, lost):
    backup = fill(study).back_up()
    Study.restore(backup, folder := tmp_path / "again").close()
    (folder / lost).unlink()
    assert len(Study.restore(backup, folder).responses()) == 18


def test_an_older_backup_does_not_pass_for_the_database_that_is_there(study):
    backup = fill(study).back_up()
    Person(study, "p").work(1)
    study.settings_path.unlink()
    with pytest.raises(PairjuryError, match="already a study"):
        Study.restore(backup, study.folder)
    assert len(Study.restore(folder=study.folder).labels()) == 1


def test_the_copy_that_a_killed_backup_leaves_is_removed(study):
    script = f"""
import os, pathlib, annotate
pathlib.Path.replace = lambda *_: os._exit(9)
annotate.Study.open({str(fill(study).folder)!r}).back_up()"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert len(list(study.folder.rglob("study.db"))) == 2
    Study.open(study.folder)
    assert [
        path
        for path in study.folder.rglob("*")
        if "study." not in path.name or path.parent != study.folder
    ] == []


def test_an_old_sqlite_is_named(study, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(PairjuryError, match=r"needs SQLite 3\.35"):
        Study.open(study.folder)
