"""`openai:`: OpenAI, and every server that speaks its API (vLLM, llama.cpp, Ollama, gateways)."""

import functools
import math
import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Literal

import httpx2
from pydantic import Field
from pydantic_core import to_json

from irg_bench.errors import unknown
from irg_bench.images import png_bytes
from irg_bench.messages import ChatRequest, DrawRequest, Reply, Usage
from irg_bench.players.backend import Backend, StopRun, TryAgain
from irg_bench.players.hosted.base import Hosted
from irg_bench.players.hosted.completions import CompletionOptions, complete, completion_usage
from irg_bench.players.hosted.faults import rejection_in
from irg_bench.players.hosted.ollama import ContextCheck
from irg_bench.players.hosted.payloads import (
    count,
    decode_image,
    dig,
    drawing_prompt,
    from_json,
    megapixel,
    merged,
    nearest_shape,
    text_at,
)
from irg_bench.players.hosted.service import Service, ServiceOptions
from irg_bench.players.hosted.watch import http_client
from irg_bench.players.specs import Spec

_OWN_URL = "https://api.openai.com/v1"
_ACCOUNT_HEADERS = {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}
_REASONING_MODEL = re.compile(r"o\d(-|$)|gpt-([5-9]|[12]\d)\b")
_ANY_SIZE_MODEL = re.compile(r"gpt-image-(?!1\b)\d")
_STANDARD_SIZES = ("1024x1024", "1536x1024", "1024x1536")
# For the cost limit. At high quality a token is about 250 pixels.
_PIXELS_A_TOKEN = 180
# Without this the SDK may sign a request with an admin key that it finds in the environment.
_SIGNED: dict[str, Any] = {"security": {"bearer_auth": True}}


class ChatOptions(CompletionOptions):
    transport: ClassVar[frozenset[str]] = ServiceOptions.transport | {"max_tokens_field"}

    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    detail: Literal["auto", "low", "high", "original"] | None = None


class DrawOptions(ServiceOptions):
    size: str | None = Field(None, pattern=r"^(auto|[1-9]\d*x[1-9]\d*)$")
    quality: str | None = None
    moderation: Literal["auto", "low"] | None = None


def chat(spec: Spec) -> Backend:
    options = ChatOptions.of(spec)
    service = _service(spec, options)
    ask = _Chat(spec.model, options, service).ask
    return _backend(spec, service, options.max_tokens, ask, completion_usage)


class _Chat:
    """Chat calls to one server, and what they have shown about that server."""

    def __init__(self, model: str, options: ChatOptions, service: Service) -> None:
        self._model, self._options = model, options
        # Ollama and llama-cpp-python silently ignore max_completion_tokens, while a server
        # that rejects max_tokens says so. So the old field is the safe guess for unknown servers.
        needs_new = service.is_own or _REASONING_MODEL.match(model)
        guess = "max_completion_tokens" if needs_new else "max_tokens"
        self._cap_field = options.max_tokens_field or guess
        self._is_ollama, self._is_private = False, service.is_private
        self._context = ContextCheck()

    def ask(self, client: Any, request: ChatRequest, seed: int | None) -> Reply:
        reply = self._complete(client, self._options, request, seed)
        if not (self._is_ollama or self._is_private):
            return reply
        brief = self._options.model_copy(update={"max_tokens": 1})

        def measure(padded: ChatRequest) -> Usage:
            return self._complete(client, brief, padded, seed).usage

        return self._context.checked(request, reply, measure, self._is_ollama)

    def _complete(
        self, client: Any, options: ChatOptions, request: ChatRequest, seed: int | None
    ) -> Reply:
        def send(body: dict[str, Any]) -> dict[str, Any]:
            answer = _post(client, "/chat/completions", self._model, body)
            self._is_ollama = answer.get("system_fingerprint") == "fp_ollama"
            return answer

        tried = self._cap_field
        try:
            return complete(send, options, request, seed, tried, options.detail)
        except Exception as error:
            found = rejection_in(error)
            guessed = tried == "max_tokens" and not options.max_tokens_field
            if not (guessed and found and "use 'max_completion_tokens'" in found.text.lower()):
                raise
        self._cap_field = "max_completion_tokens"
        return complete(send, options, request, seed, self._cap_field, options.detail)


def draw(spec: Spec) -> Backend:
    options = DrawOptions.of(spec)
    sides = re.findall(r"\d+", options.size or "")
    cap = max(math.prod(map(int, sides)), 1536 * 1024) // _PIXELS_A_TOKEN
    ask = functools.partial(_draw, spec.model, options)
    return _backend(spec, _service(spec, options), cap, ask, _drawing_usage)


def _service(spec: Spec, options: ServiceOptions) -> Service:
    return Service(spec.name, options, ("OPENAI_API_KEY",), "OPENAI_BASE_URL", "api.openai.com")


def _backend(
    spec: Spec, service: Service, cap: int, ask: Callable[..., Reply], usage: Callable[[Any], Usage]
) -> Backend:
    def connect() -> Any:
        import openai

        accounts = (name for variable, name in _ACCOUNT_HEADERS.items() if variable in os.environ)
        return openai.OpenAI(
            api_key=service.key(),
            base_url=service.url or _OWN_URL,
            timeout=service.options.timeout,
            http_client=http_client(),
            max_retries=0,
            default_headers=service.blanked_headers("OPENAI_CUSTOM_HEADERS", *accounts),
        )

    billing = service.billing("openai", spec.model, cap, isinstance(service.options, DrawOptions))
    check = functools.partial(_check, spec.model, service)
    return Hosted(service, billing, connect, check, ask, usage)


def _check(model: str, service: Service, client: Any) -> None:
    try:
        listed = from_json(client.get("/models", cast_to=bytes, options=_SIGNED))["data"]
    except Exception as error:
        # A restricted key may use models that it may not list.
        if (found := rejection_in(error)) and "scope" in found.body:
            return
        raise
    names = [text_at(entry, "id") for entry in listed]
    if model in names:
        return
    # Many servers answer to names that they do not list. vLLM does not; others are asked.
    if any(dig(entry, "owned_by") == "vllm" for entry in listed):
        raise unknown("model", model, map(service.scrub, names))
    client.models.retrieve(model)


def _post(client: Any, path: str, model: str, body: dict[str, Any]) -> dict[str, Any]:
    # The SDK's typed methods walk every message to transform it, at a high cost in CPU time.
    content = to_json({"model": model, **body})
    response = client.post(path, content=content, cast_to=httpx2.Response, options=_SIGNED)
    return from_json(response.content)


def _draw(model: str, options: DrawOptions, client: Any, request: DrawRequest, _: object) -> Reply:
    if _ANY_SIZE_MODEL.search(model):
        size = "{}x{}".format(*megapixel(request.size))
    else:
        size = nearest_shape(request.size, _STANDARD_SIZES, "x")
    # Left to "auto", quality and so the price would change from call to call.
    usual = {"quality": "medium", "background": "opaque"} if "gpt-image" in model else {}
    chosen = options.model_dump(include={"size", "quality", "moderation"}, exclude_none=True)
    body = merged({"size": size, **usual, **chosen}, options.extra_body)
    prompt = drawing_prompt(request)
    if request.previous is None:
        answer = _post(client, "/images/generations", model, {"prompt": prompt, **body})
    else:
        # Bare bytes would be sent as application/octet-stream, which the API rejects.
        upload = ("previous.png", png_bytes(request.previous), "image/png")
        edit = client.images.with_raw_response.edit
        answer = from_json(edit(model=model, prompt=prompt, image=upload, extra_body=body).content)
    return _read_drawing(answer)


def _read_drawing(answer: dict[str, Any]) -> Reply:
    if "data" not in answer and "created" not in answer:
        raise TryAgain("the reply is not an answer from the Images API")
    data = text_at(answer, "data", 0, "b64_json") or text_at(answer, "data", 0, "url")
    if data.startswith(("http:", "https:")):
        raise StopRun(
            "the server returns links in place of images. "
            'Add extra_body={"response_format":"b64_json"} to the spec.'
        ).billed_for(Reply(usage=Usage(images=1)))
    image = decode_image(data) if data else None
    return Reply(
        image=image,
        detail="" if image else "the reply holds no image",
        usage=replace(_drawing_usage(answer), images=len(answer["data"]) if image else 0),
        model=text_at(answer, "model"),
    )


def _drawing_usage(answer: object) -> Usage:
    usage = dig(answer, "usage")
    output = count(usage, "output_tokens")
    return Usage(
        input_tokens=count(usage, "input_tokens"),
        cached_tokens=count(usage, "input_tokens_details", "cached_tokens"),
        input_image_tokens=count(usage, "input_tokens_details", "image_tokens"),
        output_tokens=output,
        output_image_tokens=max(0, output - count(usage, "output_tokens_details", "text_tokens")),
    )
