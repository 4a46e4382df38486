"""Misspelt people, models and families."""

import pandas as pd
import pytest

from annotate import PairjuryError
from tests.annotate.services.runs.support import configure
from tests.judging.conftest import api  # noqa: F401
from tests.support import FAMILIES, Person, answers, fill, load

A, B, C = FAMILIES


def win_rates(study):
    rows = study.agreement().estimates.query("measure == 'win_rate' and slice == 'all'")
    return rows[rows["rater"] == "humans"].set_index("subject")["estimate"].to_dict()


def test_a_misspelt_invitation_is_renamed_and_its_link_still_works(any_study):
    jhon = Person(fill(any_study), "Jhon")
    jhon.work(5)
    any_study.rename("annotator", "Jhon", "John")
    assert any_study.sign_in(jhon.token).name == "John"
    assert Person(any_study, "John").work() == 13
    assert set(any_study.labels()["annotator"]) == {"John"}


def test_merged_people_have_one_vote_a_pair_and_are_dealt_none_twice(any_study):
    study = fill(any_study, 2, labels_per_pair=2)
    jhon, john = Person(study, "Jhon"), Person(study, "John")
    assert (jhon.work(choice="a"), john.work(4, choice="tie")) == (6, 4)
    preview = study.rename("annotator", "Jhon", "John", dry_run=True)
    assert ["Labels", 10, 6] in preview.affected.to_numpy().tolist()
    assert len(study.labels()) == 10

    study.rename("annotator", "Jhon", "John")
    assert study.labels()["winner"].value_counts().to_dict() == {"tie": 4, "a": 2}
    assert len(study.table("history")) == 10
    assert (john.send()["hand"], jhon.send()["hand"], study.status().counts["labels_wanted"]) == (
        [],
        [],
        6,
    )
    assert [(p["name"], p["labels"]) for p in study.status().people] == [("John", 6)]
    assert any("merged into another after labelling" in note for note in study.agreement().notes)

    study.undo("last")
    assert study.labels()["annotator"].value_counts().to_dict() == {"Jhon": 6, "John": 4}
    assert john.work() == 2


def test_a_model_keeps_its_results_under_a_name_that_sorts_elsewhere(any_study):
    study = fill(any_study, labels_per_pair=2)
    for name in "pq":
        Person(study, name).work(choice=lambda a, b: "a" if a > b else "b")
    before, winners = win_rates(study), study.results().pairs["winner"]
    study.rename("model", A, "zzz")
    assert win_rates(study) == {"zzz" if name == A else name: rate for name, rate in before.items()}
    assert study.results().pairs["winner"].equals(winners)
    assert study.models().set_index("model")["family"]["zzz"] == FAMILIES[A]
    [again] = load(study, answers())
    assert (again.new, again.present) == (0, 18)
    assert f"Read '{A}' as 'zzz'." in again.notes

    study.promote({int(winners.index[0]): None})
    assert study.rename("model", "zzz", "aaa").stored
    with pytest.raises(PairjuryError, match="changed again since"):
        study.undo(3)


def test_two_names_of_one_model_are_merged_and_parted_again(study):
    votes = pd.DataFrame({"prompt_id": ["zqid0", "zqid1"], "model_a": "alpha", "model_b": B})
    load(
        study,
        answers(2),
        votes.assign(winner="a"),
        votes.assign(model_a=A, winner="b", annotator="p"),
    )
    before = win_rates(study)
    study.rename("model", "alpha", A)
    assert win_rates(study) == {A: 0.5, B: 0.5}
    assert study.table("labels", texts=True)["response_a"].notna().all()
    assert study.sample(99).pairs == 6
    study.undo(2)
    assert win_rates(study) == before
    with pytest.raises(PairjuryError, match="different answers to 2 prompts"):
        study.rename("model", A, B)


def test_swapped_names_are_put_right(study):
    fill(study)
    texts = study.responses().groupby("model")["response"].first()
    for old, new in ((A, "spare"), (B, A), ("spare", B)):
        study.rename("model", old, new)
    assert study.responses().groupby("model")["response"].first()[[B, A]].tolist() == [
        *texts[[A, B]]
    ]


def test_a_renamed_judge_resumes_without_a_call(study, api):  # noqa: F811
    configure(fill(study, 1), api, family="oldfam")
    study.judge()
    study.rename("model", "judy", "Judith")
    study.rename("family", "oldfam", "newfam")
    assert study.judge().runs[["name", "made_now"]].to_numpy().tolist() == [["Judith", 0]]
    assert set(study.judgments()["judge"]) == {"Judith"}
    assert study.models().set_index("model")["family"]["Judith"] == "newfam"


def test_strata_follow_a_family_that_is_corrected_after_the_draw(any_study):
    load(any_study, answers(), {"model": list(FAMILIES), "family": ["x", "y", "z"]})
    any_study.sample(18, by="topic")
    any_study.rename("family", "z", "y")
    strata = {row["stratum"]: row["pairs"] for row in any_study.status().strata}
    assert strata == {
        f"{two}, topic=zqtag{tag}": size
        for two, size in (("x vs y", 6), ("y vs y", 3))
        for tag in (0, 1)
    }
    any_study.declare_families({A: "w"})
    assert any_study.status().strata[0]["stratum"] == "w vs y, topic=zqtag0"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("model", "nobody", "x"), f"No model is called 'nobody'. There are: {A}"),
        (("model", A, A), "already"),
        (("model", A, B.upper()), "Spell it that way"),
        (("family", "famzqone", "famzq-two"), "look like one family"),
        (("model", A, " "), "printable characters"),
    ],
)
def test_a_refusal_names_its_cause(study, cli, arguments, cause):
    assert cause in cli("rename", *arguments, "--study", fill(study).folder, code=1).err


def with_copies(study):
    rows = answers()
    load(study, pd.concat([rows, rows[rows["model"] == A].assign(model="copy")]))


def test_copies_of_answers_are_merged_only_while_the_sample_has_none(any_study):
    with_copies(any_study)
    any_study.sample(36, labels_per_pair=1)
    with pytest.raises(PairjuryError, match=r"6 answers .* in the sample twice"):
        any_study.rename("model", "copy", A)
    any_study.undo(2)
    any_study.rename("model", "copy", A)
    with pytest.raises(PairjuryError, match=r"cannot be restored: .* twice"):
        any_study.undo(3)
    assert any_study.sample(36, labels_per_pair=1).pairs == Person(any_study, "p").work() == 18
    assert set(any_study.labels()["probability"]) == {1}


def test_an_import_is_not_restored_beside_other_answers_under_its_name(any_study):
    load(any_study, answers(models=("one", B)))
    load(any_study, answers(models=("two",)).assign(response="Another text."))
    any_study.undo(2)
    any_study.rename("model", "one", "two")
    with pytest.raises(PairjuryError, match="two would have different answers to 6 prompts"):
        any_study.undo(3)


def test_judges_that_disagree_are_not_merged_into_ties(study):
    pair = {"prompt_id": "zqid0", "model_a": A, "model_b": B}
    load(study, answers(), pair | {"judge": ["j1", "j2", "j3"], "winner": ["a", "b", "b"]})
    with pytest.raises(PairjuryError, match="j2 would have two different verdicts on 1 pair"):
        study.rename("model", "j1", "j2")
    assert study.rename("model", "j3", "j2").stored


def test_the_family_of_the_new_name_holds_when_the_models_file_comes_again(study):
    declared = {"model": [A, "typo"], "family": ["good", "bad"]}
    load(study, answers(), declared)
    study.rename("model", "typo", A)
    load(study, declared)
    assert study.models().set_index("model")["family"][A] == "good"


def test_a_merge_keeps_the_pay_and_the_standing_of_the_new_name(any_study):
    study = fill(any_study, 2, labels_per_pair=2)
    assert (Person(study, "Jhon").work(1), Person(study, "John").work()) == (1, 6)
    study.overrule("Jhon", "exclude", "A misspelt account.")
    assert "ruling on Jhon (exclude) ends" in study.rename("annotator", "Jhon", "John").notes[-2]
    assert not study.agreement().annotators["excluded"].any()
    assert study.table("payments")["labels"].tolist() == [7]
    with pytest.raises(PairjuryError, match="Jhon was renamed to John"):
        study.invite("Jhon")
    for other in ("Jhon", "john"):
        with pytest.raises(PairjuryError, match=f"knows {other} as John"):
            study.erase(other)
    study.undo("last")
    assert study.agreement().annotators.query("excluded")["annotator"].tolist() == ["Jhon"]
