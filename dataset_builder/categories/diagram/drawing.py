"""Draws a diagram."""

import numpy as np
from PIL.Image import Image

from dataset_builder.categories.diagram import layout
from dataset_builder.category import Spec, Style
from dataset_builder.drawing import plane
from dataset_builder.drawing.canvas import canvas, to_image
from dataset_builder.drawing.colours import COLOURS, ink_on
from dataset_builder.drawing.pen import Pen, text_size

_ARROWHEAD = 14


def draw(spec: Spec, style: Style = Style()) -> Image:  # noqa: B008
    with canvas(style, spec["font"], background=COLOURS[spec["background"]]) as figure:
        paint(Pen(figure, style), spec)
        return to_image(figure)


def paint(pen: Pen, spec: Spec) -> None:
    size = spec["font_size"]
    for edge in spec["edges"]:
        _edge(pen, spec, edge)
    for node in spec["nodes"]:
        paint_node(pen, spec, node)
    if spec["title"]:
        title_size = size * layout.TITLE_SCALE * pen.style.font_scale
        pen.text(layout.TITLE_AT, spec["title"], spec["ink"], title_size)


def paint_arrow(pen: Pen, path: plane.Points, colour: str, width: float, head: float) -> None:
    tip = path[-1]
    base = np.flatnonzero(np.abs(path - tip) >= head)[-1]
    back = plane.unit(complex(path[base] - tip)) * head
    pen.fill([tip, tip + back * (1 + 0.45j), tip + back * (1 - 0.45j)], colour)
    pen.line(path[: base + 3], colour, width)


def _edge(pen: Pen, spec: Spec, edge: Spec) -> None:
    path = layout.route(spec, edge)
    if edge["arrow"]:
        paint_arrow(pen, path, edge["colour"], spec["line_width"], _ARROWHEAD)
    else:
        pen.line(path, edge["colour"], spec["line_width"])
    if edge["text"]:
        size = spec["font_size"] * layout.EDGE_LABEL_SCALE
        size = pen.restyled_size(edge["text"], spec["font"], size)
        pen.text(complex(*edge["text_at"]), edge["text"], spec["ink"], size)


def paint_node(pen: Pen, spec: Spec, node: Spec) -> None:
    (centre, box), rim, ink = layout.box(node), layout.outline(node), ink_on(node["fill"])
    pen.fill(rim, node["fill"])
    pen.line(rim, spec["ink"], spec["line_width"] * 0.85)
    if node["shape"] == "double circle":
        pen.line(plane.arc(centre, box.real / 2 - 5), ink, spec["line_width"] * 0.7)
    size, font = spec["font_size"] * pen.style.font_scale, pen.style.font or spec["font"]
    while size > 6 and not layout.holds(node, text_size(node["text"], font, size)):
        size -= 0.5
    pen.text(centre, node["text"], ink, size)
