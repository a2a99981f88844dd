"""Loads a diffusers checkpoint, and finds how it draws from nothing and how it edits."""

import contextlib
import inspect
from dataclasses import dataclass
from typing import Any

import diffusers
import torch
from diffusers.pipelines.auto_pipeline import AUTO_TEXT2IMAGE_PIPELINES_MAPPING

from irg_bench.errors import InputError
from irg_bench.io.hub import Source

_OTHER_INPUTS = ("mask_image", "control_image", "controlnet_conditioning_scale", "num_frames")


@dataclass(frozen=True)
class Pipelines:
    """Up to two pipelines over the same weights; at least one is there."""

    name: str
    #: Draws from text alone. Without it, the editor starts from a white canvas.
    drawer: Any
    #: Takes an image too. Without it, every turn is drawn afresh.
    editor: Any

    @property
    def both(self) -> list[Any]:
        return [pipeline for pipeline in (self.drawer, self.editor) if pipeline is not None]


def parameters(pipeline: Any) -> dict[str, Any]:
    """A pipeline's named arguments with their defaults. Its `**kwargs` swallow mistakes."""
    found = inspect.signature(pipeline.__call__).parameters.values()
    return {p.name: p.default for p in found if p.kind is not p.VAR_KEYWORD}


def load(
    source: Source, variant: str | None, device: str, dtype: str | None, offload: bool
) -> Pipelines:
    if offload and device == "cpu":
        raise InputError("offload=true moves weights on and off a GPU, and none is in use.")
    index = diffusers.DiffusionPipeline.load_config(source.location, revision=source.commit)
    if dtype is None:
        # U-Nets were trained in float16; the newer transformers overflow in it.
        dtype = "float32" if device == "cpu" else "float16" if "unet" in index else "bfloat16"
    loaded = diffusers.DiffusionPipeline.from_pretrained(
        source.location, revision=source.commit, variant=variant, dtype=getattr(torch, dtype)
    )
    pipelines = pair(loaded, source.name)
    for pipeline in pipelines.both:
        pipeline.set_progress_bar_config(disable=True)
        if offload:
            pipeline.enable_model_cpu_offload(device=device)
        else:
            pipeline.to(device)
    return pipelines


def pair(loaded: Any, name: str) -> Pipelines:
    takes, kind = parameters(loaded), type(loaded).__name__
    if "prompt" not in takes or any(other in takes for other in _OTHER_INPUTS):
        raise InputError(
            f"{name} is a {kind}. Choose a text-to-image, image-to-image or editing pipeline."
        )
    if "image" not in takes:
        return Pipelines(name, loaded, _sibling(diffusers.AutoPipelineForImage2Image, loaded))
    if "strength" in takes:
        return Pipelines(name, _sibling(diffusers.AutoPipelineForText2Image, loaded), loaded)
    # Every editor's signature has `image=None`, whether or not it works without one.
    draws = type(loaded) in AUTO_TEXT2IMAGE_PIPELINES_MAPPING.values() or kind.startswith("Flux2")
    return Pipelines(name, loaded if draws else None, loaded)


def _sibling(auto: Any, loaded: Any) -> Any:
    with contextlib.suppress(ValueError):  # the family has none
        return auto.from_pipe(loaded)
    return None
