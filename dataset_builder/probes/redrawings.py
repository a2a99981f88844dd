"""Simple figures that two drawing programs lay out afresh, as a generator would.

A restyled target keeps its layout. A redrawing does not: its plot area, ticks, shades and canvas
are its own. These probes keep the judge useful on such pictures.
"""

import io
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import matplotlib
import resvg_py
from PIL import Image, ImageDraw, ImageFont

Point = tuple[float, float]
Colour = tuple[int, ...]

_FONTS = {
    "DejaVu Sans": "DejaVuSans.ttf",
    "DejaVu Serif": "DejaVuSerif.ttf",
    "DejaVu Sans Mono": "DejaVuSansMono.ttf",
    "STIXGeneral": "STIXGeneral.ttf",
}
_COLOURS = (
    *((214, 48, 44), (40, 100, 200), (50, 160, 70), (245, 150, 30)),
    *((140, 80, 180), (240, 215, 50), (120, 120, 120), (40, 190, 200)),
)
_WORDS = ("North", "Sales", "Tea", "Check", "Load", "April", "Rice", "Plan", "Store", "Oak", "Send")
_INK = (20, 20, 20)


@dataclass(frozen=True)
class Content:
    """What a figure shows: for each part a value from 0 to 1, a colour, a word and a place."""

    kind: str
    values: tuple[float, ...]
    colours: tuple[Colour, ...]
    words: tuple[str, ...]
    places: tuple[Point, ...]
    links: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Look:
    """Everything else."""

    svg: bool
    size: tuple[int, int]
    #: Left, top, right and bottom, as shares of the canvas.
    margins: tuple[float, ...]
    font: str
    font_size: int
    line: int
    paper: Colour
    ticks: int
    framed: bool
    ruled: bool
    titled: bool
    girth: float


@dataclass
class _Sheet:
    """Marks in plot coordinates, from (0, 0) at bottom left to (1, 1), for either painter."""

    look: Look
    paths: list[tuple[list[Point], Colour | None, Colour | None]] = field(default_factory=list)
    texts: list[tuple[Point, str]] = field(default_factory=list)

    def at(self, point: Point, right: float = 0, down: float = 0) -> Point:
        (width, height), (left, top, other, bottom) = self.look.size, self.look.margins
        x, y = left + point[0] * (1 - left - other), top + (1 - point[1]) * (1 - top - bottom)
        return x * width + right, y * height + down

    def line(self, *points: Point, colour: Colour = _INK) -> None:
        self.paths.append(([self.at(p) for p in points], None, colour))

    def fill(self, points: Sequence[Point], colour: Colour, edge: Colour | None = None) -> None:
        self.paths.append(([self.at(p) for p in [*points, points[0]]], colour, edge))

    def text(self, point: Point, words: str, right: float = 0, down: float = 0) -> None:
        self.texts.append((self.at(point, right, down), words))


def _arc(
    centre: Point, radius: float, steps: int, start: float = 0, span: float = 1
) -> list[Point]:
    turns = (2 * math.pi * (start + span * step / steps) for step in range(steps + 1))
    return [(centre[0] + radius * math.sin(t), centre[1] + radius * math.cos(t)) for t in turns]


def _box(left: float, bottom: float, right: float, top: float) -> list[Point]:
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def _axes(sheet: _Sheet, content: Content) -> list[float]:
    sheet.line((0, 1), (0, 0), (1, 0), *([(1, 1), (0, 1)] if sheet.look.framed else []))
    for tick in range(sheet.look.ticks + 1):
        y = tick / sheet.look.ticks
        sheet.line((-0.012, y), (0, y))
        if sheet.look.ruled and 0 < y < 1:
            sheet.fill(_box(0, y - 0.001, 1, y + 0.001), (215, 215, 215))
        sheet.text((0, y), f"{100 * y:.0f}", right=-8 - sheet.look.font_size)
    xs = [(index + 0.5) / len(content.values) for index in range(len(content.values))]
    for x, word in zip(xs, content.words, strict=False):
        sheet.text((x, 0), word, down=sheet.look.font_size)
    if sheet.look.titled:
        sheet.text((0.5, 1), " and ".join(content.words[-2:]), down=-sheet.look.font_size)
    return xs


def _bars(sheet: _Sheet, content: Content) -> None:
    half = sheet.look.girth * 0.36 / len(content.values)
    for x, value, colour in zip(
        _axes(sheet, content), content.values, content.colours, strict=False
    ):
        sheet.fill(_box(x - half, 0, x + half, value), colour)


def _series(sheet: _Sheet, content: Content) -> None:
    sheet.line(*zip(_axes(sheet, content), content.values, strict=True), colour=content.colours[0])


def _points(sheet: _Sheet, content: Content) -> None:
    colour = content.colours[0] if content.places[0][0] > 0.3 else _INK
    for point in zip(_axes(sheet, content), content.values, strict=True):
        sheet.fill(_arc(point, 0.017 * sheet.look.girth, 16), colour)


def _pie(sheet: _Sheet, content: Content) -> None:
    start = 0.0
    for value, colour, word in zip(content.values, content.colours, content.words, strict=False):
        span = value / sum(content.values)
        sheet.fill([(0.5, 0.5), *_arc((0.5, 0.5), 0.42, 30, start, span)], colour)
        sheet.text(_arc((0.5, 0.5), 0.52, 2, start, span)[1], word)
        start += span


def _shapes(sheet: _Sheet, content: Content) -> None:
    for value, colour, place in zip(content.values, content.colours, content.places, strict=False):
        sides = (3, 4, 40)[sum(_nearest(colour)) % 3]
        radius = (0.07 + 0.1 * value) * sheet.look.girth**0.3
        sheet.fill(_arc(place, radius, sides, 0.125 * (sides == 4)), colour)


def _nearest(colour: Colour) -> Colour:
    return min(_COLOURS, key=lambda known: math.dist(known, colour))


def _polygon(sheet: _Sheet, content: Content) -> None:
    count = len(content.values)
    corners = []
    for index, value in enumerate(content.values):
        turn = (index + content.places[0][0]) / count
        corners.append(_arc((0.5, 0.5), 0.3 + 0.22 * value, 1, turn)[0])
        sheet.text(_arc((0.5, 0.5), 0.35 + 0.22 * value, 1, turn)[0], "ABCDEF"[index])
    sheet.line(*corners, corners[0])
    for first, second in content.links:
        sheet.line(corners[first], corners[second])


def _network(sheet: _Sheet, content: Content) -> None:
    for first, second in content.links:
        sheet.line(content.places[first], content.places[second])
    wide, high = 0.11 * sheet.look.girth, 0.055
    for (x, y), word in zip(content.places[: len(content.values)], content.words, strict=False):
        pale = tuple((channel + 3 * 255) // 4 for channel in content.colours[0])
        sheet.fill(_box(x - wide, y - high, x + wide, y + high), pale, _INK)
        sheet.text((x, y), word)


_KINDS: dict[str, Callable[[_Sheet, Content], None]] = {
    draw.__name__[1:]: draw for draw in (_bars, _series, _points, _pie, _shapes, _polygon, _network)
}
KINDS = tuple(_KINDS)


def _font_file(look: Look) -> str:
    return str(Path(matplotlib.get_data_path(), "fonts", "ttf", _FONTS[look.font]))


def _paint_with_pillow(sheet: _Sheet) -> Image.Image:
    image = Image.new("RGB", sheet.look.size, sheet.look.paper)
    pen = ImageDraw.Draw(image)
    for points, fill, edge in sheet.paths:
        if fill:
            pen.polygon(points, fill=fill)
        if edge:
            pen.line(points, fill=edge, width=sheet.look.line, joint="curve")
    font = ImageFont.truetype(_font_file(sheet.look), sheet.look.font_size)
    for point, words in sheet.texts:
        pen.text(point, words, fill=_INK, font=font, anchor="mm")
    return image


def _paint_with_svg(sheet: _Sheet) -> Image.Image:
    look = sheet.look
    parts = [f'<rect width="100%" height="100%" fill="rgb{look.paper}"/>']
    for points, fill, edge in sheet.paths:
        inside, outline = (f"rgb{colour}" if colour else "none" for colour in (fill, edge))
        path = " ".join(f"{x:.2f},{y:.2f}" for x, y in points)
        parts.append(f'<polyline points="{path}" fill="{inside}" stroke="{outline}"/>')
    for (x, y), words in sheet.texts:
        parts.append(f'<text x="{x:.2f}" y="{y + 0.35 * look.font_size:.2f}">{words}</text>')
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{look.size[0]}" height="{look.size[1]}" '
        f'font-family="{look.font}" font-size="{look.font_size}" text-anchor="middle" '
        f'stroke-width="{look.line}" stroke-linejoin="round">{"".join(parts)}</svg>'
    )
    png = resvg_py.svg_to_bytes(svg, skip_system_fonts=True, font_files=[_font_file(look)])
    return Image.open(io.BytesIO(bytes(png))).convert("RGB")


def _lay_out(content: Content, look: Look) -> _Sheet:
    sheet = _Sheet(look)
    _KINDS[content.kind](sheet, content)
    return sheet


def draw(content: Content, look: Look, texts: Sequence[str] = ()) -> Image.Image:
    """`texts`, if given, replace the figure's `labels`."""
    sheet = _lay_out(content, look)
    if texts:
        sheet.texts = [(at, text) for (at, _), text in zip(sheet.texts, texts, strict=True)]
    return (_paint_with_svg if look.svg else _paint_with_pillow)(sheet)


def labels(content: Content, look: Look) -> list[str]:
    return [text for _, text in _lay_out(content, look).texts]


def falsified(label: str, rng: random.Random) -> str:
    """A label of the same shape, with other letters and digits."""
    groups = ("1234567890", "aeiou", "bcdfghkmnprstvy", "ABCDEFGHKLMNPRST")
    others = {own: group.replace(own, "") for group in groups for own in group}
    others |= dict.fromkeys("jlqwxz", groups[2]) | dict.fromkeys("IJOQUVWXYZ", groups[3])
    return "".join(rng.choice(others.get(character, character)) for character in label)


def sample_content(kind: str, rng: random.Random) -> Content:
    count = rng.choice((1, 1, 2, 3, 4)) if kind == "shapes" else rng.randint(4, 6)
    cells = [(x, y) for x in (0.15, 0.5, 0.85) for y in (0.15, 0.5, 0.85)]
    places = [(x + rng.uniform(-0.04, 0.04), y + rng.uniform(-0.08, 0.08)) for x, y in cells]
    if kind == "polygon":
        links = [(start := rng.randrange(count), (start + 2) % count)]
    else:
        links = [(rng.randrange(index), index) for index in range(1, count)]
    values = [0.15 + 0.8 * (step + rng.random()) / count for step in range(count)]
    return Content(
        kind,
        tuple(rng.sample(values, count)),
        tuple(rng.sample(_COLOURS, 8)),
        tuple(rng.sample(_WORDS, 8)),
        tuple(rng.sample(places, 9)),
        tuple(links),
    )


def sample_look(rng: random.Random) -> Look:
    return Look(
        svg=rng.random() < 0.5,
        size=rng.choice([(512, 512), (512, 512), (448, 448), (512, 400)]),
        margins=tuple(rng.uniform(low, low + 0.09) for low in (0.1, 0.08, 0.05, 0.09)),
        font=rng.choice(list(_FONTS)),
        font_size=rng.randint(12, 19),
        line=rng.randint(1, 4),
        paper=rng.choice([(255, 255, 255), tuple(rng.randint(232, 255) for _ in range(3))]),
        ticks=rng.choice([2, 4, 5]),
        framed=rng.random() < 0.5,
        ruled=rng.random() < 0.3,
        titled=rng.random() < 0.7,
        girth=rng.uniform(0.8, 1.15),
    )


def redraw(content: Content, look: Look, rng: random.Random) -> Image.Image:
    """The same content by the other program, in other margins, type, lines and paper."""
    fresh = sample_look(rng)
    kept = replace(fresh, framed=look.framed, titled=look.titled, girth=look.girth)
    return draw(content, replace(kept, svg=not look.svg))


def sketch(content: Content, rng: random.Random) -> Image.Image:
    """As if from a description: every choice made afresh, every value and shade a little off."""

    def near(value: float, by: float) -> float:
        return value + rng.uniform(-by, by)

    rough = replace(
        content,
        values=tuple(near(value, 0.06) for value in content.values),
        colours=tuple(
            tuple(min(255, max(0, round(near(c, 28)))) for c in colour)
            for colour in content.colours
        ),
        places=tuple((near(x, 0.07), near(y, 0.07)) for x, y in content.places),
    )
    return draw(rough, sample_look(rng))


def mistakes(content: Content) -> Iterator[tuple[str, Content]]:
    """Each single mistake that this figure allows, with its kind."""
    values, kind = content.values, content.kind
    if kind in ("bars", "series", "points", "pie"):
        swap = {min(values): max(values), max(values): min(values)}
        yield "value", replace(content, values=tuple(swap.get(v, v) for v in values))
        yield "value", replace(content, values=((values[0] + 0.3) % 0.9 + 0.1, *values[1:]))
    if kind in ("bars", "series", "points", "pie", "shapes") and len(values) > 1:
        yield "count", replace(content, values=values[:-1])
    if kind in ("bars", "series", "pie"):
        yield "colour", replace(content, colours=(content.colours[-1], *content.colours[1:]))
    if kind == "shapes":
        (x, y), *others = content.places
        yield "position", replace(content, places=((x + math.copysign(0.24, 0.5 - x), y), *others))
        yield "value", replace(content, values=(-0.1 if values[0] > 0.4 else 1.1, *values[1:]))
    if kind in ("shapes", "network"):
        yield "position", replace(content, places=(content.places[-1], *content.places[1:]))
    if kind in ("polygon", "network"):
        yield "line", replace(content, links=content.links[:-1])
    if kind == "polygon":
        turned = tuple((end + 1) % len(values) for end in content.links[0])
        yield "line", replace(content, links=((turned[0], turned[1]),))
