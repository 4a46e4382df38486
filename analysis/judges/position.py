"""Does the order of the answers sway the judge?

first_slot_rate  the share of decisive verdicts for the answer shown first
flip_rate        of the pairs judged both ways, the share with opposite winners
"""

import numpy as np
import pandas as pd

from analysis import estimates
from analysis.distributions import at_least
from analysis.judges import findings
from analysis.judges.effects import share_rows
from analysis.judges.findings import Figures, Finding, Row
from analysis.judges.grid import Grid

ONE_ORDER = (
    "The order shown was fixed, or nearly so, or not recorded, which cannot tell a liking for a "
    "slot from a liking for a model."
)
BOTH_ORDERS = "Run the other order too, and record which answer was shown first."


def position(grid: Grid) -> list[pd.DataFrame]:
    """`first_slot_rate` and `flip_rate` for each judge."""
    flipped = grid.column("flipped")
    flips = share_rows(grid, flipped, ~np.isnan(flipped), "No pair has a verdict in both orders.")
    return [_first_slot(grid), estimates.rates("flip_rate", flips)]


def _first_slot(grid: Grid) -> pd.DataFrame:
    weight, chosen = grid.column("order_weight"), grid.column("first")
    found = share_rows(grid, weight * chosen, weight * (chosen + grid.column("second")))
    first, second = (
        np.nansum(grid.column(f"{slot}_votes") * (weight > 0), axis=1)
        for slot in ("first", "second")
    )
    n, every = first + second, np.nansum(grid.column("verdicts") - grid.column("ties"), axis=1)
    rows = estimates.rates("first_slot_rate", found.assign(n=n), test=True)
    # The exact test takes verdicts as independent, which repeats are not, so the larger p stands.
    exact = np.minimum(1, 2 * at_least(np.maximum(first, second), n, 0.5))
    return estimates.noted(
        rows.assign(p=np.maximum(rows["p"], exact)), map(_left_out, n, every, strict=True)
    )


def _left_out(used: float, decisive: float) -> str:
    if not decisive:
        return "The judge gave no decisive verdict."
    if not used:
        return ONE_ORDER
    left = decisive - used
    return f"Verdicts left out, for want of the other order: {left:,.0f}." if left else ""


def position_findings(figures: Figures) -> dict[str, Finding]:
    """Whether each judge's first-slot rate differs from one half."""
    flips = figures["flip_rate"]
    return {j: _finding(j, slot, flips[j]) for j, slot in figures["first_slot_rate"].items()}


def _finding(judge: str, slot: Row, flips: Row) -> Finding:
    if pd.isna(slot["p"]):
        advice = BOTH_ORDERS if ONE_ORDER in slot["note"] else "Judge more prompts."
        return Finding(findings.NOT_IDENTIFIED, slot["note"], advice)
    facts = f"the first answer takes {findings.share(slot)} of its decisive verdicts"
    facts += findings.allowance(slot)
    if flips["n"]:
        facts += f", and swapping the order reverses {flips['estimate']:.0%} of pairs"
    else:
        facts += ", assuming that the one order it saw was random"
    if not slot["clear"]:
        return Finding(findings.NOT_DETECTED, f"{judge} shows no clear liking for a slot: {facts}.")
    side = "first" if slot["estimate"] > 0.5 else "second"
    advice = "Always judge both orders and average them; never act on one verdict."
    return Finding(findings.CONFIRMED, f"{judge} favours the answer shown {side}: {facts}.", advice)
