"""`blocks`: stacks of coloured cubes in perspective, on an 8 × 8 or 10 × 10 grid."""

import math
import random
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from dataset_builder.categories.frontier import look, placing
from dataset_builder.category import SIZE, Difficulty, Edit, Spec, Style
from dataset_builder.drawing import plane
from dataset_builder.drawing.canvas import canvas, to_image
from dataset_builder.drawing.colours import COLOURS, different_colour
from dataset_builder.drawing.pen import Pen
from dataset_builder.drawing.plane import Points
from dataset_builder.mistakes import first_of_each, shuffled, touching, untouched

#: Rows and columns.
GRIDS = {"easy": (8, 8), "hard": (10, 10)}
_KINDS = {
    "towers": "of very uneven heights",
    "slope": "that rise towards the back",
    "hill": "that are tallest in the middle",
    "valley": "that are tallest at the left and right",
    "ruins": "with many gaps between them",
}
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
#: The brightness of faces across the x, y and z axes.
_SHADES = (0.68, 0.85, 1.0)


class Face(NamedTuple):
    #: Row from the front, column from the left, and level from the ground.
    cube: tuple[int, int, int]
    outline: Points
    shade: float


def sample(rng: random.Random, difficulty: Difficulty, index: int) -> Spec:
    kind, (rows, columns) = list(_KINDS)[index % len(_KINDS)], GRIDS[difficulty]
    background = look.in_turn(look.BACKGROUNDS, difficulty, index)
    colours = look.palette(rng, background, "black")
    stacks = [
        [
            rng.choices(colours, k=_height(rng, kind, x, y, rows))
            for x in np.linspace(-1, 1, columns)
        ]
        for y in np.linspace(-1, 1, rows)
    ]
    camera = {
        "turn": rng.choice((-1, 1)) * rng.randint(27, 45),
        "tilt": rng.randint(26, 42),
        "distance": round(columns * rng.uniform(2.4, 3.6), 1),
        "scale": 1,
        "origin": [0, 0],
    }
    line = {"ink": "black", "line_width": rng.choice((1, 1.5))}
    spec = {"kind": kind, "background": background, **line, "camera": camera, "stacks": stacks}
    # The framing is stored, so that an edit moves no other cube.
    points = np.concatenate([face.outline for face in faces(spec)])
    low, high = (complex(end(points.real), end(points.imag)) for end in (np.min, np.max))
    scale = round((SIZE - 20) / max((high - low).real, (high - low).imag), 2)
    camera.update(scale=scale, origin=plane.stored(plane.CENTRE - scale * (low + high) / 2))
    return spec


def faces(spec: Spec) -> list[Face]:
    """The uncovered faces that are turned to the camera, the furthest first."""
    camera, stacks = spec["camera"], spec["stacks"]
    turn, tilt = math.radians(camera["turn"]), math.radians(camera["tilt"])
    back = np.array([math.sin(turn), -math.cos(turn), math.tan(tilt)]) * math.cos(tilt)
    right = np.array([math.cos(turn), math.sin(turn), 0])
    up = np.cross(back, right)
    eye = np.array([len(stacks[0]) - 1, len(stacks) - 1, 3]) / 2 + back * camera["distance"]
    cubes = {(x, y, z) for y, x, stack in _stacks(spec) for z in range(len(stack))}
    found = []
    for x, y, z in sorted(cubes, key=lambda cube: (-round(math.dist(cube, eye), 6), cube)):
        for axis, gap in enumerate(eye - (x, y, z)):
            normal = np.eye(3, dtype=int)[axis] * (1 if gap > 0 else -1)
            if abs(gap) > 0.5 and tuple(normal + np.array([x, y, z])) not in cubes:
                rays = np.insert(_SQUARE, axis, 0, axis=1) + normal / 2 + (x, y, z) - eye
                flat = (rays @ right - 1j * (rays @ up)) * camera["distance"] / -(rays @ back)
                outline = complex(*camera["origin"]) + camera["scale"] * flat
                found.append(Face((y, x, z), outline, _SHADES[axis]))
    return found


def draw(spec: Spec, style: Style = Style()) -> Image:  # noqa: B008
    with canvas(style, background=COLOURS[spec["background"]]) as figure:
        pen = Pen(figure, style)
        for (row, column, level), outline, shade in faces(spec):
            colour = spec["stacks"][row][column][level]
            pen.polygon(outline, colour, spec["ink"], spec["line_width"], shade)
        return to_image(figure)


def describe(spec: Spec) -> str:
    stacks, camera = spec["stacks"], spec["camera"]
    return " ".join(
        [
            f"Stacks of coloured cubes {_KINDS[spec['kind']]}, on a grid {len(stacks[0])} wide and "
            f"{len(stacks)} deep, fill the picture on {spec['background']}.",
            f"They are seen in perspective from {camera['tilt']}° above and {abs(camera['turn'])}° "
            f"to the {'right' if camera['turn'] > 0 else 'left'} of the front.",
            f"The cubes have {spec['ink']} edges, and their sides are darker than their tops.",
            "Rows are counted from the front. Their stacks follow from left to right, each from "
            "the bottom up, hidden cubes included.",
            *(
                f"Row {number}: {'; '.join(', '.join(stack) or 'empty' for stack in row)}."
                for number, row in enumerate(stacks, 1)
            ),
        ]
    )


def edits(spec: Spec, rng: random.Random) -> list[Edit]:
    drawn = faces(spec)
    areas: Counter[tuple[int, int, int]] = Counter()
    for face, area in zip(drawn, placing.visible_areas([f.outline for f in drawn]), strict=True):
        areas[face.cube] += area
    # Only stacks whose top cube is well in view, so that each mistake can be seen.
    clear = [
        (row, column)
        for row, column, stack in _stacks(spec)
        if areas[row, column, len(stack) - 1] >= 0.7 * spec["camera"]["scale"] ** 2
    ]

    def candidates() -> Iterator[tuple[Spec, list[str], str]]:
        for row, column in shuffled(rng, clear):
            if untouched(spec, name := f"the stack in row {row + 1}, column {column + 1}"):
                new = touching(spec, name)
                yield new, new["stacks"][row][column], name

    makers = (_recolour, _lower, _raise)
    return first_of_each((make(*found, rng) for found in candidates()) for make in makers)


def _height(rng: random.Random, kind: str, x: float, y: float, rows: int) -> int:
    """A stack's height at a place from -1 to 1. Noise keeps any rule from giving it away."""
    if kind == "ruins" and rng.random() < 0.3:
        return 0
    trend = {"slope": (y + 1) / 2, "hill": 1 - math.hypot(x, y) / 1.3, "valley": abs(x)}
    share = 0.55 * trend.get(kind, rng.random()) + 0.5 * rng.random() + 0.1 * y
    return max(1, round(share * (rows - 0.5)))


def _stacks(spec: Spec) -> Iterator[tuple[int, int, list[str]]]:
    for row, stacks in enumerate(spec["stacks"]):
        yield from ((row, column, stack) for column, stack in enumerate(stacks))


def _other_colour(spec: Spec, old: str, rng: random.Random) -> str:
    used = dict.fromkeys(colour for *_, stack in _stacks(spec) for colour in stack)
    return different_colour(rng, old, among=used)


def _recolour(spec: Spec, stack: list[str], name: str, rng: random.Random) -> Edit:
    stack[-1] = _other_colour(spec, stack[-1], rng)
    return Edit("colour", f"made the top of {name} {stack[-1]}", spec)


def _lower(spec: Spec, stack: list[str], name: str, rng: random.Random) -> Edit:
    del stack[-2:]
    return Edit("count", f"lowered {name}", spec)


def _raise(spec: Spec, stack: list[str], name: str, rng: random.Random) -> Edit:
    stack += [_other_colour(spec, stack[-1], rng) for _ in range(2)]
    return Edit("value", f"put two cubes on {name}", spec)
