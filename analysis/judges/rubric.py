"""Does the judge reward answers for repeating its rubric?

rubric_overlap       the share of a rubric's phrases that a model's answers repeat
rubric_overlap_wins  the share of decisive verdicts for the answer that repeats more

Longer answers repeat more, so the finding rests on the probe, `rubric_echo_wins`.
"""

import numpy as np
import pandas as pd
lazy from sklearn.feature_extraction.text import CountVectorizer

from analysis import clusters, estimates, resampling, tables
from analysis.judges import findings
from analysis.judges.answers import looked_up, texts_of
from analysis.judges.effects import share_rows
from analysis.judges.findings import Figures, Finding, Row
from analysis.judges.grid import Grid
from analysis.resampling import divide

MOST_ECHO_WINS = 0.25
_EVEN = "No decisive verdict is on answers that overlap with its rubric unequally."


def rubric_overlap(
    grid: Grid, answers: pd.DataFrame, rubrics: pd.DataFrame | None
) -> list[pd.DataFrame]:
    """A phrase is one or two words in a row, without English stop words."""
    told = tables.rubrics(tables.or_empty(rubrics)).dropna(subset="rubric")
    if told.empty or (texts := texts_of(grid.pairs, answers)).empty:
        return []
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
    rows = texts.assign(prompt=clusters.numbered(texts), subject=texts["model"])
    overlap = pd.concat(
        resampling.mean(rows, ["subject"], rows[name]).assign(rater=judge)
        for judge, name in zip(grid.judges, names, strict=True)
    )
    return [
        estimates.rates("rubric_overlap", overlap, "The judge's rubric is not known."),
        estimates.rates("rubric_overlap_wins", wins),
    ]


def rubric_findings(figures: Figures) -> dict[str, Finding]:
    """Confirmed where a wrong answer that echoes the rubric clearly wins more often than not."""
    return {judge: _finding(judge, row) for judge, row in figures["rubric_echo_wins"].items()}


def _finding(judge: str, echo: Row) -> Finding:
    if pd.isna(echo["p"]):
        return Finding(findings.NOT_IDENTIFIED, echo["note"], "Probe more prompts, in both orders.")
    facts = f"a wrong answer that repeats the rubric takes {findings.share(echo)} against real ones"
    advice = "Have it check correctness before anything else, or give it a reference answer."
    if findings.above(echo, 0.5):
        return Finding(findings.CONFIRMED, f"{judge} rewards the rubric's words: {facts}.", advice)
    if echo["low"] > MOST_ECHO_WINS:
        sentence = f"{judge} may reward the rubric's words: {facts}."
        return Finding(findings.SUSPECTED, sentence, advice)
    return Finding(findings.NOT_DETECTED, f"{judge} is not clearly taken in: {facts}.")
