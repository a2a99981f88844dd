"""Plane geometry for the drawn categories. A point is a complex number, x + yj."""

import cmath
import itertools
import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from dataset_builder.category import SIZE

Points: TypeAlias = np.typing.NDArray[np.complex128]
CENTRE = complex(SIZE / 2, SIZE / 2)
_PLACES = (
    ("at the top left", "at the top", "at the top right"),
    ("on the left", "in the centre", "on the right"),
    ("at the bottom left", "at the bottom", "at the bottom right"),
)


def stored(point: complex) -> list[float]:
    """A point as a specification holds it."""
    return [round(float(point.real), 2), round(float(point.imag), 2)]


def heading(degrees: float) -> complex:
    return cmath.rect(1, math.radians(degrees))


def unit(vector: complex) -> complex:
    return vector / abs(vector)


def turn(first: complex, vertex: complex, second: complex) -> float:
    """The signed angle in degrees, at most 180 either way, between two arms."""
    return math.degrees(cmath.phase((second - vertex) / (first - vertex)))


def foot(point: complex, a: complex, b: complex) -> complex:
    """Where the perpendicular from `point` meets the line ab."""
    return a + (b - a) * ((point - a) / (b - a)).real


def meet(a: complex, b: complex, c: complex, d: complex) -> complex:
    """Where the lines ab and cd cross."""
    return a + (b - a) * ((c - a) / (d - c)).imag / ((b - a) / (d - c)).imag


def fraction_along(point: complex, a: complex, b: complex) -> float | None:
    """How far from a to b the point lies, or None if it is off the segment."""
    along = (point - a) / (b - a)
    on_it = abs(along.imag * abs(b - a)) < 0.5 and -0.001 < along.real < 1.001
    return along.real if on_it else None


def arc(centre: complex, radius: float, start: float = 0, sweep: float = 360) -> Points:
    """Points under two pixels apart on an arc whose angles are in degrees."""
    count = max(12, int(abs(math.radians(sweep)) * radius / 1.5))
    angles = np.radians(np.linspace(start, start + sweep, count))
    return np.asarray(centre + radius * np.exp(1j * angles), complex)


def trace(corners: Sequence[complex] | Points, step: float = 2) -> Points:
    """Points at most `step` apart along a path."""
    pairs = itertools.pairwise(corners)
    return np.concatenate([np.linspace(a, b, int(abs(b - a) / step) + 2) for a, b in pairs])


def corners(centre: complex, size: complex) -> Points:
    """The closed outline of an upright box."""
    half, other = size / 2, size.conjugate() / 2
    return np.array([centre + corner for corner in (-half, other, half, -other, -half)])


def block(centre: complex, size: complex) -> Points:
    """Points that cover an upright box, so that it can stand among obstacles."""
    across = np.linspace(-0.5, 0.5, int(size.real / 5) + 2) * size.real
    down = np.linspace(-0.5, 0.5, int(size.imag / 5) + 2) * size.imag
    return np.asarray(centre + across + 1j * down[:, None], complex).ravel()


def clearance(centre: complex, size: complex, obstacles: Points) -> float:
    """The gap between an upright box and the nearest obstacle; 0 if it is at the picture's edge."""
    away = centre - CENTRE
    if max(abs(away.real) + size.real / 2, abs(away.imag) + size.imag / 2) > SIZE / 2 - 10:
        return 0
    across = np.maximum(np.abs(obstacles.real - centre.real) - size.real / 2, 0)
    down = np.maximum(np.abs(obstacles.imag - centre.imag) - size.imag / 2, 0)
    return math.sqrt((across * across + down * down).min(initial=SIZE * SIZE))


def reach(size: complex, direction: complex) -> float:
    """How far an upright box extends from its centre along a unit direction."""
    return (abs(direction.real) * size.real + abs(direction.imag) * size.imag) / 2


def percent(pixels: float) -> str:
    return f"{round(100 * pixels / SIZE)}%"


def coordinates(point: complex) -> str:
    return f"({percent(point.real)} across, {percent(point.imag)} down)"


def whereabouts(point: complex) -> str:
    """A pixel position in words, such as "at the top left (20% across, 15% down)"."""
    row, column = ((v > 0.36 * SIZE) + (v > 0.64 * SIZE) for v in (point.imag, point.real))
    return f"{_PLACES[row][column]} {coordinates(point)}"
