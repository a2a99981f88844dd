"""A transformers model or a diffusers pipeline that the user has already loaded, as a player."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from irg_bench.errors import InputError
from irg_bench.players.backend import Backend, Kind
from irg_bench.players.local.borrowing import origin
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


def _kind_of(model: object) -> Kind | None:
    # By name, so that a plain function never costs an import of torch.
    ancestors = ((c.__module__.partition(".")[0], c.__name__) for c in type(model).__mro__)
    return next((_KINDS[ancestor] for ancestor in ancestors if ancestor in _KINDS), None)


def _name(given: object, model: object) -> str:
    name = getattr(given, "name", None)
    return name if isinstance(name, str) and name else origin(model)
