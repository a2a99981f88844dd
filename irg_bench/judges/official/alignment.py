"""Where each point of the target lies in a rendering.

First a bounded shift and scale along each axis, which forgives margins and leaves a shape in the
wrong corner where it is. Then a small, smooth displacement, which forgives an unsteady hand.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from irg_bench.judges.official.filters import Maps, blur, halve, resample, slopes, warp
from irg_bench.judges.official.maps import SIZE

_SIDE = SIZE // 2
_CENTRE = (_SIDE - 1) / 2
_SCALES = np.exp(np.linspace(-0.42, 0.42, 43))
_SHIFTS = np.linspace(-7, 7, 29)
#: In guide pixels, each a 64th of the side.
_MOST_FLOW = 1.5


@dataclass(frozen=True)
class Axis:
    scale: float = 1.0
    #: Of the centre, in guide pixels.
    shift: float = 0.0

    @classmethod
    def through(cls, ours: Sequence[float], theirs: Sequence[float]) -> Self:
        """The axis that takes two places in the target to two in the rendering, all as shares."""
        scale = (theirs[1] - theirs[0]) / (ours[1] - ours[0])
        return cls(scale, (theirs[0] - 0.5 - (ours[0] - 0.5) * scale) * _SIDE)

    def place(self, positions: Maps) -> Maps:
        return _CENTRE + (positions - _CENTRE) * self.scale + self.shift

    def share(self, share: float, back: bool) -> float:
        """The same for a share of the side. `back` goes from the rendering to the target."""
        if back:
            return 0.5 + (share - 0.5 - self.shift / _SIDE) / self.scale
        return 0.5 + (share - 0.5) * self.scale + self.shift / _SIDE


@dataclass(frozen=True)
class Alignment:
    down: Axis
    across: Axis
    #: Down and across, in guide pixels, on a 16 × 16 grid over the target.
    flow: Maps

    def positions(self, at: Maps, zoom: int) -> tuple[Maps, Maps]:
        """The rendering's rows and columns for the target's grid `at` × `at`.

        Both are in pixels `zoom` times as fine as the guide's.
        """
        at = (at + 0.5) / zoom - 0.5
        coarse = (at + 0.5) / 4 - 0.5
        flow = resample(resample(self.flow, coarse, -1), coarse, -2)
        rows, columns = self.down.place(at[:, None] + flow[0]), self.across.place(at + flow[1])
        return (rows + 0.5) * zoom - 0.5, (columns + 0.5) * zoom - 0.5


def align(target: Maps, rendering: Maps, known: tuple[Axis | None, Axis | None]) -> Alignment:
    """From the two drawings' guides. `known` fixes the axis down, the one across, or both."""
    turned = target.swapaxes(1, 2), rendering.swapaxes(1, 2)
    down = known[0] or Axis()
    # Each axis is searched whole, with the other pooled into bands that narrow as it settles.
    for band in (16, 2):
        across = known[1] or _best_axis(target, rendering, down, band)
        down = known[0] or _best_axis(*turned, across, max(band // 4, 2))
    alignment = Alignment(down, across, np.zeros((2, 16, 16), np.float32))
    for _ in range(2):
        alignment = _refine(target, rendering, alignment)
    return alignment


@functools.cache
def _candidates() -> tuple[NDArray[np.intp], Maps, Maps]:
    """For each scale and shift: its path through a table of column pairs, and its handicap."""
    columns = np.arange(_SIDE)
    scales, shifts = (grid.reshape(-1, 1) for grid in np.meshgrid(_SCALES, _SHIFTS, indexing="ij"))
    # The table is sampled at quarter pixels, with one empty entry for "outside".
    places = np.rint(4 * (_CENTRE + (columns - _CENTRE) * scales + shifts)).astype(np.intp)
    places[(places < 0) | (places > 4 * (_SIDE - 1))] = 4 * _SIDE - 1
    handicap = 1 - 0.25 * np.log(scales) ** 2 - 0.0008 * shifts**2
    return places + columns * 4 * _SIDE, scales[:, 0], handicap[:, 0]


def _best_axis(target: Maps, rendering: Maps, other: Axis, band: int) -> Axis:
    """The scale and shift of the last axis that correlate best, given those of the other."""
    rendering = resample(rendering, other.place(np.arange(_SIDE, dtype=np.float32)), -2)
    ours, theirs = (
        maps.reshape(-1, band, _SIDE).sum(axis=1).T.copy() for maps in (target, rendering)
    )
    if not ours.any() or not theirs.any():
        return Axis()
    quarters = np.arange(4 * _SIDE, dtype=np.float32) / 4
    table = resample(np.einsum("ik,jk->ij", ours, theirs), quarters, -1)
    table[:, -1] = 0
    paths, scales, handicap = _candidates()
    # A stretched rendering has more columns, and so more to correlate.
    merit = table.take(paths).sum(axis=1) * np.sqrt(scales) * handicap
    scale, shift = divmod(int(merit.argmax()), len(_SHIFTS))
    return Axis(float(_SCALES[scale]), float(_SHIFTS[shift])) if merit.max() > 0 else Axis()


def _refine(target: Maps, rendering: Maps, alignment: Alignment) -> Alignment:
    """One damped Lucas-Kanade step."""
    moved = warp(rendering, *alignment.positions(np.arange(_SIDE, dtype=np.float32), 1))
    down, across = slopes((moved + target) / 2)
    error = target - moved
    pairs = ((down, down), (across, across), (down, across), (down, error), (across, error))
    sums = np.stack([np.einsum("cij,cij->ij", *pair) for pair in pairs])
    yy, xx, xy, ey, ex = blur(halve(sums, 2), 1.0)
    damping = 0.15 * float((yy + xx).mean()) + 1e-5
    yy, xx = yy + damping, xx + damping
    step = np.stack([xx * ey - xy * ex, yy * ex - xy * ey]) / (xx * yy - xy**2)
    flow = np.clip(alignment.flow + step, -_MOST_FLOW, _MOST_FLOW)
    return Alignment(alignment.down, alignment.across, flow)
