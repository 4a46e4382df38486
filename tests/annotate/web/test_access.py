"""Who can reach what."""

import asyncio
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect
from starlette.responses import PlainTextResponse
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from annotate import Study
from annotate.model.results import EXPORTS
from annotate.web.access import Guard, Sessions
from annotate.web.lead.navigation import _PAGES
from annotate.web.limits import RateLimit
from tests.support import Card, Person, Server, drawn, fill

ROLES = ("stranger", "revoked", "annotator", "lead")
EXCHANGE = "/api/exchange"
# Method, path, body, and the status for each role.
ROUTES = [
    ("GET", "/health", None, (200, 200, 200, 200)),
    ("GET", "/join/wrong", None, (403, 403, 403, 403)),
    ("GET", "/crowd/wrong?id=1", None, (403, 403, 403, 403)),
    ("POST", "/crowd/wrong?id=1", None, (400, 400, 400, 400)),
    ("POST", EXCHANGE, {}, (401, 401, 200, 200)),
    ("POST", EXCHANGE, {"desk": "adjudicate"}, (401, 401, 403, 200)),
    ("POST", EXCHANGE, {"outbox": "nonsense"}, (401, 401, 400, 400)),
    *(("GET", f"/api/export/{name}.csv", None, (403, 403, 403, 200)) for name in EXPORTS),
    ("GET", "/api/export/study.db", None, (403, 403, 403, 404)),
    ("GET", "/_stcore/metrics", None, (403, 403, 403, 200)),
    ("GET", "/media/anything", None, (403, 403, 403, 404)),
    ("PUT", "/_stcore/upload_file/a/b", None, (403, 403, 403, 403)),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("access")
    server = Server(fill(Study.create(folder / "study")), folder / "log")
    Person(server.study, "zqcolleague").work(3)
    yield server
    server.kill()
    assert "Traceback" not in server.log.read_text()


def client(server, role):
    """A client with the cookie and header of the card, and its person."""
    person, sessions = Person(server.study, role, lead=role == "lead"), Sessions(server.study)
    headers = {"X-Pairjury-Who": sessions.who(person.member)}
    http = httpx.Client(base_url=server.url, headers=headers, trust_env=False, timeout=60)
    if role != "stranger":
        cookie = http.get(f"/join/{person.token}").headers["set-cookie"]
        assert re.search("HttpOnly.*SameSite=lax", cookie)
    if role == "revoked":
        server.study.revoke(role)
    return http, person


@pytest.mark.parametrize("role", ROLES)
def test_every_route(server, role):
    http, person = client(server, role)
    for method, path, body, statuses in ROUTES:
        reply = http.request(method, path, json=body)
        assert (path, reply.status_code) == (path, statuses[ROLES.index(role)])
        assert role == "lead" or "zq" not in reply.text
    assert person.token not in server.log.read_text()


@pytest.mark.parametrize("role", ROLES)
def test_every_page(server, visit, role):
    page = visit(server.url if role == "stranger" else server.invite(role, lead=role == "lead"))
    if role == "revoked":
        server.study.revoke(role)
    frames = []
    page.on("websocket", lambda ws: ws.on("framereceived", lambda frame: frames.append(frame)))
    for title in _PAGES:
        page.goto(f"{server.url}/{title.lower().replace('-', '')}".removesuffix("overview"))
        if role in ("stranger", "revoked"):
            expect(page.get_by_text("Open your personal link")).to_be_visible()
        elif role == "annotator" or title in ("Label", "Adjudicate"):
            desk = "adjudicate" if (role, title) == ("lead", "Adjudicate") else "label"
            expect(page.locator(f".card[data-desk={desk}]")).to_be_visible()
        else:
            expect(page.get_by_role("heading", level=1)).to_have_text(title)
            drawn(page)
    assert any(b"zq" in frame for frame in frames) == (role == "lead")


def test_revoking_stops_an_open_card_and_an_open_lead_page(server, visit):
    card = Card(visit(server.invite("leaving")))
    lead = visit(server.invite("leaving", lead=True))
    drawn(lead)
    server.study.revoke("leaving")
    card.label()
    expect(card.page.get_by_text("You are signed out")).to_be_visible()
    lead.get_by_role("link", name="Agreement").click()
    expect(lead.get_by_text("Open your personal link")).to_be_visible()


def test_nobody_submits_or_reads_under_the_assignment_of_another(server):
    theirs = Person(server.study, "owner")
    entry = theirs.entry(theirs.send()["hand"][0])
    for role in ("annotator", "lead"):
        http, _ = client(server, role)
        reply = http.post(EXCHANGE, json={"outbox": [entry], "showing": entry["assignment"]})
        assert reply.json()["refused"] == [entry["key"]]
        assert entry["assignment"] not in reply.text
        # An outbox left in this browser by someone else waits for them.
        assert http.post(EXCHANGE, json={}, headers={"X-Pairjury-Who": "them"}).status_code == 401
    assert "owner" not in set(server.study.labels()["annotator"])


def test_writes_and_websockets_from_another_origin_are_refused(server):
    http, _ = client(server, "annotator")
    for origin, status in ((server.url, 200), ("http://127.0.0.1:1", 403), ("null", 403)):
        assert http.post(EXCHANGE, json={}, headers={"Origin": origin}).status_code == status
    stream = f"ws://127.0.0.1:{server.port}/_stcore/stream"
    with pytest.raises(InvalidStatus, match="403"):
        connect(stream, origin="http://127.0.0.1:1", proxy=None)


def test_a_large_body_is_refused_unread(server):
    with socket.create_connection(("127.0.0.1", server.port)) as raw:
        raw.sendall(b"POST /api/exchange HTTP/1.1\r\nHost: x\r\nContent-Length: 99999999\r\n\r\n")
        assert b" 413 " in raw.recv(100)


def test_a_flood_is_refused_and_costs_those_signed_in_nothing(study, monkeypatch):
    monkeypatch.setattr("annotate.web.limits.time", SimpleNamespace(monotonic=lambda: 0))
    sessions, person = Sessions(study), Person(study, "p")
    sessions.member(cookie := {sessions.cookie: person.token})
    guard = Guard(PlainTextResponse("ok"), sessions)
    guard._by_address = RateLimit(per_second=1, burst=3)

    def status(cookies):
        http = httpx.AsyncClient(transport=httpx.ASGITransport(guard), cookies=cookies)
        with ThreadPoolExecutor() as pool:  # Playwright has this thread's event loop
            return pool.submit(asyncio.run, http.get("http://app/")).result().status_code

    assert [status({sessions.cookie: str(n)}) for n in range(5)] == [200, 200, 200, 429, 429]
    assert status(cookie) == 200


def test_a_busy_port_is_named(server, cli):
    error = cli("serve", "--study", server.study.folder, "--port", server.port, code=1).err
    assert f"port {server.port}" in error
    assert "--port" in error
