"""A diffusers pipeline in memory, played exactly as `diffusers:` plays one that it loads."""

import copy
import functools
from collections.abc import Mapping
from typing import Any

import torch

from irg_bench.io import hub
from irg_bench.messages import DrawRequest, Reply
from irg_bench.players.local.borrowing import borrowed, origin, weights_hash
from irg_bench.players.local.diffusers_calls import Settings, draw_with, settle
from irg_bench.players.local.diffusers_loading import Pipelines, pair
from irg_bench.players.local.diffusers_options import split_options
from irg_bench.players.local.resident import failures_explained
from irg_bench.players.specs import Spec


class BorrowedDraw:
    billing = None

    def __init__(self, spec: Spec, pipeline: Any) -> None:
        self._name, self._pipeline = spec.name, pipeline
        self._options, self._arguments = split_options(spec)
        parts = sorted(pipeline.components.items())
        self._networks = [part for _, part in parts if isinstance(part, torch.nn.Module)]

    @functools.cached_property
    def _ready(self) -> tuple[Pipelines, Settings]:
        name = origin(self._pipeline)
        with hub.loading(name, "diffusers"):
            # A shallow copy shares the weights, and keeps our settings off the user's object.
            pipelines = pair(copy.copy(self._pipeline), name)
        for pipeline in pipelines.both:
            pipeline.set_progress_bar_config(disable=True)
        return pipelines, settle(pipelines, self._options, self._arguments)

    def identify(self) -> Mapping[str, Any]:
        scheduler = self._pipeline.scheduler
        steps = {name: value for name, value in scheduler.config.items() if name[0] != "_"}
        how = [type(self._pipeline).__name__, type(scheduler).__name__, steps]
        options = self._options.affecting_replies() | self._arguments | {"in_memory": True}
        return {"weights": weights_hash(self._networks, how), "options": options}

    def prepare(self) -> None:
        _ = self._ready

    def __call__(self, request: DrawRequest) -> Reply:
        with failures_explained(self._name), borrowed(self._networks):
            return draw_with(*self._ready, request)
