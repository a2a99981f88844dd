"""Requests and replies: all that passes between a game and a player."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from PIL.Image import Image

MAX_MESSAGE_BYTES = 1_000_000

# One vocabulary over all providers. An infrastructure fault is an exception, never a stop reason.
Stop: TypeAlias = Literal["end", "length", "refusal", "context_overflow"]


@dataclass(frozen=True)
class Message:
    """One chat message: text and images, in order."""

    role: Literal["user", "assistant"]
    content: tuple[str | Image, ...]

    @property
    def text(self) -> str:
        return "\n".join(part for part in self.content if isinstance(part, str))

    @property
    def images(self) -> list[Image]:
        return [part for part in self.content if isinstance(part, Image)]


@dataclass(frozen=True, kw_only=True)
class ChatRequest:
    """A request for text."""

    messages: tuple[Message, ...]
    seed: int = 0
    #: The game cuts the visible reply after this many GPT-2 tokens. It is not an output cap.
    budget: int | None = None
    #: What a scripted baseline reads in place of the images. Empty for every other player.
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class DrawRequest:
    """A request for a picture. Nothing in it comes from the target but its size."""

    #: The new instruction when there is a `previous` to edit; otherwise all of them.
    prompt: str
    #: The generator's own last rendering; None on the first turn and in `regenerate` mode.
    previous: Image | None = None
    #: Width and height.
    size: tuple[int, int] = (512, 512)
    seed: int = 0
    #: Every instruction so far, oldest first.
    instructions: tuple[str, ...] = ()
    #: The text that the generator returned with `previous`, such as its SVG source.
    previous_text: str = ""
    #: Why its last reply to this prompt could not be used, when it is asked again.
    retry_reason: str = ""


Request: TypeAlias = ChatRequest | DrawRequest


@dataclass(frozen=True, kw_only=True)
class Usage:
    """What a call used. Each total includes the parts listed under it."""

    input_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    input_image_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    output_image_tokens: int = 0
    #: Pictures made by an image model.
    images: int = 0


@dataclass(frozen=True)
class Reply:
    """A player's answer, as it came. The game decides whether it can be used."""

    text: str = ""
    image: Image | None = None
    stop: Stop = field(default="end", kw_only=True)
    #: The provider's own finish reason, or why there is no image.
    detail: str = field(default="", kw_only=True)
    #: Hidden reasoning that the provider returned apart from the text.
    reasoning: str = field(default="", kw_only=True)
    usage: Usage = field(default=Usage(), kw_only=True)
    #: The model that the provider says answered.
    model: str = field(default="", kw_only=True)
    #: Shown once to the user and kept in the log, such as "the pipeline cut the prompt".
    warnings: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def is_empty(self) -> bool:
        """Whether it holds nothing and gives no reason, which is also how an outage can look."""
        return self.stop == "end" and not (self.text.strip() or self.reasoning or self.image)


_TAG = r"(?:think|thinking|thought|reasoning)"
_OPENS = re.compile(rf"<{_TAG}>|\[THINK\]|◁think▷", re.IGNORECASE)
_THINK_MARK = re.compile(rf"{_OPENS.pattern}|(</{_TAG}>|\[/THINK\]|◁/think▷)", re.IGNORECASE)
# GLM puts these round its final answer.
_BOX_MARK = re.compile(r"<\|(?:begin|end)_of_box\|>")


def visible_text(raw: str) -> str:
    """A reply without its hidden reasoning.

    A closing tag with no opening one hides all before it, since chat templates often open the
    block in the prompt. A block that never closes hides all after it.
    """
    kept: list[str] = []
    start: int | None = 0
    for mark in _THINK_MARK.finditer(raw):
        if mark.group(1):
            if start is not None:
                kept.clear()
            start = mark.end()
        elif start is not None:
            kept.append(raw[start : mark.start()])
            start = None
    if start is not None:
        kept.append(raw[start:])
    return _BOX_MARK.sub("", "".join(kept)).strip()
