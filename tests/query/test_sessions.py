import numpy as np
import pytest
from PIL import Image
from skimage import color

import sksim
from sksim.color import Person
from sksim.query.sessions.likeness import moment_of
from sksim.query.sessions.person import Memory, recall
from sksim.query.sessions.policies import POLICIES, most_telling_place
from sksim.query.sessions.session import Session, play

STEADY = sksim.HumanError(spread=(1, 1, 1, 1, 1))


@pytest.fixture(scope="module")
def photos(small_demo):
    return sksim.open_collection(small_demo / "photos")


@pytest.fixture(scope="module")
def sessions(photos):
    return sksim.simulate_sessions(photos, rounds=4, screen=3, n_targets=12)


def test_the_record_is_one_that_summarize_and_compare_take(sessions, tmp_path):
    assert sessions.found.dims == ("policy", "screen", "target")
    assert list(sessions.policy) == list(POLICIES)
    unfound = (1 - sessions.found).sum("screen")
    assert (unfound == sessions.first_screen.fillna(5) - 1).all()
    assert (sessions.found.sel(screen=1).std("policy") == 0).all()
    assert len(sksim.summarize(sessions.found)) == 5 * 4
    assert len(sksim.compare(sessions.found.sel(screen=4), "policy", baseline="page")) == 4
    sksim.save(sessions, tmp_path / "sessions.nc")
    assert sksim.load(tmp_path / "sessions.nc").equals(sessions)


def test_a_session_does_not_depend_on_what_else_was_asked_for(photos, sessions):
    fewer = sksim.simulate_sessions(photos, policies="Add_And_Pick", rounds=3, screen=3, n_targets=6)
    assert fewer.found.sum() > 0
    assert fewer.found.equals(
        sessions.found.sel(policy=fewer.policy, screen=fewer.screen, target=fewer.target)
    )


def test_paging_from_a_logged_sketch_ends_on_the_page_of_its_rank(photos, tmp_path):
    ranked = sksim.search_color(sksim.extract_signatures(photos), [(0.5, 0.2, "#87ceeb")], top_k=40).name
    rows = [f"rank {rank},{ranked[rank]},0.5,0.2,#87ceeb" for rank in (1, 5, 6, 20, 21)]
    (tmp_path / "log.csv").write_text("\n".join(["sketch,target,x,y,color", *rows]))
    found = sksim.simulate_sessions(
        photos, policies=["page"], sketches=tmp_path / "log.csv", rounds=4, screen=5
    )
    np.testing.assert_array_equal(found.first_screen.squeeze(), [1, 1, 2, 4, np.nan])
    assert found.target.values[2] == ranked[6]


def test_saying_more_finds_more_than_paging(photos):
    found = sksim.simulate_sessions(
        photos, policies=["page", "add_and_pick"], rounds=6, screen=2, n_circles=1, n_targets=40
    ).found.sel(screen=6)
    assert found.sel(policy="add_and_pick").mean() > found.sel(policy="page").mean() + 0.2


def session_on(searcher, circles, memory=None):
    def system(circles, feedback, top_k):
        return searcher.search(circles=circles, feedback=feedback, top_k=top_k)

    return Session(system, searcher.signatures, memory, circles)


def test_the_built_in_search_as_a_system_and_a_policy_of_ones_own_give_the_built_in_result(photos, sessions):
    def system(circles, feedback, top_k):
        return list(sksim.search(photos, circles=circles, feedback=feedback, top_k=top_k).name)

    def mine(session):
        session.circles.append(session.another_circle())
        session.pick(session.closest())

    options = {"rounds": 4, "screen": 3, "n_targets": 12}
    assert sksim.simulate_sessions(photos, system=system, **options).found.equals(sessions.found)
    own = sksim.simulate_sessions(photos, policies=["page", mine], **options).found
    np.testing.assert_array_equal(own.sel(policy="mine"), sessions.found.sel(policy="add_and_pick"))


def test_another_ranker_ranks_and_a_system_may_ignore_the_feedback(photos):
    signatures, options = sksim.extract_signatures(photos), {"policies": "page", "screen": 5, "n_targets": 30}

    def by_idf(circles, feedback, top_k):
        return sksim.search_color(signatures, circles, ranker="idf", top_k=top_k)

    by_name = sksim.simulate_sessions(photos, ranker="idf", **options).found
    assert by_name.equals(sksim.simulate_sessions(photos, system=by_idf, **options).found)
    assert not by_name.equals(sksim.simulate_sessions(photos, **options).found)


@pytest.mark.slow
def test_sessions_on_dask_are_the_same(photos, sessions):
    from distributed import Client

    with Client(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        on_dask = sksim.simulate_sessions(photos, rounds=4, screen=3, n_targets=12, client=client)
    assert on_dask.identical(sessions)


def test_picks_lead_where_the_persons_judgement_points():
    greys = [[160, 120, lightness, 0, 0] for lightness in np.linspace(10, 90, 81)]
    searcher = sksim.Searcher(None, sksim.Signatures(greys, np.ones(81), range(82)))

    def screens(policy, likeness):
        memory = Memory(np.empty((0, 5)), likeness)
        return play(session_on(searcher, [(0.5, 0.5, "#808080")], memory), POLICIES[policy], {"60"}, 20, 6)

    towards = -abs(np.arange(81) - 60)
    assert screens("pick_similar", towards) < screens("page", towards) < screens("pick_similar", -towards)


def test_the_person_draws_pixels_and_errs_at_a_mark_as_anywhere(tmp_path):
    halves = np.repeat([[(255, 0, 0), (0, 0, 255)]], 80, axis=1).repeat(120, axis=0).astype(np.uint8)
    Image.fromarray(halves).save(tmp_path / "halves.png")
    photos, rng = sksim.open_collection(tmp_path), np.random.default_rng(0)

    def share_red(error, x):
        memories = [
            recall(Person(error=error, photos=photos), None, 0, np.ones((1, 1)), 0, rng) for _ in range(20)
        ]
        colours = [
            Session(None, None, memory, []).circle_at(x, y)[2]
            for memory in memories
            for y in (0.2, 0.35, 0.5, 0.65, 0.8)
        ]
        return np.mean([colour >= "#80" for colour in colours])

    assert (share_red(STEADY, 0.4), share_red(STEADY, 0.6)) == (1, 0)
    # The mark lies one standard deviation from the border.
    assert share_red(sksim.HumanError(spread=(32, 1, 1, 1, 1)), 0.4) == pytest.approx(0.84, abs=0.1)


def test_the_mark_goes_where_the_candidates_differ_and_then_elsewhere():
    grid = np.array([(x, y, 50, 0, 0) for x in range(20, 320, 40) for y in range(20, 240, 40)], float)
    images = np.tile(grid, (4, 1, 1))
    images[:, (grid[:, 0] == 220) & (grid[:, 1] == 100), 3] = [[-60], [-20], [20], [60]]
    searcher = sksim.Searcher(None, sksim.Signatures(np.vstack(images), np.ones(4 * 48), range(0, 193, 48)))
    circles = [(0.1, 0.9, "gray")]
    place = most_telling_place(session_on(searcher, circles))
    assert place == (220 / 320, 100 / 240)
    assert most_telling_place(session_on(searcher, [*circles, (*place, "gray")])) != place


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"policies": ["paging"]}, "Did you mean 'page'"),
        ({"policies": []}, "policies"),
        ({"system": lambda *_: ["elsewhere.jpg"]}, "names from photos"),
        ({"screen": 0}, "screen must be"),
        ({"noise": -1}, "noise must be"),
        ({"likeness": "edge"}, "Did you mean 'edges'"),
        ({"likeness": np.ones((3, 2))}, "each of the 240 photos"),
        ({"error": "gaussian"}, "HumanError"),
        ({"signatures": sksim.Signatures([[0] * 5], [1], [0, 1])}, "of other photos"),
    ],
)
def test_bad_settings_are_named(photos, options, message):
    with pytest.raises(sksim.InputError, match=message):
        sksim.simulate_sessions(photos, **options)


def test_signatures_of_some_of_the_photos_are_refused(photos):
    with pytest.raises(sksim.InputError, match="exactly these photos"):
        sksim.simulate_sessions(photos, signatures=sksim.extract_signatures(photos).take([0, 1]))


def test_a_log_is_searched_with_the_signatures_that_are_given(photos, tmp_path):
    fine, coarse = (sksim.extract_signatures(photos, merge_distance=distance) for distance in (12, 40))
    rows = [f"{name},{name},0.5,0.2,skyblue" for name in photos.names[:30]]
    (tmp_path / "log.csv").write_text("\n".join(["sketch,target,x,y,color", *rows]))
    options = {"policies": ["page"], "screen": 24, "signatures": coarse}
    opened = sksim.simulate_sessions(photos, sketches=sksim.open_log(tmp_path / "log.csv", fine), **options)
    assert opened.identical(sksim.simulate_sessions(photos, sketches=tmp_path / "log.csv", **options))
    with pytest.raises(sksim.InputError, match="other images"):
        sksim.simulate_sessions(
            photos, sketches=sksim.open_log(tmp_path / "log.csv", fine.take(range(99))), **options
        )


@pytest.fixture
def film(photos, tmp_path):
    """One video of 18 shots, each of three keyframes that are nearly the same."""
    for frame in range(54):
        picture = photos.read(frame // 3 * 7)
        Image.fromarray(np.roll(picture, frame % 3, axis=1)).save(tmp_path / f"{frame:02}.png")
    return sksim.open_collection(tmp_path, keyframe_folders=True)


def test_screens_are_full_so_five_of_twelve_show_all_of_54_keyframes(film):
    assert sksim.simulate_sessions(film, rounds=5, screen=12).found.sel(screen=5).min() == 1


def test_a_keyframe_is_found_once_its_moment_is_shown(film):
    assert moment_of(film, 7).tolist() == [6, 7, 8]
    found = sksim.simulate_sessions(
        film, policies="page", rounds=1, screen=1, n_circles=12, error=STEADY
    ).found
    assert found.mean() > 0.95  # the very keyframe comes first for about a third


def test_a_photo_that_has_gone_is_named(film, tmp_path):
    sksim.simulate_sessions(film, policies="page", rounds=1)
    (tmp_path / "07.png").unlink()
    with pytest.raises(sksim.InputError, match=r"07\.png"):
        sksim.simulate_sessions(film, policies="page", rounds=1)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda xy, lab: (xy, 255 * color.lab2rgb(lab)),
        lambda xy, lab: (xy, color.lab2rgb(lab)),
        lambda xy, lab: (xy, lab * (2.55, 1, 1) + (0, 128, 128)),  # as OpenCV's 8-bit Lab
        lambda xy, lab: (xy / (320, 240), lab),
    ],
)
def test_signatures_in_another_space_are_not_matched_against_pixels(photos, mistake):
    ours = sksim.extract_signatures(photos)
    points = np.hstack(mistake(ours.points[:, :2], ours.points[:, 2:]))
    theirs = sksim.Signatures(points, ours.weights, ours.offsets, ours.names)
    for run in (
        lambda: sksim.simulate(theirs, pixels=photos),
        lambda: sksim.simulate_sessions(photos, signatures=theirs),
    ):
        with pytest.raises(sksim.InputError, match="CIE Lab"):
            run()


def test_replay_takes_several_rankers(photos, tmp_path):
    signatures = sksim.extract_signatures(photos)
    rows = [f"{name},{name},0.5,0.2,skyblue" for name in photos.names[:30]]
    (tmp_path / "log.csv").write_text("\n".join(["sketch,target,x,y,color", *rows]))
    both = sksim.replay(tmp_path / "log.csv", signatures, rankers={"theirs": "idf", "ours": "calibrated"})
    alone = sksim.replay(tmp_path / "log.csv", signatures, ranker="calibrated")
    np.testing.assert_array_equal(both.score.sel(ranker="ours"), alone.score)
    assert len(sksim.compare(both.score, along="ranker")) == 1


def test_sequences_from_pixels_differ_and_say_so(film):
    options = {"n_sketches": [1, 2], "sigmas": [16], "n_targets": 9}
    signatures = sksim.extract_signatures(film)
    drawn = sksim.simulate_sequences(signatures, pixels=film, **options)
    assert sksim.parameters_of(drawn)["drawn_from"] == "pixels"
    assert not drawn.target_score.equals(sksim.simulate_sequences(signatures, **options).target_score)
