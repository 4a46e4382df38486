"""Small runs of what benchmarks/faults.py does at full size, and faults seen from the card."""

import sys

import pytest
from playwright.sync_api import expect

from tests.simulated_team import under_faults
from tests.support import Card, fill


def on_postgres(study):
    return study.store.engine.name == "postgresql"


def test_kills_and_a_database_restart_lose_and_double_nothing(any_study, serve, request):
    fill(any_study, 25)
    postgres = request.getfixturevalue("postgres") if on_postgres(any_study) else None
    servers = [serve(any_study) for _ in range(2 if postgres else 1)]
    team = under_faults(any_study, servers, postgres, people=12, kills=2, labels=225)
    assert None in team.all("statuses")


@pytest.mark.skipif(sys.platform != "linux", reason="fills the disk through Linux's prlimit")
def test_a_full_disk_or_a_lost_database_shows_and_the_labels_follow(
    any_study, serve, visit, request
):
    import resource

    server = serve(fill(any_study))
    card = Card(visit(server.invite("p")))
    card.label()
    card.saved()
    unlimited = resource.RLIM_INFINITY
    if on_postgres(any_study):
        postgres = request.getfixturevalue("postgres")
        postgres.crash()
    else:  # no file of the server's may grow past what its log needs
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (20_000, unlimited))
    try:
        card.label()
        card.label()
        expect(card.page.get_by_text("2 not saved yet")).to_be_visible()
    finally:
        if on_postgres(any_study):
            postgres.start()
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    card.saved()
    assert len(any_study.results().history) == 3
    assert "Cannot use" in server.log.read_text()
