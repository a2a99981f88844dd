"""The `human` back end, which puts each request to a person on a local page."""

import os
import sys
import threading
import weakref
import webbrowser
from typing import Any

from pydantic import Field

from irg_bench.messages import ChatRequest, Reply
from irg_bench.people.playing.site import PlayingSite
from irg_bench.people.server import PageServer
from irg_bench.players.backend import Options
from irg_bench.players.specs import Spec


class _Options(Options):
    transport = frozenset({"host", "port", "open"})

    host: str = "127.0.0.1"
    #: 0 picks a free port.
    port: int = Field(default=0, ge=0, le=65535)
    #: Whether to open the page in a browser, when started from a desktop's terminal.
    open: bool = True


class Person:
    billing = None
    batch_size = 1
    #: A run plays one episode at a time, and calls `close` when it stops.
    interactive = True

    def __init__(self, spec: Spec) -> None:
        self._name, self._options = spec.name, _Options.of(spec)
        self._site = PlayingSite(spec.model)
        self._server: PageServer | None = None

    def identify(self) -> dict[str, Any]:
        return {"person": True}

    def prepare(self) -> None:
        if self._server is None:
            self._server = self._serve()
            if self._options.open and _has_desktop():
                webbrowser.open(self._server.link)
        print(f"Open this page to play as {self._name}: {self._server.link}", file=sys.stderr)
        self._site.set_running(True)

    def close(self) -> None:
        """Stop waiting for a reply. The page stays up, to say so and for a grid's next run."""
        self._site.set_running(False)

    def __call__(self, request: ChatRequest) -> Reply:
        if self._server is None:
            self.prepare()
        return Reply(self._site.ask(request))

    def _serve(self) -> PageServer:
        advice = f"Choose another, as in {self._name},port=8700."
        server = PageServer(self._site, self._options.host, self._options.port, advice)

        def serve() -> None:
            with server:
                server.serve_forever(poll_interval=0.1)

        threading.Thread(target=serve, daemon=True).start()
        # In a thread of its own, since garbage may be collected in the server's.
        weakref.finalize(self, threading.Thread(target=server.shutdown).start).atexit = False
        return server


def chat(spec: Spec) -> Person:
    return Person(spec)


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in the run's terminal."""
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return sys.stderr.isatty() and bool(display or sys.platform in ("win32", "darwin"))
