"""The outlines of nodes, the paths of edges, and the rules that keep a diagram legible."""

import itertools

import numpy as np

from dataset_builder.category import SIZE, Spec
from dataset_builder.drawing import plane
from dataset_builder.drawing.pen import text_size
from dataset_builder.drawing.plane import Points

TITLE_AT = complex(SIZE / 2, 32)
TITLE_SCALE = 1.3
EDGE_LABEL_SCALE = 0.95
SLANT = 12
ROUND = ("circle", "double circle", "oval")


def box(node: Spec) -> tuple[complex, complex]:
    return complex(*node["at"]), complex(*node["size"])


def ends(spec: Spec, edge: Spec) -> tuple[Spec, Spec]:
    nodes = {node["id"]: node for node in spec["nodes"]}
    return nodes[edge["from"]], nodes[edge["to"]]


def outline(node: Spec) -> Points:
    centre, size = box(node)
    w, h = size.real / 2, size.imag / 2
    if node["shape"] in ROUND:
        rim = plane.arc(0, w)
        points = rim.real + 1j * rim.imag * h / w
    elif node["shape"] == "diamond":
        points = np.array([w, h * 1j, -w, -h * 1j])
    elif node["shape"] == "parallelogram":
        points = np.array([w - h * 1j, w - SLANT + h * 1j, -w + h * 1j, SLANT - w - h * 1j])
    else:
        r = _corner_radius(node)
        signs = enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1)))
        points = np.concatenate(
            [plane.arc(complex(x * (w - r), y * (h - r)), r, 90 * i, 90) for i, (x, y) in signs]
        )
    return np.asarray(centre + np.append(points, points[0]), complex)


def covers(node: Spec, points: Points, margin: float = 0) -> np.typing.NDArray[np.bool_]:
    """Which points lie in the node's shape, grown by `margin`."""
    centre, size = box(node)
    w, h, away = size.real / 2, size.imag / 2, points - centre
    x, y = np.abs(away.real), np.abs(away.imag)
    if node["shape"] in ROUND:
        beyond = np.hypot(x / (w + margin), y / (h + margin)) - 1
    elif node["shape"] == "diamond":
        beyond = (x * h + y * w - w * h) / np.hypot(w, h) - margin
    elif node["shape"] == "parallelogram":
        sheared = np.abs(away.real + away.imag * SLANT / (2 * h))
        beyond = np.maximum(sheared - w + SLANT / 2, y - h) - margin
    else:
        r = _corner_radius(node)
        x, y = x - w + r, y - h + r
        corner = np.hypot(np.maximum(x, 0), np.maximum(y, 0))
        beyond = corner + np.minimum(np.maximum(x, y), 0) - r - margin
    return np.asarray(beyond < 0, bool)


def holds(node: Spec, text: complex) -> bool:
    """Whether text of this size fits in the node."""
    return bool(covers(node, plane.corners(box(node)[0], text), -1).all())


def route(spec: Spec, edge: Spec) -> Points:
    """An edge's path, a point every pixel or so, from one node's outline to the other's."""
    source, target = ends(spec, edge)
    (a, size), (b, _) = box(source), box(target)
    if source is target:
        way = plane.heading(edge["loop"])
        path = plane.arc(a + way * (size.real / 2 + 9), 19, edge["loop"] + 180)
    elif edge["bend"]:
        t = np.linspace(0, 1, int(abs(b - a) * 1.5))
        path = a + (b - a) * (t + 4j * edge["bend"] * t * (1 - t))
    else:
        path = plane.trace([a, *(complex(*corner) for corner in edge["via"]), b], 1)
    return path[~(covers(source, path) | covers(target, path))]


def settle(spec: Spec) -> bool:
    """Whether the diagram is legible. Edge labels that need a new place are given one."""
    routes = [route(spec, edge) for edge in spec["edges"]]
    if not (_nodes_apart(spec) and _edges_clear(spec, routes)):
        return False
    taken = [plane.trace(outline(node), 4) for node in spec["nodes"]] + [_title(spec)]
    taken += [
        plane.arc(path[-7], 6) for e, path in zip(spec["edges"], routes, strict=True) if e["arrow"]
    ]
    for edge, own in zip(spec["edges"], routes, strict=True):
        if edge["text"]:
            others = np.concatenate([[0j], *(path[::3] for path in routes if path is not own)])
            size = text_size(edge["text"], spec["font"], spec["font_size"] * EDGE_LABEL_SCALE)
            solid = np.concatenate([*taken, own[::2]])
            for centre in _label_places(edge, own, size):
                # Further from any other edge than from its own, so its owner is never in doubt.
                if (
                    plane.clearance(centre, size, solid) >= 4
                    and plane.clearance(centre, size, others) >= 12
                    and not any(covers(node, np.array([centre]))[0] for node in spec["nodes"])
                ):
                    edge["text_at"] = plane.stored(centre)
                    taken.append(plane.block(centre, size + 8 + 6j))
                    break
            else:
                return False
    return True


def _corner_radius(node: Spec) -> float:
    return {"pill": float(min(node["size"])) / 2, "rounded box": 9.0}.get(node["shape"], 0.0)


def _title(spec: Spec) -> Points:
    size = text_size(spec["title"], spec["font"], spec["font_size"] * TITLE_SCALE)
    return plane.block(TITLE_AT, size) if spec["title"] else np.array([0j])


def _nodes_apart(spec: Spec) -> bool:
    rims, title = [plane.trace(outline(node), 6) for node in spec["nodes"]], _title(spec)
    return all(plane.clearance(*box(node), title) > 10 for node in spec["nodes"]) and not any(
        covers(a, rim, 8).any()
        for (a, _), (_, rim) in itertools.permutations(zip(spec["nodes"], rims, strict=True), 2)
    )


def _edges_clear(spec: Spec, routes: list[Points]) -> bool:
    title = _title(spec)
    for edge, path in zip(spec["edges"], routes, strict=True):
        if len(path) < 2 or np.abs(np.diff(path)).sum() < (28 if edge["arrow"] else 16):
            return False
        away = path - plane.CENTRE
        if max(np.abs(away.real).max(), np.abs(away.imag).max()) > SIZE / 2 - 10:
            return False
        # An arrow that arrives at a glancing angle loses half its head behind the node.
        if edge["arrow"] and covers(ends(spec, edge)[1], path[-1:] + 14 * _backwards(path), 6)[0]:
            return False
        if np.abs(path[::8, None] - title).min() < 12:
            return False
        bystanders = [
            node for node in spec["nodes"] if node["id"] not in (edge["from"], edge["to"])
        ]
        if any(covers(node, path, 9).any() for node in bystanders):
            return False
    # An arrowhead that touches another edge is ambiguous, unless the two end as one.
    return not any(
        edge["arrow"] and abs(a[-1] - b[-1]) > 2 and np.abs(b - a[-8]).min() < 9
        for (edge, a), (_, b) in itertools.permutations(zip(spec["edges"], routes, strict=True), 2)
    )


def _backwards(path: Points) -> complex:
    return plane.unit(complex(path[-12] - path[-1]))


def _label_places(edge: Spec, path: Points, size: complex) -> list[complex]:
    places = []
    # An answer belongs beside the question that it leaves.
    early = (min(0.45, 26 / len(path)),) if edge["text"] in ("Yes", "No") else ()
    for share in (*early, 0.5, 0.42, 0.58, 0.33, 0.67, 0.25):
        i = int(share * (len(path) - 4))
        normal = plane.unit(complex(path[i + 3] - path[i])) * 1j
        offset = normal * (plane.reach(size, normal) + 7)
        pair = [complex(path[i] + offset), complex(path[i] - offset)]
        places += sorted(pair, key=lambda z: -abs(z - (plane.CENTRE + path[0] + path[-1]) / 3))
    if "text_at" in edge and plane.clearance(complex(*edge["text_at"]), size, path) < 12:
        places.insert(0, complex(*edge["text_at"]))
    return places
