"""A watch on the requests that `InferenceClient` makes during one call.

The client polls a provider's queue and downloads the result with no time limit and no look at the
status, and it drops what the provider says beside the result. Hooks on the Hub's shared session
make up for that. Outside `watched` they do nothing.
"""

import contextlib
import threading
import time
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass

import httpx2

from irg_bench.players.backend import TryAgain
from irg_bench.players.hosted.faults import Rejection, retry_after

_REFETCHES = 4


@dataclass
class Watch:
    deadline: float
    #: The body of the last response that was not an image.
    said: bytes = b""
    #: Whether the provider has accepted the call, so that what follows only fetches its result.
    accepted: bool = False
    refetches: int = 0


_WATCH: ContextVar[Watch | None] = ContextVar("watch", default=None)
_HOOKING = threading.Lock()


@contextlib.contextmanager
def watched(seconds: float) -> Iterator[Watch]:
    from huggingface_hub import get_session

    with _HOOKING:  # checked each time, as the Hub replaces its session after some faults
        hooks = get_session().event_hooks
        if _after not in hooks["response"]:
            hooks["request"].append(_before)
            hooks["response"].append(_after)
    watch = Watch(time.monotonic() + seconds)
    token = _WATCH.set(watch)
    try:
        yield watch
    finally:
        _WATCH.reset(token)


def _before(request: httpx2.Request) -> None:
    if watch := _WATCH.get():
        if (left := watch.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        request.extensions["timeout"] = httpx2.Timeout(left).as_dict()


def _after(response: httpx2.Response) -> None:
    if not (watch := _WATCH.get()):
        return
    body = response.read()
    if response.is_error:
        rejection = Rejection(response.status_code, response.text, response.headers)
        passing = response.is_server_error or response.status_code == 429
        if watch.accepted and passing and watch.refetches < _REFETCHES:
            # Starting again would pay twice. A redirect to the same address repeats just this.
            asked = retry_after(rejection)
            wait = 2.0**watch.refetches if asked is None else asked
            time.sleep(max(0, min(wait, watch.deadline - time.monotonic())))
            watch.refetches += 1
            response.status_code, response.headers["location"] = 307, str(response.url)
            return
        # A result that has expired says nothing about the model's name or the key.
        if watch.accepted and response.status_code in (403, 404, 410):
            raise TryAgain(f"the provider no longer has the result (HTTP {response.status_code})")
        raise rejection
    watch.accepted = watch.accepted or response.request.method == "POST"
    if body.lstrip().startswith(b"{"):
        watch.said = body
