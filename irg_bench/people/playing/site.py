"""Passing a request to the page, and the person's reply back to the run."""

import itertools
import secrets
import threading
from http import HTTPStatus
from pathlib import Path
from typing import Any

from pydantic import Field

from irg_bench.errors import InputError
from irg_bench.images import png_bytes
from irg_bench.messages import ChatRequest
from irg_bench.people.server import Answer, Body, Refused
from irg_bench.players.backend import StopRun
from irg_bench.tokens import count_tokens, cut_to_budget

_LONG_POLL_SECONDS = 10
_FAREWELL_SECONDS = 2


class _Seen(Body):
    version: int


class _Draft(Body):
    text: str
    budget: int | None = Field(ge=1, le=1_000_000)


class _Reply(Body):
    request: int
    text: str


class PlayingSite:
    """Holds one request at a time. Safe to call from many threads."""

    files = Path(__file__).parent / "page"

    def __init__(self, name: str) -> None:
        self.key = secrets.token_hex(8)
        self._name = name
        self._one_at_a_time = threading.Lock()
        self._changed = threading.Condition()
        #: Raised at every change. A request is known by the version at which it was put up.
        self._version = 0
        #: The last version that a page has, or None if no page has been opened.
        self._seen: int | None = None
        self._running = True
        self._open: tuple[int, ChatRequest] | None = None
        self._replies: dict[int, str] = {}

    def ask(self, request: ChatRequest) -> str:
        """Show the request, and return the person's reply however long it takes."""
        with self._one_at_a_time, self._changed:
            number = self._announce()
            self._open = number, request
            self._changed.wait_for(lambda: number in self._replies or not self._running)
            self._open = None
            if number not in self._replies:
                raise StopRun("The run stopped before the person replied.")
            return self._replies[number]

    def set_running(self, running: bool) -> None:
        with self._changed:
            if running == self._running:
                return
            self._running = running
            version = self._announce()
            # The process may be about to end, so an open page gets a moment to learn why.
            if not running:
                self._changed.wait_for(lambda: self._seen in (None, version), _FAREWELL_SECONDS)

    def get(self, route: list[str]) -> Answer:
        match route, self._open:
            case ["image", shown, place], (number, request) if shown == str(number):
                images = (image for message in request.messages for image in message.images)
                return next((png_bytes(i) for n, i in enumerate(images) if str(n) == place), None)
        return None

    def post(self, route: list[str], body: bytes) -> Answer:
        match route:
            case ["state"]:
                return self._state_after(_Seen.model_validate_json(body).version)
            case ["count"]:
                draft = _Draft.model_validate_json(body)
                text = draft.text.strip()
                kept = cut_to_budget(text, draft.budget) if draft.budget else text
                return {"tokens": count_tokens(text), "cut": text[len(kept) :]}
            case ["reply"]:
                reply = _Reply.model_validate_json(body)
                self._accept(reply.request, reply.text.strip())
                return {}
        return None

    def _state_after(self, seen: int) -> dict[str, Any]:
        with self._changed:
            self._seen = seen
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._version != seen, _LONG_POLL_SECONDS)
            return {
                "version": self._version,
                "name": self._name,
                "running": self._running,
                "sent": len(self._replies),
                "request": _as_json(*self._open) if self._open and self._running else None,
            }

    def _accept(self, number: int, text: str) -> None:
        if not text:
            raise InputError("Write a message first.")
        with self._changed:
            if self._replies.get(number) == text:  # sent again, since our answer was lost
                return
            if not self._running:
                raise Refused(HTTPStatus.CONFLICT, "The run has stopped.")
            if self._open is None or self._open[0] != number:
                raise Refused(HTTPStatus.CONFLICT, "That turn was answered in another window.")
            self._replies[number], self._open = text, None
            self._announce()

    def _announce(self) -> int:
        self._version += 1
        self._changed.notify_all()
        return self._version


def _as_json(number: int, request: ChatRequest) -> dict[str, Any]:
    """Each part of a message is its text, or the number of a picture."""
    pictures = itertools.count()
    messages = [
        {"role": m.role, "parts": [p if isinstance(p, str) else next(pictures) for p in m.content]}
        for m in request.messages
    ]
    return {"id": number, "budget": request.budget, "messages": messages}
