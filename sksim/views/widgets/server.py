"""The find-it game for ordinary browsers. It serves one page and the players' steps, and never a file."""

import asyncio
import json
import logging
import os
import secrets
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tornado import httpserver, netutil, web

from ...color.advice.guide import drawing_guide
from ...color.extraction import extract_signatures
from ...data.collection import Collection
from ...data.inputs.checks import InputError
from ...data.inputs.csv_files import read_text
from ...data.storage.cache import digest
from .base import static
from .game import SCRIPTS
from .rounds import RoundLog
from .rules import Game, View, refusal

_LARGEST_REQUEST = 16_384  # bytes, for the headers and for the body
_PATIENCE = 60  # seconds, for a connection that sends nothing
_COOKIE_DAYS = 90
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_PARTS = {
    "": ("text/html", ["page.html"]),
    "game.js": ("text/javascript", [*SCRIPTS, "page.js"]),
    "game.css": ("text/css", ["widgets.css", "page.css"]),
}


def serve_study(
    photos: Collection,
    log: Path,
    *,
    intro: Path | None,
    guide: Path | None,
    host: str,
    port: int,
    say: Callable[[str], None],
    **design: Any,
) -> None:
    """Serve a study until it is interrupted, and ``say`` its link. ``guide`` has a piece of advice on each line."""
    RoundLog(log, photos.folders)  # so that a wrong file is refused before the photos are read
    text = read_text(intro).strip() if intro else ""
    lines = [line.strip() for line in read_text(guide).splitlines() if line.strip()] if guide else []
    if guide and not lines:
        raise InputError(f"{guide.name} holds no advice.")
    sockets = netutil.bind_sockets(port, host)
    signatures = extract_signatures(photos)
    game = Game(
        signatures,
        photos,
        log,
        guide=dict.fromkeys(lines, "") or drawing_guide(signatures),
        intro=text,
        **design,
    )
    secret = _secret_of(game.log.path)
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host

    async def run() -> None:
        routes: list = [
            (f"/{secret}/(state)", _Steps, {"game": game}),
            (rf"/{secret}/(|game\.js|game\.css)", _Page),
        ]
        application = web.Application(routes, log_function=lambda _: None, cookie_path=f"/{secret}/")
        limits = dict.fromkeys(["max_header_size", "max_body_size"], _LARGEST_REQUEST)
        timeouts = dict.fromkeys(["idle_connection_timeout", "body_timeout"], _PATIENCE)
        httpserver.HTTPServer(application, **limits, **timeouts).add_sockets(sockets)
        say("The informed group is told:" + "".join(f"\n  {heading}" for heading, _ in game.advice))
        say(
            f"Hand out this link, and press Ctrl+C to stop:\nhttp://{name}:{sockets[0].getsockname()[1]}/{secret}/"
        )
        await asyncio.Event().wait()

    logging.getLogger("tornado").setLevel(logging.ERROR)  # its warnings would print players' addresses
    asyncio.run(run())


def _secret_of(log: Path) -> str:
    """The link's secret. It is kept beside the log, so that the link outlasts a restart."""
    path = log.with_name(f".{log.name}.secret")
    with open(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if not file.tell():
            file.write(secrets.token_hex(16))
        file.seek(0)
        return file.read().strip()


class _Page(web.RequestHandler):
    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        if not self.get_cookie("browser"):
            path = self.settings["cookie_path"]
            self.set_cookie(
                "browser", secrets.token_hex(16), path=path, expires_days=_COOKIE_DAYS, httponly=True
            )

    def get(self, part: str) -> None:
        kind, names = _PARTS[part]
        self.set_header("Content-Type", f"{kind}; charset=utf-8")
        self.write(static(*names))


class _Steps(_Page):
    """A browser is one player for good, so that nobody who has seen the guide comes back as uninformed."""

    def initialize(self, game: Game) -> None:
        self._game = game

    def get(self, part: str) -> None:
        self.write(self._game.view(self._name()))

    def post(self, part: str) -> None:
        try:
            self.write(self._answer(json.loads(self.request.body)))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError):
            raise web.HTTPError(400) from None

    def _answer(self, message: dict[str, Any]) -> View:
        name = self._name()
        try:
            if name is None:
                if not (cookie := self.get_cookie("browser")):
                    raise InputError("The game needs a cookie to know you again. Allow it, and reload.")
                if message["step"] != "start":
                    return self._game.view(None)
                name = self._game.join(message["name"], browser=digest(cookie)).name
                message["turn"] = self._game.view(name)["turn"]
            return self._game.act(name, message)
        except (OSError, InputError) as error:
            return {"turn": message["turn"]} | refusal(error, message["step"])

    def _name(self) -> str | None:
        browser = digest(self.get_cookie("browser"))
        return next(
            (player.name for player in self._game.log.players.values() if player.browser == browser), None
        )
