"""What a notebook works on: its checked parameters, and the data that they name."""

import warnings
from collections.abc import Callable, Mapping, MutableMapping
from pathlib import Path
from typing import Any

import xarray as xr

from .. import views
from ..color.extraction import extract_signatures
from ..color.people.log import Log, open_log
from ..color.people.prediction import example_log
from ..color.signatures import Signatures
from ..data.benchmark import Benchmark, open_benchmark
from ..data.collection import Collection, open_collection
from ..data.demo import demo_folder
from ..data.inputs.checks import InputError, unknown
from ..data.storage import store
from .notebooks import assignments
from .parameters import PATHS, RUN, parsed, plain

SOURCES = ("photos", "benchmark", "signatures")  # without any of these, a study runs on the demo
_INJECTED = "# Parameters\n"  # how the cell begins that papermill adds


class Study:
    """A notebook's parameters as attributes, and the data that they name. With none, that is the demo.

    It reads the notebook's variables whenever it is asked, so a parameter's latest value counts.
    """

    def __init__(self, variables: Mapping[str, Any], paths: Mapping[str, Any] | None = None) -> None:
        self._variables, self._paths = variables, dict(paths or {})
        self._opened: dict[str, Any] = {}
        self.pick(*PATHS)
        if self.sketches and not self.benchmark:
            raise InputError("sketches need a benchmark, which says which photos each sketch should find.")

    def __getattr__(self, name: str) -> Any:
        if name in PATHS:
            # After `signatures = study.color_signatures()`, the parameter is still the path that it was.
            if _is_path(value := self._variables.get(name)):
                self._paths[name] = value
            elif name not in self._paths:
                raise InputError(
                    f"`{name}` is a parameter that takes a path. Give your variable another name."
                )
            return parsed(name, self._paths[name])
        if name.startswith("_") or name not in {*self._variables, *RUN}:
            raise AttributeError(f"The notebook has no parameter {name!r}. Add it to the parameters cell.")
        return self._variables.get(name)

    def pick(self, *names: str) -> dict[str, Any]:
        """Some parameters, to pass on as keyword arguments."""
        return {name: getattr(self, name) for name in names}

    @property
    def collection(self) -> Collection:
        """``photos``, or else the benchmark's."""
        if self.photos:
            return self._once(open_collection, self.photos, **self._declared("every", "keyframe_folders"))
        return self.bench.photos

    @property
    def bench(self) -> Benchmark:
        """``benchmark`` with its own sketches, or with those in ``sketches``."""
        if not self.benchmark and any(self.pick(*SOURCES).values()):
            raise InputError("This study needs photos and sketches that belong together. Set `benchmark`.")
        return self._once(open_benchmark, self.benchmark or demo_folder(), self.sketches)

    @property
    def client(self) -> Any:
        """A Dask client for ``scheduler``, or None."""
        return self._once(connect, self.scheduler) if self.scheduler else None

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

    def sketch_log(self, signatures: Signatures) -> Log:
        """The log that ``people`` names. Without one, simulated people stand in, and the report says so."""
        if self.people:
            return open_log(self.people, signatures)
        views.finding(
            "No log was given, so these “people” are simulated, and nothing here is about real ones."
        )
        return example_log(signatures, **self._declared("seed"))

    def stop(self, reason: str) -> None:
        """End the notebook here, without an error. The report has the reason in place of the rest."""
        views.say(reason, lead="The rest is skipped.")
        warnings.filterwarnings("ignore", "To exit")  # IPython's advice
        raise SystemExit(0)

    def _declared(self, *names: str) -> dict[str, Any]:
        return self.pick(*(name for name in names if self._variables.get(name) is not None))

    def _once(self, function: Callable, *arguments: Any, **options: Any) -> Any:
        if (key := repr((arguments, options))) not in self._opened:
            self._opened[key] = function(*arguments, **options)
        return self._opened[key]


def connect(scheduler: str) -> Any:
    """A Dask client."""
    try:
        from distributed import Client

        return Client(scheduler, timeout=10, set_as_default=False)
    except ImportError:
        raise InputError("A scheduler needs Dask: install sksim's `cluster` extra.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None


def _is_path(value: Any) -> bool:
    return (
        all(map(_is_path, value)) if isinstance(value, list | tuple) else isinstance(value, str | Path | None)
    )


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
    earlier = [value._paths for value in namespace.values() if isinstance(value, Study)]
    return Study(namespace, *earlier[:1])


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
