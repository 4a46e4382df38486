"""How many prompts and labels a wanted interval on a model's win rate needs.

A label's score has variance V = (1 - tie_share) / 4 at a win rate of one half. The share
`agreement` of it belongs to the pair, and the rest is noise that further labels average away.
Judges explain the share e = judge_correlation^2 where they assist, and 0 otherwise. For a model in
n labelled pairs with k labels each, and in N judged pairs,

    variance / V = ((agreement - e) D + (1 - agreement) mean(1 / k)) / n + e D_all / N

Two pairs on one prompt with the same answer in them correlate by about one half, so D is 1 plus
half the number of such companions that a labelled pair has, and D_all the same among all pairs.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.distributions import t_critical
from analysis.estimates import FEWEST_PROMPTS
from analysis.pilot import measured

DOUBLED_SHARE = 0.2
SCREENING_LABELS = 100

_SAME_ANSWER_CORRELATION = 0.5
_LARGEST = 10**12
# Each assumption's least and greatest value, and its sentence.
_ASSUMPTIONS = {
    "models": (2, math.inf, "Models compared: {:,}"),
    "annotators": (1, math.inf, "Annotators: {:,}"),
    "prompts": (1, math.inf, "Prompts at hand: {:,}, with more only where they cannot be enough"),
    "seconds": (0.1, 86_400, "A label takes {:.0f} seconds"),
    "tie_share": (0, 0.99, "Ties are {:.0%} of labels"),
    "agreement": (0, 1, "Two people's labels on a pair correlate {:.2f}"),
    "judge_correlation": (0, 1, "The judges' mean score correlates {:.2f} with a person's label"),
}


@dataclass(frozen=True)
class Plan:
    """A row for each design: design, prompts, pairs, judged_pairs, labels, screening_labels (those
    of the labels that only screening needs) and hours."""

    designs: pd.DataFrame
    assumptions: tuple[str, ...]


@dataclass(frozen=True)
class _Setting:
    models: int = 2
    annotators: int = 3
    prompts: int = 200
    seconds: float = 60
    tie_share: float = 0.2
    agreement: float = 0.5
    judge_correlation: float = 0.5

    @property
    def pairs_per_prompt(self) -> int:
        return math.comb(self.models, 2)


def plan(
    half_width: float,
    *,
    labels: pd.DataFrame | None = None,
    judgments: pd.DataFrame | None = None,
    models: int | None = None,
    annotators: int | None = None,
    prompts: int | None = None,
    seconds: float | None = None,
    tie_share: float | None = None,
    agreement: float | None = None,
    judge_correlation: float | None = None,
) -> Plan:
    """Size three designs for a 95% interval of +- `half_width` on each model's win rate.

    A stated assumption stands above what the pilot's `labels` and `judgments` show, and that above
    the default. A value out of range raises ValueError.
    """
    if not 0.001 <= half_width < 0.5:
        raise ValueError("The half-width must be from 0.001 to under 0.5; 0.05 is 5 points.")
    given = (models, annotators, prompts, seconds, tie_share, agreement, judge_correlation)
    stated = {name: v for name, v in zip(_ASSUMPTIONS, given, strict=True) if v is not None}
    for name, value in stated.items():
        low, high, _ = _ASSUMPTIONS[name]
        if not low <= value <= high:
            bounds = f"from {low:g} to {high:g}" if high < math.inf else f"{low:g} or more"
            raise ValueError(f"{name} must be {bounds}, not {value}.")
    pilot = measured(labels, judgments)
    known: dict[str, Any] = pilot | stated
    setting = _Setting(**known)

    full = min(3, setting.annotators)
    doubled = DOUBLED_SHARE * (setting.annotators > 1)
    economical = {1: 1 - doubled, 2: doubled}
    # Judges cannot explain a person's noise.
    explained = min(setting.judge_correlation**2, setting.agreement)
    designs = [
        {"design": "full overlap", **_sized(setting, half_width, {full: 1}, 0)},
        {"design": "economical", **_sized(setting, half_width, economical, 0)},
        {"design": "assisted", **_sized(setting, half_width, economical, explained)},
    ]
    sources = dict.fromkeys(pilot, "from the votes so far") | dict.fromkeys(stated, "given")
    sentences = [
        f"{words.format(getattr(setting, name))} ({sources.get(name, 'assumed')})."
        for name, (_, _, words) in _ASSUMPTIONS.items()
    ]
    return Plan(
        pd.DataFrame(designs),
        (
            f"The aim is a 95% interval of ±{100 * half_width:g} points on each model's win rate.",
            *sentences,
            f"Labels a pair: {full} under full overlap; otherwise 1, with {doubled:.0%} of pairs "
            "labelled twice.",
            "In the assisted design judges see every pair, which saves labels only where the "
            "prompts give many more pairs than people label.",
            f"Screening needs {SCREENING_LABELS} shared or gold labels from each annotator.",
        ),
    )


def _sized(
    setting: _Setting, half_width: float, overlap: dict[int, float], explained: float
) -> dict[str, float]:
    """The smallest study of one design. `overlap` is the share of pairs with each label count."""
    noise = (1 - setting.agreement) * sum(share / k for k, share in overlap.items())
    each = setting.pairs_per_prompt

    def enough(prompts: int, pairs: int) -> bool:
        variance = _variance(setting, prompts, pairs, noise, explained)
        return bool(t_critical(min(prompts, pairs)) * math.sqrt(variance) <= half_width)

    prompts = _least(max(setting.prompts, FEWEST_PROMPTS), _LARGEST, lambda p: enough(p, p * each))
    fewest = math.ceil(FEWEST_PROMPTS * setting.models / 2)
    pairs = _least(min(fewest, prompts * each), prompts * each, lambda n: enough(prompts, n))

    shared = pairs * sum(k * share for k, share in overlap.items() if k > 1)
    single = pairs * overlap.get(1, 0)
    lacking = max(0, SCREENING_LABELS * setting.annotators - shared)
    # A second label on a single pair makes two shared labels. After those, each adds one.
    extra = math.ceil(lacking - min(lacking / 2, single * (setting.annotators > 1)))
    labels = round(shared + single) + extra
    return {
        "prompts": prompts if explained else min(prompts, pairs),
        "pairs": pairs,
        "judged_pairs": prompts * each if explained else 0,
        "labels": labels,
        "screening_labels": extra,
        "hours": round(labels * setting.seconds / 3600, 1),
    }


def _variance(setting: _Setting, prompts: int, pairs: int, noise: float, explained: float) -> float:
    def repetition(count: int) -> float:
        fewer, fuller = divmod(count, prompts)
        companions = (fewer * (fewer - 1) * prompts + 2 * fewer * fuller) / count
        sharing = (setting.models - 2) / max(1, setting.pairs_per_prompt - 1)
        return 1 + _SAME_ANSWER_CORRELATION * companions * sharing

    judged = prompts * setting.pairs_per_prompt
    human = ((setting.agreement - explained) * repetition(pairs) + noise) / pairs
    per_pair = human + explained * repetition(judged) / judged
    # Each model is in 2 / models of the pairs.
    return (1 - setting.tie_share) / 4 * per_pair * setting.models / 2


def _least(low: int, high: int, enough: Callable[[int], bool]) -> int:
    return low + bisect_left(range(low, high), True, key=enough)
