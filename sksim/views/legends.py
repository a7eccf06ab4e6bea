"""The colour and shape of each series, which stay the same from one chart to the next."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import altair as alt

from ..data.tables import wording
from .figures import COLORS

SHAPES = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-right"]


class Series(NamedTuple):
    color: Any
    shape: Any


_looks: dict[str, dict[str, Series]] = defaultdict(dict)  # by dimension and label


def series(dimension: str, labels: Iterable[Any], *, field: str | None = None) -> Series:
    """The ``color`` and ``shape`` channels for an Altair chart of your own: ``chart.encode(*series(…))``.

    A label of a dimension, such as the ranker "idf", keeps the look that it has in a kernel's first chart with it.
    ``field`` is the column that holds the labels, if it is not called ``dimension``.
    """
    shown, known = list(dict.fromkeys(map(wording.label, labels))), _looks[dimension]
    for label in shown:
        if label not in known:
            here = [known[other].color for other in shown if other in known]
            anywhere = [look.color for look in known.values()]
            rarest = min(COLORS, key=lambda color: (here.count(color), anywhere.count(color)))
            # There are more colours than shapes, so that few pairs repeat.
            known[label] = Series(rarest, SHAPES[len(known) % len(SHAPES)])
    shared: dict[str, Any] = {
        "shorthand": f"{field or dimension}:N",
        "title": wording.title(dimension),
        "legend": alt.Legend(orient="bottom", columns=5, symbolOpacity=1),
    }
    return Series(
        alt.Color(**shared).scale(domain=shown, range=[known[label].color for label in shown]),
        alt.Shape(**shared).scale(domain=shown, range=[known[label].shape for label in shown]),
    )
