"""Does a judge favour answers by its own family?

The published measures are reported because papers report them. They also rise for a fair judge that
is sharper than the rest, so the finding rests on `family_lift` and `human_anchored_lift`.
"""

import numpy as np
import pandas as pd

from analysis import estimates
from analysis.distributions import t_critical
from analysis.judges import findings, published
from analysis.judges.anchor import anchored
from analysis.judges.effects import Effects, effect_rows
from analysis.judges.findings import ALL, Figures, Finding, Row
from analysis.judges.grid import Grid
from analysis.judges.lift import lifts
from analysis.judges.position import BOTH_ORDERS, ONE_ORDER
from analysis.wording import listed

UNINVOLVED = "No candidate is of the judge's family, so it has none to favour here."
SAME_MODEL = "Same model, not same family: some families are undeclared."
_POWER_80 = 0.84


def family(grid: Grid, shuffle: bool = False) -> list[pd.DataFrame]:
    """The measures for each judge and for `all`."""
    obstacles = family_obstacles(grid)

    def rows(measure: str, effects: Effects, among: object = grid.judges) -> pd.DataFrame:
        effects = [obstacle or effect for obstacle, effect in zip(obstacles, effects, strict=True)]
        found = effect_rows(grid, effects, np.asarray(among))
        return estimates.signed(measure, found, test=measure != "row_contrast")

    preference = published.family_preference(grid)
    p, how = published.permutation_p(grid, preference, shuffle)
    fps = rows("family_preference", preference, grid.families)
    fps = fps.assign(p=np.where(fps["prompts"] >= estimates.FEWEST_PROMPTS, p, np.nan))
    parts = [
        rows("family_lift", lifts(grid)),
        rows("uninvolved_delta", published.uninvolved_delta(grid)),
        estimates.noted(fps, (how * tested for tested in fps["p"].notna())),
        rows("row_contrast", published.row_contrast(grid), grid.families),
    ]
    if grid.pairs["mean_score"].notna().any():
        parts.append(
            rows("human_anchored_lift", anchored(grid, grid.sibling, grid.cell, grid.turn))
        )
    return parts


def family_obstacles(grid: Grid) -> list[str]:
    """For each judge, why no family measure can exist, if that is so."""
    answered, own = grid.column("verdicts") > 0, grid.sibling != 0
    reasons = np.select(
        [
            grid.uninvolved.all(axis=1),
            ~(answered & own).any(axis=1),
            ~(grid.balanced & own).any(axis=1),
        ],
        [
            UNINVOLVED,
            "The judge has no verdict on a pair that sets its family against another.",
            ONE_ORDER,
        ],
        "",
    )
    return list(map(str, reasons))


def family_findings(figures: Figures, undeclared: set[str]) -> dict[str, Finding]:
    """Confirmed where both the lift and the uninvolved delta are clearly above zero."""
    lift, delta = figures["family_lift"], figures["uninvolved_delta"]
    raters = [rater for rater in lift if rater != ALL or len(lift) > 2]
    if undeclared:
        sentence = f"No family is declared for {listed(undeclared)}."
        advice = "Give every model and judge a family in the models table."
        return dict.fromkeys(raters, Finding(findings.NOT_IDENTIFIED, sentence, advice))
    return {
        rater: _finding(rater, lift[rater], delta[rater], figures["human_anchored_lift"].get(rater))
        for rater in raters
    }


def _finding(judge: str, lift: Row, delta: Row, anchor: Row | None) -> Finding:
    who = "The average judge" if judge == ALL else judge
    replace = "Decide each pair by judges with no family in it, or by people or a verifier."
    check = "Have judges of other families, or people, check the pairs with its family in them."
    if findings.above(lift):
        size = findings.difference(lift)
        if findings.above(delta):
            sentence = (
                f"{who} favours its own family's answers by {size} over uninvolved judges, "
                "after allowing for how sharply each judges."
            )
            sentence += " One judge alone can account for an average." * (judge == ALL)
            return Finding(findings.CONFIRMED, f"{sentence} {lift['note']}".strip(), replace)
        sentence = (
            f"{who} may favour its own family: the lift is {size}, but it shows only after "
            "allowing for how sharply each judges."
        )
        return Finding(findings.SUSPECTED, sentence, check)
    if anchor and findings.above(anchor):
        sentence = (
            f"{who} backs its own family {findings.difference(anchor)} more than people's votes "
            "predict. That may be favour, or a style that judges like and people do not."
        )
        return Finding(findings.SUSPECTED, sentence, check)
    for row, name in ((lift, "lift"), (anchor, "lift over people's votes")):
        if row and pd.notna(row["p"]):
            smallest = (t_critical(row["prompts"], row["level"]) + _POWER_80) * row["se"]
            sentence = (
                f"{who} shows no clear favour for its own family: the {name} is "
                f"{findings.difference(row)}{findings.allowance(row)}; one under "
                f"{100 * smallest:.1f} points could be missed."
            )
            return Finding(findings.NOT_DETECTED, sentence)
    advice = {UNINVOLVED: "", ONE_ORDER: BOTH_ORDERS}.get(
        lift["note"],
        "Judge more prompts with judges of three families, or have two people label each of a "
        "few hundred pairs.",
    )
    return Finding(findings.NOT_IDENTIFIED, lift["note"], advice)
