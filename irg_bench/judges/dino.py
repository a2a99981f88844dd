"""The `dino` judge: the cosine between DINOv2-small's class tokens for the two whole images."""

import math
from collections.abc import Sequence

from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.judges.judge import Judge, Verdict
from irg_bench.players.specs import Spec

#: Unrelated images seldom have a higher cosine; below it the scale flattens towards 0.
_UNRELATED = 0.4
_SOFTNESS = 0.1


class DinoJudge:
    name = "dino"
    version = "1"
    note = ""

    def score(self, target: Image, renderings: Sequence[Image]) -> list[Verdict]:
        from torch import cosine_similarity

        from irg_bench.judges.backbone import embed

        wanted = embed(target).output[0].double()
        cosines = (cosine_similarity(wanted, embed(r).output[0].double(), 0) for r in renderings)
        # Rounding makes an identical image's cosine exactly 1.
        return [Verdict(100 * (_soft(round(float(c), 12)) / _soft(1))) for c in cosines]


def _soft(cosine: float) -> float:
    return math.log1p(math.exp((cosine - _UNRELATED) / _SOFTNESS))


def make(spec: Spec) -> Judge:
    if spec.model or spec.options:
        raise InputError("The judge dino takes no model or options. Write just: dino")
    return DinoJudge()
