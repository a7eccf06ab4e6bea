"""The half of the canvas that shows a screen of results, takes feedback on it, and explains one of them."""

from functools import lru_cache
from typing import Any

import pandas as pd
import traitlets

from ...data.inputs.checks import InputError, whole_number
from ...data.pictures import Pictures
from ...data.tables.wording import number
from ...query.feedback import Feedback, read_feedback
from ..displays import grid_html, thumbnail
from .base import Widget
from .clips import CLIP_SECONDS, clip_uri

_AROUND = 3  # keyframes on each side of a result
_THUMBNAILS_KEPT = 4096  # so that the results can follow a drag


class ResultsScreen(Widget):
    """A subclass gives `_search` and `_explain`, and calls `_refresh` when its query changes."""

    results = traitlets.Any()
    selected = traitlets.Unicode(None, allow_none=True).tag(sync=True)

    _feedback = traitlets.List[Any]().tag(sync=True)
    _answer = traitlets.Dict().tag(sync=True)
    _detail = traitlets.Dict().tag(sync=True)

    def __init__(self, pictures: Pictures, top_k: int, **traits: Any) -> None:
        self._pictures, self._top_k, self._problem = pictures, whole_number("top_k", top_k), ""
        self._thumbnail = lru_cache(_THUMBNAILS_KEPT)(lambda name: thumbnail(pictures.preview(name)))
        self._found: pd.DataFrame | None = None  # by the last search
        super().__init__(**traits)
        self.on_msg(self._play)

    def _search(self) -> pd.DataFrame | None:
        """The results for the present query, or None if it is empty."""
        raise NotImplementedError

    def _explain(self, name: str) -> str:
        """HTML on how the present query fits this picture."""
        raise NotImplementedError

    @property
    def top_k(self) -> int:
        """How many results a screen has."""
        return self._top_k

    @top_k.setter
    def top_k(self, top_k: int) -> None:
        self._refresh(_top_k=whole_number("top_k", top_k))

    @property
    def feedback(self) -> list[tuple[str | None, list[str]]]:
        """For each screen that was passed over, the name of the closest photo or None, and the names shown."""
        return [(chosen, list(shown)) for chosen, shown in self._feedback]

    @feedback.setter
    def feedback(self, feedback: Feedback) -> None:
        names = self._pictures.names
        screens = read_feedback(feedback, self._pictures.positions)
        self._refresh(
            _feedback=[
                [None if chosen is None else names[chosen], [names[i] for i in shown]]
                for chosen, shown in screens
            ]
        )

    def _respond(self, changed: set[str]) -> None:
        if changed - {"_asked", "selected"}:
            self._refresh()

    def _refresh(self, **changes: Any) -> None:
        """Make these changes to the query, and search."""
        with self._lock, self.hold_sync():
            for name, value in changes.items():
                setattr(self, name, value)
            try:
                self._found = self._search()
            except (Exception, KeyboardInterrupt) as error:  # raised here, nobody would see it
                self._found = None
                self._problem = str(error) if isinstance(error, InputError) else repr(error)
            self.results = pd.DataFrame({"name": [], "score": []}) if self._found is None else self._found

    @traitlets.validate("results")
    def _checked_results(self, proposal: Any) -> pd.DataFrame:
        table = proposal.value
        if not isinstance(table, pd.DataFrame) or not {"name", "score"} <= set(table.columns):
            raise InputError("results must be a table with the columns name and score, as a search gives it.")
        for name in table["name"].head(self._top_k):
            self._pictures.position(name)
        return table

    @traitlets.validate("selected")
    def _checked_selected(self, proposal: Any) -> str | None:
        if proposal.value is not None:
            self._pictures.position(proposal.value)
        return proposal.value

    @traitlets.observe("results")
    def _show_results(self, _: object) -> None:
        shown, found = self.results.head(self._top_k), []
        for name, score in zip(shown["name"], shown["score"], strict=True):
            path, time = self._pictures.caption(name)
            folder, _, file = path.rpartition("/")
            caption = {"folder": folder, "file": file, "time": time}
            found.append({"name": name, "score": number(score), "picture": self._thumbnail(name), **caption})
        is_all = len({name for _, names in self._feedback for name in names}) == len(self._pictures)
        self._answer, self._problem = {"found": found, "problem": self._problem, "has_shown_all": is_all}, ""
        if self.selected in set(shown["name"]):
            self._show_detail()
        else:
            self.selected = None

    @traitlets.observe("selected")
    def _show_detail(self, _: object = None) -> None:
        with self._lock:
            name = self.selected
            self._detail = {} if name is None else self._details_of(name)

    def _details_of(self, name: str) -> dict[str, Any]:
        path = self._pictures.path(name)
        is_video = bool(path) and self._pictures.caption(name).file != name
        html = self._explain(name) + self._keyframes_around(self._pictures.position(name))
        return {"name": name, "path": path, "plays": CLIP_SECONDS if is_video else 0, "html": html}

    def _keyframes_around(self, picture: int) -> str:
        if not (video := self._pictures.keyframes_beside(picture).tolist()):
            return ""
        place = video.index(picture)
        names = [self._pictures.names[i] for i in video[max(place - _AROUND, 0) : place + _AROUND + 1]]
        captions = [self._pictures.caption(name).time or name.rpartition("/")[2] for name in names]
        strip = grid_html(
            zip(map(self._pictures.preview, names), captions, strict=True), marked=[min(place, _AROUND)]
        )
        return f'<div class="sksim-wide" role="group" aria-label="The keyframes around it">{strip}</div>'

    def _play(self, _: object, message: dict[str, str], buffers: object) -> None:
        if name := message.get("play"):
            try:
                start = self._pictures.times[self._pictures.position(name)]
                self.send({"played": name, "clip": clip_uri(self._pictures.path(name), start)})
            except (InputError, OSError, ImportError) as error:
                self.send({"played": name, "failure": f"It cannot be played: {error}"})
