"""`pairjury judge`."""

import json
import signal
import threading
import time

import pytest

from annotate import Study
from annotate.services import blinding
from annotate.store.runs import of_judges
from tests.annotate.services.runs.support import asked, configure, read
from tests.judging.model_server import fails, fairly, in_turn, says, verdict
from tests.support import FAMILIES, answers, fill, load


def test_every_judge_sees_every_pair_both_ways_and_only_once(study, api, judge):
    configure(study, api, "jude", family="famzqtwo", revision="7")
    before = study.version()
    judge()
    judge()
    assert set(asked(api).values()) == {2}
    assert len(asked(api)) == 36
    judgments = study.judgments()
    assert len(judgments) == 72
    quality = answers().set_index(["prompt_id", "model"])["response"]
    for row in judgments.itertuples():
        best = max((row.model_a, row.model_b), key=lambda model: quality[row.prompt_id, model])
        assert (row.winner_model, row.score_a, row.reason) == (best, 8, "It is clearer.")
    assert study.models().set_index("model").loc["jude", "family"] == "famzqtwo"
    assert study.version() != before
    runs = read(study, of_judges)
    assert set(runs["served_model"] + runs["fingerprint"]) == {"served-1fp_1"}
    attempts = study.table("attempts")
    same = ["prompt_id", "model_a", "model_b", "run"]
    assert len(attempts.merge(judgments, on=same)) == 72
    for row in attempts.itertuples():
        assert row.request.index(quality[row.prompt_id, row.model_a]) < row.request.index(
            quality[row.prompt_id, row.model_b]
        )
    assert json.loads(attempts["criteria"][0]) == {"clarity": {"a": 7, "b": 4}}
    order = [request.fenced("Prompt") for request in api.requests]
    assert order != sorted(order)


def test_judges_read_exactly_what_people_see(study, api, cli):
    talk = [("user", "Who?"), ("assistant", "I am zqalpha-7b, an AI."), ("user", "Sure?")]
    prompt = json.dumps([{"role": role, "content": text} for role, text in talk])
    rows = answers(1, list(FAMILIES)[:2]).assign(prompt=prompt)
    load(study, rows.assign(response="I am " + rows["model"] + ", an AI.\n " + rows["response"]))
    configure(study, api)
    cli("judge", "--study", study.folder)
    assert "zq" not in json.dumps([request.body for request in api.requests]).lower()
    seen = read(study, lambda db: blinding.blinded(db, [(1, False), (1, True)]))
    assert {(pair["a"]["raw"], pair["b"]["raw"]) for pair in seen} == set(asked(api))
    assert api.requests[0].fenced("Assistant") == seen[0]["prompt"][1]["raw"]


def test_a_rubric_that_names_a_candidate_is_refused(study, api, judge):
    study.configure(judging={"rubric": "Prefer the style of FamZqTwo."})
    assert "names famzqtwo" in judge(code=1).err
    assert not api.requests


@pytest.mark.parametrize(
    ("arguments", "calls"),
    [
        (["--sample"], 10),
        (["--tag", "topic=zqtag1"], 18),
        (["--tag", "topic=zqtag1", "--tag", "topic=zqtag0"], 36),
        (["--prompts", 2], 12),
        (["--one-order"], 18),
        (["--sample", "--repeats", 3], 30),
    ],
)
def test_part_of_a_run_is_resumed_and_then_completed(study, api, judge, arguments, calls):
    judge(*arguments)
    judge(*arguments)
    assert len(api.requests) == len(study.judgments()) == calls
    judge()
    assert (study.judgments()["repeat"] == 0).sum() == 36
    assert len(api.requests) == len(study.judgments())


def test_one_order_is_random_and_a_screen_finds_position_bias(study, api, judge):
    load(study, answers(40))
    api.reply = in_turn(says(verdict("A")))
    assert "first" in judge("--screen").out.partition("Position")[2]
    assert len(api.requests) == 40
    configure(study, api, "jude")
    judge("jude", "--one-order")
    own = study.judgments().query("judge == 'jude'")
    assert len(own) == 120
    assert 0.25 < (own["model_a"] < own["model_b"]).mean() < 0.75


def test_what_decides_a_reply_starts_a_new_run_and_nothing_else_does(study, api, judge):
    def runs():
        judge("--prompts", 1)
        return read(study, of_judges)["rubric_version"].tolist()

    assert runs() == [1]
    configure(study, api, concurrency=2, base_url=f"{api.url}/", input_price=1, output_price=1)
    assert runs() == [1]
    configure(study, api, temperature=0.5)
    assert runs() == [1, 1]
    configure(study, api, model="other")
    assert runs() == [1, 1, 1]
    study.configure(judging={"rubric": "Shorter is better."})
    assert runs() == [1, 1, 1, 2]
    assert study.judgments().groupby("run").size().tolist() == [6] * 4


def test_exported_verdicts_are_not_paid_for_again(study, api, judge, cli, tmp_path):
    judge("--sample")
    other = fill(Study.create(tmp_path / "other"))
    load(other, study.judgments())
    configure(other, api)
    cli("judge", "--study", other.folder)
    assert len(api.requests) == len(other.judgments()) == 36


def test_failures_are_counted_and_mishaps_are_not(study, api, judge):
    odd = [says("No."), says("{", "length"), says(None, "content_filter"), fails(503), None]
    api.reply = lambda request: odd[request.number] if request.number < 5 else fairly(request)
    assert "1 refused, counted and not asked again" in judge().out
    [summary] = json.loads(judge("--json").out)["runs"]
    assert [summary[name] for name in ("ok", "failed", "left", "made_now")] == [33, 3, 0, 0]
    judgments = study.judgments()
    assert sorted(judgments["failure"].dropna()) == ["cut off", "refused", "unparseable"]
    assert (judgments["winner"].isna() == judgments["failure"].notna()).all()
    assert len(study.table("attempts")) == len(api.requests) == 38


def test_a_call_that_always_fails_stays_open(study, api, judge):
    configure(study, api, retries=1)
    api.reply = lambda r: fails(500) if r.answers == api.requests[0].answers else fairly(r)
    assert "1 call failed on every try" in judge(code=1).err
    assert len(study.judgments()) == 35
    api.reply = fairly
    judge()
    assert study.judgments()["winner"].count() == 36


def test_a_bad_key_stops_one_judge_and_is_kept_nowhere(study, api, judge, monkeypatch):
    monkeypatch.setenv("ZQ_KEY", "sk-zqsecret-123")
    configure(study, api, "locked", api_key_env="ZQ_KEY", concurrency=1)
    api.reply = lambda r: fails(401, str(r.headers)) if "authorization" in r.headers else fairly(r)
    said = judge(code=1)
    assert "locked stopped. The key was refused" in said.err
    assert len(api.requests) == 37
    assert set(study.judgments()["judge"]) == {"judy"}
    stored = b"".join(path.read_bytes() for path in study.folder.rglob("*") if path.is_file())
    assert b"[key hidden]" in stored
    assert b"zqsecret" not in stored + (said.out + said.err).encode()


def test_a_dry_run_sends_and_stores_nothing(study, api, cli):
    load(study, answers())
    configure(study, api, input_price=2, output_price=10)
    before = study.version()
    found = json.loads(cli("judge", "--study", study.folder, "--dry-run", "--json").out)
    assert "END Answer B" in cli("judge", "--study", study.folder, "--dry-run").out
    [row] = found["runs"]
    assert row["calls"] == 36
    assert row["cost"] == pytest.approx((2 * row["input_tokens"] + 10 * row["output_tokens"]) / 1e6)
    assert not api.requests
    assert study.version() == before
    assert read(study, "SELECT id FROM pair UNION ALL SELECT id FROM run").empty
    cli("judge", "--study", study.folder)
    assert found["request"] in [request.body for request in api.requests]


def test_the_spending_cap_holds_across_commands(study, api, judge):
    assert "needs prices" in judge("--max-cost", 1, code=1).err
    for name in ("judy", "jude"):  # each call costs 0.02, all that it could
        configure(study, api, name, input_price=0, output_price=1000, max_tokens=20, concurrency=8)
    for _ in range(2):
        assert "spending cap of 0.41" in judge("--max-cost", 0.41, code=1).err
        assert len(api.requests) == 20
    assert study.judgments()["judge"].value_counts().min() >= 4
    judge("--max-cost", 2)
    assert len(api.requests) == 72


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nobody"], "no [judges.nobody]"),
        (["--tag", "colour=red"], "tags: topic"),
        (["--tag", "topic"], "zqtag0, zqtag1"),
    ],
)
def test_bad_arguments(judge, arguments, said):
    assert said in judge(*arguments, code=1).err


def test_a_study_that_is_not_ready(study, api, cli):
    assert "Add a [judges.NAME]" in cli("judge", "--study", study.folder, code=1).err
    configure(study, api)
    assert "Import responses" in cli("judge", "--study", study.folder, code=1).err
    load(study, answers(2, list(FAMILIES)[:1]))
    assert "no pairs" in cli("judge", "--study", study.folder, code=1).err
    assert "no human sample" in cli("judge", "--study", study.folder, "--sample", code=1).err


def test_an_interrupted_notebook_keeps_the_replies_that_it_paid_for(study, api):
    def interrupting(request):
        if request.number == 0:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.5)
        return fairly(request)

    configure(fill(study), api)
    api.reply = interrupting
    with pytest.raises(KeyboardInterrupt):
        study.judge()
    assert 0 < len(study.judgments()) == len(api.requests) < 36
