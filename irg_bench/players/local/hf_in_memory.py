"""A transformers model in memory, played exactly as `hf:` plays one that it loads."""

import copy
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import transformers

from irg_bench.errors import InputError
from irg_bench.io import hub
from irg_bench.messages import ChatRequest, Reply
from irg_bench.players.local import hf_generation
from irg_bench.players.local.batching import Batcher
from irg_bench.players.local.borrowing import borrowed, weights_hash
from irg_bench.players.local.hf_loading import ChatModel, chat_model
from irg_bench.players.local.hf_options import HfOptions
from irg_bench.players.local.resident import failures_explained
from irg_bench.players.specs import Spec


def unpack(model: Any, processor: Any = None) -> tuple[Any, Any]:
    """The network that generates, and its processor if one came with it."""
    if isinstance(model, transformers.Pipeline):
        found = (processor, model.processor, model.tokenizer)
        model, processor = model.model, next((p for p in found if p is not None), None)
    if hasattr(model, "get_base_model"):
        if model.active_peft_config.is_prompt_learning:
            raise InputError("This adapter tunes prompts. Give one of weights, such as LoRA.")
        model = model.get_base_model()  # a LoRA's layers are inside it
    if not model.can_generate():
        raise InputError(f"A {type(model).__name__} does not write text. Give a chat model.")
    return model, processor


class BorrowedChat:
    billing = None

    def __init__(self, spec: Spec, network: Any, processor: Any) -> None:
        self._spec, self._network, self._processor = spec, network, processor
        self._options = HfOptions.of(spec)
        self.batch_size = self._options.batch_size
        self._batcher = Batcher(self._answer, self.batch_size)

    @functools.cached_property
    def _model(self) -> ChatModel:
        # A copy, because batching sets the side on which its tokenizer pads.
        processor = copy.deepcopy(self._processor)
        if processor is None:
            processor = _own_processor(self._network)
        if not getattr(processor, "chat_template", None):
            raise InputError(
                f"The {type(processor).__name__} given with {self._spec.model} has no chat "
                "template. Give the processor of an instruction-tuned model."
            )
        return chat_model(self._spec.model, self._network, processor)

    def identify(self) -> Mapping[str, Any]:
        # Among the options, so that weights tuned since loading are never labelled as their base.
        options = self._options.affecting_replies() | {"in_memory": True}
        weights = weights_hash([self._network], self._model.processor.chat_template)
        return {"weights": weights, "options": options}

    def prepare(self) -> None:
        with hub.loading(self._spec.model):
            hf_generation.check(self._model, self._options)

    def __call__(self, request: ChatRequest) -> Reply:
        with failures_explained(self._spec.name):
            return self._batcher(request)

    def _answer(self, requests: Sequence[ChatRequest]) -> list[Reply]:
        with borrowed([self._network]):
            return hf_generation.generate(self._model, self._options, requests)


def _own_processor(network: Any) -> Any:
    revision = getattr(network.config, "_commit_hash", None)
    try:
        if network.name_or_path:
            return transformers.AutoProcessor.from_pretrained(
                network.name_or_path, revision=revision, trust_remote_code=False
            )
    except (OSError, ValueError):
        pass
    raise InputError(
        f"No processor was found for this {type(network).__name__}. Give (model, processor)."
    )
