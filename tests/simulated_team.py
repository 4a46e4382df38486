"""Simulated annotators who talk to real servers as the card does, with an outbox and retries."""

import http.client
import json
import random
import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from annotate.web.access import Sessions
from tests.support import better, sql, token_for


class Annotator:
    def __init__(self, study, name, ports):
        sessions, token = Sessions(study), token_for(study, name)
        self.headers = {
            "Cookie": f"{sessions.cookie}={token}",
            "X-Pairjury-Who": sessions.who(study.sign_in(token)),
        }
        self.ports, self.connection = ports, None
        self.hand, self.pairs, self.outbox = [], {}, []
        self.acknowledged, self.statuses, self.waits = [], [], []
        self.state = None

    def step(self):
        """Label the pair on screen, unless a label is unsent, and then try the server once."""
        if self.hand and not self.outbox:
            pair = self.pairs[assignment := self.hand.pop(0)]
            choice = better(pair["a"]["raw"], pair["b"]["raw"])
            label = {"key": secrets.token_hex(8), "assignment": assignment, "choice": choice}
            self.outbox.append(label | {"confidence": 4, "seconds": 20})
        body = {"outbox": self.outbox, "have": self.hand, "showing": next(iter(self.hand), None)}
        began = time.perf_counter()
        try:
            self.connection = self.connection or http.client.HTTPConnection(
                "127.0.0.1", random.choice(self.ports), timeout=120
            )
            self.connection.request("POST", "/api/exchange", json.dumps(body), self.headers)
            response = self.connection.getresponse()
            status, content = response.status, response.read()
        except OSError, http.client.HTTPException:
            status, self.connection = None, None
        self.statuses.append(status)
        self.waits.append(time.perf_counter() - began)
        if status == 200:
            reply = json.loads(content)
            assert reply["refused"] == []
            self.acknowledged += self.outbox
            self.outbox, self.hand, self.state = [], reply["hand"], reply["state"]
            self.pairs |= reply["pairs"]
        return status == 200 and self.state == "open"


class Team:
    """A context in which everyone labels, until the work is done or the time is up."""

    def __init__(self, study, size, ports, *, seconds, pause=0.0):
        self.study, self.seconds, self.pause = study, seconds, pause
        self.annotators = [Annotator(study, f"simulated-{n}", ports) for n in range(size)]
        self.stop = threading.Event()

    def __enter__(self):
        self.deadline = time.monotonic() + self.seconds
        self.pool = ThreadPoolExecutor(len(self.annotators))
        self.working = self.pool.map(self._work, self.annotators)
        return self

    def __exit__(self, error, *_):
        if error:
            self.stop.set()
        list(self.working)
        self.pool.shutdown()

    def _work(self, annotator):
        while annotator.state != "finished" and time.monotonic() < self.deadline:
            if self.stop.wait(self.pause if annotator.step() else random.uniform(0.3, 1)):
                break

    def all(self, name):
        return [item for annotator in self.annotators for item in getattr(annotator, name)]

    def check(self):
        """Every acknowledged label is stored once, and every pair has just its planned labels."""
        stored = sql(self.study, "SELECT key, winner FROM label")
        [(wrong,)] = sql(
            self.study,
            """SELECT count(*) FROM request WHERE labels !=
               (SELECT count(DISTINCT person_id) FROM label WHERE pair_id = request.pair_id)""",
        )
        told = [(f"{e['assignment']}:{e['key']}", e["choice"]) for e in self.all("acknowledged")]
        assert sorted(map(tuple, stored)) == sorted(told)
        assert wrong == 0
        return len(stored)


def under_faults(study, servers, postgres, *, people, kills, labels):
    """Kill the servers in turn, at even steps of the work, and half-way crash the database too."""
    with Team(study, people, [server.port for server in servers], seconds=1200, pause=0.02) as team:
        for kill in range(kills):
            due = (kill + 1) * labels / (kills + 2)
            while len(team.all("acknowledged")) < due and time.monotonic() < team.deadline:
                time.sleep(0.02)
            if postgres and kill == kills // 2:
                postgres.crash()
                time.sleep(0.5)
                postgres.start()
            server = servers[kill % len(servers)]
            server.kill()
            server.start()
    assert team.check() == labels
    return team
