"""The mistakes that leads make, and taking them back."""

import io
import json

import openpyxl
import pandas as pd
import pytest

from annotate import PairjuryError
from tests.support import FAMILIES, Person, answers, fill, imported, load, read_table

A, B, C = FAMILIES
TABLES = ("responses", "labels", "judgments", "models", "consensus")


def state(study):
    counts = study.progress().counts
    return counts, {name: study.table(name).to_json(date_format="iso") for name in TABLES}


def votes(winner="a", prompts=range(6), **more):
    named = {"model_a": A, "model_b": B, "winner": winner} | more
    return pd.DataFrame({"prompt_id": [f"zqid{p}" for p in prompts], **named})


def corrected(rows, model=A):
    return rows.assign(
        response=rows["response"].mask(rows["model"] == model, rows["response"] + " !")
    )


def test_a_wrong_file_gives_way_to_its_corrected_version(any_study):
    study, right = any_study, corrected(answers()).assign(prompt=lambda r: r["prompt"] + " Now.")
    empty = state(study)
    load(study, answers().assign(wrong_tag="x"))
    with pytest.raises(PairjuryError, match="undo"):
        load(study, right)
    before = state(study)
    preview = study.undo("last", dry_run=True)
    assert state(study) == before
    done = study.undo("last")
    pd.testing.assert_frame_equal(preview.affected, done.affected)
    assert ["Answers", 18, 0] in done.affected.to_numpy().tolist()
    assert state(study) == empty
    load(study, right)
    found = study.responses()
    assert found[right.columns].to_numpy().tolist() == right.to_numpy().tolist()
    assert "wrong_tag" not in found
    assert "undone" not in " ".join(study.agreement().notes)


def test_an_undo_is_undone_and_last_is_never_an_undo(any_study):
    study = fill(any_study)
    Person(study, "p").work(4)
    load(study, votes(annotator="q"), votes(judge="j"))
    whole = state(study)
    study.undo("last")
    without = state(study)
    assert study.undo()["kind"].tolist() == ["undo", "sample", "import"]
    assert "sample 2" in study.undo("last", dry_run=True).summary
    with pytest.raises(PairjuryError, match=r"undone already. `study.undo\(4\)` restores"):
        study.undo(3)
    study.undo(4)
    assert state(study) == whole
    study.undo(5)
    assert state(study) == without
    with pytest.raises(PairjuryError, match="no action 99"):
        study.undo(99)


def test_what_another_import_also_brought_stays(study):
    load(study, answers(6), votes(annotator="q"), votes(judge="j"), [{"model": A, "family": "f"}])
    load(
        study,
        answers(4),
        votes(prompts=range(3), annotator="q"),
        votes(prompts=range(2), judge="j"),
    )
    study.undo(1)
    sizes = [len(study.table(name)) for name in ("responses", "labels", "judgments")]
    assert sizes == [12, 3, 2]
    assert study.responses()["topic"].notna().all()
    assert study.models()["family"].isna().all()


@pytest.mark.parametrize("texts_first", [True, False])
def test_verdicts_from_a_file_follow_their_answers_names(study, texts_first):
    files = [answers(), votes(judge="j")]
    for rows in files if texts_first else files[::-1]:
        load(study, rows)
    study.undo(1 if texts_first else 2)
    assert (len(study.responses()), len(study.judgments())) == (0, 6)
    load(study, corrected(answers()))
    assert study.table("judgments", texts=True)["response_a"].str.endswith("!").all()


def test_labels_go_with_their_texts_and_come_back_with_those_that_are_unchanged(any_study):
    study = any_study
    load(study, answers())
    study.sample(18, labels_per_pair=1)
    person = Person(study, "p")
    person.work(17)
    unsent = person.entry(person.hand[0])
    assert "leave out 17 labels" in study.undo(1).notes[0]
    assert person.send(unsent)["refused"] == []
    assert (len(study.labels()), person.hand) == (0, [])
    assert study.table("history")["withdrawn"].tolist() == [True] * 18
    assert study.table("payments")["labels"].item() == 18

    load(study, corrected(answers()))
    assert set(study.labels()["model_a"]) | set(study.labels()["model_b"]) == {B, C}
    assert study.sample(18, labels_per_pair=1).pairs == person.work() == 12
    assert len(study.labels()) == 18
    assert set(study.labels()["probability"]) == {1}
    assert any("was undone after labelling began" in note for note in study.agreement().notes)
    with pytest.raises(PairjuryError, match="Import 4 has come since"):
        study.undo(3)


def test_a_draw_without_labels_leaves_no_trace(any_study):
    def drawn(pairs):
        any_study.sample(pairs, seed=1)
        return sorted(
            map(tuple, any_study.results().pairs[["prompt_id", "model_a", "model_b"]].values)
        )

    load(any_study, answers(40))
    meant = drawn(20)
    any_study.undo("last")
    drawn(100)
    person = Person(any_study, "p")
    person.send()
    any_study.undo("last")
    assert (any_study.status().step, person.send()["hand"]) == ("sample", [])
    assert drawn(20) == meant
    assert person.work() == 20
    assert any_study.labels()["probability"].mean() == pytest.approx(20 / 120, abs=0.005)


def test_the_labels_of_an_undone_draw_still_count_with_their_real_chance(study):
    load(study, answers(100))
    study.sample(240, labels_per_pair=30)
    person = Person(study, "p")
    person.work(30)
    assert "30 pairs of this draw still count" in study.undo("last").notes[0]
    assert (person.work(), study.status().counts["labels_wanted"]) == (0, 0)
    assert study.labels()["probability"].tolist() == pytest.approx([30 / 300] * 30)

    study.sample(60, labels_per_pair=1)
    person.work()
    labels = study.labels()
    assert labels["probability"].tolist() == pytest.approx([1 - 0.9 * 0.8] * len(labels), abs=0.03)
    assert (1 / labels["probability"]).sum() == pytest.approx(300, rel=0.1)
    assert any("draw (240 pairs for 7,200 labels) was undone" in n for n in study.agreement().notes)


def test_a_second_pick_is_taken_back_alone(study):
    flips = pd.concat([votes(judge="j"), votes(judge="j", model_a=B, model_b=A)])
    load(study, answers(), flips)
    first = study.pick(2, labels_per_pair=1).pairs
    study.pick(2, labels_per_pair=1)
    study.undo("last")
    assert Person(study, "p").work() == 2
    assert set(study.labels()["prompt_id"]) == set(first["prompt_id"])


def test_replaced_facts_return(study, tmp_path):
    fill(study)
    load(study, votes(annotator="q"), votes(expected="a").drop(columns="winner").head(1))
    before = state(study)
    load(study, votes("b", annotator="q"), [{"model": A, "family": "other"}])
    load(
        study,
        answers().assign(topic="new", correct=True),
        votes(expected="b").drop(columns="winner"),
    )
    study.declare_families({B: "another"})
    pd.DataFrame([{"prompt_id": "zqid0", "reference": "0"}]).to_csv(tmp_path / "r.csv", index=False)
    study.verify(tmp_path / "r.csv", verifier="exact")
    for _ in range(4):
        study.undo("last")
    assert state(study) == before


def test_a_workbook_is_taken_back_and_its_pairs_are_wanted_again(any_study):
    study = fill(any_study, labels_per_pair=1)
    study.reserve_workbook("p", 5)
    book = openpyxl.load_workbook(io.BytesIO(study.workbook_content("p")))
    sheet = next(sheet for sheet in book if "Choice" in [cell.value for cell in sheet[1]])
    columns = {cell.value: cell.column for cell in sheet[1]}
    for row in range(2, 7):
        sheet.cell(row, columns["Choice"], "A")
        sheet.cell(row, columns["Confidence"], 3)
    book.save(file := io.BytesIO())
    for _ in range(2):
        imported(study, [read_table("book.xlsx", file.getvalue())])
        assert (len(study.labels()), study.status().counts["labels_wanted"]) == (5, 13)
        study.undo("last")
        assert (len(study.labels()), study.status().counts["labels_wanted"]) == (0, 18)
    assert Person(study, "p").work() == 18


def test_tags_are_added_later_from_a_file_of_ids(study):
    fill(study)
    tags = pd.DataFrame({"prompt_id": ["zqid0", "zqid1"], "level": ["easy", "hard"]})
    assert study.import_files(tags)[["table", "new"]].to_numpy().tolist() == [["tags", 2]]
    assert study.responses()["level"].value_counts().to_dict() == {"easy": 3, "hard": 3}
    with pytest.raises(PairjuryError, match=r"'zqid9'.*no such prompt"):
        study.import_files(tags.assign(prompt_id=["zqid0", "zqid9"]))
    study.undo("last")
    assert "level" not in study.responses()


def test_the_command_lists_previews_and_asks_nothing(study, cli):
    def undo(*arguments, code=0):
        return cli("undo", *arguments, "--study", study.folder, code=code)

    assert "nothing to undo" in undo().out
    assert "`pairjury undo` lists" in undo("last", code=1).err
    fill(study)
    assert [row["id"] for row in json.loads(undo("--json").out)["actions"]] == [2, 1]
    assert "Would undo sample 2 (18 pairs for 54 labels)" in undo("last", "--dry-run").out
    assert study.status().counts["sampled_pairs"] == 18
    assert json.loads(undo(2, "--json").out)["affected"] == [
        {"what": "Sampled pairs", "before": 18, "after": 0}
    ]
    undo("the draw", code=2)
