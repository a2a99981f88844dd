"""Single, plainly visible mistakes in a diagram."""

import itertools
import random
from collections.abc import Iterator

import numpy as np

from dataset_builder.categories.diagram import layout
from dataset_builder.categories.diagram.description import name
from dataset_builder.category import Edit, Spec
from dataset_builder.drawing import plane
from dataset_builder.drawing.colours import PALE, STRONG, different_colour
from dataset_builder.drawing.pen import text_size
from dataset_builder.mistakes import first_of_each, shuffled, touching, untouched

_WORDS = ("Delete", "Ignore", "Repeat", "Other", "Skip", "Mix", "74", "38", "K", "X", "Z", "M")
_SHORTEST_LINE = 55


def edits(spec: Spec, rng: random.Random) -> list[Edit]:
    makers = (_remove_edge, _add_edge, _reverse, _remove_node, _move, _recolour, _rename, _relabel)
    return first_of_each(
        (edit for edit in make(spec, rng) if layout.settle(edit.spec)) for make in makers
    )


def _key(first: int, second: int) -> str:
    return f"edge {min(first, second)} {max(first, second)}"


def _edges(spec: Spec, rng: random.Random) -> Iterator[tuple[Spec, Spec, str]]:
    """For each edge that may change: a copy of the diagram, the edge in that copy, and its name."""
    for index, edge in shuffled(rng, enumerate(spec["edges"])):
        if untouched(spec, key := _key(edge["from"], edge["to"])):
            new, ends = touching(spec, key), (name(spec, end) for end in layout.ends(spec, edge))
            yield new, new["edges"][index], "the edge from {} to {}".format(*ends)


def _nodes(spec: Spec, rng: random.Random) -> Iterator[tuple[Spec, Spec, str]]:
    for index, node in shuffled(rng, enumerate(spec["nodes"])):
        if untouched(spec, key := f"node {node['id']}"):
            new = touching(spec, key)
            yield new, new["nodes"][index], name(spec, node)


def _own_length(spec: Spec, edge: Spec) -> float:
    """How much of an edge is not drawn over or beside another."""
    others = [layout.route(spec, other)[::4] for other in spec["edges"] if other is not edge]
    gaps = np.abs(layout.route(spec, edge)[::4, None] - np.concatenate(others))
    return 4 * float((gaps.min(axis=1) > 8).sum())


def _remove_edge(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for shortest in (_SHORTEST_LINE, 30):
        for new, edge, title in _edges(spec, rng):
            if len(new["edges"]) > 1 and _own_length(new, edge) >= shortest:
                new["edges"].remove(edge)
                yield Edit("line", f"removed {title}", new)


def _add_edge(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    joined = {_key(edge["from"], edge["to"]) for edge in spec["edges"]}
    for a, b in shuffled(rng, itertools.combinations(spec["nodes"], 2)):
        if (key := _key(a["id"], b["id"])) not in joined and untouched(spec, key):
            new = touching(spec, key)
            edge = {"from": a["id"], "to": b["id"], "text": "", "via": [], "bend": 0}
            new["edges"].append(edge | {"arrow": spec["edges"][0]["arrow"], "colour": spec["ink"]})
            if _own_length(new, new["edges"][-1]) >= _SHORTEST_LINE:
                yield Edit("line", f"joined {name(spec, a)} to {name(spec, b)}", new)


def _reverse(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    tips = [layout.route(spec, edge)[-1] for edge in spec["edges"]]
    for new, edge, title in _edges(spec, rng):
        shared_tip = sum(abs(tip - layout.route(new, edge)[-1]) < 3 for tip in tips) > 1
        if edge["arrow"] and edge["from"] != edge["to"] and not shared_tip:
            edge["from"], edge["to"], edge["bend"] = edge["to"], edge["from"], -edge["bend"]
            edge["via"].reverse()
            yield Edit("arrow", f"reversed {title}", new)


def _remove_node(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    options = []
    for new, node, title in _nodes(spec, rng):
        new["nodes"].remove(node)
        new["edges"] = [e for e in new["edges"] if node["id"] not in (e["from"], e["to"])]
        lost = [edge for edge in spec["edges"] if edge not in new["edges"]]
        if new["edges"] and all(untouched(spec, _key(e["from"], e["to"])) for e in lost):
            options.append(Edit("count", f"removed {title}", new))
    # The node that takes the fewest edges with it is nearest to a single mistake.
    yield from sorted(options, key=lambda edit: -len(edit.spec["edges"]))


def _move(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for _ in range(8):
        for new, node, title in _nodes(spec, rng):
            centre, size = layout.box(node)
            centre += plane.heading(rng.uniform(0, 360)) * rng.uniform(90, 150)
            others = [other for other in new["nodes"] if other is not node]
            if plane.clearance(centre, size, np.array([complex(*n["at"]) for n in others])) < 30:
                continue
            node["at"] = plane.stored(centre)
            for edge in new["edges"]:
                if node["id"] in (edge["from"], edge["to"]):
                    edge["via"] = []
            yield Edit("position", f"moved {title}", new)


def _recolour(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for new, node, title in _nodes(spec, rng):
        taken = [other["fill"] for other in spec["nodes"]]
        node["fill"] = different_colour(rng, node["fill"], taken, (*STRONG, *PALE, "yellow"))
        yield Edit("colour", f"filled {title} with {node['fill']}", new)


def _rename(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    used = {node["text"] for node in spec["nodes"]}
    for new, node, title in _nodes(spec, rng):
        old = node["text"]
        for word in sorted(shuffled(rng, _WORDS), key=lambda word: abs(len(word) - len(old))):
            fits = layout.holds(node, text_size(word, spec["font"], spec["font_size"]))
            if fits and word not in used and word[0] != old[0].upper():
                node["text"] = word
                yield Edit("label", f'renamed {title} as "{word}"', new)
                break


def _relabel(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for new, edge, title in _edges(spec, rng):
        if old := edge["text"]:
            if any(letter.isdigit() for letter in old):
                head, last = old[:-1], int(old[-1])
                edge["text"] = f"{head}{(last + rng.randint(3, 5)) % 9 + 1}"
            else:
                edge["text"] = {"Yes": "No", "No": "Yes"}.get(old, "skip" if old[1:] else "x")
            yield Edit("label", f'labelled {title} "{edge["text"]}"', new)
