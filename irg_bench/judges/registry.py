"""From what `--judge` takes to a judge."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from PIL.Image import Image

from irg_bench.errors import InputError, unknown
from irg_bench.io import plugins
from irg_bench.judges.judge import Judge
from irg_bench.judges.official.judge import RELEASES, from_file, released
from irg_bench.judges.own import own_judge
from irg_bench.players.limits import Gate
from irg_bench.players.registry import backend_names
from irg_bench.players.specs import parse_spec

#: A name, a spec or a judge file; a function `(target, rendering) -> 0..100`; or a judge.
JudgeSource: TypeAlias = str | Path | Callable[[Image, Image], Any] | Judge

DEFAULT_JUDGE = "irg"
#: Each is a module of this package with a function `make(spec)`.
_STANDARD = ("dino", "ssim", "lpips", "siglip", "clip")
_NAMES = (DEFAULT_JUDGE, *RELEASES, *_STANDARD, "vlm")


def get_judge(source: JudgeSource, gate: Gate | None = None) -> Judge:
    """Return the judge that `source` names. Its weights load when it first scores.

    `gate` holds the call and cost limits of a `vlm:` judge.
    """
    if not isinstance(source, str | Path):
        return own_judge(source)
    name = str(source)
    if not name.strip():
        raise InputError(f"The judge's name is empty. Try {DEFAULT_JUDGE}.")
    head = name.strip().partition(",")[0].partition(":")[0].lower()
    if head == "python":
        return own_judge(plugins.import_named(name), f"python:{name.partition(':')[2].strip()}")
    if head not in _NAMES:
        installed = plugins.installed("judges")
        if point := installed.get(name.strip().lower()):
            return own_judge(plugins.load(point), point.name)
        if head in backend_names("chat"):
            # The options are not repeated: they may hold a key.
            model = name.strip().partition(",")[0]
            raise InputError(f"To judge with a chat model, put vlm: before its spec: vlm:{model}")
        if name.lower().endswith(".json") or "/" in name or "\\" in name:
            return from_file(Path(name).expanduser())
        raise unknown("judge", name if head in installed else head, [*_NAMES, *installed])
    spec = parse_spec(name)
    if head == "vlm":
        from irg_bench.judges.standard import vlm

        return vlm.make(spec, gate)
    if head in _STANDARD:
        judge: Judge = importlib.import_module(f"irg_bench.judges.standard.{head}").make(spec)
        return judge
    if spec.model or spec.options:
        raise InputError(f"The judge {head} takes no model or options. Write just: {head}")
    return released(RELEASES[-1] if head == DEFAULT_JUDGE else head)
