"""Requests and replies: all that passes between a game and a player."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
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
    #: The provider says that the model chose to make nothing, so this is no outage.
    declined: bool = field(default=False, kw_only=True)

    @property
    def is_empty(self) -> bool:
        """Whether it holds nothing and gives no reason, which is also how an outage can look."""
        words = _ANY_MARK.sub("", self.text + self.reasoning).strip()
        return self.stop == "end" and not (words or self.image or self.declined)


_TAGS = ("think", "thinking", "thought", "reasoning", "seed:think", "mm:think")
#: How open models open and close their reasoning.
_REASONING = (
    *((f"<{tag}>", f"</{tag}>") for tag in _TAGS),
    ("[THINK]", "[/THINK]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi
    ("<|channel>", "<channel|>"),  # Gemma
    ("<unused94>", "<unused95>"),  # MedGemma
    ("<|channel|>analysis", "<|channel|>final<|message|>"),  # gpt-oss
    ("<|channel|>commentary", "assistantfinal"),  # and as servers leave it, without special tokens
    ("<|START_THINKING|>", "<|END_THINKING|>"),  # Command
    ("<|begin_of_thought|>", "<|end_of_thought|>"),  # OpenThoughts
    ("<think>", "[BEGIN FINAL RESPONSE]"),  # Apriel
)
#: What they put round the answer.
_WRAPPERS = (
    ("<answer>", "</answer>"),  # GLM, Hunyuan, and many tuned by reinforcement learning
    ("<response>", "</response>"),  # Granite, ERNIE
    ("<|begin_of_box|>", "<|end_of_box|>"),  # GLM
    ("<|START_RESPONSE|>", "<|END_RESPONSE|>"),  # Command
    ("<|START_TEXT|>", "<|END_TEXT|>"),
    ("<|begin_of_solution|>", "<|end_of_solution|>"),  # OpenThoughts
    ("<|start|>assistant", "<|return|>", "<|end|>"),  # gpt-oss
    ("[END FINAL RESPONSE]",),  # Apriel
    ("<|im_end|>", "<|eot_id|>", "<end_of_turn>", "<turn|>", "<end_of_utterance>"),  # end of turn
    ("</s>", "<eos>", "<|endoftext|>", "<|end_of_text|>"),  # end of text
    ("<\uff5cend▁of▁sentence\uff5c>",),  # DeepSeek
)


def _any_of(marks: Iterable[str]) -> str:
    return "|".join(map(re.escape, marks))


_OPENS, _CLOSES = map(_any_of, zip(*_REASONING, strict=True))
# gpt-oss may name a format within its closing mark: "final <|constrain|>JSON<|message|>".
_CLOSES += r"|<\|channel\|>final(?:[\w /]|<\|constrain\|>)++<\|message\|>"
_ANY_MARK = re.compile(
    f"{_any_of(['<|channel>thought', '<|message|>', *chain(*_WRAPPERS)])}|{_OPENS}|{_CLOSES}",
    re.IGNORECASE,
)


class MarkedText(str):
    """The marks that a reply is read by. Earlier rules, which knew fewer, use a subclass."""

    think_mark = re.compile(f"{_OPENS}|({_CLOSES})", re.IGNORECASE)
    wrapper_mark = re.compile(_any_of(chain(*_WRAPPERS)), re.IGNORECASE)


def marks_reasoning(token: str) -> bool:
    """Whether `visible_text` needs this special token to tell reasoning from the answer."""
    return any(token.lower() in mark.lower() for mark in chain(*_REASONING))


def visible_text(raw: str) -> str:
    """Return a reply without its hidden reasoning and the marks round its answer.

    A closing tag with no opening one hides all before it, since chat templates often open the
    block in the prompt. A block that never closes hides all after it.
    """
    marks = raw if isinstance(raw, MarkedText) else MarkedText
    kept: list[str] = []
    start: int | None = 0
    for mark in marks.think_mark.finditer(raw):
        if mark.group(1):
            if start is not None:
                kept.clear()
            start = mark.end()
        elif start is not None:
            kept.append(raw[start : mark.start()])
            start = None
    if start is not None:
        kept.append(raw[start:])
    return marks.wrapper_mark.sub("", "".join(kept)).strip()
