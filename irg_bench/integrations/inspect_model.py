"""Inspect's model as a player: our messages to it, and its output as our replies."""

import base64
import functools
from collections.abc import Sequence
from typing import cast

from anyio import from_thread, to_thread
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    Content,
    ContentImage,
    ContentReasoning,
    ContentText,
    ModelOutput,
    get_model,
)
from PIL.Image import Image

from irg_bench.images import load_image, png_bytes
from irg_bench.messages import ChatRequest, Message, Reply, Request, Stop, Usage
from irg_bench.players.limits import Gate
from irg_bench.players.outages import OutageCheck, without_false_cap
from irg_bench.players.retries import Retry

_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_length": "context_overflow",
    "content_filter": "refusal",
}
_DATA_URL = "data:image/png;base64,"
_RETRY = Retry()
#: The control until the model has answered something. A run plays the episode later, instead.
_FIRST_CONTROL = ChatRequest(messages=(Message("user", ("Reply with the word OK.",)),))


class InspectModel:
    def __init__(self, role: str) -> None:
        self._role = role
        #: By model, since Inspect may run one task on several.
        self._checks: dict[str, OutageCheck] = {}

    async def answer(
        self, request: ChatRequest, messages: list[ChatMessage]
    ) -> tuple[ModelOutput, Reply]:
        """Send a request, as `messages`. Raises `CallFailed` in an outage."""
        model = get_model()
        output = await model.generate(messages)

        def send(asked: Request, **why: str) -> Reply:
            nonlocal output
            again = chat_messages(cast(ChatRequest, asked).messages)
            output = from_thread.run(functools.partial(model.generate, again, cache=False))
            return _reply(output)

        check = self._checks.setdefault(str(model), OutageCheck(self._role, _RETRY))
        reply = await to_thread.run_sync(
            check.checked, request, _reply(output), send, Gate(), "", lambda: _FIRST_CONTROL
        )
        return output, reply


def chat_messages(messages: Sequence[Message]) -> list[ChatMessage]:
    def content(part: str | Image) -> Content:
        return ContentText(text=part) if isinstance(part, str) else ContentImage(image=to_url(part))

    return [
        ChatMessageUser(content=list(map(content, message.content)))
        if message.role == "user"
        else ChatMessageAssistant(content=message.text)
        for message in messages
    ]


def to_url(image: Image) -> str:
    return _DATA_URL + base64.b64encode(png_bytes(image)).decode()


def from_url(url: str) -> Image:
    return load_image(base64.b64decode(url.removeprefix(_DATA_URL)))


def _reply(output: ModelOutput) -> Reply:
    if output.empty:
        return Reply()
    parts, stop = output.message.content, output.stop_reason
    reasoning = "".join(part.reasoning for part in parts if isinstance(part, ContentReasoning))
    if any(isinstance(part, ContentText) and part.refusal for part in parts):
        stop = "content_filter"
    usage = Usage(output_tokens=output.usage.output_tokens if output.usage else 0)
    reply = Reply(
        output.message.text, stop=_STOPS.get(stop, "end"), reasoning=reasoning, usage=usage
    )
    return without_false_cap(reply, None)
