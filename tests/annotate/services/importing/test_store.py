import ast
import hashlib
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.formats import reading
from annotate.model.errors import PairjuryError
from annotate.services import masking, texts
from tests.support import answers, frame, imported, load, sql

EXAMPLES = sorted((Path(__file__).parents[4] / "data" / "examples").iterdir())
PAIR = {"prompt_id": "1", "model_a": "x", "model_b": "y"}
ANSWER = {"prompt_id": "1", "prompt": "Q", "model": "x", "response": " é\0\r\n"}


def counts(report):
    return [(file.new, file.present, file.replaced) for file in report]


def vote(winner, **more):
    return PAIR | {"winner": winner, "annotator": "p"} | more


def test_a_dry_run_stores_nothing_and_a_second_import_adds_nothing(any_study):
    found = reading.read_files(EXAMPLES)
    new = [(3, 0, 0), (8, 0, 0), (1, 0, 0), (8, 0, 0), (8, 0, 0)]
    assert counts(imported(any_study, found, dry_run=True)) == new
    assert any_study.responses().empty
    assert counts(imported(any_study, found)) == new
    assert counts(imported(any_study, found)) == [(0, n, 0) for n, _, _ in new]
    assert len(any_study.results().history) == len(any_study.judgments()) == 8


def test_text_is_exact_and_another_is_refused_with_all_that_came_with_it(any_study):
    load(any_study, [ANSWER])
    with pytest.raises(PairjuryError, match=r"file1.jsonl: line 1 .* another answer"):
        load(any_study, answers(), [ANSWER | {"response": " é\0\n"}])
    [row] = any_study.responses().itertuples()
    assert row.response == ANSWER["response"]
    assert row.sha256 == hashlib.sha256(ANSWER["response"].encode()).hexdigest()


@pytest.mark.parametrize("change", [{"response": " é\0x"}, {"prompt": "R", "model": "y"}])
def test_two_texts_in_one_file_are_refused(study, change):
    with pytest.raises(PairjuryError, match=r"line 2 .* already has another"):
        load(study, [ANSWER, ANSWER | change])


def test_texts_fill_in_what_votes_only_named(any_study):
    load(any_study, [vote("a")])
    assert counts(load(any_study, [ANSWER, ANSWER])) == [(1, 1, 0)]
    assert counts(load(any_study, [ANSWER | {"correct": True}])) == [(0, 0, 1)]
    load(any_study, [{"prompt": "Q", "model": "y", "response": "B"}])
    found = any_study.responses()
    assert found[["prompt_id", "prompt", "words"]].to_numpy().tolist() == [["1", "Q", 1]] * 2
    assert found["correct"].iloc[0]


def test_a_later_vote_is_by_time_and_then_by_row(study):
    late, early = vote("a", time="2026-03-02"), vote("b", time="2026-03-01")
    assert counts(load(study, [late, early])) == [(1, 0, 1)]
    assert study.labels()["winner"].tolist() == ["a"]
    turned = vote("a", model_a="y", model_b="x", time="2026-03-02")
    assert counts(load(study, [late, early, turned])) == [(0, 2, 1)]
    assert study.labels()["winner_model"].tolist() == ["y"]


def test_someone_may_return_to_an_earlier_vote(study):
    load(study, [vote("a")], [vote("b")])
    load(study, [vote("a"), vote("a", prompt_id="2")])
    assert study.labels()["winner"].tolist() == ["a", "a"]


@pytest.mark.parametrize(("repeats", "total"), [("same", 3), ("new", 5)])
def test_anonymous_votes_repeated_in_a_changed_file(study, repeats, total):
    same = [PAIR | {"winner": "a"}] * 2
    assert counts(load(study, same) + load(study, same)) == [(2, 0, 0), (0, 2, 0)]
    with pytest.raises(PairjuryError, match="--repeats same"):
        load(study, [*same, PAIR | {"winner": "b"}])
    load(study, [*same, PAIR | {"winner": "b"}], repeats=repeats)
    assert len(study.labels()) == total


@pytest.mark.parametrize(("repeats", "total"), [("same", 1), ("new", 2)])
def test_equal_anonymous_files_in_one_import_may_be_two_people(study, repeats, total):
    same = [PAIR | {"winner": "a"}]
    with pytest.raises(PairjuryError, match="--repeats new"):
        load(study, same, same)
    load(study, same, same, repeats=repeats)
    load(study, same, same)
    load(study, [ANSWER], same, repeats="new")  # later, and under another name
    assert len(study.labels()) == total


def test_tulu_leaves_each_last_vote(public, study):
    report = imported(study, reading.read_files([public / "tulu" / "labels.csv"]))
    assert (counts(report), len(study.labels())) == ([(1141, 0, 9)], 1141)


def test_a_second_verdict_on_one_call_is_refused(study):
    call = PAIR | {"judge": "j", "winner": "a"}
    load(study, [call])
    with pytest.raises(PairjuryError, match="another verdict"):
        load(study, [call | {"winner": "b"}])
    assert counts(load(study, [call, call | {"winner": "b", "run": "2"}])) == [(1, 1, 0)]


def test_gold_needs_its_texts_and_keeps_its_winner(study):
    gold = PAIR | {"model_a": "y", "model_b": "x", "expected": "a"}
    with pytest.raises(PairjuryError, match="Import the responses first"):
        load(study, [gold])
    load(study, [gold], [ANSWER, ANSWER | {"model": "y"}])
    [(side,)] = sql(study, "SELECT expected FROM gold")
    assert study.results().pairs[f"model_{side}"].item() == "y"
    assert counts(load(study, [gold | {"model_a": "x", "model_b": "y", "expected": "b"}])) == [
        (0, 1, 0)
    ]
    assert counts(load(study, [gold | {"expected": "tie"}])) == [(0, 0, 1)]


@pytest.mark.parametrize("together", [True, False])
def test_masked_answers_are_listed_whenever_the_family_comes(any_study, together):
    said = {"x": "Hi.\nI am Zorblat.", "y": "I am Claude, made by Anthropic.", "z": "Claude Monet"}
    rows = [ANSWER | {"model": model, "response": text} for model, text in said.items()]
    family = [{"model": "x", "family": "zorblat"}]
    study = any_study
    report = load(study, rows, family) if together else load(study, rows) + load(study, family)
    assert sorted(answer["model"] for file in report for answer in file.masked) == ["x", "y"]
    found = study.responses()
    assert found["response"].tolist() == list(said.values())
    assert [masking.MASK in text for text in found["shown"]] == [True, True, False]


def assert_masked_alike(said):
    cells = pd.Series(said, dtype="str")
    quick = texts.masked(cells, pd.Series("wren", cells.index), {}).fillna(cells)
    assert quick.tolist() == [masking.mask(text, ["wren", "wren"]) for text in said]


def test_the_quick_search_misses_none_of_the_maskings_own_cases():
    source = (Path(__file__).parents[1] / "test_masking.py").read_text("utf-8")
    nodes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
    said = [n.value for n in nodes if isinstance(n.value, str)]
    said += [text.translate(str.maketrans("", "", "«»[]{}<>")) for text in said]
    assert sum(masking.mask(text) != text for text in said) > 20
    assert_masked_alike(said)


WORDS = "I am|As|as an AI|als|作为|我|Regards,\n|\n|Claude|Wren|made by|OpenAI|trained me|,|I"
WORDS += "|Zorblat|a model|an assistant|developed by|fine-tuned by|a chatbot|我是|I'm|wren"
WORDS += "|Hi, this is|named|namens|名为|Regards,  \r\n"


@given(st.lists(st.lists(st.sampled_from(WORDS.split("|")), max_size=8).map(" ".join), min_size=30))
def test_the_quick_search_masks_like_the_full_one(said):
    assert_masked_alike(said)


def test_labels_can_be_saved_while_texts_are_prepared(study, monkeypatch):
    prepare, free = texts.prepared, []

    def watched(*arguments):
        free.append(not study.store._writing.locked())
        return prepare(*arguments)

    monkeypatch.setattr(texts, "prepared", watched)
    load(study, answers())
    assert free == [True]


@given(st.lists(st.text(st.characters(categories=["Z", "Cc", "L"])), min_size=20))
def test_words_are_counted_as_the_statistics_count_them(said):
    rows = pd.DataFrame({"model": "m", "response": said, "words": float("nan")})
    assert texts.prepared(rows, {})["words"].tolist() == [len(text.split()) for text in said]


def test_a_tags_new_value_is_taken_and_said(any_study):
    load(any_study, [ANSWER | {"topic": "old"}])
    [report] = load(any_study, [ANSWER | {"topic": "new"}])
    assert any_study.responses()["topic"].tolist() == ["new"]
    assert "new value on 1" in report.notes[0]


def test_texts_in_many_batches_keep_their_rows():
    said = [f"{'word ' * (20_000 + n)}" + "I am Claude." * (n % 7 == 0) for n in range(40)]
    rows = pd.DataFrame({"model": "m", "response": [None, *said], "words": float("nan")})
    found = texts.prepared(pd.concat([rows[:9], rows[9:]]), {})[1:]
    assert found["words"].tolist() == [len(text.split()) for text in said]
    assert found["masked"].notna().tolist() == [n % 7 == 0 for n in range(40)]


def test_rows_point_at_their_own_texts_when_new_and_stored_ones_mix(any_study):
    def pair(prompt, a, b):
        texts = {"response_a": f"{prompt} by {a}", "response_b": f"{prompt} by {b}"}
        return {"prompt": prompt, "model_a": a, "model_b": b} | texts

    load(any_study, [pair("Q", "x", "y")], [pair("R", "y", "z") | {"winner": "a"}])
    mixed = [pair(*names) for names in ["Sxy", "Qzx", "Qyx", "Rzy", "Syx", "Ayz", "Qxz"]]
    assert counts(load(any_study, mixed)) == [(4, 3, 0)]
    found = frame(
        any_study,
        """SELECT prompt.text AS prompt, a.text AS a, b.text AS b FROM listing
           JOIN response_text a ON a.response_id = first_id
           JOIN response_text b ON b.response_id = second_id JOIN response ON response.id = first_id
           JOIN prompt_text prompt USING (prompt_id)""",
    )
    expected = [
        [p, f"{p} by {a}", f"{p} by {b}"] for p, a, b in ["Ayz", "Qxy", "Qxz", "Ryz", "Sxy"]
    ]
    assert sorted([prompt, *sorted(texts)] for prompt, *texts in found.to_numpy()) == expected
