import json
import re
import shlex

import pytest

from annotate.formats import combining, reading
from annotate.model.errors import PairjuryError
from tests.support import read_table

PAIR = "prompt_id,model_a,model_b"


def read(text, *maps):
    content = text if isinstance(text, str) else json.dumps(text)
    return read_table("file", content.encode(), reading.parse_mapping(maps))


def cells(table, *names):
    return table.rows[list(names)].to_numpy().tolist()


def advised(text):
    """The file, read with the options that its refusal names."""
    with pytest.raises(PairjuryError) as refusal:
        read(text)
    options = re.findall(r"--map ('[^']+'|[^\s;]+)", str(refusal.value))
    return read(text, *(shlex.split(option)[0] for option in options if "THEIRS" not in option))


def test_usual_names():
    table = read("question_id,instruction,generator,output\n007,Q,m,A")
    assert cells(table, "prompt_id", "prompt", "model", "response") == [["007", "Q", "m", "A"]]
    table = read("qid,Left Model,model_right,Choice,WorkerId,comment\n1,x,y,Right,w,hm")
    assert cells(table, "model_b", "winner", "annotator", "note") == [["y", "b", "w", "hm"]]


def test_usual_verdicts():
    words = {
        "a": "A|model_a|left|First|a-is-slightly-better|A>>B|B<A|Response 1|[[A]]|HERON|leftvote",
        "b": "b|Model B|right|second|B is much better|B>A|A<<B|wren",
        "tie": "Tie|draw|tie (bothbad)|both_bad|A=B",
    }
    listed = [(word, side) for side in words for word in words[side].split("|")]
    table = read("\n".join([f"{PAIR},winner", *(f"1,heron,wren,{word}" for word, _ in listed)]))
    assert table.rows["winner"].tolist() == [side for _, side in listed]


def test_a_model_whose_name_sounds_like_a_side_is_the_model():
    assert cells(read(f"{PAIR},winner\n1,model_2,model_1,model_1"), "winner") == [["b"]]


@pytest.mark.parametrize("more", ["annotator", "judge"])
def test_numbers_are_never_guessed(more):
    text = f"{PAIR},winner,{more}\n1,x,y,1,p\n2,x,y,2.0,p\n3,x,y,0,p"
    assert advised(text).rows["winner"].tolist() == ["a", "b", "tie"]
    assert read(text, "0=a", "1=b", "2=tie").rows["winner"].tolist() == ["b", "tie", "a"]


def test_rows_mapped_to_skip_are_counted():
    table = advised(f"{PAIR},winner\n1,x,y,a\n2,x,y,\n3,x,y,")
    assert (len(table.rows), table.notes[-1][-3:]) == (1, " 2.")


def test_a_judge_may_fail_but_is_not_misunderstood_throughout():
    table = read(f"{PAIR},winner,judge\n1,x,y,a,j\n2,x,y,hm,j\n3,x,y,,j")
    assert table.rows["failure"].tolist()[1:] == ["hm", "blank"]
    with pytest.raises(PairjuryError, match="links"):
        read(f"{PAIR},winner,judge\n1,x,y,links,j\n2,x,y,rechts,j")


def test_a_column_per_annotator():
    table = read(f"{PAIR},P One,p2,topic\n1,x,y,a,tie,t\n2,x,y,B,,u")
    assert cells(table, "annotator", "winner") == [["P One", "a"], ["P One", "b"], ["p2", "tie"]]
    assert (list(table.tags), table.notes[-1]) == (
        ["topic"],
        "Left out empty cells among the votes: 1.",
    )
    with pytest.raises(PairjuryError, match=r"line 4, column p2 \('bb'\)"):
        read(f"{PAIR},p1,p2\n1,x,y,a,a\n2,x,y,a,b\n3,x,y,a,bb")


def test_a_column_of_gold_or_a_judge_is_not_taken_for_a_person():
    table = advised(f"{PAIR},p1,p2,gpt4\n1,x,y,a,b,a")
    assert table.rows["annotator"].tolist() == ["p1", "p2"]


def test_a_column_per_model():
    expected = [["Heron-2", "A"], ["wren", "B"]]
    assert (
        cells(read("prompt,response_Heron-2,wren output\nQ,A,B"), "model", "response") == expected
    )
    assert cells(advised("prompt,topic,Heron-2,wren\nQ,t,A,B"), "model", "response") == expected


@pytest.mark.parametrize(
    "text", ["prompt,model,output,answer\nQ,m,A,B", "prompt,engine,response\nQ,m,A"]
)
def test_a_doubtful_file_is_settled_by_the_option_named(text):
    assert cells(advised(text), "model", "response") == [["m", "A"]]


def test_a_row_number_is_not_taken_for_a_prompt_id():
    assert read("id,prompt,model,response\n1,Q,x,A\n2,Q,y,B").rows["prompt_id"].nunique() == 1
    with pytest.raises(PairjuryError, match="--map id=prompt_id"):
        read("id,model_a,model_b,winner,rater\n1,x,y,a,p\n2,x,y,a,q")


def test_answers_without_models_are_told_apart_by_their_text():
    rows = read("prompt,answer_a,answer_b,winner\nQ,good,bad,a\nQ,bad,good,b").rows
    assert rows["variant_a"].iloc[0] == rows["variant_b"].iloc[1] != rows["variant_a"].iloc[1]


def test_message_lists():
    said = [
        {"role": r, "content": c} for r, c in zip(["user", "assistant"] * 2, "QARB", strict=True)
    ]
    [[prompt, response]] = cells(read([{"model": "m", "messages": said}]), "prompt", "response")
    assert (json.loads(prompt), response) == (said[:3], "B")
    shared = [{"from": "human", "value": "Q"}, {"from": "gpt", "value": "A"}]
    assert cells(read([{"model": "m", "conversations": shared}]), "prompt", "response") == [
        ["Q", "A"]
    ]


@pytest.mark.parametrize(
    "time",
    [
        "14/03/2026 09:30",
        "3/14/2026 9:30 AM",
        "14.03.2026 09:30",
        "14 Mar 2026 09:30",
        "1773480600000",
    ],
)
def test_times(time):
    assert (
        str(read(f"{PAIR},winner,time\n1,x,y,a,{time}").rows["time"].iloc[0])[:16]
        == "2026-03-14 09:30"
    )


def test_ambiguous_values_are_refused():
    assert advised(f"{PAIR},winner,time\n1,x,y,a,01/02/2026").rows["time"].isna().all()
    with pytest.raises(PairjuryError, match="1,234"):
        read(f'{PAIR},winner,seconds\n1,x,y,a,"1,234"')
    with pytest.raises(PairjuryError, match="thousands"):
        read(
            f"{PAIR},winner,seconds\n1,x,y,a,1.234\n2,x,y,a,2#5".replace(",", ";").replace("#", ",")
        )


def test_one_column_of_verdicts_is_the_winner_and_criteria_are_no_people():
    assert read(f"{PAIR},result\n1,x,y,a\n1,x,y,b").rows["annotator"].isna().all()
    with pytest.raises(PairjuryError, match="helpful, safe hold verdicts"):
        read(f"{PAIR},helpful,safe\n1,x,y,a,b")


def test_results_from_a_file_say_how_it_was_read(cli, tmp_path):
    (tmp_path / "v.csv").write_text(f"{PAIR},choice,who\n1,x,y,a,p\n1,x,y,a,q\n")
    said = cli("agreement", "v.csv", "--map", "whom=annotator", "--json")
    assert json.loads(said.out)["consensus"][0]["winner_model"] == "x"
    assert "Read choice as winner" in said.err
    assert "whom=annotator did nothing" in said.err


def test_several_causes_are_named_at_once():
    text = f"{PAIR},winner,confidence\n1,x,y,a,9\n2,x,y,maybe,3\n3,x,y,a,3\n4,,y,a,3"
    with pytest.raises(PairjuryError) as refusal:
        read(text)
    assert sorted(re.findall(r"line (\d)", str(refusal.value))) == ["2", "3", "5"]


@pytest.mark.parametrize("table", ["layered", "payments", "annotators", "attempts", "decisions"])
def test_results_do_not_come_back_as_data(cli, tmp_path, table):
    (tmp_path / "v.csv").write_text(f"{PAIR},winner,annotator\n1,x,y,a,p")
    (tmp_path / "j.csv").write_text(f"{PAIR},winner,judge\n2,x,y,a,j")
    cli("init", "s")
    cli("import", "v.csv", "j.csv", "--study", "s")
    cli("export", table, "-o", "out.csv", "--study", "s")
    header = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[0]
    with pytest.raises(PairjuryError, match="export of results"):
        read(header + "\n" + ",".join("1" * len(header.split(","))))


def test_chosen_is_not_side_a_where_the_file_has_sides():
    assert cells(read(f"{PAIR},chosen,rejected\n1,x,y,y,x\n2,x,y,x,y"), "winner") == [["b"], ["a"]]
    texts = "prompt,answer_a,answer_b,chosen,rejected"
    for text in (f"{texts}\nQ,one,two,two,one", f"{texts},winner\nQ,one,two,two,one,b"):
        assert cells(read(text), "response_a", "winner") == [["one", "b"]]
    for more, cell in (("model_a,model_b", "x,y"), ("winner", "b")):
        table = advised(f"prompt,chosen,rejected,{more}\nQ,good,bad,{cell}")
        assert cells(table, "model_a", "response_a", "winner") == [["unknown", "good", "a"]]


def together(kind, *texts):
    found = [read_table(f"file{n}", text.encode()) for n, text in enumerate(texts)]
    return combining.combined(found, kind)


def test_what_files_share_counts_once_or_is_refused():
    votes = f"{PAIR},winner\n1,x,y,a\n1,x,y,a"
    for other in (votes, f"{votes}\n2,x,y,b"):
        with pytest.raises(PairjuryError, match=r"file0 and file1 .* annotator column"):
            together("labels", votes, other)
    assert len(together("labels", votes, f"{PAIR},winner\n1,x,y,b")) == 3
    for kind, who in (("labels", "annotator"), ("judgments", "judge")):
        named = f"{PAIR},winner,{who}\n1,x,y,a,p"
        assert len(together(kind, named, named, f"{named}\n2,x,y,a,p")) == 2
    with pytest.raises(PairjuryError, match=r"file0 and file1: .* run column"):
        together("judgments", named, f"{PAIR},winner,judge\n1,x,y,b,p")


def test_votes_do_not_pass_for_tags():
    assert read(f"{PAIR},p,q\n1,x,y,a,y").rows["winner"].tolist() == ["a", "b"]
    assert cells(read(f"{PAIR},human\n1,x,y,Y"), "winner") == [["b"]]
    with pytest.raises(PairjuryError, match="--map p=winner --map q=winner"):
        read(f"{PAIR},p,q\n1,x,y,a,2")
    with pytest.raises(PairjuryError, match="baseline hold"):
        read(f"{PAIR},baseline\n1,x,y,x")
    assert "may be: p, q" in read(f"{PAIR},winner,p,q\n1,x,y,a,a,b").notes[0]
    assert "may be: best" in read("prompt,x_output,y_output,best\nQ,A,B,y").notes[0]
    assert advised("prompt,x_output,y_output,winner\nQ,A,B,y").kind == "responses"


@pytest.mark.parametrize("name", ["order", "Swapped", "is_flipped", "position"])
@pytest.mark.parametrize("who", ["annotator", "judge"])
def test_a_column_about_the_order_is_not_ignored(name, who):
    text = f"{PAIR},winner,{who},{name}\n1,x,y,a,p,BA"
    with pytest.raises(PairjuryError, match="shown first"):
        read(text)
    assert cells(advised(text), "winner") == [["a"]]


def test_repeats_and_failures_are_noted_without_a_study(cli, tmp_path):
    (tmp_path / "j.csv").write_text(f"{PAIR},winner,judge\n1,x,y,a,j\n1,x,y,b,j\n2,x,y,hm,j")
    said = cli("audit", "j.csv").err
    assert "Numbered as repeats" in said
    assert "Kept as failures" in said


def test_c_is_a_tie_unless_it_is_a_model():
    head = f"{PAIR},winner,judge\n1,x,y,C,j\n"
    assert cells(read(f"{head}2,x,y,[[C]],j"), "winner") == [["tie"], ["tie"]]
    assert read(f"{head}2,x,C,C,j").rows["winner"].fillna("").tolist() == ["", "b"]


def test_facts_about_answers_are_no_models():
    table = read("prompt,x_output,y_output,response_time,output_tokens,gold_answer\nQ,A,B,3,9,G")
    assert cells(table, "model") == [["x"], ["y"]]
    assert cells(advised("question,answer,model,llm_answer\nQ,G,x,A"), "response") == [["A"]]


def test_whole_numbers_that_pandas_wrote_with_a_point_are_the_same_ids():
    table = read(f"{PAIR},winner,annotator\n7,x,y,a,1.0\n7.0,x,y,a,\n8,x,y,a,1")
    assert table.rows["prompt_id"].tolist() == ["7", "7", "8"]
    assert table.rows["annotator"].dropna().tolist() == ["1", "1"]


def test_a_column_that_changes_its_name_partway_is_one_column():
    vote = {"prompt_id": 1, "model_a": "x", "model_b": "y", "winner": "a"}
    table = read([vote | {"annotator": "p"}, vote | {"rater": "q"}])
    assert table.rows["annotator"].tolist() == ["p", "q"]


def test_an_answer_that_is_an_object_keeps_its_numbers():
    table = read([{"prompt": "Q", "model": "m", "response": {"total": 12, "p": [0.5, "1"]}}])
    assert cells(table, "response") == [['{"total": 12, "p": [0.5, "1"]}']]


def test_empty_answers_are_counted_and_pythons_lists_are_refused():
    table = read("prompt,model,response\nQ,m,\nQ,n,A")
    assert "Answers that are empty, and kept as such: 1." in table.notes
    with pytest.raises(PairjuryError, match="response holds messages in Python's notation"):
        read("prompt,model,response\nQ,m,\"[{'role': 'assistant', 'content': 'A'}]\"")
