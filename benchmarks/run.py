"""Run every speed benchmark, or those named, each in a process of its own. docs/performance.md explains them.

python benchmarks/run.py [NAME]...
"""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = [
    "simulation",
    "release",
    "scale",
    "precision",
    "extraction",
    "eoh",
    "edges",
    "many_photos",
    "many_sketches",
    "long_inputs",
    "features",
    "video",
    "searches",
    "canvas",
    "game",
]

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n== {name}", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
