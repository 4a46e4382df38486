import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from annotate.services.sampling import rounding


@given(st.lists(st.integers(1, 40), min_size=1, max_size=12), st.floats(0, 1), st.integers(0, 99))
def test_quotas_add_up_and_are_equal_where_there_is_room(sizes, part, seed):
    sizes = np.array(sizes)
    total = max(1, round(part * sizes.sum()))
    quota = rounding.whole_numbers(rounding.shares(sizes, total), np.random.default_rng(seed))
    assert quota.sum() == total
    assert (quota <= sizes).all()
    assert (quota[quota < sizes] >= quota.max() - 1).all()


@given(st.integers(0, 10_000))
def test_strata_get_their_quotas_and_prompts_their_due(seed):
    rng = np.random.default_rng(seed)
    stratum = np.unique(rng.integers(0, 6, 150), return_inverse=True)[1]
    prompt = rng.integers(0, 20, 150)
    sizes = np.bincount(stratum)
    quota = rng.integers(0, sizes + 1)
    chosen = rounding.select(stratum, prompt, quota, rng)
    assert (np.bincount(stratum, chosen) == quota).all()
    due = np.bincount(prompt, (quota / sizes)[stratum])
    assert (abs(np.bincount(prompt, chosen) - due) < 1.01).all()


def test_each_pair_has_its_stated_chance_though_prompts_differ_in_size():
    rng = np.random.default_rng(0)
    stratum = np.array([0] * 7 + [1] * 5)
    prompt = np.array([0, 0, 0, 0, 1, 2, 3, 0, 1, 1, 1, 4])
    quota, draws = np.array([2, 3]), 300
    hits = sum(rounding.select(stratum, prompt, quota, rng).astype(int) for _ in range(draws))
    chance = (quota / np.bincount(stratum))[stratum]
    assert (
        min(stats.binomtest(h, draws, c).pvalue for h, c in zip(hits, chance, strict=True)) > 1e-3
    )
