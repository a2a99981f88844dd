"""The paper on which a construction is made, in its own units with y upwards."""

import cmath
import math
import random

import numpy as np

from dataset_builder.category import SIZE, Spec
from dataset_builder.drawing import plane
from dataset_builder.drawing.colours import STRONG, distance

_ALPHABETS = ("ABCDEFGH", "ABCDEFGH", "PQRSTUVW", "KLMNPQRS", "DEFGHJKL", "XYZWUVST")
FILLS = ("peach", "light yellow", "light green", "light blue", "lavender", "pink")


class Sketch:
    """Collects a figure. Points are single letters; those in lower case get no label.

    Printed angles and lengths are measured from the points, so they cannot be wrong.
    """

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.points: dict[str, complex] = {}
        #: Degrees by which the finished figure is turned.
        self.rotation: float = 0
        self._ink = rng.choice(("black", "black", "navy", "dark grey", "blue", "dark green"))
        self._accents: list[str] = []
        for name in rng.sample(STRONG, len(STRONG)):
            if all(distance(name, other) > 35 for other in (self._ink, *self._accents)):
                self._accents.append(name)
        self._fills = rng.sample(FILLS, 3)
        self._unit = rng.choice((" cm", " cm", " m", ""))
        self._unknowns = list(rng.choice(("xyz", "xyz", "abc", "αβγ", "θφω")))
        self._parts: Spec = {name: [] for name in ("fills", "circles", "lines", "marks")}
        self._parts |= {"angles": [], "lengths": []}

    def __getitem__(self, name: str) -> complex:
        return self.points[name]

    def put(self, **points: complex) -> None:
        self.points.update(points)

    def shade(self, names: str, tone: int = 0) -> None:
        self._parts["fills"].append({"points": list(names), "colour": self._fills[tone]})

    def polygon(self, names: str, tone: int = 0, shaded: float = 0.7) -> None:
        """An outline, filled with the probability `shaded`."""
        if self.rng.random() < shaded:
            self.shade(names, tone)
        self.lines(" ".join(a + b for a, b in zip(names, names[1:] + names[0], strict=True)))

    def lines(self, pairs: str, accent: int | None = None, dashed: bool = False) -> None:
        for pair in pairs.split():
            line = {"points": list(pair), "colour": self._colour(accent), "dashed": dashed}
            self._parts["lines"].append(line)

    def circle(
        self, centre: str, through: str, accent: int | None = None, shaded: float = 0.3
    ) -> None:
        """A circle through one point or, given two, the anticlockwise arc between them."""
        self._parts["circles"].append(
            {
                "centre": centre,
                "radius": abs(self[through[0]] - self[centre]),
                "arc": list(through) if len(through) == 2 else None,
                "colour": self._colour(accent),
                "fill": self._fills[2] if self.rng.random() < shaded else None,
            }
        )

    def angles(self, known: str = "", unknown: str = "") -> None:
        """Mark angles such as "ABC" with their size, or with a letter."""
        for names in known.split():
            size = abs(plane.turn(*(self[name] for name in names)))
            self._angle(names, f"{round(size, 1):g}°", self._colour(1))
        for names in unknown.split():
            self._angle(names, self._unknowns.pop(0), self._colour(2))

    def right_angles(self, angles: str) -> None:
        for names in angles.split():
            self._mark("right angle", names, 1)

    def equal(self, pairs: str, count: int = 1) -> None:
        for pair in pairs.split():
            self._mark("equal", pair, count)

    def parallel(self, pairs: str, count: int = 1) -> None:
        for pair in pairs.split():
            self._mark("parallel", pair, count)

    def lengths(self, pairs: str) -> None:
        for a, b in map(tuple, pairs.split()):
            text = f"{round(abs(self[a] - self[b]), 1):g}{self._unit}"
            self._parts["lengths"].append({"points": [a, b], "text": text})

    def finish(self, summary: str) -> Spec:
        """The figure in pixels, filling the picture. `summary` names points as "{A}"."""
        rng, mirrored = self.rng, self.rng.random() < 0.5
        points = {name: z * plane.heading(self.rotation) for name, z in self.points.items()}
        points = {name: -z if mirrored else complex(z).conjugate() for name, z in points.items()}
        extent = list(points.values())
        for circle in self._parts["circles"]:
            if circle["arc"] and not mirrored:
                circle["arc"].reverse()
            extent.extend(outline(circle, points))
        xs, ys = np.real(extent), np.imag(extent)
        middle = complex(xs.min() + xs.max(), ys.min() + ys.max()) / 2
        scale = (SIZE - rng.uniform(92, 124)) / float(max(np.ptp(xs), np.ptp(ys)))
        for circle in self._parts["circles"]:
            circle["radius"] = round(circle["radius"] * scale, 2)
        letters = dict(zip("ABCDEFGH", rng.choice(_ALPHABETS), strict=True))
        texts = {name: letters.get(name, name) if name.isupper() else "" for name in points}
        return {
            "summary": summary.format(**texts),
            "ink": self._ink,
            "points": [
                {"id": n, "at": plane.stored(plane.CENTRE + (z - middle) * scale), "text": texts[n]}
                for n, z in points.items()
            ],
            **self._parts,
        }

    def _colour(self, accent: int | None) -> str:
        return self._ink if accent is None else self._accents[accent % len(self._accents)]

    def _angle(self, names: str, text: str, colour: str) -> None:
        self._parts["angles"].append({"points": list(names), "text": text, "colour": colour})

    def _mark(self, meaning: str, names: str, count: int) -> None:
        self._parts["marks"].append({"meaning": meaning, "points": list(names), "count": count})


def outline(circle: Spec, points: dict[str, complex]) -> plane.Points:
    """A circle, or its arc, which runs clockwise on the page."""
    centre = points[circle["centre"]]
    if not circle["arc"]:
        return plane.arc(centre, circle["radius"])
    first, last = (points[name] for name in circle["arc"])
    start = math.degrees(cmath.phase(first - centre))
    return plane.arc(centre, circle["radius"], start, plane.turn(first, centre, last) % 360)
