"""CPU seconds for the statistics on simulated tables, the best of three. Needs Linux or macOS.

python -m benchmarks.statistics_speed
"""

import resource
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial

import krippendorff
import numpy as np
import pandas as pd

import analysis
from analysis import orientation, simulate, tables
from analysis.simulate import CARELESS, HONEST


def report(name: str, call: Callable[[], object]) -> None:
    seconds = min(timeit.repeat(call, timer=time.process_time, number=1, repeat=3))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"| {name} | {seconds:.2f} | {megabytes:,.0f} |", flush=True)


def team(size: int) -> dict[str, str]:
    """One in ten is careless, so that screening has work to do."""
    return {f"p{i}": CARELESS[i // 10 % 5] if i % 10 == 9 else HONEST for i in range(size)}


def bootstrap(labels: pd.DataFrame, rng: np.random.Generator) -> Callable[[], object]:
    """The usual way to one interval, on one coefficient, from votes that are already counted."""
    votes = orientation.oriented(tables.labels(labels))
    counts = votes.groupby([*tables.PAIR, "winner"]).size().unstack(fill_value=0).to_numpy()
    return lambda: [
        krippendorff.alpha(
            value_counts=counts[rng.integers(len(counts), size=len(counts))],
            level_of_measurement="nominal",
        )
        for _ in range(1000)
    ]


def main() -> None:
    rng = np.random.default_rng(0)
    print("| Call | Seconds | Peak MB of the process so far |")
    for annotators, per_pair in ((3, 3), (500, 3), (500, 500)):
        world = simulate.pairs(rng, 100_000 // per_pair // 6 + 1)
        labels = simulate.labels(rng, world, team(annotators), per_pair)
        name = f"agreement: {len(labels):,} labels, {annotators} annotators, {per_pair} a pair"
        report(name, partial(analysis.agreement, labels))
        if annotators == 3:
            report("1,000 bootstrap calls of krippendorff on the same", bootstrap(labels, rng))
    for prompts in (200, 2_084, 20_840):
        world = simulate.pairs(rng, prompts)
        judgments = simulate.judgments(rng, world)
        labels = simulate.labels(rng, simulate.spread_sample(rng, world, 2 * prompts), team(3))
        answers = simulate.responses(rng, world)
        name = f"audit: {len(judgments):,} verdicts, {len(labels):,} labels"
        report(name, partial(analysis.audit, judgments, labels, answers, simulate.families()))


if __name__ == "__main__":
    main()
