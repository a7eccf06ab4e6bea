"""The find-it game: see a photo, draw it from memory, and learn where the search puts it."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import traitlets

from ...color.grid import THETA
from ...color.rankers import RankerLike, as_ranker
from ...color.search import DEFAULT_RANKER, SIGMA, explain_match, retrieve, search_color
from ...color.signatures import Signatures
from ...color.space import to_points
from ...data.collection import Collection
from ...data.errors import InputError, look_up, positive, whole_number
from ...data.pictures import thumbnail
from .base import Widget, static
from .circles import as_circles
from .details import color_match
from .previews import color_previews
from .rounds import append_round, checked_path

GROUPS = ("informed", "uninformed")


class FindItGame(Widget):
    """Show a random photo, hide it, let a person draw it in circles, and reveal its position in the search.

    Each round is on the disk before its position is shown. `sksim.replay` reads the file.

    Parameters
    ----------
    signatures, photos
        The collection to draw targets from and to search.
    csv
        The file to append to, with the columns sketch, target, x, y, color, seconds and group. ``seconds``
        runs from when the target is hidden until the sketch is handed in.
    guide
        Advice as {heading: sentences}, from `drawing_guide`. Only the informed group sees it.
    group
        "informed" or "uninformed". By default a coin decides, or without a guide it is "uninformed".
    seconds
        How long the target is shown.
    seed
        Games with the same seed show the same targets in the same order. By default they differ.
    ranker, sigma, theta
        As in `search_color`. They decide the position shown, and nothing in the file.

    Examples
    --------
    >>> import sksim
    >>> photos = sksim.open_collection(sksim.demo_folder() / "photos")
    >>> FindItGame(sksim.extract_signatures(photos), photos, csv="find-it.csv").group
    'uninformed'
    """

    _esm = static("dom.js", "circles.js", "game.js")

    _circles = traitlets.List[Any]().tag(sync=True)
    _guide = traitlets.List[Any]().tag(sync=True)
    _seconds = traitlets.Float().tag(sync=True)
    _round: Any = traitlets.Dict({"phase": "ready", "number": 0}).tag(sync=True)

    def __init__(
        self,
        signatures: Signatures,
        photos: Collection,
        *,
        csv: str | Path,
        guide: Mapping[str, str] | None = None,
        group: str | None = None,
        seconds: float = 5.0,
        seed: int | None = None,
        ranker: RankerLike = DEFAULT_RANKER,
        sigma: float = SIGMA,
        theta: float = THETA,
    ) -> None:
        if not isinstance(photos, Collection):
            raise InputError("The game shows photos, so it needs their collection from open_collection.")
        self._signatures, self._previews = signatures, color_previews(signatures, photos)
        self._folders, self._csv = photos.folders, checked_path(csv, photos.folders)
        if group is None:
            group = secrets.choice(GROUPS) if guide else "uninformed"
        self._group = look_up("group", group, {name: name for name in GROUPS})
        if self._group == "informed" and not guide:
            raise InputError("The informed group needs a guide: pass guide=sksim.drawing_guide(cube).")
        self._options: dict[str, Any] = {"ranker": as_ranker(ranker), "sigma": sigma, "theta": theta}
        search_color(signatures, [(0.5, 0.5, "gray")], **self._options)  # checks them, and builds the index
        self._targets = _shuffled(
            len(signatures), seed if seed is None else whole_number("seed", seed, least=0)
        )
        advice = list(guide.items()) if guide and self._group == "informed" else []
        super().__init__(_guide=advice, _seconds=positive("seconds", seconds))
        self.on_msg(self._act)

    @property
    def csv(self) -> Path:
        """The file that the rounds go to."""
        return self._csv

    @property
    def group(self) -> str:
        """The player's group."""
        return self._group

    def _act(self, _: object, message: dict[str, Any], __: object) -> None:
        """Take a step that the browser asks for. One out of turn, such as a second click, is ignored.

        The times are the browser's, so that a busy kernel adds nothing to them.
        """
        match message["step"], self._round["phase"]:
            case "start", "ready" | "reveal":
                self._start()
            case "hide", "look":
                self._hidden_at = message["time"]
                self._round = {"phase": "draw", "number": self._round["number"]}
            case "finish", "draw":
                self._finish(message["circles"], message["time"] - self._hidden_at)

    def _start(self) -> None:
        self._target = next(self._targets)
        picture = thumbnail(self._previews.large(self._signatures.names[self._target], (640, 480)), 640)
        with self.hold_sync():
            self._circles = []
            self._round = {"phase": "look", "number": self._round["number"] + 1, "picture": picture}

    def _finish(self, drawn: Iterable[Sequence], seconds: float) -> None:
        name, circles, number = self._signatures.names[self._target], as_circles(drawn), self._round["number"]
        points = to_points(circles)
        try:
            append_round(checked_path(self.csv, self._folders), name, circles, seconds, self.group)
        except (OSError, InputError) as error:
            problem = (
                f"This round is not saved yet: {str(error).rstrip('.')}. Fix that, then press Find it again."
            )
            self._round = {"phase": "draw", "number": number, "problem": problem}
            return
        match = explain_match(self._signatures, points, self._target, **self._options)
        self._round = {
            "phase": "reveal",
            "number": number,
            "verdict": _verdict(retrieve(self._signatures, points, **self._options), self._target),
            "note": f"It was {name}. You took {seconds:.1f} s. Saved to {self.csv.name}.",
            "detail": color_match(self._previews.large(name), self._signatures[self._target], points, match),
        }


def _shuffled(count: int, seed: int | None) -> Iterator[int]:
    """Every image once, then all of them again."""
    rng = np.random.default_rng(seed)
    while True:
        yield from map(int, rng.permutation(count))


def _verdict(scores: np.ndarray, target: int) -> str:
    if scores[target] == -np.inf:
        return "Not found: no circle matched the photo."
    first, last = (scores > scores[target]).sum() + 1, (scores >= scores[target]).sum()
    place = f"Position {first:,}" if first == last else f"Tied for positions {first:,} to {last:,}"
    return f"{place} of {len(scores):,}."
