"""Labelling under faults and beside heavy work: python -m benchmarks.faults [kills|waits]"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import pandas as pd

from annotate.store.database import URL_VARIABLE
from benchmarks import studies
from tests.judging.model_server import ModelServer
from tests.postgres import Postgres
from tests.simulated_team import Team, under_faults
from tests.support import PAIRJURY

PEOPLE, KILLS, PAIRS = 200, 20, 1500
IMPORTED_PAIRS = 200_000
COMMANDS = (
    "judge",
    "audit",
    "import eight.csv",
    "sample --pairs 200",
    "import pairs.csv --dry-run",
    "import pairs.csv",
    "import many.csv",
    "sample --pairs 1000000",
    "undo last",
    "undo 5",
    "rename model model-0 first",
    "workbook offline --pairs 2000",
    "judge --sample --dry-run",
    "erase offline",
    "backup",
)


def kills(postgres: Postgres | None) -> None:
    with studies.study_of(studies.answers(PAIRS // 6)) as study, ExitStack() as stack:
        study.sample(PAIRS)
        count = 2 if postgres else 1
        servers = [stack.enter_context(studies.served(study, f"log{n}")) for n in range(count)]
        team = under_faults(study, servers, postgres, people=PEOPLE, kills=KILLS, labels=3 * PAIRS)
        failed = sum(status != 200 for status in team.all("statuses"))
        print(
            f"{PEOPLE} annotators, {count} server(s), {KILLS} kills, {failed:,} failed requests: "
            f"all {3 * PAIRS:,} labels are there once, and every pair has its three."
        )


def write_inputs(folder: Path) -> None:
    texts = studies.answers(IMPORTED_PAIRS, 300, ["x", "y"])["response"].to_numpy()
    pd.DataFrame(
        {"prompt": [f"More {n}?" for n in range(IMPORTED_PAIRS)], "model_a": "x", "model_b": "y"}
        | {"response_a": texts[::2], "response_b": texts[1::2]}
    ).to_csv(folder / "pairs.csv", index=False)
    for name, prompts, models in (("eight", 20_000, 8), ("many", 1000, 25)):
        rows = studies.answers(prompts, 300, [f"model-{n}" for n in range(models)])
        rows["prompt_id"] = name + rows["prompt_id"].astype("str")
        rows.to_csv(folder / f"{name}.csv", index=False)


def heavy_work() -> None:
    with studies.study_of(studies.answers(2000, 300)) as study, studies.served(study) as server:
        study.sample(12_000, labels_per_pair=10)
        write_inputs(study.folder)
        with closing(ModelServer()) as models:
            judge = {"provider": "openai", "base_url": models.url, "model": "mock", "family": "m"}
            study.configure(judges={"mock": judge})
            for command in COMMANDS:
                with Team(study, 10, [server.port], seconds=900, pause=0.5) as team:
                    began = time.perf_counter()
                    subprocess.run(
                        [PAIRJURY, *command.split()],
                        cwd=study.folder,
                        check=True,
                        stdout=subprocess.DEVNULL,
                    )
                    seconds = time.perf_counter() - began
                    team.stop.set()
                saved = len(team.all("acknowledged"))
                errors = sum(status != 200 for status in team.all("statuses"))
                # Each one's first request also brings a dozen pairs, and all ten ask at once.
                waits = [wait for annotator in team.annotators for wait in annotator.waits[1:]]
                print(
                    f"During {command} ({seconds:.1f} s): {saved:,} labels, {errors} errors, "
                    f"longest wait {max(waits, default=0):.2f} s.",
                    flush=True,
                )


def main() -> None:
    postgres = Postgres()
    try:
        for server in (None, postgres):
            print("PostgreSQL" if server else "SQLite", flush=True)
            parts = {"kills": partial(kills, server), "waits": heavy_work}
            for run in [parts[name] for name in parts if name in sys.argv] or parts.values():
                os.environ[URL_VARIABLE] = server.new_database() if server else ""
                run()
    finally:
        postgres.remove()


if __name__ == "__main__":
    main()
