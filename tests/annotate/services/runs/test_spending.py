"""Calls that were made before their model had prices. Each has 100 tokens in and 20 out."""

import pytest

from tests.annotate.services.runs.support import configure
from tests.judging.model_server import fails, in_turn, says, verdict
from tests.support import fill

PRICES = {"input_price": 0, "output_price": 1000, "max_tokens": 20}  # 0.02 a call


def test_the_cap_and_the_total_count_them(any_study, api, cli):
    def judge(*arguments, code=0):
        return cli("judge", "--study", any_study.folder, *arguments, code=code)

    configure(fill(any_study, pairs=5), api, max_tokens=20)
    judge("--sample")
    configure(any_study, api, **PRICES)
    assert "cost 0.2000 in all" in judge("--dry-run").out
    for _ in range(2):
        assert "cost 0.3000 in all" in judge("--max-cost", 0.31, code=1).out
        assert len(api.requests) == 15
    assert any_study.table("attempts")["cost"].tolist() == pytest.approx([0.02] * 15)


def test_earlier_runs_other_judges_and_other_work_count(study, api, judge, cli, tmp_path):
    api.reply = lambda _: says(verdict())
    configure(study, api, "jude")
    configure(study, api, "pen", "generators", family="quill")
    judge("--sample")
    (tmp_path / "prompts.csv").write_text("prompt\nWhy?\n")
    cli("generate", "prompts.csv", "--study", study.folder)
    study.configure(judging={"rubric": "Prefer the kinder one."})
    configure(study, api, **PRICES)
    configure(study, api, "renamed", model="jude", **PRICES)
    configure(study, api, "pen", "generators", family="quill", **PRICES)
    assert "cost 0.4200 in all" in judge("judy", "--max-cost", 0.43, code=1).out
    assert len(api.requests) == 21


def test_a_cap_is_refused_while_some_have_no_price(study, api, judge):
    judge("--sample")
    configure(study, api, model="another", **PRICES)
    said = judge("--max-cost", 5, code=1).err
    assert "10 calls of judy" in said
    assert len(api.requests) == 10
    assert "leaves out 10 calls of judy" in judge("--sample").out


def test_replies_without_token_counts_are_estimated_and_errors_are_free(study, api, judge):
    api.reply = in_turn(fails(429, headers={"Retry-After": "0"}), says(verdict(), usage=None))
    judge("--sample")
    configure(study, api, **PRICES)
    judge("--sample", "--max-cost", 0, code=1)
    attempts = study.table("attempts").set_index("outcome")
    answered = attempts.loc[["ok"]]
    assert answered["cost"].tolist() == pytest.approx(answered["reply"].str.len() / 4000, rel=0.02)
    assert attempts.loc[["error"], "cost"].isna().all()
