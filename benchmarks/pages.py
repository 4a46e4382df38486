"""What a lead waits for in Chromium. Each feature has a new server, whose peak memory is given."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import Page, sync_playwright

from annotate import Study
from benchmarks import studies
from benchmarks.studies import FILES, Cost
from tests.support import launch

PAGES = ("Overview", "Label", "Agreement", "Annotators", "Pairs", "Adjudicate", "Runs", "Judges")
_DRAWN = """title => {
    const card = document.querySelector('[data-testid=stBidiComponentIsolated]')?.shadowRoot;
    return document.querySelector('[data-test-script-state=notRunning]')
        && (document.querySelector('h1')?.innerText === title
            || card?.querySelector(`[data-desk=${title.toLowerCase()}] .answer .text`));
}"""

Steps = Iterator[tuple[str, Callable[[], object]]]


def drawn(page: Page, title: str) -> None:
    page.wait_for_function(_DRAWN, arg=title)
    assert not page.get_by_text("cannot be shown just now").count()


def go(page: Page, title: str) -> None:
    page.locator("[data-testid=stTopNavLink]", has_text=title).last.dispatch_event("click")
    drawn(page, title)


def press(page: Page, button: str, until: str) -> None:
    page.get_by_role("button", name=button, exact=True).click()
    page.get_by_text(until).first.wait_for()


def importing(page: Page, study: Study) -> Steps:
    def upload() -> None:
        files = [(study.folder / name).resolve() for name in FILES]
        page.locator("input[type=file]").set_input_files(files)
        page.get_by_text("not yet imported").nth(len(FILES) - 1).wait_for()
        drawn(page, "Set-up")

    go(page, "Set-up")
    yield "Upload FILES, to the preview", upload
    yield "Import them", partial(press, page, "Import", "Save the families")


def drawing(page: Page, pairs: int) -> Steps:
    go(page, "Set-up")
    page.get_by_text("5 · Sample").click()
    page.get_by_label("Pairs", exact=True).fill(str(pairs))
    page.keyboard.press("Enter")
    page.wait_for_timeout(500)
    drawn(page, "Set-up")
    yield "Draw N pairs", partial(press, page, "Draw", "Your last draw")


def visiting(page: Page, title: str) -> Steps:
    yield title, partial(go, page, title)
    go(page, "Export")
    yield f"{title}, again", partial(go, page, title)


def downloading(page: Page) -> Steps:
    def download() -> None:
        with page.expect_download() as file:
            page.get_by_label("consensus as csv").click()
        file.value.path()

    yield "Download the consensus", download


def features(study: Study, scale: int) -> Iterator[tuple[str, Cost]]:
    """Each starts from the Export page, which loads the libraries and works nothing out."""
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.set_default_timeout(600_000)
        visits = [visiting(page, title) for title in PAGES]
        for steps in [
            importing(page, study),
            drawing(page, 400 * scale),
            *visits,
            downloading(page),
        ]:
            with studies.served(study) as server:
                page.request.get(server.lead_link)
                page.goto(f"{server.url}/export")
                drawn(page, "Export")
                yield from timed(steps, server.process.pid)
        with studies.served(study) as server:
            first = "From the link to Overview, on a new server"
            opening = [(first, lambda: (page.goto(server.lead_link), drawn(page, "Overview")))]
            yield from timed(iter(opening), server.process.pid)


def timed(steps: Steps, pid: int) -> Iterator[tuple[str, Cost]]:
    for name, step in steps:
        began = time.perf_counter()
        step()
        yield name, Cost(time.perf_counter() - began, studies.megabytes(pid, "VmHWM"))
