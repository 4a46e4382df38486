"""The public results on people's labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from analysis import clusters, estimates, tables
from analysis.humans.coefficients import NO_OVERLAP, coefficients, confusion
from analysis.humans.cohen import cohen_kappa, comparable
from analysis.humans.consensus import consensus_table
from analysis.humans.headline import headline
from analysis.humans.rules import DEFAULT_RULES, ScreeningRules
from analysis.humans.screening import UNSURE, screened
from analysis.humans.tastes import over_annotators
from analysis.humans.team import Team, human_win_rates, team_notes, team_of
from analysis.humans.votes import standing_votes
from analysis.slices import slices, variant_notes
from analysis.wording import counted, listed, overview, spelling_notes

# Alpha this far under AC1 means that one outcome dominates, not that people disagree.
_PARADOX_GAP = 0.4


@dataclass(frozen=True)
class Agreement:
    """How far annotators agree, who counts, and what they decided."""

    estimates: pd.DataFrame
    annotators: pd.DataFrame
    consensus: pd.DataFrame
    confusion: pd.DataFrame
    notes: tuple[str, ...]
    headline: str  # which model is ahead, and how surely

    def __repr__(self) -> str:
        shown = ["alpha_symmetric", "exact_agreement", "win_rate"]
        rows = self.estimates.query(f"slice == 'all' and measure in {shown}")
        rows = rows[["measure", "rater", "subject", "estimate", "low", "high", "n"]]
        return overview(self, [self.headline, rows.round(3).to_string(index=False), *self.notes])


def agreement(
    labels: pd.DataFrame,
    screen: bool = True,
    *,
    by: Sequence[str] = (),
    rules: ScreeningRules = DEFAULT_RULES,
    method: str = "plurality",
    ongoing: bool = False,
) -> Agreement:
    """Agreement coefficients and win rates: overall, for each tag in `by`, and by confidence.

    Without `screen`, neither rules nor rulings apply and every status is `not screened`. With
    `ongoing`, the headline holds however often it is read while more labels come.
    """
    team = team_of(labels, screen, rules, method)
    sample = team.sample
    tagged, tag_notes = slices(by, team.labels)
    grid, kappa_notes = comparable(team.votes, sample)

    subsets = {"all": sample} | {k: sample[sample["prompt_id"].isin(v)] for k, v in tagged.items()}
    parts = [
        rows.assign(slice=name)
        for name, pairs in subsets.items()
        for rows in (
            *coefficients(pairs),
            cohen_kappa(grid, pairs),
            *human_win_rates(pairs),
        )
    ]
    for level, pairs in sample.groupby("confidence"):
        parts += [rows.assign(slice=f"confidence={level:.0f}") for rows in coefficients(pairs)]

    parts.append(over_annotators(team.votes, sample).assign(slice="all"))

    rows = pd.concat([estimates.EMPTY, *parts], ignore_index=True)
    table = estimates.table(parts)
    notes = [*team_notes(team), *_notes(team, table), *variant_notes(team.pairs)]
    notes += clusters.notes(sample) + spelling_notes(sample["model_a"], sample["model_b"])
    return Agreement(
        estimates=table,
        annotators=team.annotators,
        consensus=consensus_table(team.pairs),
        confusion=confusion(sample),
        notes=(*notes, *kappa_notes, *tag_notes),
        headline=headline(rows[rows["slice"] == "all"], ongoing=ongoing),
    )


def consensus(
    labels: pd.DataFrame,
    screen: bool = True,
    *,
    rules: ScreeningRules = DEFAULT_RULES,
    method: str = "plurality",
) -> pd.DataFrame:
    """The consensus table of `agreement`, without the cost of the estimates."""
    return consensus_table(team_of(labels, screen, rules, method).pairs)


def screening(labels: pd.DataFrame, rules: ScreeningRules = DEFAULT_RULES) -> pd.DataFrame:
    """The annotators table of `agreement`, without the cost of the estimates."""
    votes, _ = standing_votes(tables.labels(tables.or_empty(labels)))
    return screened(votes, rules)


def _notes(team: Team, table: pd.DataFrame) -> list[str]:
    if team.pairs.empty:
        return ["There are no labels on sampled pairs yet."]
    notes = []
    overall = table[(table["slice"] == "all") & (table["subject"] == "all")].set_index("measure")
    value = overall["estimate"].astype(float)
    if not overall["n"].any():
        notes.append(
            f"{NO_OVERLAP} To measure agreement, have a second person label some of the same "
            "pairs, or sample with two or more labels per pair."
        )
    elif value["gwet_ac1"] - value["alpha"] > _PARADOX_GAP:
        notes.append(
            f"Alpha is only {value['alpha']:.2f} because one outcome takes most of the votes, so "
            f"chance alone would agree often. Exact agreement is {value['exact_agreement']:.0%} "
            f"and Gwet's AC1 is {value['gwet_ac1']:.2f}."
        )
    if 0 < (prompts := team.sample["prompt"].nunique()) < estimates.FEWEST_PROMPTS:
        notes.append(
            f"The labels cover only {counted(prompts, 'prompt')}, and intervals need "
            f"{estimates.FEWEST_PROMPTS}. Read the figures as counts."
        )
    if len(unsure := team.annotators["annotator"][team.annotators["status"] == UNSURE]):
        notes.append(
            f"There is too little evidence to screen {listed(unsure)}; their labels count."
        )
    return notes
