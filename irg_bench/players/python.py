"""`python:module:name`, and callables passed to `play`: the user's own code as a player."""

import functools
import importlib
import inspect
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PIL.Image import Image

from irg_bench.errors import InputError, unknown
from irg_bench.messages import ChatRequest, Message, Reply, Request
from irg_bench.players.backend import CallFailed, Kind, StopRun, TryAgain
from irg_bench.players.python_replies import chat_reply, draw_reply
from irg_bench.players.specs import Spec

# By name, since requests, httpx and each SDK have classes of their own for these.
_PASSING = re.compile(r"Connect(ion)?Error|Timeout|RateLimit|InternalServerError")


@dataclass(frozen=True)
class Function:
    function: Callable[..., Any]
    kind: Kind
    options: Mapping[str, Any] = field(default_factory=dict)
    billing = None
    batch_size = 1  # the user's code may not be thread-safe

    def identify(self) -> Mapping[str, Any]:
        owner = getattr(self.function, "__self__", None)
        version = getattr(self.function, "version", getattr(owner, "version", None))
        known = {} if version is None or callable(version) else {"version": str(version)}
        return {"options": dict(self.options), **known}

    def prepare(self) -> None:
        pass

    def __call__(self, request: Request) -> Reply:
        try:
            answer = self.function(_with_own_images(request), **self.options)
        except CallFailed:
            raise
        except SystemExit as error:
            raise StopRun(f"It called sys.exit({error.code!r}).") from error
        except Exception as error:
            passing = any(_PASSING.search(kind.__name__) for kind in type(error).__mro__)
            failure = (TryAgain if passing else CallFailed)(_located(error))
            failure.traceback = traceback.format_exc()
            raise failure from error
        return chat_reply(answer) if self.kind == "chat" else draw_reply(answer)


@dataclass(frozen=True)
class Imported:
    """Imported on first use, since a module may load a model, or be only on a cluster's workers."""

    spec: Spec
    kind: Kind
    billing = None
    batch_size = 1

    @functools.cached_property
    def _function(self) -> Function:
        return Function(_imported(self.spec), self.kind, self.spec.options)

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
    """The name under which a callable's replies are logged, and by which a run resumes."""
    name = getattr(function, "name", None)
    if isinstance(name, str) and name:
        return name
    if isinstance(function, functools.partial):
        raise InputError("A partial has no name. Set one: player.name = 'my-model'.")
    if inspect.ismethod(function) and isinstance(getattr(function.__self__, "name", None), str):
        return f"{getattr(function.__self__, 'name', '')}.{function.__name__}"
    name = getattr(function, "__name__", None)
    if not isinstance(name, str) or name == "<lambda>":
        raise InputError(
            "A callable player needs a name, so that a run never mixes two models' replies. "
            "Define it with def, or set one: player.name = 'my-model'."
        )
    return name


def _imported(spec: Spec) -> Callable[..., Any]:
    module_name, _, name = spec.model.rpartition(":")
    if not module_name or not name or module_name.endswith(".py") or "/" in module_name:
        raise InputError(
            f"{spec.name}: write python:module:name, as in python:my_players:describe "
            "for the function describe in my_players.py."
        )
    # An installed command does not look in the working directory, as `python script.py` does.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(
            f"{spec.name}: importing {module_name} failed with {_located(error)} "
            "The module must be in the working directory or on PYTHONPATH."
        ) from error
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        public = (n for n, value in vars(module).items() if callable(value) and n[0] != "_")
        raise unknown(f"function in {module_name},", name, public)
    if inspect.isclass(function) or inspect.iscoroutinefunction(function):
        raise InputError(f"{spec.name} must be a plain function, or an instance that is callable.")
    try:
        inspect.signature(function).bind(None, **spec.options)
    except TypeError as error:
        raise InputError(f"{spec.name} cannot take a request and these options: {error}.") from None
    return function


def _with_own_images(request: Request) -> Request:
    """Copies, so that code which resizes or paints in place cannot change the game's images."""
    if isinstance(request, ChatRequest):
        messages = tuple(
            Message(m.role, tuple(p.copy() if isinstance(p, Image) else p for p in m.content))
            for m in request.messages
        )
        return replace(request, messages=messages)
    return replace(request, previous=request.previous.copy() if request.previous else None)


def _located(error: Exception) -> str:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if "importlib" not in f.filename]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames[1:] else ""
    return f"{type(error).__name__}: {error}{where}."
