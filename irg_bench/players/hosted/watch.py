"""Watches the HTTP requests of one call, to bound its whole time and to see what may be billed.

The SDKs' timeouts apply to each read, so a reply that trickles in never meets them. The Hub's
client also polls a provider's queue with no look at the status. Outside `watched`, the hooks on
a client do nothing.
"""

import contextlib
import json
import math
import socket
import threading
import time
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import httpx2

from irg_bench.io import proxies
from irg_bench.players.backend import TryAgain
from irg_bench.players.hosted.faults import Rejection, retry_after

_REFETCHES = 4
# Without probes, a router may drop a connection that is silent while a model reasons.
_KEEP_ALIVE = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)]
if hasattr(socket, "TCP_KEEPIDLE"):
    _KEEP_ALIVE.append((socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 60))


@dataclass
class Watch:
    deadline: float
    #: The body of the last response that was a JSON object.
    said: bytes = b""
    #: The POST that the provider has accepted. Later GET requests only fetch its result.
    accepted: httpx2.Request | None = None
    #: Whether the provider took on work whose result has not arrived whole.
    unfinished: bool = False
    #: Fetches of that result that have failed in a row.
    refetches: int = 0

    @property
    def answer(self) -> Any:
        """`said` as JSON, or None."""
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(self.said)
        return None

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left


_WATCH: ContextVar[Watch | None] = ContextVar("watch", default=None)
_HOOKING = threading.Lock()


@contextlib.contextmanager
def watched(seconds: float) -> Iterator[Watch]:
    watch = Watch(time.monotonic() + seconds)
    token = _WATCH.set(watch)
    try:
        yield watch
    finally:
        _WATCH.reset(token)


def current_watch() -> Watch:
    watch = _WATCH.get()
    assert watch, "hosted calls run inside `watched`"
    return watch


def http_client(*, follow_redirects: bool = True) -> httpx2.Client:
    """Return a client for a provider's SDK."""
    limits = httpx2.Limits(max_connections=1000, max_keepalive_connections=100)
    return httpx2.Client(
        transport=proxies.Transport(limits=limits, socket_options=_KEEP_ALIVE),
        event_hooks={"request": [_before], "response": [_after]},
        follow_redirects=follow_redirects,
    )


def hub_session() -> httpx2.Client:
    """Return the Hub's shared client, watched. Call it each time, as the Hub may replace it."""
    from huggingface_hub import get_session

    with _HOOKING:
        session = get_session()
        if _after not in session.event_hooks["response"]:
            session.event_hooks["request"].append(_before)
            session.event_hooks["response"] += [_after, _check_hub_status]
    return session


def _before(request: httpx2.Request) -> None:
    request.extensions["trace"] = _trace
    if watch := _WATCH.get():
        request.read()  # a multipart body would otherwise be sent in some 25 small writes
        left = watch.seconds_left()
        own, most = request.extensions["timeout"], httpx2.Timeout(left, connect=min(left, 20))
        request.extensions["timeout"] = {
            step: min(seconds or left, own[step] or left)
            for step, seconds in most.as_dict().items()
        }
        watch.unfinished = watch.accepted is not None and request.method == "GET"


def _trace(event: str, info: dict[str, Any]) -> None:
    """Make every read on a new connection end at the deadline of the call that is using it."""
    if hasattr(stream := info.get("return_value"), "start_tls"):
        connection: Any = stream
        read = connection.read

        def read_in_time(max_bytes: int, timeout: float | None = None) -> Any:
            if watch := _WATCH.get():
                timeout = min(timeout or math.inf, watch.seconds_left())
            return read(max_bytes, timeout)

        connection.read = read_in_time
    elif event.endswith("receive_response_headers.started") and (watch := _WATCH.get()):
        watch.unfinished = watch.unfinished or info["request"].method == b"POST"


def _after(response: httpx2.Response) -> None:
    if not (watch := _WATCH.get()):
        return
    posted = response.request.method == "POST"
    if posted:
        watch.unfinished = response.is_success
        watch.accepted = response.request if response.is_success else None
    if (body := response.read()).lstrip().startswith(b"{"):
        watch.said = body
    if posted:
        watch.unfinished = False


def _check_hub_status(response: httpx2.Response) -> None:
    if not (watch := _WATCH.get()):
        return
    if not response.is_error:
        watch.refetches = 0
        return
    if not watch.accepted and response.request.method != "POST":
        return  # a question about a repository, whose errors the client has classes for
    rejection = Rejection(response.status_code, response.text, response.headers)
    transient = response.is_server_error or response.status_code == 429
    if watch.accepted and transient and watch.refetches < _REFETCHES:
        # Starting again would pay twice. A redirect to the same address repeats just this.
        asked = retry_after(rejection)
        time.sleep(min(2.0**watch.refetches if asked is None else asked, watch.seconds_left()))
        watch.refetches += 1
        response.status_code, response.headers["location"] = 307, str(response.url)
        return
    # A result that has expired says nothing about the model's name or the key.
    if watch.accepted and response.status_code in (403, 404, 410):
        raise TryAgain(f"the provider no longer has the result (HTTP {response.status_code})")
    raise rejection
