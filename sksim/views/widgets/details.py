"""Why a picture was found, as HTML. Only numbers and pixels go into it."""

from typing import Any

import numpy as np
import pandas as pd

from ...color.signatures import Signature
from ...color.space import to_circles
from ...edges.eoh import cell_histograms, find_edges
from ...edges.vectors import unit
from ...stats.wording import number
from ..displays import Picture, grid_html
from ..illustrations import draw, draw_cells

_COLUMNS = ["tuple", "distance", "matched", "adds"]
_BY_ANGLE = [1, 2, 0, 3]  # the paper's four directional masks, in the order of four bins of angles


def color_match(photo: Picture, signature: Signature, circles: np.ndarray, match: pd.DataFrame) -> str:
    """The paper's Figure 1 for (k, 5) circles and their `explain_match`."""
    links = match["tuple"][match.matched].to_dict()
    caption = f"Its signature of {len(signature.points)} tuples. Each circle is joined to the one it matched."
    pictures = grid_html([(photo, "The picture"), (draw(signature, circles, links), caption)], width=240)
    total = match.adds.sum()
    has_shares = total > 0 and (match.adds >= 0).all()
    rows = []
    for i, (nearest, distance, matched, adds) in enumerate(match[_COLUMNS].itertuples(index=False)):
        share = f'<meter value="{adds / total:.3f}"></meter> {adds / total:.0%}' if has_shares else "–"
        cells = [
            f"{_swatch(circles[i])} {i + 1}",
            _described(signature.points[nearest]) if matched else "no match",
            f"{distance:.1f}",
            number(adds, 2),
            share,
        ]
        rows.append("<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>")
    head = "".join(f"<th>{title}</th>" for title in ("Circle", "Tuple", "Distance", "Adds", "Share"))
    return f"{pictures}<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"


def edge_match(sketch: np.ndarray, photo: np.ndarray, parameters: dict[str, Any]) -> str:
    """The paper's edges and cell histograms of both pictures, on the grid of a method's ``parameters``."""
    settings = {key: parameters[key] for key in ("blocks", "bins", "orientation") if key in parameters}
    drawn = _BY_ANGLE if settings.get("orientation") == "masks" else slice(None)
    rows, counts = [], []
    for name, picture in (("sketch", sketch), ("photo", photo)):
        counts.append(cell_histograms(picture, **settings))
        steps: list[tuple[Picture, str]] = [
            (picture, f"The {name}"),
            (~find_edges(picture), f"The {name}’s edges"),
            (draw_cells(counts[-1][..., drawn]), f"The {name}’s cell histograms"),
        ]
        rows.append(grid_html(steps, width=212))
    (blocks, _, bins), cosine = counts[0].shape, unit(counts[0].ravel()) @ unit(counts[1].ravel())
    role = (
        "the lines’ score" if parameters["method"] == "eoh" else "what the paper’s method, eoh, would score"
    )
    text = (
        f"Each of the {blocks} × {blocks} cells counts its edge pixels in {bins} bins. A stroke lies along "
        f"its bin’s edges, and is longer for more. The histograms’ cosine, {cosine:.2f}, is {role}."
    )
    return f'<div>{"".join(rows)}</div><p class="sksim-aside">{text}</p>'


def _described(point: np.ndarray) -> str:
    [(x, y, _)] = to_circles(point)
    return f"{_swatch(point)} at {x:.2f}, {y:.2f}"


def _swatch(point: np.ndarray) -> str:
    return f'<span class="sksim-dot" style="background:{to_circles(point)[0][2]}"></span>'
