"""Comparing a vision transformer's patch tokens in place, which tells one photo from others of its kind.

A picture keeps only the signs of its tokens on a coarse grid: 4.7 kB for a model of the base size. They do not
depend on the collection, so they are cached, and each index whitens them for itself.
"""

import numpy as np

from ...data.jobs import kernel
from ..vectors import unit
from .alignment import as_bytes, gaussians, refined, whole_match
from .whitening import crowding, whitening

GRID = 7
DEPTH = 2 / 3  # the share of the model's layers that the tokens have passed
_BLUR = 0.4  # of a cell
FORM = GRID, DEPTH, _BLUR  # what the cached signs depend on
_AXES, _SHRINKAGE = 96, 0.2
_OVERALL = 0.5  # the share taken off of a picture's mean token, which tells its kind and its style
_STIFFNESS = 0.03 / GRID**2  # the cost of moving a cell by one, against a cosine
_SAMPLE, _BATCH = 300, 256  # photos


def signs_of(tokens: np.ndarray) -> np.ndarray:
    """Packed bits for each picture's (n, width) tokens: a square grid, perhaps after a class token or registers."""
    side = int(np.sqrt(tokens.shape[1]))
    weights = gaussians(GRID, side, _BLUR)
    cells = np.kron(weights, weights) @ unit(tokens[:, -side * side :])
    return np.packbits(cells > 0, axis=2).reshape(len(tokens), -1)


class PatchMatcher:
    """The `signs_of` a collection's photos. Each side loses its mean, the sketches that of other ``drawings``."""

    def __init__(self, photos: np.ndarray, drawings: np.ndarray) -> None:
        batches = np.array_split(photos, -(-len(photos) // _BATCH))
        mean = np.sum([_unpacked(batch).sum(axis=0) for batch in batches], axis=0) / len(photos)
        sample = _unpacked(photos[np.random.default_rng(0).permutation(len(photos))[:_SAMPLE]]) - mean
        self._axes = whitening(sample, _AXES, _SHRINKAGE).matrix
        self._drawings_mean = _unpacked(drawings).mean(axis=0)
        self._photos = np.concatenate([as_bytes(self._described(batch, mean)) for batch in batches])
        self.crowding = crowding(self._photos)

    def scores(self, sketches: np.ndarray, prior: np.ndarray, shortlist: int) -> np.ndarray:
        """(sketches, photos): the cosine once each cell has moved to where it fits best, for a ``shortlist``."""
        rows = []
        for sketch, other in zip(self._described(sketches, self._drawings_mean), prior, strict=True):
            in_place = whole_match(sketch, self._photos)
            rows.append(refined(in_place, in_place + other, shortlist, _moved_match, sketch, self._photos))
        return np.array(rows)

    def _described(self, signs: np.ndarray, mean: np.ndarray) -> np.ndarray:
        cells = (_unpacked(signs) - mean) @ self._axes
        cells -= _OVERALL * cells.mean(axis=1, keepdims=True)
        return unit(cells.reshape(len(cells), -1))


def _unpacked(signs: np.ndarray) -> np.ndarray:
    return np.unpackbits(signs, axis=1).reshape(len(signs), GRID * GRID, -1).astype(np.float32)


@kernel(fastmath=True)
def _moved_match(sketch: np.ndarray, photos: np.ndarray) -> np.ndarray:
    cells, totals = sketch.reshape(GRID, GRID, -1), np.zeros(len(photos), np.float32)
    for number in range(len(photos)):
        photo = photos[number].astype(np.float32)
        photo = (photo / np.float32(np.sqrt((photo * photo).sum()) + 1e-12)).reshape(GRID, GRID, -1)
        for y, x in np.ndindex(GRID, GRID):
            best = -1.0
            for i in range(max(y - 1, 0), min(y + 2, GRID)):
                for j in range(max(x - 1, 0), min(x + 2, GRID)):
                    product = np.float32(0)
                    for axis in range(cells.shape[2]):
                        product += cells[y, x, axis] * photo[i, j, axis]
                    best = max(best, product - _STIFFNESS * (abs(i - y) + abs(j - x)))
            totals[number] += best
    return totals
