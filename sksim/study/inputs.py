"""What a notebook works on: its checked parameters, and the data that they name."""

from collections.abc import Mapping, MutableMapping
from functools import cached_property
from pathlib import Path
from typing import Any

import xarray as xr

from .. import views
from ..color.extraction import extract_signatures
from ..color.signatures import Signatures
from ..data import store
from ..data.benchmark import Benchmark, open_benchmark
from ..data.collection import Collection, open_collection
from ..data.demo import demo_folder
from ..data.errors import InputError, unknown
from .cells import assignments
from .parameters import DATA, KNOWN, checked, parsed

SOURCES = ("photos", "benchmark", "signatures")  # without any of these, a study runs on the demo
_INJECTED = "# Parameters\n"  # how the cell begins that papermill adds


class Study:
    """A notebook's parameters as attributes, and the data that they name. With none, that is the demo."""

    photos: list[Path]
    benchmark: Path | None
    signatures: Path | None
    sketches: list[Path | None]
    people: Path | None
    out: Path | None
    scheduler: str | None

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = dict(values)
        for name in (*DATA, "out", "scheduler"):
            setattr(self, name, checked(name, values.get(name)))
        if any(self.sketches) and not self.benchmark:
            raise InputError("sketches need a benchmark, which says which photos each sketch should find.")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._values:
            raise AttributeError(f"The notebook has no parameter {name!r}. Add it to the parameters cell.")
        return checked(name, self._values[name]) if name in KNOWN else self._values[name]

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def pick(self, *names: str) -> dict[str, Any]:
        """Some parameters, to pass on as keyword arguments."""
        return {name: getattr(self, name) for name in names}

    @property
    def is_demo(self) -> bool:
        return not any(self.pick(*SOURCES).values())

    @cached_property
    def collection(self) -> Collection:
        """``photos``, or else the benchmark's."""
        if self.photos:
            return open_collection(self.photos, **self._declared("every", "keyframe_folders"))
        return self.bench.photos

    @cached_property
    def bench(self) -> Benchmark:
        """``benchmark`` with its own sketches, or with those in ``sketches``."""
        if not (self.benchmark or self.is_demo):
            raise InputError("This study needs photos and sketches that belong together. Set `benchmark`.")
        if len(self.sketches) > 1:
            raise InputError("A notebook takes one folder of sketches. `sksim run` takes several.")
        return open_benchmark(self.benchmark or demo_folder(), sketches=next(iter(self.sketches), None))

    @cached_property
    def client(self) -> Any:
        """A Dask client for ``scheduler``, or None."""
        if not self.scheduler:
            return None
        try:
            from distributed import Client

            return Client(self.scheduler, timeout=10, set_as_default=False)
        except ImportError:
            raise InputError("A scheduler needs Dask: install sksim's `cluster` extra.") from None
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {self.scheduler}: {error}") from None

    def color_signatures(self) -> Signatures:
        """The saved ``signatures``, or else those extracted from `collection`."""
        if self.signatures:
            return Signatures.load(self.signatures)
        settings = self._declared("position_weight", "merge_distance")
        return extract_signatures(self.collection, **settings, client=self.client)

    def save(self, result: xr.Dataset, name: str) -> None:
        """Write a result into ``out``, if that is set."""
        if self.out:
            store.save(result, self.out / name)

    def _declared(self, *names: str) -> dict[str, Any]:
        return self.pick(*(name for name in names if name in self))


def open_study(namespace: MutableMapping[str, Any]) -> Study:
    """Check a notebook's parameters: ``study = sksim.open_study(globals())``, below its ``parameters`` cell.

    Values that papermill passed as text, such as "4,8" or "false", are parsed in the notebook's own variables,
    and a name that the cell does not have is an error.
    """
    views.setup()
    defaults, given = _papermill_cells(namespace)
    for name in given:
        if name not in defaults and name != "out":
            raise unknown("parameter", name, defaults)
        namespace[name] = plain(parsed(name, namespace[name], defaults.get(name)))
    return Study({**namespace, **_overwritten(namespace)})


def _overwritten(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """What each path was at the last `open_study`, if a later cell put data in its place.

    After ``signatures = study.color_signatures()``, the notebook can then be run again in the same kernel.
    """
    earlier = next((value for value in namespace.values() if isinstance(value, Study)), None)
    taken = [name for name in DATA if isinstance(namespace.get(name), Signatures | Collection | Benchmark)]
    if taken and earlier is None:
        raise InputError(f"`{taken[0]}` is a parameter that takes a path. Give your variable another name.")
    return {name: getattr(earlier, name) for name in taken}


def _papermill_cells(namespace: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What the parameters cell assigns, and what papermill's cell below it does."""
    cells = namespace.get("_ih", [])
    injected = [number for number, cell in enumerate(cells) if cell.startswith(_INJECTED)]
    if not injected or _is_interactive(namespace):
        return {}, {}
    defaults = assignments(cells[injected[-1] - 1])
    return defaults, assignments(cells[injected[-1]]) if defaults else {}


def _is_interactive(namespace: Mapping[str, Any]) -> bool:
    """Whether a person runs the cells, in any order. Only then may a cell ask for input."""
    request = getattr(namespace.get("get_ipython", lambda: None)(), "parent_header", None) or {}
    return request.get("content", {}).get("allow_stdin", False)


def plain(value: Any) -> Any:
    """The value as a user would write it in a cell: paths are text, and a single one is no list."""
    if not isinstance(value, list):
        return str(value) if isinstance(value, Path) else value
    if len(value) == 1 and isinstance(value[0], Path):
        return str(value[0])
    return [plain(item) for item in value]
