"""Signatures and colour sketches as pictures."""

import numpy as np

from ..color.pictures import draw
from ..color.search import explain_match, search_color
from ..color.signatures import Signatures
from ..color.space import HEIGHT, WIDTH, to_circles
from ..data.collection import Collection
from .grids import pictures


def example(
    photos: Collection, signatures: Signatures, target: int, circles: np.ndarray, *, sigma: float
) -> None:
    """The paper's Figure 1: a photo, its signature, a sketch of it, the matches, and what the search finds."""
    name, signature = signatures.names[target], signatures[target]
    match = explain_match(signatures, circles, target, ranker="idf", sigma=sigma)
    links = match["tuple"][match.matched].to_dict()
    distances = ", ".join(f"{distance:.0f}" for distance in match.distance)
    pictures(
        [
            (photos.read(name, at_least=(WIDTH, HEIGHT)), f"The target, {name}"),
            (draw(signature), f"Its signature: {len(signature.points)} tuples, with areas by weight"),
            (draw(circles=circles), f"A simulated sketch of {len(circles)} circles at σ = {sigma:g}"),
            (draw(signature, circles, links), f"Each circle and its nearest tuple, at distances {distances}"),
        ],
        title="From a photo to a sketch (the paper's Figure 1)",
        width=330,
    )
    found = search_color(signatures, to_circles(circles), top_k=6, ranker="idf", sigma=sigma)
    place = (
        f"The target is framed, in place {found.index[found.name == name][0]}."
        if name in set(found.name)
        else ""
    )
    pictures(
        [
            (photos.read(row.name, at_least=(WIDTH, HEIGHT)), f"{row.Index}. score {row.score:.2f}")
            for row in found.itertuples()
        ],
        f"The best matches for this sketch. {place or 'The target is not among them.'}",
        marked=np.flatnonzero(found.name == name),
        width=138,
    )
