"""Searching with a colour painting or an example photo."""

import numpy as np

from ..color.extraction import DEFAULTS, cluster_images
from ..color.people.calibrated import CALIBRATION
from ..color.rankers import Ranker
from ..color.search import SIGMA, retrieve
from ..color.signatures import Signatures
from ..color.space import chroma
from ..data.inputs.checks import InputError

_WHITE_LIGHTNESS, _WHITE_CHROMA = 96, 4


def painting_scores(signatures: Signatures, painting: np.ndarray) -> np.ndarray:
    """Minus the mean distance from the painting's tuples to each image's nearest. White counts as unpainted."""
    settings = {name: signatures.parameters.get(name, default) for name, default in DEFAULTS.items()}
    points = cluster_images([painting], **settings)[0][:, :5]
    painted = points[(points[:, 2] < _WHITE_LIGHTNESS) | (chroma(points) > _WHITE_CHROMA)]
    if not len(painted):
        raise InputError("The painting is blank: white and transparent areas count as unpainted.")
    return retrieve(signatures, painted, _NEAREST, SIGMA, np.inf)


def _nearness(distance: float, circle: object) -> float:
    return -distance


_NEAREST = Ranker(_nearness, scale=CALIBRATION.ranker().scale)
