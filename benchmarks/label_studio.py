"""Label Studio on loopback, importing and exporting the same pairs through its API."""

import json
import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from benchmarks.studies import free_port
from tests.support import until

# Without these it calls out.
_OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
}
_SCREEN = """<View><Text name="prompt" value="$prompt"/>
<Text name="a" value="$response_a"/><Text name="b" value="$response_b"/>
<Choices name="winner" toName="prompt"><Choice value="a"/><Choice value="b"/></Choices></View>"""
_VOTE = {"from_name": "winner", "to_name": "prompt", "type": "choices", "value": {"choices": ["a"]}}


@contextmanager
def served(program: str, folder: Path) -> Iterator[httpx.Client]:
    port, token = free_port(), secrets.token_hex(16)
    options = f"""start --no-browser --internal-host 127.0.0.1 --port {port} --user-token {token}
        --username lead@example.com --password {token} --enable-legacy-api-token --data-dir"""
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{port}/api",
        headers={"Authorization": f"Token {token}"},
        timeout=600,
        trust_env=False,
    )

    def ready() -> bool:
        with suppress(httpx.TransportError):
            return client.get("/projects/").is_success
        return False

    with (folder / "label-studio.log").open("w") as log:
        command = [program, *options.split(), folder / "label-studio"]
        process = subprocess.Popen(command, env=os.environ | _OFFLINE, stdout=log, stderr=log)
    try:
        until(ready, 300)
        yield client
    finally:
        process.kill()
        process.wait()


def _imported(client: httpx.Client, tasks: list[dict]) -> tuple[str, float]:
    made = client.post("/projects/", json={"title": "pairs", "label_config": _SCREEN})
    project, body = f"/projects/{made.raise_for_status().json()['id']}", json.dumps(tasks).encode()
    os.sync()
    began = time.perf_counter()
    reply = client.post(
        f"{project}/import", content=body, headers={"Content-Type": "application/json"}
    )
    seconds = time.perf_counter() - began
    assert reply.raise_for_status().json()["task_count"] == len(tasks)
    return project, seconds


def import_seconds(client: httpx.Client, pairs: list[dict]) -> float:
    return _imported(client, pairs)[1]


def export_seconds(client: httpx.Client, pairs: list[dict]) -> float:
    """Of three labels on each pair."""
    votes = [{"result": [_VOTE]}] * 3
    project, _ = _imported(client, [{"data": pair, "annotations": votes} for pair in pairs])
    began = time.perf_counter()
    reply = client.get(f"{project}/export", params={"exportType": "JSON"})
    seconds = time.perf_counter() - began
    assert sum(len(task["annotations"]) for task in reply.json()) == 3 * len(pairs)
    return seconds
