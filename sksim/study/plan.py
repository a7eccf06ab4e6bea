"""From what a user asked for to the steps of a run: which notebook, with which values, into which folder."""

import inspect
import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from ..data.inputs.checks import InputError, one_of
from ..data.inputs.names import public_names
from ..data.tables import wording
from ..datasets.catalogue import PREFIX
from .inputs import SOURCES
from .notebooks import SHIPPED, Notebook, read_notebook, shown
from .parameters import COMPUTED, DATA, RUN, parsed

MAX_STEPS = 1000


class Given(NamedTuple):
    """A parameter as a flag or a study file has it."""

    name: str
    value: Any
    folder: Path = Path()  # that its paths start from
    where: str = ""  # for a message
    is_batch: bool = False  # whether `value` lists values to run one by one


class Step(NamedTuple):
    """One execution of one notebook."""

    notebook: Notebook
    values: dict[str, Any]
    setting: dict[str, Any]  # its label on each dimension of the batch
    folder: Path  # of its own results, below the output folder
    variant: str  # what sets it apart, in words

    @property
    def stem(self) -> str:
        return (self.folder / self.notebook.path.stem).as_posix()

    @property
    def known_values(self) -> dict[str, Any]:
        """The parameters that it will have, as far as that can be told before it runs."""
        defaults = {name: value for name, value in self.notebook.defaults.items() if value is not COMPUTED}
        return defaults | self.values


class Plan(NamedTuple):
    steps: list[Step]
    options: dict[str, Any]  # of the run as a whole, such as `out`
    notices: list[str]  # on what was asked for and is not run


def make_plan(given: Sequence[Given], own_notebooks: Sequence[Path] = ()) -> Plan:
    """Check every name and value. A later entry of ``given`` wins over an earlier one."""
    folder = next((each for each in reversed(given) if normal_name(each.name) == "notebooks"), None)
    home = (folder and _parsed(folder, "notebooks")) or SHIPPED
    offered = [read_notebook(path) for path in own_notebooks or sorted(home.glob("*.ipynb"))]
    by_name = _by_name(given, offered)
    options = {name: _parsed(each, name, RUN[name]) for name, each in by_name.items() if name in RUN}
    chosen = offered if own_notebooks else _studies(offered, options.get("studies"), by_name)

    steps: list[Step] = []
    notices = []
    for notebook in chosen:
        if needed := _lacking_data(notebook, by_name):
            notices.append(f"“{notebook.title}” was left out, because it needs other data: give it {needed}.")
        else:
            steps += _steps(notebook, by_name, options.get("publish", False))
    for step in steps:
        _check(step)
    if not steps:
        raise InputError(notices[0])
    if len({step.stem for step in steps}) < len(steps) or any(step.stem == "index" for step in steps):
        raise InputError("Each notebook needs a name of its own, and none can be called index.")
    if unused := [name for name in by_name if name not in RUN and not any(name in s.values for s in steps)]:
        notices.append(f"No notebook of this run takes {', '.join(unused)}.")
    return Plan(steps, options, notices)


def normal_name(name: str) -> str:
    """A parameter's name may be given in any case, and with hyphens or spaces."""
    return re.sub(r"[- ]", "_", name.strip()).lower()


def _check(step: Step) -> None:
    """Call the functions that the notebook names as its checks, each with the parameters that it takes."""
    for check in map(resolve_name, step.notebook.checks):
        taken = inspect.signature(check).parameters
        if taken.keys() & step.values.keys():
            check(**{name: value for name, value in step.known_values.items() if name in taken})


def _by_name(given: Sequence[Given], notebooks: list[Notebook]) -> dict[str, Given]:
    names = [*(name for notebook in notebooks for name in notebook.defaults), *RUN]
    found = {}
    for each in given:
        try:
            name = each.name
            if name not in names:  # a notebook may have both n and N
                name = one_of("parameter", normal_name(name), names)
        except InputError as error:
            raise InputError(f"{each.where}{error}") from None
        if each.is_batch and name in RUN:
            raise InputError(f"{each.where}A batch cannot run over {name}, which is for the run as a whole.")
        is_several = name == "sketches" and isinstance(each.value, list | tuple) and len(each.value) > 1
        found[name] = each._replace(is_batch=True) if is_several else each
    return found


def _parsed(given: Given, name: str, default: Any = COMPUTED) -> Any:
    return parsed(name, given.value, default, given.folder)


def _studies(offered: list[Notebook], names: list[str] | None, given: Mapping[str, Given]) -> list[Notebook]:
    if names:
        known = [*(notebook.study for notebook in offered), *(notebook.path.stem for notebook in offered)]
        studies = [one_of("study", name, known) for name in names]
        return [each for study in studies for each in offered if study in (each.study, each.path.stem)]
    present = {
        name for name, each in given.items() if name not in DATA or each.is_batch or _parsed(each, name)
    }
    chosen = [notebook for notebook in offered if notebook.is_default or notebook.runs_with in present]
    if not chosen:
        raise InputError(
            "No notebook there runs by default. Name some in `studies`, or copy them with `sksim init`."
        )
    return chosen


def _lacking_data(notebook: Notebook, given: Mapping[str, Given]) -> str:
    """The flags that a notebook needs, where it would fall back on the demo although the run has data."""
    takes = [name for name in SOURCES if name in notebook.defaults]
    named = [
        name for name in SOURCES if name in given and (given[name].is_batch or _parsed(given[name], name))
    ]
    if not named or any(name in named or notebook.defaults[name] for name in takes):
        return ""
    return " or ".join("-p signatures" if name == "signatures" else f"--{name}" for name in takes)


def _steps(notebook: Notebook, given: Mapping[str, Given], publish: bool) -> Iterator[Step]:
    taken = {name: each for name, each in given.items() if name in notebook.defaults and name != "out"}
    fixed = {
        name: _parsed(each, name, notebook.defaults[name])
        for name, each in taken.items()
        if not each.is_batch
    }
    batch = {
        name: _choices(each, name, notebook.defaults[name], publish)
        for name, each in taken.items()
        if each.is_batch
    }
    if (size := math.prod(map(len, batch.values()))) > MAX_STEPS:
        raise InputError(f"The batch has {size:,} runs, and the limit is {MAX_STEPS:,}.")
    for number, labels in enumerate(product(*batch.values()), 1):
        setting = dict(zip(batch, labels, strict=True))
        words = [f"{name} = {wording.label(label)}" for name, label in setting.items()]
        folder = re.sub(r"[^\w.=-]+", "_", " ".join([str(number), *words]).replace(" = ", "="))[:100]
        values = fixed | {name: batch[name][label] for name, label in setting.items()}
        yield Step(notebook, values, setting, Path(folder if batch else ""), ", ".join(words))


def _choices(given: Given, name: str, default: Any, publish: bool) -> dict[Any, Any]:
    """A batch's values by their labels in the joined results: numbers as they are, and the rest as text."""
    values = [parsed(name, value, default, given.folder) for value in given.value]
    single = [value[0] if isinstance(value, list) and len(value) == 1 else value for value in values]
    if not single or len(set(map(repr, single))) < len(single):
        raise InputError(f"{given.where}A batch over {name} needs one or more values, all different.")
    labels: list = single
    if paths := [value for value in single if isinstance(value, Path)]:
        common = os.path.commonpath([path.parent for path in paths])

        def label(typed: Any, path: Path | None) -> str:
            """For sharing, a path shows no more than was typed below the run's own folder."""
            if path is None:
                return "none"
            return str(typed).removeprefix(PREFIX) if publish else path.relative_to(common).as_posix()

        labels = public_names(map(label, given.value, single))
    elif not all(isinstance(value, int | float) and not isinstance(value, bool) for value in single):
        labels = public_names(map(shown, single))
    return dict(zip(labels, values, strict=True))
