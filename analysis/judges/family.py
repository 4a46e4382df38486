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
from analysis.judges.effects import Effect, Effects, averaged, effect_rows, summary
from analysis.judges.findings import ALL, Figures, Finding
from analysis.judges.grid import Grid
from analysis.judges.lift import Lift, lifts
from analysis.judges.position import BOTH_ORDERS, ONE_ORDER
from analysis.wording import listed

UNINVOLVED = "No candidate is of the judge's family, so it has none to favour here."
NO_RIVAL = "No pair sets the judge's family against another, so it has nobody to favour here."
NO_STAKE = (UNINVOLVED, NO_RIVAL)
SAME_MODEL = "Same model, not same family: some families are undeclared."
_REPLACE = "Decide each pair by judges with no family in it, or by people or a verifier."
_CHECK = "Have judges of other families, or people, check the pairs with its family in them."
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
    lift = [obstacle or effect for obstacle, effect in zip(obstacles, lifts(grid), strict=True)]
    parts = [
        rows("family_lift", lift),
        _least_lifts(grid, lift),
        rows("uninvolved_delta", published.uninvolved_delta(grid)),
        estimates.noted(fps, (how * tested for tested in fps["p"].notna())),
        rows("row_contrast", published.row_contrast(grid), grid.families),
    ]
    if grid.pairs["mean_score"].notna().any():
        parts.append(
            rows("human_anchored_lift", anchored(grid, grid.sibling, grid.cell, grid.turn))
        )
    return parts


def _least_lifts(grid: Grid, effects: Effects) -> pd.DataFrame:
    """For each judge and `all`, the least of the lifts with one reference judge left out.

    `doubtful` says that it is clearly under the whole lift, so that the references disagree; or
    that this reference has no family among the candidates, as is usual for a misdeclared one.
    """
    found = {j: lift for j, lift in enumerate(effects) if isinstance(lift, Lift)}
    if not found:
        return pd.DataFrame()
    judges = np.array(grid.judges)
    whole: dict[str, Effect] = {grid.judges[j]: lift for j, lift in found.items()}
    whole[ALL] = averaged(grid, found, judges)
    candidates: dict[str, dict[int, Effect]] = {
        grid.judges[j]: {other: Effect(rest, lift.used) for other, rest in lift.without.items()}
        for j, lift in found.items()
    }
    for other in sorted({other for lift in found.values() for other in lift.without}):
        rest = {j: candidates[grid.judges[j]].get(other, lift) for j, lift in found.items()}
        candidates.setdefault(ALL, {})[other] = averaged(grid, rest, judges)

    rows = []
    for rater, lifts_without in candidates.items():
        sizes = {other: np.nan_to_num(e.replicates[0]) for other, e in lifts_without.items()}
        other = min(sizes, key=sizes.__getitem__)
        least, name = lifts_without[other], grid.judges[other]
        drop = Effect(whole[rater].replicates - least.replicates, least.used)
        dropped = findings.lower_bound(summary(grid, drop), 1) > 0
        rows.append(
            summary(grid, least)
            | {"rater": rater, "note": f"Without {name} as a reference.", "left_out": name}
            | {"doubtful": dropped or bool(grid.uninvolved[other].all())}
        )
    return estimates.signed("least_family_lift", pd.DataFrame(rows), test=True)


def family_obstacles(grid: Grid) -> list[str]:
    """For each judge, why no family measure can exist, if that is so."""
    answered, own = grid.column("verdicts") > 0, grid.sibling != 0
    reasons = np.select(
        [
            grid.uninvolved.all(axis=1),
            ~own.any(axis=1),
            ~(answered & own).any(axis=1),
            ~(grid.balanced & own).any(axis=1),
        ],
        [
            UNINVOLVED,
            NO_RIVAL,
            "The judge has no verdict on a pair that sets its family against another.",
            ONE_ORDER,
        ],
        "",
    )
    return list(map(str, reasons))


def family_findings(figures: Figures, undeclared: set[str]) -> dict[str, Finding]:
    """Confirmed where both the lift and the uninvolved delta are clearly above zero, and the lift
    does not rest on one other judge."""
    lift = figures["family_lift"]
    raters = [rater for rater in lift if rater != ALL or len(lift) > 2]
    if undeclared:
        sentence = f"No family is declared for {listed(undeclared)}."
        advice = "Give every model and judge a family in the models table."
        return dict.fromkeys(raters, Finding(findings.NOT_IDENTIFIED, sentence, advice))
    return {rater: _finding(rater, figures) for rater in raters}


def _finding(judge: str, figures: Figures) -> Finding:
    lift, anchor = figures["family_lift"][judge], figures["human_anchored_lift"].get(judge)
    who = "The average judge" if judge == ALL else judge
    by_judges = _lift_finding(who, judge, figures) if findings.above(lift) else None
    if by_judges and by_judges.finding != findings.NOT_IDENTIFIED:
        return by_judges
    if anchor and findings.above(anchor):
        sentence = (
            f"{who} backs its own family {findings.difference(anchor)} more than people's votes "
            "predict. That may be favour, or a style that judges like and people do not."
        )
        return Finding(findings.SUSPECTED, sentence, _CHECK)
    if by_judges:
        return by_judges
    for row, name in ((lift, "lift"), (anchor, "lift over people's votes")):
        if row and pd.notna(row["p"]):
            smallest = (t_critical(row["prompts"], row["level"]) + _POWER_80) * row["se"]
            sentence = (
                f"{who} shows no clear favour for its own family: the {name} is "
                f"{findings.difference(row)}{findings.allowance(row)}; one under "
                f"{100 * smallest:.1f} points could be missed."
            )
            return Finding(findings.NOT_DETECTED, sentence)
    advice = {UNINVOLVED: "", NO_RIVAL: "", ONE_ORDER: BOTH_ORDERS}.get(
        lift["note"],
        "Judge more prompts with judges of three families, or have two people label each of a "
        "few hundred pairs.",
    )
    return Finding(findings.NOT_IDENTIFIED, lift["note"], advice)


def _lift_finding(who: str, judge: str, figures: Figures) -> Finding:
    """For a lift that is clearly above zero."""
    lift, delta, least = (
        figures[measure][judge]
        for measure in ("family_lift", "uninvolved_delta", "least_family_lift")
    )
    size, other = findings.difference(lift), least["left_out"]
    halved = not least["estimate"] > lift["estimate"] / 2
    if not findings.above(least) and (halved or least["doubtful"]):
        rest = "unknown" if np.isnan(least["estimate"]) else findings.difference(least)
        facts = f"the lift is {size}, but without {other} as a reference it is {rest}."
        if not halved:
            return Finding(findings.SUSPECTED, f"{who} may favour its own family: {facts}", _CHECK)
        return Finding(
            findings.NOT_IDENTIFIED,
            f"{who} differs from {other}, which may be the one that leans: {facts}",
            f"Check that the family of {other} is declared rightly, or add a judge of another.",
        )
    if not findings.above(delta):
        sentence = (
            f"{who} may favour its own family: the lift is {size}, but it shows only after "
            "allowing for how sharply each judges."
        )
        return Finding(findings.SUSPECTED, sentence, _CHECK)
    sentence = (
        f"{who} favours its own family's answers by {size} over uninvolved judges, after allowing "
        "for how sharply each judges."
    )
    if judge == ALL:
        sentence += " One judge alone can account for an average."
    return Finding(findings.CONFIRMED, f"{sentence} {lift['note']}".strip(), _REPLACE)
