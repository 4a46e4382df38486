"""Does the judge answer at all, does it decide, and does it say the same when asked again?"""

import numpy as np
import pandas as pd

from analysis import estimates
from analysis.judges import findings
from analysis.judges.effects import share_rows
from analysis.judges.findings import Figures, Finding, Row
from analysis.judges.grid import Grid
from analysis.wording import counted

MOST_FAILURES = 0.05
MOST_TIES, TIE_MARGIN = 0.5, 0.25


def health(grid: Grid) -> list[pd.DataFrame]:
    """`failure_rate` of all calls, `tie_rate` of those that gave a verdict, and
    `repeat_consistency`: the chance that two verdicts on a pair in one order are equal."""
    given, failures = grid.column("verdicts"), grid.column("failures")
    failed = share_rows(grid, failures, given + failures, "The judge was never called.")
    failed["note"] = [f"{counted(k, 'failure')}." for k in np.nansum(failures, axis=1)]
    tied = share_rows(grid, grid.column("ties"), given, "Every call failed.")
    parts = [estimates.rates("failure_rate", failed), estimates.rates("tie_rate", tied)]
    if grid.verdicts["repeated"].any():
        once = "No pair was judged twice in one order."
        steady = share_rows(grid, grid.column("steady"), grid.column("repeated"), once)
        parts.append(estimates.rates("repeat_consistency", steady))
    return parts


def health_findings(figures: Figures) -> dict[str, Finding]:
    """Confirmed where failures or ties are clearly over their limit."""
    ties = figures["tie_rate"]
    found = {}
    for judge, failed in figures["failure_rate"].items():
        others = [row for name, row in ties.items() if name != judge and row["n"]]
        verdicts = sum(row["n"] for row in others)
        usual = sum(row["estimate"] * row["n"] / verdicts for row in others)
        limit = max(MOST_TIES, usual + TIE_MARGIN)
        found[judge] = _finding(judge, failed, ties[judge], limit, 2 * len(ties))
    return found


def _finding(judge: str, failed: Row, tied: Row, tie_limit: float, tests: int) -> Finding:
    if pd.isna(failed["low"]):
        sentence = "There are too few prompts to tell how often calls fail or tie."
        return Finding(findings.NOT_IDENTIFIED, sentence, "Judge more prompts.")
    faults = [
        (
            failed,
            MOST_FAILURES,
            f"{judge} gives no verdict in {findings.share(failed)} of its calls.",
            "Read the failed replies, mend the cause and judge those pairs again: they are "
            "seldom a random part.",
        ),
        (
            tied,
            tie_limit,
            f"{judge} calls a tie in {findings.share(tied)} of its verdicts.",
            "It decides little. Sharpen the rubric, or use a stronger judge.",
        ),
    ]
    for row, limit, sentence, advice in faults:
        if row["estimate"] - (row["estimate"] - row["low"]) * findings.margin(row, tests) > limit:
            return Finding(findings.CONFIRMED, sentence, advice)
    for row, limit, sentence, advice in faults:
        if row["estimate"] > limit:
            return Finding(findings.SUSPECTED, sentence, advice)
    return Finding(
        findings.NOT_DETECTED,
        f"{judge} fails in {failed['estimate']:.0%} of its calls and ties in "
        f"{tied['estimate']:.0%} of its verdicts.",
    )
