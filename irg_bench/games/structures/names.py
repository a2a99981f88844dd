"""The many spellings of a shape and a colour."""

import re

from irg_bench.games.structures.board import COLOURS, HORIZONTAL, VERTICAL

_SHAPES = {"washer": "washer", "nut": "nut", "screw": "screw", "bridge": "bridge"}
_DIRECTIONS = {
    **dict.fromkeys(("h", "horiz", "horizontal", "horizontally"), HORIZONTAL),
    **dict.fromkeys(("v", "vert", "vertical", "vertically"), VERTICAL),
}
_JOINED = re.compile(r"(?<=.)(bridge|washer|nut|screw)|(bridge)(?=.)")


def words(text: str) -> list[str]:
    """`bridge-h`, `HorizontalBridge` and `Shape.NUT` all fall apart into plain words."""
    return re.findall(r"[^\W\d_]+", _JOINED.sub(r" \g<0> ", text.lower()))


def shapes_in(said: list[str]) -> set[str]:
    """A bridge of no stated direction is `bridge`."""
    shapes = {_SHAPES[word] for word in said if word in _SHAPES}
    directions = {_DIRECTIONS[word] for word in said if word in _DIRECTIONS}
    return shapes - {"bridge"} | directions if "bridge" in shapes and directions else shapes


def colours_in(said: list[str]) -> set[str]:
    return {word for word in said if word in COLOURS}
