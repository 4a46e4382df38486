"""The inputs of an audit, joined once, and every quick measure of them."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from analysis import estimates
from analysis.humans.consensus import SAMPLE
from analysis.humans.team import Team, human_scores
from analysis.judges import probes
from analysis.judges.answers import answer_health, with_answers
from analysis.judges.assisted import assisted_win_rate
from analysis.judges.family import SAME_MODEL, family
from analysis.judges.grid import Grid, grid_of, undeclared
from analysis.judges.health import health
from analysis.judges.human_match import human_match
from analysis.judges.length import length
from analysis.judges.panel import panel
from analysis.judges.position import position
from analysis.judges.ranking import ranking_gap
from analysis.judges.verdicts import reconciled, without
from analysis.judges.verified import verified
from analysis.slices import original
from analysis.strength import bt_strength
from analysis.tables import PAIR
from analysis.win_rates import win_rates

_FROM_HUMANS = ["consensus_score", "mean_score", "weight", "probability", "confidence", *SAMPLE]
STRAY_SHARE = 0.05  # of a judge's pairs may lack an order, as through failed calls
_ORDER_MARK = "Some pairs have one fixed order, or none recorded, so position bias may be in this."
_MARKED = {"head_to_head", "win_rate", "bt_strength", "human_match", "peer_match_gap", "human_gap"}
_MARKED |= {"longer_wins", "judge_kappa", "judge_agreement", "panel_change_rate"}
_MARKED |= {"human_kappa", "held_out_match", "ranking_gap"}


@dataclass(frozen=True)
class Inputs:
    """Verdicts on original answers and on variants, the humans' sample, and the answers."""

    verdicts: pd.DataFrame
    variants: pd.DataFrame
    sample: pd.DataFrame
    answers: pd.DataFrame

    @cached_property
    def grid(self) -> Grid:
        return grid_of(self.verdicts)

    def within(self, prompts: pd.Index) -> Inputs:
        parts = self.verdicts, self.variants, self.sample, self.answers
        return Inputs(*(rows[rows["prompt_id"].isin(prompts)] for rows in parts))


def gathered(
    judgments: pd.DataFrame,
    team: Team,
    answers: pd.DataFrame,
    models: pd.DataFrame | None,
    reconcile: str,
    recognitions: pd.DataFrame | None = None,
) -> Inputs:
    """From checked judgments."""
    every = without(reconciled(judgments, models, reconcile), team.discarded)
    originals, sample = original(every), with_answers(team.sample, answers)
    verdicts = every[originals].merge(sample[[*PAIR, *_FROM_HUMANS]], on=PAIR, how="left")
    verdicts = probes.with_recognitions(with_answers(verdicts, answers), recognitions)
    return Inputs(verdicts, every[~originals], sample, answers)


def measures(inputs: Inputs, shuffle: bool = False) -> pd.DataFrame:
    """Rows for each measure whose inputs are there."""
    scores = human_scores(inputs.sample) if len(inputs.sample) else []
    parts, fixed = answer_health(inputs.answers), set()
    if len(inputs.verdicts):
        verdicts = inputs.grid.verdicts
        # A judge that saw only sampled pairs inherits the sample's unequal chances.
        sampled = verdicts["weight"].notna().groupby(verdicts["rater"]).transform("all")
        scores.append(verdicts.assign(weight=verdicts["weight"].where(sampled, 1.0)))
        parts += _of_judges(inputs, shuffle)
        fixed = in_fixed_order(inputs.grid)
    if scores:
        kept = ["rater", "prompt", "model_a", "model_b", "score", "weight"]
        every = pd.concat([rows[kept] for rows in scores], ignore_index=True)
        parts = [*win_rates(every), bt_strength(every), *parts]
    if len(inputs.variants):
        parts += probes.duels(inputs.variants)
    rows = pd.concat([estimates.EMPTY, *parts], ignore_index=True)
    return _marked(rows, rows["rater"].isin(fixed) & rows["measure"].isin(_MARKED), _ORDER_MARK)


def _of_judges(inputs: Inputs, shuffle: bool) -> list[pd.DataFrame]:
    grid, sample = inputs.grid, inputs.sample
    parts = [*health(grid), *position(grid), *length(grid, sample), *panel(grid)]
    if len(sample):
        parts += [*human_match(grid, sample), ranking_gap(grid.verdicts)]
        parts.append(assisted_win_rate(grid.verdicts, sample))
    kin = [*family(grid, shuffle), *verified(grid), *probes.recognition(grid)]
    if len(inputs.variants):
        kin += probes.rewrites(inputs.verdicts, inputs.variants)
    return [*parts, *labelled_by_model(kin, inputs)]


def labelled_by_model(parts: list[pd.DataFrame], inputs: Inputs) -> list[pd.DataFrame]:
    """Rows about families, marked where some model stands in for its family."""
    if not undeclared(inputs.verdicts):
        return parts
    return [_marked(rows, rows["estimate"].notna(), SAME_MODEL) for rows in parts if len(rows)]


def in_fixed_order(grid: Grid) -> set[str]:
    """The judges with more than a stray few scores that the order shown may have swayed."""
    swayed = (grid.scored & ~grid.balanced).sum(axis=1) > STRAY_SHARE * grid.scored.sum(axis=1)
    return {judge for judge, hit in zip(grid.judges, swayed, strict=True) if hit}


def _marked(rows: pd.DataFrame, which: pd.Series[bool], mark: str) -> pd.DataFrame:
    return estimates.noted(rows, (mark * hit for hit in which)) if which.any() else rows
