"""How long each lead's page takes to draw in Chromium: python -m benchmarks.pages [LABELS]

Cold is the first page asked of a server that has just started, from opening the link. Warm is a
click in the menu. Fresh is the same click after a new label, when all is worked out again.
"""

import sys
import time

from playwright.sync_api import Page, sync_playwright

from annotate.study.design import sampling
from benchmarks import studies
from tests.support import Person, launch

PAGES = ("Overview", "Set-up", "Agreement", "Annotators", "Pairs", "Adjudicate", "Judges", "Export")
_DRAWN = """title => document.querySelector('[data-test-script-state=notRunning]')
    && (document.querySelector('h1')?.innerText === title
        || title === 'Adjudicate' && document.querySelector('[data-testid=stBidiComponentIsolated]')
            ?.shadowRoot?.querySelector('[data-desk=adjudicate] .answer .text'))"""


def drawn(page: Page, title: str, began: float) -> float:
    page.wait_for_function(_DRAWN, arg=title, timeout=120_000)
    seconds = time.perf_counter() - began
    assert not page.get_by_text("cannot be shown just now").count()
    return seconds


def visit(page: Page, title: str) -> float:
    """From another page, by the menu."""
    for target in ("Set-up" if title == "Export" else "Export", title):
        link = page.locator("[data-testid=stTopNavLink]", has_text=target).last
        began = time.perf_counter()
        link.dispatch_event("click")
        seconds = drawn(page, target, began)
    return seconds


def main(labels: int) -> None:
    prompts = labels // 18
    votes = studies.votes(prompts, annotators=50)
    answers = studies.answers(prompts, 300, sorted(set(votes[0]["model_a"])))
    with studies.study_of(answers, *votes) as study, sync_playwright() as playwright:
        sampling.draw(study, 400)
        newcomer, browser = Person(study, "newcomer"), launch(playwright)
        page = browser.new_page()
        print(f"{len(votes[0]):,} labels, {len(votes[1]):,} verdicts. Seconds:")
        print("| Page | Cold | Warm | Fresh |\n|---|---|---|---|")
        for title in PAGES:
            with studies.served(study) as server:
                page.request.get(server.lead_link)
                began = time.perf_counter()
                page.goto(f"{server.url}/{title.lower().replace('-', '')}".removesuffix("overview"))
                cold, warm = drawn(page, title, began), min(visit(page, title) for _ in range(2))
                newcomer.work(1)
                print(
                    f"| {title} | {cold:.1f} | {warm:.1f} | {visit(page, title):.1f} |", flush=True
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_008)
