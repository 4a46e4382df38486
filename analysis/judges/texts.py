"""Measures that read the answers: likeness to a family's style, and overlap with the rubric."""

import numpy as np
import pandas as pd

from analysis import estimates, resampling, tables
from analysis.judges.answers import ANSWER, looked_up
from analysis.judges.grid import Grid, share_rows
from analysis.resampling import Array, divide

# Style shows early, and the time to read an answer must have a bound.
STYLE_CHARACTERS = 2000
STYLE_FEATURES = 2000
_EVEN = "No decisive verdict is on answers that overlap with its rubric unequally."


def _texts(grid: Grid, answers: pd.DataFrame) -> pd.DataFrame:
    """The judged answers that have a text, with their families."""
    sides = (grid.pairs[["prompt_id", f"model_{s}", f"variant_{s}", f"family_{s}"]] for s in "ab")
    judged = pd.concat(side.set_axis([*ANSWER, "family"], axis=1) for side in sides)
    known = answers.dropna(subset="response").merge(judged.drop_duplicates(), on=ANSWER)
    return known.sort_values(ANSWER, ignore_index=True)


def style_gap(grid: Grid, answers: pd.DataFrame) -> Array:
    """For each judge and pair, how much more `a` than `b` reads like the judge's family.

    That is the cosine of an answer's TF-IDF vector, over the commonest words and marks, with the
    sum of the family's answers to the other prompts. It is 0 for a judge without such answers.
    """
    texts = _texts(grid, answers)
    if not texts["response"].str[:STYLE_CHARACTERS].str.strip().any():
        return np.full(grid.seen.shape, np.nan)
    from scipy import sparse
    from sklearn.feature_extraction.text import TfidfVectorizer

    reader = TfidfVectorizer(
        token_pattern=r"\w+|\S", ngram_range=(1, 2), max_features=STYLE_FEATURES, sublinear_tf=True
    )
    vectors = sparse.csr_array(reader.fit_transform(texts["response"].str[:STYLE_CHARACTERS]))
    prompt, names = pd.factorize(texts["prompt_id"])[0], [f"{j}" for j in range(len(grid.judges))]
    for name, family in zip(names, grid.families, strict=True):
        own = (texts["family"] == family).to_numpy(float)
        here = sparse.csr_array((own, (prompt, np.arange(len(own))))) @ vectors
        total = here.sum(axis=0)
        size = total @ total - 2 * (here @ total) + here.multiply(here).sum(axis=1)
        product = vectors @ total - vectors.multiply(here[prompt]).sum(axis=1)
        texts[name] = np.nan_to_num(divide(product, np.sqrt(size.clip(0))[prompt]))
    a, b = looked_up(grid.pairs, texts, names)
    return np.asarray((a - b).T)


def rubric_overlap(
    grid: Grid, answers: pd.DataFrame, rubrics: pd.DataFrame | None
) -> list[pd.DataFrame]:
    """`rubric_overlap`, the share of a rubric's phrases that a model's answers repeat, and
    `rubric_overlap_wins`, the share of decisive verdicts for the answer that repeats more.

    A phrase is one or two words in a row, without English stop words.
    """
    told = tables.rubrics(tables.or_empty(rubrics)).dropna(subset="rubric")
    if told.empty or (texts := _texts(grid, answers)).empty:
        return []
    from sklearn.feature_extraction.text import CountVectorizer

    phrases = CountVectorizer(ngram_range=(1, 2), stop_words="english").build_analyzer()
    rubric = {(row["judge"], row["run"]): row["rubric"] for row in told.to_dict("records")}
    runs = grid.verdicts.groupby("rater")[["judge", "run"]].first().loc[grid.judges].to_numpy()
    wanted = [set(phrases(rubric.get((j, run)) or rubric.get((j, ""), ""))) for j, run in runs]
    names = [f"{j}" for j in range(len(wanted))]
    counts = [[len(w & said) for w in wanted] for said in map(set, map(phrases, texts["response"]))]
    texts[names] = divide(counts, [len(w) for w in wanted])

    a, b = looked_up(grid.pairs, texts, names)
    more, votes = np.nan_to_num(np.sign(a - b)).T, [grid.column(f"votes_{s}") for s in "ab"]
    wins = share_rows(grid, np.where(more > 0, *votes), np.add(*votes) * (more != 0), _EVEN)
    rows = texts.assign(prompt=pd.factorize(texts["prompt_id"])[0], subject=texts["model"])
    overlap = pd.concat(
        resampling.mean(rows, ["subject"], rows[name]).assign(rater=judge)
        for judge, name in zip(grid.judges, names, strict=True)
    )
    return [
        estimates.rates("rubric_overlap", overlap, "The judge's rubric is not known."),
        estimates.rates("rubric_overlap_wins", wins),
    ]
