"""How much an answer reads like those of a judge's family: a term of the regression."""

import numpy as np
import pandas as pd
lazy from scipy import sparse
lazy from sklearn.feature_extraction.text import TfidfVectorizer

from analysis import clusters
from analysis.judges.answers import looked_up, texts_of
from analysis.judges.grid import Grid
from analysis.resampling import Array, divide

# Style shows early, and the time to read an answer must have a bound.
STYLE_CHARACTERS = 2000
STYLE_FEATURES = 2000


def style_gap(grid: Grid, answers: pd.DataFrame) -> Array:
    """For each judge and pair, how much more `a` than `b` reads like the judge's family.

    That is the cosine of an answer's TF-IDF vector, over the commonest words and marks, with the
    sum of the family's answers to the other prompts. It is 0 for a judge without such answers.
    """
    texts = texts_of(grid.pairs, answers)
    if not texts["response"].str[:STYLE_CHARACTERS].str.strip().any():
        return np.full(grid.balanced.shape, np.nan)
    reader = TfidfVectorizer(
        token_pattern=r"\w+|\S", ngram_range=(1, 2), max_features=STYLE_FEATURES, sublinear_tf=True
    )
    vectors = sparse.csr_array(reader.fit_transform(texts["response"].str[:STYLE_CHARACTERS]))
    prompt, names = clusters.numbered(texts), [f"{j}" for j in range(len(grid.judges))]
    for name, family in zip(names, grid.families, strict=True):
        own = (texts["family"] == family).to_numpy(float)
        here = sparse.csr_array((own, (prompt, np.arange(len(own))))) @ vectors
        total = here.sum(axis=0)
        size = total @ total - 2 * (here @ total) + here.multiply(here).sum(axis=1)
        product = vectors @ total - vectors.multiply(here[prompt]).sum(axis=1)
        texts[name] = np.nan_to_num(divide(product, np.sqrt(size.clip(0))[prompt]))
    a, b = looked_up(grid.pairs, texts, names)
    return np.asarray((a - b).T)
