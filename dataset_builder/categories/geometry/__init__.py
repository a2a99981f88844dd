"""Textbook geometry figures whose printed angles and lengths are true."""

import random

from dataset_builder.categories.geometry import circles, layout, polygons
from dataset_builder.categories.geometry.changes import edits
from dataset_builder.categories.geometry.description import describe
from dataset_builder.categories.geometry.drawing import draw
from dataset_builder.categories.geometry.sketch import Sketch
from dataset_builder.category import Difficulty, Spec
from dataset_builder.drawing.canvas import FONTS

__all__ = ["describe", "draw", "edits", "sample"]

KINDS = {
    "easy": (
        *(polygons.triangle_angles, circles.inscribed_angle, polygons.transversal),
        *(polygons.right_triangle, circles.tangent, polygons.parallelogram, circles.sector),
        *(polygons.regular_polygon, circles.semicircle, polygons.crossing_lines),
        *(polygons.trapezium, circles.chord, polygons.exterior_angle, polygons.isosceles),
    ),
    "hard": (
        *(polygons.altitudes, circles.two_tangents, polygons.kite, circles.incircle),
        *(polygons.pythagoras, circles.cyclic_quadrilateral, polygons.bow_tie),
        *(circles.two_circles, polygons.medians, circles.alternate_segment, polygons.zigzag),
        *(circles.crossing_chords, polygons.similar_triangles, circles.circumcircle),
        polygons.bisector,
    ),
}


def sample(rng: random.Random, difficulty: Difficulty, index: int) -> Spec:
    construct = KINDS[difficulty][index % len(KINDS[difficulty])]
    # Figures in which some label has no clear place are drawn again.
    for _ in range(500):
        sketch, font = Sketch(rng), rng.choice(FONTS[:3])
        spec = {
            "kind": construct.__name__.replace("_", " "),
            **sketch.finish(construct(sketch)),
            "background": rng.choice(("white", "white", "white", "cream")),
            "grid": rng.random() < 0.2,
            "font": font,
            "font_size": rng.randint(21, 25) + 3 * (font == "STIXGeneral"),
            "italic": font != "DejaVu Sans",
            "line_width": rng.choice((2.2, 2.6, 3.0)),
        }
        if layout.place_labels(spec):
            return spec
    raise RuntimeError(f"No {construct.__name__} figure had room for its labels.")
