"""Photos as unit vectors, whose cosines say how alike they are."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from ..color.signatures import Signatures
from ..color.space import HEIGHT, WIDTH
from ..edges.vectors import unit, whitening

# The centres of the histogram's bins on each axis.
_X, _Y = np.array([1, 3, 5, 7]) * WIDTH / 8, np.array([1, 3, 5, 7]) * HEIGHT / 8
_L, _A, _B = (15, 50, 85), (-20, 0, 25), (-25, 0, 30)
_AXES, _SHRINKAGE = 64, 100.0
_BATCH = 2048  # images


def joint_vectors(colours: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """Unit vectors whose cosine is the mean of the cosines in `color_vectors` and in the embeddings."""
    return unit(np.hstack([colours, decorrelated(unit(embeddings))]))


def decorrelated(rows: np.ndarray) -> np.ndarray:
    """Unit vectors on the principal axes of the rows, so that unrelated photos have a cosine near 0."""
    return whitening(rows, _AXES, _SHRINKAGE)(rows)


def color_vectors(signatures: Signatures) -> np.ndarray:
    """A unit vector for each signature, from the square roots of a soft histogram over position and colour."""
    bounds = [*range(0, len(signatures), _BATCH), len(signatures)]
    return decorrelated(np.vstack([_root_histograms(signatures, *batch) for batch in pairwise(bounds)]))


def _root_histograms(signatures: Signatures, first: int, end: int) -> np.ndarray:
    offsets = signatures.offsets[first : end + 1]
    tuples = slice(offsets[0], offsets[-1])
    shares = np.ones((tuples.stop - tuples.start, 1), np.float32)
    for values, centres in zip(signatures.points[tuples].T, (_X, _Y, _L, _A, _B), strict=True):
        on_axis = np.column_stack([np.interp(values, centres, bin_) for bin_ in np.eye(len(centres))])
        shares = (shares[:, :, None] * on_axis[:, None].astype(np.float32)).reshape(len(shares), -1)
    weights = sparse.csr_array((signatures.weights[tuples], np.arange(len(shares)), offsets - offsets[0]))
    return unit(np.sqrt(weights @ shares)).astype(np.float16)
