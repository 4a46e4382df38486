"""Does the judge decide as people do?

    human_match            the share of resolved pairs where its verdict is the consensus
    commonest_label_match  the same for always answering with the commonest consensus label
    peer_match             the share of people's votes that equal the plurality of the pair's others
    peer_match_gap         the judge's match with those same pluralities, minus the people's
    human_gap              a model's win rate by the judge, minus that by people on the same pairs

A consensus is steadier than the plurality of all voters but one, so `human_match` flatters a judge
beside `peer_match`. The gap gives both the same target, and the finding rests on it.
"""

import numpy as np
import pandas as pd

from analysis import estimates, resampling
from analysis.humans.consensus import SAMPLE
from analysis.humans.votes import OUTCOME_SCORES, leader
from analysis.judges import findings
from analysis.judges.effects import effect_rows, means
from analysis.judges.findings import Figures, Finding, Row
from analysis.judges.grid import Grid
from analysis.resampling import Array, divide
from analysis.win_rates import per_model
from analysis.wording import counted

_UNMATCHED = "No pair has both this judge's verdict and a human consensus."
_NO_PEERS = "No pair has two human labels, so there is no human level to compare with."


def human_match(grid: Grid, sample: pd.DataFrame) -> list[pd.DataFrame]:
    """The five measures, from verdicts that carry their pair's consensus, counts and weight."""
    said = np.where(grid.scored, (np.sign(grid.lean) + 1) / 2, np.nan)
    truth, drawn = (grid.pairs[c].to_numpy(float) for c in ("consensus_score", "weight"))
    weight = np.where(grid.scored & ~np.isnan(truth), drawn, 0)
    commonest = OUTCOME_SCORES[(weight @ (truth[:, None] == OUTCOME_SCORES)).argmax(axis=1)]
    match, baseline = (
        effect_rows(grid, means(grid, guess == truth, weight, _UNMATCHED))
        for guess in (said, commonest[:, None])
    )
    share, held, target = _held_out(grid.pairs)
    lead = (held * ((target == said[..., None]).astype(int) - (target == OUTCOME_SCORES))).sum(
        axis=2
    )
    gap = effect_rows(grid, means(grid, lead, grid.scored * drawn * share, _NO_PEERS))

    share, held, target = _held_out(sample)
    rows, human = sample[["prompt"]].assign(rater="humans"), held * (target == OUTCOME_SCORES)
    peers = resampling.mean(rows, ["rater"], human.sum(axis=1), sample["weight"] * share)
    return [
        estimates.rates("human_match", match),
        estimates.rates("commonest_label_match", baseline),
        estimates.rates("peer_match", peers, _NO_PEERS),
        estimates.signed("peer_match_gap", gap, test=True),
        _gap(grid.verdicts),
    ]


def _gap(verdicts: pd.DataFrame) -> pd.DataFrame:
    kept = ["rater", "prompt", "model_a", "model_b", "score", "mean_score", "weight"]
    sides = per_model(verdicts[kept].dropna(), "score", "mean_score")
    gap = sides["score"] - sides["mean_score"]
    found = resampling.mean(sides, ["rater", "subject"], gap, sides["weight"])
    return estimates.signed("human_gap", found)


def match_by_confidence(verdicts: pd.DataFrame) -> pd.DataFrame:
    """`human_match` for each level of the annotators' confidence."""
    kept = ["rater", "prompt", "confidence", "score", "consensus_score", "weight"]
    rows = verdicts[kept].dropna()
    equal = np.sign(rows["score"] - 0.5) == np.sign(rows["consensus_score"] - 0.5)
    found = resampling.mean(rows, ["confidence", "rater"], equal, rows["weight"])
    found["slice"] = [f"confidence={level:.0f}" for level in found["confidence"]]
    return estimates.withheld(estimates.rates("human_match", found, _UNMATCHED))


def _held_out(pairs: pd.DataFrame) -> tuple[Array, Array, Array]:
    """Per pair, the share of votes whose others have a plurality. Then, per pair and outcome, the
    share of those votes that are for it, and the plurality that such a vote leaves."""
    counts = np.nan_to_num(pairs[SAMPLE].to_numpy(float))
    target = np.array([leader(counts - vote) for vote in np.eye(3)]).T
    held = counts * (~np.isnan(target) & (counts.sum(axis=1, keepdims=True) >= 2))
    total = held.sum(axis=1)
    return divide(total, counts.sum(axis=1)), divide(held, total[:, None]), target


def human_findings(figures: Figures, judges: list[str]) -> dict[str, Finding]:
    """Confirmed where a judge clearly matches people less often than they match each other."""
    if not figures["human_match"]:
        sentence = "There are no human labels on sampled pairs to compare with."
        advice = "Have people label a random sample of the pairs."
        return dict.fromkeys(judges, Finding(findings.NOT_IDENTIFIED, sentence, advice))
    measures = "human_match", "commonest_label_match", "peer_match_gap"
    return {judge: _finding(judge, *(figures[m][judge] for m in measures)) for judge in judges}


def _finding(judge: str, match: Row, baseline: Row, gap: Row) -> Finding:
    if not match["n"]:
        advice = "Label some of the pairs that it judged."
        return Finding(findings.NOT_IDENTIFIED, _UNMATCHED, advice)
    facts = (
        f"{judge} matches the human consensus on {findings.share(match)} of "
        f"{counted(match['n'], 'pair')}, against {baseline['estimate']:.0%} for always giving the "
        "commonest label"
    )
    if pd.isna(gap["p"]):
        advice = "To compare it with a person, give more pairs a second human label."
        return Finding(findings.NOT_IDENTIFIED, f"{facts}.", advice)
    behind = gap["estimate"] < 0
    size = f"a gap of {findings.difference(gap)}{findings.allowance(gap) * behind}"
    if gap["clear"] and behind:
        return Finding(
            findings.CONFIRMED,
            f"{facts}; it matches people less than a person does, {size}.",
            "Do not let it stand in for people on single pairs. For rankings, use the assisted "
            "win rate in the report's details, which corrects it with their labels.",
        )
    sentence = f"{facts}; it is not clearly behind a person, with {size}."
    return Finding(findings.NOT_DETECTED, sentence)
