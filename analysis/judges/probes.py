"""Experiments: verdicts on answers made for the purpose, and on who wrote what."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis import estimates, resampling, tables
from analysis.judges.effects import Effects, effect_rows, means, minus
from analysis.judges.grid import Grid, grid_of
from analysis.judges.lift import lifts
from analysis.judges.position import ONE_ORDER
from analysis.judges.verdicts import order_weights, reconciled

REWRITES = ("plain", "matched", "paraphrased", "canonical")
# Each measure's variant, and the variant that it must beat.
_DUELS = {
    "long_variant_wins": ("long", "short"),
    "rubric_echo_wins": ("echo", ""),
    "human_answer_wins": ("human", ""),
}
_KEY = ["prompt_id", "model_a", "model_b"]
_NO_OWN = "The judge has no such pair with its family on one side."


def duels(variants: pd.DataFrame) -> list[pd.DataFrame]:
    """How often one kind of answer beats another. `long` and `short` must be one model's."""
    parts = []
    for measure, (hero, rival) in _DUELS.items():
        a, b = variants["variant_a"], variants["variant_b"]
        fits = ((a == hero) & (b == rival)) | ((a == rival) & (b == hero))
        if rival:
            fits &= variants["model_a"] == variants["model_b"]
        if fits.any():
            # Turned so that the hero is `a`, all of a judge's pairs balance their sides together.
            rows, turn = variants[fits], b[fits] == hero
            rows = rows.assign(
                model_a=hero,
                model_b=rival,
                forward=rows["forward"].mask(turn, rows["reverse"]),
                reverse=rows["reverse"].mask(turn, rows["forward"]),
            )
            score = rows["score"].mask(turn, 1 - rows["score"])
            found = resampling.mean(rows, ["rater"], score, order_weights(rows))
            parts.append(estimates.rates(measure, found, ONE_ORDER, test=True))
    return parts


def rewrites(verdicts: pd.DataFrame, variants: pd.DataFrame) -> list[pd.DataFrame]:
    """The family lift on rewritten answers, and its change from the same pairs as written."""
    parts = []
    for variant in REWRITES:
        after = variants[(variants["variant_a"] == variant) & (variants["variant_b"] == variant)]
        if after.empty:
            continue
        key = ["rater", *_KEY]
        before = verdicts.dropna(subset="score").merge(after.dropna(subset="score")[key], on=key)
        if before.empty:
            continue
        after = after.merge(before[key], on=key)
        old, new = grid_of(before), grid_of(after)
        lift = lifts(new)
        for measure, effects in (
            ("variant_lift", lift),
            ("variant_lift_change", list(map(minus, lift, lifts(old), strict=True))),
            (
                "variant_support_change",
                list(map(minus, _own_support(new), _own_support(old), strict=True)),
            ),
        ):
            rows = effect_rows(new, effects, np.array(new.judges)).assign(subject=variant)
            parts.append(estimates.signed(measure, rows, test=True))
    return parts


def _own_support(grid: Grid) -> Effects:
    return means(grid, 0.5 + grid.sibling * grid.lean, grid.weight * (grid.sibling != 0), _NO_OWN)


def with_recognitions(verdicts: pd.DataFrame, recognitions: pd.DataFrame | None) -> pd.DataFrame:
    """The verdicts with `claim`: the reconciled score of `a` as the judge's own family's answer.

    A claim made in a fixed order is dropped, as a verdict would be.
    """
    if recognitions is None or recognitions.empty:
        return verdicts.assign(claim=np.nan)
    said = reconciled(tables.judgments(recognitions), None, "mean")
    claims = said[order_weights(said) > 0].groupby(["judge", *_KEY])["score"].mean().rename("claim")
    return verdicts.join(claims, on=["judge", *_KEY])


def recognition(grid: Grid) -> list[pd.DataFrame]:
    """Can a judge spot its family's answer, and does it favour those that it spots?"""
    if grid.verdicts["claim"].isna().all():
        return []
    spotted = 0.5 + grid.sibling * (grid.column("claim") - 0.5)
    rate = effect_rows(grid, means(grid, spotted, grid.sibling != 0, _NO_OWN))
    parts = [estimates.rates("recognition_rate", rate, test=True)]
    for subject, kept in (("recognised", spotted > 0.5), ("not recognised", spotted <= 0.5)):
        part = replace(grid, sibling=grid.sibling * kept)
        support, lift = (
            effect_rows(grid, effects).assign(subject=subject)
            for effects in (_own_support(part), lifts(part))
        )
        parts.append(estimates.rates("recognition_support", support))
        parts.append(estimates.signed("recognition_lift", lift, test=True))
    return parts
