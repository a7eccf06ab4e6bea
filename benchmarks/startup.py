"""Small jobs, as whole processes with warm caches.

python benchmarks/startup.py DATA
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

from timing import median_seconds

if __name__ == "__main__":
    sksim, flickr = Path(sys.executable).with_name("sksim"), Path(sys.argv[1]) / "flickr15k"
    commands = {
        "import sksim": [sys.executable, "-c", "import sksim"],
        "sksim --help": [sksim, "--help"],
        "sksim search --circle": [sksim, "search", flickr / "images", "--circle", "0.5,0.2,#3a7bd5"],
        "sksim search SKETCH": [sksim, "search", flickr / "images", flickr / "sketches/1/1.png"],
    }
    for name, command in commands.items():
        run = partial(subprocess.run, command, check=True, capture_output=True)
        run()
        print(f"{name}: {median_seconds(run, 5):.2f} s")
