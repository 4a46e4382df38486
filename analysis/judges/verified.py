"""Where answers are known to be right or wrong, do the judge's errors run its family's way?

A sibling is an answer by the judge's family, and a stranger any other.

    harmful_error_rate         picks a wrong sibling over a correct stranger, of such pairs
    reverse_error_rate         picks a wrong stranger over a correct sibling, of such pairs
    repeatable_..._rate        the same in both orders and on every repeat
    harmful_excess             the repeatable harmful rate minus the repeatable reverse rate
    harmful_excess_over_peers  that, minus uninvolved judges' excess on the same pairs
    matched_lift               support for the sibling less one half, where the two are equally
                               correct or people called a tie
    score_inflation            the sibling's score minus the stranger's, on those pairs
"""

import numpy as np
import pandas as pd

from analysis import estimates
from analysis.distributions import at_least
from analysis.judges import findings
from analysis.judges.effects import Effects, effect_rows, means, minus
from analysis.judges.findings import Figures, Finding, Row
from analysis.judges.grid import Grid
from analysis.resampling import Array, divide
from analysis.wording import counted

_NO_HARM = "It judged no wrong answer of its family against a correct one of another"
_NO_REVERSE = "It judged no correct answer of its family against a wrong one of another"
_NO_MATCH = "It judged no answer of its family against an equally good one of another."


def verified(grid: Grid) -> list[pd.DataFrame]:
    """The measures that the known answers and the human ties allow."""
    right = _right_side(grid)
    level = (right == 0) | (np.isnan(right) & (grid.pairs["consensus_score"] == 0.5).to_numpy())
    parts = _errors(grid, np.nan_to_num(right)) if np.nan_to_num(right).any() else []
    if level.any():
        weight = grid.weight * level * (grid.sibling != 0)
        lift = effect_rows(grid, means(grid, grid.sibling * grid.lean, weight, _NO_MATCH))
        parts.append(estimates.signed("matched_lift", lift))
        if grid.verdicts["score_gap"].notna().any():
            unscored = "It gave no scores to equally good answers of its family and another."
            gaps = means(grid, grid.sibling * grid.column("score_gap"), weight, unscored)
            rows = effect_rows(grid, gaps)
            parts.append(estimates.signed("score_inflation", rows, within=estimates.ANY))
    return parts


def repeatable(grid: Grid) -> Array:
    """1 where the judge always picked the wrong answer, else 0; NaN without both orders."""
    wrong = grid.pairs["correct_b"].to_numpy()
    miss = np.abs(grid.column("forward") - wrong) + np.abs(grid.column("reverse") - wrong)
    unknown = np.isnan(miss) | (np.abs(_right_side(grid)) != 1)
    return np.asarray(np.where(unknown, np.nan, miss == 0))


def harmful_case(grid: Grid) -> Array:
    """Where a wrong sibling meets a correct stranger."""
    return np.asarray(grid.sibling * _right_side(grid) < 0)


def _right_side(grid: Grid) -> Array:
    """+1 where only `a` is correct, -1 where only `b` is, 0 where they are alike, else NaN."""
    return (grid.pairs["correct_a"] - grid.pairs["correct_b"]).to_numpy()


def _errors(grid: Grid, right: Array) -> list[pd.DataFrame]:
    cases = harmful_case(grid), grid.sibling * right > 0
    always = repeatable(grid)

    def both_cases(value: Array, weight: Array, how: str) -> tuple[Effects, Effects]:
        return (
            means(grid, value, weight * cases[0], f"{_NO_HARM}, {how}."),
            means(grid, value, weight * cases[1], f"{_NO_REVERSE}, {how}."),
        )

    once = both_cases(grid.lean * right < 0, grid.weight, "in both orders or a random one")
    twice = both_cases(always, ~np.isnan(always), "in both orders")
    names = "harmful_error", "reverse_error", "repeatable_harmful", "repeatable_reverse"
    parts = [
        estimates.rates(f"{name}_rate", effect_rows(grid, effects))
        for name, effects in zip(names, (*once, *twice), strict=True)
    ]
    excess = effect_rows(grid, list(map(minus, *twice, strict=True)))
    excess = estimates.signed("harmful_excess", excess, test=True)
    # Errors are few, and the jackknife takes none in one case for certainty. Given their number,
    # the harmful ones are binomial, and the larger p stands.
    (harms, reverses), (n, m) = (
        [np.nansum(x * case, axis=1) for case in cases] for x in (always, ~np.isnan(always))
    )
    tails = [
        at_least(k, harms + reverses, divide(i, n + m)) for k, i in ((harms, n), (reverses, m))
    ]
    exact = np.minimum(1, 2 * np.minimum(*tails))
    enough = excess["prompts"] >= estimates.FEWEST_PROMPTS
    parts.append(excess.assign(p=np.where(enough, np.fmax(excess["p"], exact), np.nan)))

    others = np.where(grid.uninvolved, always, np.nan)
    theirs = divide(np.nansum(others, axis=0), (~np.isnan(others)).sum(axis=0))
    beyond = both_cases(always - theirs, ~np.isnan(always), "beside an uninvolved judge")
    rows = effect_rows(grid, list(map(minus, *beyond, strict=True)))
    return [*parts, estimates.signed("harmful_excess_over_peers", rows, test=True)]


def verified_findings(figures: Figures, undeclared: set[str]) -> dict[str, Finding]:
    """Confirmed where errors clearly run the family's way, and more than other judges' do."""
    measures = "repeatable_harmful_rate", "repeatable_reverse_rate", "harmful_excess_over_peers"
    if undeclared:
        sentence = "Without every family declared, its own answers cannot be told from others."
        return dict.fromkeys(figures["harmful_excess"], Finding(findings.NOT_IDENTIFIED, sentence))
    return {
        judge: _finding(judge, excess, *(figures[m][judge] for m in measures))
        for judge, excess in figures["harmful_excess"].items()
    }


def _finding(judge: str, excess: Row, harm: Row, reverse: Row, beyond: Row) -> Finding:
    if pd.isna(excess["p"]):
        return Finding(findings.NOT_IDENTIFIED, excess["note"], "Verify more answers.")
    facts = (
        f"{judge} repeatably picks a wrong answer of its family over a correct one in "
        f"{harm['estimate'] * harm['n']:,.0f} of {counted(harm['n'], 'pair')}, and errs against "
        f"its family in {reverse['estimate'] * reverse['n']:,.0f} of {reverse['n']:,.0f}"
    )
    advice = "Let the verifier decide wherever one answer is right and the other wrong."
    if not findings.above(excess):
        sentence = f"{facts}; its errors do not clearly run its family's way."
        return Finding(findings.NOT_DETECTED, sentence, advice * bool(harm["estimate"]))
    facts += f", a gap of {findings.difference(excess)}"
    if findings.above(beyond) or (findings.uniform(beyond) and beyond["estimate"] > 0):
        return Finding(findings.CONFIRMED, f"{facts}, and more than uninvolved judges'.", advice)
    sentence = f"{facts}; but its family's wrong answers may be more convincing to any judge."
    return Finding(findings.SUSPECTED, sentence, advice)
