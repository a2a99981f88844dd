"""Networks of nodes and edges."""

import itertools

from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import Delaunay

from dataset_builder.categories.diagram import topics
from dataset_builder.categories.diagram.board import Board, ring
from dataset_builder.drawing import plane

_NAMES = ("ABCDEFGH", "ABCDEFGH", "12345678", "PQRSTUVW", "abcdefgh")


def _planar(b: Board, count: int, spare: int, names: str) -> list[tuple[int, int]]:
    """Scatter nodes and return links that join them all without crossing, with `spare` extra."""
    if b.rng.random() < 0.5:
        inner = count > 5
        places = ring(count - inner, 195, 185, b.rng.uniform(0, 360)) + [0j] * inner
    else:
        cells = b.rng.sample(list(itertools.product((-185, 0, 185), repeat=2)), count)
        places = [complex(x, y * 0.95) for x, y in cells]
    places = [z + plane.heading(b.rng.uniform(0, 360)) * b.rng.uniform(4, 26) for z in places]
    places.sort(key=lambda z: z.real)
    odd = b.rng.randrange(2 * count)
    b.match_sizes([b.node(names[i], z, "circle", i == odd) for i, z in enumerate(places)])
    triangles = Delaunay([(z.real, z.imag) for z in places]).simplices.tolist()
    pairs = sorted({pair for t in triangles for pair in itertools.combinations(sorted(t), 2)})
    pairs.sort(key=lambda pair: abs(places[pair[0]] - places[pair[1]]) * b.rng.uniform(0.7, 1.3))
    groups, links = DisjointSet(range(count)), []
    for u, v in pairs:
        if groups.merge(u, v) or (spare := spare - 1) >= 0:
            links.append((u, v))
    return sorted(links)


def _unweighted(b: Board, count: int, spare: int, arrows: bool) -> None:
    for pair in _planar(b, count, spare, b.rng.choice(_NAMES)):
        source, target = b.rng.sample(pair, 2) if arrows else pair
        b.edge(source, target, arrow=arrows)


def undirected_graph(b: Board) -> None:
    b.text_height(22, 26)
    _unweighted(b, b.rng.randint(5, 6), b.rng.randint(1, 2), arrows=False)


def small_directed_graph(b: Board) -> None:
    b.text_height(22, 26)
    _unweighted(b, b.rng.randint(4, 5), 1, arrows=True)


def directed_graph(b: Board) -> None:
    b.text_height(19, 22)
    _unweighted(b, b.rng.randint(7, 8), b.rng.randint(3, 4), arrows=True)


def weighted_graph(b: Board) -> None:
    b.text_height(18, 21)
    for u, v in _planar(b, b.rng.randint(6, 7), b.rng.randint(3, 4), b.rng.choice(_NAMES[::3])):
        b.edge(u, v, str(b.rng.randint(1, 19)), arrow=False)


def food_web(b: Board) -> None:
    b.title, levels = topics.rows(b.rng, "food_webs")
    b.text_height(18, 21)
    shape, width = b.rng.choice(("oval", "pill", "rounded box")), b.rng.uniform(150, 175)
    rows = []
    for level, names in enumerate(levels):
        places = [complex(width * (i - len(names) / 2), -180 * level) for i in range(len(names))]
        chosen = zip(b.rng.sample(names, len(names)), places, strict=True)
        rows.append([b.node(name, at, shape, level) for name, at in chosen])
    b.match_sizes(range(len(b.nodes)))
    for eaten, eaters in itertools.pairwise(rows):
        for u, v in itertools.product(eaten, eaters):
            if abs(b.at(u).real - b.at(v).real) < 1.2 * width:
                b.edge(u, v)


def flow_network(b: Board) -> None:
    b.text_height(18, 20)
    height = b.rng.uniform(130, 185) * 1j
    places = (0, 125 - height, 125 + height, 295 - height, 295 + height, 420)
    names = ("S", *b.rng.choice(("ABCD", "abcd", "uvwx")), "T")
    b.match_sizes([b.node(names[i], z, "circle", i in (0, 5)) for i, z in enumerate(places)])
    extras = [b.rng.choice(pair) for pair in (((1, 2), (2, 1)), ((3, 4), (4, 3)), ((1, 4), (2, 3)))]
    for u, v in [(0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (4, 5), *b.rng.sample(extras, 2)]:
        b.edge(u, v, str(b.rng.randint(2, 20)))


def finite_automaton(b: Board) -> None:
    """Deterministic and complete: each state has one edge for each of two symbols."""
    count, letter = b.rng.randint(3, 4), b.rng.choice("qsS")
    symbols, accepting = b.rng.choice(("01", "ab")), b.rng.randrange(1, count)
    b.text_height(19, 22)
    start = b.rng.choice((-150, -210) if count == 3 else (-135, -225))
    for i, at in enumerate(ring(count, 168, 165, start)):
        b.node(f"{letter}{i}", at, "double circle" if i == accepting else "circle", i == accepting)
    b.match_sizes(range(count), 62 + 62j)
    moves: list[tuple[int, int, str]] = []
    for state in range(count):
        onward = (state + 1) % count
        other = b.rng.choice([state, *(s for s in range(count) if s != onward)])
        moves += zip((state, state), (onward, other), b.rng.sample(symbols, 2), strict=True)
    for source, target, symbol in moves:
        two_way = source != target and any(move[:2] == (target, source) for move in moves)
        edge = b.edge(source, target, symbol, bend=-0.14 * two_way)
        if source == target:
            edge["loop"] = start + 360 * source // count if source else 180
    entry = b.at(0) + (105j if b.at(0).imag > 0 else -105j)
    b.edge(b.node("Start", entry, "pill", 2), 0)


def bipartite_graph(b: Board) -> None:
    b.title, sides = topics.rows(b.rng, "pairings")
    shape, arrows = b.rng.choice(("oval", "rounded box", "pill")), b.rng.random() < 0.6
    columns = []
    for tone, names in enumerate(sides):
        count = b.rng.randint(4, 5)
        places = [complex(320 * tone, 88 * (i - count / 2)) for i in range(count)]
        columns.append([b.node(names[i], z, shape, tone) for i, z in enumerate(places)])
    b.match_sizes(range(len(b.nodes)), 70)
    left, right = columns
    links = {(u, b.rng.choice(right)) for u in left}
    links |= {(b.rng.choice(left), v) for v in right if all(v != end for _, end in links)}
    for u, v in sorted(links):
        b.edge(u, v, arrow=arrows)


def neural_network(b: Board) -> None:
    b.text_height(16, 19)
    b.title = b.rng.choice(("", "Neural network", "Feed-forward network"))
    sizes, layers = (b.rng.randint(2, 3), b.rng.randint(3, 4), b.rng.randint(1, 2)), []
    gap = b.rng.uniform(320, 370) / (sizes[1] - 1)
    for tone, (letter, size) in enumerate(zip("xhy", sizes, strict=True)):
        places = [complex(195 * tone, gap * (i - size / 2)) for i in range(size)]
        layers.append([b.node(f"{letter}{i}", z, "circle", tone) for i, z in enumerate(places, 1)])
    b.match_sizes(range(len(b.nodes)), 54 + 54j)
    for before, after in itertools.pairwise(layers):
        for u, v in itertools.product(before, after):
            b.edge(u, v)
