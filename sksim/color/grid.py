"""The paper's experimental settings, and the limits on an experiment's size."""

from ..data.errors import InputError

SIGMAS = (1.0, 2.0, 4.0, 8.0, 16.0)
N_CIRCLES = (1, 2, 3, 4)
THETA = 40.0
N_TARGETS, N_VARIATIONS = 500, 50


def check_size(cells: int, n_targets: int, n_variations: int, top_k: int) -> None:
    """Refuse an experiment that would not fit in memory."""
    for what, size, limit in [
        ("cells × targets", cells * n_targets, 20_000_000),
        ("cells × variations", cells * n_variations, 5_000_000),
        ("top_k", top_k, 1_000_000),
    ]:
        if size > limit:
            raise InputError(f"The cube is too large: {what} is {size:,}, and the limit is {limit:,}.")
