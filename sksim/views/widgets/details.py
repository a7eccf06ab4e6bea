"""Why a picture was found, as HTML."""

from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from ...color.signatures import Signature
from ...color.space import to_circles
from ...data.media.bars import without_bars
from ...data.tables.wording import number
from ...edges.eoh import cell_histograms, find_edges
from ..displays import Picture, grid_html
from ..illustrations import draw, draw_cells

_COLUMNS = ["tuple", "distance", "matched", "adds"]
_INK = "#d50000"
_BY_ANGLE = [1, 2, 0, 3]  # the paper's four directional masks, in the order of four bins of angles


def terms_table(terms: Mapping[str, np.ndarray], image: int, scorers: Mapping[str, str]) -> str:
    """What each part of the query adds to a picture's score, and how the part alone would rank it."""
    rows = [
        [
            escape(f"{part.capitalize()}, by {scorers[part]}" if part in scorers else part.capitalize()),
            number(scores[image], 2),
            f"{(scores > scores[image]).sum() + 1:,} of {len(scores):,}",
        ]
        for part, scores in terms.items()
    ]
    total = ["The score", number(sum(scores[image] for scores in terms.values()), 2), ""]
    return _table(["Part", "Adds", "Rank by this part"], [*rows, total])


def color_match(signature: Signature, circles: np.ndarray, match: pd.DataFrame, *, is_alone: bool) -> str:
    """The paper's Figure 1 for (k, 5) circles and their `explain_match`. Alone, they share out the score."""
    links = match["tuple"][match.matched].to_dict()
    caption = f"Its signature of {len(signature.points)} tuples. Each circle is joined to the one it matched."
    total, rows = match.adds.sum(), []
    has_shares = total > 0 and (match.adds >= 0).all()
    for i, (nearest, distance, matched, adds) in enumerate(match[_COLUMNS].itertuples(index=False)):
        share = f'<meter value="{adds / total:.3f}"></meter> {adds / total:.0%}' if has_shares else "–"
        described = _described(signature.points[nearest]) if matched else "no match"
        rows.append([f"{_swatch(circles[i])} {i + 1}", described, f"{distance:.1f}", number(adds, 2), share])
    titles = ["Circle", "Tuple", "Distance", *(["Adds", "Share"] if is_alone else [])]
    table = _table(titles, [row[: len(titles)] for row in rows])
    return grid_html([(draw(signature, circles, links), caption)], width=240) + table


def eoh_match(sketch: np.ndarray, photo: np.ndarray, parameters: dict[str, Any], cosine: float) -> str:
    """The paper's edges and cell histograms of both pictures, on the grid of the method's ``parameters``."""
    settings = {key: parameters[key] for key in ("blocks", "bins", "orientation") if key in parameters}
    drawn = _BY_ANGLE if settings.get("orientation") == "masks" else slice(None)
    rows = []
    for name, picture in (("sketch", sketch), ("photo", without_bars(photo))):
        counts = cell_histograms(picture, **settings)
        steps: list[tuple[Picture, str]] = [
            (picture, f"The {name}"),
            (~find_edges(picture), f"The {name}’s edges"),
            (draw_cells(counts[..., drawn]), f"The {name}’s cell histograms"),
        ]
        rows.append(grid_html(steps, width=212))
    blocks, _, bins = counts.shape
    text = (
        f"Each of the {blocks} × {blocks} cells counts its edge pixels in {bins} bins. A stroke lies along "
        f"its bin’s edges, and is longer for more. The histograms’ cosine, {cosine:.2f}, is the lines’ own score."
    )
    return f'<div>{"".join(rows)}</div><p class="sksim-aside">{text}</p>'


def overlay_match(sketch: np.ndarray, photo: np.ndarray, method: str) -> str:
    """The sketch over the photo, which line search sees without its bars."""
    picture = Image.fromarray(without_bars(photo))
    ink = Image.fromarray(255 - sketch[..., 0]).resize(picture.size, Image.Resampling.BOX)
    paler = Image.blend(picture, Image.new("RGB", picture.size, "white"), 0.4)
    both = Image.composite(Image.new("RGB", picture.size, _INK), paler, ImageOps.autocontrast(ink))
    return grid_html([(both, f"The lines where they were drawn. They were scored by {method}.")], width=240)


def _table(titles: list[str], rows: list[list[str]]) -> str:
    head = "".join(f"<th>{title}</th>" for title in titles)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _described(point: np.ndarray) -> str:
    [(x, y, _)] = to_circles(point)
    return f"{_swatch(point)} at {x:.2f}, {y:.2f}"


def _swatch(point: np.ndarray) -> str:
    return f'<span class="sksim-dot" style="background:{to_circles(point)[0][2]}"></span>'
