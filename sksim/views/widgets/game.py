"""The find-it game: see a photo, draw it from memory, and learn where the search puts it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import traitlets

from ...color.advice.guide import RANKER_ADVICE
from ...color.measures import NOT_RETRIEVED, standing
from ...color.rankers import RANKERS, THETA, RankerLike, as_ranker
from ...color.search import DEFAULT_RANKER, SIGMA, retrieve, search_color
from ...color.signatures import Signatures, checked_signatures
from ...color.space import HEIGHT, WIDTH, to_points
from ...data.collection import Collection
from ...data.inputs.checks import InputError, positive, whole_number
from ...query.explanation import explain_match
from ..displays import grid_html, thumbnail
from .base import Widget, static
from .details import color_match
from .rounds import GROUPS, RoundLog
from .transport import as_circles

_SHOWN = (640, 480)


class FindItGame(Widget):
    """Show a random photo, hide it, let a person draw it in circles, and reveal its position in the search.

    Each round is on the disk before its position is shown. `sksim.replay` reads the file.

    Parameters
    ----------
    signatures, photos
        The collection to draw targets from and to search.
    csv
        The file to append to, with a row for each circle. Its ``seconds`` run from when the target is hidden
        until the sketch is handed in.
    guide
        Advice as {heading: sentences}, from `drawing_guide`. Only the informed group sees it.
    player, group
        The first player's name and group, as in `next_player`.
    seconds
        How long the target is shown.
    seed
        With a seed, every player gets the same targets in the same order. By default they differ.
    ranker, sigma, theta
        As in `search_color`. They decide the position shown. The file names a built-in ranker.

    Examples
    --------
    >>> import sksim
    >>> photos = sksim.open_collection(sksim.demo_folder() / "photos")
    >>> FindItGame(sksim.extract_signatures(photos), photos, csv="find-it.csv").group
    'uninformed'
    """

    _esm = static("dom.js", "kernel.js", "history.js", "circles.js", "game.js")

    _circles = traitlets.List[Any]().tag(sync=True)
    _guide = traitlets.List[Any]().tag(sync=True)
    _round: Any = traitlets.Dict({"turn": 0}).tag(sync=True)

    def __init__(
        self,
        signatures: Signatures,
        photos: Collection,
        *,
        csv: str | Path,
        guide: Mapping[str, str] | None = None,
        player: str = "",
        group: str | None = None,
        seconds: float = 5.0,
        seed: int | None = None,
        ranker: RankerLike = DEFAULT_RANKER,
        sigma: float = SIGMA,
        theta: float = THETA,
    ) -> None:
        self._signatures = checked_signatures(signatures)
        signatures.link(photos)
        self._log, self._advice = (
            RoundLog(csv, photos.folders),
            [each for each in (guide or {}).items() if not each[0].startswith(RANKER_ADVICE)],
        )
        self._seconds = positive("seconds", seconds)
        self._seed = seed if seed is None else whole_number("seed", seed, least=0)
        self._options: dict[str, Any] = {"ranker": as_ranker(ranker), "sigma": sigma, "theta": theta}
        search_color(signatures, [(0.5, 0.5, "gray")], **self._options)  # checks them, and builds the index
        super().__init__()
        self.next_player(player, group)
        self.on_msg(self._act)

    @property
    def csv(self) -> Path:
        """The file that the rounds go to."""
        return self._log.path

    @property
    def player(self) -> str:
        """The player's name."""
        return self._player.name

    @property
    def group(self) -> str:
        """The player's group."""
        return self._player.group

    def next_player(self, name: str = "", group: str | None = None) -> None:
        """Hand the game to another person, as the button does.

        Parameters
        ----------
        name
            By default a random one. Someone who is in the file already keeps their group.
        group
            "informed" or "uninformed". By default the one with fewer players in the file, or by a coin's toss if
            they are level. Without a guide it is "uninformed".
        """
        player = self._log.player(name, group, GROUPS if self._advice else ["uninformed"])
        if player.group == "informed" and not self._advice:
            raise InputError("The informed group needs a guide: pass guide=sksim.drawing_guide(signatures).")
        self._player, self._number = player, 0
        self._targets = _shuffled(self._signatures.names, player.targets, self._seed)
        with self.hold_sync():
            self._guide = self._advice if player.group == "informed" else []
            self._enter("ready")

    def _enter(self, phase: str, **shown: Any) -> None:
        turn = self._round["turn"] + 1
        self._round = {"phase": phase, "turn": turn, "player": self.player, "number": self._number, **shown}

    def _act(self, _: object, message: dict[str, Any], __: object) -> None:
        """Take a step that the browser asks for. One out of turn, such as a second click, is ignored.

        The times are the browser's, so that a busy kernel adds nothing to them.
        """
        if message["turn"] != self._round["turn"]:
            return
        match message["step"], self._round["phase"]:
            case ("start", "ready" | "reveal") | ("skip", "look" | "draw"):
                self._start()
            case "hide", "look":
                self._hidden_at = message["time"]
                self._round = self._round | {"phase": "draw", "picture": None}
            case "finish", "draw":
                self._finish(message["circles"], message["time"] - self._hidden_at)
            case "player", "ready" | "reveal":
                try:
                    self.next_player(message["name"])
                except (OSError, InputError) as error:
                    self._enter("ready", problem=f"The player has not changed: {error}")

    def _start(self) -> None:
        self._target, self._number = next(self._targets), self._number + 1
        photo = self._signatures.preview(self._target, _SHOWN)
        self._enter("look", picture=thumbnail(photo, _SHOWN[0]), seconds=self._seconds)

    def _finish(self, drawn: Iterable[Sequence], seconds: float) -> None:
        name, circles, ranker = (
            self._signatures.names[self._target],
            as_circles(drawn),
            self._options["ranker"],
        )
        points, built_in = to_points(circles), ranker.name if ranker in map(as_ranker, RANKERS) else ""
        try:
            self._log.append(self._player, name, circles, seconds, built_in)
        except (OSError, InputError) as error:
            cause = str(error).rstrip(".")
            self._enter(
                "draw", problem=f"This round is not saved yet: {cause}. Fix that, then press Find it again."
            )
            return
        note = f"It was {name}. You took {seconds:.1f} s. Saved to {self.csv.name}."
        try:
            verdict = _verdict(retrieve(self._signatures, points, **self._options), self._target)
            match = explain_match(self._signatures, points, self._target, **self._options)
        except Exception as error:
            # A user's own ranker failed. The round must end all the same, or it would be saved twice.
            self._enter("reveal", verdict="The ranker failed.", note=note, problem=repr(error))
            return
        photo = self._signatures.preview(self._target, (WIDTH, HEIGHT))
        detail = grid_html([(photo, "The picture")], width=240)
        detail += color_match(self._signatures[self._target], points, match, is_alone=True)
        self._enter("reveal", verdict=verdict, note=note, detail=detail)


def _shuffled(names: list[str], played: set[str], seed: int | None) -> Iterator[int]:
    """Every image that has not been played, then all of them again and again."""
    rng = np.random.default_rng(seed)
    yield from (int(i) for i in rng.permutation(len(names)) if names[i] not in played)
    while True:
        yield from map(int, rng.permutation(len(names)))


def _verdict(scores: np.ndarray, target: int) -> str:
    better, tied = standing(scores, target)
    if better == NOT_RETRIEVED:
        return "Not found: no circle matched the photo."
    place = (
        f"Position {better + 1:,}" if tied == 1 else f"Tied for positions {better + 1:,} to {better + tied:,}"
    )
    return f"{place} of {len(scores):,}."
