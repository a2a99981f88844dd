"""A user's function `(target, rendering) -> 0..100` as a judge."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.io.plugins import located
from irg_bench.judges.judge import Judge, Verdict
from irg_bench.players.fingerprint import PREFIX, version_of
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


def own_judge(found: Any, name: str | None = None) -> Judge:
    """Return `found` if it is a `Judge`, or else the judge that calls it."""
    if not inspect.isclass(found) and all(hasattr(found, a) for a in _MEMBERS):
        judge: Judge = found
        return judge
    if not callable(found) or inspect.isclass(found) or not _takes_two_images(found):
        raise InputError(
            f"The judge {name or type(found).__name__} is not a name, a spec, or a function that "
            "takes (target, rendering) and returns a score from 0 to 100."
        )
    return FunctionJudge(found, name or f"python:{name_of(found)}", version_of(found))


def _takes_two_images(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None, None)
    except TypeError:
        return False
    return not inspect.iscoroutinefunction(function)
