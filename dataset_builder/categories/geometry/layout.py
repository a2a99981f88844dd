"""Where a figure's marks lie, and the search for clear places for its labels."""

import cmath
import math
from collections.abc import Iterator

import numpy as np

from dataset_builder.categories.geometry.sketch import outline
from dataset_builder.category import Spec
from dataset_builder.drawing import plane
from dataset_builder.drawing.pen import text_size
from dataset_builder.drawing.plane import Points

#: Pixels between a label and any ink; enough for a restyled, larger font too.
_GAP = 4.5


def positions(spec: Spec) -> dict[str, complex]:
    return {point["id"]: complex(*point["at"]) for point in spec["points"]}


def located(spec: Spec, part: Spec) -> list[complex]:
    """The positions of the points that a line, fill, mark, angle or length names."""
    at = positions(spec)
    return [at[name] for name in part["points"]]


def angle_arc(a: complex, vertex: complex, b: complex) -> Points:
    sweep = plane.turn(a, vertex, b)
    radius = min(max(24, 46 - abs(sweep) / 5), 0.4 * min(abs(a - vertex), abs(b - vertex)))
    return plane.arc(vertex, radius, math.degrees(cmath.phase(a - vertex)), sweep)


def mark_strokes(spec: Spec, mark: Spec) -> list[list[complex]]:
    if mark["meaning"] == "right angle":
        a, vertex, b = located(spec, mark)
        u, v = 15 * plane.unit(a - vertex), 15 * plane.unit(b - vertex)
        return [[vertex + u, vertex + u + v, vertex + v]]
    a, b = located(spec, mark)
    along = plane.unit(b - a)
    shape, spacing = ((-7j, 7j), 6) if mark["meaning"] == "equal" else ((-5 - 6j, 4, -5 + 6j), 9)
    shifts = [(i - (mark["count"] - 1) / 2) * spacing for i in range(mark["count"])]
    return [[(a + b) / 2 + (shift + z) * along for z in shape] for shift in shifts]


def labels(spec: Spec) -> Iterator[tuple[Spec, complex, float]]:
    """Each labelled part, the point that its "offset" is measured from, and its font size."""
    size = spec["font_size"]
    for angle in spec["angles"]:
        yield angle, located(spec, angle)[1], size * 0.85
    for point in spec["points"]:
        if point["text"]:
            yield point, complex(*point["at"]), size
    for length in spec["lengths"]:
        yield length, sum(located(spec, length)) / 2, size * 0.85


def place_labels(spec: Spec) -> bool:
    """Give an offset to every label that has none or is in the way. False if one has no room."""
    taken = _ink(spec)
    waiting = []
    for part, anchor, font_size in labels(spec):
        size = text_size(part["text"], spec["font"], font_size)
        centre = anchor + complex(*part.get("offset", (0, 0)))
        if plane.clearance(centre, size, taken) >= _GAP - 0.1:
            taken = np.append(taken, plane.block(centre, size + 4 + 4j))
        else:
            waiting.append((part, anchor, size))
    for part, anchor, size in waiting:
        nearby = taken[np.abs(taken - anchor) < 160]
        offset = _clear_offset(spec, part, anchor, size, nearby)
        if offset is None:
            return False
        part["offset"] = plane.stored(offset)
        taken = np.append(taken, plane.block(anchor + offset, size + 4 + 4j))
    return True


def _ink(spec: Spec) -> Points:
    at = positions(spec)
    return np.concatenate(
        [
            *(plane.trace(located(spec, line)) for line in spec["lines"]),
            *(outline(circle, at) for circle in spec["circles"]),
            *(angle_arc(*located(spec, angle)) for angle in spec["angles"]),
            *(plane.trace(path) for mark in spec["marks"] for path in mark_strokes(spec, mark)),
            *(plane.arc(at[point["id"]], 3) for point in spec["points"] if point["text"]),
        ]
    )


def _clear_offset(
    spec: Spec, part: Spec, anchor: complex, size: complex, taken: Points
) -> complex | None:
    """The roomiest offset in the nearest ring of candidates that has a clear one."""
    outwards = anchor - plane.CENTRE
    for ring in _candidates(spec, part, size):
        gaps = {offset: plane.clearance(anchor + offset, size, taken) for offset in ring}
        if clear := [offset for offset in ring if gaps[offset] >= _GAP]:
            # Among places with room enough, the outside of the figure reads best.
            return max(clear, key=lambda z: gaps[z] + (outwards / plane.unit(z)).real / 60)
    return None


def _candidates(spec: Spec, part: Spec, size: complex) -> list[list[complex]]:
    if "at" in part:
        ways = [plane.heading(degrees) for degrees in range(0, 360, 10)]
        return [[way * (plane.reach(size, way) + gap) for way in ways] for gap in (8, 12, 17)]
    ends = located(spec, part)
    if len(ends) == 2:
        normal = plane.unit(ends[1] - ends[0]) * 1j
        out = plane.reach(size, normal)
        return [[side * normal * (out + gap) for side in (1, -1)] for gap in (8, 14)]
    a, vertex, b = ends
    middle = plane.unit(a - vertex) * plane.heading(plane.turn(a, vertex, b) / 2)
    start = abs(angle_arc(a, vertex, b)[0] - vertex) + plane.reach(size, middle)
    sway = abs(plane.turn(a, vertex, b)) / 6
    ways = [middle * plane.heading(degrees) for degrees in (0, -sway, sway)]
    return [[way * (start + gap)] for gap in range(5, 36, 3) for way in ways]
