"""Each pipeline's calling convention: its defaults, its arguments and what its output means."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from PIL import Image

from irg_bench.errors import InputError, unknown
from irg_bench.images import MAX_SIDE, load_image
from irg_bench.messages import DrawRequest, Reply, Usage
from irg_bench.players.backend import CallFailed
from irg_bench.players.local.diffusers_loading import Pipelines, parameters
from irg_bench.players.local.diffusers_options import DiffusersOptions
from irg_bench.players.local.resident import stop_if_exiting

# The game sets these, or they would hide its instructions from the pipeline.
_OURS = frozenset(
    {"prompt", "prompt_2", "prompt_3", "image", "generator", "latents", "height", "width"}
    | {"max_area", "output_type", "return_dict", "num_images_per_prompt", "num_inference_steps"}
)


@dataclass(frozen=True)
class Settings:
    arguments: Mapping[str, Any]
    #: Width and height; or one number, the side of a square with the area to draw.
    size: tuple[int, ...]


def settle(pipelines: Pipelines, options: DiffusersOptions, given: Mapping[str, Any]) -> Settings:
    """The user's arguments over this checkpoint's defaults, refusing any that would do nothing."""
    main = pipelines.both[0]
    takes = {k: v for pipeline in pipelines.both for k, v in parameters(pipeline).items()}
    open_to_users = [
        name
        for name in takes
        if name not in _OURS and not name.startswith(("_", "callback")) and "embeds" not in name
    ]
    for name, value in given.items():
        if name not in open_to_users:
            known = [*open_to_users, *type(options).model_fields]
            raise unknown(f"option of {type(main).__name__},", name, known)
        _check_type(name, value, takes[name])
    turbo = "turbo" in pipelines.name.lower()
    arguments = _defaults(main, turbo) | dict(given)
    if options.steps:
        arguments["num_inference_steps"] = options.steps
    if (takes | arguments).get("true_cfg_scale", 0) > 1:
        arguments.setdefault("negative_prompt", " ")  # without one, the scale is ignored
    _check_effect(main, takes | arguments, given)
    size = tuple(map(int, options.size.split("x"))) if options.size else (_own_side(main, turbo),)
    return Settings(arguments, size)


def draw_with(pipelines: Pipelines, settings: Settings, request: DrawRequest) -> Reply:
    editing = request.previous is not None and pipelines.editor is not None
    pipeline = pipelines.editor if editing or pipelines.drawer is None else pipelines.drawer
    takes = parameters(pipeline)
    width, height = _canvas(pipeline, settings.size, request.size)
    arguments = dict(settings.arguments)
    warnings = []
    prompt = request.prompt
    # Image-to-image wants a caption of the whole picture; only an editor follows an instruction.
    if request.previous is not None and (not editing or "strength" in takes):
        prompt = "\n".join(request.instructions) or prompt
    if request.previous is not None and not editing:
        warnings.append(f"{pipelines.name} cannot edit, so it draws every turn afresh.")
    if editing or pipelines.drawer is None:
        start = request.previous or Image.new("RGB", (width, height), "white")
        arguments["image"] = start.resize((width, height), Image.Resampling.LANCZOS)
    if "strength" in takes:
        strength = arguments.get("strength", takes["strength"]) if editing else 1.0
        steps = arguments.get("num_inference_steps", takes["num_inference_steps"])
        # It runs int(steps × strength) steps, and fails with none.
        steps = steps if int(steps * strength) else math.floor(1 / strength) + 1
        arguments |= {"strength": strength, "num_inference_steps": steps}
    if limit := _cut_at(pipeline, takes | arguments, prompt):
        warnings.append(f"{pipelines.name} cut a prompt: it reads only the first {limit} tokens.")
    arguments |= {
        "prompt": prompt,
        "width": width,
        "height": height,
        # Without these two, Kontext works at one megapixel whatever it is asked.
        "max_area": width * height,
        "_auto_resize": False,
        # On the CPU, so that a seed gives the same noise on every device.
        "generator": torch.Generator().manual_seed(request.seed % 2**64),
        "output_type": "np",
        "callback_on_step_end": _between_steps,
    }
    output = pipeline(**{name: value for name, value in arguments.items() if name in takes})
    image = _rendering(output, request.size, pipelines.name)
    return Reply(
        image=image,
        stop="end" if image else "refusal",
        detail="" if image else "the pipeline's safety checker blocked the image",
        usage=Usage(images=1),
        model=pipelines.name,
        warnings=tuple(warnings),
    )


def _defaults(pipeline: Any, turbo: bool) -> dict[str, Any]:
    """Distilled weights share their teacher's class, whose 28 to 50 guided steps ruin them."""
    kind = type(pipeline).__name__
    schnell = kind == "FluxPipeline" and not pipeline.transformer.config.guidance_embeds
    if turbo or schnell:
        return {"num_inference_steps": 9 if kind.startswith("ZImage") else 4, "guidance_scale": 0.0}
    if pipeline.config.get("is_distilled"):
        return {"num_inference_steps": 4, "guidance_scale": 1.0}
    return {}


def _check_type(name: str, value: object, default: object) -> None:
    numeric = type(default) in (int, float) or name.endswith(("_scale", "_skip"))
    if numeric and type(value) not in (int, float):
        raise InputError(f"diffusers: {name} must be a number, not {value!r}.")
    if name.startswith("negative_prompt") and not isinstance(value, str):
        raise InputError(f"diffusers: {name} must be text. Put it in double quotes.")


def _check_effect(pipeline: Any, arguments: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    if not 0 < given.get("strength", 1) <= 1:
        raise InputError("diffusers: strength must be above 0 and at most 1.")
    if "guidance_scale" in given and pipeline.config.get("is_distilled"):
        raise InputError("diffusers: these distilled weights ignore guidance_scale. Remove it.")
    scale = "true_cfg_scale" if "true_cfg_scale" in arguments else "guidance_scale"
    if "negative_prompt" in given and (arguments.get(scale, 2) or 0) <= 1:
        raise InputError(f"diffusers: negative_prompt has no effect unless {scale} is above 1.")


def _own_side(pipeline: Any, turbo: bool) -> int:
    """The size that the model was trained at. SDXL, for one, draws badly at 512 pixels."""
    unet = getattr(pipeline, "unet", None)
    most = MAX_SIDE if turbo and unet else 1024  # SDXL-Turbo's configuration is its teacher's
    latent = getattr(pipeline, "default_sample_size", None) or (unet and unet.config.sample_size)
    if not isinstance(latent, int):
        return most
    return min(most, latent * int(getattr(pipeline, "vae_scale_factor", 8)))


def _canvas(pipeline: Any, size: tuple[int, ...], target: tuple[int, int]) -> tuple[int, int]:
    stretch = math.sqrt(target[0] / target[1])
    width, height = size if len(size) == 2 else (size[0] * stretch, size[0] / stretch)
    unit = max(16, 2 * int(getattr(pipeline, "vae_scale_factor", 8)))
    return max(1, round(width / unit)) * unit, max(1, round(height / unit)) * unit


def _cut_at(pipeline: Any, arguments: Mapping[str, Any], prompt: str) -> int | None:
    """The limit, if no text encoder reads the whole prompt. FLUX's CLIP never does; its T5 may."""
    kind = type(pipeline).__name__
    if kind.startswith("QwenImageEdit"):
        return None  # takes `max_sequence_length`, and reads everything
    limits = []
    for name, part in pipeline.components.items():
        if not name.startswith("tokenizer") or part is None:
            continue
        tokenizer, text = getattr(part, "tokenizer", part), prompt
        limit = tokenizer.model_max_length
        if "CLIP" not in type(tokenizer).__name__:
            limit = arguments.get("max_sequence_length") or limit
        if kind.startswith(("Flux2Klein", "ZImage")):  # their chat template counts too
            chat = [{"role": "user", "content": prompt}]
            text = tokenizer.apply_chat_template(
                chat, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        if len(tokenizer(text, verbose=False)["input_ids"]) <= limit:
            return None
        limits.append(int(limit))
    return max(limits, default=None)


def _rendering(output: Any, size: tuple[int, int], name: str) -> Image.Image | None:
    for flag in ("nsfw_content_detected", "nsfw_detected"):
        if (flagged := getattr(output, flag, None)) is not None and any(flagged):
            return None
    pixels = np.asarray(output.images[0])
    if not np.isfinite(pixels).all():
        raise CallFailed(f"{name} computed NaN. Try dtype=bfloat16 or dtype=float32.")
    picture = Image.fromarray(np.rint(pixels.clip(0, 1) * 255).astype(np.uint8))
    return load_image(picture.resize(size, Image.Resampling.LANCZOS))


def _between_steps(pipeline: Any, step: int, timestep: Any, tensors: Any) -> Any:
    stop_if_exiting()
    return tensors
