"""Studies of any size, with simulated answers."""

import random
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from annotate import Study
from tests.support import Server, load

# From a study's folder.
FILES = ["../responses.csv", "../labels.csv", "../judgments.csv", "../models.csv"]
MODELS = [f"model-{n}" for n in range(4)]
_WORDS = "the a of light water because when each small river answer number makes under slowly"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def answers(prompts: int, length: int = 1500, models: list[str] = MODELS) -> pd.DataFrame:
    """Markdown of about this length, different every time, so that no cache helps."""
    chance, words = random.Random(0), _WORDS.split()

    def text(prompt: int, rank: int) -> str:
        lines = [" ".join(chance.choices(words, k=18)) for _ in range(length // 100)]
        body = "".join(
            f"\n\n{line}." if n % 3 else f"\n- **{line}**" for n, line in enumerate(lines)
        )
        return f"Answer to {prompt} of quality {rank}.{body}"

    return pd.DataFrame(
        {"prompt_id": p, "topic": f"topic-{p % 5}", "prompt": f"Question {p}?", "model": model}
        | {"response": text(p, (p + m) % len(models))}
        for p in range(prompts)
        for m, model in enumerate(models)
    )


def empty(folder: Path, judge_url: str) -> Study:
    """A new study, with one judge at this address."""
    study = Study.create(folder)
    judge = f'[judges.mock]\nbase_url = "{judge_url}"\nmodel = "mock"\nconcurrency = 16\n'
    study.settings_path.write_text(judge)
    return study


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def megabytes(pid: int, field: str = "VmRSS") -> float:
    """A process's memory now, or with VmHWM at its peak."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024


@contextmanager
def study_of(*tables: pd.DataFrame) -> Iterator[Study]:
    with tempfile.TemporaryDirectory() as folder:
        study = Study.create(Path(folder, "study"))
        load(study, *tables)
        yield study
        study.close()


@contextmanager
def served(study: Study, name: str = "log") -> Iterator[Server]:
    server = Server(study, study.folder.parent / name)
    try:
        yield server
    finally:
        server.kill()
