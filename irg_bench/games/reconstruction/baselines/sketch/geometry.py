"""Geometry figures: lettered points, and the lines, polygons, circles and angles that join them."""

import math
import re
from dataclasses import dataclass, field
from itertools import pairwise

from irg_bench.games.reconstruction.baselines.sketch import places
from irg_bench.games.reconstruction.baselines.sketch.colours import Colour, colour_in
from irg_bench.games.reconstruction.baselines.sketch.pen import Pen, Point, arc, clamp, towards
from irg_bench.games.reconstruction.baselines.sketch.sentences import QUOTE, REMOVE, Sentence, has

POLYGONS = "triangle|quadrilateral|square|rectangle|parallelogram|trapez\\w+|rhombus|kite|\\w+gon"
# A capital is a point unless it is the article that opens a sentence.
_LETTERS = re.compile(
    r"(?<![\w-])(?!^A (?!is\b|at\b|and\b|to\b|lies\b|should\b)[a-z0-9])[A-Z]{1,8}\b"
)


@dataclass
class Figure:
    size: tuple[int, int]
    points: dict[str, Point | None] = field(default_factory=dict)
    lines: dict[str, tuple[Colour | None, bool]] = field(default_factory=dict)
    fills: dict[str, Colour] = field(default_factory=dict)
    #: By the letter of the centre, which may be "": radius, colour and fill.
    circles: dict[str, tuple[float, Colour | None, Colour | None]] = field(default_factory=dict)
    #: What is written by a side ("AB") or in an angle ("ABC").
    notes: dict[str, tuple[str, Colour | None]] = field(default_factory=dict)

    def read(self, sentence: Sentence) -> None:
        words = sentence.words
        unquoted = QUOTE.sub(lambda quote: " " * len(quote[0]), sentence.text)
        found = list(_LETTERS.finditer(unquoted))
        names = [match[0] for match in found]
        if REMOVE.search(words):
            self._remove(names, words)
            return
        outline, *inside = re.split(r"\b(?:filled|shaded)\b", words)
        colour = colour_in(re.split(r" on | background", outline)[0])
        fill = colour_in(inside[0]) or colour if inside else None
        letters = [name for name in names if len(name) == 1]
        round_ = has("circle", words) and has("radius|cent(?:re|er)(?:e?d)?", words)
        for match, following in pairwise([*found, None]):
            if match and len(match[0]) == 1 and (not round_ or match[0] not in self.points):
                self._place(match[0], words[match.end() : following and following.start()], words)
        if has("(?<!semi)circle", words) and (round_ or not self.circles):
            self._read_circle(letters, words, colour, fill, round_)
        if has(POLYGONS, words) and len(letters) > 2 and not self.lines:
            names = ["".join(letters[: 3 if "triangle" in words else 8])]
        elif ends := re.search(r"(?:from|joins?|connects?) ([A-Z]) (?:to|and) ([A-Z])\b", unquoted):
            names = [ends[1] + ends[2]]
        note = QUOTE.search(sentence.text) or re.search(
            r"(?:=|\bis) (\d[\d.]*(?:°| ?c?m)?)", unquoted
        )
        for name in (name for name in names if len(name) > 1):
            self.points |= {letter: None for letter in name if letter not in self.points}
            if note and len(name) < 4 and len(names) == 1 and not has(POLYGONS, words):
                self.notes[name] = note[1], colour
            elif fill and len(name) > 2:
                self.fills[name] = fill
            if has("angles?|region|marks?", words) and not has("triangle", words):
                continue
            closed = name + name[0] if has(POLYGONS, words) and len(name) > 2 else name
            for side in map("".join, map(sorted, pairwise(closed))):
                if side not in self.lines or (not note and (colour or "dash" in words)):
                    self.lines[side] = colour, has("dashed|dotted", words)

    def _place(self, letter: str, said: str, words: str) -> None:
        old = self.points.get(letter)
        x, y = places.place_in(said, self.size)
        if old and has("move|shift", words) and (step := places.shift_in(said, self.size)):
            x, y = old[0] + step[0], old[1] + step[1]
        if x is None and y is None:
            self.points.setdefault(letter, None)
        else:
            across, down = old or (0.5, 0.5)
            self.points[letter] = clamp(x or across, 0.04, 0.96), clamp(y or down, 0.04, 0.96)

    def _read_circle(
        self,
        letters: list[str],
        words: str,
        colour: Colour | None,
        fill: Colour | None,
        centred: bool,
    ) -> None:
        centre = letters[0] if letters and centred else ""
        old = self.circles.pop("", None) or self.circles.get(centre) or (0.35, None, None)
        width = places.extent_in(words, self.size)[0]
        self.circles[centre] = width / 2 if width else old[0], colour or old[1], fill or old[2]

    def _remove(self, names: list[str], words: str) -> None:
        if has("circle", words):
            self.circles.clear()
        for name in names:
            self.points.pop(name, None)
            for parts in (self.lines, self.fills, self.notes):
                for key in [key for key in parts if set(name) <= set(key)]:
                    del parts[key]

    def paint(self, pen: Pen) -> None:
        # Points with no stated place go round the middle, so that "triangle ABC" is a triangle.
        at = {letter: point for letter, point in self.points.items() if point}
        at = dict.fromkeys(self.circles, (0.5, 0.5)) | at
        loose = [letter for letter in self.points if letter not in at]
        for index, letter in enumerate(loose):
            start = 360 * index / len(loose) - (45 if len(loose) == 4 else 0)
            at[letter] = arc((0.5, 0.5), 0.35, 0.35, start)[0]
        for name, shade in self.fills.items():
            pen.shape([at[letter] for letter in name], shade)
        for centre, (radius, colour, fill) in self.circles.items():
            pen.shape(arc(at[centre], radius, radius), fill, colour or pen.ink)

        for name, (colour, dashed) in self.lines.items():
            pen.line([at[letter] for letter in name], colour, dash=dashed)
        for name, (note, colour) in self.notes.items():
            first, last = at[name[0]], at[name[-1]]
            if len(name) == 2:
                middle = towards(first, last, math.dist(first, last) / 2)
                pen.text(towards(middle, (0.5, 0.5), -0.045), note, 0.034, colour)
                continue
            vertex = at[name[1]]
            start, end = (
                math.degrees(math.atan2(x - vertex[0], vertex[1] - y)) for x, y in (first, last)
            )
            end = start + (end - start + 180) % 360 - 180
            pen.line(arc(vertex, 0.055, 0.055, start, end), colour)
            pen.text(arc(vertex, 0.11, 0.11, start, end)[30], note, 0.034, colour)
        for letter in self.points:
            pen.dot(at[letter])
            away = (0.5, 0.5) if math.dist(at[letter], (0.5, 0.5)) > 0.02 else (0.6, 0.6)
            pen.text(towards(at[letter], away, -0.038), letter, 0.042)
