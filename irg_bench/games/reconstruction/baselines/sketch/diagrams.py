"""Flow charts, trees and networks: labelled nodes joined by arrows or lines."""

import math
import re
from dataclasses import dataclass, field
from itertools import pairwise

from irg_bench.games.reconstruction.baselines.sketch import places
from irg_bench.games.reconstruction.baselines.sketch.colours import WHITE, Colour, colour_in, ink_on
from irg_bench.games.reconstruction.baselines.sketch.pen import Pen, Point, arc, box, clamp, towards
from irg_bench.games.reconstruction.baselines.sketch.sentences import (
    COUNTS,
    QUOTE,
    REMOVE,
    Sentence,
    has,
)

MAX_NODES = 30
_SHAPES = {
    "diamonds?|decision": "diamond",
    "circles?|circular": "circle",
    "ovals?|ellipses?|pills?": "oval",
    "box(?:es)?|rectangles?|squares?": "box",
}
_JOINS = r"->|--| - |^-$|\b(?:to|then|followed by|child(?:ren)?|branches into)\b"
_LINKING = (
    r"arrows?|lines?|edges?|connect\w*|link\w*|join\w*|leads?|points?|goes|flows"
    r"|then|followed|child\w*|branch\w*"
)


@dataclass
class Node:
    shape: str
    colour: Colour | None
    at: Point | None = None


@dataclass
class Diagram:
    size: tuple[int, int]
    nodes: dict[str, Node] = field(default_factory=dict)
    #: From and to, with whether it has a head and what is written on it.
    edges: dict[tuple[str, str], tuple[bool, str]] = field(default_factory=dict)
    usual: Node = field(default_factory=lambda: Node("box", None))
    title: str = ""
    across: bool = False
    count: int = 3
    #: Until the text joins two nodes, each is taken to lead to the next.
    joined: bool = False

    def read(self, sentence: Sentence) -> None:
        words, found = sentence.words, self._labels(sentence.text)
        self.across |= has("left to right|horizontal", words)
        if many := re.search(
            rf"\b([1-9]|{'|'.join(COUNTS)}) (?:\w+ )?(?:boxes|nodes|circles|steps)", words
        ):
            self.count = COUNTS.get(many[1]) or int(many[1].replace("zero", "1"))
        linking = has(_LINKING, words) or "->" in words
        if not found and not linking and (shape := _shape(words)):
            self.usual = Node(shape, colour_in(words))
            for node in self.nodes.values() if has("all|make|should|are", words) else ():
                node.colour = self.usual.colour or node.colour
        # In 'red boxes "A" and "B"' the look is said once and holds for both.
        look, source, previous, note, edge, end = "", "", "", "", None, 0
        for index, (label, start, stop) in enumerate(found):
            before, end = words[end:start], stop
            after = words[stop : found[index + 1][1] if found[index + 1 :] else None]
            if has(r"title\w*", before):
                self.title = label
            elif (
                linking and not _shape(before) and re.search(r"(?:labell?ed|marked|\() ?$", before)
            ):
                if edge and not has(_LINKING, before):
                    self.edges[edge] = self.edges[edge][0], label
                else:
                    note = label
            elif REMOVE.search(words):
                self._remove(label, previous, linking)
                previous = label
            elif label in self.nodes or len(self.nodes) < MAX_NODES:
                look = before if _shape(before) else look
                self._read_node(label, look, after, words)
                source = _source(source, previous, before, after, words)
                if linking and source and source != label:
                    headless = has(r"lines?|edges?|child\w*", words) and not has("arrows?", words)
                    edge, self.joined = (source, label), True
                    self.edges[edge], note = (not headless, note), ""
                previous = label

    def _labels(self, text: str) -> list[tuple[str, int, int]]:
        """Quoted text, the links of a chain such as A -> B, and nodes already named."""
        known = "|".join(map(re.escape, sorted(self.nodes, key=len, reverse=True))) or "(?!)"
        name = r"[A-Z0-9]\w{0,20}(?: [a-z]{1,20}){0,2}\??"
        pattern = (
            rf"{QUOTE.pattern}|(?<!\w)(?!^A [a-z]+ [a-z])({known})(?!\w)"
            rf"|(?<!\w)({name})(?= ?->)|(?:(?<=->)|(?<=-> ))({name})"
        )
        return [
            (match[match.lastindex or 0], *match.span()) for match in re.finditer(pattern, text)
        ]

    def _read_node(self, label: str, look: str, after: str, words: str) -> None:
        node = self.nodes.setdefault(label, Node(self.usual.shape, self.usual.colour))
        look = re.split(rf"(?:[;:]|, an?| and an?|\b(?:{_LINKING})) ", look)[-1]
        own = re.split(rf";|, (?:then |and )?an? | and |->|\b(?:{_LINKING}|going)\b", after)[0]
        node.shape = _shape(look) or _shape(own) or node.shape
        node.colour = colour_in(look) or colour_in(own) or node.colour
        x, y = places.place_in(re.sub(r"(?:left|right) of", "", own), self.size)
        if node.at and has("move|shift", words) and (step := places.shift_in(own, self.size)):
            x, y = node.at[0] + step[0], node.at[1] + step[1]
        if x and y:
            node.at = clamp(x, 0.06, 0.94), clamp(y, 0.05, 0.95)

    def _remove(self, label: str, previous: str, linking: bool) -> None:
        if not linking:
            self.nodes.pop(label, None)
        gone = {label, previous} if linking else {label}
        self.edges = {ends: edge for ends, edge in self.edges.items() if not gone <= set(ends)}

    def paint(self, pen: Pen) -> None:
        pen.text((0.5, 0.05), self.title, 0.042)
        nodes, edges = self.nodes, self.edges
        if not nodes:
            nodes = {" " * (n + 1): self.usual for n in range(self.count)}
        if not self.joined:
            edges = dict.fromkeys(pairwise(nodes), (True, ""))
        at = self._layout(nodes, edges)
        half = {label: _half_size(label, node) for label, node in nodes.items()}
        for (source, target), (head, note) in edges.items():
            start, end = at[source], at[target]
            length = math.dist(start, end) or 1
            reach = min(
                size * length / (abs(a - b) + 1e-9)
                for size, a, b in zip(half[target], start, end, strict=True)
            )
            tip = towards(end, start, half[target][0] if nodes[target].shape == "circle" else reach)
            pen.line([start, tip])
            if head:
                pen.arrowhead(start, tip)
            pen.text(((start[0] + end[0]) / 2 + 0.03, (start[1] + end[1]) / 2 - 0.015), note)
        for label, node in nodes.items():
            (x, y), (rx, ry) = at[label], half[label]
            outline = (
                box(x - rx, y - ry, x + rx, y + ry) if node.shape == "box" else arc((x, y), rx, ry)
            )
            pen.shape(
                outline[::15] if node.shape == "diamond" else outline, node.colour or WHITE, pen.ink
            )
            pen.text((x, y), label, 0.03, ink_on(node.colour or WHITE), rx * 1.8)

    def _layout(
        self, nodes: dict[str, Node], edges: dict[tuple[str, str], tuple[bool, str]]
    ) -> dict[str, Point]:
        """A node with no stated place goes one level after the earlier nodes that lead to it."""
        level: dict[str, int] = {}
        for index, label in enumerate(nodes):
            above = [level[a] + 1 for a, b in edges if b == label and a in level]
            level[label] = max(above, default=0) if edges else index
        at = {}
        for label, node in nodes.items():
            row = [other for other in nodes if level[other] == level[label]]
            along = 0.06 + 0.9 * (level[label] + 0.5) / (max(level.values()) + 1)
            aside = (row.index(label) + 0.5) / len(row)
            at[label] = node.at or ((along, aside) if self.across else (aside, along))
        return at


def _source(source: str, previous: str, before: str, after: str, words: str) -> str:
    """The node that leads to the one between `before` and `after`, or "" if none does."""
    if re.search(_JOINS, before) and not before.endswith("from "):
        return source if source and re.search(r"(?:,| and) to ", before) else previous
    if re.fullmatch(r"\)?(?:,|,? and) ", before) and not re.match(rf" ?(?:{_JOINS}|-)", after):
        return source or (previous if has("between|joins?|connects?", words) else "")
    return ""


def _shape(words: str) -> str:
    return next((shape for names, shape in _SHAPES.items() if has(names, words)), "")


def _half_size(label: str, node: Node) -> Point:
    width = clamp(0.025 + 0.008 * len(label), 0.05 if label.strip() else 0.1, 0.12)
    return {"circle": (width, width), "diamond": (width + 0.03, 0.06)}.get(
        node.shape, (width, 0.038)
    )
