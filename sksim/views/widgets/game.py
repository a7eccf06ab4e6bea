"""The find-it game in a notebook: see a photo, draw it from memory, and learn where the search puts it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import traitlets

from ...color.rankers import THETA, RankerLike
from ...color.search import DEFAULT_RANKER, SIGMA
from ...color.signatures import Signatures
from ...data.collection import Collection
from ...data.inputs.checks import InputError
from .base import Widget, static
from .rounds import Player
from .rules import Game, refusal

SCRIPTS = ("dom.js", "kernel.js", "history.js", "circles.js", "game.js")


class FindItGame(Widget):
    """Show a random photo, hide it, let a person draw it in circles, and reveal its position in the search.

    Each round is on the disk before its position is shown. `sksim.replay` reads the file.

    Parameters
    ----------
    signatures, photos
        The collection to draw targets from and to search.
    csv
        The file to append to, with a row for each circle. Its ``seconds`` run from when the target is hidden
        until the sketch is handed in. Players, showings and skips go to ``….events.csv`` beside it.
    guide
        Advice as {heading: sentences}, from `drawing_guide`. Only the informed group sees it.
    player, group
        The first player's name and group, as in `next_player`. Without a name, the game first asks for one.
    rounds
        Makes it a study: so many targets, the same for all in each one's own order, after a practice round.
    intro
        Text for the first screen, such as instructions.
    seconds
        How long the target is shown.
    seed
        Draws a study's targets. Without ``rounds``, it gives every player the same targets in the same order.
    ranker, sigma, theta
        As in `search_color`. They decide the position shown. The file names a built-in ranker.

    Examples
    --------
    >>> import sksim, tempfile
    >>> photos = sksim.open_collection(sksim.demo_folder() / "photos")
    >>> FindItGame(sksim.extract_signatures(photos), photos, csv=f"{tempfile.mkdtemp()}/find-it.csv").group
    'uninformed'
    """

    _esm = static(*SCRIPTS)

    _circles = traitlets.List[Any]().tag(sync=True)
    _round: Any = traitlets.Dict().tag(sync=True)
    _is_shared = traitlets.Bool(True).tag(sync=True)  # players take turns at it

    def __init__(
        self,
        signatures: Signatures,
        photos: Collection,
        *,
        csv: str | Path,
        guide: Mapping[str, str] | None = None,
        player: str = "",
        group: str | None = None,
        rounds: int | None = None,
        intro: str = "",
        seconds: float = 5.0,
        seed: int | None = None,
        ranker: RankerLike = DEFAULT_RANKER,
        sigma: float = SIGMA,
        theta: float = THETA,
    ) -> None:
        design: dict[str, Any] = {
            "guide": guide,
            "rounds": rounds,
            "intro": intro,
            "seconds": seconds,
            "seed": seed,
        }
        self._game = Game(signatures, photos, csv, **design, ranker=ranker, sigma=sigma, theta=theta)
        self._player: Player | None = None
        self._first_group = self._game.check_group(group)
        # After a restart, whoever played last is offered their own name.
        super().__init__(_round=self._game.view(None) | {"name": self._game.log.last_player})
        if player:
            self.next_player(player, group)
        self.on_msg(self._act)

    @property
    def csv(self) -> Path:
        """The file that the rounds go to."""
        return self._game.log.path

    @property
    def player(self) -> str:
        """The player's name. If nobody has joined, someone new does."""
        return (self._player or self._seat("", self._first_group)).name

    @property
    def group(self) -> str:
        """The player's group."""
        return (self._player or self._seat("", self._first_group)).group

    def next_player(self, name: str = "", group: str | None = None) -> None:
        """Hand the game to another person, as the button does.

        Parameters
        ----------
        name
            By default a random one. Someone who has joined before keeps their group, and goes on where they were.
        group
            "informed" or "uninformed". By default the one with fewer players, or by a coin's toss if they are
            level. Without a guide it is "uninformed".
        """
        self._seat(name, group)

    def _seat(self, name: str, group: str | None) -> Player:
        self._player, self._first_group = self._game.join(name, group), None
        self._round = self._game.view(self._player.name)
        return self._player

    def _act(self, _: object, message: dict[str, Any], __: object) -> None:
        if message["turn"] != self._round["turn"]:
            return
        step, name = message["step"], message.get("name", "").strip()
        try:
            if step == "player" and not name:
                self._player, self._round = None, self._game.view(None)
                return
            with self.hold_sync():
                if name or not self._player:
                    self._seat(name, None if name.casefold() in self._game.log.players else self._first_group)
                self._round = self._game.act(self.player, message | {"turn": self._round["turn"]})
        except (OSError, InputError) as error:
            self._round = self._round | refusal(error, step) | {"attempt": self._round.get("attempt", 0) + 1}
