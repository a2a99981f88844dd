"""`python:module:name`, and callables passed to `play`: the user's own code as a player."""

import functools
import inspect
import re
import threading
import traceback
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.io.plugins import import_named, located
from irg_bench.messages import ChatRequest, Message, Reply, Request
from irg_bench.players.backend import CallFailed, Kind, RateLimited, StopRun, TryAgain
from irg_bench.players.fingerprint import version_of
from irg_bench.players.python_replies import chat_reply, draw_reply
from irg_bench.players.specs import Spec

# By name, since requests, httpx and each SDK have classes of their own for these.
_TRANSIENT = re.compile(r"Connect(ion)?Error|Timeout|InternalServerError")
_LOOP_LOCK = threading.Lock()


@dataclass(frozen=True)
class Function:
    function: Callable[..., Any]
    kind: Kind
    version: str
    options: Mapping[str, Any] = field(default_factory=dict)
    billing = None
    batch_size = 1  # the user's code may not be thread-safe

    def identify(self) -> Mapping[str, Any]:
        return {"options": dict(self.options), "version": self.version}

    def prepare(self) -> None:
        pass

    def __call__(self, request: Request) -> Reply:
        return call_user_code(functools.partial(self.function, **self.options), self.kind, request)


@dataclass(frozen=True)
class Imported:
    """Imported on first use, since a module may load a model, or be only on a cluster's workers."""

    spec: Spec
    kind: Kind
    billing = None
    batch_size = 1

    @functools.cached_property
    def _function(self) -> Function:
        function = import_named(self.spec.name)
        check_callable(function, self.spec)
        return Function(function, self.kind, version_of(function), self.spec.options)

    def identify(self) -> Mapping[str, Any]:
        return self._function.identify()

    def prepare(self) -> None:
        self._function.prepare()

    def __call__(self, request: Request) -> Reply:
        return self._function(request)


def chat(spec: Spec) -> Imported:
    return Imported(spec, "chat")


def draw(spec: Spec) -> Imported:
    return Imported(spec, "draw")


def name_of(function: Callable[..., Any]) -> str:
    """Return the name under which a callable's replies are logged."""
    name = getattr(function, "name", None)
    if isinstance(name, str) and name:
        return name
    if isinstance(function, functools.partial):
        return name_of(function.func)
    if inspect.ismethod(function) and isinstance(getattr(function.__self__, "name", None), str):
        return f"{getattr(function.__self__, 'name', '')}.{function.__name__}"
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def check_callable(function: Any, spec: Spec) -> None:
    """Refuse what cannot be called with a request and the spec's options."""
    if inspect.isclass(function) or not callable(function):
        raise InputError(f"{spec.name} must be a function, or an instance that is callable.")
    try:
        inspect.signature(function, follow_wrapped=False).bind(None, **spec.options)
    except TypeError as error:
        options = " and these options" if spec.options else ""
        raise InputError(f"{spec.name} cannot take a request{options}: {error}.") from None
    except ValueError:  # compiled code may have no signature
        pass


def call_user_code(function: Callable[[Request], Any], kind: Kind, request: Request) -> Reply:
    """Call `function`. What it returns becomes a `Reply`, and what it raises a `CallFailed`."""
    try:
        answer = function(with_own_images(request))
        if inspect.isawaitable(answer):
            answer = _awaited(answer)
    except CallFailed:
        raise
    except SystemExit as error:
        raise StopRun(f"It called sys.exit({error.code!r}).") from error
    except Exception as error:
        classes = " ".join(base.__name__ for base in type(error).__mro__)
        other = TryAgain if _TRANSIENT.search(classes) else CallFailed
        failure = (RateLimited if "RateLimit" in classes else other)(located(error))
        failure.traceback = traceback.format_exc()
        raise failure from error
    return chat_reply(answer) if kind == "chat" else draw_reply(answer)


def _awaited(answer: Awaitable[Any]) -> Any:
    import asyncio

    async def result() -> Any:
        try:
            return await answer
        except SystemExit as error:  # it would end the loop
            return error

    with _LOOP_LOCK:
        loop = _event_loop()
    if isinstance(found := asyncio.run_coroutine_threadsafe(result(), loop).result(), SystemExit):
        raise found
    return found


@functools.cache
def _event_loop() -> Any:
    """One loop for all calls, because an async client works only in the loop that first used it."""
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def with_own_images(request: Request) -> Request:
    """Copies, so that code which resizes or paints in place cannot change the game's images."""
    if isinstance(request, ChatRequest):
        messages = tuple(
            Message(m.role, tuple(p.copy() if isinstance(p, Image) else p for p in m.content))
            for m in request.messages
        )
        return replace(request, messages=messages)
    return replace(request, previous=request.previous.copy() if request.previous else None)
