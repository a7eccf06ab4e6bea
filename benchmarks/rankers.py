"""Other cubes than the default one against release 0.1.0, and the default one on a processor with AVX2 alone."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import data

import sksim

RELEASE = "f33a223"
# It runs under either version, after a call that compiles. It prints the seconds and the sum of the scores.
TIMED = """
import sys, time, sksim
signatures, options = sksim.Signatures.load(sys.argv[1]), eval(sys.argv[2], {"inf": float("inf")})
sksim.simulate(signatures, **options | {"n_targets": 1, "n_variations": 1, "sigmas": [1], "n_circles": [1]})
start = time.perf_counter()
cube = sksim.simulate(signatures, **options)
print(time.perf_counter() - start, float(cube.target_score.sum()))
"""


def timed(code, signatures, options, **environment):
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | environment | {"PYTHONPATH": str(code), "SKSIM_CACHE": cache}
        command = [sys.executable, "-c", TIMED, signatures, repr(options)]
        done = subprocess.run(command, cwd=code, env=environment, check=True, capture_output=True)
    return map(float, done.stdout.split())


if __name__ == "__main__":
    checkout, large = Path(__file__).parents[1].resolve(), data("paper-scale/signatures.nc")
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.check_output(["git", "archive", RELEASE, "sksim"], cwd=checkout)
        subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
        small = Path(release, "flickr15k.nc")
        sksim.extract_signatures(sksim.open_collection(data("flickr15k/images"))).save(small)
        for name, signatures, options in [
            ("bayes, 14,660 photos", small, {"rankers": ["bayes"], "n_targets": 2, "n_variations": 25}),
            ("calibrated", large, {"rankers": ["calibrated"], "n_targets": 6}),
            ("θ = ∞", large, {"theta": float("inf"), "n_targets": 6}),
        ]:
            (then, old_sum), (now, new_sum) = (
                timed(code, signatures, options) for code in (release, checkout)
            )
            print(
                f"{name}: {now:.2f} s, 0.1.0 {then:.1f} s: {then / now:.1f}× faster; "
                f"the scores' sums differ by {abs(new_sum - old_sum):.1g}",
                flush=True,
            )
    haswell = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
    (here, _), (narrow, _) = (timed(checkout, large, {"n_targets": 10}, **target) for target in ({}, haswell))
    print(f"the default cube, compiled for Haswell: {narrow / here:.2f} times as long")
