"""The `ssim` judge: structural similarity (Wang et al. 2004), averaged over the colour channels."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from irg_bench.errors import InputError
from irg_bench.judges.judge import Judge, Verdict
from irg_bench.judges.standard.scale import blank_canvases, to_score
from irg_bench.players.specs import Spec

Array: TypeAlias = NDArray[np.float64]

_SIDE = 256
_C1, _C2 = 0.01**2, 0.03**2
#: Stands in for a blank canvas's distance when the target is itself all but blank.
_LEAST_UNRELATED = 0.01
_GAUSSIAN = np.exp(-(np.arange(-5, 6) ** 2) / (2 * 1.5**2))
#: Blurs 16 rows into 6. 41 such bands cover the 246 whole windows, as fast matrix products that
#: are small enough for BLAS to leave on one thread.
_BAND = np.array([np.pad(_GAUSSIAN / _GAUSSIAN.sum(), (row, 5 - row)) for row in range(6)])


class SsimJudge:
    name = "ssim"
    version = "1"
    note = ""
    parallel = True

    def score(self, target: Image.Image, renderings: Sequence[Image.Image]) -> list[Verdict]:
        channels = [_Channel(pixels) for pixels in _pixels(target)]
        blank = max(
            np.mean([c.ssim_with_level(v / 255) for c, v in zip(channels, colour, strict=True)])
            for colour in (np.array(canvas.getpixel((0, 0))) for canvas in blank_canvases(target))
        )
        unrelated = max(1 - float(blank), _LEAST_UNRELATED)
        values = [
            float(np.mean([c.ssim(p) for c, p in zip(channels, _pixels(rendering), strict=True)]))
            for rendering in renderings
        ]
        return [Verdict(to_score(1 - value, unrelated), raw=f"{value:.6f}") for value in values]


class _Channel:
    """One colour channel of the target, with its local mean and variance."""

    def __init__(self, pixels: Array) -> None:
        self._pixels, self._mean = pixels, _blur(pixels)
        self._square = self._mean**2
        self._variance = _blur(pixels**2) - self._square

    def ssim(self, other: Array) -> float:
        mean = _blur(other)
        both, square = self._mean * mean, mean**2
        covariance, variance = _blur(self._pixels * other) - both, _blur(other**2) - square
        above = (2 * both + _C1) * (2 * covariance + _C2)
        below = (self._square + square + _C1) * (self._variance + variance + _C2)
        return float(np.mean(above / below))

    def ssim_with_level(self, level: float) -> float:
        """Return `ssim` against a plain canvas, which has no variance."""
        below = (self._square + (level**2 + _C1)) * (self._variance + _C2)
        return _C2 * float(np.mean((2 * level * self._mean + _C1) / below))


def _pixels(image: Image.Image) -> list[Array]:
    small = image.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
    return [np.asarray(channel) / 255 for channel in small.split()]


def _blur(values: Array) -> Array:
    for _ in range(2):
        bands = sliding_window_view(values, 16, axis=0)[::6].transpose(0, 2, 1)
        values = (_BAND @ bands).reshape(246, -1).T
    return values


def make(spec: Spec) -> Judge:
    if spec.model or spec.options:
        raise InputError("The judge ssim takes no model or options. Write just: ssim")
    return SsimJudge()
