"""Studies on which a naive headline, ranking or gate would mislead."""

import json

import numpy as np
import pandas as pd
import pytest

from annotate import PairjuryError, Study
from tests.support import Person, answers, load, sql

MODELS = pd.DataFrame(
    {"model": ["new", "old", "judy"], "family": ["south", "north", "west"], "revision": "1"}
)


def votes(winners, **columns):
    rows = {"prompt_id": [f"p{n}" for n in range(len(winners))], "winner": winners}
    return pd.DataFrame(rows).assign(**{"model_a": "new", "model_b": "old"} | columns)


def both_orders(winners):
    forward = votes(winners, judge="judy")
    turned = forward["winner"].replace({"a": "b", "b": "a"})
    return pd.concat([forward, forward.assign(model_a="old", model_b="new", winner=turned)])


def win_rate(study, model):
    rows = study.agreement().estimates.set_index(["measure", "rater", "subject", "slice"])
    return rows.sort_index().loc["win_rate", "humans", model, "all"]


def test_a_second_spelling_of_a_family_is_refused_by_name(study):
    study.import_files(MODELS)
    with pytest.raises(PairjuryError, match=r"'South-AI' \(judy\) and 'south' \(new\)"):
        study.import_files(pd.DataFrame([{"model": "judy", "family": "South-AI"}]))
    study.import_files(pd.DataFrame([{"model": "judy", "family": "south2"}]))
    assert set(study.models()["family"]) == {"south", "south2", "north"}


def test_a_stored_study_with_two_spellings_opens_and_counts_them_as_one(study):
    study.import_files(MODELS, both_orders(["a", "b"] * 10))
    sql(study, "UPDATE declaration SET family = 'south-ai' WHERE family = 'west'")
    study = Study.open(study.folder)
    study.import_files(pd.DataFrame([{"model": "other", "family": "east"}]))
    assert study.audit().judges[["family", "involved"]].to_numpy().tolist() == [["south", True]]


def test_five_drawn_pairs_do_not_outweigh_thousands_of_imported_labels(study):
    models = ("new", "old")
    imported = votes(["a", "b"] * 1000).assign(prompt_id=[f"zqid{n}" for n in range(2000)])
    load(study, answers(10_000, models), imported.assign(annotator="earlier"))
    before = win_rate(study, "new")
    study.sample(5, labels_per_pair=1)
    assert Person(study, "later").work() == 5
    after = win_rate(study, "new")
    assert after["estimate"] == pytest.approx(0.5, abs=0.005)
    assert after["high"] - after["low"] < 1.05 * (before["high"] - before["low"])
    assert set(study.labels()["probability"].dropna()) == {5 / 10_000}


def test_a_narrow_lead_is_clear_only_once_no_more_labels_are_coming(study):
    rows = votes(["a"] * 62 + ["b"] * 38, annotator="earlier")
    study.import_files(rows)
    assert "new is clearly ahead" in study.agreement().headline
    study.import_files(answers(3, ("new", "old")))
    study.sample(3)
    assert "do not show that it beats old" in study.agreement().headline


def test_models_are_listed_by_strength_whoever_they_met(cli, tmp_path):
    duels = [("top", "good", 60, 100), ("good", "mid", 70, 100), ("mid", "weak", 380, 400)]
    rows = pd.concat(
        votes(["a"] * won + ["b"] * (met - won), model_a=a, model_b=b) for a, b, won, met in duels
    )
    rows.to_csv(tmp_path / "labels.csv", index=False)
    out = cli("agreement", "labels.csv").out
    assert "top ranks first" in out
    listed = [line.split()[0] for line in out.splitlines() if line.strip()]
    assert [w for w in listed if w in ("good", "mid", "weak")][:3] == ["good", "mid", "weak"]


@pytest.fixture
def gated(cli, tmp_path):
    def gate(people, judge, code, models=MODELS):
        files = {"labels": votes(people), "judgments": both_orders(judge), "models": models}
        for name, rows in files.items():
            rows.to_csv(tmp_path / f"{name}.csv", index=False)
        names = [f"{name}.csv" for name in files]
        found = json.loads(cli("audit", *names, "--json").out)["findings"]
        confirmed = {row["question"] for row in found if row["finding"] == "confirmed"}
        cli("gate", *names, code=code)
        return confirmed, " ".join(cli("audit", *names).out.split())

    return gate


def test_a_coin_is_blocked_and_shown_beside_the_baselines(gated):
    rng = np.random.default_rng(0)
    people = rng.choice(["a", "b", "tie"], 150, p=[0.56, 0.24, 0.2])
    confirmed, report = gated(people, rng.choice(["a", "b"], 150), 4)
    assert "humans" in confirmed
    assert "Baselines" in report
    assert "No fault found" not in report


def test_a_judge_that_reverses_the_choice_is_blocked(gated):
    people = ["a"] * 63 + ["b"] * 87
    confirmed, _ = gated(people, ["a"] * 105 + ["b"] * 45, 4)
    assert confirmed == {"ranking"}


def test_a_good_judge_of_both_models_family_passes(gated):
    people = ["a", "b", "a"] * 50
    confirmed, _ = gated(people, people, 0, MODELS.assign(family="south"))
    assert confirmed == set()


def test_words_are_counted_in_scripts_without_spaces(study):
    texts = ["这是一个完整而且相当长的中文回答。里面没有任何空格。", "好"]
    study.import_files(
        answers(1, ("new", "old")).assign(prompt_id="p0", response=texts), both_orders(["a"])
    )
    rows = study.audit().estimates.query("measure == 'unhealthy_answer_rate'")
    assert rows.set_index("subject")["estimate"].to_dict() == {"new": 0, "old": 1}
