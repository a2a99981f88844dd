"""`crowd`: 80 or 120 overlapping shapes, each with its own place, size, angle and colour."""

import random
from collections.abc import Iterator

import numpy as np
from PIL.Image import Image

from dataset_builder.categories.charts.look import listed
from dataset_builder.categories.frontier import look, placing
from dataset_builder.category import SIZE, Difficulty, Edit, Spec, Style
from dataset_builder.drawing import plane
from dataset_builder.drawing.canvas import canvas, to_image
from dataset_builder.drawing.colours import COLOURS, different_colour, ink_on
from dataset_builder.drawing.pen import Pen
from dataset_builder.drawing.plane import Points
from dataset_builder.mistakes import first_of_each, shuffled, touching, untouched

COUNTS = {"easy": 80, "hard": 120}
#: Pixels of each shape that stay in view.
_LEAST_VISIBLE = 75
_LAYOUTS = {
    "even": "scattered over the whole picture",
    "round": "heaped round the centre",
    "split": "in two groups with a winding gap between them",
    "ring": "scattered round an empty middle",
    "band": "in a broad, winding band",
    "patchy": "scattered with a few bare patches",
}


def _regular(corners: int, *radii: float) -> Points:
    """A polygon with a corner at the top. Its corners take the radii in turn."""
    ways = [plane.heading(360 * i / corners - 90) for i in range(corners)]
    return np.asarray(np.resize(radii, corners) * ways, complex)


_CIRCLE, _ARM = plane.arc(0, 40)[:-1] / 40, np.array([0.35 - 0.35j, 1 - 0.35j, 1 + 0.35j])
#: Upright outlines that fit in a circle of about radius 1.
SHAPES: dict[str, Points] = {
    "circle": _CIRCLE * 0.85,
    "oval": _CIRCLE.real + 0.58j * _CIRCLE.imag,
    "semicircle": plane.arc(14j, 40, 180, 180) / 40,
    "triangle": _regular(3, 1.1),
    "square": _regular(4, 1) * plane.heading(45),
    "diamond": _regular(4, 1.1, 0.65),
    "bar": plane.corners(0, 2 + 0.7j)[:-1],
    "pentagon": _regular(5, 0.95),
    "hexagon": _regular(6, 0.92),
    "star": _regular(10, 1.1, 0.52),
    "cross": np.concatenate([_ARM * 1j**quarter for quarter in range(4)]) * 0.92,
    "arrow": np.array([-1j, 0.8, 0.33, 0.33 + 1j, -0.33 + 1j, -0.33, -0.8]),
}


def sample(rng: random.Random, difficulty: Difficulty, index: int) -> Spec:
    layout, count = placing.LAYOUTS[index % len(placing.LAYOUTS)], COUNTS[difficulty]
    background = look.in_turn(look.BACKGROUNDS, difficulty, index)
    ink = rng.choice((ink_on(background), "black"))
    colours = look.palette(rng, background, ink)
    forms = rng.sample(list(SHAPES), rng.randint(5, 8))
    usual = rng.uniform(255, 290) / count**0.5 * (1 if layout == "even" else 0.92)
    while True:
        radii = [round(usual * rng.uniform(0.62, 1.38)) for _ in range(count)]
        pool, _ = placing.places(rng, layout, 0.27, usual)
        shapes = [
            {"shape": rng.choice(forms), "fill": rng.choice(colours), "radius": radius}
            | {"at": plane.stored(_on_page(at, radius)), "angle": rng.randrange(0, 360, 5)}
            for radius, at in zip(radii, placing.spread(rng, pool, radii, 14), strict=True)
        ]
        shapes = [shape | {"id": number} for number, shape in enumerate(shuffled(rng, shapes))]
        if min(placing.visible_areas([outline(shape) for shape in shapes])) >= _LEAST_VISIBLE:
            break
    line = {"ink": ink, "line_width": rng.choice((1.2, 1.6, 2.2))}
    return {"kind": layout, "background": background, **line, "shapes": shapes}


def outline(shape: Spec) -> Points:
    turned = SHAPES[shape["shape"]] * plane.heading(shape["angle"])
    return np.asarray(complex(*shape["at"]) + shape["radius"] * turned, complex)


def draw(spec: Spec, style: Style = Style()) -> Image:  # noqa: B008
    with canvas(style, background=COLOURS[spec["background"]]) as figure:
        pen = Pen(figure, style)
        for shape in spec["shapes"]:
            pen.polygon(outline(shape), shape["fill"], spec["ink"], spec["line_width"])
        return to_image(figure)


def describe(spec: Spec) -> str:
    shapes = spec["shapes"]
    forms = listed(dict.fromkeys(shape["shape"] for shape in shapes))
    return " ".join(
        [
            f"{len(shapes)} overlapping flat shapes with {spec['ink']} outlines on "
            f"{spec['background']}, {_LAYOUTS[spec['kind']]}. The forms are {forms}.",
            "They follow from back to front, with angles clockwise from upright.",
            *(
                f"{_name(shape).capitalize()}, {plane.percent(2 * shape['radius'])} wide"
                + ("." if shape["shape"] == "circle" else f", turned {shape['angle']}°.")
                for shape in shapes
            ),
        ]
    )


def edits(spec: Spec, rng: random.Random) -> list[Edit]:
    areas = placing.visible_areas([outline(shape) for shape in spec["shapes"]])
    # Only shapes that are well in view, so that each mistake can be seen.
    clear = [i for i, area in enumerate(areas) if area >= np.median(areas)]

    def candidates() -> Iterator[tuple[Spec, Spec]]:
        for index in shuffled(rng, clear):
            if untouched(spec, key := f"shape {spec['shapes'][index]['id']}"):
                new = touching(spec, key)
                yield new, new["shapes"][index]

    makers = (_recolour, _remove, _move, _enlarge)
    return first_of_each((make(*pair, rng) for pair in candidates()) for make in makers)


def _on_page(at: complex, radius: float) -> complex:
    x, y = np.clip([at.real, at.imag], 1.1 * radius + 3, SIZE - 1.1 * radius - 3)
    return complex(round(x), round(y))


def _name(shape: Spec) -> str:
    return f"{shape['fill']} {shape['shape']} at {plane.coordinates(complex(*shape['at']))}"


def _recolour(spec: Spec, shape: Spec, rng: random.Random) -> Edit:
    name, used = _name(shape), dict.fromkeys(other["fill"] for other in spec["shapes"])
    shape["fill"] = different_colour(rng, shape["fill"], among=used)
    return Edit("colour", f"made the {name} {shape['fill']}", spec)


def _remove(spec: Spec, shape: Spec, rng: random.Random) -> Edit:
    spec["shapes"].remove(shape)
    return Edit("count", f"removed the {_name(shape)}", spec)


def _move(spec: Spec, shape: Spec, rng: random.Random) -> Edit:
    name, old = _name(shape), complex(*shape["at"])
    way = plane.unit(plane.CENTRE + 0.5 - old) * plane.heading(rng.uniform(-60, 60))
    shape["at"] = plane.stored(_on_page(old + way * rng.uniform(90, 150), shape["radius"]))
    return Edit("position", f"moved the {name}", spec)


def _enlarge(spec: Spec, shape: Spec, rng: random.Random) -> Edit:
    shape["radius"] = round(shape["radius"] * 1.8)
    return Edit("value", f"enlarged the {_name(shape)}", spec)
