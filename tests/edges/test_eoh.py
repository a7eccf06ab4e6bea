import numpy as np
import pytest
from scipy import ndimage
from skimage import data, feature, transform

from sksim import InputError
from sksim.edges.eoh import MASKS, cell_histograms, find_edges


def rgb(grey):
    return np.repeat(np.asarray(grey, np.uint8)[..., None], 3, axis=2)


@pytest.fixture(scope="module")
def camera():
    return transform.resize(data.camera(), (240, 320), preserve_range=True).astype(np.uint8)


def test_edges_are_scikit_images_with_thresholds_relative_to_the_peak(camera):
    smooth = ndimage.gaussian_filter(camera.astype(float), 1.4, mode="nearest")
    peak = np.hypot(ndimage.sobel(smooth, 0), ndimage.sobel(smooth, 1)).max()
    expected = feature.canny(camera.astype(float), 1.4, 0.25 * peak, 0.6 * peak, mode="nearest")
    assert expected.sum() > 1000
    assert (find_edges(rgb(camera)) != expected).sum() <= 2  # float32 against float64


@pytest.mark.parametrize(("blocks", "bins"), [(8, 8), (7, 5), (21, 16), (9, 6)])
def test_histograms_equal_a_plain_count(camera, blocks, bins):
    smooth = ndimage.gaussian_filter(camera.astype(float), 1.4, mode="nearest")
    angle = np.arctan2(ndimage.sobel(smooth, 0), ndimage.sobel(smooth, 1))
    strongest = np.abs([ndimage.correlate(smooth, mask) for mask in MASKS.values()]).argmax(axis=0)
    by_angle, by_mask = np.zeros((blocks, blocks, bins)), np.zeros((blocks, blocks, 5))
    for y, x in np.argwhere(find_edges(rgb(camera))):
        cell = int(y / 240 * blocks + 1e-9), int(x / 320 * blocks + 1e-9)
        by_angle[cell][round(angle[y, x] / np.pi * bins) % bins] += 1
        by_mask[cell][strongest[y, x]] += 1
    assert np.abs(cell_histograms(rgb(camera), blocks=blocks, bins=bins) - by_angle).sum() <= 4
    assert np.abs(cell_histograms(rgb(camera), blocks=blocks, orientation="masks") - by_mask).sum() <= 4


@pytest.mark.parametrize("level", [0, 131, 255])
def test_a_flat_picture_has_no_edge_even_at_its_border(level):
    assert not find_edges(rgb(np.full((57, 91), level))).any()


def test_contrast_does_not_change_the_edges():
    y, x = np.mgrid[:240, :320]
    disc = np.hypot(y - 120.3, x - 160.6) < 70
    faint, strong = find_edges(rgb(disc * 4)), find_edges(rgb(disc * 128))
    assert np.array_equal(faint, strong)
    assert np.allclose(np.hypot(y - 120.3, x - 160.6)[faint], 70, atol=1.5)


def test_a_horizontal_edge_falls_in_its_row_and_bin():
    picture = rgb((np.arange(240) >= 100)[:, None] * np.full(320, 255))
    for options, expected in (({"bins": 8}, 4), ({"orientation": "masks"}, 0)):
        rows, _, bins = cell_histograms(picture, blocks=4, **options).nonzero()
        assert (set(rows), set(bins)) == ({1}, {expected})


def test_a_thin_stroke_survives_shrinking():
    page = np.full((2000, 2000), 255)
    page[:, 1001] = 0
    assert find_edges(rgb(page)).any(axis=1).sum() == 238


@pytest.mark.parametrize("options", [{"blocks": 0}, {"blocks": 61}, {"bins": 2.5}, {"orientation": "mask"}])
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        cell_histograms(rgb(np.eye(9)), **options)
