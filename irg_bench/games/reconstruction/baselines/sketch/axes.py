"""What charts and graphs share: a title, two axes, a grid and a legend."""

import math
import re
from dataclasses import dataclass, field

from irg_bench.games.reconstruction.baselines.sketch.colours import Colour, colour_in, named
from irg_bench.games.reconstruction.baselines.sketch.pen import THIN, Pen, Point, box, clamp
from irg_bench.games.reconstruction.baselines.sketch.sentences import (
    NUMBER,
    QUOTE,
    REMOVE,
    Sentence,
    has,
)

_AXIS = re.compile(r"\b(?:(x|horizontal)|y|vertical)[ -]axis|\b(?:(x)|y) (?=(?:\w+ )?from)")
_VALUE = rf"({NUMBER}|-?(?=π))(π?)(?:/([1-9]))?"


@dataclass
class Axis:
    span: tuple[float, float] | None = None
    step: float = 0
    label: str = ""

    def ticks(self, low: float, high: float) -> list[float]:
        step = self.step
        if not (high - low) / 24 <= step <= high - low:
            power = 10 ** math.floor(math.log10((high - low) / 8))
            step = next(n * power for n in (1, 2, 5, 10, 20) if n * power * 8 >= high - low)
        first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
        return [n * step for n in range(first, last + 1)]


@dataclass
class Axes:
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    title: str = ""
    grid: bool = False
    legend: str = ""
    panel: Colour | None = None

    def read(self, sentence: Sentence) -> bool:
        """Take in what it says of the frame. True if it gave an axis its range or its label."""
        text, words, told = sentence.text, sentence.words, False
        unwanted = bool(REMOVE.search(words)) or has("no|without", words)
        if title := re.search(r'\b(?:title\w*|heading)\b[^"]{0,40}"(_+)"|^title: (.+)', words):
            self.title = text[slice(*title.span(title.lastindex or 1))]
        elif unwanted and has("title", words):
            self.title = ""
        if has("grid ?(?:lines)?", words):
            self.grid = not unwanted
        if has("legend", words):
            self.legend = "" if unwanted else "right" if has("right", words) else "bottom"
        if has("plot area", words):
            self.panel = colour_in(words)
        found = list(_AXIS.finditer(words))
        for index, match in enumerate(found):
            end = found[index + 1].start() if found[index + 1 :] else len(words)
            axis, said = self.x if match[1] or match[2] else self.y, text[match.end() : end]
            if span := re.search(rf"{_VALUE}%? ?(?:to|-) ?{_VALUE}", said):
                low, high = _value(*span.groups()[:3]), _value(*span.groups()[3:])
                axis.span, told = (low, high) if high - low > 1e-3 else axis.span, True
            if step := re.search(
                rf"(?:steps? of|increments? of|intervals? of|every) {_VALUE}", said
            ):
                axis.step = _value(*step.groups())
            if len(labels := QUOTE.findall(said)) == 1:
                axis.label, told = labels[0], True
        return told

    def paint_titles(
        self, pen: Pen, key: list[tuple[str, Colour]]
    ) -> tuple[float, float, float, float]:
        """Draw the title, axis labels and legend; returns the bounds left for the plot."""
        pen.text((0.5, 0.05), self.title, 0.042)
        left, top, right, bottom = 0.13, 0.12 if self.title else 0.06, 0.95, 0.9
        key = [(name, colour) for name, colour in key if name and self.legend][:10]
        for index, (name, colour) in enumerate(key):
            if self.legend == "right":
                right, room, x, y = 0.76, 0.17, 0.79, 0.5 + 0.05 * (index - len(key) / 2)
            else:
                room = min(0.2, 0.9 / len(key)) - 0.03
                bottom, x, y = 0.84, 0.5 + (room + 0.03) * (index - len(key) / 2), 0.96
            pen.shape(box(x, y - 0.012, x + 0.024, y + 0.012), colour)
            pen.text((x + 0.03 + min(room, len(name) * 0.015) / 2, y), name, room=room)
        pen.text(((left + right) / 2, bottom + 0.07), self.x.label)
        pen.upright_text((0.03, (top + bottom) / 2), self.y.label)
        return left, top, right, bottom


@dataclass(frozen=True)
class Plot:
    """The mapping from data to the picture."""

    bounds: tuple[float, float, float, float]
    x: tuple[float, float]
    y: tuple[float, float]

    def at(self, x: float, y: float) -> Point:
        left, top, right, bottom = self.bounds
        across = clamp((x - self.x[0]) / (self.x[1] - self.x[0]))
        up = clamp((y - self.y[0]) / (self.y[1] - self.y[0]))
        return left + across * (right - left), bottom - up * (bottom - top)

    def paint(
        self, pen: Pen, axes: Axes, xs: dict[float, str], ys: dict[float, str], cross: bool = False
    ) -> None:
        """Draw both axes with these tick labels, through the origin or along the edges."""
        left, top, right, bottom = self.bounds
        pen.shape(box(*self.bounds), axes.panel)
        x0, y0 = self.at(0, 0) if cross else (left, bottom)
        faint = named("white" if axes.panel else "gainsboro")
        for value, label in xs.items():
            x = self.at(value, 0)[0]
            if axes.grid:
                pen.line([(x, top), (x, bottom)], faint, THIN)
            pen.text((x, y0 + 0.027), label, 0.026, room=(right - left) / len(xs))
        for value, label in ys.items():
            y = self.at(0, value)[1]
            if axes.grid:
                pen.line([(left, y), (right, y)], faint, THIN)
            pen.text((x0 - min(0.06, 0.015 + 0.007 * len(label)), y), label, 0.026, room=0.11)
        pen.line([(left, y0), (right, y0)], width=THIN)
        pen.line([(x0, top), (x0, bottom)], width=THIN)


def numbered(axis: Axis, span: tuple[float, float]) -> dict[float, str]:
    return {value: f"{value:.4g}" for value in axis.ticks(*span)}


def _value(number: str, pi: str, divisor: str | None) -> float:
    return (
        float(number + "1" if number in ("", "-") else number)
        * (math.pi if pi else 1)
        / int(divisor or 1)
    )
