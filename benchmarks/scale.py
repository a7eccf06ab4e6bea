"""How time and memory grow: the paper-scale collection against jittered copies of it.

python benchmarks/scale.py SIGNATURES.nc COPIES
"""

import sys

import numpy as np
from timing import peak_gigabytes, seconds

import sksim
from sksim.data.cache import empty_cache


def jittered(signatures, copies):
    points, rng = np.tile(signatures.points, (copies, 1)), np.random.default_rng(0)
    for copy in np.split(points, copies)[1:]:
        copy += 3 * rng.standard_normal(copy.shape, np.float32)
    offsets = np.cumsum(np.r_[0, np.tile(np.diff(signatures.offsets), copies)])
    return sksim.Signatures(points, np.tile(signatures.weights, copies), offsets)


if __name__ == "__main__":
    signatures = jittered(sksim.Signatures.load(sys.argv[1]), int(sys.argv[2]))
    with empty_cache():
        setting_up = seconds(lambda: sksim.simulate(signatures, n_targets=1, n_variations=1))
        each = seconds(lambda: sksim.simulate(signatures, n_targets=12)) / 12
    print(
        f"{signatures}: set-up {setting_up:.1f} s, {each:.2f} s a target, peak memory {peak_gigabytes():.2f} GB"
    )
