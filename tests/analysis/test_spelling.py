"""Names that are spelt differently in two tables must not pass for a clean result."""

import numpy as np
import pytest

import analysis
from analysis import simulate
from annotate.report.wording import leader


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    world = simulate.pairs(rng, 100)
    judges = [simulate.Judge(family, favour=2.0 * (family == 0)) for family in range(4)]
    labels = simulate.labels(rng, world, dict.fromkeys("pqr", simulate.HONEST))
    return simulate.judgments(rng, world, judges), labels, simulate.families().assign(revision="1")


def test_a_family_in_another_case_is_the_same_family(study):
    judgments, _, models = study
    judges = models["model"].str.startswith("judge")
    shouted = models.assign(family=models["family"].mask(judges, models["family"].str.upper()))
    found, plain = (analysis.audit(judgments, models=table) for table in (shouted, models))
    assert found.findings["finding"].equals(plain.findings["finding"])
    assert analysis.gate(found, shouted).verdict == "investigate"


@pytest.mark.parametrize(("family", "verdict"), [("Model", "investigate"), ("elsewhere", "pass")])
def test_the_gate_doubts_an_uninvolved_judge_that_is_named_like_a_candidate(study, family, verdict):
    judgments, _, models = study
    models = models.assign(family=models["family"].mask(models["model"] == "judge-0", family))
    audit = analysis.audit(judgments[judgments["judge"] == "judge-0"], models=models)
    assert analysis.gate(audit, models).verdict == verdict


def test_labels_that_meet_no_judgment_are_explained(study):
    judgments, labels, _ = study
    notes = analysis.audit(
        judgments, labels.assign(prompt_id="q" + labels["prompt_id"].astype(str))
    ).notes
    assert any("no prompt id in common: the labels have 'q0'" in note for note in notes)


def test_two_judges_of_different_families_are_not_compared_on_one(study):
    judgments, _, models = study
    old, new = (judgments[judgments["judge"] == f"judge-{n}"] for n in (0, 1))
    for other, compared in ((new, False), (old, True)):
        measures = set(analysis.compare(old, other, models=models).estimates["measure"])
        assert ("own_family_support" in measures) == compared


@pytest.mark.parametrize(
    ("renamed", "rater"), [({}, "judge-1"), ({"judge-2": "judge-1"}, "judge-1 (1)")]
)
def test_a_judge_or_run_that_always_failed_is_told_so(study, renamed, rater):
    judgments, labels, models = study
    run = judgments["judge"].str[-1]
    broken = judgments.replace(renamed).assign(run=run, winner=judgments["winner"].mask(run == "1"))
    findings = analysis.audit(broken, labels, models=models).findings
    unknown = findings.query("judge == @rater and finding == 'not identified'")
    assert set(unknown["sentence"]) == {"Every call to this judge failed."}


def test_level_models_have_no_leader(study):
    labels = study[1].assign(winner="tie")
    assert "are level" in leader(analysis.agreement(labels, screen=False).estimates)
