"""`inference:`: the Hub's Inference Providers, and dedicated Inference Endpoints."""

import base64
import contextlib
import functools
import json
import zlib
from dataclasses import dataclass, field
from typing import Any

from PIL import Image, UnidentifiedImageError
from pydantic import Field

from irg_bench.errors import InputError
from irg_bench.images import png_bytes
from irg_bench.messages import ChatRequest, DrawRequest, Reply, Usage
from irg_bench.players.backend import Backend, Billing, TryAgain
from irg_bench.players.hosted.base import Hosted
from irg_bench.players.hosted.completions import CompletionOptions, complete
from irg_bench.players.hosted.faults import is_refusal
from irg_bench.players.hosted.hub_session import watched
from irg_bench.players.hosted.payloads import (
    decode_image,
    dig,
    from_json,
    megapixel,
    merged,
    picture,
    small_seed,
    text_at,
)
from irg_bench.players.hosted.service import Service, ServiceOptions
from irg_bench.players.specs import Spec

_CHAT, _CREATE, _EDIT = "conversational", "text-to-image", "image-to-image"
# The providers whose image APIs `InferenceClient` speaks.
_DRAWING_PROVIDERS = ("fal-ai", "hf-inference", "replicate", "wavespeed")
_POLICIES = ("auto", "fastest", "cheapest", "preferred")


class ChatOptions(CompletionOptions):
    provider: str = "auto"


class DrawOptions(ServiceOptions):
    provider: str = "auto"
    edit_model: str | None = None
    size: str | None = Field(None, pattern=r"^[1-9]\d*x[1-9]\d*$")
    steps: int | None = Field(None, gt=0)
    guidance_scale: float | None = Field(None, ge=0)
    negative_prompt: str | None = None


@dataclass(frozen=True)
class _Hub:
    service: Service
    key: str = field(repr=False)
    provider: str
    _routes: dict[str, dict[str, str]] = field(default_factory=dict)

    def client(self, provider: str) -> Any:
        from huggingface_hub import InferenceClient

        # Clients are light: all of them share the Hub's one pool of connections.
        return InferenceClient(self.service.url, provider=provider, token=self.key)

    def routes(self, model: str, *tasks: str) -> dict[str, str]:
        """A provider for each of the tasks that the model is served for; asked once, and kept."""
        if self.service.url:
            return dict.fromkeys(tasks, "hf-inference")
        if model not in self._routes:
            offers = [offer for offer in self._offers(model) if offer.task in tasks]
            offers = [o for o in offers if o.task == _CHAT or o.provider in _DRAWING_PROVIDERS]
            allowed = [o for o in offers if self.provider in (o.provider, *_POLICIES)]
            if not allowed:
                others = ", ".join(sorted({offer.provider for offer in offers}))
                raise InputError(
                    f"{self.service.name}: provider={self.provider} does not serve {model} for "
                    f"{' or '.join(tasks)}. Choose "
                    + (f"one that does: {others}." if others else "a model that a provider serves.")
                )
            allowed.sort(key=lambda offer: offer.status != "live")
            self._routes[model] = {offer.task: offer.provider for offer in reversed(allowed)}
        return self._routes[model]

    def _offers(self, model: str) -> list[Any]:
        from huggingface_hub import HfApi, errors

        api, seconds = HfApi(token=self._hub_token), self.service.check_seconds
        try:
            info = api.model_info(model, expand=["inferenceProviderMapping"], timeout=seconds)
        except (errors.RepositoryNotFoundError, errors.HFValidationError):
            raise InputError(
                f"{self.service.name}: the Hub has no model {model} that this key may see. "
                "Check the name."
            ) from None
        return info.inference_provider_mapping or []

    @property
    def _hub_token(self) -> str | bool:
        """A provider's own key goes to that provider alone."""
        return self.key.startswith("hf_") and self.key

    def check_key(self) -> None:
        from huggingface_hub import HfApi

        if self._hub_token and not self.service.url:
            with watched(self.service.check_seconds):
                HfApi().whoami(token=self.key)


def _connect(service: Service, provider: str, needs_hub_token: bool) -> _Hub:
    from huggingface_hub import constants, get_token

    if constants.is_offline_mode():
        raise InputError(f"{service.name} needs the network. Unset HF_HUB_OFFLINE.")
    key = service.key(stored=get_token())
    if needs_hub_token and not service.url and not key.startswith("hf_"):
        raise InputError(f"{service.name}: {service.key_name} must hold a Hub token (hf_...).")
    return _Hub(service, key, provider)


def _service(spec: Spec, options: ServiceOptions) -> Service:
    return Service(spec.name, options, ("HF_TOKEN",), "", "router.huggingface.co")


def chat(spec: Spec) -> Backend:
    options = ChatOptions.of(spec)
    service = _service(spec, options)
    # The Hub's own examples name the provider after the model, as in owner/model:novita.
    model, _, suffix = (spec.model, "", "") if service.url else spec.model.partition(":")
    if suffix and options.provider not in ("auto", suffix):
        raise InputError(f"{spec.name} names two providers. Remove provider=.")
    provider = suffix or options.provider

    def check(hub: _Hub) -> None:
        hub.check_key()
        hub.routes(model, _CHAT)

    def ask(hub: _Hub, request: ChatRequest) -> Reply:
        def send(body: dict[str, Any]) -> dict[str, Any]:
            settings = dict(body)
            messages = settings.pop("messages")
            with watched(options.timeout) as watch:
                hub.client(provider).chat_completion(messages, model=model, extra_body=settings)
            return from_json(watch.said)

        return complete(send, options, request)

    connect = functools.partial(_connect, service, provider, needs_hub_token=True)
    billing = service.billing(f"huggingface_{provider}", model, options.max_tokens)
    return Hosted(service, billing, connect, check, ask)


def draw(spec: Spec) -> Backend:
    options = DrawOptions.of(spec)
    service = _service(spec, options)
    if options.edit_model and service.url:
        raise InputError(f"{spec.name}: an endpoint serves one model. Remove edit_model=.")

    def check(hub: _Hub) -> None:
        hub.check_key()
        _routes(hub, spec.model, options)

    connect = functools.partial(_connect, service, options.provider, needs_hub_token=False)
    billing = Billing("huggingface", spec.model, 0, draws=True, counts_tokens=False)
    return Hosted(service, billing, connect, check, functools.partial(_draw, spec.model, options))


def _routes(hub: _Hub, model: str, options: DrawOptions) -> dict[str, tuple[str, str]]:
    """The model and the provider for each task that can be done."""
    routes = {task: (model, at) for task, at in hub.routes(model, _CREATE, _EDIT).items()}
    if editor := options.edit_model:
        if not (provider := hub.routes(editor, _CREATE, _EDIT).get(_EDIT)):
            raise InputError(f"{hub.service.name}: edit_model={editor} is not served for {_EDIT}.")
        routes[_EDIT] = (editor, provider)
    return routes


def _draw(model: str, options: DrawOptions, hub: _Hub, request: DrawRequest) -> Reply:
    routes = _routes(hub, model, options)
    prompt, canvas = request.prompt, request.previous
    warnings: tuple[str, ...] = ()
    if canvas and _EDIT not in routes:
        prompt, canvas = "\n".join(request.instructions) or prompt, None
        warnings = (
            f"{model} cannot edit, so it redraws from all the instructions; "
            "add edit_model=, or use --mode regenerate",
        )
    elif not canvas and _CREATE not in routes:
        canvas = Image.new("RGB", request.size, "white")
    model, provider = routes[_EDIT if canvas else _CREATE]
    settings = {
        # These models would draw a reason for asking again, so it changes the seed instead.
        "seed": small_seed(request.seed + zlib.crc32(request.retry_reason.encode())),
        "num_inference_steps": options.steps,
        "guidance_scale": options.guidance_scale,
        "negative_prompt": options.negative_prompt,
    }
    width, height = map(int, options.size.split("x")) if options.size else megapixel(request.size)
    size = {"width": width, "height": height}
    client, name = hub.client(provider), hub.service.url or model
    with watched(options.timeout) as watch:
        try:
            if canvas:
                sized = {**settings, "target_size": size if options.size else None}
                extra = merged(sized, options.extra_body)
                drawn = client.image_to_image(
                    _upload(canvas, provider), prompt, model=name, **extra
                )
            else:
                extra = merged(settings | size, options.extra_body)
                drawn = client.text_to_image(prompt, model=name, extra_body=extra)
        except (LookupError, ValueError, OSError) as error:
            return _without_image(error, watch.said, hub.service)
    image, usage = decode_image(drawn), Usage(images=1)
    if image.getbbox() is None or dig(_parsed(watch.said), "has_nsfw_concepts", 0):
        return Reply(stop="refusal", detail="the safety checker blanked the image", usage=usage)
    return Reply(image=image, usage=usage, model=f"{model}:{provider}", warnings=warnings)


def _upload(image: Image.Image, provider: str) -> str | bytes:
    """The client labels all bare bytes as JPEG, and takes a data URL only for some providers."""
    if provider == "hf-inference":
        return png_bytes(image)
    if provider == "wavespeed":
        return base64.b64decode(picture(image, lossy=True).base64)
    return picture(image).url


def _parsed(said: bytes) -> object:
    with contextlib.suppress(ValueError):
        return json.loads(said)
    return None


def _without_image(error: Exception, said: bytes, service: Service) -> Reply:
    """The client trips in several ways over a job that ended with no image; its last words tell."""
    answer = _parsed(said)
    reason = service.scrub(text_at(answer, "error") or text_at(answer, "data", "error"))
    if is_refusal(reason):
        return Reply(stop="refusal", detail=reason)
    if reason:
        raise TryAgain(f"the provider's job failed ({reason})")
    if dig(answer, "images") == []:
        return Reply(detail="the reply holds no image")
    if isinstance(error, UnidentifiedImageError | LookupError):
        raise TryAgain("the image that came back is missing or corrupt")
    raise error
