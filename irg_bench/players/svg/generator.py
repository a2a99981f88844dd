"""`svg:<chat spec>` - any chat model draws, by writing SVG and revising it."""

import contextlib
import functools
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from string import Template
from typing import Any

from PIL.Image import Image
from pydantic import Field

from irg_bench.errors import InputError
from irg_bench.io.files import digest
from irg_bench.messages import ChatRequest, DrawRequest, Message, Reply
from irg_bench.players.backend import Billing, CallFailed, Options, StopRun
from irg_bench.players.registry import make_backend
from irg_bench.players.specs import Spec
from irg_bench.players.svg.rendering import render
from irg_bench.players.svg.source import UnusableSvg, find_svg

_PREFIX = "svg."


class SvgOptions(Options):
    transport = frozenset({"timeout"})

    timeout: float = Field(default=10, gt=0, le=3600)
    show_previous: bool = True


class SvgDraw:
    def __init__(self, spec: Spec) -> None:
        self._options = SvgOptions.of(spec, _PREFIX)
        backend, colon, model = spec.model.partition(":")
        if not colon:
            raise InputError(f"{spec.name} needs a whole chat spec, as in svg:openai:MODEL.")
        options = {k: v for k, v in spec.options.items() if not k.startswith(_PREFIX)}
        self._inner = Spec(backend.strip().lower(), model.strip(), options)
        self._chat = make_backend(self._inner, "chat")
        self.chooses = getattr(self._chat, "chooses", ())
        if at_once := getattr(self._chat, "batch_size", None):
            self.batch_size = at_once

    @property
    def billing(self) -> Billing | None:
        return self._chat.billing

    def identify(self) -> Mapping[str, Any]:
        inner = self._chat.identify()
        own = {_PREFIX + k: v for k, v in self._options.affecting_replies().items()}
        return {
            **inner,
            "model": replace(self._inner, model=inner.get("model", self._inner.model)).name,
            "options": {**inner.get("options", {}), **own},
            "prompts": digest(_prompts()),
        }

    def prepare(self) -> None:
        try:
            render("<svg/>", (8, 8), timeout=120)
        except (UnusableSvg, CallFailed) as error:
            raise InputError(f"svg: cannot draw here; reinstall resvg-py. {error}") from error
        self._chat.prepare()

    def __call__(self, request: DrawRequest) -> Reply:
        message = Message("user", tuple(self._content(request)))
        reply = self._chat(ChatRequest(messages=(message,), seed=request.seed))
        if reply.stop in ("refusal", "context_overflow"):
            return reply
        try:
            source = find_svg(reply.text, cut_short=reply.stop == "length")
            return replace(reply, image=self._render(source, request))
        except UnusableSvg as error:
            return replace(reply, image=None, detail=str(error))
        except CallFailed as error:
            # Otherwise every later reply would be paid for in vain.
            raise StopRun(str(error)).billed_for(reply) from error

    def _render(self, source: str, request: DrawRequest) -> Image:
        """When the machine is at fault, render again; the model need not be asked again."""
        # Only a first reply is sent back over a part that we cannot draw: most of a picture is
        # better than none, and we cannot tell which try is the last.
        attempt = functools.partial(render, source, request.size, whole=not request.retry_reason)
        for patience in (1, 3):
            with contextlib.suppress(CallFailed):
                return attempt(self._options.timeout * patience)
        return attempt(self._options.timeout * 10)

    def _content(self, request: DrawRequest) -> list[str | Image]:
        content: list[str | Image] = []
        if request.previous is not None and (source := _source_of(request.previous_text)):
            if self._options.show_previous:
                content += [_prompt("previous"), request.previous]
            parts = [_prompt("revise", source=source, instruction=request.prompt)]
        else:
            everything = request.previous is not None and "\n".join(request.instructions)
            parts = [_prompt("draw", instructions=everything or request.prompt)]
        parts.append(_prompt("format", width=request.size[0], height=request.size[1]))
        if request.retry_reason:
            parts.append(_prompt("retry", reason=request.retry_reason))
        return [*content, "\n\n".join(parts)]


def draw(spec: Spec) -> SvgDraw:
    return SvgDraw(spec)


def _source_of(reply: str) -> str | None:
    try:
        return find_svg(reply)
    except UnusableSvg:
        return None


@functools.cache
def _prompts() -> dict[str, str]:
    files = (Path(__file__).parent / "prompts").glob("*.txt")
    return {file.stem: file.read_text(encoding="utf-8").strip() for file in files}


def _prompt(name: str, **values: object) -> str:
    return Template(_prompts()[name]).substitute(values)
