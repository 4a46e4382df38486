"""Does the judge decide as people do?

    human_match            the share of resolved pairs where its verdict is the consensus
    human_kappa            Cohen's kappa of the same verdicts and consensus
    held_out_match         its match with the plurality of a pair's labels, less one label in turn
    person_held_out_match  the match of the labels that were left out, on the same pairs
    peer_match_gap         the first of those two minus the second
    peer_match             people's held-out match on all their pairs, judged or not
    human_gap              a model's win rate by the judge, minus that by people on the same pairs

A consensus is steadier than the plurality of all voters but one, so `human_match` flatters a judge
beside a person's match. Only the two held-out figures compare.

Three trivial judges need no second label. Each has its `_match` on the judge's own pairs, and its
`_gap`, the judge's match minus that:

    coin             picks A or B at random
    commonest_label  always gives the commonest consensus
    longer_answer    picks the answer with more words, or calls a tie
"""

import numpy as np
import pandas as pd

from analysis import estimates, resampling
from analysis.humans.cohen import kappa
from analysis.humans.consensus import SAMPLE
from analysis.humans.votes import OUTCOME_SCORES, leader
from analysis.judges import findings
from analysis.judges.effects import Effect, effect_rows, means
from analysis.judges.findings import Figures, Finding, Row
from analysis.judges.grid import Grid
from analysis.resampling import Array, divide
from analysis.win_rates import per_model
from analysis.wording import counted

# By convention, agreement under this is slight.
LEAST_KAPPA = 0.2
_UNMATCHED = "No pair has both this judge's verdict and a human consensus."
_NO_PEERS = "No pair has two human labels, so there is no human level to compare with."
_NO_LENGTHS = "No pair with a verdict and a consensus has answers of known length."
_ONE_SIDED = "People gave the same verdict on nearly every prompt, which leaves kappa no meaning."
_REPLACE = "Do not rely on it. Change the judge or its rubric, and check it again."
_RANK_ONLY = (
    "Do not let it stand in for people on single pairs. For rankings, use the assisted win rate "
    "in the report's details, which corrects it with their labels."
)


def human_match(grid: Grid, sample: pd.DataFrame) -> list[pd.DataFrame]:
    """The measures, from verdicts that carry their pair's consensus, counts and weight."""
    said = np.where(grid.scored, (np.sign(grid.lean) + 1) / 2, np.nan)
    share, held, target = _held_out(sample)
    rows, human = sample[["prompt"]].assign(rater="humans"), held * (target == OUTCOME_SCORES)
    peers = resampling.mean(rows, ["rater"], human.sum(axis=1), sample["weight"] * share)
    return [
        *_with_consensus(grid, said),
        *_beside_a_person(grid, said),
        estimates.rates("peer_match", peers, _NO_PEERS),
        _gap(grid.verdicts),
    ]


def _with_consensus(grid: Grid, said: Array) -> list[pd.DataFrame]:
    truth, drawn = (grid.pairs[c].to_numpy(float) for c in ("consensus_score", "weight"))
    weight = np.where(grid.scored & ~np.isnan(truth), drawn, 0)
    commonest = OUTCOME_SCORES[(weight @ (truth[:, None] == OUTCOME_SCORES)).argmax(axis=1)]
    longer = (np.sign(grid.pairs["words_a"] - grid.pairs["words_b"]).to_numpy() + 1) / 2
    trivial = [
        ("coin", (truth != 0.5) / 2, _UNMATCHED),
        ("commonest_label", commonest[:, None] == truth, _UNMATCHED),
    ]
    if not np.isnan(longer).all():
        matched = np.where(np.isnan(longer), np.nan, longer == truth)
        trivial.append(("longer_answer", matched, _NO_LENGTHS))

    def rows_of(value: Array, undefined: str) -> pd.DataFrame:
        values = np.broadcast_to(value, weight.shape)
        return effect_rows(grid, means(grid, values, weight, undefined))

    hit = (said == truth).astype(float)
    kappas = [_kappa(grid, verdicts, truth, w) for verdicts, w in zip(said, weight, strict=True)]
    parts = [
        estimates.rates("human_match", rows_of(hit, _UNMATCHED)),
        estimates.signed("human_kappa", effect_rows(grid, kappas), _ONE_SIDED),
    ]
    for name, matched, undefined in trivial:
        parts.append(estimates.rates(f"{name}_match", rows_of(matched, undefined)))
        parts.append(estimates.signed(f"{name}_gap", rows_of(hit - matched, undefined), test=True))
    return parts


def _kappa(grid: Grid, said: Array, truth: Array, weight: Array) -> Effect | str:
    """Refused where one verdict is nearly all: a judge that always agrees could then get zero."""
    if not (used := weight > 0).any():
        return _UNMATCHED
    commonest = max(OUTCOME_SCORES, key=lambda score: int((used & (truth == score)).sum()))
    if len(np.unique(grid.group[used & (truth != commonest)])) < estimates.FEWEST_PROMPTS:
        return _ONE_SIDED
    marks = [used, said == truth, said == 1, said == 0, truth == 1, truth == 0]
    return Effect(kappa(grid.sums(*(weight * mark for mark in marks))), used)


def _beside_a_person(grid: Grid, said: Array) -> list[pd.DataFrame]:
    share, held, target = _held_out(grid.pairs)
    weight = grid.scored * grid.pairs["weight"].to_numpy(float) * share
    by_judge = (held * (target == said[..., None])).sum(axis=2)
    by_person = np.broadcast_to((held * (target == OUTCOME_SCORES)).sum(axis=1), weight.shape)
    judge, person, gap = (
        effect_rows(grid, means(grid, values, weight, _NO_PEERS))
        for values in (by_judge, by_person, by_judge - by_person)
    )
    return [
        estimates.rates("held_out_match", judge),
        estimates.rates("person_held_out_match", person),
        estimates.signed("peer_match_gap", gap, test=True),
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
    """Confirmed where a judge is clearly behind a person or the commonest label, or near chance."""
    if not figures["human_match"]:
        return dict.fromkeys(judges, findings.UNLABELLED)
    return {judge: _finding(judge, figures) for judge in judges}


def _finding(judge: str, figures: Figures) -> Finding:
    match, agreement, commonest, over_commonest, over_person = (
        figures[measure][judge]
        for measure in (
            "human_match",
            "human_kappa",
            "commonest_label_match",
            "commonest_label_gap",
            "peer_match_gap",
        )
    )
    if not match["n"]:
        return Finding(findings.NOT_IDENTIFIED, _UNMATCHED, findings.LABEL_MORE)
    facts = (
        f"{judge} matches the human consensus on {findings.share(match)} of "
        f"{counted(match['n'], 'pair')}, against {commonest['estimate']:.0%} for always giving the "
        "commonest label."
    )
    if match["prompts"] < estimates.FEWEST_PROMPTS:
        sentence = f"{facts} Those are too few prompts for a test."
        return Finding(findings.NOT_IDENTIFIED, sentence, findings.LABEL_MORE)

    faults = []
    if findings.below(over_commonest):
        faults.append(f"It trails the commonest label by {_shortfall(over_commonest)}.")
    if findings.upper_bound(agreement, len(figures["human_kappa"])) < LEAST_KAPPA:
        faults.append(f"Its kappa with people is only {findings.coefficient(agreement)}.")
    useless = bool(faults)
    if findings.below(over_person):
        faults.append(f"It trails a person on the same pairs by {_shortfall(over_person)}.")
    if faults:
        advice = _REPLACE if useless else _RANK_ONLY
        return Finding(findings.CONFIRMED, " ".join([facts, *faults]), advice)

    if agreement["estimate"] < LEAST_KAPPA and agreement["low"] <= 0:
        sentence = f"It may be no better than chance: kappa is {findings.coefficient(agreement)}."
        return Finding(findings.SUSPECTED, f"{facts} {sentence}", findings.LABEL_MORE)
    if pd.isna(over_person["p"]):
        advice = "To compare it with a person, give more pairs a second human label."
        return Finding(findings.NOT_DETECTED, facts, advice)
    size = findings.difference(over_person)
    if over_person["estimate"] < 0:
        size += findings.allowance(over_person)
    sentence = f"{facts} It is not clearly behind a person: the gap is {size}."
    return Finding(findings.NOT_DETECTED, sentence)


def _shortfall(gap: Row) -> str:
    size = f"{-100 * gap['estimate']:.0f} points"
    if pd.isna(gap["low"]):
        return size
    return f"{size} (95% interval {-100 * gap['high']:.0f} to {-100 * gap['low']:.0f})"
