"""Install pairjury with its development tools into .venv, and run every check and test."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
STEPS = [
    "python -m pip install --quiet --editable .[dev,mixed]",
    "python -m compileall -q analysis annotate judging",  # for the many processes that tests start
    "ruff check",
    "ruff format --check",
    "mypy",
    "lint-imports",
    "pytest --numprocesses=3 --dist=loadfile",
]

# The tests' tables are small, and their processes share few cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
if not any(TOOLS.glob("pip*")):
    venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
for step in STEPS:
    print(f"== {step}", flush=True)
    tool, *arguments = step.split()
    if code := subprocess.call([TOOLS / tool, *arguments], cwd=ROOT):
        sys.exit(code)
