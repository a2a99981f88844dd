"""Graphs of functions, with marked points, asymptotes, tangents and shaded regions."""

import itertools
import math
import random
from collections.abc import Iterator

import numpy as np
from PIL.Image import Image

from dataset_builder.categories.charts import exercises, look
from dataset_builder.categories.charts.curves import coordinate, formula, shape_in_words, trace
from dataset_builder.categories.charts.graphs import place_labels
from dataset_builder.categories.charts.graphs import plot_graph as plot
from dataset_builder.categories.charts.look import changed, listed, number
from dataset_builder.category import Difficulty, Edit, EditKind, Spec, Style
from dataset_builder.drawing.colours import STRONG, different_colour, distance

KINDS = {"easy": exercises.EASY, "hard": exercises.HARD}


def sample(rng: random.Random, difficulty: Difficulty, index: int) -> Spec:
    setter = KINDS[difficulty][index % len(KINDS[difficulty])]
    return look.first_readable(plot, lambda: _propose(rng, setter.__name__, setter(rng)))


def draw(spec: Spec, style: Style = Style()) -> Image:  # noqa: B008
    return look.render(plot, spec, style)


def _propose(rng: random.Random, kind: str, exercise: exercises.Exercise) -> Spec | None:
    style, dots = look.sample_look(rng), exercise.points + exercise.open_points
    if any(math.dist(a, b) < 1 for a, b in itertools.combinations(dots, 2)):
        return None
    x_axis, y_axis = _window(rng, exercise)
    colours = _colours(rng, style, len(exercise.curves))
    pieces, dark = kind == "piecewise", style["theme"] == "dark"
    matching = pieces or (len(colours) == 1 and rng.random() < 0.4)
    dot_colour = colours[0] if matching else "white" if dark else "black"
    # Where two curves cross there is seldom room for coordinates.
    crossing = kind in ("intersection", "area_between")
    letters = rng.choice(("ABC", "PQR") if crossing else ("ABC", "PQR", None, None))
    dashes = kind in ("tangent", "inverses") or (len(exercise.curves) > 1 and rng.random() < 0.3)
    spec: Spec = {
        "kind": kind,
        "title": rng.choice(exercise.titles) if rng.random() < 0.65 else None,
        "look": style,
        "axes": "crossed" if not exercise.angles and rng.random() < 0.9 else "edges",
        "x": x_axis,
        "y": y_axis,
        "grid": style["theme"] in ("panel", "report") or rng.random() < 0.6,
        "line_width": rng.choice((2, 2.5, 3)),
        "curves": [
            {
                **shape,
                "colour": colours[0 if pieces else at],
                "dashed": dashes and not pieces and at == len(exercise.curves) - 1,
                "label": None if pieces else f"y = {formula(shape)}",
            }
            for at, shape in enumerate(exercise.curves)
        ],
        "points": [
            {
                "at": list(dot),
                "label": None
                if dot in exercise.open_points
                else (letters[at] if letters else _pair(dot, x_axis)),
                "side": None,
                "gap": None,
                "open": dot in exercise.open_points,
                "colour": dot_colour,
            }
            for at, dot in enumerate(dots)
        ],
        "guides": [{"axis": axis, "at": at} for axis, at in exercise.guides],
        "area": None,
        "legend_room": 0 if pieces else 36 if len(exercise.curves) < 3 else 62,
    }
    if exercise.area:
        ceiling, floor, *between = exercise.area
        fill = "teal" if dark else rng.choice(("light blue", "light green", "pink", "yellow"))
        spec["area"] = {"ceiling": ceiling, "floor": floor, "between": between, "colour": fill}
    if place_labels(spec):
        return spec
    # Numbers along the edges are out of every curve's way.
    spec["axes"], spec["x"]["unlabelled"], spec["y"]["unlabelled"] = "edges", [], []
    return spec if place_labels(spec) else None


def _window(rng: random.Random, exercise: exercises.Exercise) -> tuple[Spec, Spec]:
    """Axes that show the origin and every point of interest, with room to spare."""
    dots = exercise.points + exercise.open_points
    xs, ys = [0, *exercise.reach, *(x for x, _ in dots)], [0, *(y for _, y in dots)]
    ys += [at for axis, at in exercise.guides if axis == "y"]
    if exercise.angles:
        ys += [shape["k"] + side * shape["a"] for shape in exercise.curves for side in (1, -1)]
        low, high = rng.choice(((-2, 2), (-0.5, 2.5), (-1, 2), (-1, 3)))
        step = math.pi if high - low > 3 else math.pi / 2
        x_axis = _axis(low * math.pi, high * math.pi, step) | {"angles": True}
        return x_axis, _axis(math.floor(min(ys)) - 1, math.ceil(max(ys)) + 1, 1)

    def around(shown: list[float], below: int, above: int) -> Spec:
        low, high = math.floor(min(shown)) - below, math.ceil(max(shown)) + above
        step = 1 if high - low <= 11 else 2
        return _axis(low - low % step, high + -high % step, step)

    first = exercise.curves[0]
    # A curve with arms gets more room on the side that they reach towards.
    arms = 3 * (first["family"] in ("parabola", "absolute", "quartic") and not first["domain"])
    below, above = rng.randint(1, 3), rng.randint(1, 3)
    y_axis = around(ys, below + arms * (first["a"] < 0), above + arms * (first["a"] > 0))
    return around(xs, rng.randint(1, 2), rng.randint(1, 2)), y_axis


def _axis(low: float, high: float, step: float) -> Spec:
    return {"min": low, "max": high, "step": step, "angles": False, "unlabelled": []}


def _colours(rng: random.Random, style: Spec, count: int) -> list[str]:
    dark = style["theme"] == "dark"
    names = ("yellow", "turquoise", "coral", "lime green", "pink") if dark else STRONG
    while True:
        chosen = rng.sample(names, count)
        if all(distance(a, b) > 50 for a, b in itertools.combinations(chosen, 2)):
            return chosen


def _pair(at: tuple[float, float], x_axis: Spec) -> str:
    return f"({coordinate(at[0], x_axis)}, {number(at[1])})"


def describe(spec: Spec) -> str:
    title = f' titled "{spec["title"]}"' if spec["title"] else ""
    curves = [_describe_curve(shape, spec["x"]) for shape in spec["curves"]]
    shown = "; ".join([*curves[:-1], f"and {curves[-1]}"] if curves[1:] else curves)
    parts = [f"A function graph{title} showing {shown}.", _describe_axes(spec)]
    if area := spec["area"]:
        floor = "the x-axis" if formula(area["floor"]) == "0" else "the line"
        left, right = map(number, area["between"])
        parts.append(
            f"The region between the curve and {floor} from x = {left} to x = {right} is shaded "
            f"{area['colour']}."
        )
    for point in spec["points"]:
        where = _pair(point["at"], spec["x"])
        label = "its coordinates" if point["label"] == where else f'"{point["label"]}"'
        side = point["side"] if point["side"] in ("above", "below") else f"to the {point['side']}"
        side = side.replace("above ", "upper ").replace("below ", "lower ")
        dot = f"{'hollow ' * point['open']}{point['colour']} dot"
        labelled = f", with {label} written {side}" * bool(point["label"])
        parts.append(f"{_a(dot).capitalize()} marks {where}{labelled}.")
    if guides := [f"{guide['axis']} = {number(guide['at'])}" for guide in spec["guides"]]:
        lead = "Dashed grey lines run" if guides[1:] else "A dashed grey line runs"
        parts.append(f"{lead} along {listed(guides)}.")
    if any(shape["label"] for shape in spec["curves"]):
        parts.append(f"A legend underneath gives the formula{'s' * (len(curves) > 1)}.")
    if spec["axes"] == "edges" or spec["look"]["theme"] == "panel":
        parts.append(look.describe_frame(spec))
    return " ".join(filter(None, [*parts, look.describe_look(spec)]))


def _a(words: str) -> str:
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"


def _describe_curve(shape: Spec, x_axis: Spec) -> str:
    words = _a(f"{'dashed ' * shape['dashed']}{shape['colour']} {shape_in_words(shape)}")
    text = f"{words}, y = {formula(shape)}"
    if shape["domain"]:
        low, high = max(shape["domain"][0], x_axis["min"]), min(shape["domain"][1], x_axis["max"])
        text += f", from x = {number(low)} to {number(high)}"
    return text


def _describe_axes(spec: Spec) -> str:
    x, y = (
        f"from {coordinate(axis['min'], axis)} to {coordinate(axis['max'], axis)} in steps of "
        + coordinate(axis["step"], axis)
        for axis in (spec["x"], spec["y"])
    )
    how = {
        "crossed": "The axes cross at the origin and end in arrows",
        "edges": "The axes are numbered along the left and bottom edges, with thin lines at zero",
    }[spec["axes"]]
    return f"The x-axis runs {x}, and the y-axis {y}. {how}{', over a grid' * spec['grid']}."


def edits(spec: Spec, rng: random.Random) -> list[Edit]:
    at = rng.randrange(len(spec["curves"]))
    shape, curves, points = spec["curves"][at], spec["curves"], spec["points"]
    found = [
        Edit(kind, what, changed(spec, "curves", at, to=shape | change))
        for kind, what, change in _reshapings(spec, shape, rng)
        if _plainly_differs(spec, shape, shape | change)
    ]
    colour = different_colour(rng, shape["colour"], [c["colour"] for c in curves])
    recoloured = changed(spec, "curves", at, "colour", to=colour)
    found.append(Edit("colour", f"curve made {colour}", recoloured))
    if len(curves) > 1:
        fewer = changed(spec, "curves", to=curves[:at] + curves[at + 1 :])
        found.append(Edit("line", "curve missing", fewer))
    if spec["guides"]:
        found.append(
            Edit("line", "dashed line missing", changed(spec, "guides", to=spec["guides"][1:]))
        )
    if spec["area"]:
        found.append(Edit("count", "shading missing", changed(spec, "area", to=None)))
    if len(points) > 1:
        found.append(Edit("count", "marked points missing", changed(spec, "points", to=[])))
        moved = changed(spec, "points", 0, "label", to=points[1]["label"])
        moved["points"][1]["label"] = points[0]["label"]
        found.append(Edit("label", "two points' labels swapped", moved))
    if shape["label"]:
        other = formula(shape | {"a": -2 * shape["a"], "k": shape["k"] + rng.randint(2, 5)})
        relabelled = changed(spec, "curves", at, "label", to=f"y = {other}")
        found.append(Edit("label", "another formula in the legend", relabelled))
    return found


def _reshapings(
    spec: Spec, shape: Spec, rng: random.Random
) -> Iterator[tuple[EditKind, str, Spec]]:
    width, height = (axis["max"] - axis["min"] for axis in (spec["x"], spec["y"]))
    rise = rng.choice((-1, 1)) * math.ceil(height * rng.uniform(0.15, 0.3))
    run = rng.choice((-1, 1)) * math.ceil(width * rng.uniform(0.12, 0.25))
    yield "position", f"curve moved {'up' if rise > 0 else 'down'}", {"k": shape["k"] + rise}
    yield "position", f"curve moved {'right' if run > 0 else 'left'}", {"h": shape["h"] + run}
    yield "value", "curve flipped", {"a": -shape["a"]}
    yield "value", "curve flattened", {"a": shape["a"] / 4}
    yield "value", "curve stretched", {"a": shape["a"] * 3}
    if spec["x"]["angles"]:
        yield "value", "twice as many cycles", {"b": shape["b"] * 2}


def _plainly_differs(spec: Spec, old: Spec, new: Spec) -> bool:
    """Whether the new curve is still in view, and much of it lies well away from the old."""

    def in_view(shape: Spec) -> np.typing.NDArray[np.complex128]:
        x, y = (
            (along - axis["min"]) / (axis["max"] - axis["min"])
            for along, axis in zip(
                trace(shape, spec["x"], spec["y"]), (spec["x"], spec["y"]), strict=True
            )
        )
        # Cells of a coarse grid, so that steep and flat stretches count by their length.
        seen = (x + 1j * y)[(x >= 0) & (x <= 1) & (y >= 0) & (y <= 1)]
        return np.asarray(np.unique(np.round(seen * 50)) / 50)

    before, after = in_view(old), in_view(new)
    if not 0 < len(before) <= 2 * len(after):
        return False
    return bool(np.mean(np.abs(after[:, None] - before).min(axis=1) > 0.05) > 0.35)
