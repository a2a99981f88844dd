"""Which module serves which spec. Modules are imported only when a spec names them."""

import importlib

from irg_bench.errors import InputError, unknown
from irg_bench.players.backend import Backend, Kind
from irg_bench.players.specs import Spec

# Each module has a factory named after each kind that it serves: `chat(spec)`, `draw(spec)`.
BACKENDS: dict[str, tuple[Kind, ...]] = {
    "anthropic": ("chat",),
    "diffusers": ("draw",),
    "gemini": ("chat", "draw"),
    "hf": ("chat",),
    "inference": ("chat", "draw"),
    "openai": ("chat", "draw"),
    "python": ("chat", "draw"),
    "svg": ("draw",),
}
_MODULES = {
    "anthropic": "hosted.anthropic",
    "diffusers": "local.diffusers",
    "gemini": "hosted.gemini",
    "hf": "local.hf",
    "inference": "hosted.inference",
    "openai": "hosted.openai",
    "python": "python",
    "svg": "svg.generator",
}


def make_backend(spec: Spec, kind: Kind) -> Backend:
    if spec.backend not in BACKENDS:
        raise unknown("back end", spec.backend, (b for b in BACKENDS if kind in BACKENDS[b]))
    if kind not in BACKENDS[spec.backend]:
        fix = f" To have it draw in SVG, write svg:{spec.name}." if kind == "draw" else ""
        raise InputError(f"The {spec.backend}: back end cannot {kind}.{fix}")
    if not spec.model:
        raise InputError(f"{spec.backend}: needs a model, as in {spec.backend}:MODEL.")
    module = importlib.import_module(f"irg_bench.players.{_MODULES[spec.backend]}")
    backend: Backend = getattr(module, kind)(spec)
    return backend
