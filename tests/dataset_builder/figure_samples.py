"""Seeded samples of the geometry, diagram and scene categories, and their text as drawn."""

import functools
import random

import numpy as np

from dataset_builder.category import SIZE
from dataset_builder.drawing.canvas import canvas, text_boxes, text_problems, to_image
from dataset_builder.drawing.pen import Pen


@functools.cache
def every_kind(category, rounds=1):
    return [
        category.sample(random.Random(f"{difficulty} {index}"), difficulty, index)
        for difficulty, kinds in category.KINDS.items()
        for index in range(rounds * len(kinds))
    ]


class LinesOnly(Pen):
    def fill(self, points, colour, opacity=1):
        pass


def lettering_problems(paint, spec, style):
    """Texts that are clipped, overlap each other or have a line drawn through their box."""
    with canvas(style, spec["font"]) as figure:
        paint(LinesOnly(figure, style), spec | {"grid": False})
        problems, boxes = text_problems(figure), text_boxes(figure)
        for text in figure.texts:
            text.set_visible(False)
        ink = np.asarray(to_image(figure).convert("L")) < 200
    for text, box in boxes:
        # The box has room for accents and descenders that most labels leave empty.
        top, bottom = round(SIZE - box.y1) + 2, round(SIZE - box.y0) - 2
        if ink[top:bottom, round(box.x0) : round(box.x1)].any():
            problems.append(f"a line crosses {text!r} in a {spec['kind']}")
    return problems
