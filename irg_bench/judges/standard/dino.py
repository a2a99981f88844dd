"""The `dino` judge: the cosine between DINOv2-small's class tokens for the two whole images."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.judges.judge import Judge, Verdict
from irg_bench.judges.recent import recent
from irg_bench.judges.standard.scale import to_score
from irg_bench.players.specs import Spec

#: The cosine of unrelated images.
_UNRELATED = 0.45


def _direction(image: Image) -> NDArray[np.float64]:
    from irg_bench.judges.backbone import embed

    token: NDArray[np.float64] = embed(image).output[0].double().numpy()
    return token / float(np.linalg.norm(token))


_directions = recent(_direction, 1000)


class DinoJudge:
    name = "dino"
    version = "2"
    note = ""

    def score(self, target: Image, renderings: Sequence[Image]) -> list[Verdict]:
        cosines = [float(_directions(target) @ _directions(image)) for image in renderings]
        return [Verdict(to_score(1 - c, 1 - _UNRELATED), raw=f"{c:.6f}") for c in cosines]


def make(spec: Spec) -> Judge:
    if spec.model or spec.options:
        raise InputError("The judge dino takes no model or options. Write just: dino")
    return DinoJudge()
