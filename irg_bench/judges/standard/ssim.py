"""The `ssim` judge: structural similarity (Wang et al. 2004), averaged over the colour channels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

from irg_bench.errors import InputError
from irg_bench.judges.judge import Judge, Verdict
from irg_bench.judges.standard.scale import blank_canvases, to_score
from irg_bench.players.specs import Spec

_SIDE = 256
_RADIUS = 5
_C1, _C2 = 0.01**2, 0.03**2
#: Stands in for a blank canvas's distance when the target is itself all but blank.
_LEAST_UNRELATED = 0.01


class SsimJudge:
    name = "ssim"
    version = "1"
    note = ""

    def score(self, target: Image.Image, renderings: Sequence[Image.Image]) -> list[Verdict]:
        wanted = _pixels(target)
        blank = min(1 - _ssim(wanted, _pixels(canvas)) for canvas in blank_canvases(target))
        values = [_ssim(wanted, _pixels(rendering)) for rendering in renderings]
        unrelated = max(blank, _LEAST_UNRELATED)
        return [Verdict(to_score(1 - value, unrelated), raw=f"{value:.6f}") for value in values]


def _pixels(image: Image.Image) -> NDArray[np.float64]:
    return np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC), np.float64) / 255


def _ssim(a: NDArray[np.float64], b: NDArray[np.float64]) -> float:
    moments = gaussian_filter([a, b, a * b, a * a + b * b], 1.5, radius=_RADIUS, axes=(1, 2))
    mean_a, mean_b, product, squares = moments[:, _RADIUS:-_RADIUS, _RADIUS:-_RADIUS]
    both, each = mean_a * mean_b, mean_a**2 + mean_b**2
    brightness = (2 * both + _C1) / (each + _C1)
    structure = (2 * (product - both) + _C2) / (squares - each + _C2)
    return float(np.mean(brightness * structure))


def make(spec: Spec) -> Judge:
    if spec.model or spec.options:
        raise InputError("The judge ssim takes no model or options. Write just: ssim")
    return SsimJudge()
