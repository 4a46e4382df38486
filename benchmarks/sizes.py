"""Each feature through each interface, by size: python -m benchmarks.sizes [SCALE...]

Scale 1 is 200 prompts with four answers of 1.5 KB, 1,200 labels and 9,600 verdicts.
"""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np

from analysis import simulate
from benchmarks import pages, processes, studies
from benchmarks.studies import FILES, Cost
from tests.judging.model_server import ModelServer

INTERFACES = {"Command": processes.commands, "Python": processes.calls, "Browser": pages.features}


def write(folder: Path, scale: int) -> None:
    rng = np.random.default_rng(scale)
    world = simulate.pairs(rng, 200 * scale)
    team = {f"simulated-{n}": simulate.HONEST for n in range(5 * scale)}
    labels = simulate.labels(rng, simulate.spread_sample(rng, world, 400 * scale), team)
    answers = studies.answers(200 * scale)
    tables = answers, labels, simulate.judgments(rng, world), simulate.families()
    for name, table in zip(FILES, tables, strict=True):
        table.to_csv(folder / Path(name).name, index=False)


def measured(scale: int) -> dict[tuple[str, str], Cost]:
    api = ModelServer()
    with tempfile.TemporaryDirectory() as name:
        write(folder := Path(name), scale)
        found = {
            (interface, feature): cost
            for interface, features in INTERFACES.items()
            for feature, cost in features(studies.empty(folder / interface, api.url), scale)
        }
    api.close()
    return found


def main(scales: list[int]) -> None:
    columns = [measured(scale) for scale in scales]
    print(f"| | | {' | '.join(f'{scale}x' for scale in scales)} | Steepest step |")
    print("|---" * (len(scales) + 3) + "|")
    for row in columns[0]:
        costs = [column[row] for column in columns]
        steps = [np.divide(after, before).max() for before, after in pairwise(costs)]
        cells = [f"{seconds:.2f} s, {megabytes:,.0f} MB" for seconds, megabytes in costs]
        print(f"| {' | '.join([*row, *cells])} | {max(steps, default=1):.1f}x |")


if __name__ == "__main__":
    main([int(scale) for scale in sys.argv[1:]] or [1, 10, 100])
