"""A user's function `(target, rendering) -> 0..100` as a judge."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.io.plugins import located
from irg_bench.judges.judge import Judge, Verdict
from irg_bench.players.effects import attributes
from irg_bench.players.fingerprint import PREFIX, code_hash, version_of
from irg_bench.players.python import name_of

_MEMBERS = ("name", "version", "note", "score")


@dataclass(frozen=True)
class FunctionJudge:
    function: Callable[[Image, Image], Any]
    name: str
    version: str
    note = "the user's own judge"

    @property
    def cached(self) -> bool:
        # A hash of the code misses new weights, so only a stated version lets verdicts be reused.
        return not self.version.startswith(PREFIX)

    def score(self, target: Image, renderings: Sequence[Image]) -> list[Verdict]:
        return [self._verdict(target, rendering) for rendering in renderings]

    def _verdict(self, target: Image, rendering: Image) -> Verdict:
        try:
            answer = self.function(target.copy(), rendering.copy())
        except InputError:
            raise
        except Exception as error:
            return Verdict(None, f"The judge failed with {located(error)}")
        if getattr(answer, "ndim", None) == 0:  # a NumPy or torch scalar
            answer = answer.item()
        return answer if isinstance(answer, Verdict) else Verdict(answer)


@dataclass(frozen=True)
class _Configured:
    """A user's `Judge`, under a version that tells it from other instances of its class."""

    judge: Judge
    version: str

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "judge"), name)


def own_judge(found: Any, name: str | None = None) -> Judge:
    """Return `found` if it is a `Judge`, or else the judge that calls it."""
    if not inspect.isclass(found) and all(hasattr(found, a) for a in _MEMBERS):
        judge: Judge = found
        shared = isinstance(getattr(type(found), "version", None), str)
        ours = type(found).__module__.startswith("irg_bench.")
        if shared and not ours and attributes(found) and "version" not in attributes(found):
            return cast(Judge, _Configured(judge, f"{judge.version}+{code_hash(judge.score)}"))
        return judge
    if any(map(inspect.iscoroutinefunction, (found, type(found).__call__))):
        raise InputError(
            f"The judge {name or name_of(found)} is async. Give a plain function, which may "
            "call it with asyncio.run."
        )
    if not callable(found) or inspect.isclass(found) or not _takes_two_images(found):
        raise InputError(
            f"The judge {name or type(found).__name__} is not a name, a spec, or a function that "
            "takes (target, rendering) and returns a score from 0 to 100."
        )
    return FunctionJudge(found, name or f"python:{name_of(found)}", _version(found))


def _version(function: Callable[..., Any]) -> str:
    """A partial, an instance or a closure may share its stated version, so its hash is added."""
    version = version_of(function)
    alone = inspect.isfunction(function) and not function.__closure__
    return version if alone or version.startswith(PREFIX) else f"{version}+{code_hash(function)}"


def _takes_two_images(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None, None)
    except TypeError:
        return False
    except ValueError:  # compiled code may have no signature
        pass
    return True
