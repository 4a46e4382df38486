"""Two runs side by side. Every figure is on the pairs that both met, so changes are paired."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis import estimates, tables
from analysis.columns import TableError
from analysis.distributions import SIGNIFICANCE
from analysis.families import families
from analysis.humans.rules import DEFAULT_RULES, ScreeningRules
from analysis.humans.team import team_notes, team_of
from analysis.judges import findings
from analysis.judges.answers import answers_of
from analysis.judges.effects import mean_of, means, minus, summary
from analysis.judges.grid import Grid, grid_of
from analysis.judges.measures import gathered, in_fixed_order
from analysis.orientation import side_codes, winner_of
from analysis.resampling import Array, divide
from analysis.tables import PAIR
from analysis.wording import counted, listed

# Sorted as the grid sorts its judges.
_RUNS = {"1": "old", "2": "new"}
_WORDS = {
    "win_rate": "The win rate of {}",
    "first_slot_rate": "The first answer's share",
    "flip_rate": "The share of pairs that flip with the order",
    "tie_rate": "The share of ties",
    "failure_rate": "The share of failed calls",
    "human_match": "The match with the human consensus",
    "own_family_support": "Support for the judge's own family",
}
_UNPAIRED = "No pair gives this figure in both runs."


@dataclass(frozen=True)
class Comparison:
    """Figures for the raters `old`, `new` and `change`, and the pairs whose outcome changed."""

    estimates: pd.DataFrame
    shifts: tuple[str, ...]  # a sentence for each change that is clear, allowing for their number
    changed: pd.DataFrame
    pairs: int
    notes: tuple[str, ...]


def compare(
    old: pd.DataFrame,
    new: pd.DataFrame,
    labels: pd.DataFrame | None = None,
    models: pd.DataFrame | None = None,
    *,
    reconcile: str = "mean",
    screen: bool = True,
    rules: ScreeningRules = DEFAULT_RULES,
    method: str = "plurality",
) -> Comparison:
    """Compare two judgments tables, each of one run of one judge."""
    old, new = _one_run(old, "old"), _one_run(new, "new")
    both = pd.concat([old.assign(judge="1", run=""), new.assign(judge="2", run="")])
    team = team_of(labels, screen, rules, method)
    inputs = gathered(both.reset_index(drop=True), team, answers_of(None), models, reconcile)
    common = inputs.verdicts.duplicated("pair", keep=False)
    if not common.any():
        raise TableError("The two runs share no pair of original answers, so nothing compares.")
    judges = old["judge"].iloc[0], new["judge"].iloc[0]
    earlier, family = (families(models).get(judge, judge) for judge in judges)
    grid = grid_of(inputs.verdicts[common].assign(judge_family=family))

    rates, changes = [], []
    for measure, subject, values, weights in _measures(grid, earlier == family):
        before, after = means(grid, values, weights * (weights > 0).all(axis=0), _UNPAIRED)
        names = {"measure": measure, "subject": subject}
        rates += [names | {"rater": "old"} | summary(grid, before)]
        rates += [names | {"rater": "new"} | summary(grid, after)]
        changes.append(names | {"rater": "change"} | summary(grid, minus(after, before)))
    (was, now), paired = np.sign(grid.lean), grid.scored[0] & grid.scored[1]
    for measure, differs in (("changed_rate", was != now), ("reversed_rate", was * now < 0)):
        effect = mean_of(grid, differs, paired, _UNPAIRED)
        rates.append({"measure": measure, "rater": "change"} | summary(grid, effect))
    shares, moves = pd.DataFrame(rates), pd.DataFrame(changes)
    tested = estimates.signed(moves["measure"], moves, test=True)

    notes = team_notes(team)
    if alone := (~common).sum():
        notes.append(f"Left out: {counted(alone, 'pair')} that only one run met.")
    if fixed := in_fixed_order(grid):
        notes.append(
            f"The order shown was fixed or not recorded ({listed(_RUNS[r] for r in fixed)}), so a "
            "liking for one slot may be in these figures."
        )
    if both["simulated"].any():
        notes.append("Simulated, not real models' verdicts.")
    return Comparison(
        estimates=estimates.table([estimates.rates(shares["measure"], shares), tested]),
        shifts=_shifts(tested),
        changed=_changed(grid, paired & (was != now)),
        pairs=len(grid.pairs),
        notes=tuple(notes),
    )


def _one_run(judgments: pd.DataFrame, which: str) -> pd.DataFrame:
    judgments = tables.judgments(tables.or_empty(judgments))
    runs = judgments[["judge", "run"]].drop_duplicates()
    if len(runs) != 1:
        names = listed(f"{judge} {run}".strip() for judge, run in runs.to_numpy()) or "none"
        raise TableError(f"The {which} judgments must be one run of one judge. They hold: {names}.")
    return judgments


def _measures(grid: Grid, one_family: bool) -> Iterator[tuple[str, str | None, Array, Array]]:
    """Each measure and subject, with its value and weight for each run and pair."""
    (a, b), names = side_codes(grid.pairs, "model")
    for m, name in enumerate(names):
        side = (a == m).astype(int) - (b == m)
        yield "win_rate", name, 0.5 + side * grid.lean, grid.scored & (side != 0)
    given, failures = grid.column("verdicts"), grid.column("failures")
    yield "failure_rate", None, divide(failures, given + failures), given + failures
    yield "tie_rate", None, divide(grid.column("ties"), given), given
    decisive = grid.column("first") + grid.column("second")
    weight = decisive * grid.column("order_weight")
    yield "first_slot_rate", None, divide(grid.column("first"), decisive), weight
    yield "flip_rate", None, grid.column("flipped"), ~np.isnan(grid.column("flipped"))
    truth = np.sign(grid.pairs["consensus_score"].to_numpy() - 0.5)
    if not np.isnan(truth).all():
        weight = np.where(grid.scored & ~np.isnan(truth), grid.pairs["weight"], 0)
        yield "human_match", None, np.sign(grid.lean) == truth, weight
    if one_family and grid.sibling.any():  # two families would be counted on different pairs
        weight = grid.weight * (grid.sibling != 0)
        yield "own_family_support", None, 0.5 + grid.sibling * grid.lean, weight


def _shifts(changes: pd.DataFrame) -> tuple[str, ...]:
    level = SIGNIFICANCE / max(1, changes["p"].count())
    return tuple(
        f"{_WORDS[row['measure']].format(row['subject'])} moved by {findings.difference(row)}."
        for row in changes.to_dict("records")
        if row["p"] < level or findings.uniform(row)
    )


def _changed(grid: Grid, differs: Array) -> pd.DataFrame:
    rows = grid.pairs[PAIR].assign(old_score=0.5 + grid.lean[0], new_score=0.5 + grid.lean[1])
    rows = rows.assign(
        **{f"{run}_winner": winner_of(rows[f"{run}_score"]) for run in _RUNS.values()}
    )
    order = np.argsort(-np.abs(grid.lean[1] - grid.lean[0]), kind="stable")
    columns = [*PAIR, "old_winner", "new_winner", "old_score", "new_score"]
    return estimates.nullable(rows.take(order[differs[order]])[columns])
