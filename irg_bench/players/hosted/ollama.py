"""Detects that Ollama has cut a prompt, which it does with no error when its context is too small.

It drops the oldest messages first, and the target with them. So the request is sent again with
padding in its first message: if the reported prompt does not grow, that message is not being read.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from irg_bench.messages import ChatRequest, Reply, Usage
from irg_bench.players.backend import StopRun, TryAgain

# One token a word. It also leaves room for a reply, and for denser text of the same length.
_PADDING = 300
# Ollama's smallest default context, 2,048 tokens, holds a request below all three of these.
_SMALL_BYTES, _SMALL_IMAGES, _SMALL_TOKENS = 4000, 2, 1000


@dataclass
class ContextCheck:
    #: The messages, bytes and pixels of requests that were read whole. Smaller ones need no check.
    _whole: list[tuple[int, int, int]] = field(default_factory=list)

    def checked(
        self,
        request: ChatRequest,
        reply: Reply,
        measure: Callable[[ChatRequest], Usage],
        ollama: bool,
    ) -> Reply:
        """Return `reply` with the check's own usage added. Raises `StopRun` if a prompt is cut."""
        images = [image for message in request.messages for image in message.images]
        length = sum(len(message.text.encode(errors="replace")) for message in request.messages)
        size = (len(request.messages), length, sum(image.width * image.height for image in images))
        read = reply.usage.input_tokens
        small = length < _SMALL_BYTES and len(images) <= _SMALL_IMAGES and read < _SMALL_TOKENS
        fits = any(all(a <= b for a, b in zip(size, known, strict=True)) for known in self._whole)
        # Other servers are checked only if they report fewer tokens than there are words.
        words = sum(len(message.text.split()) for message in request.messages)
        if small or fits or not read or not (ollama or _SMALL_TOKENS <= read < words):
            return reply
        first, *rest = request.messages
        padded = replace(first, content=(*first.content, " the" * _PADDING))
        try:
            extra = measure(replace(request, messages=(padded, *rest))).input_tokens
        except Exception as error:
            failure = TryAgain(f"the check of the server's context failed ({error})")
            raise failure.billed_for(reply) from None
        reply = replace(reply, usage=replace(reply.usage, input_tokens=read + extra))
        if extra - read < 0.9 * _PADDING:
            raise StopRun(
                f"the server's context is too small for this dialogue: it read {read} tokens, and "
                "cuts the rest with no error. Raise its context length. For Ollama, restart it "
                "with OLLAMA_CONTEXT_LENGTH=32768 or more."
            ).billed_for(reply)
        self._whole.append(size)
        return reply
