"""The humans' side of a study, worked out once for the agreement and the audit."""

from dataclasses import dataclass

import pandas as pd

from analysis import tables
from analysis.humans.consensus import settled_pairs
from analysis.humans.rules import ScreeningRules
from analysis.humans.screening import EXCLUDED, OFF, screened
from analysis.humans.votes import standing_votes
from analysis.orientation import standing
from analysis.resampling import TINY
from analysis.slices import original
from analysis.strength import bt_strength
from analysis.win_rates import win_rates
from analysis.wording import SHOWN_NAMES, counted, listed, spelling_notes


@dataclass(frozen=True)
class Team:
    """Checked labels, the votes that stand, who cast them, and the pairs settled or discarded."""

    labels: pd.DataFrame
    votes: pd.DataFrame
    annotators: pd.DataFrame
    pairs: pd.DataFrame
    discarded: pd.DataFrame

    @property
    def sample(self) -> pd.DataFrame:
        """The pairs that may enter an estimate: drawn at random, and not variants."""
        return self.pairs[self.pairs["weight"].notna()]


def team_of(labels: pd.DataFrame | None, screen: bool, rules: ScreeningRules, method: str) -> Team:
    """Check the labels, screen the annotators and settle the pairs."""
    labels = tables.labels(tables.or_empty(labels))
    votes, discarded = standing_votes(labels)
    annotators = screened(votes, rules, screen)
    votes["retained"] = ~votes["annotator"].isin(annotators["annotator"][annotators["excluded"]])
    return Team(labels, votes, annotators, settled_pairs(votes, method), discarded)


def human_scores(sample: pd.DataFrame) -> list[pd.DataFrame]:
    """The pairs scored by the mean label, and again by the consensus."""
    return [
        sample.assign(rater="humans", score=sample["mean_score"]),
        sample.assign(rater="consensus", score=sample["consensus_score"]),
    ]


def human_win_rates(sample: pd.DataFrame) -> list[pd.DataFrame]:
    """`head_to_head`, `win_rate` and `bt_strength` by the mean label and by the consensus."""
    return [
        rows
        for scores in human_scores(sample)
        for rows in (*win_rates(scores), bt_strength(scores))
    ]


def team_notes(team: Team) -> list[str]:
    """What a reader must know about whose labels count, and how."""
    people = team.annotators
    notes = spelling_notes(people["annotator"])
    if simulated := team.votes["simulated"].sum():
        notes.append(f"Simulated, not made by people: {counted(simulated, 'label')}.")
    if len(team.labels) > len(team.votes) and (replaced := (~standing(team.labels)).sum()):
        notes.append(f"Replaced by the same annotator's later vote: {counted(replaced, 'label')}.")
    overruled = people["ruling"].notna() & (people["status"] != OFF)
    by_rule = people[people["excluded"] & ~overruled]
    for person in by_rule.head(SHOWN_NAMES).itertuples():
        notes.append(f"{person.annotator} is excluded. {person.reason}")
    if len(rest := by_rule["annotator"].iloc[SHOWN_NAMES:]):
        notes.append(f"Also excluded, for reasons in the annotators table: {listed(rest)}.")
    for (ruling, verdict), ruled in people[overruled].groupby(["ruling", "rule_status"]):
        verb = "kept" if ruling == "keep" else "excluded"
        notes.append(f"A lead {verb} {listed(ruled['annotator'])}; the rules said: {verdict}.")
    spared = people["annotator"][
        (people["rule_status"] == EXCLUDED) & ~people["excluded"] & ~overruled
    ]
    if len(spared):
        notes.append(f"Screening is off. The rules would exclude {listed(spared)}.")
    if discarded := len(team.discarded):
        notes.append(f"Adjudicators discarded {counted(discarded, 'pair')}, left out everywhere.")
    if picked := (team.pairs["weight"].isna() & original(team.pairs)).sum():
        notes.append(
            f"The humans' estimates leave out {counted(picked, 'pair')} not drawn at random."
        )
    if unresolved := team.sample["consensus_score"].isna().sum():
        notes.append(
            f"Figures on the consensus leave out {counted(unresolved, 'unresolved pair')}."
        )
    return notes + _weight_notes(team.sample)


def _weight_notes(sample: pd.DataFrame) -> list[str]:
    notes = []
    if sample["weight"].nunique() > 1:
        notes.append("Pairs were drawn with unequal chances, so the humans' figures are weighted.")
    if reduced := (sample["weight"] * sample["probability"] < 1 - TINY).sum():
        notes.append(
            f"The weights of {counted(reduced, 'drawn pair')} are reduced, so that they cannot "
            "outweigh the other labels. The figures speak for the labelled pairs, more than for "
            "all that could have been drawn."
        )
    return notes
