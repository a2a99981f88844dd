"""`anthropic:`: Claude, through the Messages API."""

import functools
from typing import Any, Literal

from pydantic import Field, PositiveInt

from irg_bench.messages import ChatRequest, Reply, Stop, Usage
from irg_bench.players.backend import Backend, TryAgain
from irg_bench.players.hosted.base import MAX_TOKENS, Hosted, import_extra
from irg_bench.players.hosted.payloads import (
    Picture,
    count,
    dig,
    encode_dialogue,
    from_json,
    merged,
    text_at,
)
from irg_bench.players.hosted.service import Service, ServiceOptions
from irg_bench.players.hosted.watch import http_client
from irg_bench.players.specs import Spec

_REQUEST_BYTES = 31_000_000
_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "refusal": "refusal",
    "model_context_window_exceeded": "context_overflow",
}


class ChatOptions(ServiceOptions):
    max_tokens: int = Field(MAX_TOKENS, gt=0)
    reasoning_effort: str | None = None
    #: A mode, or a budget in tokens for the models that take one.
    thinking: Literal["adaptive", "disabled"] | PositiveInt | None = None


def chat(spec: Spec) -> Backend:
    options = ChatOptions.of(spec)
    service = Service(
        spec.name, options, ("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL", "api.anthropic.com"
    )

    def connect() -> Any:
        return import_extra("anthropic", "anthropic").Anthropic(
            api_key=service.key(),
            base_url=service.url or f"https://{service.own_host}",
            timeout=options.timeout,
            http_client=http_client(),
            max_retries=0,
            default_headers=service.blanked_headers("ANTHROPIC_CUSTOM_HEADERS"),
        )

    def check(client: Any) -> None:
        client.models.retrieve(spec.model)

    ask = functools.partial(_ask, spec.model, options)
    billing = service.billing("anthropic", spec.model, options.max_tokens)
    return Hosted(service, billing, connect, check, ask, _usage)


def _ask(model: str, options: ChatOptions, client: Any, request: ChatRequest, _: object) -> Reply:
    dialogue = encode_dialogue(request, _REQUEST_BYTES)
    body: dict[str, Any] = {}
    if options.reasoning_effort:
        body["output_config"] = {"effort": options.reasoning_effort}
    if isinstance(options.thinking, int):
        body["thinking"] = {"type": "enabled", "budget_tokens": options.thinking}
    elif options.thinking:
        body["thinking"] = {"type": options.thinking}
    messages = [
        {"role": role, "content": [_block(part) for part in parts]}
        for role, parts in dialogue.messages
    ]
    # Without a timeout of its own, the SDK refuses a call whose cap is large.
    response = client.messages.with_raw_response.create(
        model=model,
        max_tokens=options.max_tokens,
        messages=messages,
        extra_body=merged(body, options.extra_body),
        timeout=client.timeout,
    )
    answer = from_json(response.http_response.content)

    blocks, finish = answer.get("content"), text_at(answer, "stop_reason")
    if not isinstance(blocks, list) or not finish:
        raise TryAgain("the server did not finish its reply")
    why = text_at(answer, "stop_details", "explanation")
    return Reply(
        "".join(text_at(block, "text") for block in blocks),
        stop=_STOPS.get(finish, "end"),
        detail=f"{finish}: {why}" if why else finish,
        reasoning="".join(text_at(block, "thinking") for block in blocks),
        usage=_usage(answer),
        model=text_at(answer, "model"),
        warnings=dialogue.warnings,
    )


def _block(part: str | Picture) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    source = {"type": "base64", "media_type": part.mime, "data": part.base64}
    return {"type": "image", "source": source}


def _usage(answer: object) -> Usage:
    usage = dig(answer, "usage")
    # Unlike the other providers, Anthropic leaves cached tokens out of `input_tokens`.
    cached = count(usage, "cache_read_input_tokens")
    written = count(usage, "cache_creation_input_tokens")
    return Usage(
        input_tokens=count(usage, "input_tokens") + cached + written,
        cached_tokens=cached,
        cache_write_tokens=written,
        output_tokens=count(usage, "output_tokens"),
        reasoning_tokens=count(usage, "output_tokens_details", "thinking_tokens"),
    )
