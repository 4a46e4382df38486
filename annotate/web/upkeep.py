"""Apply the screening while people label, whether or not a lead is looking."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from annotate.model.errors import PairjuryError
from annotate.study import Study

EVERY_SECONDS = 60


@contextmanager
def keeping_up(study: Study, every: float = EVERY_SECONDS) -> Iterator[None]:
    # In a process of its own, the statistics cost the annotators' server neither memory nor turns
    # at the interpreter. -P keeps a user's analysis.py out of it.
    command, ended = [sys.executable, "-P", "-m", __name__, str(study.folder)], threading.Event()

    def loop() -> None:
        while not ended.wait(every):
            with suppress(PairjuryError, OSError):
                if study.needs_review():
                    subprocess.run(command, check=False)

    threading.Thread(target=loop, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


if __name__ == "__main__":
    try:
        Study.open(sys.argv[1]).review()
    except PairjuryError as error:
        sys.exit(f"Screening was not applied: {error}")
