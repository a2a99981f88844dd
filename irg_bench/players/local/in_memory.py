"""A transformers model or a diffusers pipeline that the user has already loaded, as a player.

It is borrowed: never moved, cast or patched, so that training can go on afterwards.
"""

import contextlib
import functools
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from irg_bench.errors import InputError
from irg_bench.players.backend import Backend, Kind
from irg_bench.players.local.resident import Resident
from irg_bench.players.specs import Spec

_KINDS: dict[tuple[str, str], Kind] = {
    ("transformers", "PreTrainedModel"): "chat",
    ("transformers", "Pipeline"): "chat",
    ("peft", "PeftModel"): "chat",
    ("diffusers", "DiffusionPipeline"): "draw",
}
_LOADING_OPTIONS = frozenset(
    {"revision", "adapter", "adapter_revision", "variant", "trust_remote_code"}
    | {"device", "dtype", "offload"}
)
# One lock for all, since two roles or two pipelines may share weights.
_ONE_AT_A_TIME = Resident(None)


def recognise(source: object, kind: Kind) -> tuple[Spec, Callable[[], Backend]] | None:
    """The label and recipe for `model`, `(model, processor)`, or either with options last."""
    parts: list[Any] = list(source) if isinstance(source, tuple | list) else [source]
    options = dict(parts.pop()) if len(parts) > 1 and isinstance(parts[-1], Mapping) else {}
    if not parts or not (found := _kind_of(parts[0])):
        return None
    shown = type(parts[0]).__name__
    if found != kind:
        raise InputError(f"A {shown} cannot {kind}. Are the describer and the generator swapped?")
    if len(parts) > (2 if kind == "chat" else 1):
        raise InputError("Give (model, processor, options) or (pipeline, options), in that order.")
    for option in sorted(options.keys() & _LOADING_OPTIONS):
        raise InputError(f"{option} says how to load a model, and this {shown} is loaded already.")
    if kind == "chat":
        from irg_bench.players.local.hf_in_memory import BorrowedChat, unpack

        network, processor = unpack(*parts)
        spec = Spec("hf", _name(parts[0], network), options)
        return spec, functools.partial(BorrowedChat, spec, network, processor)
    from irg_bench.players.local.diffusers_in_memory import BorrowedDraw

    spec = Spec("diffusers", _name(parts[0], parts[0]), options)
    return spec, functools.partial(BorrowedDraw, spec, parts[0])


def origin(model: Any) -> str:
    """The Hub id or folder name that it was loaded from; never a path, which is private."""
    place = str(getattr(model, "name_or_path", None) or type(model).__name__)
    if Path(place).exists() or place.count("/") > 1 or Path(place).is_absolute():
        return Path(place).resolve().name
    return place


def weights_hash(networks: Iterable[Any], settings: object) -> str:
    """Of the weights as they are now: they may have been tuned since they were loaded."""
    import torch

    sha = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode())
    for network in networks:
        for name, tensor in network.state_dict().items():
            if isinstance(tensor, torch.Tensor):
                sha.update(f"{name} {tensor.dtype} {tuple(tensor.shape)}".encode())
                if not tensor.is_meta:  # offloaded weights cannot be read from here
                    sha.update(tensor.cpu().contiguous().reshape(-1).view(torch.uint8).numpy().data)
        for layer in network.modules():
            if hasattr(layer, "lora_A"):  # an adapter is switched or scaled without a new weight
                state = (layer.active_adapters, layer.disable_adapters, layer.scaling)
                sha.update(repr(state).encode())
    return sha.hexdigest()


@contextlib.contextmanager
def borrowed(networks: Iterable[Any]) -> Iterator[None]:
    """Sole use of the networks, with dropout off; each layer then gets its own mode back."""
    with _ONE_AT_A_TIME.use():
        training = [layer for network in networks for layer in network.modules() if layer.training]
        try:
            for layer in training:
                layer.training = False
            yield
        finally:
            for layer in training:
                layer.training = True


def _kind_of(model: object) -> Kind | None:
    # By name, so that a plain function never costs an import of torch.
    ancestors = ((c.__module__.partition(".")[0], c.__name__) for c in type(model).__mro__)
    return next((_KINDS[ancestor] for ancestor in ancestors if ancestor in _KINDS), None)


def _name(given: object, model: object) -> str:
    name = getattr(given, "name", None)
    return name if isinstance(name, str) and name else origin(model)
