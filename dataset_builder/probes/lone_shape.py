"""One shape on an empty page. Used only in probes, where a judge that crops loses its position."""

import math
import random

from matplotlib.patches import Polygon
from PIL.Image import Image

from dataset_builder.category import Difficulty, Edit, Spec, Style
from dataset_builder.drawing.canvas import canvas, to_image
from dataset_builder.drawing.colours import COLOURS, STRONG, different_colour

_SIDES = {"circle": 90, "square": 4, "triangle": 3, "star": 10}
_CORNERS = ("top left", "top right", "bottom left", "bottom right")


def sample(rng: random.Random, difficulty: Difficulty, index: int) -> Spec:
    return {
        "kind": list(_SIDES)[index % len(_SIDES)],
        "corners": [rng.choice(_CORNERS)],
        "inset": round(rng.uniform(0.2, 0.28), 3),
        "radius": round(
            rng.uniform(0.1, 0.15) if difficulty == "easy" else rng.uniform(0.06, 0.1), 3
        ),
        "colour": rng.choice(STRONG),
        "filled": rng.random() < 0.7,
    }


def draw(spec: Spec, style: Style = Style()) -> Image:  # noqa: B008
    sides, inset, colour = _SIDES[spec["kind"]], spec["inset"], COLOURS[spec["colour"]]
    with canvas(style) as figure:
        for corner in spec["corners"]:
            x, y = inset if "left" in corner else 1 - inset, 1 - inset if "top" in corner else inset
            outline = []
            for at in range(sides):
                turn = math.tau * (at + 0.5 * (sides == 4)) / sides
                reach = spec["radius"] * (0.45 if spec["kind"] == "star" and at % 2 else 1)
                outline.append((x + reach * math.sin(turn), y + reach * math.cos(turn)))
            width = 3 * style.line_scale
            figure.add_artist(Polygon(outline, color=colour, fill=spec["filled"], linewidth=width))
        return to_image(figure)


def describe(spec: Spec) -> str:
    shape = f"{'solid' if spec['filled'] else 'hollow'} {spec['colour']} {spec['kind']}"
    return f"A {shape} in the {' and the '.join(spec['corners'])} of a white page."


def edits(spec: Spec, rng: random.Random) -> list[Edit]:
    colour = different_colour(rng, spec["colour"])
    found = [Edit("colour", f"made {colour}", spec | {"colour": colour})]
    if free := [corner for corner in _CORNERS if corner not in spec["corners"]]:
        corner = rng.choice(free)
        moved, added = [corner, *spec["corners"][1:]], [*spec["corners"], corner]
        found.append(Edit("position", f"moved to the {corner}", spec | {"corners": moved}))
        found.append(Edit("count", f"another in the {corner}", spec | {"corners": added}))
    return found
