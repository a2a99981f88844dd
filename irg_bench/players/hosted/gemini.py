"""`gemini:`: Google's chat and image models, through the Gemini API's `generateContent`."""

import base64
import functools
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Literal

import httpx2
from pydantic import Field, ValidationError

from irg_bench.messages import ChatRequest, DrawRequest, Reply, Stop, Usage
from irg_bench.players.backend import Backend, StopRun, TryAgain
from irg_bench.players.hosted.base import MAX_TOKENS, Hosted, import_extra
from irg_bench.players.hosted.payloads import (
    Picture,
    count,
    decode_image,
    dig,
    drawing_prompt,
    encode_dialogue,
    nearest_shape,
    picture,
    text_at,
)
from irg_bench.players.hosted.service import Service, ServiceOptions
from irg_bench.players.hosted.watch import http_client
from irg_bench.players.specs import Spec

_REQUEST_BYTES = 19_000_000
# The ratios that every Gemini image model takes.
_RATIOS = ("1:1", "2:3", "3:2", "3:4", "4:3", "4:5", "5:4", "9:16", "16:9", "21:9")
_REFUSALS = {"SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "ESCALATION"}
_REFUSALS |= {"MODEL_ARMOR", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT"}
#: With no image, the game asks again. Recitation is reported even for a plain rectangle.
_DECLINED = {"NO_IMAGE", "IMAGE_RECITATION"}
#: The fault may be the server's or this prompt's, so these count as empty replies.
_BROKEN_OFF = {"OTHER", "IMAGE_OTHER", "LANGUAGE"}
#: Any other finish reason, such as MALFORMED_RESPONSE, is a transient error.
_STOPS: dict[str, Stop] = {
    "STOP": "end",
    "MAX_TOKENS": "length",
    "CONTINUATION": "length",
    **dict.fromkeys(_DECLINED | _BROKEN_OFF, "end"),
    **dict.fromkeys(_REFUSALS, "refusal"),
}
_BETA_ONLY = re.compile(r"-(latest|preview|exp)\b")


class _Options(ServiceOptions):
    temperature: float | None = Field(None, ge=0)
    reasoning_effort: Literal["minimal", "low", "medium", "high", "xhigh"] | None = None


class ChatOptions(_Options):
    max_tokens: int = Field(MAX_TOKENS, gt=0)
    top_p: float | None = Field(None, gt=0, le=1)
    thinking_budget: int | None = Field(None, ge=-1)


class DrawOptions(_Options):
    #: For the cost limit: a 4K picture is 2,520 tokens, and reasoning is billed at a lower rate.
    max_tokens: ClassVar[int] = 4096

    size: str | None = Field(None, pattern=r"^(512|[1248]K|[1-9]\d*x[1-9]\d*)$")


def chat(spec: Spec) -> Backend:
    return _backend(spec, ChatOptions.of(spec), _chat)


def draw(spec: Spec) -> Backend:
    return _backend(spec, DrawOptions.of(spec), _draw)


def _backend(spec: Spec, options: ChatOptions | DrawOptions, ask: Callable[..., Reply]) -> Backend:
    keys, host = ("GOOGLE_API_KEY", "GEMINI_API_KEY"), "generativelanguage.googleapis.com"
    service = Service(spec.name, options, keys, "GOOGLE_GEMINI_BASE_URL", host)
    model = spec.model.removeprefix("models/")

    def connect() -> Any:
        genai = import_extra("google.genai", "gemini")
        http = {
            "base_url": service.url,
            "api_version": "v1beta" if _BETA_ONLY.search(model) else None,
            "timeout": max(1, round(options.timeout * 1000)),
            "httpx_client": http_client(follow_redirects=False),
            # Never used. The SDK's own would fail on a proxy setting that it cannot read.
            "httpx_async_client": httpx2.AsyncClient(transport=httpx2.AsyncBaseTransport()),
        }
        return genai.Client(vertexai=False, api_key=service.key(), http_options=http)

    def check(client: Any) -> None:
        client.models.get(model=model)

    billing = service.billing("google", model, options.max_tokens, isinstance(options, DrawOptions))
    return Hosted(service, billing, connect, check, functools.partial(ask, model, options), _usage)


def _chat(
    model: str, options: ChatOptions, client: Any, request: ChatRequest, seed: int | None
) -> Reply:
    dialogue = encode_dialogue(request, _REQUEST_BYTES)
    contents = [
        {"role": "model" if role == "assistant" else role, "parts": [_part(p) for p in parts]}
        for role, parts in dialogue.messages
    ]
    config = _config(options, seed, options.thinking_budget)
    config |= {"max_output_tokens": options.max_tokens, "top_p": options.top_p}
    return replace(_read(_generate(client, model, contents, config)), warnings=dialogue.warnings)


def _draw(
    model: str, options: DrawOptions, client: Any, request: DrawRequest, seed: int | None
) -> Reply:
    parts = [_part(picture(request.previous))] if request.previous else []
    parts.append(_part(drawing_prompt(request)))
    shape = {"image_size": options.size}
    if "x" not in (options.size or ""):
        shape["aspect_ratio"] = nearest_shape(request.size, _RATIOS, ":")
    config = _config(options, seed)
    config |= {"response_modalities": ["IMAGE"], "image_config": shape}
    answer = _generate(client, model, [{"role": "user", "parts": parts}], config)

    reply = _read(answer)
    drawn = [part for part in _parts(answer) if dig(part, "inlineData", "data")]
    # Drafts are flagged as thoughts; but so, at times, is the only image. A draft that was
    # followed by a refusal or the token limit is not the model's answer.
    final = [part for part in drawn if not part.get("thought")]
    if not final and not (drawn and text_at(answer, "candidates", 0, "finishReason") == "STOP"):
        return replace(reply, detail=f"the reply holds no image ({reply.detail})")
    usage = replace(reply.usage, images=len(final) or 1)
    if not usage.output_image_tokens:
        # With no breakdown, the rate for images is the closer estimate.
        usage = replace(usage, output_image_tokens=usage.output_tokens - usage.reasoning_tokens)
    image = decode_image((final or drawn)[-1]["inlineData"]["data"])
    return replace(reply, image=image, usage=usage)


def _part(part: str | Picture) -> dict[str, Any]:
    if isinstance(part, str):
        return {"text": part}
    return {"inline_data": {"mime_type": part.mime, "data": base64.b64decode(part.base64)}}


def _config(options: _Options, seed: int | None, budget: int | None = None) -> dict[str, Any]:
    config: dict[str, Any] = {
        "seed": seed,
        "temperature": options.temperature,
        "automatic_function_calling": {"disable": True},
        "automatic_continuation": False,  # or the SDK would make, and hide, more paid requests
        "http_options": {"extra_body": options.extra_body},
    }
    if options.reasoning_effort or budget is not None:
        level = options.reasoning_effort and options.reasoning_effort.upper()
        config["thinking_config"] = {"thinking_level": level, "thinking_budget": budget}
    return config


def _generate(client: Any, model: str, contents: list[Any], config: dict[str, Any]) -> Any:
    try:
        response = client.models.generate_content(model=model, contents=contents, config=config)
    except ValidationError as error:
        if "Response" not in error.title:
            raise
        raise TryAgain("the reply is damaged") from None
    return response.model_dump(exclude_none=True, by_alias=True)


def _parts(answer: object) -> list[dict[str, Any]]:
    if text_at(answer, "candidates", 0, "finishReason") in _BROKEN_OFF:
        return []
    return dig(answer, "candidates", 0, "content", "parts") or []


def _read(answer: Any) -> Reply:
    blocked = text_at(answer, "promptFeedback", "blockReason")
    finish = text_at(answer, "candidates", 0, "finishReason")
    why = text_at(answer, "candidates", 0, "finishMessage")
    detail = f"{finish}: {why}" if why else finish
    if finish == "PUP_LIMITED_DISABLED":
        raise StopRun("Google has limited this account under its use policy. Ask Google why.")
    if not (blocked or finish in _STOPS):
        raise TryAgain(f"the server did not finish its reply ({detail or 'no finish reason'})")
    parts = _parts(answer)
    return Reply(
        "".join(text_at(part, "text") for part in parts if not part.get("thought")),
        stop="refusal" if blocked else _STOPS[finish],
        detail=f"prompt blocked: {blocked}" if blocked else detail,
        reasoning="".join(text_at(part, "text") for part in parts if part.get("thought")),
        usage=_usage(answer),
        model=text_at(answer, "modelVersion"),
        declined=finish in _DECLINED,
    )


def _usage(answer: object) -> Usage:
    usage = dig(answer, "usageMetadata")

    def of_images(details: str) -> int:
        entries = dig(usage, details) or []
        return sum(count(e, "tokenCount") for e in entries if dig(e, "modality") == "IMAGE")

    thoughts = count(usage, "thoughtsTokenCount")
    return Usage(
        input_tokens=count(usage, "promptTokenCount"),
        cached_tokens=count(usage, "cachedContentTokenCount"),
        input_image_tokens=of_images("promptTokensDetails"),
        output_tokens=count(usage, "candidatesTokenCount") + thoughts,
        reasoning_tokens=thoughts,
        output_image_tokens=of_images("candidatesTokensDetails"),
    )
