"""The files of the judge's repository."""

from importlib import resources

from irg_bench.io.files import card_path
from irg_bench.judges.official.judge import RELEASES

_METADATA = b"""---
license: apache-2.0
base_model: facebook/dinov2-small
tags: [image-similarity, perceptual-metric, evaluation]
---

"""


def judge_files() -> dict[str, bytes]:
    """Its card, and the parameters of every released version."""
    home = resources.files("irg_bench.judges.official")
    files = {f"{name}.json": (home / f"{name}.json").read_bytes() for name in RELEASES}
    return {"README.md": _METADATA + card_path("judge.md").read_bytes(), **files}
