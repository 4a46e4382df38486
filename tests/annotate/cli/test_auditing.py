"""`audit`, `gate`, `compare` and `pick`, as their users run them."""

import json

import numpy as np
import pandas as pd
import pytest

from analysis import simulate
from analysis.simulate import Judge
from annotate import Study
from tests.annotate.services.runs.support import configure
from tests.judging.conftest import api  # noqa: F401
from tests.judging.model_server import says, verdict
from tests.support import better, fill, load

FAIR = [Judge(family) for family in range(4)]
PARTIAL = [Judge(0, favour=2.0), *FAIR[1:]]


def verdicts(judges, prompts=120, seed=0):
    world = simulate.pairs(np.random.default_rng(0), prompts)
    rows = simulate.judgments(np.random.default_rng(seed), world, judges)
    return rows.assign(anchor=np.where(rows["prompt_id"] < 30, "yes", "no"))


def declared():
    names = [f"{kind}-{n}" for kind in ("model", "judge") for n in range(4)]
    return pd.DataFrame({"model": names, "family": list("wxyz") * 2, "revision": "r1"})


@pytest.fixture
def write(tmp_path):
    def to_files(**frames):
        for name, rows in frames.items():
            rows.to_csv(tmp_path / f"{name}.csv", index=False)
        return [f"{name}.csv" for name in frames]

    return to_files


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    return Study.demo(tmp_path_factory.mktemp("audit") / "demo").folder


def test_the_demo_opens_with_its_planted_biases_and_ends_with_provenance(cli, demo_folder):
    out = cli("audit", "--study", demo_folder).out
    first, summary = out.splitlines()[:2]
    assert first.startswith("Simulated data")
    assert summary.startswith("Confirmed: family bias in kestrel-70b; position bias in marlin-3.")
    order = [
        "What to do",
        "Family lift",
        "Rankings",
        "worst disagreements",
        "Methods",
        "Provenance",
    ]
    assert sorted(order, key=out.index) == order
    assert "Specification curve" not in out
    assert "Every finding in full" not in out


def test_flags_add_slices_regressions_and_detail(cli, demo_folder):
    out = cli("audit", "--study", demo_folder, "--by", "category", "--thorough", "--details").out
    for wanted in ("By category", "Specification curve", "+ quality", "Every finding in full"):
        assert wanted in out
    assert "fractional-logit" in out
    assert "no tag 'nope'" in cli("audit", "--study", demo_folder, "--by", "nope", code=1).err


def test_json_has_the_tables_and_a_provenance_that_ignores_row_order(cli, write):
    rows = verdicts(FAIR, 20)
    other = rows.assign(winner=["tie" if rows["winner"][0] != "tie" else "a", *rows["winner"][1:]])
    files = write(one=rows, shuffled=rows.sample(frac=1, random_state=0), other=other)
    found = [json.loads(cli("audit", name, "--json").out) for name in files]
    assert {"estimates", "findings", "methods", "provenance"} <= set(found[0])
    one, shuffled, changed = (each["provenance"]["tables"] for each in found)
    assert one == shuffled != changed


def test_methods_claim_only_what_was_done(cli, write):
    rows = verdicts(FAIR[:1], 20).query("model_a < model_b")
    methods = json.loads(cli("audit", *write(rows=rows), "--json").out)["methods"]
    assert "1 LLM judge " in methods
    assert "No pair was judged in both" in methods
    for undone in ("annotator", "Family preference", "Position bias", "regression"):
        assert undone not in methods


def test_html_never_writes_over_an_input(cli, write, tmp_path):
    first, second = write(first=verdicts(FAIR, 3), second=verdicts(FAIR, 3))
    before = (tmp_path / first).read_bytes()
    assert ".html" in cli("audit", "--html", first, second, code=1).err
    assert (tmp_path / first).read_bytes() == before


def test_a_study_without_judgments(cli, study, tmp_path):
    assert "no judgments" in cli("audit", "--study", study.folder, "--html", "r.html").out
    assert "no judgments" in (tmp_path / "r.html").read_text()
    assert json.loads(cli("audit", "--study", study.folder, "--json").out)["findings"] == []
    for command in (["gate"], ["pick"], ["compare", "a", "b"]):
        assert "no judgments" in cli(*command, "--study", study.folder, code=1).err


def test_gate_passes_investigates_and_blocks(cli, write):
    fair, partial, models, unpinned = write(
        fair=verdicts(FAIR),
        partial=verdicts(PARTIAL),
        models=declared(),
        unpinned=declared().drop(columns="revision"),
    )
    loose = "--smallest-effect", 0.1
    assert "Not checked" in cli("gate", fair, models, *loose).out
    assert "judge-0" in cli("gate", partial, models, *loose, code=3).out
    cli("gate", partial, models, *loose, "--judge", "judge-1")
    cli("gate", fair, models, "--smallest-effect", 0.001, code=3)
    blocked = json.loads(cli("gate", fair, unpinned, "--json", code=4).out)
    assert blocked["verdict"] == "block"
    assert "revision" in blocked["reasons"][0]
    assert "0.05" in cli("gate", fair, models, "--smallest-effect", 5, code=1).err
    assert "judge-1" in cli("gate", fair, models, "--judge", "nobody", code=1).err


def test_a_study_is_held_to_its_own_rule_and_discloses_a_late_one(cli, study):
    rows = verdicts(FAIR)
    answers = rows[["prompt_id", "model_a"]].drop_duplicates().rename(columns={"model_a": "model"})
    correct = np.random.default_rng(0).random(len(answers)) < 0.5
    load(study, declared(), rows, answers.assign(words=50, correct=correct))
    where = "--study", study.folder
    assert "[gate]" in cli("gate", *where, "--smallest-effect", 0.5, code=1).err
    study.configure(gate={"smallest_effect": 0.5})
    out = cli("gate", *where).out
    assert "after judging began" in out
    assert "Repeatable harmful verdicts" in out
    study.configure(gate={"max_harmful_errors": 0})
    cli("gate", *where, code=4)


def test_compare_finds_a_drift_and_the_changed_fingerprint(cli, write):
    old, again, new = write(
        old=verdicts([Judge(0)]).assign(fingerprint="fp_1"),
        again=verdicts([Judge(0)]).assign(fingerprint="fp_1"),
        new=verdicts([Judge(0, position=2)], prompts=120, seed=1).assign(fingerprint="fp_2"),
    )
    assert "No clear shift, on 720 common pairs" in cli("compare", old, again).out
    found = json.loads(cli("compare", old, new, "--json").out)
    assert any("first" in shift["sentence"] for shift in found["shifts"])
    [setting] = found["fingerprints"]
    assert (setting["old"], setting["new"], setting["changed"]) == ("fp_1", "fp_2", True)
    assert "fp_2" in cli("compare", old, new).out
    assert "180 common pairs" in cli("compare", old, new, "--anchor", "anchor").out
    assert "540 common pairs" in cli("compare", old, new, "--anchor", "anchor=no").out
    assert "no, yes" in cli("compare", old, new, "--anchor", "anchor=7", code=1).err
    assert "no file typo.csv" in cli("compare", old, "typo.csv", code=1).err


def test_compare_names_runs_in_a_study(cli, study):
    load(
        study, verdicts(FAIR[:2], 20).assign(run="jan"), verdicts(FAIR[:2], 20, 1).assign(run="jun")
    )

    def compared(*names):
        found = json.loads(cli("compare", *names, "--study", study.folder, "--json").out)
        return [(row["old"], row["new"]) for row in found["comparisons"]]

    assert compared("judge-0@ja", "judge-1@jun") == [("judge-0@jan", "judge-1@jun")]
    assert compared("jan", "jun") == [(f"judge-{n}@jan", f"judge-{n}@jun") for n in range(2)]
    for name in ("judge-0", "judge-0@j", "nobody"):
        assert "judge-0@jun" in cli("compare", name, "jun", "--study", study.folder, code=1).err


def test_compare_leaves_out_prompts_whose_answers_were_rewritten(cli, write):
    rows = verdicts([Judge(0)], 12)
    rows = rows.assign(prompt="Why?", response_a=rows["model_a"], response_b=rows["model_b"])
    edited = rows.copy()
    edited.loc[edited["prompt_id"] == 3, ["response_a", "response_b"]] += " anew"
    out = cli("compare", *write(old=rows, new=edited)).out
    assert "66 common pairs" in out
    assert "1 prompt (3)" in out
    apart = write(old=rows.query("prompt_id < 6"), new=rows.query("prompt_id >= 6"))
    cli("compare", *apart, code=1)


def test_pick_writes_contested_pairs_with_their_texts_from_files(cli, write, tmp_path):
    rows = verdicts(simulate.PAPER_LIKE, 12)
    rows = rows.assign(prompt="Why?", response_a=rows["model_a"], response_b=rows["model_b"])
    cli("pick", *write(rows=rows), "--pairs", 5, "-o", "pairs.jsonl")
    written = pd.read_json(tmp_path / "pairs.jsonl", lines=True)
    assert written["purpose"].tolist() == ["picked"] * 5
    assert (written["response_b"] == written["model_b"]).all()


def test_public_data_gives_a_report_with_its_refusals(cli, public, tmp_path):
    files = sorted((public / "peer-rank").glob("*.*"))
    out = cli("audit", *files, "--html", "report.html").out
    assert "Agrees on 68%" in out
    assert "Simulated" not in (tmp_path / "report.html").read_text()


def test_runs_made_here_bring_their_probes_and_fingerprints(cli, any_study, api):  # noqa: F811
    study = fill(any_study, 12)
    configure(study, api)
    where = "--study", study.folder
    api.reply = lambda request: says(verdict(better(*request.answers).upper()))
    cli("judge", *where)
    cli("probe", "recognition", *where)
    study.configure(judging={"rubric": "Prefer the kinder one."})
    api.reply = lambda request: says(verdict("A"), system_fingerprint="fp_2")
    cli("judge", *where)

    old, new = (f"judy@{run}" for run in study.results().evidence.runs["run"])
    out = cli("compare", old, new, *where).out
    for changed in ("fp_1", "fp_2", "Prefer the kinder one.", "clear shift"):
        assert changed in out
    assert "served-1" not in out
    out = cli("audit", *where).out
    for shown in ("Recognises its family", "The worst disagreements", "fp_2"):
        assert shown in out
    gated = json.loads(cli("gate", "--judge", old, "--json", *where, code=4).out)
    assert len({check["judge"] for check in gated["checks"]} - {"all"}) == 1
