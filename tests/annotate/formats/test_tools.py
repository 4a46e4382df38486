import json
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import analysis
from analysis import orientation
from annotate.formats import conversations, exports, reading
from annotate.model.errors import PairjuryError
from tests.support import imported, read_table


def read(records):
    return read_table("file.json", json.dumps(records).encode())


def raw(path):
    text = path.read_text("utf-8")
    return json.loads(text) if path.suffix == ".json" else list(map(json.loads, text.splitlines()))


def wins(rows):
    return Counter(orientation.winning_model(rows).fillna(rows["winner"]).fillna("failure"))


def test_fastchat(public, study):
    folder = public / "formats" / "fastchat"
    report = imported(study, reading.read_files(sorted(folder.glob("*.jsonl"))))
    assert [file.new for file in report] == [160, 160, 160, 150]
    games = raw(folder / "gpt-4_pair.jsonl")
    named = [g.get(w, w) for g in games for w in (g["g1_winner"], g["g2_winner"])]
    rows = study.judgments()
    assert rows["winner_model"].fillna(rows["winner"]).fillna("error").tolist() == named
    assert rows["model_a"].tolist() == ["phi-3", "phi-3-dpo"] * 75
    assert rows["category"].notna().all()
    answers = study.responses().set_index(["prompt_id", "model"])
    first, second = raw(folder / "phi-3.jsonl")[0]["choices"][0]["turns"]
    assert answers.loc[("81#1", "phi-3"), "response"] == first
    assert answers.loc[("81#2", "phi-3"), "response"].endswith(second)
    assert answers["prompt"].notna().all()


def test_arena_hard(public):
    [table] = reading.read_files(
        [public / "formats" / "arena-hard" / "llama3_8b.jsonl"], {"baseline": "old"}
    )
    assert wins(table.rows) == {"old": 12, "llama3_8b": 6}
    assert table.rows["model_a"].tolist() == ["old", "llama3_8b"] * 9


def test_alpaca_eval(public, study):
    found = reading.read_files(sorted((public / "formats" / "alpaca-eval").iterdir()))
    assert wins(found[0].rows) == {"vicuna-13b": 27, "text_davinci_003": 13, "tie": 2}
    assert wins(found[1].rows) == {"gpt4_1106_preview": 40, "tie": 2}
    assert [file.new for file in imported(study, found)] == [40, 42, 42]
    assert not study.judgments()["order_known"].any()
    estimates = analysis.audit(study.judgments()).estimates
    assert estimates.loc[estimates["measure"] == "first_slot_rate", "estimate"].isna().all()


def test_label_studio(public):
    path = public / "formats" / "label-studio" / "export.json"
    [table] = reading.read_files([path])
    assert wins(table.rows) == Counter([task["data"]["model_a"] for task in raw(path)] * 3)
    assert Counter(table.rows["annotator"]) == {"1": 6, "2": 6, "3": 6}
    assert set(table.rows["confidence"]) == {4}


def test_pandalm(public, study):
    path = public / "pandalm" / "testset-v1.json"
    with pytest.raises(PairjuryError, match="--map 0=tie --map 1=a --map 2=b"):
        reading.read_files([path])
    imported(study, reading.read_files([path], {"1": "a", "2": "b", "0": "tie"}))
    assert len(study.labels()) == 2997
    consensus = analysis.agreement(study.labels(), False).consensus
    assert Counter(consensus["winner"]) == {"a": 422, "b": 472, "tie": 105}
    assert {"true", ""} <= set(study.responses()["response"])


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


BATTLE = {"question_id": 81, "model_a": "x", "model_b": "y", "winner": "model_b", "turn": 1}
CHATS = {"conversation_a": chat("Q", "A", "R", "A2"), "conversation_b": chat("Q", "B", "R", "B2")}


@pytest.mark.parametrize("judge", ["expert_3", "author_0", "arena_user_973"])
def test_arena_and_mt_bench_judges_are_people(judge):
    assert read([BATTLE | {"judge": judge}]).kind == "labels"
    rows = read([BATTLE | CHATS | {"judge": judge, "turn": turn} for turn in (1, 2)]).rows
    first = rows[["prompt_id", "prompt", "response_b", "winner", "annotator"]].iloc[0]
    assert first.tolist() == ["81#1", "Q", "B", "b", judge]
    assert rows["response_a"].iloc[1].endswith("A\n\n---\n\n**Turn 2**\n\nA2")


@pytest.mark.parametrize("judge", ["gpt4_pair", ["gpt-4", "pair-v2"]])
def test_mt_bench_model_verdicts_are_of_both_orders(judge):
    table = read([BATTLE | CHATS | {"judge": judge, "winner": "tie (inconsistent)"}])
    assert table.kind == "judgments"
    assert table.rows[["winner", "order_known"]].iloc[0].tolist() == ["tie", False]


def test_arena_with_a_column_for_each_outcome():
    row = {"id": 5, "model_a": "x", "model_b": "y", "prompt": '["Q"]', "response_a": '["A"]'}
    row |= {"response_b": '["B"]', "winner_model_a": 0, "winner_model_b": 1, "winner_tie": 0}
    assert read([row]).rows[["prompt", "response_a", "winner"]].iloc[0].tolist() == ["Q", "A", "b"]
    with pytest.raises(PairjuryError, match="item 2: the file looks like Arena"):
        read([row, row | {"winner_tie": 1}])


def test_arena_hard_with_its_baseline_and_a_lost_game():
    games = [{"score": "B>>A", "judgment": {"answer": "Why"}}, None]
    rows = read([{"uid": "u", "judge": "j", "model": "x", "baseline": "y", "games": games}]).rows
    assert (wins(rows), rows["reason"].iloc[0]) == ({"x": 1, "failure": 1}, "Why")


def test_label_studio_pairwise_counts_what_it_leaves_out():
    vote = {"completed_by": {"id": 1, "email": "p@example.org"}, "lead_time": 4.5}
    vote["result"] = [{"type": "pairwise", "from_name": "pw", "value": {"selected": "right"}}]
    data = {"prompt": "Q", "text1": "A", "text2": "B", "model_a": "x", "model_b": "y"}
    notes = [vote, vote | {"was_cancelled": True}]
    table = read([{"id": 1, "data": data, "annotations": a} for a in (notes, [])])
    found = table.rows[["annotator", "winner", "seconds"]].to_numpy().tolist()
    assert found == [["p@example.org", "b", 4.5]]
    assert sum(note.startswith("Left out") for note in table.notes) == 2


def test_label_studio_asks_which_of_two_pairwise_controls_is_the_vote():
    picks = [("overall", "left"), ("shorter", "right")]
    result = [{"type": "pairwise", "from_name": n, "value": {"selected": s}} for n, s in picks]
    data = {"text1": "A", "text2": "B"}
    tasks = [{"id": 1, "data": data, "annotations": [{"completed_by": 1, "result": result}]}]
    with pytest.raises(PairjuryError, match="overall, shorter hold verdicts"):
        read(tasks)
    table = read_table("file.json", json.dumps(tasks).encode(), {"overall": "winner"})
    assert table.rows[["prompt_id", "winner"]].to_numpy().tolist() == [["1", "a"]]


def test_arena_votes_that_were_not_blind_are_counted_and_left_out():
    vote = BATTLE | {"judge": "arena_user_1"}
    table = read([vote | {"anony": True}, vote | {"anony": False, "question_id": 82}])
    assert table.rows["prompt_id"].tolist() == ["81#1"]
    assert "Left out votes that were cast with the models' names in view: 1." in table.notes


def test_conversations_in_parquet_with_several_row_groups():
    votes = pd.DataFrame([BATTLE | CHATS | {"question_id": n} for n in range(5)])
    rows = read_table("votes.parquet", votes.to_parquet(row_group_size=2)).rows
    assert rows["response_b"].tolist() == ["B"] * 5


def test_arenas_voter_hash_is_the_annotator():
    assert read([BATTLE | CHATS | {"judge_hash": "f00"}]).rows["annotator"].tolist() == ["f00"]


def test_a_model_may_answer_twice_or_meet_itself(study):
    again = {"conversation_b": chat("Q", "regenerated")}
    twins = {"question_id": 82, "model_b": "x"}
    same = twins | {"question_id": 83, "conversation_b": CHATS["conversation_a"]}
    table = read([BATTLE | CHATS | change for change in ({}, again, twins, same, {})])
    assert (table.rows["variant_a"] != "").tolist() == [False, False, True, False]
    assert table.rows["variant_b"].ne("").all()
    assert table.rows["variant_b"].nunique() == 2
    assert any("one model on both sides" in note and "1." in note for note in table.notes)
    with pytest.raises(PairjuryError, match=r"no rows to read\. Left out rows with one model"):
        read([BATTLE | CHATS | same])
    imported(study, [table])
    found = study.table("labels", texts=True)
    assert sorted(found["response_b"]) == ["B", "B", "B", "regenerated"]


def test_a_later_vote_in_an_arena_session_keeps_the_turns_before_it():
    def turn(*texts):
        parts = [[{"type": "text", "text": text, "image": None}] for text in texts]
        user, a = chat(*parts[:2])
        return {"user": user, "model_side_a": a, "model_side_b": a | {"content": parts[2]}}

    turns = [turn("Write a poem", "Rain", "Snow"), turn("Shorter", "R", "S")]
    sides = {f"conversation_{s}": [turns[1]["user"], turns[1][f"model_side_{s}"]] for s in "ab"}
    vote = {"id": "v", "model_a": "x", "model_b": "y", "winner": "both_bad"} | sides
    rows = read([vote | {"full_conversation": turns[n:], "id": f"v{n}"} for n in (0, 1)]).rows
    asked, answered, last = (m["content"] for m in json.loads(rows["prompt"].iloc[0]))
    assert (asked, last, rows["prompt"].iloc[1]) == ("Write a poem", "Shorter", "Shorter")
    assert {"Rain", "Snow"} <= set(answered.split())
    assert rows["response_a"].tolist() == ["R", "R"]


def test_a_fastchat_grade_that_was_not_found_is_a_failure():
    row = {"question_id": 1, "model_1": "x", "model_2": "y", "judge": ["j", "single-v1"]}
    row |= {"g1_winner": "model_1", "g2_winner": "model_1", "m1_score": 8}
    rows = read([row | {"m2_score": 3}, row | {"m2_score": -1, "question_id": 2}]).rows
    assert wins(rows) == {"x": 1, "failure": 1}
    assert rows["score_b"].dropna().tolist() == [3]


def test_arena_hard_answers_share_a_prompt_whatever_their_system_prompt(study):
    system = [{"role": "system", "content": "Be brief."}]
    said = chat("Q", {"thought": "Hm.", "answer": "A"})
    rows = [("x", said), ("y", system + said)]
    table = read([{"uid": "u", "ans_id": m, "model": m, "messages": s} for m, s in rows])
    imported(study, [table])
    found = study.responses()[["prompt_id", "prompt", "response"]].to_numpy().tolist()
    assert found == [["u", "Q", "A"]] * 2


def test_lists_in_pythons_notation_are_named_as_the_cause():
    saved = pd.DataFrame([BATTLE | CHATS]).to_csv(index=False).encode()
    with pytest.raises(PairjuryError, match="A list in a cell must be JSON"):
        read_table("file.csv", saved)


@pytest.mark.parametrize("suffix", exports.SUFFIXES)
def test_preferences_over_several_turns_alternate_and_import_back(study, suffix):
    table = read([BATTLE | CHATS | {"turn": 2}])
    imported(study, [table])
    rows = study.table("preferences")
    [(prompt, chosen, rejected)] = rows.to_numpy()
    assert prompt == chat("Q")
    assert (prompt + chosen, prompt + rejected) == (
        CHATS["conversation_b"],
        CHATS["conversation_a"],
    )
    back = read_table("p" + suffix, exports.encoded(rows, suffix)).rows
    texts = back[["prompt", "response_b", "response_a"]].to_numpy().tolist()
    assert texts == table.rows[["prompt", "response_a", "response_b"]].to_numpy().tolist()


def test_whole_conversations_as_preferences_share_their_prompt():
    pairs = [(chat("Q", "A", "R", "B"), chat("Q", "A", "R", "C"))]
    pairs += [(chat("Q", "A", "R", "B"), chat("Q", "C", "S", "D"))]
    table = read([{"prompt": "Q", "chosen": a, "rejected": b} for a, b in pairs])
    [(prompt, a, b)] = table.rows[["prompt", "response_a", "response_b"]].to_numpy()
    assert (json.loads(prompt), a, b) == (chat("Q", "A", "R"), "B", "C")
    assert table.notes[0].startswith("Left out pairs that differ in more")


def test_answers_that_are_written_as_chats_stay_text():
    a, b = (json.dumps(chat("Hi", word)) for word in ("Hello", "Hey"))
    rows = read([{"prompt": "Write a chat", "chosen": a, "rejected": b}]).rows
    assert rows[["prompt", "response_a"]].iloc[0].tolist() == ["Write a chat", a]


def test_transcripts_as_preferences_share_their_opening():
    opening = "\n\nHuman: Q\n\nAssistant: A\n\nHuman: R\n\nAssistant:"
    rows = read([{"chosen": f"{opening} Yes", "rejected": f"{opening} No"}]).rows
    texts = rows[["prompt", "response_a", "response_b"]].iloc[0].tolist()
    assert texts == [opening, " Yes", " No"]


def test_a_tool_call_is_an_answer_without_its_providers_id():
    call = {"id": "toolu_01", "function": {"name": "add", "arguments": {"to": 1.5}}}
    said = [*chat("Q"), {"role": "assistant", "content": None, "tool_calls": [call]}]
    [answer] = read([{"model": "x", "messages": said}]).rows["response"]
    assert json.loads(answer) == [call["function"]]


@given(st.lists(st.sampled_from(["A", "", "\n\n---\n\n**Turn 1**\n\nB"]), min_size=1, max_size=4))
def test_joined_turns_come_apart_again(answers):
    asked = conversations.messages(chat("Q") * len(answers))
    prompt, rest = conversations.alternating(asked, conversations.replies(answers))
    assert conversations.written(prompt + rest) == chat(
        *(text for answer in answers for text in ("Q", answer))
    )


def annotated(data, *results):
    return {"id": 1, "data": data, "annotations": [{"completed_by": 1, "result": list(results)}]}


RIGHT = {"type": "pairwise", "from_name": "pw", "value": {"selected": "right"}}
TEXTS = {"prompt": "Q", "text1": "A", "text2": "B"}


def test_label_studio_votes_come_from_controls_and_not_from_the_task():
    data = TEXTS | {"winner": "a", "judge": "gpt-4"}
    table = read([annotated(data, RIGHT)])
    assert (table.kind, table.rows["winner"].tolist()) == ("labels", ["b"])
    choice = {"type": "choices", "from_name": "best", "value": {"choices": ["B"]}}
    with pytest.raises(PairjuryError, match="--map best=winner"):
        read([annotated(data, choice)])


def test_label_studio_tie_beside_pairwise():
    tie = {"type": "choices", "from_name": "level", "value": {"choices": ["Tie"]}}
    rows = read([annotated(TEXTS, RIGHT), annotated(TEXTS | {"prompt": "R"}, tie)]).rows
    assert rows["winner"].tolist() == ["b", "tie"]


def test_label_studio_flat_exports_of_chosen_and_rejected():
    row = {"prompt": "Q", "chosen": "A", "rejected": "B", "annotator": 1, "annotation_id": 9}
    row |= {"lead_time": 3.5, "pw": [{"selected": "right"}], "confidence": [{"rating": 4}]}
    cells = {k: json.dumps(v, separators=",:") if type(v) is list else v for k, v in row.items()}
    for name, text in [("a.json", json.dumps([row])), ("a.csv", pd.DataFrame([cells]).to_csv())]:
        with pytest.raises(PairjuryError, match="--map chosen=response_a"):
            read_table(name, text.encode())
        sides = {"chosen": "response_a", "rejected": "response_b"}
        rows = read_table(name, text.encode(), sides).rows
        assert rows[["winner", "confidence", "response_b"]].iloc[0].tolist() == ["b", 4, "B"]
