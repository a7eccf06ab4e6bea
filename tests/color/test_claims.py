"""Verdicts and advice on made-up cubes whose truth is known."""

import color_reference as reference
import numpy as np
import pytest

import sksim
from sksim.color.cube import build_cube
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


def cube_of(truth, noise=0.01):
    rng = np.random.default_rng(0)
    shape = tuple(map(len, GRID.values()))
    means = np.reshape(
        [truth(*(axis[i] for axis, i in zip(GRID.values(), at, strict=True))) for at in np.ndindex(shape)],
        shape,
    )
    difficulty = rng.uniform(0, 0.1, 80)  # far above the effects, so that only paired tests find them
    scores = means[..., None] + difficulty + rng.normal(0, noise, (*shape[:3], 1, 80))
    scores[:, :, 1:] += rng.normal(0, noise, scores[:, :, 1:].shape)
    parameters = {"top_k": 1000, "seed": 0, "n_images": 80}
    return build_cube(
        np.stack([scores] * 6), GRID, reference.random_signatures(80), np.arange(80), parameters
    )


def verdicts(cube):
    return sksim.judge_claims(cube).verdicts.verdict.to_dict()


def test_all_claims_hold_in_the_papers_world():
    assert verdicts(cube_of(as_in_the_paper)) == dict.fromkeys(range(1, 10), "holds")


@pytest.mark.parametrize(
    ("claim", "change"),
    [
        (1, lambda a, sigma, k, r: 0.12 * (a == "Border" and sigma == 2)),
        (2, lambda a, sigma, k, r: 0.01 * (r == "minmax" and k == 1)),
        (3, lambda a, sigma, k, r: 0.06 * (a == "BorSat" and sigma == 4)),
        (4, lambda a, sigma, k, r: 0.09 * (a == "BorSat" and sigma == 16)),
        (5, lambda a, sigma, k, r: 0.04 * (a == "Cen&Sat" and r == "minmax" and k == 2)),
        (6, lambda a, sigma, k, r: 0.06 * (a == "Dominant" and sigma == 8 and k == 2)),
        (7, lambda a, sigma, k, r: 0.15 * (sigma == 4)),
        (8, lambda a, sigma, k, r: -0.08 * (a == "Border" and k == 4)),
        (9, lambda a, sigma, k, r: 0.05 * (a == "Saturated" and k == 4)),
    ],
)
def test_one_contrast_shown_false_breaks_its_claim(claim, change):
    found = verdicts(cube_of(lambda *cell: as_in_the_paper(*cell) + change(*cell)))
    assert found[claim] == "does not hold"


def test_without_effects_the_claims_are_unclear():
    found = verdicts(cube_of(lambda *cell: 0.5))
    assert [claim for claim, verdict in found.items() if verdict != "unclear"] == [2, 7]


def test_a_claim_whose_cells_are_missing_is_not_tested():
    found = verdicts(cube_of(as_in_the_paper).sel(n_circles=[1]))
    assert [claim for claim, verdict in found.items() if verdict == "not tested"] == [5, 6, 7, 8, 9]


def test_the_guide_follows_the_cube():
    assert list(sksim.drawing_guide(cube_of(as_in_the_paper), sigma=8)) == [
        "Draw 4 circles or more.",
        "With 4 circles, draw any colours in the middle.",
        "With 1 circle, draw any colours in the middle.",
        "Rank with idf.",
    ]
    flat = " ".join(sksim.drawing_guide(cube_of(lambda *cell: 0.5)))
    assert "what you remember best" in flat
    assert "will do" in flat
