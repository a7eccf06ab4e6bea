"""This checkout against the last release: the first run, and the cubes. Then the cube with AVX2 alone."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import data, seconds

import sksim

RELEASE = "2771350"
CHECKOUT = Path(__file__).parents[1].resolve()
# It runs under either version, after a call that compiles, and prints the seconds.
CUBE = """
import sys, time, sksim
signatures, options = sksim.Signatures.load(sys.argv[1]), eval(sys.argv[2])
sksim.simulate(signatures, **options | {"n_targets": 1, "n_variations": 1, "sigmas": [1], "n_circles": [1]})
start = time.perf_counter()
sksim.simulate(signatures, **options)
print(time.perf_counter() - start)
"""
SAVE = "import sys, sksim; sksim.extract_signatures(sksim.open_collection(sys.argv[1])).save(sys.argv[2])"
# The release cannot read today's files, so it stores the same signatures itself.
CONVERT = """
import sys, numpy, sksim
sksim.Signatures(**numpy.load(sys.argv[1])).save(sys.argv[2])
"""


def python(code, program, *arguments, **environment):
    """What a program prints, with the sksim in that folder and an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | environment | {"PYTHONPATH": str(code), "SKSIM_CACHE": cache}
        command = [sys.executable, "-c", program, *map(str, arguments)]
        return subprocess.run(command, cwd=code, env=environment, check=True, capture_output=True).stdout


def first_run(code):
    """The seconds of `make study` with nothing cached or compiled."""
    with tempfile.TemporaryDirectory() as empty:
        program = "from sksim.cli import main; main()"
        return seconds(
            lambda: python(code, program, "run", "--out", Path(empty, "out"), NUMBA_CACHE_DIR=empty)
        )


def cube(code, signatures, options, **environment):
    return float(python(code, CUBE, signatures, options, **environment))


def report(name, then, now):
    print(f"{name}: {now:.1f} s, the release {then:.1f} s: {then / now:.2f}× as fast", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.check_output(["git", "archive", RELEASE, "sksim", "notebooks"], cwd=CHECKOUT)
        subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
        report("the first run", first_run(release), first_run(CHECKOUT))

        small, large, arrays = (Path(release, name) for name in ("small.nc", "large.nc", "large.npz"))
        python(release, SAVE, data("flickr15k/images"), small)
        scale = sksim.Signatures.load(data("paper-scale/signatures.nc"))
        np.savez(arrays, points=scale.points, weights=scale.weights, offsets=scale.offsets)
        python(release, CONVERT, arrays, large)
        for name, signatures, options in [
            ("the default cube, 335,944 images", large, {"n_targets": 20}),
            ("calibrated, 14,660 photos", small, {"rankers": ["calibrated"], "n_targets": 60}),
            ("bayes, 14,660 photos", small, {"rankers": ["bayes"], "n_targets": 10}),
        ]:
            runs = [[cube(code, signatures, options) for code in (release, CHECKOUT)] for _ in range(3)]
            report(name, *map(statistics.median, zip(*runs, strict=True)))

        haswell = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
        here, narrow = (cube(CHECKOUT, large, {"n_targets": 10}, **target) for target in ({}, haswell))
        print(f"the default cube, compiled for Haswell: {narrow / here:.2f} times as long")
