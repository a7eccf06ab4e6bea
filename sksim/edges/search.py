"""Ranking a collection for one line sketch."""

from typing import TYPE_CHECKING, Any

from ..data.collection import Collection
from ..data.inputs.checks import whole_number
from ..data.media.images import ImageLike
from ..data.results import result_table
from .methods import build_index
from .sketch import read_sketch

if TYPE_CHECKING:
    import pandas as pd


def search_edges(
    photos: Collection, sketch: ImageLike, *, top_k: int = 20, method: Any = "best", **options: Any
) -> "pd.DataFrame":
    """The photos that best fit a line sketch.

    The first call indexes the photos, and later ones reuse the index.

    Parameters
    ----------
    sketch
        An image file or array; see `read_sketch`.
    method, **options
        As in `build_index`.

    Returns
    -------
    A table of ``name`` and ``score`` by rank, with ``video`` and ``time`` if there are keyframes.

    Examples
    --------
    >>> import sksim
    >>> photos = sksim.open_collection(sksim.demo_folder() / "photos")
    >>> found = search_edges(photos, sksim.demo_folder() / "sketches/star/0008.png", top_k=3)
    >>> [name.split("/")[0] for name in found.name]
    ['star', 'star', 'star']
    """
    top_k, drawn = whole_number("top_k", top_k), read_sketch(sketch)
    return result_table(photos, build_index(photos, method, **options).score([drawn])[0], top_k)
