"""Every figure that has a speed target, in one run of about a quarter of an hour.

    python -m benchmarks [POTATO]

POTATO is the `potato` program of an environment that has potato-annotation. Linux only.
"""

import subprocess
import sys

PARTS = {
    "Labelling, beside Potato": ["labelling", *sys.argv[1:]],
    "Each feature, by interface and size": ["sizes"],
    "Ready-made pairs, in and out": ["files"],
    "The statistics alone": ["statistics_speed"],
}

for title, (module, *arguments) in PARTS.items():
    print(f"\n## {title}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *arguments], check=True)
