"""What one drawing has and the other lacks, once they are aligned.

Arrays here start with an axis of two: the target, then the rendering. So `[::-1]` is "the other".
"""

import math
from dataclasses import dataclass

import numpy as np

from irg_bench.judges.official.alignment import Alignment
from irg_bench.judges.official.filters import (
    Maps,
    dilate,
    erode,
    halve,
    halve_keeping_peaks,
    length,
    ramp,
    soften,
    warp,
)
from irg_bench.judges.official.maps import (
    EDGES,
    FILL,
    GUIDE_EDGES,
    GUIDE_INK,
    HUES,
    SIZE,
    SPOTS,
    STRAIGHT,
    STROKES,
    Drawing,
)

#: Room around the target, so that what a rendering adds outside its frame is seen.
_PAD = 8
_CANVAS = np.arange(-_PAD, SIZE + _PAD, dtype=np.float32)
#: How far a counterpart may lie, in map pixels: 8 px of 512.
_NEAR = 2
#: A shift of this share of the side, and this much log-scale, is only a margin.
_FREE_SHIFT, _FREE_SCALE = 0.05, 0.18
_WHITE = np.array([0.8, 0, 0], np.float32)[:, None, None]


@dataclass(frozen=True)
class _Errors:
    """On a 36 × 36 grid: what each image has of one kind, and how much of that the other lacks."""

    has: Maps
    lacking: Maps

    @property
    def share(self) -> float:
        """1 if either image has nothing of what the other has."""
        shares = self.lacking.sum(axis=(1, 2)) / (self.has.sum(axis=(1, 2)) + 2)
        return 1 - float(np.prod(1 - np.minimum(shares, 1)))

    @property
    def peak(self) -> float:
        """Led by the worst place, and still rising with each further one."""
        return _soft_maximum(self.lacking.sum(axis=0))

    @property
    def swap(self) -> float:
        """High only if each image has something of its own, which a bolder pen does not cause."""
        return min(map(_soft_maximum, self.lacking))


@dataclass(frozen=True)
class Overlay:
    target: Drawing
    rendering: Drawing
    alignment: Alignment
    #: Both drawings' maps on the target's canvas.
    pair: Maps
    #: Where both have something to say.
    shared: Maps

    def to_rendering(self, point: complex) -> complex:
        """From a pixel of the target to one of the rendering."""
        return self.rendering.to_image(self._move(self.target.from_image(point), False))

    def to_target(self, point: complex) -> complex:
        return self.target.to_image(self._move(self.rendering.from_image(point), True))

    def _move(self, place: complex, back: bool) -> complex:
        across, down = self.alignment.across, self.alignment.down
        return complex(across.share(place.real, back), down.share(place.imag, back))


def compare(both: Overlay) -> dict[str, float]:
    pair, shared = both.pair, both.shared
    edges, straight = pair[:, EDGES], pair[:, STRAIGHT]
    # Only an edge's main direction must be matched, so a few degrees' difference is forgiven.
    main = ramp(edges / (edges.max(axis=1, keepdims=True) + 1e-6), 0.9, 1)
    has, lacking = _unmatched(edges, dilate(edges, _NEAR), (0.013, 0.05), (0.4, 0.15), main)
    lines = _errors(has * straight, lacking * straight)
    marks = _errors(has * (1 - straight), lacking * (1 - straight))

    hues: Maps = pair[:, HUES] * shared
    strokes, spots = pair[:, STROKES] * shared, pair[:, SPOTS]
    has, lacking = _unmatched(strokes, dilate(strokes, _NEAR), (0.2, 0.6), (0.6, 0.3))
    stroke_errors = _errors(has * straight, lacking * straight)
    hue_errors = _errors(*_unmatched(hues, dilate(hues, _NEAR), (0.03, 0.15), (0.4, 0.12)))
    spot_errors = _errors(*_unmatched(spots, dilate(spots, _NEAR), (0.25, 0.55), (0.7, 0.4)))
    fill = _fill_errors(pair[:, FILL], shared)

    # At a quarter of the size, things that are roughly in place still find their counterparts.
    edges, hues, long = (
        halve_keeping_peaks(maps, 2)
        for maps in (edges, pair[:, HUES], edges * main * straight[:, None])
    )
    far_lines = _Errors(*_unmatched(long, dilate(edges, 2), (0.015, 0.05), (0.4, 0.15)))
    far_edges = _Errors(*_unmatched(edges, dilate(edges, 1), (0.012, 0.05), (0.45, 0.15)))
    far_hues = _Errors(*_unmatched(hues, dilate(hues, 3), (0.03, 0.15), (0.4, 0.12)))
    return {
        "lines_share": lines.share,
        "lines_peak": lines.peak,
        "lines_swap": lines.swap,
        "marks_share": marks.share,
        "marks_peak": marks.peak,
        "hues_peak": hue_errors.peak,
        "hues_swap": hue_errors.swap,
        "strokes_peak": stroke_errors.peak,
        "fill_share": fill.share,
        "fill_peak": fill.peak,
        "fill_swap": fill.swap,
        "spots_swap": spot_errors.swap,
        "far_lines_peak": far_lines.peak,
        "far_lines_swap": far_lines.swap,
        "far_edges_share": far_edges.share,
        "far_hues_share": far_hues.share,
    } | _layout(both.target.guide, both.rendering.guide, both.alignment)


def overlay(target: Drawing, rendering: Drawing, alignment: Alignment) -> Overlay:
    rows, columns = alignment.positions(_CANVAS, 2)
    padded = np.pad(target.maps, ((0, 0), (_PAD, _PAD), (_PAD, _PAD)), mode="edge")
    pair = np.stack([padded, warp(rendering.maps, rows, columns)])
    depth = np.stack([_depth(_CANVAS[:, None], _CANVAS), _depth(rows, columns)])
    # A margin round a full picture is an edge where the other image ends, and no mistake.
    seen = ramp(depth, -1, 0) * ramp(np.abs(depth), 2, 3).min(axis=0)
    pair[:, EDGES] *= seen[:, None]
    pair[:, SPOTS] *= seen[:, None]
    return Overlay(target, rendering, alignment, pair, ramp(depth.min(axis=0), 1, 2))


def _depth(rows: Maps, columns: Maps) -> Maps:
    """How far inside an image's frame each position is."""
    centre = (SIZE - 1) / 2
    depth: Maps = centre - np.maximum(np.abs(rows - centre), np.abs(columns - centre))
    return depth


def _unmatched(
    own: Maps,
    nearby: Maps,
    present: tuple[float, float],
    enough: tuple[float, float],
    weight: Maps | float = 1,
) -> tuple[Maps, Maps]:
    """Where a thing is clearly in one image, and where it is then not even faintly in the other.

    `present` is the range of strengths over which it comes to count. The other image matches it
    with the first share of `enough` of its strength, and fails with the second. Strength is capped,
    so a thin or blurred line matches a bold one.
    """
    has = ramp(own, *present) * weight
    lacking = has * ramp(nearby[::-1] / (np.minimum(own, 1.2 * present[1]) + 1e-6), *enough)
    return has.max(axis=1), lacking.max(axis=1)


def _fill_errors(fill: Maps, shared: Maps) -> _Errors:
    """Colours outside the range that the other image has nearby. A blurred border stays inside."""
    beyond = np.maximum(fill - dilate(fill, _NEAR)[::-1], erode(fill, _NEAR)[::-1] - fill)
    beyond = length(np.maximum(beyond, 0).swapaxes(0, 1)) * shared
    coloured = ramp(length((fill - _WHITE).swapaxes(0, 1)), 0.03, 0.15)
    return _errors(coloured, ramp(beyond, 0.08, 0.25))


def _errors(has: Maps, lacking: Maps) -> _Errors:
    return _Errors(halve(has, 2), halve(lacking, 2))


def _soft_maximum(errors: Maps) -> float:
    return float((soften(errors) ** 4).sum() ** 0.25)


def likeness(target: Maps, rendering: Maps, alignment: Alignment) -> float:
    """The cosine between two guides' edges, once aligned."""
    at = np.arange(target.shape[-1], dtype=np.float32)
    ours = target[GUIDE_EDGES]
    theirs = warp(rendering[GUIDE_EDGES], *alignment.positions(at, 1))
    sizes = math.sqrt(float((ours**2).sum()) * float((theirs**2).sum()))
    return (float((ours * theirs).sum()) + 1e-6) / (sizes + 1e-6)


def _layout(target: Maps, rendering: Maps, alignment: Alignment) -> dict[str, float]:
    """Where the ink lies, how much aligning it took, and how well that went."""
    side = target.shape[-1]
    at = np.arange(side, dtype=np.float32)
    ink = np.stack([guide[GUIDE_INK].sum(axis=0) for guide in (target, rendering)]) + 1e-4
    ink /= ink.sum(axis=(1, 2), keepdims=True)
    rows, columns = np.indices((side, side)).reshape(2, -1)
    # The earth mover's distance, seen from four directions.
    carried = [
        np.abs(np.bincount(along, (ink[0] - ink[1]).ravel()).cumsum()).mean()
        for along in (rows, columns, rows + columns, rows - columns + side - 1)
    ]

    down, across = alignment.down, alignment.across
    middle = np.array([(ink[0].sum(axis=axis) * at).sum() for axis in (1, 0)])
    shift = math.dist(middle, (down.place(middle)[0], across.place(middle)[1])) / side
    return {
        "outline": max(0.0, 1 - likeness(target, rendering, alignment)),
        "balance": float(np.mean(carried)),
        "moved": max(0.0, shift - _FREE_SHIFT),
        "resized": max(0.0, abs(math.log(down.scale * across.scale)) / 2 - _FREE_SCALE),
    }
