import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import sksim
from sksim.data.moments import DIP, by_moment

RED, DULL_RED, BLUE = [160, 120, 53, 80, 67], [160, 120, 48, 60, 45], [160, 120, 32, 79, -108]
QUERY = [(0.5, 0.5, "red")]


def signatures_of(points, videos, times):
    n = len(points)
    return sksim.Signatures(points, np.ones(n), range(n + 1), videos=videos, times=times)


def test_a_long_shot_is_listed_once_and_again_when_it_returns():
    noise = np.random.default_rng(0).normal(0, 0.7, (130, 5))
    film = np.array([RED] * 60 + [BLUE] * 10 + [RED] * 60) + noise
    signatures = signatures_of([*film, DULL_RED], ["film"] * 130 + [""], [*range(130), np.nan])
    searcher, pages = sksim.Searcher(None, signatures), []
    found = searcher.search(circles=QUERY)
    assert sorted(found.time.dropna() < 60) == [False, True]
    assert "130" in set(found.name)
    assert found.name[1] == sksim.search_color(signatures, QUERY).name[1]
    while len(found := searcher.search(circles=QUERY, feedback=[(None, page) for page in pages])):
        assert len(found) <= 3
        pages.append(list(found.name))
    assert len(pages) == 1  # the next page does not bring the same shots a second later
    in_order = sksim.search_sequence(signatures, [QUERY, QUERY])
    assert sorted(in_order.time.dropna() < 60) == [False, True]


def test_another_shot_on_the_slope_of_a_better_one_comes_on_the_next_page():
    signatures = signatures_of([RED] * 5 + [DULL_RED] * 5 + [BLUE] * 5, ["film"] * 15, range(15))
    searcher = sksim.Searcher(None, signatures)
    first = searcher.search(circles=QUERY)
    assert (list(first.time), list(searcher.search(circles=QUERY, feedback=[(None, first.name)]).time)) == (
        [5],
        [0],
    )


def test_equal_keyframes_give_the_first_of_each_video():
    signatures = signatures_of([RED] * 6, list("ababab"), [2, 0, 1, 1, 0, 2])
    found = sksim.Searcher(None, signatures).search(circles=QUERY)
    assert sorted(zip(found.video, found.time, strict=True)) == [("a", 0), ("b", 0)]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_peaks_equal_a_walk_from_each_keyframe(seed):
    rng, n = np.random.default_rng(seed), 30
    videos, times = rng.choice(["a", "b", "c"], n), rng.permutation(n)
    scores = np.where(rng.random(n) < 0.2, -np.inf, rng.normal(size=n))
    scores[scores > -np.inf] += 3
    filled = np.maximum(scores, min(0, scores[scores > -np.inf].min()))
    dip = DIP * filled.std()
    hidden = by_moment(signatures_of([RED] * n, videos, times), scores) == -np.inf

    def reaches_a_better_one(frame, way):
        for other in way:
            if scores[other] > scores[frame]:
                return True
            if filled[other] <= filled[frame] - dip:
                return False
        return False

    for frame in np.flatnonzero(scores > -np.inf):
        video = [i for i in np.argsort(times) if videos[i] == videos[frame]]
        at = video.index(frame)
        ways = video[at + 1 :], video[:at][::-1]
        assert hidden[frame] == any(reaches_a_better_one(frame, way) for way in ways)
