"""The `vlm:<chat spec>` judge: a chat model scores by a rubric, or compares two renderings."""

import functools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar

from PIL.Image import Image
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from irg_bench.errors import InputError
from irg_bench.files import digest
from irg_bench.images import image_hash
from irg_bench.judges.cache import VerdictLog
from irg_bench.judges.judge import Verdict
from irg_bench.messages import ChatRequest, Message, Reply, visible_text
from irg_bench.players.backend import CallFailed, StopRun, TryAgain
from irg_bench.players.player import Player, make_player
from irg_bench.players.retries import Retry
from irg_bench.players.specs import Spec

#: Raise this when the layout of a request or the reading of a reply changes.
_CODE_VERSION = 1
_PROMPTS = {
    name: resources.files("irg_bench.judges").joinpath("prompts", f"{name}.txt").read_text("utf-8")
    for name in ("rubric", "score", "compare")
}
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"))
#: After this many calls in a row have used up their retries, each gets one attempt until one works.
_PATIENCE = 3

Choice: TypeAlias = Literal["a", "b", "tie"]


class _Answer(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    differences: str | list[str]


class _Score(_Answer):
    score: float = Field(ge=0, le=100)


class _Closer(_Answer):
    closer: Literal["first", "second", "tie"]


A = TypeVar("A", bound=_Answer)


@dataclass(frozen=True)
class Comparison:
    """Which rendering the model found closer with `a` shown first, and with `b` shown first."""

    choices: tuple[Choice | None, Choice | None]
    raw: tuple[str, str]
    #: Why a choice is None.
    reason: str = ""

    @property
    def winner(self) -> Choice | Literal["inconsistent"] | None:
        """An answer that changes with the order is not a tie: it shows a bias for a position."""
        if None in self.choices:
            return None
        return self.choices[0] if self.choices[0] == self.choices[1] else "inconsistent"


class VlmJudge:
    note = "a language model's opinion, not calibrated on votes"
    batch_size = 1

    def __init__(self, player: Player) -> None:
        self._player = player
        self._prepared = False
        self._outages = 0

    @functools.cached_property
    def _identity(self) -> dict[str, Any]:
        return self._player.identify()

    @property
    def name(self) -> str:
        return f"vlm:{self._identity['name']}"

    @property
    def version(self) -> str:
        return f"{_CODE_VERSION}-{digest([self._identity, _PROMPTS])[:12]}"

    def score(self, target: Image, renderings: Sequence[Image]) -> list[Verdict]:
        verdicts = []
        for rendering in renderings:
            shown = ("The target:", target, "The redrawing:", rendering, _PROMPTS["score"])
            answer, reason, raw = self._ask(shown, _Score)
            verdicts.append(Verdict(answer.score if answer else None, reason, raw))
        return verdicts

    def compare(self, target: Image, a: Image, b: Image, folder: Path | None = None) -> Comparison:
        """Ask in both orders. Each answer is kept, in `folder` or else in the user's cache."""
        log = VerdictLog(self, folder, suffix="-comparisons")
        log.make_writable()
        one, other = self._closer(log, target, a, b), self._closer(log, target, b, a)
        ahead: dict[str, Choice] = {"first": "a", "second": "b", "tie": "tie"}
        behind: dict[str, Choice] = {"first": "b", "second": "a", "tie": "tie"}
        return Comparison(
            (ahead.get(one["closer"]), behind.get(other["closer"])),
            (one["raw"], other["raw"]),
            one["reason"] or other["reason"],
        )

    def _closer(
        self, log: VerdictLog, target: Image, first: Image, second: Image
    ) -> dict[str, Any]:
        images = [image_hash(image) for image in (target, first, second)]
        for record in log.read():
            if record.get("images") == images and record.get("closer"):
                return record
        shown = ("The target:", target, "The first redrawing:", first, "The second:", second)
        answer, reason, raw = self._ask((*shown, _PROMPTS["compare"]), _Closer)
        closer = answer.closer if answer else None
        record = {"images": images, "closer": closer, "reason": reason, "raw": raw}
        log.append([record])
        return record

    def _ask(self, shown: tuple[str | Image, ...], form: type[A]) -> tuple[A | None, str, str]:
        """The answer or the reason why there is none, and the model's own words."""
        try:
            reply = self._call(
                ChatRequest(messages=(Message("user", (_PROMPTS["rubric"], *shown)),))
            )
        except StopRun as error:
            raise InputError(
                f"The judge {self.name} cannot go on: {error} Its verdicts so far are kept."
            ) from error
        except CallFailed as error:
            return None, f"The judge could not be asked: {error}", ""
        raw = f"<think>{reply.reasoning}</think>{reply.text}" if reply.reasoning else reply.text
        if reply.stop != "end":
            how = {"length": "was cut short", "refusal": "refused"}.get(reply.stop, "had no room")
            return None, f"The judge {how} ({reply.detail or reply.stop}).", raw
        try:
            return _parse(reply.text, form), "", raw
        except ValueError as error:
            return None, f"The judge's reply is not a valid verdict: {error}.", raw

    def _call(self, request: ChatRequest) -> Reply:
        if not self._prepared:
            self._player.prepare()
            self._prepared = True
        player = self._player
        if self._outages >= _PATIENCE:
            player = replace(player, retry=Retry(attempts=1))
        try:
            reply = player(request)
        except CallFailed as error:
            self._outages += isinstance(error.__cause__, TryAgain)
            raise
        self._outages = 0
        return reply


def _parse(reply: str, form: type[A]) -> A:
    """The whole reply must be the verdict: one found within prose may be quoted from a picture."""
    text = visible_text(reply).translate(_INVISIBLE).strip()
    fenced = _FENCED.fullmatch(text)
    try:
        return form.model_validate(
            json.loads(fenced[1] if fenced else text, object_pairs_hook=_once)
        )
    except (json.JSONDecodeError, RecursionError):
        raise ValueError("it is not one JSON object" if text else "it is empty") from None
    except ValidationError as error:
        first = error.errors()[0]
        where = first["loc"][0] if first["loc"] else "the JSON"
        raise ValueError(f"{where}: {first['msg']}") from None


def _once(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(fields)) < len(fields):
        raise ValueError("it gives a field twice")
    return dict(fields)


def make(spec: Spec) -> VlmJudge:
    backend, _, model = spec.model.partition(":")
    if not model.strip():
        raise InputError(
            "The judge vlm needs a chat model, as in vlm:openai:MODEL or vlm:hf:MODEL."
        )
    return VlmJudge(make_player(Spec(backend.strip().lower(), model.strip(), spec.options), "chat"))
