import numpy as np
import pytest
from scipy import sparse

from sksim.edges.matching.diffusion import smooth
from sksim.edges.matching.neighbours import nearest_photos
from sksim.edges.vectors import unit


def clustered(n):
    """Two views of n photos in 40 loose clusters."""
    rng = np.random.default_rng(0)
    photos = unit(rng.normal(size=(40, 24))[rng.integers(40, size=n)] + 0.5 * rng.normal(size=(n, 24)))
    return [photos, unit(photos + 0.2 * rng.normal(size=photos.shape))]


@pytest.mark.parametrize("n", [1, 2, 9, 700])
def test_a_small_collection_gets_the_exact_neighbours(n):
    views = clustered(n)
    similarity = np.maximum(*(view @ views[0].T for view in views))
    np.fill_diagonal(similarity, -np.inf)
    found = nearest_photos(views)
    k = int((n / 2) ** 0.5)
    assert np.array_equal(found["nearest"], np.argsort(-similarity, axis=1)[:, :k])
    np.testing.assert_allclose(found["similarity"], -np.sort(-similarity, axis=1)[:, :k], atol=1e-6)


def test_a_large_one_gets_nearly_all_of_them_and_the_same_on_any_cores(monkeypatch):
    views = clustered(8000)
    exact, found = nearest_photos(views), nearest_photos(views, candidates=1500)
    assert (exact["nearest"][:, :, None] == found["nearest"][:, None]).any(axis=2).mean() > 0.95
    monkeypatch.setenv("SKSIM_THREADS", "1")
    assert np.array_equal(nearest_photos(views, candidates=1500)["nearest"], found["nearest"])


def test_copies_of_one_photo_are_each_others_neighbours():
    found = nearest_photos([unit(np.ones((2000, 4)))], candidates=500)
    np.testing.assert_allclose(found["similarity"], 1, atol=1e-6)
    assert (found["nearest"] != np.arange(2000)[:, None]).all()


def test_smoothing_is_a_walk_with_restarts_and_leaves_a_lone_photo_alone():
    pair_and_one = sparse.csr_array([[0, 0.3, 0], [0.3, 0, 0], [0, 0, 0]])
    # x = 0.1 + 0.9 y and y = 0.9 x, less what ten steps leave of the first difference
    x = 0.1 / 0.19 + 0.9**10 * (1 - 0.1 / 0.19)
    np.testing.assert_allclose(smooth(pair_and_one, np.array([[1.0, 0, 7]])), [[x, 1 - x, 7]])
