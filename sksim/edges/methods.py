"""One interface to every way of ranking photos for a sketch. What a user gives is resolved once, as a `Method`."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from ..data.collection import Collection
from ..data.inputs.checks import InputError, made_by, unknown
from ..data.inputs.own_code import is_reference, named
from ..data.storage.cache import digest
from .eoh import eoh
from .vectors import Scorer, Scorers


def chance(photos: Collection) -> Scorer:
    """Gives every photo the same score, which leaves the order to the seeded breaking of ties."""
    count = len(photos)
    return lambda sketches: np.zeros((len(sketches), count), np.float32)


# Each is a function (photos, **options) -> Scorer or Scorers. Its module may have ``provenance(options)``,
# for what else decides the scores.
METHODS = {
    "best": "sksim.edges.matching.best:best",
    "deep": "sksim.edges.matching.deep:deep",
    "eoh": eoh,
    "hog": "sksim.edges.matching.descriptors:hog",
    "chance": chance,
}
_OWN_DESCRIPTOR = "sksim.edges.matching.descriptors:own_descriptor"
_OWN_ARRAYS = "sksim.edges.matching.precomputed:Precomputed"


class Index(NamedTuple):
    """A collection made ready for search by one method. See `build_index`."""

    score: Scorer  # sketches as `read_sketch` gives them -> (sketches, photos), the higher the better
    parameters: dict[str, Any]
    fingerprint: str
    closeness: Scorer | None = None  # as in `Scorers`


class Method(NamedTuple):
    """A way of ranking. It has exactly one of ``build``, ``ready`` and ``arrays``."""

    label: str  # which names no folder
    parameters: dict[str, Any]
    build: Callable[..., Scorer | Scorers] | None = None  # from the photos and a Dask client
    ready: Index | None = None
    arrays: Any = None  # scores or embeddings that were computed elsewhere
    is_built_in: bool = False


# Methods in a list, or under labels of your own. Each is a `method` of `evaluate`, or a dict of its arguments.
Methods = Mapping[str, Any] | Sequence[Any]


def build_index(photos: Collection, method: Any = "best", *, client: Any = None, **options: Any) -> Index:
    """Make a collection ready for search. The indexes of named methods are kept for the next call.

    Parameters
    ----------
    method
        - "best": the best that needs no labels, training or download, with a switch for each step.
        - "deep": the same with a pretrained model, or with your ``embeddings`` (``model``, ``size``, ``align``).
        - "eoh" (``blocks``, ``bins``, ``orientation``), "hog" and "chance": the baselines.
        - Your own descriptor, compared by cosine: a function from a uint8 (240, 320, 3) picture to a vector,
          a scikit-learn transformer of (n, 240, 320, 3) arrays, or "file.py:name" for either.
        - An `Index` built earlier, which saves describing the photos again with your own descriptor.
    client
        A Dask client, on whose workers "best" and "deep" describe the photos.
    **options
        The named method's own.

    Examples
    --------
    >>> import sksim
    >>> photos = sksim.open_collection(sksim.demo_folder() / "photos" / "star")
    >>> build_index(photos, "eoh", blocks=4).parameters
    {'method': 'eoh', 'blocks': 4, 'bins': 8, 'orientation': 'angle'}
    """
    made_by("open_collection", "photos", photos, Collection)
    found = as_method(method, **options)
    if found.ready:
        if found.ready.fingerprint != photos.fingerprint:
            raise InputError("This index was built for other photos.")
        return found.ready
    if not (build := found.build):
        raise InputError(
            "Scores and embeddings that were computed elsewhere can be evaluated, but not searched."
        )

    def index() -> Index:
        built = build(photos, client)
        score, closeness = built if isinstance(built, Scorers) else (built, None)
        return Index(score, found.parameters, photos.fingerprint, closeness)

    return photos.derived(digest(found.parameters), index) if found.is_built_in else index()


def as_method(method: Any = "best", **options: Any) -> Method:
    """The method for anything that `evaluate` takes, or for a dict of its arguments."""
    if isinstance(method, Mapping):
        return as_method(**method, **options)
    if isinstance(method, str) and not is_reference(method) and not parts_of(method):
        return _built_in(method, options)
    if options:
        raise InputError(f"Only a named method takes options, such as {next(iter(options))!r}.")
    if isinstance(method, Method):
        return method
    if isinstance(method, Index):
        return Method(method.parameters["method"], method.parameters, ready=method)
    if parts := parts_of(method):
        arrays = resolve_name(_OWN_ARRAYS)(parts)
        return Method(arrays.label, {"method": arrays.kind}, arrays=arrays)
    descriptor = named("method", method, {})[1] if isinstance(method, str) else method
    name = getattr(descriptor, "__name__", type(descriptor).__name__)
    label = Path(method).name if isinstance(method, str) else name
    return Method(
        label, {"method": name}, lambda photos, _: resolve_name(_OWN_DESCRIPTOR)(photos, descriptor)
    )


def methods_by_name(methods: Methods) -> dict[str, Method]:
    """Each method, resolved, under a label of its own that names no folder. A dict keeps its labels.

    Examples
    --------
    >>> list(methods_by_name(["EOH", np.mean, np.mean, {"method": "eoh", "bins": 4}]))
    ['eoh', 'mean', 'mean (2)', 'eoh, bins=4']
    """
    if isinstance(methods, Mapping):
        return {str(label): as_method(method) for label, method in methods.items()}
    found: dict[str, Method] = {}
    for method in map(as_method, methods if isinstance(methods, list | tuple) else [methods]):
        taken = {*found, *([] if method.is_built_in else METHODS)}  # your `hog` is not ours
        labels = (f"{method.label} ({number})" if number > 1 else method.label for number in count(1))
        found[next(label for label in labels if label not in taken)] = method
    return found


def _built_in(text: str, options: dict[str, Any]) -> Method:
    name, function = named("method", text, METHODS)
    accepted = inspect.signature(function).parameters
    defaults = {key: each.default for key, each in accepted.items() if key not in ("photos", "client")}
    for option, value in options.items():
        if option not in defaults:
            raise (
                unknown(f"option of {name}", option, defaults)
                if defaults
                else InputError(f"{name} has no options.")
            )
        if isinstance(defaults[option], bool) and not isinstance(value, bool):
            raise InputError(f"{option} must be True or False, not {value!r}.")
    parameters = {"method": name} | {key: _plain(value) for key, value in (defaults | options).items()}
    parameters |= getattr(sys.modules[function.__module__], "provenance", lambda _: {})(defaults | options)

    def build(photos: Collection, client: Any) -> Scorer | Scorers:
        return function(photos, **options, **({"client": client} if "client" in accepted else {}))

    label = ", ".join([name, *(f"{key}={Path(str(parameters[key])).name}" for key in options)])
    return Method(label, parameters, build, is_built_in=True)


def _plain(value: Any) -> Any:
    """An option as JSON can hold it; an array stands as its hash."""
    if value is None or np.isscalar(value):
        return np.asarray(value).item()
    if isinstance(value, Path):
        return str(value)
    if (array := np.asarray(value)).dtype.kind not in "biuf":
        raise InputError(
            f"An option must be a number, a name or an array of numbers, not {type(value).__name__}."
        )
    return digest(array)


def parts_of(method: Any) -> list:
    """A method's arrays or their files, as in "scores.npy" or "sketches.npy+photos.npy". Other methods have none."""
    if isinstance(method, str | Path):
        text = str(method).strip()
        return re.split(r"(?i)(?<=\.npy)\s*\+\s*", text) if text.lower().endswith(".npy") else []
    return list(method) if type(method) in (tuple, list) else [method] if hasattr(method, "__array__") else []
