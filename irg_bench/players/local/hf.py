"""`hf:` - a transformers chat model that runs in this process, batched across episodes."""

import functools
import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from irg_bench.io import hub
from irg_bench.messages import ChatRequest, Reply
from irg_bench.players.local.batching import Batcher
from irg_bench.players.local.hf_options import HfOptions
from irg_bench.players.local.resident import ModelCache, Resident, failures_explained
from irg_bench.players.specs import Spec

if TYPE_CHECKING:
    from irg_bench.players.local.hf_loading import ChatModel

_MODELS: "ModelCache[ChatModel]" = ModelCache()


class HfChat:
    billing = None

    def __init__(self, spec: Spec) -> None:
        self._model_name = spec.model
        self._options = HfOptions.of(spec)
        self.batch_size = self._options.batch_size
        self._batcher = Batcher(self._answer, self.batch_size)
        self._preparing = threading.Lock()
        self._resident: Resident[ChatModel] | None = None

    @functools.cached_property
    def _source(self) -> hub.Source:
        return hub.resolve(self._model_name, self._options.revision)

    @functools.cached_property
    def _adapter(self) -> hub.Source | None:
        name = self._options.adapter
        return hub.resolve(name, self._options.adapter_revision) if name else None

    def identify(self) -> Mapping[str, Any]:
        options = self._options.affecting_replies()
        identity = {"model": self._source.name, **self._source.version, "options": options}
        if self._adapter:
            # Among the options, so that a tuned model is never labelled as its base.
            options["adapter"] = self._adapter.name
            identity["adapter"] = self._adapter.version
        return identity

    def prepare(self) -> None:
        self._loaded()

    def __call__(self, request: ChatRequest) -> Reply:
        self.prepare()
        with failures_explained(f"hf:{self._source.name}"):
            return self._batcher(request)

    def _loaded(self) -> "Resident[ChatModel]":
        with self._preparing:
            if self._resident is None:
                source, adapter, options = self._source, self._adapter, self._options
                with hub.loading(source.name):
                    from irg_bench.players.local import hf_generation, hf_loading

                    device = "auto" if options.device == "auto" else None
                    device = device or hub.choose_device(options.device)
                how = (source, adapter, device, options.dtype, options.trust_remote_code)
                resident = _MODELS.get(source.name, how, lambda: hf_loading.load(*how))
                with resident.use() as model, hub.loading(source.name):
                    hf_generation.check(model, options)
                self._resident = resident
            return self._resident

    def _answer(self, requests: Sequence[ChatRequest]) -> list[Reply]:
        from irg_bench.players.local.hf_generation import generate

        with self._loaded().use() as model:
            return generate(model, self._options, requests)


def chat(spec: Spec) -> HfChat:
    return HfChat(spec)
