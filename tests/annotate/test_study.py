"""The Python API, where it does more than the commands."""

import numpy as np
import pandas as pd
import pytest

from annotate import PairjuryError, Study
from tests.support import Person, answers, fill, frame


def test_a_dataframe_imports_as_its_file_does(study, tmp_path):
    rows = answers(2).assign(prompt_id=lambda rows: rows["prompt_id"].str[-1].astype(int))
    rows.loc[0, "response"] = "NA"
    rows.to_csv(tmp_path / "answers.csv", index=False)
    assert study.import_files(rows.set_index("prompt_id"))["new"].tolist() == [6]
    assert study.import_files(tmp_path / "answers.csv")["present"].tolist() == [6]
    assert study.responses()["response"][0] == "NA"


def test_bad_input_names_its_cause_and_stores_nothing(study):
    mixed = answers(1).assign(response=["text", 7, [1]])
    with pytest.raises(PairjuryError, match=r"DataFrame 2: .* column response"):
        study.import_files(answers(1), mixed)
    with pytest.raises(PairjuryError, match="DataFrame 1: the file has no rows"):
        study.import_files(pd.DataFrame())
    assert study.responses().empty
    with pytest.raises(PairjuryError, match="no table 'label'"):
        study.export("label", study.folder / "out.csv")
    with pytest.raises(PairjuryError, match="'keep', 'exclude' or 'rules'"):
        study.overrule("p", "drop", "Careless.")
    with pytest.raises(PairjuryError, match=r"folder='.*study',"):
        Study.open(study.folder.parent)


def test_an_export_replaces_an_export_but_not_an_input(study, tmp_path):
    answers().to_csv(source := tmp_path / "responses.csv", index=False)
    study.import_files(source)
    before = source.read_bytes()
    with pytest.raises(PairjuryError, match="read as an input"):
        study.export("responses", source)
    assert source.read_bytes() == before

    study.export("responses", copy := tmp_path / "copy.csv")
    study.import_files(answers(7))
    study.export("responses", copy)
    assert len(pd.read_csv(copy)) == 21
    study.import_files(copy)
    with pytest.raises(PairjuryError, match="read as an input"):
        study.export("responses", copy)


def test_one_person_is_not_invited_under_two_spellings(study):
    assert study.invite("rater") != study.invite("rater")
    with pytest.raises(PairjuryError, match="rater is in this study already"):
        study.invite("Rater ")
    assert study.invite("Lead") != study.invite("lead", lead=True)  # as every `serve` does


def test_status_tells_excluded_labels_apart(study):
    fill(study)
    assert [Person(study, name).work(5) for name in "pq"] == [5, 5]
    study.overrule("q", "exclude", "Asked to withdraw.")
    counts = study.status().counts
    assert (counts["labels"], counts["excluded_labels"]) == (10, 5)


def test_arguments_are_held_to_their_types(study, tmp_path):
    study.import_files(answers())
    assert study.sample(np.int64(2), seed=np.int64(3)).seed == 3
    assert frame(study, "SELECT seed FROM draw")["seed"].tolist() == [3]
    assert Study.create(tmp_path / "copy", restore=str(study.back_up(str(tmp_path / "file"))))
    for call, cause in (
        (lambda: study.sample(2, labels_per_pair=1.5), "labels_per_pair"),
        (lambda: study.import_files(answers(), repeats="NEW"), "'same' or 'new', not 'NEW'"),
        (lambda: study.import_files([answers()]), "list 1: give each file"),
        (lambda: study.judge(["judy"]), "names"),
        (lambda: study.invite("p", url="example.org"), "http://"),
    ):
        with pytest.raises(PairjuryError, match=cause):
            call()


def test_an_export_does_not_replace_a_workbook_of_several_tables(study, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as sheets:
        answers().to_excel(sheets, sheet_name="answers", index=False)
        pd.DataFrame([{"model": "x", "family": "f"}]).to_excel(sheets, index=False)
    study.import_files(book)
    with pytest.raises(PairjuryError, match="read as an input"):
        study.export("consensus", book)
