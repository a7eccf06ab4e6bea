"""Arrays as people have them: numpy's, labelled by pandas or xarray, or PyTorch's."""

from typing import Any

import numpy as np

from .checks import InputError
from .names import Finder


def numbers_of(given: Any) -> np.ndarray:
    """The values, without labels."""
    if hasattr(
        given, "detach"
    ):  # a tensor, which may have gradients, be on a GPU, or be of a type that numpy lacks
        given = given.detach().cpu()
        given = given.float() if given.is_floating_point() and given.element_size() < 4 else given
    return np.asarray(given)


def labels_of(given: Any, axis: int) -> list:
    """A DataFrame's or DataArray's labels along an axis, if it has any."""
    if hasattr(given, "columns"):
        return list(given.axes[axis])
    if hasattr(given, "indexes") and axis < given.ndim and given.dims[axis] in given.indexes:
        return list(given.indexes[given.dims[axis]])
    return []


def order_of(labels: list, finder: Finder, kind: str) -> list[int]:
    """For each of the finder's names, the position of its label. Empty where the labels are only positions."""
    names = finder.names
    places: dict[int, int] = {}
    found = [finder.find(str(label)) for label in labels]
    if labels == list(range(len(labels))):
        if None not in found and found != labels:
            raise InputError(
                f"The labels 0, 1, 2, … could be the {kind}' positions or their file names. Give names as text, "
                "or no labels with .to_numpy()."
            )
        return []
    for place, position in enumerate(found):
        if position is not None and places.setdefault(position, place) != place:
            raise InputError(f"Two labels of the {kind} name {names[position]}.")
    if missing := [name for position, name in enumerate(names) if position not in places]:
        raise InputError(
            f"The labels, such as {labels[0]!r}, lack {len(missing):,} of the {len(names):,} {kind}, such as "
            f"{missing[0]!r}. To go by position instead, give the values alone with .to_numpy()."
        )
    return [places[position] for position in range(len(names))]
