"""The rules of the find-it game, for the notebook and the server alike: who joins which group, and each round.

What a player sees is a dict, which `game.js` draws. It holds nothing that they may not know.
"""

import math
import secrets
import unicodedata
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ...color.advice.guide import RANKER_ADVICE
from ...color.measures import NOT_RETRIEVED, standing
from ...color.people.user_study import GROUPS
from ...color.rankers import RANKERS, THETA, RankerLike, as_ranker
from ...color.search import DEFAULT_RANKER, SIGMA, retrieve, search_color
from ...color.signatures import Signatures, checked_signatures
from ...color.space import HEIGHT, WIDTH, to_points
from ...data import game_events as events
from ...data.collection import Collection
from ...data.game_events import Event
from ...data.inputs.checks import InputError, one_of, positive, whole_number
from ...data.storage.cache import digest
from ...query.explanation import explain_match
from ..displays import grid_html, thumbnail
from .details import color_match
from .rounds import Player, RoundLog
from .transport import as_circles

LONGEST_NAME, MOST_CIRCLES, MOST_PLAYERS = 60, 100, 10_000
_SHOWN = (640, 480)

View = dict[str, Any]


class Game:
    """A game on one log, for any number of players. The parameters are those of `FindItGame`."""

    def __init__(
        self,
        signatures: Signatures,
        photos: Collection,
        csv: str | Path,
        *,
        guide: Mapping[str, str] | None = None,
        intro: str = "",
        rounds: int | None = None,
        seconds: float = 5.0,
        seed: int | None = None,
        ranker: RankerLike = DEFAULT_RANKER,
        sigma: float = SIGMA,
        theta: float = THETA,
    ) -> None:
        self._signatures = checked_signatures(signatures)
        signatures.link(photos)
        self.log, self._intro = RoundLog(csv, photos.folders), intro
        self.advice = [each for each in (guide or {}).items() if not each[0].startswith(RANKER_ADVICE)]
        self._seconds = positive("seconds", seconds)
        self._seed = seed if seed is None else whole_number("seed", seed, least=0)
        self._options: dict[str, Any] = {"ranker": as_ranker(ranker), "sigma": sigma, "theta": theta}
        search_color(signatures, [(0.5, 0.5, "gray")], **self._options)  # checks them, and builds the index
        self._hidden_at: dict[str, float] = {}  # by sketch, on the browser's clock
        if rounds is not None:
            self._fix_targets(whole_number("rounds", rounds))
        self._picture = lru_cache(len(self.log.targets) + 1)(self._new_picture)
        for target in filter(None, [self.log.practice_target, *self.log.targets]):
            self._picture(target)

    def _fix_targets(self, rounds: int) -> None:
        """Draw the study's targets once, no two of them from one video."""
        shuffled = np.random.default_rng(self._seed).permutation(len(self._signatures))
        apart = shuffled[np.sort(np.unique(self._signatures.groups[shuffled], return_index=True)[1])]
        with self.log.locked():
            if self.log.targets and len(self.log.targets) != rounds:
                raise InputError(
                    f"{self.log.path.name} is of a study with {len(self.log.targets)} rounds, not {rounds}."
                )
            if not self.log.targets:
                if len(apart) <= rounds:
                    raise InputError(
                        f"{rounds} rounds and a practice round need {rounds + 1} photos or videos."
                    )
                practice, *names = (self._signatures.names[i] for i in apart[: rounds + 1])
                targets = ({"event": events.TARGET, "target": name} for name in names)
                self.log.record(events.PRACTICE_TARGET, *targets, target=practice)

    def check_group(self, group: str | None) -> str | None:
        """The group's name, if a player can join it."""
        group = None if group is None else one_of("group", group, GROUPS)
        if group == "informed" and not self.advice:
            raise InputError("The informed group needs a guide: pass guide=sksim.drawing_guide(signatures).")
        return group

    def join(self, name: str, group: str | None = None, browser: str = "") -> Player:
        """The player of this name, or a new one, who is stored at once. Each two newcomers go to both groups."""
        name, group = _clean_name(name) or f"player-{secrets.token_hex(3)}", self.check_group(group)
        with self.log.locked():
            if known := self.log.players.get(name.casefold()):
                if browser and known.browser != browser:
                    raise InputError("That name is taken. Choose another.")
                if group not in (None, known.group):
                    raise InputError(
                        f"{known.name} has played in the {known.group} group, and must stay in it."
                    )
                self.check_group(known.group)
                return known
            if len(self.log.players) >= MOST_PLAYERS:
                raise InputError("This study is full.")
            sizes = Counter(player.group for player in self.log.players.values())
            open_groups = GROUPS if self.advice else ["uninformed"]
            smallest = [
                each for each in open_groups if sizes[each] == min(map(sizes.__getitem__, open_groups))
            ]
            self.log.record(
                events.JOINED, player=name, group=group or secrets.choice(smallest), browser=browser
            )
            return self.log.players[name.casefold()]

    def view(self, name: str | None) -> View:
        """What a player sees, or before joining anyone."""
        if name is None:
            return {"phase": "join", "turn": "join", "intro": self._intro, "guide": []}
        with self.log.locked():
            player = self.log.players[name.casefold()]
            showing, begun = player.showing, list(player.targets.values())
            seen: View = {
                "player": player.name,
                "turn": f"{player.name} {len(begun)} {'open' if showing else 'closed'}",
                "round": self._round_in_words(begun),
                "guide": self.advice if player.group == "informed" else [],
            }
            if not showing:
                return seen | {"phase": "ready" if self._next_target(player) else "done"}
            if (left := self._seconds - _age(showing)) <= 0 or showing.sketch in self._hidden_at:
                return seen | {"phase": "draw"}
            return seen | {"phase": "look", "picture": self._picture(showing.target), "seconds": left}

    def act(self, name: str, message: Mapping[str, Any]) -> View:
        """Take a step that the browser asks for. One out of turn, such as a second click, changes nothing."""
        with self.log.locked():
            player, step, outcome = self.log.players[name.casefold()], message["step"], {}
            showing = player.showing
            if message["turn"] != self.view(name)["turn"]:
                return self.view(name)
            if showing and step == "hide":
                self._hidden_at.setdefault(showing.sketch, _finite(message["time"]))
            elif showing and step == "finish":
                outcome = self._finish(player, showing, message)
            elif showing and step == "skip":
                self._record(events.SKIPPED, player, showing.target, showing.sketch)
            if step in ("start", "skip") and not player.showing and (target := self._next_target(player)):
                self._record(
                    events.SHOWN, player, target, f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}"
                )
                outcome = {"seconds": self._seconds, "phase": "look", "picture": self._picture(target)}
            return self.view(name) | outcome

    def _record(self, kind: str, player: Player, target: str, sketch: str) -> None:
        self.log.record(kind, player=player.name, group=player.group, target=target, sketch=sketch)

    def _next_target(self, player: Player) -> str | None:
        """In a study, the practice target and then the others in the player's own order. Else any, again and again."""
        begun = Counter(player.targets.values())
        if self.log.targets:
            own = sorted(self.log.targets, key=lambda target: digest(player.name, target))
            return next((target for target in [self.log.practice_target, *own] if not begun[target]), None)
        names = self._signatures.names
        return min(
            (names[i] for i in np.random.default_rng(self._seed).permutation(len(names))),
            key=begun.__getitem__,
        )

    def _round_in_words(self, begun: list[str]) -> str:
        if not self.log.targets:
            return f"round {len(begun)}" if begun else ""
        number = len(set(begun) & set(self.log.targets))
        return f"round {number} of {len(self.log.targets)}" if number else "practice round" if begun else ""

    def _new_picture(self, target: str) -> str:
        return thumbnail(self._signatures.preview(target, _SHOWN), _SHOWN[0])

    def _finish(self, player: Player, showing: Event, message: Mapping[str, Any]) -> View:
        """Save the round, and then rank. Its time is the browser's, so that a busy kernel adds nothing to it."""
        if len(message["circles"]) > MOST_CIRCLES:
            raise InputError(f"A sketch may have {MOST_CIRCLES} circles.")
        circles, ranker = as_circles(message["circles"]), self._options["ranker"]
        points, hidden_at = to_points(circles), self._hidden_at.get(showing.sketch)
        seconds = max(
            _age(showing) - self._seconds if hidden_at is None else _finite(message["time"]) - hidden_at, 0
        )
        if showing.target == self.log.practice_target:
            self._record(events.PRACTISED, player, showing.target, showing.sketch)
        else:
            self.log.append(
                player, showing, circles, seconds, ranker.name if ranker in map(as_ranker, RANKERS) else ""
            )
        try:
            return self._revealed(self._signatures.position(showing.target), points, seconds)
        except Exception as error:  # a user's own ranker failed, but the round is saved
            return {"verdict": "The ranker failed.", "problem": repr(error)}

    def _revealed(self, target: int, points: np.ndarray, seconds: float) -> View:
        """The position. In a study that is all, as an explanation would teach the uninformed."""
        verdict = _verdict(retrieve(self._signatures, points, **self._options), target)
        if self.log.targets:
            return {"verdict": verdict}
        match = explain_match(self._signatures, points, target, **self._options)
        detail = grid_html([(self._signatures.preview(target, (WIDTH, HEIGHT)), "The picture")], width=240)
        detail += color_match(self._signatures[target], points, match, is_alone=True)
        note = f"It was {self._signatures.names[target]}. You took {seconds:.1f} s. Saved to {self.log.path.name}."
        return {"verdict": verdict, "note": note, "detail": detail}


def refusal(error: OSError | InputError, step: str) -> View:
    """What to add to a view when a step has failed. It names no folder."""
    cause = str(getattr(error, "strerror", None) or error).rstrip(".")
    return {
        "problem": f"This round is not saved yet: {cause}. Press Find it again."
        if step == "finish"
        else f"{cause}."
    }


def _clean_name(name: object) -> str:
    """As a log reads it back."""
    words = unicodedata.normalize("NFKC", str(name or "")).split()
    cleaned = "".join(filter(str.isprintable, " ".join(words))).strip("' ")
    if len(cleaned) > LONGEST_NAME:
        raise InputError(f"A name may have {LONGEST_NAME} letters.")
    return cleaned


def _age(event: Event) -> float:
    return (datetime.now(UTC) - datetime.fromisoformat(event.time)).total_seconds()


def _finite(time: Any) -> float:
    if not math.isfinite(time):
        raise InputError("The browser's clock gave no time.")
    return float(time)


def _verdict(scores: np.ndarray, target: int) -> str:
    better, tied = standing(scores, target)
    if better == NOT_RETRIEVED:
        return "Not found: no circle matched the photo."
    place = (
        f"Position {better + 1:,}" if tied == 1 else f"Tied for positions {better + 1:,} to {better + tied:,}"
    )
    return f"{place} of {len(scores):,}."
