"""A baseline without signatures: a grid of mean colours for each image, as later video search tools use."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from ..data.collection import Collection
from ..data.inputs.checks import InputError, whole_number
from .extraction import THUMBNAIL, thumbnail_points
from .rankers import Ranker
from .signatures import Signatures
from .space import HEIGHT, WIDTH


def grid_ranker(photos: Collection, *, cell: int = 40) -> Ranker:
    """The ranker that scores an image by minus the mean ΔE from each circle to the cell that it lies in.

    Parameters
    ----------
    photos
        The collection that the signatures were extracted from.
    cell
        The side of a cell in the 320×240 frame: 5, 10, 20, 40 or 80.
    """
    if whole_number("cell", cell) not in (5, 10, 20, 40, 80):
        raise InputError(f"cell must be 5, 10, 20, 40 or 80, not {cell}.")
    shape, names = (HEIGHT // cell, WIDTH // cell), photos.names
    means = photos.describe(
        partial(_cell_means, shape=shape), key=("cells", shape), at_least=THUMBNAIL, keep_bars=True
    )
    colours = np.ascontiguousarray(np.moveaxis(np.reshape(means, (-1, 3, *shape)), (2, 3), (0, 1)))

    def grid(circles: np.ndarray, signatures: Signatures) -> np.ndarray:
        if signatures.names != names:
            raise InputError("The grid was made from another collection than these signatures.")
        rows, columns = np.clip(circles[:, 1::-1] // cell, 0, np.subtract(shape, 1)).astype(int).T
        return -np.linalg.norm(colours[rows, columns] - circles[:, None, 2:], axis=2).mean(axis=0)

    return Ranker(grid)


def _cell_means(images: Iterable[np.ndarray], shape: tuple[int, int]) -> np.ndarray:
    (rows, columns), side = shape, THUMBNAIL[0] // shape[1]
    colours = [thumbnail_points(image)[2:] for image in images]
    return np.reshape(colours, (-1, 3, rows, side, columns, side)).mean(axis=(3, 5))
