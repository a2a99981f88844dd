"""The shapes and objects that can be drawn, each from its outline in `things.txt`."""

import re
from dataclasses import dataclass
from importlib.resources import files

from irg_bench.games.reconstruction.sketch.colours import Colour, distance, mix, named
from irg_bench.games.reconstruction.sketch.pen import Pen, Point, arc, box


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
    label: str = ""


def _read_kinds() -> dict[str, Kind]:
    kinds = {}
    for line in files(__package__).joinpath("things.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            names, colour, sizes, parts = line.split(" | ")
            width, height, y = (int(size) / 100 for size in sizes.split())
            kind = Kind(tuple(names.split()), named(colour), width, height, y, (*parts.split(";"),))
            kinds |= dict.fromkeys(kind.names, kind)
    return kinds


KINDS = _read_kinds()


def paint_thing(pen: Pen, thing: Thing, background: Colour) -> None:
    def points(numbers: list[float]) -> list[Point]:
        return [
            (thing.x + (x / 100 - 0.5) * thing.width, thing.y + (y / 100 - 0.5) * thing.height)
            for x, y in zip(numbers[::2], numbers[1::2], strict=True)
        ]

    for part in thing.kind.parts:
        form, *own = re.findall("[a-z]+", part)
        colour = named(own[0]) if own else thing.colour
        outline = points([float(number) for number in re.findall(r"\d+", part)])
        (left, top), (right, bottom) = outline[:2]
        if form == "e":
            middle = (left + right) / 2, (top + bottom) / 2
            outline = arc(middle, (right - left) / 2, (bottom - top) / 2)
        elif form == "r":
            outline = box(left, top, right, bottom)
        if form == "l":
            pen.line(outline, colour, 0.006)
        elif thing.hollow:
            pen.shape(outline, None, colour)
        else:
            unseen = distance(colour, background) < 40
            pen.shape(outline, colour, mix(colour, (0, 0, 0), 0.3) if unseen else None)
