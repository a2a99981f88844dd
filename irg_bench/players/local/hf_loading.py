"""Loads a transformers chat model, refusing one that would play with weights left at random."""

import functools
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import transformers

from irg_bench.errors import InputError
from irg_bench.io.hub import Source
from irg_bench.messages import marks_reasoning
from irg_bench.players.local.hf_vision import remember_images


@dataclass(frozen=True)
class ChatModel:
    name: str
    network: Any
    #: The tokenizer itself, for a model that reads only text.
    processor: Any
    tokenizer: Any
    #: Special tokens to leave out of a reply: all but those that mark hidden reasoning.
    silent_ids: frozenset[int]

    @property
    def sees_images(self) -> bool:
        return self.processor is not self.tokenizer

    @property
    def context(self) -> int | None:
        config = self.network.config.get_text_config(decoder=True)
        return getattr(config, "max_position_embeddings", None)

    @functools.cached_property
    def _commands(self) -> re.Pattern[str]:
        tokens = self.tokenizer.convert_ids_to_tokens(sorted(self.silent_ids))
        tokens.append(str(getattr(self.processor, "image_token", "<image>")))
        return re.compile("|".join(re.escape(token) for token in tokens if len(token) > 1))

    def as_text(self, words: str) -> str:
        """A player's words, with any "<image>" or end-of-turn mark broken by a zero-width space."""
        # The library's `sanitize_control_tokens` fails with some processors, SmolVLM's among them.
        return self._commands.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", words)

    def decode(self, ids: list[int]) -> str:
        kept = [token for token in ids if token not in self.silent_ids]
        text: str = self.tokenizer.decode(kept, clean_up_tokenization_spaces=False)
        return text


def load(
    source: Source, adapter: Source | None, device: str, dtype: str | None, trust_remote_code: bool
) -> ChatModel:
    if source.weights and (Path(source.location) / "adapter_config.json").exists():
        # transformers would fetch the base model itself, at a revision that nobody recorded.
        raise InputError(
            f"{source.name} is an adapter. Write hf:BASE_MODEL,adapter={source.location}."
        )
    pinned = {"revision": source.commit, "trust_remote_code": trust_remote_code}
    config = transformers.AutoConfig.from_pretrained(source.location, **pinned)
    loader = _model_class(config, source.name)
    processor = transformers.AutoProcessor.from_pretrained(source.location, **pinned)
    if not getattr(processor, "chat_template", None):
        raise InputError(
            f"{source.name} has no chat template, so it cannot hold a dialogue. Choose its "
            "instruction-tuned version, or save the processor beside the checkpoint."
        )
    network, report = loader.from_pretrained(
        source.location,
        # Most CPUs only emulate 16-bit arithmetic, several times more slowly.
        dtype=dtype or ("float32" if device == "cpu" else "auto"),
        device_map=device,
        output_loading_info=True,
        **pinned,
    )
    if missing := sorted(report["missing_keys"]):
        raise InputError(
            f"{source.name} lacks {len(missing)} of its model's weights, such as {missing[0]}. "
            "Save the checkpoint again, whole."
        )
    if adapter:
        network = _adapt(network, adapter, source.name)
    if device == "cpu":
        remember_images(network)
    return chat_model(source.name, network.eval(), processor)


def chat_model(name: str, network: Any, processor: Any) -> ChatModel:
    """Sets the processor's tokenizer up for batches."""
    tokenizer = getattr(processor, "tokenizer", processor)
    tokenizer.padding_side = "left"
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return ChatModel(name, network, processor, tokenizer, _silent_ids(tokenizer))


def _model_class(config: Any, name: str) -> Any:
    for loader in (transformers.AutoModelForImageTextToText, transformers.AutoModelForCausalLM):
        if type(config) in loader._model_mapping or loader.__name__ in getattr(
            config, "auto_map", {}
        ):
            return loader
    raise InputError(f"{name} is a {config.model_type} model, which does not write text.")


def _adapt(network: Any, adapter: Source, base: str) -> Any:
    from peft import PeftModel

    # peft only warns when an adapter's weights match no layer, and the base model would play.
    with warnings.catch_warnings():
        warnings.filterwarnings("error", message=".*missing adapter keys")
        try:
            adapted = PeftModel.from_pretrained(network, adapter.location, revision=adapter.commit)
        except (UserWarning, ValueError, RuntimeError) as error:
            reason = " ".join(str(error).split())[:300]
            raise InputError(f"{adapter.name} is not an adapter for {base}: {reason}") from error
    if adapted.active_peft_config.is_prompt_learning:
        raise InputError(f"{adapter.name} tunes prompts. Give an adapter of weights, such as LoRA.")
    # Not merged: adding a small update to 16-bit weights would round part of it away.
    return adapted.get_base_model()


def _silent_ids(tokenizer: Any) -> frozenset[int]:
    return frozenset(
        index
        for index, token in tokenizer.added_tokens_decoder.items()
        if token.special and not marks_reasoning(token.content)
    )
