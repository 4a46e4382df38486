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
    "ruff check",
    "ruff format --check",
    "mypy",
    "lint-imports",
    "pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile",
]

if not any(TOOLS.glob("pip*")):
    venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
for step in STEPS:
    print(f"== {step}", flush=True)
    tool, *arguments = step.split()
    if code := subprocess.call([TOOLS / tool, *arguments], cwd=ROOT):
        sys.exit(code)
