"""`inference:`: the Hub's Inference Providers, and dedicated Inference Endpoints."""

import base64
import functools
import time
import zlib
from typing import Any
from urllib.parse import urlsplit

from PIL import Image, UnidentifiedImageError
from pydantic import Field

from irg_bench.errors import InputError
from irg_bench.images import png_bytes
from irg_bench.messages import ChatRequest, DrawRequest, Reply, Usage
from irg_bench.players.backend import Backend, Billing, TryAgain
from irg_bench.players.hosted.base import Hosted
from irg_bench.players.hosted.completions import CompletionOptions, complete, completion_usage
from irg_bench.players.hosted.faults import REFUSAL
from irg_bench.players.hosted.hub_providers import AUTOMATIC, CHAT, CREATE, EDIT, Hub, connect
from irg_bench.players.hosted.payloads import (
    decode_image,
    dig,
    from_json,
    megapixel,
    merged,
    picture,
    text_at,
)
from irg_bench.players.hosted.service import Service, ServiceOptions
from irg_bench.players.hosted.watch import Watch, current_watch, hub_session
from irg_bench.players.specs import Spec

_POLL_SECONDS = 2.0


class ChatOptions(CompletionOptions):
    provider: str = "auto"


class DrawOptions(ServiceOptions):
    provider: str = "auto"
    edit_model: str | None = None
    #: Who serves the edits, if not `provider`.
    edit_provider: str | None = None
    size: str | None = Field(None, pattern=r"^[1-9]\d*x[1-9]\d*$")
    steps: int | None = Field(None, gt=0)
    guidance_scale: float | None = Field(None, ge=0)
    negative_prompt: str | None = None


def _service(spec: Spec, options: ServiceOptions) -> Service:
    return Service(spec.name, options, ("HF_TOKEN",), "", "router.huggingface.co")


def chat(spec: Spec) -> Backend:
    options = ChatOptions.of(spec)
    service = _service(spec, options)
    # The Hub's own examples name the provider after the model, as in owner/model:novita.
    model, _, suffix = (spec.model, "", "") if service.url else spec.model.partition(":")
    if suffix not in ("", *AUTOMATIC) and options.provider not in ("auto", suffix):
        raise InputError(f"{spec.name} names two providers. Remove provider=.")
    wanted = options.provider if suffix in ("", *AUTOMATIC) else suffix

    def choose(hub: Hub) -> dict[str, str]:
        if not (provider := hub.provider(model, CHAT, wanted)):
            raise hub.not_served(model, wanted, CHAT)
        return {"provider": provider}

    def check(hub: Hub) -> None:
        hub.check_key()
        choose(hub)

    def ask(hub: Hub, request: ChatRequest, seed: int | None) -> Reply:
        client = hub.client("auto" if service.url else choose(hub)["provider"])

        def send(body: dict[str, Any]) -> dict[str, Any]:
            settings = dict(body)
            client.chat_completion(settings.pop("messages"), model=model, extra_body=settings)
            return from_json(current_watch().said)

        return complete(send, options, request, seed)

    hub = functools.partial(connect, service, needs_hub_token=True)
    billing = service.billing(f"huggingface_{wanted}", model, options.max_tokens)
    chooses = ("provider",) if wanted in AUTOMATIC and not service.url else ()
    return Hosted(service, billing, hub, check, ask, completion_usage, chooses, choose)


def draw(spec: Spec) -> Backend:
    options = DrawOptions.of(spec)
    service = _service(spec, options)
    if options.edit_model and service.url:
        raise InputError(f"{spec.name}: an endpoint serves one model. Remove edit_model=.")

    def choose(hub: Hub) -> dict[str, str]:
        first, *others = dict.fromkeys(at for _, at in _routes(hub, spec.model, options).values())
        return {"provider": first} | ({"edit_provider": others[0]} if others else {})

    def check(hub: Hub) -> None:
        hub.check_key()
        choose(hub)

    hub = functools.partial(connect, service, needs_hub_token=False)
    billing = Billing("huggingface", spec.model, 0, draws=True, counts_tokens=False)
    ask = functools.partial(_draw, spec.model, options)
    automatic = options.provider in AUTOMATIC and not service.url
    chooses = ("provider",) + (() if options.edit_provider else ("edit_provider",))
    return Hosted(
        service, billing, hub, check, ask, lambda _: Usage(), chooses if automatic else (), choose
    )


def _routes(hub: Hub, model: str, options: DrawOptions) -> dict[str, tuple[str, str]]:
    """Return the model and the provider for each task that can be done."""
    editor, edits_at = options.edit_model or model, options.edit_provider or options.provider
    routes = {
        task: (name, provider)
        for task, name, wanted in ((CREATE, model, options.provider), (EDIT, editor, edits_at))
        if (provider := hub.provider(name, task, wanted))
    }
    if EDIT not in routes and (options.edit_model or options.edit_provider):
        raise hub.not_served(editor, edits_at, EDIT)
    if CREATE not in routes and not hub.provider(model, EDIT, edits_at):
        raise hub.not_served(model, options.provider, CREATE, EDIT)
    return routes


def _draw(
    model: str, options: DrawOptions, hub: Hub, request: DrawRequest, seed: int | None
) -> Reply:
    routes = _routes(hub, model, options)
    prompt, canvas = request.prompt, request.previous
    warnings: tuple[str, ...] = ()
    if canvas and EDIT not in routes:
        prompt, canvas = "\n".join(request.instructions) or prompt, None
        warnings = (
            f"{model} cannot edit, so it redraws from all the instructions; "
            "add edit_model=, or use --mode regenerate",
        )
    elif not canvas and CREATE not in routes:
        canvas = Image.new("RGB", request.size, "white")
    model, provider = routes[EDIT if canvas else CREATE]
    if seed is not None:
        # These models would draw a reason for asking again, so it changes the seed instead.
        seed = (seed + zlib.crc32(request.retry_reason.encode())) % 2**31
    settings = {
        "seed": seed,
        "num_inference_steps": options.steps,
        "guidance_scale": options.guidance_scale,
        "negative_prompt": options.negative_prompt,
    }
    width, height = map(int, options.size.split("x")) if options.size else megapixel(request.size)
    size = {"width": width, "height": height}
    client, name = hub.client(provider), hub.service.url or model
    watch = current_watch()
    try:
        try:
            if canvas:
                sized = {**settings, "target_size": size if options.size else None}
                extra = merged(sized, options.extra_body)
                upload = _upload(canvas, provider)
                drawn = client.image_to_image(upload, prompt, model=name, **extra)
            else:
                extra = merged(settings | size, options.extra_body)
                drawn = client.text_to_image(prompt, model=name, extra_body=extra)
        except TimeoutError:
            if not _is_running(watch.answer):
                raise
            drawn = _wait_for_replicate(watch)
    except (LookupError, ValueError, OSError) as error:
        return _without_image(error, watch, hub.service)
    image, usage = decode_image(drawn), Usage(images=1)
    if image.getbbox() is None or dig(watch.answer, "has_nsfw_concepts", 0):
        return Reply(stop="refusal", detail="the safety checker blanked the image", usage=usage)
    return Reply(image=image, usage=usage, model=f"{model}:{provider}", warnings=warnings)


def _upload(image: Image.Image, provider: str) -> str | bytes:
    """The client labels all bare bytes as JPEG, and takes a data URL only for some providers."""
    if provider == "hf-inference":
        return png_bytes(image)
    if provider == "wavespeed":
        return base64.b64decode(picture(image, lossy=True).base64)
    return picture(image).url


def _is_running(job: object) -> bool:
    return dig(job, "status") in ("starting", "processing") and bool(dig(job, "urls", "get"))


def _wait_for_replicate(watch: Watch) -> bytes:
    """The Hub's client gives up after 60 seconds, while the job runs on and is billed."""
    assert watch.accepted
    posted, session = watch.accepted, hub_session()
    # The key goes only where the job was posted, which may be the Hub's router.
    path = posted.url.path.partition("/v1/")[0] + urlsplit(watch.answer["urls"]["get"]).path
    headers = {"Authorization": posted.headers["Authorization"]}
    while _is_running(watch.answer):
        watch.unfinished = True
        time.sleep(min(_POLL_SECONDS, watch.seconds_left()))
        session.get(posted.url.copy_with(path=path), headers=headers)
    output = watch.answer["output"] or []
    return session.get(output if isinstance(output, str) else output[0]).content


def _without_image(error: Exception, watch: Watch, service: Service) -> Reply:
    """The client raises several kinds of error when a job has no image. The job itself says why."""
    answer = watch.answer
    reason = service.scrub(text_at(answer, "error") or text_at(answer, "data", "error"))
    if REFUSAL.is_in(reason):
        return Reply(stop="refusal", detail=reason)
    if reason:
        watch.unfinished = False
        raise TryAgain(f"the provider's job failed ({reason})")
    if dig(answer, "images") == []:
        return Reply(detail="the reply holds no image")
    if isinstance(error, UnidentifiedImageError | LookupError):
        raise TryAgain("the image that came back is missing or corrupt")
    raise error
