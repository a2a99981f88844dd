"""Graphs of functions: curves given by formula or by name, and marked points."""

import re
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from irg_bench.games.reconstruction.baselines.sketch.axes import Axes, Plot, numbered
from irg_bench.games.reconstruction.baselines.sketch.colours import (
    Colour,
    colour_in,
    colours_in,
    distance,
    nth_colour,
)
from irg_bench.games.reconstruction.baselines.sketch.formulas import evaluate
from irg_bench.games.reconstruction.baselines.sketch.pen import Pen, Point
from irg_bench.games.reconstruction.baselines.sketch.sentences import NUMBER, REMOVE, Sentence, has

_FORMULA = re.compile(r"(?:\by|\b[fgh]\(x\)) ?= ?")
_BY_NAME = {
    "parabola.{0,20}down\\w*|(?:downward|inverted).{0,20}parabola": "4-x^2/2",
    "parabola|quadratic|u-shaped": "x^2/2-3",
    "cosine": "3cos(x)", "sine|sinusoid\\w*|wave": "3sin(x)",
    "cubic": "x^3/8-x", "exponential": "2^x", "logarithm\\w*": "ln(x)", "hyperbola": "1/x",
    "bell|gaussian": "4e^(-x^2/2)", "v[ -]shaped?": "|x|", "s-shaped|sigmoid": "4/(1+e^(-2x))",
    "(?:falling|decreasing) (?:straight )?line": "-x", "(?:straight|rising) line|linear": "x",
}  # fmt: skip


@dataclass
class Curve:
    formula: str
    colour: Colour
    dashed: bool
    guessed: bool


@dataclass
class Graph:
    axes: Axes = field(default_factory=Axes)
    curves: list[Curve] = field(default_factory=list)
    points: dict[Point, Colour | None] = field(default_factory=dict)
    cross: bool = True

    def read(self, sentence: Sentence) -> None:
        if not has("shaded", sentence.words):
            self.axes.read(sentence)
        self.cross &= not has("(?:left|bottom) edges?", sentence.words)
        removing = REMOVE.search(sentence.words)
        for clause in re.split(r"; |,? and (?=an? |the |y ?=)", sentence.text.lower())[:8]:
            colour = colour_in(clause)
            written = _FORMULA.search(clause)
            name = next((f for names, f in _BY_NAME.items() if has(names, clause)), "")
            known = [c for c in self.curves if colour and distance(c.colour, colour) < 60]
            for x, y in re.findall(rf"\(({NUMBER}), ?({NUMBER})\)", clause):
                if removing:
                    self.points.pop((float(x), float(y)), None)
                elif len(self.points) < 40 and has(r"dots?|points?|mark\w*", clause):
                    self.points[float(x), float(y)] = colour
            if has("dots?|points?|background|grid|shaded", clause) and not written:
                continue
            if removing and has(f"curve|line|{'|'.join(_BY_NAME)}", clause):
                self.curves = [c for c in self.curves if c not in (known or self.curves[-1:])]
            elif written and evaluate(clause[written.end() :], np.zeros(1)) is not None:
                # A formula replaces a guess, or the curve that it corrects.
                old = [c for c in self.curves if c.guessed]
                if has("should|change|make|instead", clause):
                    old = known or self.curves[-1:]
                self.curves = [c for c in self.curves if c not in old][:7]
                colour = colour or (old[0].colour if old else nth_colour(len(self.curves)))
                self.curves.append(Curve(clause[written.end() :], colour, "dash" in clause, False))
            elif name and not known and (not self.curves or has("add|an?", clause)):
                colour = colour or nth_colour(len(self.curves))
                self.curves = [*self.curves[:7], Curve(name, colour, "dash" in clause, True)]
            elif not self.curves and has("curve", clause):
                self.curves.append(Curve(_BY_NAME["cubic"], colour or nth_colour(0), False, True))
            elif (
                colour and self.curves and (name or has("the (?:\\w+ )?curve|it|the line", clause))
            ):
                (known or self.curves)[0].colour = colours_in(clause)[-1]

    def paint(self, pen: Pen) -> None:
        across, up = self.axes.x.span or (-5, 5), self.axes.y.span or (-5, 5)
        left, *rest = self.axes.paint_titles(pen, [])
        plot = Plot((0.08 if self.cross else left, rest[0], rest[1], rest[2]), across, up)
        plot.paint(
            pen, self.axes, numbered(self.axes.x, across), numbered(self.axes.y, up), self.cross
        )
        for curve in self.curves:
            limits = re.search(rf"from x ?= ?({NUMBER}) to (?:x ?= ?)?({NUMBER})", curve.formula)
            low, high = (float(limits[1]), float(limits[2])) if limits else across
            xs = np.linspace(low, high, 400)
            ys = evaluate(curve.formula, xs)
            pairs = zip(xs.tolist(), [] if ys is None else ys.tolist(), strict=False)
            for visible, run in groupby(pairs, lambda pair: up[0] <= pair[1] <= up[1]):
                if visible:
                    pen.line([plot.at(*pair) for pair in run], curve.colour, 0.006, curve.dashed)
        for (x, y), colour in self.points.items():
            pen.dot(at := plot.at(x, y), colour)
            pen.text((at[0] + 0.05, at[1] - 0.03), f"({x:g}, {y:g})")
