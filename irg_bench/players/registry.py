"""Which module serves which spec. A module is imported only when a spec names it."""

import importlib

from irg_bench.errors import InputError, unknown
from irg_bench.io import plugins
from irg_bench.players.backend import Backend, Kind
from irg_bench.players.installed import InstalledBackend
from irg_bench.players.specs import Spec

# Each module has a factory named after each kind that it serves: `chat(spec)`, `draw(spec)`.
_BUILT_IN: dict[str, tuple[str, tuple[Kind, ...]]] = {
    "anthropic": ("players.hosted.anthropic", ("chat",)),
    "diffusers": ("players.local.diffusers", ("draw",)),
    "gemini": ("players.hosted.gemini", ("chat", "draw")),
    "hf": ("players.local.hf", ("chat",)),
    "human": ("people.playing.player", ("chat",)),
    "inference": ("players.hosted.inference", ("chat", "draw")),
    "openai": ("players.hosted.openai", ("chat", "draw")),
    "python": ("players.python", ("chat", "draw")),
    "svg": ("players.svg.generator", ("draw",)),
}


def backend_names(kind: Kind | None = None) -> list[str]:
    """Return the built-in back ends that serve `kind`, and all installed ones. Imports nothing."""
    own = [name for name, (_, kinds) in _BUILT_IN.items() if kind is None or kind in kinds]
    return own + sorted(plugins.installed("backends").keys() - _BUILT_IN.keys())


def is_backend(name: str) -> bool:
    return name in _BUILT_IN or name in plugins.installed("backends")


def make_backend(spec: Spec, kind: Kind) -> Backend:
    if not is_backend(spec.backend):
        raise unknown("back end", spec.backend, backend_names(kind))
    if spec.backend not in _BUILT_IN:
        package = plugins.load(plugins.installed("backends")[spec.backend])
        if not hasattr(package, kind):
            raise _cannot(spec, kind)
        return InstalledBackend(package, spec, kind)
    module, kinds = _BUILT_IN[spec.backend]
    if kind not in kinds:
        raise _cannot(spec, kind)
    if not spec.model and spec.backend != "human":
        raise InputError(f"{spec.backend}: needs a model, as in {spec.backend}:MODEL.")
    backend: Backend = getattr(importlib.import_module(f"irg_bench.{module}"), kind)(spec)
    return backend


def _cannot(spec: Spec, kind: Kind) -> InputError:
    fix = f" To have it draw in SVG, write svg:{spec.name}." if kind == "draw" else ""
    return InputError(f"The {spec.backend}: back end cannot {kind}.{fix}")
