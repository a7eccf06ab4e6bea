"""Run every benchmark, each in a process of its own. docs/performance.md explains them.

python benchmarks/run.py DATA
"""

import subprocess
import sys
from pathlib import Path

from sksim.data.cache import cache_folder

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    data, large = Path(sys.argv[1]), cache_folder() / "paper-scale.nc"
    for script, *arguments in [
        ("large_collection", data, large),
        ("simulation", large),
        ("scale", large, "1"),
        ("scale", large, "10"),
        ("extraction", data),
        ("edges", data),
        ("canvas", data, large),
        ("startup", data),
    ]:
        print(f"\n== {script}", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{script}.py"), *arguments], check=True)
