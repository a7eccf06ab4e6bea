"""The page in a picture of a drawing: cut out from what lies behind it, evenly lit, and white.

A morphological closing wipes out the strokes and leaves the paper's own colour, by which the picture is
divided. Sharp edges that survive the closing bound a desk, a shadow, or an area that was filled with ink.
"""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull

from .pens import darkness_of

STROKE = 1 / 24  # of the longer side: what is narrower than this is a stroke
_EDGE_BLUR, _EDGE_STEP = 1 / 200, 0.025  # an edge differs by this factor from the paper blurred so much
_SHADOW_DARKEST, _SHADOW_TINT = 0.3, 0.25  # a shadow leaves this share of the light, alike in each channel
_DARK = 32  # a level below which ratios of light are mostly noise
_SMALLEST_SHEET = 0.2  # of the picture, for paper that is darker than the desk
_SAME_COLOUR = 0.1
_INTRUSION = 0.15  # a desk has at most this share of its area within the page's convex hull


def white_page(picture: np.ndarray) -> np.ndarray:
    """How much light each pixel of the page reflects, from 0 to 1 for bare paper, as float32 RGB."""
    window = max(int(STROKE * max(picture.shape)), 4) | 1
    channels = picture[..., :1] if is_grey(picture) else picture
    paper = _closed(channels, window)
    reflected = np.broadcast_to(_divided(channels, paper), picture.shape)
    regions = _regions(paper, window)
    if regions.all() or not regions.any():
        return reflected

    paper, ink = np.broadcast_to(paper, picture.shape), 1 - reflected.min(axis=2)
    strokes = ink > darkness_of(ink) / 2
    bare = _closed(_bare_paper(regions, paper, strokes), window)  # bridges a shadow's edge
    nearest = ndimage.distance_transform_edt(~bare, return_distances=False, return_indices=True)
    reflected = _divided(picture, paper[tuple(nearest)])
    behind = _behind_the_page(bare, picture, paper, window)
    reflected[behind] = 1
    return _cut_out(reflected, ~behind) if behind.any() else reflected


def _closed(values: np.ndarray, window: int) -> np.ndarray:
    """Fills what is dark and narrower than the window, unless it lies along the border, as a frame does."""
    padded = np.pad(values, [(window, window)] * 2 + [(0, 0)] * (values.ndim - 2), "edge")
    return ndimage.grey_closing(padded, window, axes=(0, 1))[window:-window, window:-window]


def _divided(picture: np.ndarray, paper: np.ndarray) -> np.ndarray:
    return 1 - (paper - picture.astype(np.float32)).clip(0) / np.maximum(paper, _DARK)


def _regions(paper: np.ndarray, window: int) -> np.ndarray:
    """Numbers the areas between sharp edges. The edges themselves are 0."""
    if (paper == paper[0, 0]).all():
        return np.ones(paper.shape[:2], int)
    sigma = max(_EDGE_BLUR * max(paper.shape), 1)
    level = np.log(paper + np.float32(_DARK))
    step = abs(level - ndimage.gaussian_filter(level, (sigma, sigma, 0), mode="nearest")).max(axis=2)
    return ndimage.label(~_closed(ndimage.maximum_filter(step > _EDGE_STEP, 3), window // 4 | 1))[0]


def _bare_paper(regions: np.ndarray, paper: np.ndarray, strokes: np.ndarray) -> np.ndarray:
    """The main region, with the others that are paper too, lit or in shadow."""
    area = np.bincount(regions.ravel())
    sums = [np.bincount(regions.ravel(), paper[..., channel].ravel()) for channel in range(3)]
    colours = np.transpose(sums) / np.maximum(area, 1)[:, None] + 1
    main = _main_region(regions, colours.mean(axis=1), strokes)
    lit, light = regions == main, colours / colours[main]

    same = (abs(light - 1).max(axis=1) < _SAME_COLOUR) & (area > 0.03 * regions.size)
    dimmed = light.min(axis=1) > np.maximum(_SHADOW_DARKEST, (1 - _SHADOW_TINT) * light.max(axis=1))
    drawn_across = _share(regions, ndimage.binary_propagation(strokes & lit, np.ones((3, 3)), strokes)) > 0
    reaches_in = _share(regions, _hull(lit)) > _INTRUSION
    enclosed = _share(regions, ndimage.binary_fill_holes(lit)) > 0.5
    shadow = dimmed & ~enclosed & (drawn_across | reaches_in)
    is_paper = same | shadow
    if not on_border(lit).any() and (_is_quadrilateral(lit) or not same[on_border(regions)].any()):
        is_paper[on_border(regions)] = False  # the desk is all around, even if it has the paper's colour
    is_paper[0], is_paper[main] = False, True
    return is_paper[regions]


def _main_region(regions: np.ndarray, lightness: np.ndarray, strokes: np.ndarray) -> int:
    """A sheet in the centre, or else the lightest region that is near the centre or all around."""
    height, width = regions.shape
    centre = regions[height // 8 : -height // 8, width // 8 : -width // 8]
    area = np.bincount(centre.ravel(), minlength=len(lightness))[1:]
    around = np.bincount(on_border(regions), minlength=len(lightness))[1:] > height + width
    large = np.flatnonzero(around | (area >= area.max() / 8)) + 1
    lightest, central = int(large[lightness[large].argmax()]), int(area.argmax()) + 1
    sheet = regions == central
    if sheet.mean() < _SMALLEST_SHEET or lightness[central] < lightness[lightest] / 2:
        return lightest
    # On pure white, a light rectangle with strokes beside it was drawn on a screen.
    is_drawn = lightness[lightest] > 250 and (strokes & sheet).sum() <= 0.8 * (strokes & (regions > 0)).sum()
    return central if _is_quadrilateral(sheet) and not is_drawn else lightest


def _behind_the_page(bare: np.ndarray, picture: np.ndarray, paper: np.ndarray, window: int) -> np.ndarray:
    """What reaches the picture's border, and is neither paper nor a part of the drawing."""
    patches, _ = ndimage.label(~bare)
    inside = _share(patches, ndimage.minimum_filter(_hull(bare), window // 2))
    behind = np.zeros(bare.shape, bool)
    for number in np.setdiff1d(on_border(patches), 0):
        patch = patches == number
        if on_border(patch).sum() < 2 * window:  # a thick stroke's end
            continue
        surrounds = on_border(patch).all()
        if (surrounds and inside[number] < 0.5) or (
            inside[number] < _INTRUSION and not _is_drawn_on_from(patch, picture, paper, window)
        ):
            behind |= patch
    return behind


def _is_drawn_on_from(patch: np.ndarray, picture: np.ndarray, paper: np.ndarray, window: int) -> bool:
    """Whether a stroke of the patch's own colour leads into it."""
    colour = paper[patch][paper[patch].sum(axis=1).argmin()].astype(int)
    alike = (abs(picture - colour).max(axis=2) < 255 * _SAME_COLOUR) & (paper > 1.5 * colour).any(axis=2)
    joined = ndimage.binary_propagation(alike & patch, np.ones((3, 3)), alike)
    return bool((joined & ~ndimage.maximum_filter(patch, window)).any())


def _cut_out(reflected: np.ndarray, page: np.ndarray) -> np.ndarray:
    """The page alone: set straight if all of it is in the picture, else cropped."""
    if on_border(page).any() or not _is_quadrilateral(page):
        return reflected[ndimage.find_objects(page.astype(np.uint8))[0]]
    corners = _corners(page)
    left, bottom, right, top = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    size = (round((top + bottom) / 2), round((left + right) / 2))
    quad = Image.Transform.QUAD, corners.ravel().tolist(), Image.Resampling.BILINEAR
    bands = [Image.fromarray(reflected[..., band]).transform(size, *quad) for band in range(3)]
    return np.dstack([np.asarray(band) for band in bands])


def _share(labels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The share of each label's pixels that lies in the mask."""
    return np.bincount(labels.ravel(), mask.ravel()) / np.maximum(np.bincount(labels.ravel()), 1)


def is_grey(picture: np.ndarray) -> bool:
    return bool((picture[..., 0] == picture[..., 1]).all() and (picture[..., 2] == picture[..., 1]).all())


def strongest(ink: np.ndarray) -> np.ndarray:
    """The highest of each pixel's three channels."""
    return np.maximum(np.maximum(ink[..., 0], ink[..., 1]), ink[..., 2])


def on_border(values: np.ndarray) -> np.ndarray:
    """The values of the outermost pixels."""
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _outline(mask: np.ndarray) -> np.ndarray:
    """The (x, y) corners of the first and the last pixel in each row."""
    y = np.flatnonzero(mask.any(axis=1))
    first, last = mask[y].argmax(axis=1), mask.shape[1] - mask[y, ::-1].argmax(axis=1)
    return np.vstack([np.column_stack([x, y + down]) for x in (first, last) for down in (0, 1)])


def _hull(mask: np.ndarray) -> np.ndarray:
    points, filled = _outline(mask), Image.new("1", mask.shape[::-1])
    ImageDraw.Draw(filled).polygon(points[ConvexHull(points).vertices].ravel().tolist(), fill=1)
    return np.asarray(filled).astype(bool)


def _corners(mask: np.ndarray) -> np.ndarray:
    """The (x, y) of the top left, bottom left, bottom right and top right corners."""
    points = _outline(mask)
    return points[(points @ [[-1, -1, 1, 1], [-1, 1, 1, -1]]).argmax(axis=0)]


def _is_quadrilateral(mask: np.ndarray) -> bool:
    x, y = _corners(mask).T
    between_corners = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    hull = ConvexHull(_outline(mask)).volume
    return bool(between_corners > 0.93 * hull and mask.sum() > 0.8 * hull)
