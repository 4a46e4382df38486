"""Every figure that has a speed target, in one run: python -m benchmarks. Linux only."""

import argparse
import subprocess
import sys

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--potato", help="the `potato` program, to run beside pairjury")
parser.add_argument("--label-studio", help="the `label-studio` program, likewise")
peers = parser.parse_args()

for title, *command in (
    ("Labelling", "benchmarks.labelling", peers.potato),
    ("Ready-made pairs, in and out", "benchmarks.files", peers.label_studio),
    ("The statistics alone", "benchmarks.statistics_speed"),
    ("Each feature, by interface and size", "benchmarks.sizes"),
):
    print(f"\n## {title}\n", flush=True)
    subprocess.run([sys.executable, "-m", *filter(None, command)], check=True)
