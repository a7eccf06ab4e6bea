"""What a notebook works on: its checked parameters, and the data that they name."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..data import store
from ..data.benchmark import Benchmark, open_benchmark
from ..data.collection import Collection, open_collection
from ..data.demo import demo_folder
from ..data.errors import InputError
from .parameters import Parameters, from_notebook

if TYPE_CHECKING:
    import xarray as xr

    from ..color.signatures import Signatures


class Study(Parameters, frozen=True):
    """Parameters that open their own data. With no data named, that is the generated demo."""

    @property
    def is_demo(self) -> bool:
        return not (self.photos or self.benchmark or self.signatures)

    @cached_property
    def collection(self) -> Collection:
        """``photos``, or else the benchmark's."""
        if self.photos:
            return open_collection(self.photos, every=self.every, keyframe_folders=self.keyframe_folders)
        return self.bench.photos

    @cached_property
    def bench(self) -> Benchmark:
        """``benchmark`` with its own sketches, or with those in ``sketches``."""
        if not (self.benchmark or self.is_demo):
            raise InputError(
                "This study needs a benchmark: photos and sketches with classes. Set `benchmark`."
            )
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

    def color_signatures(self) -> "Signatures":
        """The saved ``signatures``, or else those extracted from `collection`."""
        from ..color.extraction import extract_signatures
        from ..color.signatures import Signatures

        if self.signatures:
            return Signatures.load(self.signatures)
        return extract_signatures(
            self.collection, **self.pick("position_weight", "merge_distance"), client=self.client
        )

    def pick(self, *names: str) -> dict[str, Any]:
        """Some parameters, to pass on as keyword arguments."""
        return {name: getattr(self, name) for name in names}

    def save(self, result: "xr.Dataset", name: str) -> None:
        """Write a result into ``out``, if that is set."""
        if self.out:
            store.save(result, self.out / name)

    @classmethod
    def of(cls, parameters: Parameters) -> "Study":
        return cls.model_construct(parameters.model_fields_set, **dict(parameters))


def open_study(namespace: Mapping[str, Any]) -> Study:
    """Check a notebook's parameters: ``study = sksim.open_study(globals())``, below its ``parameters`` cell."""
    return Study.of(from_notebook(namespace))
