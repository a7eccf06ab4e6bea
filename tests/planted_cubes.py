"""Made-up cubes whose truth is known."""

from itertools import product

import color_reference as reference
import numpy as np

from sksim.color.simulation import build_cube
from sksim.color.strategies import STRATEGIES

GRID = {
    "strategy": list(STRATEGIES),
    "sigma": [1.0, 2.0, 4.0, 8.0, 16.0],
    "n_circles": [1, 2, 3, 4],
    "ranker": ["minmax", "idf"],
}


def as_in_the_paper(strategy, sigma, k, ranker):
    score = {1: 0.7, 2: 0.6, 4: 0.4, 8: 0.25, 16: 0.1}[sigma] + 0.05 * (k - 1)
    score += 0.1 * (k > 1 and sigma == 8) + 0.02 * (k > 1 and ranker == "idf")
    score += {"Center": 0.04, "Dominant": -0.04, "CenSat": 0.06 * (sigma == 16)}.get(strategy, 0)
    return score + (strategy == "Saturated") * (sigma >= 8) * (0.03 - 0.02 * (k - 1))


def cube_of(truth, noise=0.01, **labels):
    rng, grid = np.random.default_rng(0), GRID | labels
    shape = tuple(map(len, grid.values()))
    means = np.reshape([truth(*cell) for cell in product(*grid.values())], shape)
    difficulty = rng.uniform(0, 0.1, 80)  # far above the effects, so that only paired tests find them
    scores = means[..., None] + difficulty + rng.normal(0, noise, (*shape[:3], 1, 80))
    scores[:, :, 1:] += rng.normal(0, noise, scores[:, :, 1:].shape)
    parameters = {"top_k": 1000, "seed": 0, "n_images": 80, "error": "gaussian"}
    measures = np.stack([scores] * 5, axis=-1)
    signatures = reference.random_signatures(80)
    cube = build_cube(
        "scores", measures, grid, signatures, signatures.target_coords(np.arange(80)), parameters
    )
    return cube.assign(n_targets=("strategy", [80] * shape[0]))
