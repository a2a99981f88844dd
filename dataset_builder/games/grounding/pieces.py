"""Convex pieces in the plane: turning them, and sliding one until it meets others."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

Point: TypeAlias = tuple[float, float]
Piece: TypeAlias = tuple[Point, ...]

_TINY = 1e-9
_HALF = math.sqrt(0.5)


def turned(piece: Piece, eighths: int) -> Piece:
    """Anticlockwise about the origin, with no trigonometry, whose last bits vary by machine."""
    for _ in range(eighths % 8):
        piece = tuple(((x - y) * _HALF, (x + y) * _HALF) for x, y in piece)
    return piece


def moved(piece: Piece, right: float, up: float) -> Piece:
    return tuple((x + right, y + up) for x, y in piece)


def bounds(pieces: Iterable[Piece]) -> tuple[float, float, float, float]:
    """Left, bottom, right and top."""
    xs, ys = zip(*(point for piece in pieces for point in piece), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def middle(pieces: Iterable[Piece]) -> Point:
    left, bottom, right, top = bounds(pieces)
    return (left + right) / 2, (bottom + top) / 2


def centred(piece: Piece, x: float, y: float) -> Piece:
    now = middle([piece])
    return moved(piece, x - now[0], y - now[1])


def slid(
    piece: Piece, way: Point, anchors: Sequence[Piece], others: Sequence[Piece]
) -> Piece | None:
    """Brought from afar along `way` until it touches an anchor. None if it would not first."""
    far = min((_meeting(piece, way, anchor) for anchor in anchors), default=math.inf)
    if far == math.inf or any(_meeting(piece, way, other) < far - _TINY for other in others):
        return None
    return moved(piece, way[0] * far, way[1] * far)


def seams(first: Piece, second: Piece) -> Iterator[tuple[Point, Point]]:
    """The stretches of edge that two pieces share."""
    for (x, y), (to_x, to_y) in _edges(first):
        length = math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
        dx, dy = (to_x - x) / length, (to_y - y) / length
        on_line = [p for p in second if abs((p[0] - x) * dy - (p[1] - y) * dx) < 1e-6]
        if len(on_line) == 2:
            low, high = sorted((px - x) * dx + (py - y) * dy for px, py in on_line)
            low, high = max(low, 0), min(high, length)
            if high - low > 1e-6:
                yield (x + dx * low, y + dy * low), (x + dx * high, y + dy * high)


def _meeting(piece: Piece, way: Point, other: Piece) -> float:
    """How far along `way` the piece starts to overlap `other`, by separating axes."""
    enters, leaves = -math.inf, math.inf
    for (x, y), (to_x, to_y) in (*_edges(piece), *_edges(other)):
        nx, ny = y - to_y, to_x - x
        ours, theirs = ([px * nx + py * ny for px, py in p] for p in (piece, other))
        gaps, speed = (min(theirs) - max(ours), max(theirs) - min(ours)), way[0] * nx + way[1] * ny
        if abs(speed) > _TINY:
            first, last = sorted(gap / speed for gap in gaps)
            enters, leaves = max(enters, first), min(leaves, last)
        elif gaps[0] > -_TINY or gaps[1] < _TINY:
            return math.inf
    return enters if enters < leaves - _TINY else math.inf


def _edges(piece: Piece) -> Iterator[tuple[Point, Point]]:
    return zip(piece, (*piece[1:], piece[0]), strict=True)
