import analysis
from annotate.report.wording import leader
from tests.analysis.helpers import votes


def test_level_models_have_no_leader():
    assert "are level" in leader(analysis.agreement(votes(*["tt"] * 12)).estimates)
