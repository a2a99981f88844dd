"""`network`: 44 or 64 named nodes in no order, with twice as many curved, coloured arrows.

Nodes and edges have the fields of a `diagram`, whose outlines and routes they share.
"""

import itertools
import math
import random
from collections.abc import Iterator

import numpy as np
from PIL.Image import Image

from dataset_builder.categories.charts.look import listed
from dataset_builder.categories.diagram import layout
from dataset_builder.categories.diagram.drawing import paint_arrow, paint_node
from dataset_builder.categories.frontier import look, placing
from dataset_builder.category import SIZE, Difficulty, Edit, Spec, Style
from dataset_builder.drawing import plane
from dataset_builder.drawing.canvas import canvas, to_image
from dataset_builder.drawing.colours import COLOURS, different_colour, distance, ink_on
from dataset_builder.drawing.pen import Pen, text_size
from dataset_builder.drawing.plane import Points
from dataset_builder.mistakes import first_of_each, shuffled, touching, untouched

COUNTS = {"easy": 44, "hard": 64}
_SHAPES = ("circle", "oval", "box", "pill", "rounded box")
_WIDTHS = {"thin": 1.4, "medium": 2.3, "thick": 3.4}
#: Arrow colours for a light background, whose ink is black, and for a dark one.
_ARROWS = {
    "black": ("red", "blue", "green", "purple", "brown", "magenta"),
    "white": ("yellow", "turquoise", "coral", "lime green", "pink", "sky blue"),
}
_SHORTEST, _LONGEST = 19, 190


def sample(rng: random.Random, difficulty: Difficulty, index: int) -> Spec:
    kind, count = placing.LAYOUTS[index % len(placing.LAYOUTS)], COUNTS[difficulty]
    background = look.in_turn(look.BACKGROUNDS, difficulty, index)
    colours = look.palette(rng, background, ink_on(background))
    lines = [ink_on(background), *rng.sample(_ARROWS[ink_on(background)], 4)]
    style = {"kind": kind, "background": background, "ink": ink_on(background), "line_width": 1.4}
    style |= look.lettering(rng, 12)
    # A network with too little room for its arrows is set out again.
    while True:
        nodes = _nodes(rng, style, count, colours)
        if edges := _edges(rng, nodes, 2 * count):
            for edge in edges:
                edge.update(colour=rng.choice(lines), width=rng.choice(list(_WIDTHS)))
            return style | {"nodes": nodes, "edges": edges}


def draw(spec: Spec, style: Style = Style()) -> Image:  # noqa: B008
    with canvas(style, spec["font"], background=COLOURS[spec["background"]]) as figure:
        pen = Pen(figure, style)
        for edge in spec["edges"]:
            width = _WIDTHS[edge["width"]]
            paint_arrow(pen, layout.route(spec, edge), edge["colour"], width, 6.5 + 1.4 * width)
        for node in spec["nodes"]:
            paint_node(pen, spec, node)
        return to_image(figure)


def describe(spec: Spec) -> str:
    nodes, edges = spec["nodes"], spec["edges"]
    names = {node["id"]: f'"{node["text"]}"' for node in nodes}
    sentences = [
        f"A network of {len(nodes)} named nodes with {spec['ink']} outlines and {len(edges)} "
        f"arrows, mostly curved, scattered on {spec['background']}. The largest nodes are first."
    ]
    sentences += [
        f"{names[node['id']]} is in the {node['fill']} {node['shape']}, "
        f"{plane.percent(node['size'][0])} wide, at {plane.coordinates(complex(*node['at']))}."
        for node in sorted(nodes, key=lambda node: -math.prod(node["size"]))
    ]
    for node in nodes:
        if arrows := [edge for edge in edges if edge["from"] == node["id"]]:
            ends = (f"{names[edge['to']]} ({_course(edge)})" for edge in arrows)
            sentences.append(f"{names[node['id']]} points to {listed(ends)}.")
    return " ".join(sentences)


def edits(spec: Spec, rng: random.Random) -> list[Edit]:
    makers = (_recolour, _rename, _remove_node, _remove_edge, _reverse)
    return first_of_each(make(spec, rng) for make in makers)


def _nodes(rng: random.Random, style: Spec, count: int, colours: list[str]) -> list[Spec]:
    nodes: list[Spec] = []
    for number in range(count):
        # The large nodes come first, while there is room for them.
        large = number < 9
        taken = [node["text"] for node in nodes]
        name = next(look.invented_names(rng, 4 if large or count < 50 else 3, taken))
        shape, text = rng.choice(_SHAPES), text_size(name, style["font"], style["font_size"])
        size = text + {"oval": 13 + 11j, "pill": 12 + 7j}.get(shape, 8 + 7j)
        size = (abs(text) + 4) * (1 + 1j) if shape == "circle" else size
        size += large * rng.uniform(4, 14) * (1 + 1j)
        nodes.append({"id": number, "text": name, "shape": shape, "fill": rng.choice(colours)})
        nodes[-1]["size"] = [math.ceil(size.real), math.ceil(size.imag)]
    pool, _ = placing.places(rng, style["kind"], 0.16 if count < 50 else 0.08, 20)
    radii = [sum(node["size"]) / 4 for node in nodes]
    for node, at in zip(nodes, placing.spread(rng, pool, radii, 500), strict=True):
        half = np.array(node["size"]) / 2 + 5
        node["at"] = np.clip([at.real, at.imag], half, SIZE - half).round().tolist()
    return nodes


def _edges(rng: random.Random, nodes: list[Spec], count: int) -> list[Spec]:
    """Arrows that can each be followed from end to end; none if there is no room for `count`."""
    centres, sizes = np.array([layout.box(node) for node in nodes]).T
    # Each node's gap to every other's box is checked before the slower search for routes.
    apart = _box_gaps(centres, centres, sizes + sizes[:, None])
    if (apart + np.eye(len(nodes)) * SIZE).min() < 4:
        return []
    lengths = np.abs(centres[:, None] - centres)
    pairs = [p for p in itertools.combinations(range(len(nodes)), 2) if lengths[p] < _LONGEST]
    edges: dict[tuple[int, int], Spec] = {}
    ink = heads = np.array([-99 + 0j])
    # Long arrows get a first turn, as short ones would leave no room for them.
    long = [pair for pair in shuffled(rng, pairs) if lengths[pair] > 105][: 4 * len(nodes)]
    short = sorted(pairs * 4, key=lambda pair: lengths[pair] * rng.uniform(1, 2.5))
    for pair in (*long, *short[: 30 * len(nodes)]):
        if pair in edges:
            continue
        a, b = shuffled(rng, pair)
        edge = {"from": a, "to": b, "via": [], "bend": rng.randint(-6, 6) / 20}
        path = layout.route({"nodes": [nodes[a], nodes[b]]}, edge)
        if len(path) < 2 or abs(path[0] - path[-1]) < _SHORTEST:
            continue
        head, path = path[np.abs(path - path[-1]) < 10][::4], path[::4]
        gaps = _box_gaps(path, centres, sizes).min(axis=0)
        gaps[[a, b]] = SIZE
        if gaps.min() > 3 and _is_clear(path, head, ink, heads):
            edges[pair] = edge
            ink, heads = np.concatenate([ink, path]), np.concatenate([heads, head])
            if len(edges) == count:
                linked = {end for pair in edges for end in pair}
                return list(edges.values()) if len(linked) == len(nodes) else []
    return []


def _box_gaps(points: Points, centres: Points, sizes: Points) -> np.typing.NDArray[np.float64]:
    """The gap from each point (a row) to each upright box (a column)."""
    away = points[:, None] - centres
    gaps = np.maximum(np.abs(away.real) - sizes.real / 2, np.abs(away.imag) - sizes.imag / 2)
    return np.asarray(gaps, float)


def _is_clear(path: Points, head: Points, ink: Points, heads: Points) -> bool:
    """Whether an arrow stays on the page, touches no arrowhead, and only crosses other arrows."""
    away = path - plane.CENTRE
    if max(np.abs(away.real).max(), np.abs(away.imag).max()) > SIZE / 2 - 6:
        return False
    if np.abs(path[:, None] - heads).min() < 7 or np.abs(head[:, None] - ink).min() < 7:
        return False
    beside = np.abs(path[:, None] - ink).min(axis=1) < 4.5
    return not beside[0] and bool(np.convolve(beside, np.ones(6)).max() < 6)


def _course(edge: Spec) -> str:
    # With y downwards, a positive bend is on the right of the way that the arrow runs.
    bow = f"bowed to its {'right' if edge['bend'] > 0 else 'left'}" if edge["bend"] else "straight"
    return f"{edge['width']}, {edge['colour']}, {bow}"


def _node_candidates(spec: Spec, rng: random.Random) -> Iterator[tuple[Spec, Spec]]:
    for index, node in shuffled(rng, enumerate(spec["nodes"])):
        if untouched(spec, key := f"node {node['id']}"):
            new = touching(spec, key)
            yield new, new["nodes"][index]


def _edge_candidates(spec: Spec, rng: random.Random) -> Iterator[tuple[Spec, Spec, str]]:
    for index, edge in shuffled(rng, enumerate(spec["edges"])):
        keys = [f"node {edge[end]}" for end in ("from", "to")]
        path = layout.route(spec, edge)
        if all(untouched(spec, key) for key in keys) and abs(path[0] - path[-1]) > 45:
            new, ends = touching(spec, *keys), (node["text"] for node in layout.ends(spec, edge))
            yield new, new["edges"][index], 'the arrow from "{}" to "{}"'.format(*ends)


def _recolour(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    used = dict.fromkeys(node["fill"] for node in spec["nodes"])
    for new, node in _node_candidates(spec, rng):
        old, node["fill"] = node["fill"], different_colour(rng, node["fill"], among=used)
        if distance(old, node["fill"]) > 40:
            yield Edit("colour", f'made "{node["text"]}" {node["fill"]}', new)


def _rename(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    taken = {node["text"] for node in spec["nodes"]}
    for new, node in _node_candidates(spec, rng):
        old = node["text"]
        for name in look.wrong_names(rng, old, taken):
            if layout.holds(node, text_size(name, spec["font"], spec["font_size"])):
                node["text"] = name
                yield Edit("label", f'renamed "{old}" as "{name}"', new)
                break


def _remove_node(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for new, node in _node_candidates(spec, rng):
        new["nodes"].remove(node)
        new["edges"] = [e for e in new["edges"] if node["id"] not in (e["from"], e["to"])]
        yield Edit("count", f'removed "{node["text"]}" and its arrows', new)


def _remove_edge(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for new, edge, name in _edge_candidates(spec, rng):
        new["edges"].remove(edge)
        yield Edit("line", f"removed {name}", new)


def _reverse(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for new, edge, name in _edge_candidates(spec, rng):
        edge["from"], edge["to"], edge["bend"] = edge["to"], edge["from"], -edge["bend"]
        yield Edit("arrow", f"reversed {name}", new)
