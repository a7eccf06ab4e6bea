"""Time-ordered sketches, against trying every chain of keyframes."""

import color_reference as reference
import numpy as np
import pytest

import sksim
from sksim.color.sequences.search import Timeline
from sksim.color.space import to_circles, to_points
from sksim.data.moments import by_moment


def videos(seed, n=40):
    """Three videos and some photos, shuffled, with gaps and repeated times."""
    rng, plain = np.random.default_rng(seed), reference.random_signatures(n, seed)
    names = rng.choice(["a", "b", "c", ""], n)
    times = np.where(names == "", np.nan, rng.integers(0, 30, n) / 2)
    return sksim.Signatures(plain.points, plain.weights, plain.offsets, videos=names, times=times)


def chains(signatures, start, length, window):
    yield [start]
    for later in range(len(signatures)) if length > 1 else []:
        gap = signatures.times[later] - signatures.times[start]
        if signatures.videos[later] == signatures.videos[start] and 0 < gap <= window:
            yield from ([start, *rest] for rest in chains(signatures, later, length - 1, window))


def brute_force(signatures, scores, window):
    floors = [min([0, *row[row > -np.inf]]) for row in scores]
    totals = []
    for start in range(len(signatures)):
        values = [
            [scores[i][f] for i, f in enumerate(c)] for c in chains(signatures, start, len(scores), window)
        ]
        sums = [sum(map(max, chain, floors)) + sum(floors[len(chain) :]) for chain in values]
        totals.append(max(sums) if max(map(max, values)) > -np.inf else -np.inf)
    return np.array(totals)


@pytest.mark.parametrize("seed", range(12))
def test_combined_scores_equal_brute_force(seed):
    rng, signatures = np.random.default_rng(seed), videos(seed)
    scores = rng.normal(3 * (seed % 2), 1, (1 + seed % 4, 40))
    scores[rng.random(scores.shape) < 0.5] = -np.inf
    window = [0.5, 2, 5][seed % 3]
    assert Timeline(signatures, window).combined(scores) == pytest.approx(
        brute_force(signatures, scores, window)
    )


def test_a_search_equals_brute_force():
    signatures = videos(0)
    sketches = [to_circles(signatures[i].points[:2]) for i in (3, 4, 5)]
    scores = [reference.scores(signatures, to_points(s), reference.idf, 16, 40) for s in sketches]
    expected = brute_force(signatures, scores, 3)
    found = sksim.search_sequence(signatures, sketches, window=3, ranker="idf", top_k=40)
    assert len(found) == (by_moment(signatures, expected) > -np.inf).sum()
    assert found.score[1] == pytest.approx(expected.max(), abs=1e-4)
    assert found.score.values == pytest.approx(expected[found.name.astype(int)], abs=1e-4)


def test_order_and_window_decide():
    red, blue = [160, 120, 53, 80, 67], [160, 120, 32, 79, -108]
    names, times = ["forth", "forth", "back", "back", "slow", "slow"], [0, 1, 0, 1, 0, 9]
    signatures = sksim.Signatures(
        [red, blue, blue, red, red, blue], [1] * 6, range(7), videos=names, times=times
    )
    query = [[(0.5, 0.5, "red")], [(0.5, 0.5, "blue")]]
    for window, winners in [(5, ["forth"]), (9, ["forth", "slow"])]:
        found = sksim.search_sequence(signatures, query, window=window)
        assert list(found.video[found.score == found.score.max()]) == winners
    assert sksim.search_sequence(signatures, query[::-1]).video[1] == "back"


def test_one_sketch_is_the_plain_simulation_and_a_second_helps():
    video, second = np.divmod(np.random.default_rng(0).permutation(200), 10)
    shows = reference.random_signatures(200).replace(videos=video, times=second)
    how = {"sigmas": [20], "n_variations": 2, "n_targets": 200, "theta": np.inf}
    alone = sksim.simulate_sequences(shows, n_sketches=[1], **how).squeeze()
    plain = sksim.simulate(shows, strategies=["Random"], rankers=["idf"], n_circles=[2], **how).squeeze()
    np.testing.assert_allclose(alone.target_score, [plain.target_score] * 2)
    cube = sksim.simulate_sequences(shows, n_sketches=[1, 2], **how).squeeze().sel(layout="in order")
    assert cube.sizes["target"] == 180  # nothing follows the last frame of a video
    assert cube.score[1] > cube.score[0] + 0.05


def test_a_second_sketch_that_says_nothing_gains_nothing_among_photos():
    """Twenty videos go on with the very same frame."""
    plain = reference.random_signatures(400).take([*range(380), *[399] * 20])
    names = [""] * 360 + [f"video {i}" for i in range(20)] * 2
    times = [np.nan] * 360 + [0] * 20 + [1] * 20
    mixed = sksim.Signatures(plain.points, plain.weights, plain.offsets, videos=names, times=times)
    cube = sksim.simulate_sequences(mixed, n_sketches=[1, 2], sigmas=[16], top_k=40).sel(layout="in order")
    one, two = cube.score.values.ravel()
    assert two == pytest.approx(one, abs=1e-9)


def test_refusals():
    with pytest.raises(sksim.InputError, match="keyframe_folders"):
        sksim.search_sequence(reference.random_signatures(5), [[(0, 0, "red")]])
    with pytest.raises(sksim.InputError, match="at least one sketch"):
        sksim.search_sequence(videos(0), [])
    with pytest.raises(sksim.InputError, match="No video named like 'z"):
        sksim.simulate_sequences(videos(0), target_videos="z*")
