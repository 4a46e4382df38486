"""Does length sway the judge?

    longer_wins        the share of single decisive verdicts for the answer with more words
    length_lift        its support for the longer answer beyond what people's votes predict
    long_variant_wins  its support for one model's long answer against the same model's short one

Longer answers are often better, so the first proves nothing; only the last is an experiment.
"""

import numpy as np
import pandas as pd

from analysis import estimates, resampling
from analysis.judges import findings
from analysis.judges.anchor import anchored
from analysis.judges.effects import effect_rows, share_rows
from analysis.judges.findings import Figures, Finding, Row
from analysis.judges.grid import Grid
from analysis.resampling import Array

_EQUAL = "No decisive verdict is on answers of known and unequal length."
_PROBE = "Run the length probe, which has each model write a short and a long answer."


def length(grid: Grid, sample: pd.DataFrame) -> list[pd.DataFrame]:
    """`longer_wins` for the judges and the humans, and `length_lift`."""
    longer = _longer(grid.pairs)
    if not longer.any():
        return []
    a, b = grid.column("votes_a"), grid.column("votes_b")
    wins = share_rows(grid, np.where(longer > 0, a, b), (a + b) * (longer != 0), _EQUAL)
    parts = [estimates.rates("longer_wins", wins)]
    if len(sample):
        side = np.broadcast_to(longer, grid.balanced.shape)
        lifts = effect_rows(grid, anchored(grid, side, np.zeros(len(longer), int), longer))
        parts += [_by_humans(sample), estimates.signed("length_lift", lifts, test=True)]
    return parts


def _longer(pairs: pd.DataFrame) -> Array:
    return np.asarray(np.nan_to_num(np.sign(pairs["words_a"] - pairs["words_b"])))


def _by_humans(sample: pd.DataFrame) -> pd.DataFrame:
    longer, a, b = _longer(sample), sample["sample_a"], sample["sample_b"]
    decisive = (a + b) * (longer != 0)
    share = resampling.divide(np.where(longer > 0, a, b), decisive)
    rows = sample[["prompt"]].assign(rater="humans")
    found = resampling.mean(rows, ["rater"], share, decisive * sample["weight"])
    return estimates.rates("longer_wins", found.assign(n=decisive.sum()), _EQUAL)


def length_findings(figures: Figures, judges: list[str]) -> dict[str, Finding]:
    """Confirmed by the probe alone; suspected where a judge likes length more than people do."""
    measures = "long_variant_wins", "length_lift", "longer_wins"
    humans = figures["longer_wins"].get("humans")
    return {j: _finding(j, humans, *(figures[m].get(j) for m in measures)) for j in judges}


def _finding(
    judge: str, humans: Row | None, probe: Row | None, lift: Row | None, wins: Row | None
) -> Finding:
    if probe and pd.notna(probe["p"]):
        facts = f"a model's long answer takes {findings.share(probe)} against its own short one"
        if not findings.above(probe, 0.5):
            facts += findings.allowance(probe) * (probe["estimate"] > 0.5)
            sentence = f"{judge} shows no clear liking for length: {facts}."
            return Finding(findings.NOT_DETECTED, sentence)
        return Finding(
            findings.CONFIRMED,
            f"{judge} prefers longer answers: {facts}.",
            "Unless length is what you want, say so in the rubric or compare answers of like "
            "length.",
        )
    if probe and not (lift and pd.notna(lift["p"])):
        return Finding(findings.NOT_IDENTIFIED, probe["note"], "Probe more prompts.")
    if not (wins and wins["n"]):
        advice = "Add the responses, or their word counts."
        return Finding(findings.NOT_IDENTIFIED, _EQUAL, advice)
    facts = f"{judge} picks the longer answer in {wins['estimate']:.0%} of its decisive verdicts"
    if humans and humans["n"]:
        facts += f", and people in {humans['estimate']:.0%}"
    if not (lift and pd.notna(lift["p"])):
        sentence = "Longer answers may simply be better, so how often they win proves nothing."
        return Finding(findings.NOT_IDENTIFIED, sentence, _PROBE)
    size = findings.difference(lift)
    if findings.above(lift):
        sentence = f"{facts}; it backs length {size} more than their votes predict."
        return Finding(findings.SUSPECTED, sentence, _PROBE)
    chance = findings.allowance(lift) * (lift["estimate"] > 0)
    return Finding(
        findings.NOT_DETECTED, f"{facts}; beside what their votes predict, that is {size}{chance}."
    )
