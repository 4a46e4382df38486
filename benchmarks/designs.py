"""Do the planned designs give the intervals that they promise, and what does each cost?

python benchmarks/designs.py [saving|plans] [RUNS]
"""

import sys

import numpy as np
import pandas as pd

import analysis
from analysis import simulate, tables
from analysis.humans.rules import DEFAULT_RULES
from analysis.humans.team import human_win_rates, team_of
from analysis.judges.answers import answers_of
from analysis.judges.assisted import assisted_win_rate
from analysis.judges.measures import gathered

TEAM = dict.fromkeys(("first", "second", "third"), simulate.HONEST)
NO_ANSWERS = answers_of(None)
# Three labels a pair, with pairs drawn evenly from the pairs of models but not from the prompts.
PAPER = "the paper's"


def win_rate(rng: np.random.Generator, design: str, prompts: int, pairs: int) -> pd.DataFrame:
    """The win rates of one study of a design, by model."""
    world = simulate.pairs(rng, prompts)
    per_pair = 3 if design in (PAPER, "full overlap") else 1 + (rng.permutation(pairs) < pairs // 5)
    if design == PAPER:
        shuffled = world.sample(frac=1, random_state=rng)
        sample = shuffled.iloc[shuffled.groupby(["a", "b"]).cumcount().argsort()[:pairs]]
    else:
        sample = simulate.spread_sample(rng, world, pairs)
    labels = simulate.labels(rng, sample, TEAM, per_pair)
    # Anonymous votes skip the screening, which has no work to do on an honest team.
    team = team_of(labels.drop(columns="annotator"), False, DEFAULT_RULES, "plurality")
    if design != "assisted":
        return human_win_rates(team.sample)[1].set_index("subject")
    judgments = tables.judgments(simulate.judgments(rng, world))
    inputs = gathered(judgments, team, NO_ANSWERS, None, "mean")
    return assisted_win_rate(inputs.verdicts, inputs.sample).set_index("subject")


def true_win_rates() -> pd.Series[float]:
    rng = np.random.default_rng(1)
    crowd = simulate.labels(rng, simulate.pairs(rng, 60_000), TEAM, 1)
    rows = analysis.agreement(crowd).estimates.query("measure == 'win_rate' and rater == 'humans'")
    return rows.set_index("subject")["estimate"]


def obtained(truth: pd.Series[float], runs: int, *size: object) -> str:
    """The mean half-width and the coverage of a design's intervals."""
    rng = np.random.default_rng(0)
    found = pd.concat(win_rate(rng, *size) for _ in range(runs))
    covered = truth[found.index].between(found["low"], found["high"]).mean()
    return f"{(found['high'] - found['low']).mean() / 2:.4f} | {covered:.1%} |"


def saving(runs: int) -> None:
    truth = true_win_rates()
    print("| Design | Pairs | Labels | Half-width | Coverage |")
    for design, pairs, labels in (
        (PAPER, 400, 1200),
        ("full overlap", 400, 1200),
        ("assisted", 400, 480),
        ("assisted", 450, 540),
        ("economical", 400, 480),
    ):
        found = obtained(truth, runs, design, 200, pairs)
        print(f"| {design} | {pairs} | {labels} | {found}", flush=True)


def plan_from_pilot(rng: np.random.Generator, half_width: float, prompts: int) -> pd.DataFrame:
    """The designs for four models, from a pilot of 600 pairs."""
    world = simulate.pairs(rng, 100)
    labels, judgments = simulate.labels(rng, world, TEAM), simulate.judgments(rng, world)
    return analysis.plan(half_width, labels=labels, judgments=judgments, prompts=prompts).designs


def plans(runs: int) -> None:
    rng, truth = np.random.default_rng(0), true_win_rates()
    print("| Wanted | Design | Prompts | Pairs | Labels | For screening | Half-width | Coverage |")
    for half_width, prompts in ((0.05, 400), (0.15, 20)):
        designs = plan_from_pilot(rng, half_width, prompts)
        # Where people label every pair that the judges see, there is no assisted estimate.
        for design in designs.query("pairs != judged_pairs").to_dict("records"):
            size = design["design"], design["prompts"], design["pairs"]
            cells = half_width, *size, design["labels"], design["screening_labels"]
            print("|", *(f"{c} |" for c in cells), obtained(truth, runs, *size), flush=True)


if __name__ == "__main__":
    for part in [p for p in (saving, plans) if p.__name__ in sys.argv] or (saving, plans):
        part(int(sys.argv[-1]) if sys.argv[-1].isdigit() else 200)
