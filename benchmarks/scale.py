"""How time and memory grow: the paper-scale collection against ten jittered copies of it."""

from functools import partial

import numpy as np
from timing import data, peak_gigabytes, seconds

import sksim
from sksim.data.storage.cache import empty_cache


def jittered(signatures, copies):
    points, rng = np.tile(signatures.points, (copies, 1)), np.random.default_rng(0)
    for copy in np.split(points, copies)[1:]:
        copy += 3 * rng.standard_normal(copy.shape, np.float32)
    offsets = np.cumsum(np.r_[0, np.tile(np.diff(signatures.offsets), copies)])
    return sksim.Signatures(points, np.tile(signatures.weights, copies), offsets)


if __name__ == "__main__":
    large = sksim.Signatures.load(data("paper-scale/signatures.nc"))
    for copies in (1, 10):
        simulate = partial(sksim.simulate, signatures := jittered(large, copies))
        with empty_cache():
            setting_up = seconds(partial(simulate, n_targets=1, n_variations=1))
            each = seconds(partial(simulate, n_targets=4)) / 4
        print(
            f"{signatures}: set-up {setting_up:.1f} s, {each:.2f} s a target, peak memory {peak_gigabytes():.2f} GB"
        )
