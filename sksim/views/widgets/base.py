"""What the widgets share: their files, and telling the browser which of its changes have been answered."""

import re
import threading
from importlib.resources import files
from types import SimpleNamespace
from typing import Any

import anywidget
import traitlets
from IPython.display import display

from ...data.inputs.checks import InputError
from ...data.jobs import PROGRESS_FILE

_RERUN = "This widget needs a running kernel. To bring it back, choose Run ▸ Run All Cells."


def static(*names: str) -> str:
    """Files of ``static/`` as one text. anywidget takes a single module, so scripts share one scope."""
    return "\n".join((files("sksim.views.widgets") / "static" / name).read_text("utf-8") for name in names)


class Widget(anywidget.AnyWidget):
    """The browser numbers its changes in `_asked`, and marks what it shows as stale until `_answered` agrees."""

    _css = static("widgets.css")
    _settable: tuple[str, ...] = ()  # the attributes that a user may assign

    _asked = traitlets.Int().tag(sync=True)
    _answered = traitlets.Int().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        self._lock = threading.RLock()  # with subshells, the browser's changes arrive in another thread
        super().__init__(**traits)

    def set_state(self, sync_data: dict[str, Any]) -> None:
        """Take changes from the browser, and send all that follows from them in one message."""
        with self._lock, self.hold_sync():
            # What is printed while the browser waits would be seen by nobody.
            token = PROGRESS_FILE.set(SimpleNamespace(write=self._show_progress, flush=lambda: None))
            try:
                super().set_state(sync_data)
                self._respond(set(sync_data))
            finally:
                PROGRESS_FILE.reset(token)
                self._answered = self._asked

    def _show_progress(self, text: str) -> None:
        if text.strip():
            self.send({"progress": re.sub(r"\|.*\|", "·", text.strip())})  # without the bar

    def _ipython_display_(self, **_: Any) -> None:
        """The widget, and a note that its style hides. A saved notebook keeps only the note."""
        data, metadata = self._repr_mimebundle_() or ({}, {})
        display(data, metadata=metadata, raw=True)
        display({"text/html": f'<p class="sksim-rerun">{_RERUN}</p>', "text/plain": ""}, raw=True)

    def _respond(self, changed: set[str]) -> None:
        """Act on the traits that the browser has changed."""

    def __setattr__(self, name: str, value: object) -> None:
        """Refuse an attribute that would have no effect, such as a mistyped one."""
        if not (name.startswith("_") or name in self._settable or hasattr(anywidget.AnyWidget, name)):
            settable = ", ".join(self._settable) or "none"
            raise InputError(
                f"{name!r} cannot be set on a {type(self).__name__}. Settable attributes: {settable}."
            )
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"{type(self).__name__}: run this cell in JupyterLab to use it"
