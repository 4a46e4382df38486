"""Apply the screening while people label, whether or not a lead is looking."""

import hashlib
import subprocess
import sys
import threading
import time
from contextlib import suppress

from annotate.errors import PairjuryError
from annotate.study.storage.database import run
from annotate.study.study import Study

EVERY_SECONDS = 60


def unreviewed(study: Study) -> str | None:
    """A name for the study's present state, unless `review` has seen it or has nothing to see."""
    version = study.version()
    with study.database.read() as db:
        reviewed, begun, *access = run(
            db,
            """SELECT reviewed, EXISTS (SELECT 1 FROM label) OR EXISTS (SELECT 1 FROM skip)
                      OR EXISTS (SELECT 1 FROM decision WHERE kind = 'ruling'),
                      (SELECT count(DISTINCT person_id) FROM link WHERE NOT revoked),
                      (SELECT count(*) FROM crowd WHERE NOT revoked) FROM identity""",
        ).one()
    state = hashlib.sha256(repr((version, access)).encode()).hexdigest()
    return state if begun and state != reviewed else None


def keep_up(study: Study, every: float = EVERY_SECONDS) -> None:
    # In a process of its own, the statistics cost the annotators' server neither memory nor turns
    # at the interpreter. -P keeps a user's analysis.py out of it.
    command = [sys.executable, "-P", "-m", "annotate.study.labelling.review", str(study.folder)]

    def loop() -> None:
        while True:
            time.sleep(every)
            with suppress(PairjuryError, OSError):
                if unreviewed(study):
                    subprocess.run(command, check=False)

    threading.Thread(target=loop, daemon=True).start()
