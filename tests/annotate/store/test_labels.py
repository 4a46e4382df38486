"""The store decides which label stands. Files without a study must get the same answer."""

import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from analysis import orientation
from tests.support import load

VOTES = st.fixed_dictionaries(
    {
        "prompt_id": st.sampled_from(["p", "q"]),
        "sides": st.permutations(["x", "y"]),
        "annotator": st.sampled_from(["one", "two", None]),
        "purpose": st.sampled_from(["sample", "picked"]),
        "winner": st.sampled_from(["a", "b"]),
        "time": st.sampled_from([None, "2026-01-01", "2026-01-01", "2026-01-02", "2026-01-03"]),
    }
)


@settings(max_examples=5, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(votes=st.lists(VOTES, min_size=12, max_size=30))
def test_the_same_labels_stand_as_in_a_file(any_study, votes):
    rows = pd.DataFrame(votes)
    rows[["model_a", "model_b"]] = rows.pop("sides").tolist()
    load(any_study, rows)
    history = any_study.table("history").query("not withdrawn")
    assert len(history) == len(rows)
    assert history["stands"].tolist() == orientation.standing(history).tolist()
    any_study.undo("last")
