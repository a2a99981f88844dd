"""Turns CSS transforms, with their units, origin and box, into SVG's `transform` attribute."""

import re
from collections.abc import Mapping
from typing import Any

from irg_bench.players.svg.values import Unsupported, number, tokens

#: Left, top, width and height.
Box = tuple[float, float, float, float]

#: In the order in which a browser applies them.
MOVES = ("translate", "rotate", "scale", "transform")
_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


def transform(
    tag: str, given: Mapping[str, str], css: Mapping[str, str], view: Box, units: dict[str, float]
) -> str:
    """`given` are the element's attributes, and `css` what style sheets say of its position."""
    calls = [f"{name}({css[name]})" for name in MOVES[:3] if css.get(name, "none") != "none"]
    steps = tokens(" ".join([*calls, css.get("transform", "").replace("none", "")]))
    attribute = "" if "transform" in css else given.get("transform", "")
    own_box = css.get("transform-box", "view-box") != "view-box"
    box = _bounds(tag, given) if own_box else (0, 0, view[2], view[3])
    moves = " ".join([*(_step(step, box, units) for step in steps), attribute]).strip()
    if not re.search(r"rotate\((?!0\))|scale\((?!1\)|1 1\))|skew|matrix", moves):
        return moves  # the origin makes no difference
    if box is None:
        raise Unsupported
    words = css.get("transform-origin", given.get("transform-origin", "0 0")).lower().split()
    words = [*words, "center", "center"][:2]
    if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
        words.reverse()
    origin = tokens(" ".join(_SIDES.get(word, word) for word in words))
    if len(origin) != 2:
        raise Unsupported
    x, y = (box[axis] + number(origin[axis], units, box[axis + 2]) for axis in (0, 1))
    return f"translate({x} {y}) {moves} translate({-x} {-y})" if x or y else moves


def _step(call: Any, box: Box | None, units: dict[str, float]) -> str:
    if call.type != "function":
        raise Unsupported
    given = [part for part in call.arguments if part.type not in ("whitespace", "literal")]

    def at(place: int, whole: float | None = None, otherwise: float = 0) -> str:
        return f"{number(given[place], units, whole) if place < len(given) else otherwise:g}"

    width, height = box[2:] if box else (None, None)
    match call.lower_name:
        case "translate" | "translatex" | "translate3d":
            return f"translate({at(0, width)} {at(1, height)})"
        case "translatey":
            return f"translate(0 {at(0, height)})"
        case "translatez":
            return ""
        case "scale":
            return f"scale({' '.join(at(place, 1) for place in range(len(given)))})"
        case "scalex":
            return f"scale({at(0, 1)} 1)"
        case "scaley":
            return f"scale(1 {at(0, 1)})"
        case "rotate" | "rotatez" if len(given) == 1:
            return f"rotate({at(0)})"
        case "skew" | "skewx" if len(given) == 1:
            return f"skewX({at(0)})"
        case "skewy":
            return f"skewY({at(0)})"
        case "matrix":
            return f"matrix({' '.join(map(at, range(6)))})"
    raise Unsupported


def _bounds(tag: str, given: Mapping[str, str]) -> Box | None:
    """Known only for simple shapes in plain numbers."""

    def read(*names: str) -> list[float]:
        return [float(given.get(name, 0)) for name in names]

    try:
        if tag in ("rect", "image"):
            x, y, width, height = read("x", "y", "width", "height")
            return x, y, width, height
        if tag in ("circle", "ellipse"):
            x, y, rx, ry = read("cx", "cy", *(("r", "r") if tag == "circle" else ("rx", "ry")))
            return x - rx, y - ry, 2 * rx, 2 * ry
        listed = [float(part) for part in given.get("points", "").replace(",", " ").split()]
        points = read("x1", "y1", "x2", "y2") if tag == "line" else listed
        xs, ys = points[::2], points[1::2]
        return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    except ValueError:
        return None
