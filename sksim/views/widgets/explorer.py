"""The cube explorer: from a cell of a simulation to its targets and the sketches behind them."""

from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

import traitlets
import xarray as xr

from ...color.signatures import Signatures, checked_signatures
from ...color.simulation import DIMS, scores_of_one_run
from ...color.sketching import ERRORS, ErrorModel, Person, gaussian, named_error
from ...color.space import HEIGHT, WIDTH
from ...color.strategies import OURS, STRATEGIES, UNIONS, Strategy, named_strategy
from ...data.collection import Collection
from ...data.inputs.checks import InputError, existing_file, unknown
from ...data.storage import store
from ...stats import summarize
from ..displays import Picture, grid_html
from ..illustrations import draw
from .base import Widget, static
from .explorer_chart import charts_html

_START = {"strategy": "Random", "sigma": 16, "n_circles": 2, "ranker": "idf"}
_TARGETS, _SKETCHES = 3, 2


class CubeExplorer(Widget):
    """Linked charts of a cube, with the hardest and the easiest targets of the chosen cell.

    Parameters
    ----------
    cube
        What `simulate` gave, or the file that it was saved to.
    signatures
        Those that were simulated. Without them, targets have only a name and a score.
    photos
        Their collection, to show each target's photo.
    strategies, error
        Your own functions, if the cube has any: a cube stores only their names.

    Attributes
    ----------
    cell : dict
        The chosen ``strategy``, ``sigma``, ``n_circles`` and ``ranker``. Assign any of them to move.

    Examples
    --------
    >>> import sksim
    >>> apart = Signatures([[40, 40, 50, 0, 0], [280, 200, 50, 0, 0]], [1, 1], [0, 1, 2])
    >>> explorer = CubeExplorer(sksim.simulate(apart, n_variations=2), apart)
    >>> explorer.cell = {"sigma": 4}
    >>> explorer.cell
    {'strategy': 'Random', 'sigma': 4.0, 'n_circles': 2, 'ranker': 'idf'}
    """

    cell = traitlets.Dict().tag(sync=True)

    _esm = static("dom.js", "kernel.js", "explorer.js")
    _settable = ("cell",)

    _charts = traitlets.Unicode().tag(sync=True)
    _labels = traitlets.Dict().tag(sync=True)
    _detail = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        cube: xr.Dataset | str | Path,
        signatures: Signatures | None = None,
        photos: Collection | None = None,
        *,
        strategies: Mapping[str, str | Strategy] | None = None,
        error: str | ErrorModel | None = None,
    ) -> None:
        cube = store.load(existing_file(cube, "cube file")) if isinstance(cube, str | Path) else cube
        self._scores = scores_of_one_run(cube)
        if cube.attrs.get("kind") != "scores":
            raise InputError("This cube has lost the attributes that say how it was simulated.")
        self._parameters = store.parameters_of(cube)
        self._summary = summarize(self._scores).reset_index()
        if signatures is not None:
            if checked_signatures(signatures).fingerprint != cube.fingerprint:
                raise InputError("This cube was simulated on other signatures. Give those, or none.")
            if photos is not None:
                signatures.link(photos)
        error_name, self._error = named_error(
            error or (used if (used := self._parameters["error"]) in ERRORS else gaussian)
        )
        self._signatures, self._has_error = signatures, error_name == self._parameters["error"]
        self._from_pixels = self._parameters.get("drawn_from") == "pixels"
        self._strategies = {name: name for name in [*STRATEGIES, *OURS]} | dict(strategies or {})
        super().__init__(_labels={dim: self._scores[dim].values.tolist() for dim in DIMS})
        self.cell = {dim: _nearest(self._labels[dim], value) for dim, value in _START.items()}

    @traitlets.validate("cell")
    def _whole_cell(self, proposal: Any) -> dict[str, Any]:
        cell = dict(self.cell)
        for dim, value in proposal.value.items():
            if dim not in DIMS:
                raise unknown("dimension", dim, DIMS)
            if value not in (labels := self._labels[dim]):
                raise unknown(dim, value, map(str, labels))
            cell[dim] = labels[labels.index(value)]
        return cell

    @traitlets.observe("cell")
    def _show_cell(self, _: object) -> None:
        scores = self._scores.sel(self.cell).dropna("target")
        self._charts = charts_html(self._summary, self.cell, scores.values, self._parameters["top_k"])
        if not scores.size:
            self._detail = "<p>No target has a tuple that this strategy would draw.</p>"
            return
        scores, shown = scores.sortby(scores), min(_TARGETS, -(-scores.size // 2))
        ends = {"Hardest targets": scores[:shown], "Easiest targets": scores[::-1][:shown]}
        columns = [
            f"<div><h4>{end}</h4>{_ties(some, scores)}{''.join(map(self._target, some))}</div>"
            for end, some in ends.items()
        ]
        if self.cell["strategy"] in UNIONS and self.cell["n_circles"] == 1:
            note = "With one circle a union is its first part, so the charts leave it out."
            columns.insert(0, f'<p class="sksim-wide">{note}</p>')
        self._detail = "".join(columns) + f'<p class="sksim-wide">{escape(self._why_no_sketches())}</p>'

    def _why_no_sketches(self) -> str:
        if self._signatures is None:
            return "Pass the cube’s signatures to see the targets and their simulated sketches."
        if self.cell["strategy"] not in self._strategies:
            return f"Pass strategies={{{self.cell['strategy']!r}: …}} to see the simulated sketches."
        if not self._has_error:
            return f"Pass error={self._parameters['error']} to see the simulated sketches."
        if self._from_pixels and getattr(self._signatures.photos, "names", None) != self._signatures.names:
            return "Pass the photos to see the simulated sketches, which were drawn from their pixels."
        return ""

    def _target(self, score: xr.DataArray) -> str:
        name, target = str(score.target_name.item()), int(score.target)
        heading = f"<p><strong>{float(score):.3f}</strong> {escape(name)}</p>"
        if self._signatures is None:
            return heading
        pictures: list[tuple[Picture, str]] = [
            (self._signatures.preview(target, (WIDTH, HEIGHT)), "Target"),
            (draw(self._signatures[target]), "Signature"),
        ]
        if not self._why_no_sketches():
            _, strategy = named_strategy(self._strategies[self.cell["strategy"]])
            person = Person(strategy, self._error, self._signatures.photos if self._from_pixels else None)
            draws = {name: self._parameters[name] for name in ("n_variations", "seed")}
            sketches = person.sketches(self._signatures, target, sigma=self.cell["sigma"], **draws)
            pictures += [
                (draw(circles=sketch[: self.cell["n_circles"]]), f"Sketch {i} of {len(sketches)}")
                for i, sketch in enumerate(sketches[:_SKETCHES], 1)
            ]
        return heading + grid_html(pictures, width=100)


def _ties(shown: xr.DataArray, scores: xr.DataArray) -> str:
    """A note, if targets that are not shown have the score of the last one that is."""
    some, tied = (int((each == float(shown[-1])).sum()) for each in (shown, scores))
    note = f"{tied} targets tie at {float(shown[-1]):.3f}. Only {some} of them can be shown here."
    return f'<p class="sksim-aside">{note}</p>' if tied > some else ""


def _nearest(labels: list, value: Any) -> Any:
    """``value`` if it is among the labels, else the closest number or the first name."""
    if isinstance(value, str):
        return value if value in labels else labels[0]
    return min(labels, key=lambda label: abs(label - value))
