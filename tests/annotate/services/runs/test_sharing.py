"""Stopping, resuming and sharing a run, on SQLite and on PostgreSQL."""

import os
import signal
import subprocess
import threading
import time
from types import SimpleNamespace

import pytest

from annotate.services.runs import claims
from annotate.store import tasks
from tests.annotate.services.runs.support import asked, read
from tests.judging.model_server import fairly
from tests.support import PAIRJURY, Person, sql, until


@pytest.fixture
def study(any_study):
    return any_study


@pytest.fixture
def spawn(study):
    started = []

    def start():
        command = [PAIRJURY, "judge", "--study", study.folder]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        assert b"Traceback" not in process.communicate()[0]


def hold(api, which):
    """Keep some requests in flight until the returned event is set."""
    release = threading.Event()
    api.reply = lambda request: (which(request) and release.wait(60), fairly(request))[1]
    return release


@pytest.mark.parametrize("any_study", ["sqlite"], indirect=True)
def test_after_kill_9_only_what_was_in_flight_is_repeated(study, api, judge, spawn):
    release = hold(api, lambda request: request.number >= 10)
    process = spawn()
    until(lambda: len(api.requests) == 14, 120)
    assert Person(study, "ann").work() == 5
    process.kill()
    process.wait()
    release.set()
    # so that it cannot be the lease that frees them
    sql(study, "UPDATE task SET expires = 1e12")
    judge()
    assert {pair for pair, times in asked(api).items() if times > 1} == {
        request.answers for request in api.requests[10:14]
    }
    assert (len(api.requests), study.judgments()["winner"].count()) == (40, 36)
    assert not list((study.folder / ".running").iterdir())


@pytest.mark.parametrize("any_study", ["sqlite"], indirect=True)
@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_ctrl_c_keeps_the_replies_on_their_way(study, api, judge, spawn):
    release = hold(api, lambda request: request.number >= 10)
    process = spawn()
    until(lambda: len(api.requests) == 14, 120)
    process.send_signal(signal.SIGINT)
    time.sleep(0.5)
    release.set()
    assert process.wait(60) == 130
    assert len(study.judgments()) == len(api.requests) < 36
    judge()
    assert len(api.requests) == 36


def test_processes_share_a_study_and_take_over_from_the_dead(study, api, judge, spawn):
    release = hold(api, lambda request: request.number < 4)
    first = spawn()
    until(lambda: len(api.requests) == 4, 120)
    # a living process keeps its calls, however late it is
    sql(study, "UPDATE task SET expires = 0")
    others = [spawn(), spawn()]
    until(lambda: read(study, "SELECT count(*) AS n FROM judgment")["n"][0] == 32, 120)
    assert set(asked(api).values()) == {1}
    first.kill()
    assert [process.wait(120) for process in others] == [0, 0]
    release.set()
    assert (len(api.requests), len(study.judgments())) == (40, 36)


def test_another_machines_calls_are_its_own_until_its_lease_ends(study, judge, monkeypatch):
    judge("--sample")
    there, here = (claims.Claims(study.folder, owner) for owner in ("there", "here"))
    with study.store.write() as db:
        assert there.take(db, 1, {1: 0}) == {1: True}
        here.free_abandoned(db)
        assert here.take(db, 1, {1: 0}) == {1: False}
        monkeypatch.setattr(claims, "time", SimpleNamespace(time=lambda: time.time() + 61))
        here.free_abandoned(db)
        assert here.take(db, 1, {1: 0}) == {1: True}
        assert tasks.settle(db, 1, {1: "ok"}, "there") == set()
