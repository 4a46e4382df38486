"""Judge runs against a loopback server that answers in 200 ms, with every attempt stored.

python benchmarks/judge_runs.py rate      calls a second, beside the ideal and one shared client
python benchmarks/judge_runs.py memory    peak memory as 100,000 calls go by (not on Windows)
"""

import asyncio
import json
import multiprocessing
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import httpx

from annotate import Study
from tests.support import imported, read_table, sql

LATENCY = 0.2
MODELS = 5  # 20 calls a prompt
VERDICT = {"reason": "It is clearer. " * 8, "score_a": 8, "score_b": 5, "winner": "A"}
REPLY = json.dumps(
    {
        "choices": [{"message": {"content": json.dumps(VERDICT)}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 700, "completion_tokens": 60},
    }
).encode()


def serve(ports):
    async def answer(reader, writer):
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
                await asyncio.sleep(LATENCY)
                writer.write(
                    b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%s" % (len(REPLY), REPLY)
                )
        except asyncio.IncompleteReadError, ConnectionError:
            writer.close()

    async def listen():
        server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024)
        ports.put(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(listen())


def prepare(folder, url, calls, concurrency):
    study = Study.create(folder)
    rows = (
        {"prompt": f"Question {p}?", "model": f"zq{m}", "response": f"Sentence {m} of {p}. " * 50}
        for p in range(calls // 20)
        for m in range(MODELS)
    )
    imported(study, [read_table("a.jsonl", "\n".join(map(json.dumps, rows)).encode())])
    judge = {"base_url": url, "model": "m", "family": "f", "concurrency": concurrency}
    study.configure(judges={"j": judge})


def judge(folder, watch=lambda _: None):
    """Seconds on the clock and of CPU, from planning to the summary."""
    study = Study.open(folder)
    began, cpu = time.perf_counter(), time.process_time()
    summary = study.judge(watch=watch)
    assert (summary.runs["ok"] == summary.runs["calls"]).all(), summary
    return time.perf_counter() - began, time.process_time() - cpu


async def shared_client(url, calls, concurrency):
    """Stores nothing."""
    left = iter(range(calls))

    async def work(client):
        for _ in left:
            (await client.post(url, json={"content": "x" * 4000})).json()

    async with httpx.AsyncClient(timeout=300) as client:
        began = time.perf_counter()
        await asyncio.gather(*(work(client) for _ in range(concurrency)))
        return calls / (time.perf_counter() - began)


def rate(url, scratch, pool):
    for concurrency, calls in ((64, 6400), (256, 12_800)):
        folder = scratch / str(concurrency)
        prepare(folder, url, calls, concurrency)
        running, study, waits = pool.submit(judge, folder), Study.open(folder), []
        while not running.done():  # what an annotator's label would wait for
            began = time.perf_counter()
            sql(study, "SELECT 1")
            waits.append(time.perf_counter() - began)
            time.sleep(0.1)
        seconds, cpu = running.result()
        ours, shared = calls / seconds, asyncio.run(shared_client(url, 1500, concurrency))
        print(
            f"concurrency {concurrency}: {ours:.0f} calls/s, {ours * LATENCY / concurrency:.0%} of "
            f"the ideal, {ours / shared:.1f}x one shared client's {shared:.0f}; "
            f"{1000 * cpu / calls:.1f} ms of CPU a call; another writer waits "
            f"{1000 * statistics.quantiles(waits, n=20)[-1]:.0f} ms (95th percentile)"
        )


def peaks(folder):
    import resource

    found = {}

    def watch(lanes):
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        found.setdefault(
            lanes[0].made // 10_000, peak / 2 ** (20 if sys.platform == "darwin" else 10)
        )

    judge(folder, watch)
    return found


def memory(url, scratch, pool):
    pool.submit(int).result()  # started now, since a process inherits its parent's peak
    prepare(scratch / "s", url, 100_000, 256)
    found = pool.submit(peaks, scratch / "s").result()
    for step, peak in found.items():
        print(f"{step * 10_000:>7,} calls: {peak:.0f} MiB, {peak / found[1]:.2f}x that at 10,000")


def main(what):
    fresh = multiprocessing.get_context("spawn")
    ports = fresh.Queue()
    fresh.Process(target=serve, args=(ports,), daemon=True).start()
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, fresh) as pool:
        what(f"http://127.0.0.1:{ports.get()}/v1", Path(scratch), pool)


if __name__ == "__main__":
    main(memory if sys.argv[1:] == ["memory"] else rate)
