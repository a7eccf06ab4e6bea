"""Each photo's most similar photos: among all in a small collection, and among the likeliest in a large one."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ...data.jobs import kernel, run_jobs
from ...data.storage.cache import Arrays
from ..vectors import unit

NEIGHBOURS = 50  # for each photo; √(N / 2) in a collection of N < 5,000
CANDIDATES = 16_384  # photos that each one is compared with, so that time grows with N and not with N²

Views = list[np.ndarray]  # unit rows, one a photo: the photos as they are, then any other view of them

_CELL = 256  # photos that share their candidates, on average
_ROUNDS = 6


class _Cells(NamedTuple):
    """The photos in groups of similar ones."""

    views: Views
    members: list[np.ndarray]
    likeness: np.ndarray  # (cells, cells)
    candidates: int


def nearest_photos(views: Views, candidates: int = CANDIDATES) -> Arrays:
    """The positions of each photo's ``nearest`` in falling ``similarity``. It is the same on every run."""
    n = len(views[0])
    k = min(NEIGHBOURS, int((n / 2) ** 0.5))
    nearest, similarity = np.empty((n, k), np.int32), np.empty((n, k), np.float32)
    cells = _in_cells(views, candidates)
    with threadpool_limits(1, "blas"):  # the jobs use every core already
        for cell, found in run_jobs(
            _search_cell, (cells, k), range(len(cells.members)), label="Linking photos"
        ):
            nearest[cells.members[cell]], similarity[cells.members[cell]] = found
    return {"nearest": nearest, "similarity": similarity}


def _in_cells(views: Views, candidates: int) -> _Cells:
    """Spherical k-means from seeded photos."""
    photos, n_cells = views[0], -(-len(views[0]) // _CELL)
    batches = np.array_split(np.arange(len(photos)), n_cells)
    if len(photos) <= candidates:
        return _Cells(views, batches, np.zeros((n_cells, n_cells)), candidates)
    centres = photos[np.random.default_rng(0).choice(len(photos), n_cells, replace=False)]
    for _ in range(_ROUNDS):
        owners = np.concatenate([(photos[batch] @ centres.T).argmax(axis=1) for batch in batches])
        order = np.argsort(owners, kind="stable")
        members = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)
        centres = unit(np.array([photos[cell].sum(axis=0) for cell in members]))
    likeness = [unit(np.array([view[cell].sum(axis=0) for cell in members])) @ centres.T for view in views]
    return _Cells(views, members, np.maximum.reduce(likeness), candidates)


def _search_cell(shared: tuple[_Cells, int], cell: int) -> tuple[np.ndarray, np.ndarray]:
    (cells, k), everyone = shared, shared[0].views[0]
    if len(everyone) <= cells.candidates:
        others, rows = np.arange(len(everyone)), everyone
    else:
        likeliest = np.argsort(-cells.likeness[cell], kind="stable")
        others = np.sort(np.concatenate([cells.members[each] for each in likeliest])[: cells.candidates])
        rows = everyone[others]
    own = cells.members[cell]
    found = []
    for batch in np.split(own, range(_CELL, len(own), _CELL)):
        similarity = cells.views[0][batch] @ rows.T
        for view in cells.views[1:]:
            np.maximum(similarity, view[batch] @ rows.T, out=similarity)
        found.append(_highest(similarity, batch, others, k))
    nearest, similarity = map(np.vstack, zip(*found, strict=True))
    return nearest, similarity


@kernel
def _highest(
    similarity: np.ndarray, own: np.ndarray, others: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each of the ``own`` photos, the k most similar ``others`` but itself, by insertion into a sorted list."""
    nearest, values = np.zeros((len(own), k), np.int32), np.full((len(own), k), -np.inf, np.float32)
    for row in range(len(own) if k else 0):
        for column, value in enumerate(similarity[row]):
            if value > values[row, k - 1] and others[column] != own[row]:
                place = k - 1
                while place and values[row, place - 1] < value:
                    nearest[row, place], values[row, place] = nearest[row, place - 1], values[row, place - 1]
                    place -= 1
                nearest[row, place], values[row, place] = others[column], value
    return nearest, values
