"""The board on which a diagram's nodes and edges are set out."""

import math
import random
from collections.abc import Sequence

from dataset_builder.categories.diagram.layout import ROUND, SLANT
from dataset_builder.category import Spec
from dataset_builder.drawing import plane
from dataset_builder.drawing.canvas import FONTS
from dataset_builder.drawing.pen import text_size

PALETTES = (
    ("light blue", "light yellow", "light green", "pink"),
    ("light green", "peach", "lavender", "light blue"),
    ("lavender", "light green", "light yellow", "peach"),
    ("peach", "light blue", "light grey", "light green"),
    ("light yellow", "pink", "light blue", "light green"),
    ("blue", "orange", "green", "purple"),
    ("teal", "gold", "coral", "navy"),
    ("navy", "sky blue", "coral", "gold"),
    ("purple", "turquoise", "yellow", "pink"),
    ("coral", "turquoise", "yellow", "lavender"),
    ("white", "light grey", "light blue", "light yellow"),
)


class Board:
    """Collects a diagram, in pixels from the top left."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.nodes: list[Spec] = []
        self.edges: list[Spec] = []
        self.title = ""
        self._font = rng.choice((FONTS[0], *FONTS[:3]))
        self._fills = rng.choice(PALETTES)
        self._ink = rng.choice(("black", "dark grey", "navy"))
        self.text_height(16, 18)

    def text_height(self, low: int, high: int) -> None:
        # STIX is small for its nominal size.
        self._font_size = self.rng.randint(low, high) + 3 * (self._font == "STIXGeneral")

    def node(self, text: str, at: complex, shape: str, tone: int = 0) -> int:
        """Add a node that fits its text, and return its id."""
        size = text_size(text, self._font, self._font_size)
        if shape == "diamond":
            height = size.imag + 42
            size = complex(max((size.real + 10) * height / 38, 1.6 * height), height)
        elif shape == "oval":
            size = complex(size.real * 1.15 + 24, size.imag * 1.3 + 26)
        elif shape in ROUND:
            size = max(abs(size) + 18, self._font_size * 2.3) * (1 + 1j)
        else:
            size += {"pill": 30, "parallelogram": 20 + 2 * SLANT}.get(shape, 20) + 19j
        node = {"id": len(self.nodes), "text": text, "shape": shape, "at": plane.stored(at)}
        size_ = [math.ceil(size.real), math.ceil(size.imag)]
        self.nodes.append({**node, "size": size_, "fill": self._fills[tone % len(self._fills)]})
        return len(self.nodes) - 1

    def at(self, node: int) -> complex:
        return complex(*self.nodes[node]["at"])

    def match_sizes(self, nodes: Sequence[int], least: complex = 0) -> None:
        sizes = [plane.stored(least), *(self.nodes[node]["size"] for node in nodes)]
        for node in nodes:
            self.nodes[node]["size"] = [max(side) for side in zip(*sizes, strict=True)]

    def edge(
        self,
        source: int,
        target: int,
        text: str = "",
        *,
        via: Sequence[complex] = (),
        bend: float = 0,
        arrow: bool = True,
    ) -> Spec:
        """Add an edge: straight, through the corners `via`, or bowed by a share of its length."""
        edge = {"from": source, "to": target, "text": text, "arrow": arrow, "colour": self._ink}
        self.edges.append({**edge, "via": [plane.stored(z) for z in via], "bend": round(bend, 3)})
        return self.edges[-1]

    def finish(self) -> Spec:
        """The diagram, centred in the room below its title."""
        points = [complex(*z) for edge in self.edges for z in edge["via"]]
        for node in self.nodes:
            points.extend(plane.corners(complex(*node["at"]), complex(*node["size"])))
        xs, ys = [z.real for z in points], [z.imag for z in points]
        middle = complex(min(xs) + max(xs), min(ys) + max(ys)) / 2
        shift = plane.CENTRE + 22j * bool(self.title) - middle
        for node in self.nodes:
            node["at"] = plane.stored(complex(*node["at"]) + shift)
        for edge in self.edges:
            edge["via"] = [plane.stored(complex(*z) + shift) for z in edge["via"]]
        return {
            "title": self.title,
            "nodes": self.nodes,
            "edges": self.edges,
            "ink": self._ink,
            "background": self.rng.choice(("white", "white", "white", "cream")),
            "font": self._font,
            "font_size": self._font_size,
            "line_width": self.rng.choice((1.8, 2.2, 2.6)),
        }


def ring(count: int, width: float, height: float, start: float = -90) -> list[complex]:
    """Places round an ellipse with these half-axes, clockwise from the top."""
    ways = (plane.heading(start + 360 * i / count) for i in range(count))
    return [complex(way.real * width, way.imag * height) for way in ways]


def wrapped(text: str) -> str:
    """The text on two lines of about equal length, if it has a space."""
    spaces = [i for i, letter in enumerate(text) if letter == " "]
    if not spaces:
        return text
    cut = min(spaces, key=lambda i: abs(i - len(text) / 2))
    return f"{text[:cut]}\n{text[cut + 1 :]}"
