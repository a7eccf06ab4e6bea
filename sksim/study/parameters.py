"""Every parameter of a study, checked in one place, whether it comes from a flag, a file or a notebook."""

import ast
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from ..color.grid import N_CIRCLES, SIGMAS, THETA, check_size
from ..color.rankers import as_ranker
from ..color.strategies import STRATEGIES, named_strategy
from ..data.errors import InputError, look_up, unknown
from ..data.files import existing_folder
from ..edges.eoh import MAX_BINS, MAX_BLOCKS
from ..edges.methods import COMPARED, usable_method
from ..edges.paper import BINS, BLOCKS

NOTHING = ("none", "null", "~")


def _nothing_as_none(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() in NOTHING else value


def _as_list(value: Any) -> Any:
    """Flags and papermill pass "[4, 8]" or "4,8" as text, and 8 as a number."""
    if isinstance(value, str):
        return [item.strip("'\"") for item in re.split(r"[\s,;]+", value.strip(" []()")) if item]
    return value if isinstance(value, list | tuple | range) else [value]


def _as_paths(value: Any) -> Any:
    """A path may hold commas and spaces, so text is one path."""
    return [] if _nothing_as_none(value) is None else value if isinstance(value, list | tuple) else [value]


def _distinct(values: list) -> list:
    if len(set(values)) < len(values):
        raise ValueError("has the same value twice")
    return values


def _digits(value: Any) -> Any:
    if isinstance(value, bool) or (isinstance(value, str) and re.search(r"[.,]", value)):
        raise ValueError("should be a whole number, written without separators")
    return value


def _path(value: Any) -> Path:
    if not str(value).strip():
        raise ValueError("is empty")
    return Path(str(value)).expanduser().resolve()


def _file(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"There is no file '{path}'.")
    return path


Count = Annotated[int, BeforeValidator(_digits), Field(ge=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
AnyPath = Annotated[Path, BeforeValidator(_path)]
Folder = Annotated[AnyPath, AfterValidator(existing_folder)]
File = Annotated[AnyPath, AfterValidator(_file)]
Optional = BeforeValidator(_nothing_as_none)
Listed = (BeforeValidator(_as_list), AfterValidator(_distinct), Field(min_length=1))

NOTEBOOKS = {
    "color": "01_color_sketches",
    "edges": "02_edge_histograms",
    "methods": "03_edge_methods",
    "people": "04_people",
    "parameters": "05_parameters",
    "time": "06_time_ordered",
}


def _study(name: str) -> str:
    return look_up("study", name, {key: key for key in NOTEBOOKS})


class Parameters(BaseModel, frozen=True):
    """See docs/running.md."""

    # What to read
    photos: Annotated[list[Folder], BeforeValidator(_as_paths)] = []
    benchmark: Annotated[Folder | None, Optional] = None
    sketches: Annotated[list[Annotated[Folder | None, Optional]], BeforeValidator(_as_paths)] = []
    signatures: Annotated[File | None, Optional] = None
    people: Annotated[File | None, Optional] = None
    every: Positive = 1.0
    keyframe_folders: bool = False

    # What to run and write
    studies: Annotated[list[Annotated[str, AfterValidator(_study)]], *Listed] = ["color", "edges", "methods"]
    notebooks: Annotated[Folder | None, Optional] = None
    out: Annotated[AnyPath | None, Optional] = None
    title: str = ""
    credit: str = ""
    publish: bool = False
    scheduler: Annotated[str | None, Optional] = None
    seed: Annotated[int, BeforeValidator(_digits), Field(ge=0)] = 0

    # Colour sketches
    position_weight: Positive = 0.3
    merge_distance: Positive = 18.0
    strategies: Annotated[list[Annotated[str, AfterValidator(lambda s: named_strategy(s)[0])]], *Listed] = (
        list(STRATEGIES)
    )
    sigmas: Annotated[list[Positive], *Listed] = list(SIGMAS)
    n_circles: Annotated[list[Count], *Listed] = list(N_CIRCLES)
    rankers: Annotated[list[Annotated[str, AfterValidator(lambda r: as_ranker(r).name)]], *Listed] = [
        "minmax",
        "idf",
    ]
    n_targets: Count = 500
    n_variations: Count = 50
    top_k: Annotated[Annotated[Count, Field(ge=2)] | None, Optional] = None
    theta: Annotated[float, Field(gt=0)] = THETA

    # The parameter batch, and time-ordered sketches
    thetas: Annotated[list[Annotated[float, Field(gt=0)]], *Listed] = [THETA, 2 * THETA]
    merge_distances: Annotated[list[Positive], *Listed] = [18.0, 27.0]
    position_weights: Annotated[list[Positive], *Listed] = [0.3]
    window: Positive = 5.0
    n_sketches: Annotated[list[Count], *Listed] = [1, 2, 3]
    target_videos: str = "*"

    # Edge sketches
    blocks: Annotated[list[Annotated[Count, Field(le=MAX_BLOCKS)]], *Listed] = list(BLOCKS)
    bins: Annotated[list[Annotated[Count, Field(le=MAX_BINS)]], *Listed] = list(BINS)
    methods: Annotated[list[Annotated[str, AfterValidator(usable_method)]], *Listed] = list(COMPARED)
    tuned_classes: Annotated[list[int | str], BeforeValidator(_as_list)] = []
    trec: bool = False

    def check_cube(self, n_images: int) -> None:
        """Refuse a cube that would be too large on a collection of this size."""
        cells = len(self.strategies) * len(self.sigmas) * len(self.n_circles) * len(self.rankers)
        check_size(cells, min(self.n_targets, n_images), self.n_variations, self.top_k or 0)

    def model_post_init(self, _: Any) -> None:
        self.check_cube(1)
        if any(self.sketches) and not self.benchmark:
            raise InputError(
                "sketches need a benchmark, whose classes say which photos each sketch should find."
            )


def checked(values: Mapping[str, Any]) -> Parameters:
    """Parse and check parameters by name."""
    try:
        return Parameters.model_validate(by_name(values))
    except ValidationError as failure:
        error = failure.errors()[0]
        cause = error.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            raise InputError(f"{error['loc'][0]}: {cause}" if error["loc"] else cause) from None
        problem = re.sub(r"^(Input|Value error,|Value|List) ", "", error["msg"]).partition(
            " after validation"
        )[0]
        raise InputError(f"{error['loc'][0]} {problem}, but it is {error['input']!r}.") from None


def by_name(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values under the parameters' own names, which may be given in any case and with hyphens."""
    names = {name: name for name in Parameters.model_fields}
    return {
        look_up("parameter", re.sub(r"[- ]", "_", str(key).strip()), names): value
        for key, value in values.items()
    }


def from_notebook(namespace: Mapping[str, Any]) -> Parameters:
    """The parameters among a notebook's variables. A name that papermill was given must be one of them."""
    for cell in namespace.get("_ih", []):
        if cell.startswith("# Parameters\n"):  # the cell that papermill adds
            for node in ast.walk(ast.parse(cell)):
                if (
                    isinstance(node, ast.Name)
                    and isinstance(node.ctx, ast.Store)
                    and node.id not in Parameters.model_fields
                ):
                    raise unknown("parameter", node.id, Parameters.model_fields)
    return checked({name: namespace[name] for name in Parameters.model_fields if name in namespace})
