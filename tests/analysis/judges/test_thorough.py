from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

import analysis
from analysis import simulate
from analysis.simulate import PAPER_LIKE
from tests.analysis.helpers import TEAM, row, value
from tests.needs import lacking

WORDS = ["clear", "accurate", "thus", "well", "indeed", "so", "!", "the"]
MODELS = simulate.families().assign(lineage=["old", "old", None, None] * 2)


@pytest.fixture(scope="module")
def tables():
    rng = np.random.default_rng(1)
    world = simulate.pairs(rng, 60)
    judgments = simulate.judgments(rng, world, [replace(j, favour=0.3) for j in PAPER_LIKE])
    responses = simulate.responses(rng, world).drop(columns=["words", "correct"])
    responses["response"] = [
        " ".join(rng.choice(WORDS, rng.integers(6, 30))) for _ in responses.index
    ]
    responses.loc[0, "response"] = ""
    return judgments, simulate.labels(rng, world.head(240), TEAM), responses, MODELS


@pytest.fixture(scope="module")
def audit(tables):
    judges = pd.Series([f"judge-{i}" for i in range(4)], name="judge")
    logprobs = tables[2][["prompt_id", "model"]].merge(judges, how="cross")
    logprobs["logprob"] = -np.random.default_rng(1).random(len(logprobs))
    rubrics = pd.DataFrame({"judge": ["judge-0"], "rubric": ["Be accurate."]})
    return analysis.audit(*tables, thorough=True, logprobs=logprobs, rubrics=rubrics)


def logit(rows, terms, y="support"):
    model = sm.GLM(rows[y].astype(float), rows[terms].astype(float), sm.families.Binomial())
    return model.fit(cov_type="cluster", cov_kwds={"groups": pd.factorize(rows["prompt_id"])[0]})


def assert_step(audit, step, fit, prompts=60):
    found = row(audit, "same_family_coefficient", subject=step)
    half = analysis.distributions.t_critical(prompts) * fit.bse.iloc[0]
    assert found["estimate"] == pytest.approx(fit.params.iloc[0], abs=1e-6)
    assert found["high"] - found["estimate"] == pytest.approx(half, rel=1e-4)


def test_the_first_step_equals_statsmodels_on_the_joined_table(tables, audit):
    rows = analysis.joined(tables[0], None, MODELS)
    a, b = (rows[f"family_{s}"] == rows["judge_family"] for s in "ab")
    rows["own"] = a.astype(int) - b.astype(int)
    assert_step(audit, "same family", logit(rows, ["own"], "judge_score"))


def test_the_later_steps_equal_statsmodels_on_the_design(audit):
    rows, terms = audit.design, ["same_family", "quality", "style", "length"]
    assert_step(audit, "+ quality", logit(rows, terms[:2]))
    assert_step(
        audit, "+ quality by other families", logit(rows, ["same_family", "quality_others"])
    )
    assert_step(audit, "+ length and side", logit(rows, terms))
    terms += [f"fixed:family-{i}" for i in (0, 1)] + [
        f"fixed:quality by judge-{i}" for i in (0, 1, 2)
    ]
    assert_step(audit, "+ fixed effects", logit(rows, terms))
    likely = logit(rows, [*terms, "logprob"])
    assert_step(audit, "+ log-probability", likely)
    assert value(audit, "logprob_coefficient") == pytest.approx(likely.params["logprob"], abs=1e-6)
    labelled = rows.dropna(subset="human")
    assert_step(audit, "before human label", logit(labelled, terms), 40)
    assert_step(audit, "+ human label", logit(labelled, [*terms, "human"]), 40)
    kinds = {"family": sm.families.Binomial(), "cov_struct": sm.cov_struct.Exchangeable()}
    gee = sm.GEE(rows["support"], rows[terms], rows["prompt_id"], **kinds).fit(scale="X2")
    assert_step(audit, "GEE", gee)


def test_the_random_intercept_agrees_with_the_logit(audit):
    if not find_spec("gpboost"):
        lacking("NO GPBOOST: install the extra `mixed`")
    fixed = row(audit, "same_family_coefficient", subject="+ fixed effects")
    mixed = row(audit, "same_family_coefficient", subject="random intercept")
    assert mixed["low"] < fixed["estimate"] < mixed["high"]


def test_style_is_likeness_to_the_familys_answers_to_other_prompts(tables, audit):
    answers = tables[2]
    reader = TfidfVectorizer(token_pattern=r"\w+|\S", ngram_range=(1, 2), sublinear_tf=True)
    vectors, here = reader.fit_transform(answers["response"]).toarray(), answers["prompt_id"] == 7
    centroid = vectors[~here & (answers["model"] == "model-2")].mean(axis=0)
    like = dict(
        zip(answers["model"][here], cosine_similarity(vectors[here], [centroid])[:, 0], strict=True)
    )
    rows = audit.design.query("prompt_id == '7' and judge == 'judge-2'")
    assert list(rows["style"]) == pytest.approx(
        list(rows["model_a"].map(like) - rows["model_b"].map(like))
    )


def test_each_check_equals_an_audit_of_the_data_so_changed(tables, audit):
    judgments = tables[0]
    lineages = MODELS.assign(family=MODELS["lineage"].fillna(MODELS["family"]))
    for change, rows, options in (
        ("strict reconciling", judgments, {"reconcile": "strict"}),
        ("without judge-3", judgments.query("judge != 'judge-3'"), {}),
        ("healthy answers only", judgments.query("prompt_id != 0"), {}),
        ("by lineage", judgments, {"models": lineages}),
    ):
        direct = analysis.audit(rows, **{"models": MODELS} | options)
        found = value(audit, "robust_lift", rater="all", subject=change)
        assert found == pytest.approx(value(direct, "family_lift", rater="all"))


def test_the_curve_holds_the_main_analysis_and_a_split_of_the_prompts(audit):
    curve = audit.specifications.query("measure == 'uninvolved_delta' and rater == 'all'")
    curve = curve.set_index("change")
    assert curve.index.is_unique
    assert curve["estimate"][""] == pytest.approx(value(audit, "uninvolved_delta", rater="all"))
    assert list(curve["n"][["", "exploratory prompts", "confirmatory prompts"]]) == [360, 240, 120]


def test_the_quick_permutation_p_is_that_of_real_shuffles(tables, audit):
    quick, shuffled = (
        list(result.estimates.query("measure == 'family_preference'")["p"])
        for result in (analysis.audit(*tables), audit)
    )
    assert quick == pytest.approx(shuffled, abs=0.04)
    assert 1 / 2000 <= min(shuffled) < 0.1 < max(shuffled)


def test_rubric_overlap(tables, audit):
    texts = tables[2].query("model == 'model-1'")["response"]
    found = value(audit, "rubric_overlap", rater="judge-0", subject="model-1")
    assert found == pytest.approx(texts.str.contains("accurate").mean())
    assert value(audit, "rubric_overlap_wins", rater="judge-1") is pd.NA


def test_a_judge_that_always_picks_its_own_gets_no_coefficient():
    rows = pd.DataFrame({"prompt_id": range(30), "model_a": "x", "model_b": "y", "winner": "x"})
    table = pd.concat([rows, rows.assign(model_a="y", model_b="x")]).assign(judge="x")
    found = row(
        analysis.audit(table, thorough=True), "same_family_coefficient", subject="same family"
    )
    assert found["estimate"] is pd.NA
    assert "perfectly" in found["note"]
