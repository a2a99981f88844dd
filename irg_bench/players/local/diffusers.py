"""`diffusers:` - a text-to-image, image-to-image or editing pipeline that runs in this process."""

import functools
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from irg_bench.io import hub
from irg_bench.messages import DrawRequest, Reply
from irg_bench.players.local.diffusers_options import split_options
from irg_bench.players.local.resident import ModelCache, Resident, failures_explained
from irg_bench.players.specs import Spec

if TYPE_CHECKING:
    from irg_bench.players.local.diffusers_calls import Settings
    from irg_bench.players.local.diffusers_loading import Pipelines

_PIPELINES: "ModelCache[Pipelines]" = ModelCache("diffusers")


class DiffusersDraw:
    billing = None

    def __init__(self, spec: Spec) -> None:
        self._model_name = spec.model
        self._options, self._arguments = split_options(spec)
        self._preparing = threading.Lock()
        self._ready: tuple[Resident[Pipelines], Settings] | None = None

    @functools.cached_property
    def _source(self) -> hub.Source:
        return hub.resolve(self._model_name, self._options.revision)

    def identify(self) -> Mapping[str, Any]:
        options = self._options.affecting_replies() | self._arguments
        return {"model": self._source.name, **self._source.version, "options": options}

    def prepare(self) -> None:
        self._loaded()

    def __call__(self, request: DrawRequest) -> Reply:
        resident, settings = self._loaded()
        from irg_bench.players.local.diffusers_calls import draw_with

        with failures_explained(f"diffusers:{self._source.name}"), resident.use() as pipelines:
            return draw_with(pipelines, settings, request)

    def _loaded(self) -> "tuple[Resident[Pipelines], Settings]":
        with self._preparing:
            if self._ready is None:
                source, options = self._source, self._options
                with hub.loading(source.name, "diffusers"):
                    from irg_bench.players.local import diffusers_calls, diffusers_loading

                    device = hub.choose_device(options.device)
                how = (source, options.variant, device, options.dtype, options.offload)
                resident = _PIPELINES.get(source.name, how, lambda: diffusers_loading.load(*how))
                with resident.use() as pipelines:
                    settings = diffusers_calls.settle(pipelines, options, self._arguments)
                self._ready = resident, settings
            return self._ready


def draw(spec: Spec) -> DiffusersDraw:
    return DiffusersDraw(spec)
