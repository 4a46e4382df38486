import pprint
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from annotate import Study
from annotate.model.errors import PairjuryError
from annotate.store import schema
from annotate.store.database import URL_VARIABLE, Store
from annotate.store.schema import REVISIONS
from annotate.store.tables import Row
from tests.support import Person, answers, load, read_table, sql, token_for


def test_the_migrations_build_the_schema_that_the_models_declare(any_study):
    def described():
        found = sa.inspect(db.connection)
        parts = ("columns", "pk_constraint", "foreign_keys", "indexes", "unique_constraints")
        tables = {part: getattr(found, f"get_multi_{part}")() for part in parts}
        return re.sub("0x[0-9a-f]+", "", pprint.pformat(tables))

    with any_study.store.write() as db:
        created = described()
        Row.metadata.drop_all(db.connection)
        db.run(sa.text("DROP TABLE alembic_version"))
        schema.migrate(db)
        assert compare_metadata(MigrationContext.configure(db.connection), Row.metadata) == []
        assert sorted(described().splitlines()) == sorted(created.splitlines())


def test_a_commit_is_on_the_disk(study):
    assert sql(study, "PRAGMA journal_mode")[0][0] == "wal"
    assert sql(study, "PRAGMA synchronous")[0][0] == 2


def test_opening_backs_up_an_older_study_and_then_migrates_it(any_study, tmp_path, monkeypatch):
    load(any_study, answers())
    later = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    (later / "versions" / "9000_later.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', '{REVISIONS[-1]}'\n"
        "def upgrade(): op.execute('ALTER TABLE label ADD COLUMN mood TEXT')"
    )
    monkeypatch.setattr(schema, "MIGRATIONS", later)
    monkeypatch.setattr(schema, "REVISIONS", [*REVISIONS, "9000"])
    migrated = Study.open(any_study.folder)
    assert (schema.revision(migrated.store), len(migrated.responses())) == ("9000", 18)
    [backup] = any_study.folder.glob("*.pairjury")
    assert schema.revision(Store(backup)) == REVISIONS[-1]
    monkeypatch.delenv(URL_VARIABLE, raising=False)
    assert schema.revision(Study.restore(backup, tmp_path / "again").store) == "9000"


def test_a_study_from_a_newer_release_is_refused_untouched(study):
    study.close()
    with closing(sqlite3.connect(study.folder / "study.db")) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9999'")
    study.settings_path.write_text("a_setting_of_the_future = 1")
    before = (study.folder / "study.db").read_bytes()
    with pytest.raises(PairjuryError, match="newer pairjury"):
        Study.open(study.folder)
    assert (study.folder / "study.db").read_bytes() == before


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "study.toml").touch()
    (tmp_path / "study.db").write_text("not a database, though long enough to look like one" * 9)
    with pytest.raises(PairjuryError, match=r"study\.db: file is not a database"):
        Study.open(tmp_path)


def test_a_missing_database_is_not_quietly_made_anew(tmp_path):
    (tmp_path / "study.toml").touch()
    with pytest.raises(PairjuryError, match=r"no study in .*study\.db"):
        Study.open(tmp_path)
    assert not (tmp_path / "study.db").exists()


def test_a_folder_name_may_hold_anything(tmp_path):
    assert Study.create(tmp_path / "50% of 研究 #1?").labels().empty


def test_nul_and_its_escape_come_back_as_they_went_in(any_study):
    odd = "a\0b \uffff0 \uffff \\0 🙂"
    load(any_study, answers(1, ("Zed", "abe")).assign(response=[odd, "\0"], prompt=odd))
    any_study.sample(1)
    person = Person(any_study, "p")
    person.work(choice="tie", note=odd)
    assert any_study.responses()["response"].tolist() == [odd, "\0"]
    assert any_study.labels()["note"].item() == odd
    assert any_study.results().pairs["status"].item() == "single"


def test_lone_surrogates_are_refused_on_both(any_study):
    with pytest.raises(PairjuryError, match="printable"):
        token_for(any_study, "half \ud83d")
    line = b'{"prompt": "p", "model": "m", "response": "half \\ud83d"}'
    with pytest.raises(PairjuryError, match="line 1"):
        read_table("answers.jsonl", line)


def test_the_variable_never_hides_a_study_or_shows_a_password(
    study, monkeypatch, tmp_path, postgres
):
    monkeypatch.setenv(URL_VARIABLE, postgres.new_database())
    with pytest.raises(PairjuryError, match="of its own"):
        Study.open(study.folder)
    monkeypatch.setenv(URL_VARIABLE, f"postgresql://test:hunter2@127.0.0.1:{postgres.port}/absent")
    with pytest.raises(PairjuryError, match="does not exist") as raised:
        Study.create(tmp_path / "other")
    assert "hunter2" not in str(raised.value)
