import pytest
from sklearn.metrics import cohen_kappa_score

import analysis
from annotate.render import figures, summaries
from tests.analysis.helpers import votes

CAST = ["aab", "bbb", "aat", "bab", "ttb", "aaa"] * 2


def test_each_kappa_stands_in_both_of_its_cells():
    [heat] = figures.kappas(analysis.agreement(votes(*CAST)).estimates)
    first, _, third = zip(*CAST, strict=True)
    assert heat.grid.loc["p0", "p2"] == pytest.approx(cohen_kappa_score(first, third))
    assert heat.grid.equals(heat.grid.T)


def test_the_confusion_table_counts_both_ways():
    table = summaries.confusion(analysis.agreement(votes("ab", "ab", "at")).confusion)
    assert table.set_index("One says").loc["A"].tolist() == ["0", "1", "2"]
