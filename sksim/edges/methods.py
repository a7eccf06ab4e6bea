"""One interface to every way of ranking photos for a sketch."""

import inspect
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..data.cache import digest
from ..data.collection import Collection
from ..data.errors import InputError, made_by, one_of, unknown
from ..data.files import public_name
from ..data.own_code import is_reference, load_object
from .pretrained import find_checkpoint, require_extra

Scorer = Callable[[Sequence[np.ndarray]], np.ndarray]

# Each method is a function (photos, **options) -> Scorer, in a module that loads when it is first asked for.
METHODS = {"best": "best", "deep": "deep", "eoh": "baselines", "hog": "baselines", "chance": "baselines"}


class Index(NamedTuple):
    """A collection made ready for search by one method. See `build_index`."""

    score: Scorer  # sketches as `read_sketch` gives them -> (sketches, photos), the higher the better
    parameters: dict[str, Any]
    fingerprint: str


def build_index(photos: Collection, method: Any = "best", *, client: Any = None, **options: Any) -> Index:
    """Make a collection ready for search. The indexes of named methods are kept for the next call.

    Parameters
    ----------
    method
        - "best": the best that needs no labels, training or download; see `sksim.edges.best.best`.
        - "deep": the same with a pretrained model, or with your ``embeddings``; see `sksim.edges.deep.deep`.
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
    if isinstance(method, str) and not is_reference(method):
        return _named(photos, method, options, client)
    if options:
        raise InputError(f"Only a named method takes options, such as {next(iter(options))!r}.")
    if isinstance(method, Index):
        if method.fingerprint != photos.fingerprint:
            raise InputError("This index was built for other photos.")
        return method
    from .baselines import own_descriptor

    descriptor = load_object(method) if isinstance(method, str) else method
    name = getattr(descriptor, "__name__", type(descriptor).__name__)
    return Index(own_descriptor(photos, descriptor), {"method": name}, photos.fingerprint)


def usable_method(name: str) -> str:
    """A method's own name, if it can run here with its default options."""
    if (name := one_of("method", name, METHODS)) == "deep":
        require_extra()
    return name


def _named(photos: Collection, method: str, options: dict[str, Any], client: Any) -> Index:
    name = one_of("method", method, METHODS)
    build = getattr(import_module(f"{__package__}.{METHODS[name]}"), name)
    accepted = inspect.signature(build).parameters
    defaults = {key: each.default for key, each in accepted.items() if key not in ("photos", "client")}
    for option in options.keys() - defaults.keys():
        raise (
            unknown(f"option of {name}", option, defaults)
            if defaults
            else InputError(f"{name} has no options.")
        )
    for option, value in options.items():
        if isinstance(defaults[option], bool) and not isinstance(value, bool):
            raise InputError(f"{option} must be True or False, not {value!r}.")
    parameters = {"method": name} | {key: _plain(value) for key, value in (defaults | options).items()}
    if name == "deep" and parameters["embeddings"] is None:
        checkpoint = find_checkpoint(parameters["model"])
        parameters["model"] = public_name(parameters["model"])
        parameters |= {"revision": checkpoint.revision, "precision": checkpoint.precision}
    where = {"client": client} if "client" in accepted else {}
    return photos.derived(
        digest(parameters), lambda: Index(build(photos, **options, **where), parameters, photos.fingerprint)
    )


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
