"""The Chat Completions format, which OpenAI, local servers and the Hub's providers all speak."""

import re
from collections.abc import Callable
from typing import Any

from pydantic import Field

from irg_bench.messages import ChatRequest, Reply, Stop, Usage
from irg_bench.players.backend import TryAgain
from irg_bench.players.hosted.base import MAX_TOKENS
from irg_bench.players.hosted.faults import OVERFLOW, Rejection, rejection_in
from irg_bench.players.hosted.payloads import (
    Picture,
    count,
    dig,
    encode_dialogue,
    merged,
    raise_inner_error,
    text_at,
)
from irg_bench.players.hosted.service import ServiceOptions
from irg_bench.players.outages import without_false_cap

_REQUEST_BYTES = 48_000_000
_STOPS: dict[str, Stop] = {
    "length": "length",
    "max_tokens": "length",
    "model_length": "length",
    "content_filter": "refusal",
    "refusal": "refusal",
}
_UNFINISHED = ("error", "abort", "network_error", "insufficient_system_resource")
_CAP_TOO_LARGE = re.compile(
    r"max_\w*tokens\W.{0,60}(too large|must be (<=|less)|cannot be greater|should be \[)",
    re.IGNORECASE,
)


class CompletionOptions(ServiceOptions):
    max_tokens: int = Field(MAX_TOKENS, gt=0)
    temperature: float | None = Field(None, ge=0)
    top_p: float | None = Field(None, gt=0, le=1)
    reasoning_effort: str | None = None


def complete(
    send: Callable[[dict[str, Any]], Any],
    options: CompletionOptions,
    request: ChatRequest,
    seed: int | None,
    cap_field: str = "max_tokens",
    detail: str | None = None,
) -> Reply:
    """Ask for one completion. `send` posts a body, adding the model, and returns the answer."""
    dialogue = encode_dialogue(request, _REQUEST_BYTES)
    settings = {
        cap_field: options.max_tokens,
        "seed": seed,
        "temperature": options.temperature,
        "top_p": options.top_p,
        "reasoning_effort": options.reasoning_effort,
    }
    body = merged(settings, options.extra_body)
    body["messages"] = [
        {"role": role, "content": _content(parts, detail)} for role, parts in dialogue.messages
    ]
    try:
        answer = send(body)
    except Exception as error:
        found = rejection_in(error)
        if not (found and cap_field in body and _blames_cap(found, body[cap_field])):
            raise
        # The model has less room than our cap, so its own limit is the tighter one. Taking this
        # for a full context would end an episode that can go on. A rejection costs nothing.
        answer = send({name: value for name, value in body.items() if name != cap_field})
    return without_false_cap(_read(answer, dialogue.warnings), options.max_tokens)


def _blames_cap(rejection: Rejection, cap: object) -> bool:
    text = rejection.text
    counts_it = OVERFLOW.is_in(text) and str(cap) in text
    # Together answers 403.
    return rejection.status in (400, 403, 422) and bool(counts_it or _CAP_TOO_LARGE.search(text))


def _content(parts: list[str | Picture], detail: str | None) -> str | list[dict[str, Any]]:
    texts = [part for part in parts if isinstance(part, str)]
    if len(texts) == len(parts):
        return "\n".join(texts)  # text-only servers and chat templates want a plain string
    extra = {"detail": detail} if detail else {}
    return [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image_url", "image_url": {"url": part.url, **extra}}
        for part in parts
    ]


def _read(answer: Any, warnings: tuple[str, ...]) -> Reply:
    choice = dig(answer, "choices", 0)
    raise_inner_error(choice)
    finish = text_at(choice, "finish_reason")
    message = dig(choice, "message")
    if finish in _UNFINISHED:
        failure = TryAgain(f"the server did not finish its reply ({finish})")
        raise failure.billed_for(Reply(text_at(message, "content")))
    if not (isinstance(message, dict) or finish in _STOPS):
        raise TryAgain("the server's answer holds no message")
    text = text_at(message, "content")
    reasoning = text_at(message, "reasoning") or text_at(message, "reasoning_content")
    if isinstance(parts := dig(message, "content"), list):
        text = "".join(text_at(part, "text") for part in parts)
        reasoning += "".join(text_at(part, "thinking", 0, "text") for part in parts)
    refusal = text_at(message, "refusal")
    return Reply(
        text or refusal,
        stop="refusal" if refusal else _STOPS.get(finish, "end"),
        detail="refusal" if refusal else finish,
        reasoning=reasoning,
        usage=completion_usage(answer),
        model=text_at(answer, "model"),
        warnings=warnings,
    )


def completion_usage(answer: object) -> Usage:
    usage = dig(answer, "usage")
    prompt = count(usage, "prompt_tokens")
    return Usage(
        input_tokens=prompt,
        cached_tokens=count(usage, "prompt_tokens_details", "cached_tokens"),
        cache_write_tokens=count(usage, "prompt_tokens_details", "cache_write_tokens"),
        input_image_tokens=count(usage, "prompt_tokens_details", "image_tokens"),
        # Some servers count reasoning only in the total.
        output_tokens=max(count(usage, "completion_tokens"), count(usage, "total_tokens") - prompt),
        reasoning_tokens=count(usage, "completion_tokens_details", "reasoning_tokens"),
    )
