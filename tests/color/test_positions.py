import color_reference as reference
import numpy as np
import pytest

import sksim
from sksim.color.experiment import standings
from sksim.color.rankers import Ranker, as_ranker


def as_printed(distance, circle):
    return -(distance**2) / circle.sigma**2 + circle.idf


def in_steps(distance, circle):
    return 2.0 if distance < 25 else 1.0


SCALE = (0.5, 0.5, 1.0, 2.0, 2.0)
CASES = {
    "minmax": (as_ranker("minmax"), reference.minmax),
    "idf": (as_ranker("idf"), reference.idf),
    "negative": (
        Ranker(as_printed),
        lambda d, sigma, n, images, **_: -(d**2) / sigma**2 + np.log(images / n),
    ),
    "flat": (Ranker(in_steps), lambda d, **_: np.where(d < 25, 2.0, 1.0)),
    "scaled": (Ranker(as_ranker("idf").function, "scaled", SCALE), reference.idf),
}


@pytest.mark.parametrize(("theta", "cap"), [(40.0, 100), (17.3, 5), (np.inf, 100), (90.0, 10_000)])
@pytest.mark.parametrize("names", [["minmax", "idf", "scaled"], ["negative"], ["flat"]])
def test_positions_equal_brute_force(names, theta, cap):
    signatures = reference.random_signatures(700, copies=40)
    rng = np.random.default_rng(1)
    sigmas = np.repeat([1.0, 2, 4, 8, 16], 7)
    exact = total = 0
    for target in [3, 300, 699]:
        points = signatures[target].points
        circles = (points + sigmas[:, None, None] * rng.normal(size=(len(sigmas), *points.shape))).astype(
            "f4"
        )
        sketches = list({tuple(rng.permutation(len(points))[:k].tolist()) for k in [1, 1, 2, 3, 4, 10]})
        rankers = [CASES[name][0] for name in names]
        better, tied = standings(signatures, target, circles, sigmas, sketches, rankers, theta=theta, cap=cap)
        for r, s, v in np.ndindex(better.shape):
            sketch = circles[v, list(sketches[s])]
            scores = reference.scores(
                signatures, sketch, CASES[names[r]][1], sigmas[v], theta, rankers[r].scale
            )
            own, found = scores[target], (better[r, s, v], tied[r, s, v])
            if own == -np.inf:
                assert found == (cap, 1)
                continue
            rounding = 1e-6 * max(abs(own), 1)
            assert min((scores > own + rounding).sum(), cap) <= found[0] <= (scores > own - rounding).sum()
            above = (scores > own).sum()
            exact += found == ((above, (scores == own).sum()) if above < cap else (cap, 1))
            total += 1
    assert exact >= 0.995 * total > 0


@pytest.mark.parametrize(("off", "better"), [(1, 0), (30, 2), (28.4, 2), (28.3, 0)])
def test_a_rival_that_matches_one_circle_counts_at_a_small_sigma(off, better):
    """At σ = 4, two circles this far off add 2 (1600 − off²) / 16 and two IDFs, and one exact circle 100 and one.

    At 28.3, the target wins only by its second IDF, ln(3 / 2).
    """
    circles = np.array([[[50, 50, 50, 0, 0], [250, 200, 50, 0, 0]]], "f4")
    images = [circles[0] + [off, 0, 0, 0, 0], circles[0, :1], circles[0, 1:]]
    signatures = sksim.Signatures(np.vstack(images), np.ones(4), [0, 2, 3, 4])
    found = standings(signatures, 0, circles, np.array([4.0]), [(0, 1)], [as_ranker("idf")], theta=40, cap=9)
    assert found.better.item() == better
