"""From the arguments of ``sksim search`` to a query, and from its results to text."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..data.collection import Collection
from ..data.inputs.checks import InputError
from ..data.media import images, strokes


class Request(NamedTuple):
    """Where to search, the arguments of `search`, and how a file that could mean two things was taken."""

    sources: Sequence[str]
    query: dict[str, Any]
    note: str = ""


def read_request(
    paths: Sequence[str], *, circles: Sequence[str], feedback: Sequence[tuple[str, int]], **flags: Any
) -> Request:
    """The request for the command's paths and flags. A flag that was not given is None."""
    query = {name: value for name, value in flags.items() if value is not None}
    if circles:
        query["circles"] = [circle.split(",", 2) for circle in circles]
    if feedback:
        query["feedback"] = [_read_screen(file, rank) for file, rank in feedback]
    request = _with_sketch(paths, query)
    for option, part in {"method": "lines", "ranker": "circles"}.items():
        if option in query and part not in request.query:
            raise InputError(f"--{option} goes with {part}, and this query has none. {request.note}".strip())
    return request


def _with_sketch(paths: Sequence[str], query: dict[str, Any]) -> Request:
    """Take the last path as the line sketch if nothing else says what to find, or if it is the only picture."""
    *others, last = paths
    if query.keys() & {"circles", "lines", "painting", "text", "feedback"}:
        pictures = [path for path in paths if _is_picture(path)]
        if not others or pictures != [last] or query.keys() & {"lines", "painting"}:
            return Request(paths, query)
    elif not others or not _is_picture(last):
        raise InputError(
            "Say what to find: give a sketch file last, --circle, --lines, --painting or --text."
        )
    note = f"{_printable(last)} is taken as a line sketch. To search by its colours, use --painting."
    return Request(others, query | {"lines": last}, note)


def _is_picture(path: str) -> bool:
    is_image = Path(path).suffix.lower() in images.suffixes()
    return (is_image or strokes.is_vector(path)) and not Path(path).expanduser().is_dir()


def _read_screen(file: str, rank: int) -> tuple[str | None, list[str]]:
    """(the name at this rank, all names) from a file that `as_json` wrote."""
    try:
        names = {row["rank"]: row["name"] for row in json.loads(Path(file).expanduser().read_bytes())}
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{file} does not hold the output of `sksim search --json`.") from None
    if rank and rank not in names:
        raise InputError(f"{file} has {len(names)} results, and none of rank {rank}. Give 0 to choose none.")
    return names.get(rank), list(names.values())


def as_json(found: pd.DataFrame) -> str:
    """A list with an object for each result. A photo's time is null."""
    rows = found.reset_index()[["rank", "name", "score", "path", "time"]].astype(object)
    return json.dumps(rows.where(rows.notna(), None).to_dict("records"), indent=1) + "\n"


def as_lines(found: pd.DataFrame) -> bytes:
    """Rank, score, path and a keyframe's time, separated by tabs. Paths keep the file system's own bytes."""
    lines = []
    for rank, score, path, time in found[["score", "path", "time"]].itertuples():
        moment = "" if pd.isna(time) else f"\t{time:.10g}"
        lines.append(f"{rank}\t{score:z.4f}\t{_printable(path)}{moment}\n")
    return os.fsencode("".join(lines))


def remarks(found: pd.DataFrame, photos: Collection) -> str:
    """A line if nothing was found, and one for each file that was skipped."""
    skipped = [f"Skipped {_printable(name)}: {reason}\n" for name, reason in photos.skipped.items()]
    return ("No photo matches.\n" if found.empty else "") + "".join(skipped)


def _printable(name: str) -> str:
    """A file name that cannot break a line or steer the terminal."""
    return "".join(repr(c)[1:-1] if c < " " or "\x7f" <= c <= "\x9f" else c for c in name)
