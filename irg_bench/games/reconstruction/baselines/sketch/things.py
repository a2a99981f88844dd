"""The shapes and objects that can be drawn, each from its outline in `things.txt`."""

import re
from dataclasses import dataclass
from importlib.resources import files

from irg_bench.games.reconstruction.baselines.sketch.colours import Colour, distance, mix, named
from irg_bench.games.reconstruction.baselines.sketch.pen import Pen, Point, arc, box


@dataclass(frozen=True)
class Kind:
    names: tuple[str, ...]
    colour: Colour
    width: float
    height: float
    y: float
    parts: tuple[str, ...]


@dataclass(eq=False)
class Thing:
    """One object in the picture. Corrections change it in place."""

    kind: Kind
    name: str
    colour: Colour
    x: float
    y: float
    width: float
    height: float
    turn: int
    #: Whether the text gave its colour and its place, or they are guesses.
    coloured: bool = False
    placed: bool = False
    hollow: bool = False
    mirrored: bool = False
    label: str = ""


def _read_kinds() -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    for line in files(__package__).joinpath("things.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            names, colour, sizes, parts = line.split(" | ")
            width, height, y = (int(size) / 100 for size in sizes.split())
            kind = Kind(tuple(names.split()), named(colour), width, height, y, (*parts.split(";"),))
            kinds |= dict.fromkeys(kind.names, kind)
    return kinds


KINDS = _read_kinds()


def paint_thing(pen: Pen, thing: Thing, background: Colour) -> None:
    parts = [_outline(thing, part) for part in thing.kind.parts]
    if distance(thing.colour, background) < 40:  # a white cloud on white would vanish
        for outline, closed, _ in parts:
            pen.line(outline + outline[:closed], mix(thing.colour, (0, 0, 0), 0.3), 0.008)
    for outline, closed, colour in parts:
        if closed and not thing.hollow:
            pen.shape(outline, colour)
        else:
            pen.line(outline + outline[:closed], colour, 0.006)


def _outline(thing: Thing, part: str) -> tuple[list[Point], bool, Colour]:
    form, *own = re.findall("[a-z]+", part)
    numbers = [int(number) / 100 - 0.5 for number in re.findall(r"\d+", part)]
    width = -thing.width if thing.mirrored else thing.width
    points = [
        (thing.x + x * width, thing.y + y * thing.height)
        for x, y in zip(numbers[::2], numbers[1::2], strict=True)
    ]
    (left, top), (right, bottom) = points[:2]
    if form == "e":
        middle = (left + right) / 2, (top + bottom) / 2
        points = arc(middle, (right - left) / 2, (bottom - top) / 2)
    elif form == "r":
        points = box(left, top, right, bottom)
    return points, form != "l", named(own[0]) if own else thing.colour
