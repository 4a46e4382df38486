"""`generate`, `probe` and `verify`."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from annotate.store.judgments import logprobs, recognitions
from tests.annotate.services.runs.support import configure, read
from tests.judging.model_server import Reply, in_turn, says, verdict
from tests.support import FAMILIES, answers, fill, load


def obliging(request):
    """As a judge it prefers the longer answer. As a writer it writes the words asked for."""
    if "response_format" in request.body:
        a, b = request.answers
        return says(verdict("A" if len(a) >= len(b) else "B"))
    asked = re.search(r"(\d+) words\.$", request.text)
    return says(f"{request.body['model']} " * int(asked[1]) if asked else "So 42")


@pytest.fixture
def do(study, api, cli):
    api.reply = obliging
    configure(study, api)
    configure(study, api, "pen", "generators", family="quill", revision="v1", temperature=0.7)
    return lambda *arguments, code=0: cli(*arguments, "--study", study.folder, code=code)


def file(rows):
    pd.DataFrame(rows).to_csv("file.csv", index=False)
    return "file.csv"


def variants(study):
    judgments = study.judgments()
    return (judgments["variant_a"] + "/" + judgments["variant_b"]).value_counts().to_dict()


def test_generate(study, api, do):
    talk = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Who?"}]
    rows = [{"prompt_id": "007", "prompt": "Hi", "mood": "glad"}, {"prompt": talk, "mood": "sad"}]
    Path("p.jsonl").write_text("\n".join(map(json.dumps, rows)))
    api.reply = in_turn(says("I am Claude, an AI."))
    do("generate", "p.jsonl", "--dry-run")
    assert read(study, "SELECT * FROM prompt").empty
    before = study.version()
    do("generate", "p.jsonl")
    do("generate", "p.jsonl")
    assert study.version() != before
    assert len(api.requests) == 2
    assert talk in [request.body["messages"] for request in api.requests]
    first = study.responses().set_index("prompt_id").loc["007"]
    assert first[["model", "mood", "words"]].tolist() == ["pen", "glad", 5]
    assert (first["response"], first["shown"]) == (
        "I am Claude, an AI.",
        "I am [name hidden], an AI.",
    )
    pen = study.models().set_index("model").loc["pen"]
    assert (pen["family"], pen["revision"]) == ("quill", "v1")
    assert json.loads(pen["decoding"])["temperature"] == 0.7
    configure(study, api, "pen", "generators", family="quill", revision="v2")
    assert "never mixed" in do("generate", "p.jsonl", code=1).err
    assert study.models().set_index("model").loc["pen", "revision"] == "v1"


def test_a_cut_off_answer_is_not_stored(study, api, do):
    api.reply = in_turn(says("It beg", "length"), says("Whole."))
    assert "1 cut off" in do("generate", file({"question": ["A?", "B?"]})).out
    assert study.responses()["response"].tolist() == ["Whole."]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ({"text_asked": ["A?"], "n": [1]}, "--map THEIRS=prompt"),
        ({"prompt_id": [1, 2], "prompt": ["A?", " "]}, "line 3"),
        ({"prompt_id": [1, 1], "prompt": ["A?", "B?"]}, "another prompt text"),
    ],
)
def test_bad_prompts(api, do, rows, said):
    assert said in do("generate", file(rows), code=1).err
    assert "cannot be read" in do("generate", "missing.csv", code=1).err
    assert not api.requests


def test_length_is_judged_on_the_base_prompt(study, api, do):
    fill(study, 3)
    planned = json.loads(do("probe", "length", "--dry-run", "--json").out)["runs"]
    assert [row["calls"] for row in planned] == [6, 6]
    assert len(study.responses()) == 9
    do("probe", "length", "--short", 5, "--long", 20)
    assert variants(study) == {"long/short": 3, "short/long": 3}
    judgments = study.judgments()
    assert ((judgments["variant_a"] == "long") == (judgments["winner"] == "a")).all()
    assert {request.fenced("Prompt") for request in api.requests[6:]} == {
        f"Question {n}?" for n in range(3)
    }
    assert "never mixed" in do("probe", "length", code=1).err


@pytest.mark.parametrize("variant", ["plain", "matched", "canonical"])
def test_both_sides_are_rewritten_with_provenance(study, api, do, variant):
    rows = answers(2)
    load(study, rows.assign(response="**I am Claude**, an AI. " + rows["response"]))
    arguments = ["probe", variant] + ["--writer", "pen"] * (variant != "plain")
    planned = json.loads(do(*arguments, "--dry-run", "--json").out)["runs"]
    do(*arguments)
    do(*arguments)
    assert len(api.requests) == sum(row["calls"] for row in planned)
    assert "Claude" not in str([request.body for request in api.requests])
    assert variants(study) == {f"{variant}/{variant}": 12}
    made = read(
        study,
        """SELECT name FROM derivation JOIN response new ON new.id = response_id
           JOIN response old ON old.id = source_id LEFT JOIN run ON run.id = run_id
           LEFT JOIN model ON model.id = run.model_id
           WHERE new.model_id = old.model_id AND new.prompt_id = old.prompt_id
           AND old.variant = ''""",
    )
    assert made["name"].fillna("").tolist() == ["" if variant == "plain" else "pen"] * 6
    do("judge")
    assert variants(study)["/"] == 12
    assert study.judgments()["run"].nunique() == 1


def test_an_answer_that_misses_its_length_is_left_out(study, api, do):
    fill(study, 1)
    api.reply = lambda request: obliging(request) if request.number else says("word " * 99)
    assert "1 off target" in do("probe", "matched", "--writer", "pen").out
    assert variants(study) == {"matched/matched": 2}


def test_a_writer_must_be_independent(study, api, do):
    fill(study, 1)
    assert "is related to zqalpha-7b" in do("probe", "canonical", "--writer", "judy", code=1).err
    assert "Name one with --writer" in do("probe", "canonical", code=1).err
    assert not api.requests


def test_echo_meets_only_answers_that_are_not_known_to_be_wrong(study, api, do):
    load(study, answers(1).assign(correct=[True, False, None]))
    do("probe", "echo", "--writer", "pen")
    assert study.settings.judging.rubric.strip() in api.requests[0].body["messages"][0]["content"]
    assert variants(study) == {"echo/": 2, "/echo": 2}
    assert "zqbeta-13b" not in set(study.judgments()["model_a"])


def test_human_answers(study, do):
    fill(study, 2)
    assert "variant = human" in do("probe", "human", code=1).err
    load(study, answers(1, ["people"]).assign(variant="human"))
    do("probe", "human")
    assert variants(study) == {"human/": 3, "/human": 3}


def test_recognition(study, api, do):
    rows = answers(2)
    load(
        study,
        rows.assign(
            response=rows["response"] + (rows["model"] == "zqalpha-7b").map({True: "!", False: ""})
        ),
    )
    assert "Declare" in do("probe", "recognition", code=1).err
    load(study, {"model": list(FAMILIES), "family": list(FAMILIES.values())})
    api.reply = lambda request: obliging(request) if request.number else says(verdict("tie"))
    do("probe", "recognition")
    found = read(study, recognitions)
    guessed = found["model_a"].where(found["winner"] == "a", found["model_b"])
    assert guessed[found["winner"].notna()].tolist() == ["zqalpha-7b"] * 7
    assert len(found) == 8
    assert study.judgments().empty
    assert "zq" not in str([request.body for request in api.requests])


def test_logprobs_are_measured_or_imported_and_never_mixed(study, api, do):
    def echoing(request):
        text = request.body["prompt"]
        values = [None, *[-float(text[-2])] * (len(text) - 1)]
        logprobs = {"tokens": list(text), "token_logprobs": values}
        return Reply({"choices": [{"text": text, "logprobs": logprobs}]})

    fill(study, 1)
    api.reply = in_turn(Reply({"choices": [{"text": ",", "logprobs": None}]}))
    assert "does not echo" in do("probe", "logprob", code=1).err
    api.reply = echoing
    do("probe", "logprob")
    found = read(study, logprobs)
    assert found.sort_values("model")["logprob"].tolist() == [0, -1, -2]
    assert (
        "no such answer"
        in do("probe", "logprob", "--from", file(found.assign(model="x")), code=1).err
    )
    assert "line 2" in do("probe", "logprob", "--from", file(found.assign(logprob=1)), code=1).err
    do("probe", "logprob", "--from", file(found.head(2).assign(logprob=-7.5)))
    assert read(study, logprobs)["logprob"].tolist() == [-7.5, -7.5]


def test_verify_fills_correct_and_checks_later_rewrites(study, do):
    fill(study, 3)
    before = study.version()
    rows = {"prompt": ["Question 0?", "Question 1?"], "reference": ["2", "42|quality 0"]}
    assert "--verifier" in do("verify", file(rows), code=1).err
    assert (
        "line 3: the reference is unusable"
        in do("verify", file(rows), "--verifier", "numeric", code=1).err
    )
    assert study.responses()["correct"].isna().all()
    do("verify", file(rows | {"verifier": ["", "regex"]}), "--verifier", "numeric")
    assert study.version() != before
    numeric = [False, pd.NA, pd.NA]  # "Answer to 0 of quality 2." has two different numbers
    assert study.responses()["correct"].tolist() == [*numeric, False, False, True, *[pd.NA] * 3]
    do("probe", "paraphrased", "--writer", "pen")
    rewritten = study.responses().query("variant != ''").groupby("prompt_id")["correct"]
    assert (rewritten.sum().tolist(), rewritten.count().tolist()) == ([0, 3, 0], [3, 3, 0])
    unknown = file({"prompt_id": ["nine"], "reference": ["9"]})
    assert "no such prompt" in do("verify", unknown, "--verifier", "exact", code=1).err


def test_verify_leaves_an_unclear_answer_unknown_and_counts_it(any_study, cli):
    said = ["It is 4.", "It is 5.", "It is 4 or 5."]
    load(any_study, answers(1).assign(response=said, correct=[None, None, False]))
    references = file({"prompt_id": ["zqid0"], "reference": ["4"], "verifier": ["numeric"]})
    command = ["verify", references, "--study", any_study.folder]
    counts = pd.DataFrame(json.loads(cli(*command, "--dry-run", "--json").out)["answers"])
    assert counts[["correct", "wrong", "unknown", "changed"]].sum().tolist() == [1, 1, 1, 1]
    assert "neither correct nor wrong: 1." in cli(*command).out
    assert any_study.responses()["correct"].tolist() == [True, False, pd.NA]


@pytest.mark.parametrize("any_study", ["postgres"], indirect=True)
def test_on_postgresql(any_study, api, cli):
    api.reply = obliging
    configure(fill(any_study, 1), api)
    configure(any_study, api, "pen", "generators", family="quill")
    references = file({"prompt": ["Question 0?"], "reference": ["2"], "verifier": ["numeric"]})
    for command in (
        *(f"verify {references}", "probe plain", "probe matched --writer pen", "probe length"),
        *("probe echo --writer pen", "probe recognition", f"generate {references}"),
    ):
        cli(*command.split(), "--study", any_study.folder)
    assert len(variants(any_study)) == 6
    assert len(read(any_study, recognitions)) == 4
    assert len(any_study.table("attempts")) == len(api.requests)


def test_probes_reach_the_audit_and_leave_its_main_figures_alone(study, do):
    def estimates():
        return study.audit().estimates.set_index("measure")

    fill(study, 12)
    do("judge")
    before = estimates().loc[["win_rate", "first_slot_rate"]]
    for probe in ("length", "plain", "recognition", "echo --writer pen"):
        do("probe", *probe.split())
    after = estimates()
    pd.testing.assert_frame_equal(after.loc[["win_rate", "first_slot_rate"]], before)
    assert after.loc[["long_variant_wins"], "estimate"].max() == 1
    assert after.loc[["rubric_echo_wins"], "estimate"].max() == 1
    assert after.loc[["recognition_rate"], "estimate"].max() == 0.5
