"""From what `--judge` takes to a judge."""

import importlib
from pathlib import Path

from irg_bench.errors import InputError, unknown
from irg_bench.judges.judge import Judge
from irg_bench.judges.official.judge import RELEASES, from_file, released
from irg_bench.players.registry import backend_names
from irg_bench.players.specs import parse_spec

DEFAULT_JUDGE = "irg"
#: Each is a module of this package with a function `make(spec)`.
_STANDARD = ("dino", "ssim", "lpips", "siglip", "clip", "vlm")
_NAMES = (DEFAULT_JUDGE, *RELEASES, *_STANDARD)


def get_judge(name: str) -> Judge:
    """The judge that a name, a spec or a judge file stands for. Its weights load when it scores."""
    if not name.strip():
        raise InputError(f"The judge's name is empty. Try {DEFAULT_JUDGE}.")
    head = name.strip().partition(",")[0].partition(":")[0].lower()
    if head not in _NAMES:
        if head in backend_names("chat"):
            # The options are not repeated: they may hold a key.
            model = name.strip().partition(",")[0]
            raise InputError(f"To judge with a chat model, put vlm: before its spec: vlm:{model}")
        if name.lower().endswith(".json") or "/" in name or "\\" in name:
            return from_file(Path(name).expanduser())
        raise unknown("judge", head, _NAMES)
    spec = parse_spec(name)
    if head in _STANDARD:
        judge: Judge = importlib.import_module(f"irg_bench.judges.standard.{head}").make(spec)
        return judge
    if spec.model or spec.options:
        raise InputError(f"The judge {head} takes no model or options. Write just: {head}")
    return released(RELEASES[-1] if head == DEFAULT_JUDGE else head)
