"""The commands of a labelling study, as typed."""

import json
import subprocess
import sys

import pytest

from annotate import Study
from tests.support import Person, answers, fill


def test_from_init_to_status(cli, tmp_path):
    answers(4).to_csv("answers.csv", index=False)
    assert "pairjury init" in cli("status", code=1).err
    cli("init", ".")
    assert "already a study" in cli("init", ".", code=1).err
    for command, step in (
        (["import", "answers.csv"], "sample"),
        (["sample", "--pairs", 6, "--by", "topic", "--labels-per-pair", 1], "invite"),
        (["invite", "p"], "label"),
    ):
        out = cli(*command).out
        assert json.loads(cli("status", "--json").out)["step"] == step
    assert out.splitlines()[-1].startswith("http://127.0.0.1:8501/join/")
    Person(Study.open(tmp_path), "p").work()
    assert "pairjury export" in cli("status").out
    assert "Nobody in this study is called 'q'" in cli("revoke", "q", code=1).err
    cli("sample", "--pairs", 0, code=2)
    cli("invite", "p", "--url", "example", code=2)


@pytest.mark.parametrize(
    ("name", "alpha", "symmetric"),
    [("pandalm", 0.8642, 0.8646), ("tulu", 0.3346, 0.3592), ("peer-rank", 0.1774, 0.1998)],
)
def test_a_file_and_a_study_give_the_known_agreement(cli, public, name, alpha, symmetric):
    file = public / name / "labels.csv"
    alone = json.loads(cli("agreement", file, "--json").out)
    cli("init", ".")
    cli("import", file)
    stored = json.loads(cli("agreement", "--json").out)
    assert all(stored[table] == alone[table] for table in ("estimates", "annotators", "consensus"))
    found = {row["measure"]: row["estimate"] for row in alone["estimates"]}
    assert (round(found["alpha"], 4), round(found["alpha_symmetric"], 4)) == (alpha, symmetric)
    assert not any(person["excluded"] for person in alone["annotators"])


def test_agreement_reads_well_with_nothing_and_with_odd_names(cli, study):
    assert "No model is ahead yet" in cli("agreement", "--study", study.folder).out
    Person(fill(study), "[bold]p :smile:").work()
    out = cli("agreement", "--study", study.folder, "--by", "topic").out
    assert "[bold]p :smile:" in out
    assert "Win rates, topic=zqtag1" in out
    assert "topic" in cli("agreement", "--study", study.folder, "--by", "topik", code=1).err


def test_control_codes_in_a_file_do_not_reach_the_terminal(cli, tmp_path):
    (tmp_path / "labels.csv").write_text("prompt_id,model_a,model_b,winner\n1,x\x1b[2J,y,a\n")
    assert "x\\x1b[2J" in cli("agreement", "labels.csv").out


def test_plan_needs_no_study_and_uses_one_that_is_there(cli, study):
    alone = json.loads(cli("plan", "--models", 4, "--json").out)
    wider = json.loads(cli("plan", "--models", 4, "--half-width", 0.1, "--json").out)
    assert alone["designs"][0]["labels"] > 3 * wider["designs"][0]["labels"]
    assert "half-width" in cli("plan", "--half-width", 5, code=1).err
    out = cli("plan", "--study", fill(study).folder, "--judge", "zqalpha-7b").out
    assert "needs judges of three families" in out
    assert "Models compared: 3" in out


def test_serving_annotators_and_help_import_no_statistics(study):
    fill(study)
    script = f"""
import sys, annotate.cli
assert "sqlalchemy" not in sys.modules
import annotate.web.server
study = annotate.Study.open({str(study.folder)!r})
from annotate.model.card import Request
member = study.sign_in(study.invite("p").rpartition("/")[2])
assert study.exchange(member, Request(opening=True))["pairs"]
assert not {{"pandas", "alembic", "scipy"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_plan_says_when_the_prompts_are_too_few(cli, study):
    fill(study, prompts=40)
    assert "and there are 40" in cli("plan", "--study", study.folder).out
    assert "and there are" not in cli("plan", "--half-width", 0.3, "--study", study.folder).out
