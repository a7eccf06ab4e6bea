"""Signatures and colour sketches as pictures."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from ..color.search import explain_match, search_color
from ..color.signatures import Signature, Signatures
from ..color.space import HEIGHT, WIDTH, to_circles
from ..data.collection import Collection
from .grids import pictures

_ZOOM = 3  # drawn large and then shrunk, which smooths the edges


def draw(
    signature: Signature | None = None, circles: ArrayLike = (), links: dict[int, int] | None = None
) -> Image.Image:
    """A signature's tuples as discs with areas by weight, and (k, 5) circles on top with a double ring.

    ``links`` maps a circle to the tuple that it matched. Those tuples are ringed and joined to their circles.
    """
    page = Image.new("RGB", (WIDTH * _ZOOM, HEIGHT * _ZOOM), "#f2f2f2")
    pen = ImageDraw.Draw(page)
    drawn = [(x * page.width, y * page.height, colour) for x, y, colour in to_circles(circles)]
    if signature is not None:
        tuples = [(x * page.width, y * page.height, colour) for x, y, colour in to_circles(signature.points)]
        radii = np.sqrt(signature.weights / signature.weights.sum()) * 95 * _ZOOM
        for i in np.argsort(-radii):
            matched = i in (links or {}).values()
            pen.circle(
                tuples[i][:2],
                radii[i],
                tuples[i][2],
                "black" if matched else "#aaa",
                2 * _ZOOM if matched else 2,
            )
        for circle, i in (links or {}).items():
            pen.line([drawn[circle][:2], tuples[i][:2]], "white", 5 * _ZOOM)
            pen.line([drawn[circle][:2], tuples[i][:2]], "black", 2 * _ZOOM)
    radius = (16 if signature is None else 8) * _ZOOM
    for x, y, colour in drawn:
        pen.circle((x, y), radius + _ZOOM, "black")
        pen.circle((x, y), radius, colour, "white", 2 * _ZOOM)
    return page.reduce(2)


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
