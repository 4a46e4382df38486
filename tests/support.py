"""Small studies, a real server, and people at the card or at the queue."""

import io
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pandas as pd
import sqlalchemy as sa

from annotate.formats import exports, reading
from annotate.model.card import Request

PAIRJURY = Path(sys.executable).with_name("pairjury")
# Names that occur nowhere else, so that a search of the traffic for them means something.
FAMILIES = {"zqalpha-7b": "famzqone", "zqbeta-13b": "famzqtwo", "zqgamma-1": "famzqthree"}
GUARD_MS = 280


def answers(prompts=6, models=tuple(FAMILIES)):
    """Each answer states its own quality. Which model is best changes from prompt to prompt."""
    return pd.DataFrame(
        {
            "prompt_id": f"zqid{p}",
            "topic": f"zqtag{p % 2}",
            "prompt": f"Question {p}?",
            "model": model,
            "response": f"Answer to {p} of quality {(p + m) % len(models)}.",
        }
        for p in range(prompts)
        for m, model in enumerate(models)
    )


def quality(text):
    return int(re.search(r"quality (\d+)", text)[1])


def better(a, b):
    return "a" if quality(a) > quality(b) else "b"


def read_table(name, content, mapping=None):
    [table] = reading.read_sheets(name, io.BytesIO(content), mapping)
    return table


def imported(study, found, **options):
    """Import tables that were read, and return what became of each."""
    report = study.import_files(*found, **options)
    return [SimpleNamespace(**row) for row in report.to_dict("records")]


def sql(study, statement, **values):
    """Look into the database, or put it into a state that is slow to reach."""
    with study.store.write() as db:
        result = db.run(sa.text(statement), **values)
        return [tuple(row) for row in result] if result.returns_rows else []


def frame(study, statement):
    with study.store.read() as db:
        return pd.read_sql(sa.text(statement), db.connection)


def token_for(study, name, *, lead=False):
    return study.invite(name, lead=lead).rpartition("/")[2]


def load(study, *frames, **options):
    """Import DataFrames, or lists of rows, as if they were files."""
    files = [exports.encoded(pd.DataFrame(frame), ".jsonl") for frame in frames]
    found = [read_table(f"file{n}.jsonl", content) for n, content in enumerate(files)]
    return imported(study, found, **options)


def fill(study, prompts=6, labels_per_pair=3, pairs=None):
    """Import answers and families, and sample the pairs: all of them, unless told."""
    load(study, answers(prompts), {"model": list(FAMILIES), "family": list(FAMILIES.values())})
    study.sample(pairs or 3 * prompts, labels_per_pair=labels_per_pair)
    return study


class Person:
    """Does what the card does, without a browser."""

    def __init__(self, study, name, *, lead=False, desk="label"):
        self.study, self.desk, self.name = study, desk, name
        self.token = token_for(study, name, lead=lead)
        self.member = study.sign_in(self.token)
        self.pairs = {}

    def send(self, *outbox, **more):
        request = Request(desk=self.desk, outbox=list(outbox), **more)
        self.reply = self.study.exchange(self.member, request)
        self.pairs |= self.reply["pairs"]
        self.hand = self.reply["hand"]
        return self.reply

    def entry(self, assignment, choice=better, **more):
        if callable(choice):
            pair = self.pairs[assignment]
            choice = choice(pair["a"]["raw"], pair["b"]["raw"])
        label = {"key": secrets.token_hex(8), "assignment": assignment, "choice": choice}
        return label | {"confidence": 4, "seconds": 20} | more

    def work(self, most=10_000, choice=better, **more):
        """Label one pair after another, and return how many there were."""
        self.send()
        done = 0
        while self.hand and done < most:
            self.send(self.entry(self.hand[0], choice, **more))
            done += 1
        return done


class Server:
    """`pairjury serve` in a process of its own, on a loopback port."""

    def __init__(self, study, log, command=(PAIRJURY, "serve"), port=0, **popen):
        self.study, self.log, self.port = study, log, port
        self.command, self.popen = command, popen
        self.start()

    def start(self):
        before = self.log.stat().st_size if self.log.exists() else 0
        where = ["--study", self.study.folder] if self.study else []
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, *where, "--port", str(self.port)],
                stdout=log,
                stderr=log,
                **self.popen,
            )
        found = until(
            lambda: (
                re.search(r"(https?://\S+:(\d+)\S*)/join/\S+", self.log.read_text()[before:])
                or self.process.poll() is not None
            ),
            120,
        )
        assert found is not True, self.log.read_text()
        self.lead_link, self.url, self.port = found[0], found[1], self.port or int(found[2])
        httpx.get(
            f"http://127.0.0.1:{self.port}/health", timeout=60, trust_env=False
        ).raise_for_status()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def invite(self, name, *, lead=False):
        return self.study.invite(name, lead=lead, url=self.url)


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


class Card:
    """The labelling card in a browser's page."""

    def __init__(self, page, *, begin=True):
        self.page = page
        page.locator(".card .count").wait_for()
        if begin:
            page.get_by_role("button", name="Continue").wait_for()
            page.keyboard.press("Enter")

    @property
    def pair(self):
        return self.page.locator(".card").get_attribute("data-pair")

    def read(self):
        """The two answers on screen, once the card will take a key for them."""
        while True:
            self.page.locator(".card .answer.a .text").wait_for()
            pair = self.pair
            self.page.wait_for_timeout(GUARD_MS)
            texts = self.page.locator(".card .answer .text").all_inner_texts()
            if pair and pair == self.pair:
                return texts

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def label(self, choice=better, confidence="4"):
        texts = self.read()
        self.press(choice(*texts) if callable(choice) else choice, confidence)
        return tuple(sorted(texts))

    def saved(self):
        self.page.get_by_text("All saved", exact=True).wait_for()


def drawn(page):
    """Wait until Streamlit has run the page to its end, and check that it raised nothing."""
    page.locator("h1").first.wait_for()
    page.wait_for_timeout(300)
    page.locator("[data-testid=stApp][data-test-script-state=notRunning]").wait_for()
    assert not page.get_by_text("cannot be shown just now").count()


def launch(playwright):
    """A Chromium on PATH, or else Playwright's own; None if there is neither."""
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), playwright.chromium.executable_path)
    return playwright.chromium.launch(executable_path=path) if os.access(path, os.X_OK) else None
