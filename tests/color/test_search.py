import color_reference as reference
import numpy as np
import pytest

import sksim
from sksim.color._engine import scores
from sksim.color.rankers import Ranker, bayes
from sksim.color.space import to_circles, to_points


@pytest.fixture(scope="module")
def signatures():
    return reference.random_signatures(1500, copies=20)


def grey_dots(*xs):
    """One image for each x, with a single grey tuple there."""
    return sksim.Signatures([[x, 120, 50, 0, 0] for x in xs], np.ones(len(xs)), np.arange(len(xs) + 1))


@pytest.mark.parametrize("block", [200, scores.BLOCK])
@pytest.mark.parametrize("theta", [5, 40, 133.3, np.inf])
@pytest.mark.parametrize("ranker", ["minmax", "idf"])
def test_scores_equal_brute_force(signatures, ranker, theta, block, monkeypatch):
    monkeypatch.setattr(scores, "BLOCK", block)
    monkeypatch.setattr(scores, "_FOR_A_THREAD", block)
    rng = np.random.default_rng(0)
    for k in [1, 2, 4, 10]:
        circles = (rng.choice(signatures.points, k) + rng.normal(0, 2 * k, (k, 5))).astype("f4")
        expected = reference.scores(signatures, circles, getattr(reference, ranker), 8, theta)
        found = sksim.score_images(signatures, circles, ranker=ranker, sigma=8, theta=theta)
        np.testing.assert_allclose(found, np.nan_to_num(expected, neginf=0), rtol=1e-5, atol=2e-5)


def test_scores_worked_out_by_hand():
    dots, circle = grey_dots(110, 125, 140, 141), [[100, 120, 50, 0, 0]]
    assert sksim.score_images(dots, circle, ranker="minmax") == pytest.approx([1, 0.5, 0, 0])
    rarity = np.log(4 / 3)
    assert sksim.score_images(dots, circle, ranker="idf", sigma=10) == pytest.approx(
        [15 + rarity, 9.75 + rarity, rarity, 0]
    )


def test_a_match_at_exactly_theta_that_is_the_nearest_gives_one():
    assert list(sksim.score_images(grey_dots(140, 300), [[100, 120, 50, 0, 0]], ranker="minmax")) == [1, 0]


def test_retrieval_goes_by_matches_and_not_by_the_sign_of_the_score():
    def negative(distance, circle):
        return -distance

    found = sksim.search_color(grey_dots(10, 170, 160), [(0.5, 0.5, "#777777")], ranker=negative)
    assert list(found.name) == ["2", "1"]
    assert found.score.iloc[1] == pytest.approx(-10, abs=0.01)
    assert sksim.search_color(grey_dots(10), [(1, 1, "red")], ranker="idf").empty


@pytest.mark.parametrize("top_k", [1, 3, 20, 5000])
def test_search_lists_the_best_in_order(signatures, top_k):
    circles = [(0.5, 0.2, "#8a7b85"), (0.4, 0.9, "Gray")]
    expected = reference.scores(signatures, to_points(circles), reference.idf, 16, 40)
    order = np.argsort(-expected, kind="stable")[: min(top_k, np.isfinite(expected).sum())]
    found = sksim.search_color(signatures, circles, top_k=top_k, ranker="idf")
    np.testing.assert_allclose(found.score, expected[order], atol=1e-5)
    assert list(found.name[:20]) == [str(i) for i in order[:20]]


def test_the_circles_shares_add_up_to_the_score(signatures):
    circles = np.vstack([signatures[7].points[:1] + 3, [0, 0, 0, 120, 120]])
    match = sksim.explain_match(signatures, circles, 7, ranker="idf")
    assert match.matched.tolist() == [True, False]
    assert (match["tuple"][0], match.distance[0]) == (0, pytest.approx(45**0.5, abs=1e-3))
    assert match.adds.sum() == pytest.approx(sksim.score_images(signatures, circles, ranker="idf")[7])


@pytest.mark.parametrize(
    ("ranker", "nearest", "distance"),
    [
        ("idf", 0, (5 * 8**2) ** 0.5),
        ("idf_l1", 1, 20 / 5**0.5),
        ("idf_weighted", 1, 20),
        (Ranker(bayes, scale=(0.5, 1, 1, 1, 1)), 1, 10),
    ],
)
def test_a_match_is_explained_by_the_rankers_own_distances(ranker, nearest, distance):
    a_little_on_each_axis, more_on_one = [108, 128, 58, 8, 8], [120, 120, 50, 0, 0]
    image = sksim.Signatures([a_little_on_each_axis, more_on_one], [0.1, 0.9], [0, 2])
    match = sksim.explain_match(image, [[100, 120, 50, 0, 0]], 0, ranker=ranker)
    assert (match["tuple"][0], match.distance[0]) == (nearest, pytest.approx(distance))


def test_colours_and_positions():
    np.testing.assert_allclose(to_points([(0.25, 1, "red")]), [[80, 240, 53.24, 80.09, 67.20]], atol=0.01)
    assert to_circles(to_points([(0.25, 1, "#3A7BD5")])) == [(0.25, 1, "#3a7bd5")]


@pytest.mark.parametrize(
    ("circles", "options", "message"),
    [
        ([], {}, "empty"),
        ([(160, 120, "red")], {}, "fractions"),
        ([(0.5, float("nan"), "red")], {}, "fractions"),
        ([(0.5, 0.5, "rde")], {}, "Unknown colour"),
        ([(0.5, 0.5)], {}, "A circle is"),
        ([(0.5, 0.5, "red")], {"ranker": "minmx"}, "Did you mean 'minmax'"),
        ([(0.5, 0.5, "red")], {"sigma": 0}, "sigma"),
        ([(0.5, 0.5, "red")], {"top_k": 0}, "top_k"),
        ([(0.5, 0.5, "red")], {"ranker": lambda distance, circle: distance}, "must not rise"),
        ([(0.5, 0.5, "red")], {"ranker": lambda distance, circle: circle.rarity}, "cannot compile"),
        ([(0.5, 0.5, "red")], {"ranker": Ranker(lambda circles, signatures: [1])}, "must give 2 scores"),
    ],
)
def test_bad_input_is_named(circles, options, message):
    with pytest.raises(sksim.InputError, match=message):
        sksim.search_color(grey_dots(1, 2), circles, **options)
