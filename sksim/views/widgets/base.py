"""What the widgets share: their files, and the loop from a changed sketch to new results."""

import threading
from importlib.resources import files
from typing import Any

import anywidget
import pandas as pd
import traitlets

from ...data.errors import InputError, whole_number
from .previews import Previews


def static(*names: str) -> str:
    """Files of ``static/`` as one text. anywidget takes a single module, so scripts share one scope."""
    return "\n".join((files("sksim.views.widgets") / "static" / name).read_text("utf-8") for name in names)


class Widget(anywidget.AnyWidget):
    _css = static("widgets.css")

    def __repr__(self) -> str:
        return f"{type(self).__name__}: run this cell in JupyterLab to use it"


class Canvas(Widget):
    """A sketch with its results. A subclass gives `_search` and `_explain`, and calls `_refresh` on a change.

    The browser sends its newest state only when the last one has been answered, so no queue builds up.
    Each state has a ticket, which its answer repeats.
    """

    results = traitlets.Any()
    selected = traitlets.Unicode(None, allow_none=True).tag(sync=True)

    _choice = traitlets.Unicode().tag(sync=True)  # the ranker or method
    _choices = traitlets.List(traitlets.Unicode()).tag(sync=True)
    _ticket = traitlets.Int().tag(sync=True)
    _answer = traitlets.Dict().tag(sync=True)
    _detail = traitlets.Unicode().tag(sync=True)

    def __init__(self, previews: Previews, top_k: int, menu: dict[str, Any]) -> None:
        self._previews, self._top_k, self._menu = previews, whole_number("top_k", top_k), menu
        self._busy = threading.RLock()  # with subshells, the browser's changes arrive in another thread
        self._problem = ""
        super().__init__(_choices=list(menu))

    def _search(self) -> pd.DataFrame | None:
        """The results for the present sketch, or None if it is empty."""
        raise NotImplementedError

    def _explain(self, name: str) -> str:
        """HTML on how the present sketch fits this picture."""
        raise NotImplementedError

    def _choose(self, label: str, item: Any) -> None:
        self._menu[label] = item
        with self.hold_sync():
            self._choices, self._choice = list(self._menu), label

    @traitlets.observe("_ticket")
    def _refresh(self, _: object = None) -> None:
        with self._busy:
            try:
                found = self._search()
            except Exception as error:  # also from a user's own function: raised here, nobody would see it
                found, self._problem = None, str(error) if isinstance(error, InputError) else repr(error)
            self.results = pd.DataFrame({"name": [], "score": []}) if found is None else found

    @traitlets.validate("results")
    def _checked_results(self, proposal: Any) -> pd.DataFrame:
        table = proposal.value
        if not isinstance(table, pd.DataFrame) or not {"name", "score"} <= set(table.columns):
            raise InputError("results must be a table with the columns name and score, as a search gives it.")
        for name in table["name"][: self._top_k]:
            self._previews.position(name)
        return table

    @traitlets.validate("selected")
    def _checked_selected(self, proposal: Any) -> str | None:
        if proposal.value is not None:
            self._previews.position(proposal.value)
        return proposal.value

    @traitlets.observe("results")
    def _show_results(self, _: object) -> None:
        shown = self.results[: self._top_k]
        found = [
            {"name": name, "score": f"{score:z.3f}".replace("-", "−"), "picture": self._previews.small(name)}
            for name, score in zip(shown["name"], shown["score"], strict=True)
        ]
        problem, self._problem = self._problem, ""
        self._answer = {"ticket": self._ticket, "found": found, "problem": problem}
        self._show_detail()

    @traitlets.observe("selected")
    def _show_detail(self, _: object = None) -> None:
        with self._busy:
            self._detail = self._explain(self.selected) if self.selected and len(self.results) else ""
