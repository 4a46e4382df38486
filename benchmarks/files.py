"""Time an import at two sizes and an export: python -m benchmarks.files [LABEL_STUDIO]

The answers are the demo's paragraphs, shuffled into texts of 1.5 KB that all differ; one in 100
names its maker. Each step runs in a process of its own, and is timed once that has started, as
the peer is. LABEL_STUDIO is its `label-studio` program; the two tools then take turns. Linux only.
"""

import gc
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from pathlib import Path

from annotate import Study, cli
from annotate.services.masking import mask
from benchmarks import label_studio, studies

PAIRS, LABELS, ANSWER, RUNS = 20_000, 6000, 1500, 5


def write_pairs(path: Path, count: int) -> None:
    demo = Path(__file__).parents[1] / "data" / "demo" / "responses.jsonl"
    lines = demo.read_text("utf-8").splitlines()
    paragraphs = [part for line in lines for part in json.loads(line)["response"].split("\n\n")]
    paragraphs = [part for part in paragraphs if mask(part) == part]
    chance = random.Random(0)

    def answer(mark: str) -> str:
        mark += " I am Claude, made by Anthropic." * (chance.random() < 0.01)
        return "\n\n".join([mark, *chance.choices(paragraphs, k=40)])[:ANSWER]

    with path.open("w", encoding="utf-8") as file:
        for n in range(count):
            a, b = chance.sample(["m1", "m2", "m3", "m4"], 2)
            row = {"prompt_id": f"p{n}", "prompt": f"Question {n}?", "topic": f"t{n % 8}"}
            row |= {"model_a": a, "model_b": b}
            row |= {"response_a": answer(f"{n}a"), "response_b": answer(f"{n}b")}
            file.write(json.dumps(row) + "\n")


def step(what: str, folder: Path) -> None:
    gc.set_threshold(cli.GARBAGE_EVERY)
    study, held = Study.open(folder / "study"), [0.0]
    write = study.store.write

    @contextmanager
    def timed():
        began = time.perf_counter()
        with write() as db:
            yield db
        held.append(time.perf_counter() - began)

    study.store.write = timed
    began = time.perf_counter()
    if what == "export":
        assert study.export("labels", folder / "out.jsonl", texts=True).rows == LABELS
    else:
        study.import_files(folder / what)
    figures = {"seconds": time.perf_counter() - began, "labels wait": max(held)}
    print(json.dumps(figures | {"GB": studies.megabytes(os.getpid(), "VmHWM") / 1024}))


def measured(what: str, folder: Path) -> dict[str, float]:
    os.sync()  # or this step would wait for the disk to take the last one's writes
    printed = subprocess.check_output([sys.executable, "-m", "benchmarks.files", what, folder])
    return json.loads(printed)


def imported(folder: Path, name: str = "pairs.jsonl") -> dict[str, float]:
    shutil.rmtree(folder / "study", ignore_errors=True)
    Study.create(folder / "study").close()
    return measured(name, folder)


def report(title: str, runs: list[dict[str, float]]) -> float:
    """Prints the medians, and returns that of the seconds."""
    medians = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
    if peer := medians.get("Label Studio"):
        medians["times as fast"] = peer / medians["seconds"]
    print(f"{title}: " + ", ".join(f"{name} {value:.2f}" for name, value in medians.items()))
    return medians["seconds"]


def other_containers(folder: Path, runs: int) -> None:
    import pyarrow.csv  # here, so that a timed step loads what it needs itself
    import pyarrow.json
    import pyarrow.parquet

    pairs = pyarrow.json.read_json(folder / "pairs.jsonl")
    pyarrow.csv.write_csv(pairs, folder / "pairs.csv")
    pyarrow.parquet.write_table(pairs, folder / "pairs.parquet")
    for name in ("pairs.csv", "pairs.parquet"):
        report(f"The same from {name}", [imported(folder, name) for _ in range(runs)])


def main(program: str | None) -> None:
    with tempfile.TemporaryDirectory() as name, ExitStack() as running:
        folder = Path(name)
        peer = program and running.enter_context(label_studio.served(program, folder))

        def beside(theirs: Callable[..., float], rows: list[dict]) -> dict[str, float]:
            return {"Label Studio": theirs(peer, rows)} if peer else {}

        write_pairs(folder / "pairs.jsonl", PAIRS)
        rows = list(map(json.loads, (folder / "pairs.jsonl").read_text().splitlines()))
        runs = [imported(folder) | beside(label_studio.import_seconds, rows) for _ in range(RUNS)]
        usual = report(f"Import {PAIRS:,} pairs", runs)

        other_containers(folder, RUNS)

        rows = rows[: LABELS // 3]
        votes = [row | {"winner": "a", "annotator": who} for row in rows for who in "xyz"]
        (folder / "labels.json").write_text(json.dumps(votes))
        measured("labels.json", folder)
        runs = [
            measured("export", folder) | beside(label_studio.export_seconds, rows)
            for _ in range(RUNS)
        ]
        report(f"Export {LABELS:,} labels with their texts", runs)

        write_pairs(folder / "pairs.jsonl", 10 * PAIRS)
        large = report(f"Import {10 * PAIRS:,} pairs", [imported(folder) for _ in range(3)])
        other_containers(folder, 1)
    print(f"Ten times the pairs take {large / usual:.1f} times as long.")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        step(sys.argv[1], Path(sys.argv[2]))
    else:
        main(next(iter(sys.argv[1:]), None))
