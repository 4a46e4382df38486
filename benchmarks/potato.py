"""Potato, the fastest peer, set up for the same task as pairjury and driven the same way."""

import json
import re
import socket
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pandas as pd
from playwright.sync_api import Page

from benchmarks.studies import free_port
from tests.support import until

_REQUIRED = {"label_requirement": {"required": True}}
# YAML takes JSON.
_TASK = {
    "annotation_task_name": "benchmark",
    "task_dir": ".",
    "output_annotation_dir": "labels",
    "data_files": ["pairs.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "prompt"},
    "user_config": {"allow_all_users": True},
    "assignment_strategy": "random",
    "num_annotators_per_item": 3,
    "annotation_schemes": [
        {"annotation_type": "pairwise", "name": "choice", "description": "The better answer"}
        | {"items_key": "responses", "allow_tie": True, "randomize_order": True, **_REQUIRED},
        {"annotation_type": "radio", "name": "sure", "description": "How sure", **_REQUIRED}
        | {"labels": [{"name": str(n), "key_value": key} for n, key in enumerate("qwert", 1)]},
    ],
}


def prepare(folder: Path, answers: pd.DataFrame) -> None:
    pairs = answers.groupby(["prompt_id", "prompt"])["response"].agg(list)
    lines = [
        {"id": str(id_), "prompt": text, "responses": two} for (id_, text), two in pairs.items()
    ]
    (folder / "pairs.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (folder / "task.yaml").write_text(json.dumps(_TASK))


@contextmanager
def served(program: str, folder: Path) -> Iterator[tuple[str, int]]:
    """Its address and process id."""
    port = free_port()
    command = [program, "start", "task.yaml", "--host", "127.0.0.1", "-p", str(port)]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)

    def listening() -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True
        return False

    try:
        until(listening, 120)
        yield f"http://127.0.0.1:{port}", process.pid
    finally:
        process.kill()
        process.wait()


def _account(name: str) -> dict[str, str]:
    return {"action": "signup", "email": name, "pass": "benchmark"}


def sign_in(page: Page, url: str, name: str) -> None:
    page.request.post(f"{url}/register", form=_account(name))
    page.goto(f"{url}/annotate")


def labels_per_second(url: str, clients: int, seconds: float) -> float:
    def work(http: httpx.Client) -> int:
        done = 0
        while time.monotonic() < deadline:
            found = re.search(r'id="instance_id"[^>]*value="([^"]+)"', http.get("/annotate").text)
            label = {"choice:selection": "A", "sure:4": "4"}
            http.post("/updateinstance", json={"instance_id": found[1], "annotations": label})
            http.post("/annotate", json={"action": "next_instance", "instance_id": found[1]})
            done += 1
        return done

    team = [httpx.Client(base_url=url, timeout=60, trust_env=False) for _ in range(clients)]
    for n, http in enumerate(team):
        http.post("/register", data=_account(f"client{n}"))
    deadline = (began := time.monotonic()) + seconds
    with ThreadPoolExecutor(clients) as pool:
        return sum(pool.map(work, team)) / (time.monotonic() - began)
