"""The rankers beside the paper's two, against their definitions."""

from dataclasses import replace

import color_reference as reference
import numpy as np
import pytest
from PIL import Image
from scipy.special import logsumexp
from skimage.color import rgb2lab

import sksim
from sksim.color.cells import grid_ranker
from sksim.color.people.calibrated import CALIBRATION, Calibration
from sksim.color.rankers import RANKERS, Matches, Ranker, as_ranker, idf

SIGNATURES = reference.random_signatures(300)
IMAGES = [SIGNATURES[i] for i in range(len(SIGNATURES))]
CIRCLES = np.random.default_rng(1).uniform((0, 0, 0, -30, -30), (320, 240, 100, 30, 30), (20, 5))


@pytest.mark.parametrize("sigma", [0.5, 16])
def test_bayes_is_the_log_likelihood(sigma):
    expected = [
        sum(
            logsumexp(-((points - c) ** 2).sum(axis=1) / 2 / sigma**2, b=1 / len(points)) for c in CIRCLES[:3]
        )
        for points, _ in IMAGES
    ]
    assert sksim.score_images(SIGNATURES, CIRCLES[:3], ranker="bayes", sigma=sigma) == pytest.approx(
        expected, 1e-5
    )


def test_bayes_is_no_worse_than_the_papers_rankers_under_its_own_model():
    rankers = ["bayes", "idf", "minmax"]
    cube = sksim.simulate(
        SIGNATURES,
        strategies=["Random"],
        sigmas=[16, 24],
        n_circles=[1, 3, 10],
        rankers=rankers,
        n_targets=150,
        n_variations=4,
    )
    lead = cube.target_score.sel(ranker="bayes") - cube.target_score.sel(ranker=rankers[1:])
    shown = sksim.compare(lead).query("p < 0.05")
    assert (shown.difference > 0).all()
    assert len(shown) >= 4
    assert 4 < cube.mean_circles.sel(n_circles=10).item() <= 10


def test_the_readings_of_idf():
    def printed(d, sigma, n, images, **_):
        return -(d**2) / sigma**2 + np.log(images / n)

    expected = reference.scores(SIGNATURES, CIRCLES[:3], printed, 8, 40)
    found = sksim.score_images(SIGNATURES, CIRCLES[:3], ranker="idf_printed", sigma=8)
    assert found == pytest.approx(np.where(expected > -np.inf, expected, 0), abs=1e-4)

    nearest = np.array(
        [np.linalg.norm(points[:, None] - CIRCLES[:3], axis=2).min(axis=0) for points, _ in IMAGES]
    )
    charged = (-(np.minimum(nearest, 40) ** 2) / 64 + np.log(300 / (nearest <= 40).sum(axis=0))).mean(axis=1)
    shift = sksim.score_images(SIGNATURES, CIRCLES[:3], ranker="idf_charged", sigma=8) - charged
    assert np.ptp(shift) < 1e-4


@pytest.mark.parametrize(
    ("ranker", "distances"),
    [
        ("idf_l1", lambda gaps, _: np.abs(gaps).sum(axis=1) / 5**0.5),
        ("idf_weighted", lambda gaps, w: np.sqrt((gaps**2).sum(axis=1) + 256 * np.log(w.max() / w))),
    ],
)
def test_other_distances(ranker, distances):
    d = np.array([[distances(points - c, weights).min() for points, weights in IMAGES] for c in CIRCLES[:3]])
    adds = reference.idf(d, 40, 16, np.maximum((d <= 40).sum(axis=1, keepdims=True), 1), 300) * (d <= 40)
    assert adds.any()
    assert sksim.score_images(SIGNATURES, CIRCLES[:3], ranker=ranker) == pytest.approx(
        adds.mean(axis=0), abs=1e-4
    )


@pytest.mark.parametrize(("theta", "k"), [(8, 2), (40, 1), (40, 20), (np.inf, 3)])
def test_calibrated_is_its_formula_at_any_range_and_size(theta, k):
    c = CALIBRATION
    meant = (CIRCLES[:k] - (0, 0, c.lighter, 0, 0)) / (1, 1, 1, c.gain, c.gain)
    scale = np.array([c.position, c.position, c.lightness, c.chroma, c.chroma])
    expected = reference.scores(SIGNATURES, meant, lambda d, limit, **_: 1 - d / limit, 16, theta, scale)
    found = sksim.score_images(SIGNATURES, CIRCLES[:k], ranker="calibrated", theta=theta)
    assert found.any()
    assert found == pytest.approx(np.where(expected > -np.inf, expected, 0), abs=1e-5)


def test_the_default_search_is_calibrated_and_heeds_theta():
    sketch = [(0.5, 0.5, "tan")]
    found = sksim.search_color(SIGNATURES, sketch, top_k=300)
    assert found.equals(sksim.search_color(SIGNATURES, sketch, top_k=300, ranker="calibrated"))
    assert 0 < len(sksim.search_color(SIGNATURES, sketch, top_k=300, theta=10)) < len(found) / 2


def test_saved_constants_are_a_ranker(tmp_path):
    constants, path = Calibration(0.5, 1, 2, -3, 1.5), str(tmp_path / "mine.json")
    constants.save(path)
    assert np.array_equal(
        *(sksim.score_images(SIGNATURES, CIRCLES, ranker=r) for r in (path, constants.ranker()))
    )
    for text in ("[1]", '{"position": 1}', constants.to_json().replace("1.5", "0"), "{"):
        (tmp_path / "mine.json").write_text(text)
        with pytest.raises(sksim.InputError, match="sksim calibrate"):
            sksim.score_images(SIGNATURES, CIRCLES, ranker=path)


OWN_FILE = """
from sksim.color.rankers import Ranker, idf
falling = lambda distance, circle: 50 - distance
unnamed, named = Ranker(idf, scale=(2, 2, 1, 1, 1)), Ranker(idf, "Strict places", (2, 2, 1, 1, 1))
number = 3
"""


def test_a_ranker_from_a_file_is_named_without_its_path(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_FILE)
    CALIBRATION.save(tmp_path / "Fitted.JSON")
    given = ["mine.py:falling", "mine.py:unnamed", "mine.py:named", "Fitted.JSON"]
    names = [as_ranker(str(tmp_path / each)).name for each in given]
    assert names == ["falling", "unnamed", "Strict places", "Fitted"]
    expected = reference.scores(SIGNATURES, CIRCLES[:3], lambda d, **_: 50 - d, 16, 40)
    found = sksim.score_images(SIGNATURES, CIRCLES[:3], ranker=f"{tmp_path}/mine.py:falling")
    assert found == pytest.approx(np.maximum(expected, 0), abs=1e-4)
    with pytest.raises(sksim.InputError, match="number must be a formula"):
        as_ranker(f"{tmp_path}/mine.py:number")


def test_only_a_built_in_ranker_has_an_identity():
    def minmax(distance, circle):
        return -distance

    scaled, refitted = Ranker(idf, scale=(2, 2, 1, 1, 1)), replace(CALIBRATION, gain=2).ranker()
    identities = [ranker.identity for ranker in [*map(as_ranker, RANKERS), scaled, refitted]]
    assert all(identities) and " at 0x" not in str(identities) and len(set(identities)) == len(identities)
    assert not Ranker(minmax).identity
    assert not Ranker(idf, correct=lambda circles: circles + 1).identity


@pytest.mark.parametrize("name", RANKERS)
def test_a_built_in_formula_reads_what_it_declares(name):
    ranker = as_ranker(name)
    code = ranker.function.__code__
    used = (
        set(code.co_names) & set(Matches._fields)
        if ranker.is_formula
        else set(code.co_varnames[2 : code.co_argcount])
    )
    assert ranker.reads == used


def test_the_grid_reads_the_cell_under_a_circle(tmp_path):
    for name, corner in [("a.png", (280, 0)), ("b.png", (0, 200))]:
        image = Image.new("RGB", (320, 240), "white")
        image.paste(Image.new("RGB", (40, 40), "red"), corner)
        image.save(tmp_path / name)
    photos, (red, white) = sksim.open_collection(tmp_path), rgb2lab(np.array([[1.0, 0, 0], [1, 1, 1]]))
    scores = sksim.score_images(
        sksim.extract_signatures(photos), [[320, 10, *red]], ranker=grid_ranker(photos)
    )
    assert scores == pytest.approx([0, -np.linalg.norm(red - white)], abs=0.1)
    with pytest.raises(sksim.InputError, match="another collection"):
        sksim.score_images(SIGNATURES, CIRCLES, ranker=grid_ranker(photos))
