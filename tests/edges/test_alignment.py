import itertools

import numpy as np
import pytest
from scipy import ndimage

import sksim
from sksim.edges.matching import alignment, patches, pixels
from sksim.edges.matching import alignment as layout
from sksim.edges.matching.deep import SIDE, square_page
from sksim.edges.methods import build_index
from sksim.edges.vectors import unit

SHAPE = (layout.GRID, layout.GRID, pixels.BINS)


def slow_parts_match(sketch, photo):
    """One part and one shift at a time."""
    centres, total = (np.arange(4) + 0.5) * 4, 0
    strips = np.exp(-0.5 * ((np.arange(16) + 0.5 - centres[:, None]) / 2) ** 2)
    strips /= strips.sum(axis=1, keepdims=True)
    strips /= strips.sum(axis=0)
    for down, across in itertools.product(strips, strips):
        share, fits = np.outer(down, across)[..., None], []
        for dy, dx in itertools.product(range(-2, 3), repeat=2):
            under = ndimage.shift(photo, (dy, dx, 0), order=0)
            norm = np.sqrt((16 * (share * under**2).sum() + 0.3) / 1.3)
            fits.append((share * sketch * under).sum() / norm * np.exp(-0.05 * (dy**2 + dx**2)))
        total += max(fits)
    return total


def test_both_matches_agree_with_their_definitions():
    rng = np.random.default_rng(0)
    sketch, *photos = unit(rng.normal(size=(3, layout.LENGTH)))
    stored = layout.as_bytes(np.array(photos))
    assert np.allclose(layout.whole_match(sketch, stored), photos @ sketch, atol=1e-3)
    expected = [slow_parts_match(sketch.reshape(SHAPE), photo.reshape(SHAPE)) for photo in unit(stored)]
    assert np.allclose(layout.parts_match(sketch, stored), expected, atol=1e-5)


def test_parts_that_moved_apart_still_match():
    sketch, photo = np.zeros((2, *SHAPE), np.float32)
    sketch[2:14, [2, 13], 0] = photo[2:14, [1, 14], 0] = 1
    sketch, photos = unit(sketch.ravel()), unit(photo.reshape(1, -1))
    assert layout.whole_match(sketch, photos) == 0
    assert layout.parts_match(sketch, photos) > 0.9 * layout.parts_match(sketch, sketch[None])


def test_the_photo_with_the_shape_where_it_was_drawn_comes_first(folder_of, polygon):
    places = dict(enumerate(itertools.product((80, 160, 240), (70, 170))))
    photos = folder_of({i: polygon(3, centre=at, radius=55, filled=True) for i, at in places.items()})
    for i, (x, y) in places.items():
        found = sksim.search_edges(photos, polygon(3, centre=(x + 9, y - 7), radius=48))
        assert found.name[1] == f"{i}.png"


def test_alignment_moves_only_the_leaders(many_photos, polygon):
    aligned, plain = (build_index(many_photos, align=on).score([polygon(5)])[0] for on in (True, False))
    moved = np.flatnonzero(aligned != plain)
    assert len(moved) == layout.LEADERS
    assert aligned[moved].min() > plain.max()


@pytest.mark.parametrize("method", ["best", "deep"])
def test_a_sketchs_scores_do_not_depend_on_the_others(many_photos, polygon, method):
    own = {"embeddings": np.random.default_rng(0).normal(size=(len(many_photos), 8))}
    score = build_index(many_photos, method, **own if method == "deep" else {}).score
    assert np.allclose(score([polygon(3), polygon(4)])[1], score([polygon(4)])[0], atol=1e-4)


def test_a_model_sees_a_small_pale_drawing_large_black_and_unstretched(polygon):
    sketch = np.full((500, 800, 3), 255, np.uint8)
    sketch[200:440, 100:420] = np.maximum(polygon(40, radius=50), 180)
    page = square_page(sketch)
    assert (page.shape, page.min(), page[0, 0, 0]) == ((SIDE, SIDE, 3), 0, 255)
    height, width = np.ptp(np.nonzero(page[..., 0] < 128), axis=1)
    assert height == pytest.approx(width, abs=2)
    assert width == pytest.approx(SIDE / 2, rel=0.1)


def test_beyond_the_shortlist_fine_scores_are_estimated_on_the_same_scale():
    rough = np.random.default_rng(0).random(1000)
    fine = 3 * rough - 1 + 0.01 * np.sin(np.arange(1000))
    found = alignment.refined(rough, rough, 50, lambda _, photos: fine[photos], None, np.arange(1000))
    assert found[np.argsort(rough)[-50:]] == pytest.approx(fine[np.argsort(rough)[-50:]])
    assert found == pytest.approx(fine, abs=0.02)


def test_patches_find_their_picture_through_a_change_of_style_and_a_shift():
    rng = np.random.default_rng(0)
    grids, style = rng.normal(size=(60, 14, 14, 32)), rng.normal(size=(14, 14, 32))
    photos, drawings = patches.signs_of(grids[:30].reshape(30, -1, 32)), grids[30:] + style
    matcher = patches.PatchMatcher(photos, patches.signs_of(drawings.reshape(30, -1, 32)))
    for shift in (0, 2):
        tokens = (np.roll(grids[:30], shift, axis=2) + style).reshape(30, -1, 32)
        with_class_token = np.concatenate([np.ones((30, 1, 32)), tokens], axis=1)
        scores = matcher.scores(patches.signs_of(with_class_token), np.zeros((30, 30)), 30)
        assert scores.argmax(axis=1).tolist() == list(range(30))
