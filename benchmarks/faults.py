"""Labelling under faults and beside heavy work, on loopback: python -m benchmarks.faults"""

import os
import subprocess
import time
from contextlib import ExitStack, closing

import pandas as pd

from annotate.store.database import URL_VARIABLE
from benchmarks import studies
from tests.judging.model_server import ModelServer
from tests.postgres import Postgres
from tests.simulated_team import Team, under_faults
from tests.support import PAIRJURY

PEOPLE, KILLS, PAIRS = 200, 20, 1500
IMPORTED_PAIRS = 200_000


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


def heavy_work() -> None:
    with studies.study_of(studies.answers(2000, 300)) as study, studies.served(study) as server:
        study.sample(12_000)
        file = study.folder.parent / "pairs.csv"
        texts = studies.answers(IMPORTED_PAIRS, 300, ["x", "y"])["response"].to_numpy()
        pd.DataFrame(
            {
                "prompt": [f"More {n}?" for n in range(IMPORTED_PAIRS)],
                "model_a": "x",
                "model_b": "y",
            }
            | {"response_a": texts[::2], "response_b": texts[1::2]}
        ).to_csv(file, index=False)
        with closing(ModelServer()) as models:
            judge = {"provider": "openai", "base_url": models.url, "model": "mock", "family": "m"}
            study.configure(judges={"mock": judge})
            for command in (["judge"], ["import", file], ["audit"], ["backup"]):
                with Team(study, 10, [server.port], seconds=900, pause=0.5) as team:
                    began = time.perf_counter()
                    subprocess.run(
                        [PAIRJURY, *command], cwd=study.folder, check=True, capture_output=True
                    )
                    seconds = time.perf_counter() - began
                    team.stop.set()
                saved = len(team.all("acknowledged"))
                errors = sum(status != 200 for status in team.all("statuses"))
                print(
                    f"During {command[0]} ({seconds:.0f} s): {saved:,} labels, "
                    f"{errors} errors, longest wait {max(team.all('waits')):.1f} s."
                )


def main() -> None:
    postgres = Postgres()
    try:
        for server in (None, postgres):
            print("PostgreSQL" if server else "SQLite", flush=True)
            for run in (lambda server=server: kills(server), heavy_work):
                os.environ[URL_VARIABLE] = server.new_database() if server else ""
                run()
    finally:
        postgres.remove()


if __name__ == "__main__":
    main()
