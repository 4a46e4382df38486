"""Files of votes that come back from a spreadsheet, with less exact times."""

import json

import pandas as pd
import pytest

from annotate import Study
from annotate.formats import combining, reading
from annotate.model.errors import PairjuryError

TIMES = pd.to_datetime(
    ["2026-03-14 09:00:37.654321", "2026-03-14 09:02:11.25", "2026-03-14 09:07:59.9"],
)
SAVED = {
    "no fractions": lambda times: times.strftime("%Y-%m-%d %H:%M:%S"),
    "rounded seconds": lambda times: times.round("s").strftime("%Y-%m-%d %H:%M:%S"),
    "milliseconds": lambda times: times.round("ms").strftime("%Y-%m-%d %H:%M:%S.%f"),
    "no seconds": lambda times: times.strftime("%m/%d/%Y %H:%M"),
    "rounded minutes": lambda times: times.round("min").strftime("%d.%m.%Y %H:%M"),
    "only the day": lambda times: times.strftime("%Y-%m-%d"),
    "no time": lambda times: "",
}


def votes(name, winners, time, **more):
    rows = {"prompt_id": range(len(winners)), "model_a": "x", "model_b": "y", "annotator": "p"}
    pd.DataFrame(rows | {"winner": list(winners), "time": time} | more).to_csv(name, index=False)
    return name


def counts(report):
    return report[["new", "present", "replaced", "older"]].to_numpy().tolist()


def winners(study):
    return "".join(study.labels().sort_values("prompt_id")["winner"])


@pytest.mark.parametrize(
    ("saved", "zone"),
    [
        *((saved, "Z") for saved in SAVED),
        ("no seconds", "-05:00"),
        ("no seconds", "+05:45"),
        ("no fractions", "-08:00"),
    ],
)
def test_a_correction_stands_and_the_other_rows_are_present(study, cli, saved, zone):
    exact = TIMES.strftime(f"%Y-%m-%dT%H:%M:%S.%f{zone}")
    old = votes("old.csv", "aaa", exact, seconds=12.345678901234567, note="one\r\ntwo")
    new = votes("new.csv", "baa", SAVED[saved](TIMES), seconds=12.3456789, note="one\ntwo")
    study.import_files(old)
    assert counts(study.import_files(new)) == [[0, 2, 1, 0]]
    assert (winners(study), len(study.results().history)) == ("baa", 4)

    own = json.loads(cli("agreement", "--study", study.folder, "--json").out)
    alone = json.loads(cli("agreement", old, new, "--json").out)
    assert alone["consensus"] == own["consensus"]
    assert len(combining.combined(reading.read_files([old, new]), "labels")) == 4
    for table in ("labels", "history"):
        study.export(table, f"{table}.csv")
        other = Study.create(table)
        other.import_files(f"{table}.csv")
        assert winners(other) == "baa"


def test_a_file_can_be_corrected_again_and_back(study, cli):
    study.import_files(votes("v.csv", "aaa", TIMES))
    for corrected in ("baa", "bba", "aba"):
        report = study.import_files(votes("v.csv", corrected, TIMES.floor("min")))
        assert (counts(report), winners(study)) == ([[0, 2, 1, 0]], corrected)


@pytest.mark.parametrize(
    ("given", "expected", "stands"),
    [("ab", [0, 2, 0, 0], "b"), ("ba", [0, 2, 0, 0], "b"), ("a", [0, 0, 1, 0], "a")],
)
def test_two_votes_within_a_minute(study, cli, given, expected, stands):
    times = ["2026-03-14 09:00:10", "2026-03-14 09:00:20"]
    study.import_files(votes("old.csv", "ab", times, prompt_id=1))
    report = study.import_files(votes("new.csv", given, "2026-03-14 09:00", prompt_id=1))
    assert (counts(report), winners(study)) == ([expected], stands)


def test_a_correction_in_a_row_of_its_own(study, cli):
    study.import_files(votes("old.csv", "a", TIMES[0]))
    report = study.import_files(votes("new.csv", "ab", "2026-03-14 09:00", prompt_id=0))
    assert (counts(report), winners(study)) == ([[0, 1, 1, 0]], "b")


@pytest.mark.parametrize("time", ["2026-03-14 08:59", "2026-03-14 08:00:37", "2026-03-13"])
def test_a_vote_that_is_older_is_reported_so(study, cli, time):
    study.import_files(votes("old.csv", "a", TIMES[0]))
    said = cli("import", votes("new.csv", "b", time), "--study", study.folder, "--json").out
    report = pd.DataFrame(json.loads(said)["files"])
    assert (counts(report), winners(study)) == ([[0, 0, 0, 1]], "a")
    assert "older than" in report["notes"][0][0]


def test_an_earlier_session_is_not_taken_for_another_zone(study, cli):
    study.import_files(votes("old.csv", "aaa", "2026-03-14 10:00"))
    report = study.import_files(votes("new.csv", "baa", "2026-03-14 09:00"))
    assert (counts(report), winners(study)) == ([[0, 0, 0, 3]], "aaa")


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("order", [1, -1])
def test_anonymous_votes_are_not_doubled(study, cli, saved, order):
    first, second = [
        votes("old.csv", "aaa", TIMES, annotator="", prompt_id=1),
        votes("new.csv", "aaa", SAVED[saved](TIMES), annotator="", prompt_id=1),
    ][::order]
    assert "anonymous" in cli("agreement", first, second, code=1).err
    study.import_files(first)
    with pytest.raises(PairjuryError, match="--repeats same"):
        study.import_files(second)
    assert counts(study.import_files(second, repeats="same")) == [[0, 3, 0, 0]]


def test_a_corrected_anonymous_vote_does_not_count_beside_the_old_one(study, cli):
    old = votes("old.csv", "a", TIMES[0], annotator="")
    new = votes("new.csv", "b", "2026-03-14 09:00", annotator="")
    assert "anonymous" in cli("agreement", old, new, code=1).err
    study.import_files(old)
    for repeats in (None, "same"):
        with pytest.raises(PairjuryError, match=r"line 2.*cannot be replaced"):
            study.import_files(new, repeats=repeats)
    study.import_files(new, repeats="new")
    assert study.labels()["time"].dt.second.tolist() == [37, 0]
