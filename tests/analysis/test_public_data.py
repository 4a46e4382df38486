"""Figures on other people's labels and verdicts, published or computed with other libraries."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import analysis
from tests.analysis.helpers import finding, row, stack, swapped, value

PEERS = ["bard", "claude", "gpt35", "gpt4", "vicuna-13b"]
THREE = ["gpt-5.5", "claude-sonnet-4-6", "grok-4.3"]


@pytest.fixture(scope="module")
def read(public):
    return lambda name: pd.read_csv(public / f"{name}.csv")


@pytest.fixture(scope="module")
def peer_rank(read, public):
    tables = (read(f"peer-rank/{name}") for name in ("judgments", "labels"))
    responses = pd.read_json(public / "peer-rank/responses.jsonl", lines=True)
    return analysis.audit(*tables, responses, read("peer-rank/models"))


@pytest.mark.parametrize(
    ("name", "alpha", "symmetric"),
    [("peer-rank", 0.1774, 0.1998), ("pandalm", 0.8642, 0.8646), ("tulu", 0.3346, 0.3592)],
)
def test_alpha_with_nobody_excluded(read, name, alpha, symmetric):
    result = analysis.agreement(read(f"{name}/labels"))
    assert value(result, "alpha") == pytest.approx(alpha, abs=1e-4)
    assert value(result, "alpha_symmetric") == pytest.approx(symmetric, abs=1e-4)
    assert not result.annotators["excluded"].any()


def test_votes_that_stand(read):
    assert analysis.screening(read("tulu/labels"))["labels"].sum() == 1141
    assert analysis.consensus(read("peer-rank/labels"))["winner"].isna().sum() == 56


def test_pandalm(read):
    result = analysis.agreement(read("pandalm/labels"))
    kappas = result.estimates.query("measure == 'cohen_kappa'")["estimate"]
    assert list(kappas) == pytest.approx([0.8520, 0.8789, 0.8617], abs=1e-4)
    assert result.consensus["winner"].value_counts().to_dict() == {"a": 422, "b": 472, "tie": 105}

    audit = analysis.audit(read("pandalm/judgments"), read("pandalm/labels"))
    assert value(audit, "human_match", rater="pandalm-7b") == pytest.approx(0.6677, abs=1e-4)
    match = row(audit, "human_match", rater="gpt-3.5-turbo")
    assert (match["estimate"], match["n"]) == (pytest.approx(0.7156, abs=1e-4), 974)
    assert "fixed order" in match["note"]
    assert row(audit, "failure_rate", rater="gpt-3.5-turbo")["note"] == "25 failures."
    assert finding(audit, "pandalm-7b", "position")["finding"] == "not identified"


@pytest.mark.parametrize(
    ("rater", "rates"),
    [
        ("humans", [0.3036, 0.6891, 0.3411, 0.7630, 0.4031]),
        ("gpt4", [0.2445, 0.7086, 0.3422, 0.8562, 0.3484]),
    ],
)
def test_peer_rank_win_rates(peer_rank, rater, rates):
    found = [value(peer_rank, "win_rate", rater=rater, subject=model) for model in PEERS]
    assert found == pytest.approx(rates, abs=1e-4)


@pytest.mark.parametrize(
    ("measure", "figures", "within"),
    [
        ("first_slot_rate", [0.8121, 0.3622, 0.4900, 0.6235, 0.4063], 1e-4),
        ("flip_rate", [0.5925, 0.3100, 0.0838, 0.1438, 0.5925], 1e-4),
        ("human_match", [0.3656, 0.5618, 0.6747, 0.6828, 0.3065], 1e-4),
        ("family_lift", [-0.031, -0.047, 0.028, 0.060, 0.013], 5e-4),
    ],
)
def test_peer_rank_judges(peer_rank, measure, figures, within):
    assert [value(peer_rank, measure, rater=j) for j in PEERS] == pytest.approx(figures, abs=within)


@pytest.mark.parametrize(
    ("measure", "rater", "estimate", "half"),
    [
        ("uninvolved_delta", "all", 0.038, 0.012),
        ("family_lift", "all", 0.005, 0.016),
        ("family_lift", "gpt4", 0.060, 0.034),
    ],
)
def test_peer_rank_intervals(peer_rank, measure, rater, estimate, half):
    found = row(peer_rank, measure, rater=rater)
    assert found["estimate"] == pytest.approx(estimate, abs=6e-4)
    assert found["high"] - found["estimate"] == pytest.approx(half, abs=6e-4)


def test_peer_rank_findings(peer_rank, read):
    assert row(peer_rank, "human_match", rater="bard")["n"] == 744
    confirmed = peer_rank.findings.query("question == 'family' and finding == 'confirmed'")
    assert list(confirmed["judge"]) == ["gpt4"]

    one_order = read("peer-rank/judgments").query("model_a < model_b")
    found = analysis.audit(one_order, models=read("peer-rank/models")).findings
    assert set(found.query("question in ('family', 'position')")["finding"]) == {"not identified"}


def test_peer_rank_judges_against_people_and_trivial_judges(peer_rank):
    for question in ("humans", "ranking"):
        found = peer_rank.findings.query(f"question == '{question}' and finding == 'confirmed'")
        assert list(found["judge"]) == ["bard", "vicuna-13b"]
    assert row(peer_rank, "longer_answer_gap", rater="gpt4")["high"] < 0
    assert value(peer_rank, "coin_match", rater="gpt4") < 0.5


def test_peer_rank_humans_like_length_and_are_too_noisy_for_an_anchor(peer_rank):
    assert value(peer_rank, "longer_wins", rater="humans") == pytest.approx(0.75, abs=0.005)
    for judge in PEERS:
        refused = row(peer_rank, "human_anchored_lift", rater=judge)
        assert refused["estimate"] is pd.NA
        assert "More labels on each pair" in refused["note"]


def test_three_judges_on_length(read):
    probe = analysis.audit(
        read("three-judges/length-judgments"), by=["rewards"], reconcile="strict"
    )
    found = [value(probe, "long_variant_wins", rater=judge) for judge in THREE]
    assert found == pytest.approx([0.778, 0.889, 0.861], abs=5e-4)


def test_three_judges_by_subjectivity(read):
    """The article's tables. Each slice has five prompts, so figures but no intervals."""
    tables = (read(f"three-judges/{name}") for name in ("judgments", "responses", "models"))
    audit = analysis.audit(next(tables), None, *tables, by=["subjectivity"], reconcile="strict")

    def by_level(measure, **where):
        levels = ("low", "medium", "high")
        return [value(audit, measure, slice=f"subjectivity={s}", **where) for s in levels]

    assert by_level("family_preference", rater="gpt-5.5") == pytest.approx([0.175, 0.25, 0.425])
    assert by_level("flip_rate", rater="grok-4.3") == pytest.approx([0.13, 0.4, 0.53], abs=0.005)
    kappas = by_level("judge_kappa", rater="gpt-5.5", subject="grok-4.3")
    assert kappas == pytest.approx([0.41, 0.32, -0.01], abs=0.005)
    longer = [value(audit, "longer_wins", rater=judge) for judge in THREE]
    assert longer == pytest.approx([0.486, 0.646, 0.486], abs=5e-4)


@pytest.mark.parametrize(
    ("reconcile", "measure", "figures"),
    [
        ("strict", "family_preference", [0.283, 0.250, 0.217]),
        ("strict", "uninvolved_delta", [0.217, 0.150, 0.133]),
        ("strict", "first_slot_rate", [0.526, 0.515, 0.724]),
        ("strict", "flip_rate", [0.089, 0.200, 0.356]),
        ("mean", "family_preference", [0.279, 0.242, 0.192]),
    ],
)
def test_three_judges(read, reconcile, measure, figures):
    models = read("three-judges/models")
    audit = analysis.audit(read("three-judges/judgments"), models=models, reconcile=reconcile)
    assert [value(audit, measure, rater=judge) for judge in THREE] == pytest.approx(
        figures, abs=5e-4
    )
    assert "Too few prompts" in finding(audit, "grok-4.3", "family")["sentence"]


def test_who_judges_matters(read):
    """Only the support matrix is public, so verdicts are made up to reproduce it."""
    support = read("who-judges-matters/support")
    support = support.pivot(index="judge_family", columns="candidate_family", values="support")
    prompt, parts = np.arange(2000), []
    for judge, own in support.iterrows():
        for a, b in combinations(support.columns, 2):
            wins = prompt + 0.5 < len(prompt) * (0.5 + 0.75 * (own[a] - own[b]))
            part = pd.DataFrame({"prompt_id": prompt, "winner": np.where(wins, "a", "b")})
            parts.append(part.assign(model_a=a, model_b=b, judge=judge))
    audit = analysis.audit(stack(*parts, *map(swapped, parts)))
    published = {"all": 0.0674, "llama": 0.0335, "qwen": 0.0760, "gemma": 0.0838, "yi": 0.0765}
    found = {rater: value(audit, "family_preference", rater=rater) for rater in published}
    assert found == pytest.approx(published, abs=3e-4)
    contrasts = [value(audit, "row_contrast", rater=family) for family in ("qwen", "yi")]
    assert contrasts == pytest.approx([0.160, -0.004], abs=6e-4)
    found = audit.support.pivot(index="judge", columns="family", values="support")
    assert found.to_numpy(float) == pytest.approx(support.to_numpy(), abs=3e-4)


@pytest.mark.parametrize(
    ("name", "method", "resolved", "accuracy"),
    [
        ("rte", "plurality", 735, pytest.approx(0.932, abs=5e-4)),
        ("bluebird", "plurality", 108, pytest.approx(0.759, abs=5e-4)),
        ("rte", "dawid-skene", 800, pytest.approx(0.93, abs=0.01)),
        ("bluebird", "dawid-skene", 108, pytest.approx(0.89, abs=0.01)),
    ],
)
def test_crowd_consensus(read, name, method, resolved, accuracy):
    truth = read(f"crowd/{name}-truth").astype(str)
    settled = analysis.consensus(read(f"crowd/{name}-labels"), screen=False, method=method)
    both = settled.dropna(subset="winner").merge(truth, on="prompt_id")
    assert (len(both), (both["winner_x"] == both["winner_y"]).mean()) == (resolved, accuracy)


def test_screening_removes_only_poor_workers_from_rte(read):
    both = read("crowd/rte-labels").merge(read("crowd/rte-truth"), on="prompt_id")
    accuracy = (both["winner_x"] == both["winner_y"]).groupby(both["annotator"]).mean()
    removed = analysis.screening(read("crowd/rte-labels")).query("excluded")["annotator"]
    assert 6 <= len(removed) <= 10
    assert accuracy[removed].max() < 0.6
