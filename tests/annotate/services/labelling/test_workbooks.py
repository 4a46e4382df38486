import io
import zipfile

import openpyxl
import pytest

from annotate import Study
from annotate.model.errors import PairjuryError
from tests.support import Person, answers, better, fill, imported, load, read_table


def dealt(study, name="p", pairs=50):
    study.reserve_workbook(name, pairs)
    return openpyxl.load_workbook(io.BytesIO(study.workbook_content(name)))


def answer(book, most=99):
    for row in list(book["Pairs"].iter_rows(min_row=2))[:most]:
        row[4].value, row[5].value = better(row[2].value, row[3].value).upper(), 4
    return book


def send(study, book):
    file = io.BytesIO()
    book.save(file)
    [report] = imported(study, [read_table("back.xlsx", file.getvalue())])
    return report.new, report.present, report.replaced


def test_answers_come_back_to_the_right_models_with_the_planned_counts(any_study):
    study = fill(any_study, labels_per_pair=2)
    books = [answer(dealt(study, name)) for name in "pq"]
    assert Person(study, "online").work() == 0
    with pytest.raises(PairjuryError, match="No pair is free"):
        study.reserve_workbook("r", 50)
    assert [send(study, book) for book in books] == [(18, 0, 0)] * 2
    labels = study.labels()
    texts = answers().set_index(["prompt_id", "model"])["response"]
    for row in labels.itertuples():
        assert row.winner == better(*(texts[row.prompt_id, m] for m in (row.model_a, row.model_b)))
    assert set(labels.groupby(["annotator", "model_a"]).size()) <= {4, 5, 6, 7, 8}
    assert study.results().pairs["wanted"].sum() == 0


def test_nothing_in_a_workbook_names_a_model(study):
    named = answers().assign(response=lambda rows: "=I am " + rows["model"] + ", an AI model.")
    load(study, named)
    study.sample(9)
    book = dealt(study)
    with zipfile.ZipFile(io.BytesIO(study.workbook_content("p"))) as archive:
        parts = b"".join(map(archive.read, archive.namelist())).lower()
    assert not any(word in parts for word in (b"zqalpha", b"zqbeta", b"zqid", b"zqtag", b"<f>"))
    assert {sheet.sheet_state for sheet in book} == {"visible"}
    lists = {rule.formula1 for rule in book["Pairs"].data_validations.dataValidation}
    assert lists == {'"A,B,Tie,Skip,Flag"', '"1,2,3,4,5"'}


def test_a_workbook_may_come_again_with_more_and_with_changes(study):
    book = dealt(fill(study), pairs=6)
    assert send(study, answer(book, 2)) == (2, 0, 0)
    assert send(study, book) == (0, 2, 0)
    sheet = answer(book, 4)["Pairs"]
    sheet["E2"], sheet["E7"], sheet["G7"] = "Tie", "Flag", "Cut off"
    assert send(study, book) == (3, 1, 1)
    assert sorted(study.labels()["winner"])[-1] == "tie"
    assert (len(study.labels()), study.results().passes["reason"].tolist()) == (4, ["Cut off"])


@pytest.mark.parametrize(
    ("cell", "value", "said"),
    [("E3", "maybe", "Choice must"), ("F3", None, "Confidence"), ("H3", "f00", "no such pair")],
)
def test_a_bad_row_stores_nothing(study, cell, value, said):
    book = answer(dealt(fill(study)))
    book["Pairs"][cell] = value
    with pytest.raises(PairjuryError, match=f"row 3 .*{said}"):
        send(study, book)
    assert study.labels().empty


def test_another_study_refuses_it(study, tmp_path):
    with pytest.raises(PairjuryError, match="study that made it"):
        send(fill(Study.create(tmp_path / "other")), answer(dealt(fill(study))))


def test_a_long_answer_runs_on_whole_over_several_rows(study):
    text = "A few words, and more.\n  " * 2000
    load(study, answers(1).head(2).assign(response=text))
    study.sample(1)
    book = dealt(study)
    assert "".join(cell.value or "" for cell in book["Pairs"]["C"][1:]) == text
    book["Pairs"]["E2"], book["Pairs"]["F2"] = "Tie", 5
    assert send(study, book) == (1, 0, 0)
