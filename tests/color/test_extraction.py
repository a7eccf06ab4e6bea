import numpy as np
import pytest
import skimage
from PIL import Image

import sksim
from sksim.color._engine.downscaling import lab_points


def signatures_of(folder, images, **options):
    for i, image in enumerate(images):
        Image.fromarray(image).save(folder / f"{i}.png")
    return sksim.extract_signatures(sksim.open_collection(folder), **options)


@pytest.mark.parametrize("shape", [(1, 1), (240, 320), (900, 50)])
def test_a_flat_image_of_any_shape_has_its_colour_all_over_the_frame(tmp_path, shape):
    points, weights = signatures_of(tmp_path, [np.full((*shape, 3), (255, 0, 0), np.uint8)])[0]
    np.testing.assert_allclose(points[:, 2:], [[53.24, 80.09, 67.20]] * len(points), atol=0.01)
    np.testing.assert_allclose(weights @ points[:, :2], [160, 120], atol=0.01)
    assert weights.sum() == pytest.approx(1)


def test_a_disc_is_found_with_its_place_and_area(tmp_path):
    y, x = np.mgrid[:480, :640]
    image = np.where(np.hypot(x - 480, y - 120)[..., None] < 70, (0, 0, 255), 255).astype(np.uint8)
    points, weights = signatures_of(tmp_path, [image])[0]
    blue = points[:, 4] < -55
    assert weights[blue].sum() == pytest.approx(np.pi * 70**2 / (480 * 640), rel=0.12)
    np.testing.assert_allclose(np.average(points[blue, :2], 0, weights[blue]), [240, 60], atol=2)


def test_thumbnail_colours_are_scikit_images():
    image = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    image[:8] //= 16  # the dark end has a formula of its own
    expected = skimage.color.rgb2lab(image).reshape(-1, 3).T
    assert np.linalg.norm(lab_points(image, (64, 48), (320, 240))[2:] - expected, axis=0).max() < 0.25


@pytest.mark.parametrize("shape", [(7, 5), (60, 80), (131, 77)])
def test_a_thumbnail_averages_by_area(shape):
    image = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    small = image.repeat(6, 0).repeat(8, 1).reshape(6, shape[0], 8, shape[1], 3).mean(axis=(1, 3))
    expected = skimage.color.rgb2lab(small / 255).reshape(-1, 3).T
    np.testing.assert_allclose(lab_points(image, (8, 6), (320, 240))[2:], expected, atol=0.2)


def test_real_photos_give_some_two_dozen_tuples_and_the_settings_steer_that(tmp_path):
    photos = [skimage.data.astronaut(), skimage.data.chelsea(), skimage.data.coffee(), skimage.data.rocket()]
    usual, coarse = (signatures_of(tmp_path, photos, merge_distance=d) for d in (18, 35))
    assert 20 <= len(usual.points) / 4 <= 28
    assert len(coarse.points) < len(usual.points) / 2
    np.testing.assert_allclose(np.add.reduceat(usual.weights, usual.offsets[:-1]), 1, atol=1e-6)
    assert len(signatures_of(tmp_path, photos, min_weight=2).points) == 4


def test_extraction_is_deterministic(small_demo, tmp_path, monkeypatch):
    first = sksim.extract_signatures(sksim.open_collection(small_demo / "photos"))
    monkeypatch.setenv("SKSIM_CACHE", str(tmp_path))
    assert (
        sksim.extract_signatures(sksim.open_collection(small_demo / "photos")).fingerprint
        == first.fingerprint
    )
