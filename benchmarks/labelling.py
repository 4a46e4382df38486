"""What annotators wait for: python -m benchmarks.labelling [POTATO]

POTATO is the `potato` program of an environment that has potato-annotation. With it, both tools
get the same 2,000 pairs of 1.5 KB answers in the same run. Memory is read from Linux's /proc.
"""

import sys
import time
from collections.abc import Callable

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import potato, studies
from tests.simulated_team import Team
from tests.support import GUARD_MS, launch

PAIRS, PRESSES, CLIENTS, SECONDS = 2000, 40, 20, 10
Figures = dict[str, float]

# Times a key until the first frame in which another pair's answer is visible, across any reload.
_CLOCK = """(last => {
    const now = () => performance.timeOrigin + performance.now();
    window.answer = () => {
        const card = document.querySelector('[data-testid=stBidiComponentIsolated]')?.shadowRoot;
        return (card?.querySelector('.answer') ?? document.body)?.innerText
            .match(/Answer to \\d+/)?.[0];
    };
    addEventListener('keydown', event => {
        if (event.key === last) sessionStorage.pending = JSON.stringify([now(), answer()]);
    }, true);
    (function frame() {
        const [since, before] = JSON.parse(sessionStorage.pending ?? '[]');
        if (since && answer() && answer() !== before) {
            sessionStorage.took = now() - since;
            delete sessionStorage.pending;
        }
        requestAnimationFrame(frame);
    })();
})"""


def in_browser(
    browser: Browser, sign_in: Callable[[Page], object], keys: list[str], began: float
) -> Figures:
    page = browser.new_page()
    page.add_init_script(f"{_CLOCK}({keys[-1]!r})")
    sign_in(page)
    page.wait_for_function("answer()")
    figures = {"Command to first pair, s": time.perf_counter() - began}
    page.keyboard.press("Escape")
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    for latency in (0, 100):
        limits = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
        network.send("Network.emulateNetworkConditions", limits | {"latency": latency})
        times = []
        for _ in range(PRESSES):
            for key in keys:
                page.wait_for_timeout(GUARD_MS)
                page.keyboard.press(key)
            times.append(float(page.wait_for_function("sessionStorage.took").json_value()))
            page.evaluate("delete sessionStorage.took")
        for centile in (50, 95):
            name = f"Key to next pair, p{centile}, {latency} ms round trip, ms"
            figures[name] = float(np.percentile(times, centile))
    page.close()
    return figures


def main(peer: str | None) -> None:
    answers = studies.answers(PAIRS, models=studies.MODELS[:2])
    with studies.study_of(answers) as study, sync_playwright() as playwright:
        study.sample(PAIRS)
        browser, began = launch(playwright), time.perf_counter()
        with studies.served(study) as server:
            ours = in_browser(browser, lambda p: p.goto(server.invite("p")), ["a", "4"], began)
            with Team(study, CLIENTS, [server.port], seconds=SECONDS) as team:
                began = time.perf_counter()
            rate = len(team.all("acknowledged")) / (time.perf_counter() - began)
            ours |= {
                "Labels/s, 20 clients": rate,
                "Server memory, MB": studies.megabytes(server.process.pid),
            }
        theirs = {}
        if peer:
            potato.prepare(study.folder.parent, answers)
            began = time.perf_counter()
            with potato.served(peer, study.folder.parent) as (url, pid):
                keys = ["1", "r", "ArrowRight"]
                theirs = in_browser(browser, lambda p: potato.sign_in(p, url, "p"), keys, began)
                theirs["Labels/s, 20 clients"] = potato.labels_per_second(url, CLIENTS, SECONDS)
                theirs["Server memory, MB"] = studies.megabytes(pid)
    print("| | pairjury | Potato | Better by |\n|---|---|---|---|")
    for name, figure in ours.items():
        other = theirs.get(name, np.nan)
        ratio = figure / other if "Labels/s" in name else other / figure
        print(f"| {name} | {figure:.1f} | {other:.1f} | {ratio:.1f}x |")


if __name__ == "__main__":
    main(next(iter(sys.argv[1:]), None))
