"""The `sketch` generator: a rule-based baseline that draws what plain English names."""

import re
from collections.abc import Sequence

from PIL.Image import Image

from irg_bench.games.reconstruction.baselines.sketch.backdrop import Backdrop
from irg_bench.games.reconstruction.baselines.sketch.chart_painting import paint_chart
from irg_bench.games.reconstruction.baselines.sketch.charts import Chart
from irg_bench.games.reconstruction.baselines.sketch.diagrams import Diagram
from irg_bench.games.reconstruction.baselines.sketch.geometry import POLYGONS, Figure
from irg_bench.games.reconstruction.baselines.sketch.graphs import Graph
from irg_bench.games.reconstruction.baselines.sketch.pen import Pen
from irg_bench.games.reconstruction.baselines.sketch.scene import Scene
from irg_bench.games.reconstruction.baselines.sketch.sentences import Sentence, has, split_sentences
from irg_bench.messages import DrawRequest

#: Part of the player's identity. Raise it when the same text would give a different picture.
VERSION = 1

# Phrases that say what sort of picture it is, the more telling first.
_SORTS = {
    "pie": r"pie|do(?:ugh)?nut (?:chart|graph)|half-do(?:ugh)?nut|ring chart",
    "bar": r"(?:bar|column) ?(?:chart|graph|plot|diagram)|histogram",
    "line": r"line (?:chart|graph|plot)",
    "graph": (
        r"function|parabola|sine|cosine|hyperbola|coordinate (?:plane|system|grid)"
        r"|y ?= ?[^a-wyz,]{0,12}x"
    ),
    "geometry": r"geometry|geometric (?:figure|diagram|construction)|tangent|chord|vertices",
    "diagram": (
        r"flow ?(?:chart|diagram)|(?:org\w+|hierarchy) chart|nodes?|(?:tree|state"
        r"|network|block) diagram|mind map"
    ),
}


def draw(request: DrawRequest) -> Image:
    """Read every instruction afresh, oldest first, and draw the result."""
    sentences = split_sentences(request.instructions or (request.prompt,))
    picture = _picture(_sort(sentences), request.size)
    backdrop = Backdrop()
    for sentence in sentences:
        backdrop.read(sentence.words)
        picture.read(sentence)
    pen = Pen(request.size, backdrop.colour)
    if isinstance(picture, Scene):
        picture.paint(pen, backdrop)
    elif isinstance(picture, Chart):
        paint_chart(pen, picture, backdrop.colour)
    else:
        picture.paint(pen)
    return pen.finish()


def _sort(sentences: Sequence[Sentence]) -> str:
    """The sort of picture first named, unless a later sentence asks for another."""
    chosen = ""
    for sentence in sentences:
        words = sentence.words
        sort = next((sort for sort, names in _SORTS.items() if has(f"(?:{names})s?", words)), "")
        if not sort and re.search(
            rf"\b(?i:{POLYGONS}|centre|center)(?: labell?ed(?: as)?)? [A-Z]{{1,8}}\b", sentence.text
        ):
            sort = "geometry"
        if sort and not has("no|not|remove", words):
            asked = has("should be an?|make it an?|(?:change|turn) it (?:in)?to|redraw", words)
            chosen = sort if asked or not chosen else chosen
    words = " ".join(sentence.words for sentence in sentences)
    if chosen or has("photo|photograph|scene", words):
        return chosen
    if "->" in words or has("diagram", words) or (has("arrows?", words) and words.count('"') > 3):
        return "diagram"
    return "bar" if has("bars|chart", words) else "graph" if has("graph|[xy]-axis", words) else ""


def _picture(sort: str, size: tuple[int, int]) -> Chart | Graph | Figure | Diagram | Scene:
    if sort in ("bar", "line", "pie"):
        return Chart(sort)
    if sort == "graph":
        return Graph()
    return (
        Figure(size) if sort == "geometry" else Diagram(size) if sort == "diagram" else Scene(size)
    )
