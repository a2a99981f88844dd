"""Draws a geometry figure."""

from PIL.Image import Image

from dataset_builder.categories.geometry import layout
from dataset_builder.categories.geometry.sketch import outline
from dataset_builder.category import SIZE, Spec, Style
from dataset_builder.drawing import plane
from dataset_builder.drawing.canvas import canvas, to_image
from dataset_builder.drawing.colours import COLOURS
from dataset_builder.drawing.pen import Pen

_GRID = 32


def draw(spec: Spec, style: Style = Style()) -> Image:  # noqa: B008
    with canvas(style, spec["font"], background=COLOURS[spec["background"]]) as figure:
        pen = Pen(figure, style)
        paint(pen, spec)
        return to_image(figure)


def paint(pen: Pen, spec: Spec) -> None:
    if spec["grid"]:
        for step in range(_GRID, SIZE, _GRID):
            pen.line([step, step + SIZE * 1j], "light grey", 0.8)
            pen.line([step * 1j, SIZE + step * 1j], "light grey", 0.8)
    _shade(pen, spec)
    _rule(pen, spec)
    for part, anchor, size in layout.labels(spec):
        pen.text(
            anchor + complex(*part["offset"]),
            part["text"],
            spec["ink"],
            pen.restyled_size(part["text"], spec["font"], size),
            italic=spec["italic"] and part["text"].isalpha(),
        )


def _shade(pen: Pen, spec: Spec) -> None:
    at = layout.positions(spec)
    discs = [(circle, [*outline(circle, at)]) for circle in spec["circles"] if circle["fill"]]
    regions = [(fill["colour"], layout.located(spec, fill)) for fill in spec["fills"]]
    for circle, rim in discs:
        regions.append((circle["fill"], [*rim, at[circle["centre"]]] if circle["arc"] else rim))
    for colour, border in sorted(regions, key=lambda region: -_area(region[1])):
        pen.fill(border, spec["background"])
        pen.fill(border, colour, 0.7)
    for angle in spec["angles"]:
        a, vertex, b = layout.located(spec, angle)
        wedge = [vertex, *layout.angle_arc(a, vertex, b)]
        # On paper, not on the fill, where two tints would mix to mud.
        pen.fill(wedge, "white")
        pen.fill(wedge, angle["colour"], 0.4)


def _rule(pen: Pen, spec: Spec) -> None:
    at, width = layout.positions(spec), spec["line_width"]
    for angle in spec["angles"]:
        pen.line(layout.angle_arc(*layout.located(spec, angle)), angle["colour"], width * 0.75)
    for circle in spec["circles"]:
        pen.line(outline(circle, at), circle["colour"], width)
    for line in spec["lines"]:
        pen.line(layout.located(spec, line), line["colour"], width, line["dashed"])
    for mark in spec["marks"]:
        for stroke in layout.mark_strokes(spec, mark):
            pen.line(stroke, spec["ink"], width * 0.75)
    for point in spec["points"]:
        if point["text"]:
            pen.fill(plane.arc(at[point["id"]], width + 1.4), spec["ink"])


def _area(border: list[complex]) -> float:
    pairs = zip(border, border[1:] + border[:1], strict=True)
    return abs(sum((a.conjugate() * b).imag for a, b in pairs)) / 2
