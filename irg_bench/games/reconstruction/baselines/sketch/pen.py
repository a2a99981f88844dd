"""Anti-aliased drawing on a unit square, with y running down."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeAlias

from PIL import Image, ImageDraw, ImageFont

from irg_bench.games.reconstruction.baselines.sketch.colours import Colour, ink_on

Point: TypeAlias = tuple[float, float]

THIN = 0.003


def arc(centre: Point, rx: float, ry: float, start: float = 0, end: float = 360) -> list[Point]:
    """Points along an ellipse, in degrees clockwise from the top."""
    angles = (math.radians(start + (end - start) * step / 60) for step in range(61))
    return [(centre[0] + rx * math.sin(a), centre[1] - ry * math.cos(a)) for a in angles]


def box(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def towards(start: Point, end: Point, length: float) -> Point:
    share = length / (math.dist(start, end) or 1)
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def clamp(value: float, low: float = 0, high: float = 1) -> float:
    return max(low, min(high, value))


class Pen:
    """Draws at twice the size and reduces, since Pillow's shapes have hard edges."""

    def __init__(self, size: tuple[int, int], background: Colour) -> None:
        self.width, self.height = 2 * size[0], 2 * size[1]
        self._image = Image.new("RGB", (self.width, self.height), background)
        self.ink = ink_on(background)
        self._draw = ImageDraw.Draw(self._image)
        self._unit = min(self.width, self.height)
        # Fonts stay with the pen because FreeType faces cannot be shared between threads.
        self._fonts: dict[int, ImageFont.FreeTypeFont | ImageFont.ImageFont] = {}

    def shape(
        self, points: Sequence[Point], fill: Colour | None, edge: Colour | None = None
    ) -> None:
        if fill:
            self._draw.polygon(self._pixels(points), fill)
        if edge:
            self.line([*points, points[0]], edge)

    def dot(self, at: Point, colour: Colour | None = None) -> None:
        self.shape(arc(at, 0.009, 0.009), colour or self.ink)

    def line(
        self,
        points: Sequence[Point],
        colour: Colour | None = None,
        width: float = 0.004,
        dash: bool = False,
    ) -> None:
        colour = colour or self.ink
        pixels = max(1, round(width * self._unit))
        if not dash:
            self._draw.line(self._pixels(points), colour, pixels, "curve" if pixels > 5 else None)
            return
        travelled = 0.0
        for start, end in pairwise(points):
            length = math.dist(start, end)
            steps = int(clamp(length / 0.005, 1, 300))
            for step in range(steps):
                if (travelled := travelled + length / steps) % 0.03 < 0.018:
                    piece = [towards(start, end, length * (step + n) / steps) for n in (0, 1)]
                    self._draw.line(self._pixels(piece), colour, pixels)

    def arrowhead(self, start: Point, tip: Point, colour: Colour | None = None) -> None:
        x, y = towards(tip, start, 0.022)
        dx, dy = (tip[1] - y) * 0.4, (x - tip[0]) * 0.4
        self.shape([tip, (x + dx, y + dy), (x - dx, y - dy)], colour or self.ink)

    def text(
        self,
        at: Point,
        text: str,
        size: float = 0.028,
        colour: Colour | None = None,
        room: float = 0.94,
    ) -> None:
        """One centred line, made smaller if it would be wider than `room`."""
        text = "".join(c for c in text.replace("−", "-")[:80] if c.isprintable())
        size = min(size, max(0.012, 1.85 * room / max(1, len(text))))
        pixels = max(4, round(size * self._unit))
        if pixels not in self._fonts:
            self._fonts[pixels] = ImageFont.load_default(pixels)
        self._draw.text(
            self._pixels([at])[0], text, colour or self.ink, self._fonts[pixels], anchor="mm"
        )

    def upright_text(self, at: Point, text: str) -> None:
        """Text that reads from bottom to top."""
        strip = Pen((self.height // 2, self.height // 40 + 1), (0, 0, 0))
        strip.text((0.5, 0.5), text, 0.55, (255, 255, 255), room=14)
        mask = strip._image.convert("L").transpose(Image.Transpose.ROTATE_90)
        x, y = self._pixels([at])[0]
        self._image.paste(self.ink, (round(x - mask.width / 2), round(y - mask.height / 2)), mask)

    def finish(self) -> Image.Image:
        return self._image.reduce(2)

    def _pixels(self, points: Iterable[Point]) -> list[Point]:
        return [(clamp(x, -3, 4) * self.width, clamp(y, -3, 4) * self.height) for x, y in points]
