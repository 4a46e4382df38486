from annotate import Study
from annotate.render.wording import pick
from tests.support import Person


def test_the_demo_finds_what_was_planted_and_leaves_pairs_to_label(tmp_path):
    study = Study.demo(tmp_path)
    results = study.results()
    audit = study.audit()
    confirmed = audit.findings.query("finding in ('confirmed', 'suspected') and judge != 'all'")
    assert confirmed[["judge", "question"]].to_numpy().tolist() == [
        ["kestrel-70b", "family"],
        ["marlin-3", "position"],
    ]
    assert (
        0.12 < pick(audit.estimates, "family_lift", rater="kestrel-70b")["estimate"].item() < 0.18
    )
    assert results.annotators.query("excluded")["annotator"].tolist() == ["simulated-careless"]
    for table in (study.labels(), study.judgments(), study.consensus(), study.joined()):
        assert table["simulated"].all()
    assert Person(study, "newcomer").send(count=True)["left"] > 50
    answers = study.responses()
    assert (answers["shown"] != answers["response"]).sum() == 2
