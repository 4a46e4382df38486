"""Do the judges agree with each other, and does it matter which of them sit?

judge_kappa        Cohen's kappa of two judges, on first, neither and second
judge_agreement    the same pooled over the other judges, with chance split evenly between the two
                   answers, so that renaming a model cannot change it
effective_judges   J / (1 + (J - 1) r), for J judges whose votes correlate r on average
panel_change_rate  the share of pairs whose outcome differs from the family-balanced panel's
"""

from itertools import combinations

import numpy as np
import pandas as pd

from analysis import estimates
from analysis.humans.cohen import kappa
from analysis.judges import findings
from analysis.judges.effects import Effect, mean_of, summary
from analysis.judges.findings import ALL, Finding
from analysis.judges.grid import Grid
from analysis.resampling import Array, divide
from analysis.wording import listed

CHANCE_KAPPA = 0.1
# With more families than this, the only sub-panels are those that lack one.
MOST_FOR_SUBSETS = 5
_CONSTANT = "The judges share no pair, or give one verdict throughout."


def panel(grid: Grid) -> list[pd.DataFrame]:
    """Nothing, where there is one judge."""
    if (judges := len(grid.judges)) < 2:
        return []
    vote = np.sign(grid.lean)
    kappas, correlations, shared = [], [], []
    agreed, used = np.zeros((judges, 3, 1 + grid.groups)), np.zeros(vote.shape, bool)
    for j, m in combinations(range(judges), 2):
        if not (both := grid.scored[j] & grid.scored[m]).any():
            continue
        x, y = vote[j], vote[m]
        sums = grid.sums(*(both * v for v in (1, x == y, x > 0, x < 0, y > 0, y < 0, x * y)))
        names = {"rater": grid.judges[j], "subject": grid.judges[m]}
        kappas.append(names | summary(grid, Effect(kappa(sums[:6]), both)))
        n, ours, theirs = sums[0], sums[2] + sums[3], sums[4] + sums[5]
        chance = np.nan_to_num(divide(ours * theirs / 2 + (n - ours) * (n - theirs), n))
        agreed[[j, m]] += [n, sums[1], chance]
        used[[j, m]] |= both
        correlations.append(np.nan_to_num(divide(sums[6], np.sqrt(ours * theirs))))
        shared.append(both.sum())
    if not kappas:
        return []
    every = np.asarray(used.any(axis=0))
    pooled = zip([*grid.judges, ALL], [*agreed, agreed.sum(axis=0)], [*used, every], strict=True)
    agreement = [
        {"rater": rater, **summary(grid, Effect(divide(equal - luck, n - luck), pairs))}
        for rater, (n, equal, luck), pairs in pooled
    ]
    worth = judges / (1 + (judges - 1) * np.average(correlations, 0, shared).clip(0))
    effective = pd.DataFrame([{"rater": ALL, **summary(grid, Effect(worth, every))}])
    return [
        estimates.signed("judge_kappa", pd.DataFrame(kappas), _CONSTANT),
        estimates.signed("judge_agreement", pd.DataFrame(agreement), _CONSTANT),
        estimates.signed("effective_judges", effective, _CONSTANT, within=(1, judges)),
        _panel_changes(grid),
    ]


def _panel_changes(grid: Grid) -> pd.DataFrame:
    """On the pairs that every family judged. A family's judges share one vote."""
    names = sorted(set(grid.families[grid.scored.any(axis=1)]))
    member = np.array([grid.families == name for name in names], dtype=float)
    lean = divide(member @ (grid.lean * grid.scored), member @ grid.scored)

    def changed(rater: str, subject: str | None, votes: Array) -> dict[str, object]:
        differs = np.abs(np.sign(votes.round(9)) - outcome).clip(0, 1)
        effect = mean_of(grid, differs, np.ones(len(votes)), "No pair was judged by every family.")
        return {"rater": rater, "subject": subject, **summary(grid, effect)}

    outcome = np.sign(lean.mean(axis=0).round(9))
    alone = np.where(grid.scored, grid.lean, np.nan)
    rows = [changed(judge, None, votes) for judge, votes in zip(grid.judges, alone, strict=True)]
    for size in range(2 if len(names) <= MOST_FOR_SUBSETS else len(names) - 1, len(names)):
        for some in map(list, combinations(range(len(names)), size)):
            rows.append(changed(ALL, " + ".join(names[i] for i in some), lean[some].mean(axis=0)))
    return estimates.rates("panel_change_rate", pd.DataFrame(rows))


def panel_findings(rows: pd.DataFrame) -> dict[str, Finding]:
    """Confirmed where the judges' agreement, overall or on a slice, is clearly near chance."""
    rows = rows[(rows["measure"] == "judge_agreement") & (rows["rater"] == ALL)]
    if rows.empty:
        return {}
    tested = rows[rows["low"].notna()].to_dict("records")
    if not tested:
        return {ALL: Finding(findings.NOT_IDENTIFIED, rows["note"].iloc[0], "Judge more prompts.")}

    clear = [row for row in tested if findings.upper_bound(row, len(tested)) < CHANCE_KAPPA]
    likely = [row for row in tested if row["estimate"] < CHANCE_KAPPA and row["low"] <= 0]
    if not (weak := clear or likely):
        sentence = f"The judges' kappa with each other is {findings.coefficient(tested[0])}."
        return {ALL: Finding(findings.NOT_DETECTED, sentence)}
    where = listed("all prompts" if row["slice"] == ALL else row["slice"] for row in weak)
    worst = min(weak, key=lambda row: float(row["estimate"]))
    return {
        ALL: Finding(
            findings.CONFIRMED if clear else findings.SUSPECTED,
            f"The judges {'' if clear else 'may '}agree little better than chance on {where}: "
            f"kappa is as low as {findings.coefficient(worst)}.",
            "More judges will not help there. Ask people, or measure something checkable.",
        )
    }
