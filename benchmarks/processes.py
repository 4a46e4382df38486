"""Commands and Python calls, each in a new process, in the study's folder."""

import subprocess
import sys
import time
from collections.abc import Iterator

from annotate import Study
from benchmarks.studies import FILES, Cost

COMMANDS = [
    "--help",
    "import FILES",
    "sample --pairs {pairs} --by topic",
    "status",
    "plan",
    "agreement",
    "agreement ../labels.csv",
    "audit",
    "audit --html audit.html",
    "export consensus -o consensus.csv",
    "export joined -o joined.parquet",
    "backup",
    "judge --dry-run",
    "judge --prompts 50",
]
CALLS = [
    "study.import_files(*FILES)",
    "study.sample({pairs}, 'topic')",
    "study.status()",
    "study.agreement()",
    "study.audit()",
    "study.report().html()",
    "study.export('joined', 'joined.parquet')",
    "study.judge(dry_run=True)",
    "analysis.agreement(labels)",
    "analysis.audit(judgments, labels, responses, models)",
]
# The kernel's own figure for a child starts from its parent's, so each reports its own.
_PEAK = """
import atexit, sys
atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]))
"""
_COMMAND = "from annotate.cli import main; main()"
_CALL = """
import time, analysis, pandas
from annotate import Study
FILES, study = {files!r}, Study.open()
if {call!r}.startswith('analysis'):
    responses, labels, judgments, models = map(pandas.read_csv, FILES)
began = time.perf_counter()
{call}
print(time.perf_counter() - began)
"""


def _printed(study: Study, code: str, *arguments: str) -> list[str]:
    command = [sys.executable, "-c", _PEAK + code, *arguments]
    done = subprocess.run(command, cwd=study.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def commands(study: Study, scale: int) -> Iterator[tuple[str, Cost]]:
    """Timed whole, with their start."""
    for command in COMMANDS:
        typed = command.format(pairs=400 * scale).replace("FILES", " ".join(FILES)).split()
        began = time.perf_counter()
        *_, peak = _printed(study, _COMMAND, *typed)
        yield f"`{command.format(pairs='N')}`", Cost(time.perf_counter() - began, int(peak) / 1024)


def calls(study: Study, scale: int) -> Iterator[tuple[str, Cost]]:
    """Timed alone, once pandas is loaded and the study is open."""
    for call in CALLS:
        code = _CALL.format(files=FILES, call=call.format(pairs=400 * scale))
        seconds, peak = _printed(study, code)
        yield f"`{call.format(pairs='N')}`", Cost(float(seconds), int(peak) / 1024)
