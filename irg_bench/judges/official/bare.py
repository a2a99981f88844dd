"""A figure without what its drawing program adds: text, grid, pale panel, frame and ticks.

What is left can be compared between programs. The text is compared by reading it.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageDraw

from irg_bench.judges.official import structure
from irg_bench.judges.official.alignment import Alignment, Axis, align
from irg_bench.judges.official.filters import Maps, dilate, erode, ramp
from irg_bench.judges.official.maps import EDGES, Drawing, describe
from irg_bench.judges.official.text.reading import Line
from irg_bench.judges.official.text.ticks import Scale

#: A rule runs across at least this share of the page.
_LONG = 0.4
#: A rule that starts and stops more often than this is dashed, and so part of the content.
_BREAKS = 44
#: How far ticks reach from an axis, in pixels of 256.
_TICKS = 4


def strip(drawing: Drawing, lines: Iterable[Line]) -> Drawing:
    rgb = drawing.rgb.copy()
    for line in lines:
        if line.legibility > 0.3 or (len(line.key) > 1 and line.sureness > 0.5):
            _erase(rgb, np.array([drawing.from_image(c) for c in line.box.corners()]) * len(rgb[0]))
    grey = ramp(np.ptp(rgb, axis=0), 0.14, 0.08)
    closed = erode(dilate(rgb, 2), 2)
    ink = (closed - rgb).mean(axis=0)
    ruled = _rules(ink * grey)[:, None] | _rules((ink * grey).T)
    rgb += (closed - rgb) * ruled * ramp(np.ptp(closed - rgb, axis=0), 0.2, 0.1)
    pale = ramp(np.ptp(rgb, axis=0), 0.06, 0.04) * ramp(rgb.mean(axis=0), 0.8, 0.86)
    return describe(rgb + (1 - rgb) * pale, drawing.paper, drawing.frame)


def text_alone(whole: Drawing, stripped: Drawing) -> float:
    """1 for a page of text, a table or a formula, and 0 for a figure with something drawn."""
    left = stripped.maps[EDGES].sum() / (whole.maps[EDGES].sum() + 1e-6)
    return float(ramp(left, 0.2, 0.05))


def overlay(
    pair: tuple[Drawing, Drawing], scales: Sequence[Sequence[Scale]], whole: Alignment
) -> structure.Overlay:
    """Two stripped drawings, aligned as the whole ones are or by their numbered axes, if better."""
    guides = pair[0].guide, pair[1].guide
    down, across = (_by_numbers(pair, scales, direction) for direction in (1j, 1))
    options = [whole, align(*guides, (down, across))] if down or across else [whole]
    return structure.overlay(*pair, max(options, key=lambda way: structure.likeness(*guides, way)))


def _by_numbers(
    pair: tuple[Drawing, Drawing], scales: Sequence[Sequence[Scale]], direction: complex
) -> Axis | None:
    """The axis that puts each value of the target's scale on the same value of the rendering's."""
    along = [[scale for scale in found if scale.direction == direction] for found in scales]
    if not all(along):
        return None
    longest = [max(found, key=lambda scale: len(scale.ticks)) for found in along]
    if not longest[0].compares_with(longest[1]):
        return None
    ours, theirs = (
        [(drawing.from_image(scale.place(value)) / direction).real for value in (0, 1)]
        for drawing, scale in zip(pair, longest, strict=True)
    )
    axis = Axis.through(ours, theirs) if ours[0] != ours[1] else None
    return axis if axis and 0.4 < axis.scale < 2.5 and abs(axis.shift) < 24 else None


def _erase(rgb: Maps, corners: np.typing.NDArray[np.complex128]) -> None:
    """Fills the thin strokes within a quadrilateral with the colour round them."""
    points = np.column_stack([corners.real, corners.imag])
    first, last = np.clip([points.min(axis=0) - 3, points.max(axis=0) + 4], 0, len(rgb[0])).astype(
        int
    )
    patch = rgb[:, first[1] : last[1], first[0] : last[0]]
    if min(patch.shape[1:]) < 8:
        return
    mask = Image.new("1", tuple(last - first))
    ImageDraw.Draw(mask).polygon((points - first).ravel().tolist(), fill=1, outline=1)
    inside = np.asarray(mask)
    light = patch.mean(axis=0)[inside]
    sign = -1 if light.size and light.mean() > np.median(light) else 1
    patch[:, inside] = sign * erode(dilate(sign * patch, 3), 3)[:, inside]


def _rules(ink: Maps) -> np.typing.NDArray[np.bool_]:
    """The rows that hold a faint rule, or the first or last solid rule with its ticks."""
    rows = np.flatnonzero((ink > 0.04).mean(axis=1) > _LONG)
    ruled = np.zeros(len(ink), bool)
    for row in rows:
        is_dashed = np.count_nonzero(np.diff(ink[row] > 0.5 * np.quantile(ink[row], 0.9))) > _BREAKS
        if row in (rows[0], rows[-1]) and not is_dashed:
            ruled[max(row - _TICKS, 0) : row + _TICKS + 1] = True
        elif np.quantile(ink[row], 0.8) < 0.22:
            ruled[max(row - 1, 0) : row + 2] = True
    return ruled
