"""From what `--judge` takes to a judge."""

import importlib

from irg_bench.errors import InputError, unknown
from irg_bench.judges.judge import Judge
from irg_bench.players.specs import parse_spec

DEFAULT_JUDGE = "dino"
#: Each is a module of this package with a function `make(spec)`.
_STANDARD = ("dino", "ssim", "lpips", "siglip", "clip", "vlm")


def get_judge(name: str) -> Judge:
    """The judge that a name or spec stands for. Its weights load when it first scores."""
    if not name.strip():
        raise InputError(f"The judge's name is empty. Try {DEFAULT_JUDGE}.")
    spec = parse_spec(name)
    if spec.backend not in _STANDARD:
        raise unknown("judge", spec.backend, _STANDARD)
    judge: Judge = importlib.import_module(f"irg_bench.judges.{spec.backend}").make(spec)
    return judge
