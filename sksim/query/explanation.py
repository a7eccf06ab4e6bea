"""Why a picture scores as it does."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..color.rankers import THETA, RankerLike, as_ranker
from ..color.search import DEFAULT_RANKER, SIGMA, checked_query, nearest_tuples, retrieve
from ..color.signatures import Signatures

_MOST_COUNTED = 20_000  # images; a larger collection is sampled, so that the count can follow a drag


def explain_match(
    signatures: Signatures,
    circles: ArrayLike,
    image: int | str,
    *,
    ranker: RankerLike = DEFAULT_RANKER,
    sigma: float = SIGMA,
    theta: float = THETA,
) -> pd.DataFrame:
    """Why an image scores as it does.

    Parameters
    ----------
    circles, ranker, sigma, theta
        As in `score_images`.
    image
        Its position or name.

    Returns
    -------
    For each circle: the image's nearest ``tuple`` and its ``distance``, both as the ranker measures them;
    whether the circle ``matched``; and what it ``adds`` to the image's score.
    """
    points, chosen, sigma, theta = checked_query(circles, ranker, sigma, theta)
    i = signatures.position(image)
    distances = chosen.distances(points, signatures.take([i]), sigma)
    alone = np.array([retrieve(signatures, point[None], chosen, sigma, theta)[i] for point in points])
    share = np.where(alone > -np.inf, alone, 0)
    if share.sum():  # a scorer may add its circles up or average them
        share *= retrieve(signatures, points, chosen, sigma, theta)[i] / share.sum()
    nearest = {"tuple": distances.argmin(axis=1), "distance": distances.min(axis=1)}
    return pd.DataFrame(nearest | {"matched": alone > -np.inf, "adds": share}).rename_axis("circle")


def shares_fitted(signatures: Signatures, circles: np.ndarray) -> list[float]:
    """The share of the images that each circle matches in the paper's space and range. The lower, the more it tells."""
    step = len(signatures) // _MOST_COUNTED + 1
    if step > 1:
        signatures = signatures.derived(
            "every few", partial(signatures.take, range(0, len(signatures), step))
        )
    return np.isfinite(nearest_tuples(signatures, circles, as_ranker("idf"), THETA)).mean(axis=1).tolist()
