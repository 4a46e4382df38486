"""One model, person or prompt under two spellings gives the clean files' result."""

import numpy as np
import pandas as pd
import pytest

import analysis
from annotate import Files, PairjuryError, Study

PROMPTS = 30


def clean():
    ids = [f"{n:03}" for n in range(1, PROMPTS + 1)]
    responses = pd.DataFrame(
        {"prompt_id": key, "prompt": f"First line.\nQuestion {key}?", "model": model}
        | {"response": f"Answer {place} to {key}."}
        for key in ids
        for place, model in enumerate(("gpt-4o", "other"))
    )
    labels = pd.DataFrame(
        {"prompt_id": key, "model_a": "gpt-4o", "model_b": "other", "annotator": name}
        for name in ("alice", "007", "alice")
        for key in ids
    )
    winners = np.random.default_rng(0).choice(["a", "b", "tie"], len(labels))
    return responses, labels.assign(winner=winners)


def late(labels, column, value):
    return labels.assign(**{column: labels[column].mask(labels.index >= 2 * PROMPTS, value)})


CHANGES = {
    "a model's case": lambda labels: late(labels, "model_a", "GPT-4o"),
    "a person's case": lambda labels: late(labels, "annotator", "Alice"),
    "ids as numbers": lambda labels: labels.assign(prompt_id=labels["prompt_id"].astype(int)),
    "ids as decimals": lambda labels: labels.assign(prompt_id=labels["prompt_id"] + ".0"),
    "texts for ids": lambda labels: labels.assign(
        prompt="First line. \r\nQuestion " + labels["prompt_id"] + "? "
    ).drop(columns="prompt_id"),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("way", ["files alone", "one import", "two imports"])
def test_the_result_is_that_of_the_clean_files(change, way, study):
    responses, labels = clean()
    changed = CHANGES[change](labels)
    if way == "files alone":
        found = Files(responses, changed).agreement()
    else:
        for files in [(changed, responses)] if way == "one import" else [(responses,), (changed,)]:
            study.import_files(*files)
        found = study.agreement()
        assert study.status().counts["prompts"] == PROMPTS
    expected = analysis.agreement(labels)
    pd.testing.assert_frame_equal(found.estimates, expected.estimates)
    pd.testing.assert_frame_equal(found.consensus, expected.consensus)


def test_labels_with_spoilt_ids_find_answers_that_come_later(study):
    responses, labels = clean()
    study.import_files(CHANGES["ids as numbers"](labels))
    assert "'001' as '1'" in study.import_files(responses)["notes"][0][0]
    assert study.table("labels", texts=True)["response_a"].notna().all()


@pytest.mark.parametrize("with_ids", [True, False])
def test_answers_pair_whatever_their_prompts_line_ends(study, with_ids):
    responses = clean()[0] if with_ids else clean()[0].drop(columns="prompt_id")
    first, second = (rows for _, rows in responses.groupby("model"))
    second = second.assign(prompt=second["prompt"].str.replace("\n", "\r\n") + " ")
    together = Study.create(study.folder / "together")
    together.import_files(pd.concat([first, second]))
    study.import_files(first)
    assert "line ends" in study.import_files(second)["notes"][0][0]
    assert study.sample(99).pairs == together.sample(99).pairs == PROMPTS


def test_what_is_meant_to_differ_stays_apart(study):
    responses, labels = clean()
    others = responses.assign(
        prompt_id=responses["prompt_id"].astype(int), prompt="Another" + responses["prompt"]
    )
    study.import_files(responses, others)
    assert study.status().counts["prompts"] == 2 * PROMPTS
    with pytest.raises(PairjuryError, match="two spellings of one name"):
        study.import_files(labels.assign(model_b="GPT-4O"))


def test_the_statistics_alone_name_the_cause():
    labels = late(late(clean()[1], "annotator", "Alice"), "model_a", "GPT-4o")
    notes = " ".join(analysis.agreement(labels).notes)
    assert "Alice and alice" in notes
    assert "GPT-4o and gpt-4o" in notes
