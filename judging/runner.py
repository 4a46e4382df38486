"""Make one model's calls side by side, at its pace, trying again where that can help."""

import random
import ssl
import threading
import time
from dataclasses import dataclass
from functools import cache
from queue import SimpleQueue

import httpx

from judging import providers, sending
from judging.calls import Attempt, Call, CallError, Outcome
from judging.endpoints import Endpoint

FIRST_BACKOFF, LONGEST_BACKOFF = 0.5, 32.0
MOST_GIVEN_UP = 3  # calls in a row, before the fault is taken to be the server's
UNREACHED_RETRIES = 3  # for a server that has never answered: the address is probably wrong


@dataclass(frozen=True)
class Report:
    runner: Runner
    item: int
    attempt: Attempt | None  # None for a call that a stop kept from being sent
    last: bool  # of this call


class Runner:
    """`start` calls, and read `reports`: every call ends in exactly one that is its last.

    Each worker is a thread with a client of its own. One shared client would scan all its
    connections on every request.
    """

    def __init__(self, endpoint: Endpoint, reports: SimpleQueue[Report | Exception]) -> None:
        self.endpoint, self._reports = endpoint, reports
        self.problem: str | None = None
        self._calls: SimpleQueue[tuple[int, Call] | None] = SimpleQueue()
        self._stop, self._turn = threading.Event(), threading.Lock()
        self._next_turn = self._paused_until = 0.0
        self._workers = self._given_up = 0
        self._reached = False
        self._key: str | None = None
        self._tls = _tls()
        try:
            self._key = sending.api_key(endpoint)
        except CallError as error:
            self.stop(error.detail)

    @property
    def stopped(self) -> bool:
        return self._stop.is_set()

    def start(self, item: int, call: Call) -> None:
        self._calls.put((item, call))
        if self._workers < self.endpoint.concurrency:
            self._workers += 1
            threading.Thread(target=self._work, daemon=True).start()

    def stop(self, problem: str | None = None) -> None:
        """Send nothing more. What is already on its way is still reported."""
        self.problem = self.problem or problem
        self._stop.set()

    def close(self) -> None:
        self.stop()
        for _ in range(self._workers):
            self._calls.put(None)

    def _work(self) -> None:
        timeout = self.endpoint.timeout
        try:
            with httpx.Client(
                headers=providers.headers(self.endpoint, self._key),
                timeout=httpx.Timeout(timeout, connect=min(timeout, 15)),
                verify=self._tls,
            ) as client:
                while work := self._calls.get():
                    item, call = work
                    self._reports.put(Report(self, item, self._make(client, item, call), True))
        except Exception as error:  # or the reader would wait for ever
            self._reports.put(error)

    def _make(self, client: httpx.Client, item: int, call: Call) -> Attempt | None:
        """Report each attempt but the last, and return that."""
        tries = 0
        while self._await_turn(call):
            attempt = sending.send(client, self.endpoint, self._key, call)
            self._reached |= attempt.status is not None
            if not self._worth_another(attempt, tries):
                return attempt
            backoff = min(FIRST_BACKOFF * 2**tries, LONGEST_BACKOFF) * random.uniform(1, 1.25)
            wait = attempt.wait or backoff
            if attempt.wait or attempt.status == 429:  # the limit is on all of this model's calls
                self._paused_until = max(self._paused_until, time.monotonic() + wait)
            self._reports.put(Report(self, item, attempt, False))
            self._stop.wait(wait)
            tries += 1
        return None

    def _worth_another(self, attempt: Attempt, tries: int) -> bool:
        unreachable = not self._reached and str(attempt.detail).startswith("Connect")
        if attempt.outcome.is_result:
            self._given_up = 0
        elif attempt.outcome == Outcome.STOPPED:
            self.stop(attempt.detail)
        elif tries < self.endpoint.retries and not (unreachable and tries >= UNREACHED_RETRIES):
            return True
        elif unreachable:
            self.stop(
                f"Cannot reach {self.endpoint.url} ({attempt.detail}). "
                "Start the server, or correct base_url in study.toml."
            )
        else:
            self._given_up += 1
            if self._given_up >= MOST_GIVEN_UP:
                self.stop(
                    f"{MOST_GIVEN_UP} calls in a row failed on every try ({attempt.detail}). "
                    "Check the server, or lower concurrency or requests_per_minute."
                )
        return False

    def _await_turn(self, call: Call) -> bool:
        """Space requests evenly, as providers count their limits over less than a minute."""
        requests, tokens = self.endpoint.requests_per_minute, self.endpoint.tokens_per_minute
        gap = 60 / requests if requests else 0.0
        if tokens:
            gap = max(gap, 60 * (call.tokens + call.reply_tokens) / tokens)
        with self._turn:
            while (wait := max(self._next_turn, self._paused_until) - time.monotonic()) > 0:
                if self._stop.wait(wait):
                    break
            self._next_turn = time.monotonic() + gap
        return not self.stopped


@cache
def _tls() -> ssl.SSLContext:
    """Loading the certificates takes longer than many calls."""
    return httpx.create_ssl_context()
