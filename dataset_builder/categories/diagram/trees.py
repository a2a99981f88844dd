"""Diagrams that branch from a root."""

from dataset_builder.categories.diagram import topics
from dataset_builder.categories.diagram.board import Board, ring
from dataset_builder.categories.diagram.flows import BOXES


def _hierarchy(b: Board, counts: list[int]) -> tuple[str, list[tuple[str, list[str]]]]:
    """A root and a branch for each of `counts`, with at most that many leaves."""
    root, branches = topics.rows(b.rng, "hierarchies")
    chosen = zip(
        b.rng.sample(branches, len(counts)), b.rng.sample(counts, len(counts)), strict=True
    )
    return root, [(name, b.rng.sample(rest, min(n, len(rest)))) for (name, *rest), n in chosen]


def _tidy_tree(b: Board, counts: list[int], across: complex, down: complex) -> None:
    """Leaves spread evenly over `across`, with `down` between levels."""
    text, branches = _hierarchy(b, counts)
    shape, elbows, arrows = b.rng.choice(BOXES), b.rng.random() < 0.6, b.rng.random() < 0.4
    step = across / (sum(len(leaves) for _, leaves in branches) - 1)
    root, placed, links = b.node(text, across / 2, shape), 0, []
    by_branch = b.rng.random() < 0.5
    for i, (name, leaves) in enumerate(branches):
        at = down + step * (placed + (len(leaves) - 1) / 2)
        branch = b.node(name, at, shape, 1 + i * by_branch)
        links.append((root, branch))
        for leaf in leaves:
            tone = 1 + i if by_branch else 2
            links.append((branch, b.node(leaf, 2 * down + step * placed, shape, tone)))
            placed += 1
    b.match_sizes([child for parent, child in links if parent == root])
    b.match_sizes([child for parent, child in links if parent != root])
    for parent, child in links:
        corners = [b.at(parent) + down / 2, b.at(child) - down / 2]
        bent = elbows and abs(corners[0] - corners[1]) > 1
        b.edge(parent, child, via=corners if bent else [], arrow=arrows)


def tree_diagram(b: Board) -> None:
    b.text_height(18, 22)
    _tidy_tree(b, b.rng.choice(([2, 2], [1, 2], [1, 3])), 360, b.rng.uniform(145, 185) * 1j)


def sideways_tree_diagram(b: Board) -> None:
    b.text_height(15, 17)
    _tidy_tree(b, [3, b.rng.randint(2, 3), 2], 410j, 180)


def hierarchy_chart(b: Board) -> None:
    text, branches = _hierarchy(b, [3, b.rng.randint(2, 3), 2])
    shape, drop = b.rng.choice(BOXES), b.rng.uniform(78, 92)
    root = b.node(text, 0, shape)
    b.match_sizes([root], 150 + 50j)
    for tone, (name, leaves) in enumerate(branches, 1):
        x = (tone - 2) * 160
        head = b.node(name, x + 125j, shape, tone)
        b.match_sizes([head], 132 + 46j)
        b.edge(root, head, via=[62j, x + 62j] if x else [], arrow=False)
        for row, leaf in enumerate(leaves, 1):
            y = (125 + row * drop) * 1j
            member = b.node(leaf, x + 18 + y, shape, tone)
            b.match_sizes([member], 96 + 40j)
            b.edge(head, member, via=[x - 52 + 125j, x - 52 + y], arrow=False)


def spider_diagram(b: Board) -> None:
    text, branches = topics.rows(b.rng, "hierarchies")
    leaves = b.rng.sample([leaf for row in branches for leaf in row[1:]], b.rng.randint(4, 6))
    b.text_height(18, 20)
    hub = b.node(text, 0, b.rng.choice(("circle", "oval")), 1)
    shape, arrows = b.rng.choice(("oval", "pill", "circle", "box")), b.rng.random() < 0.5
    places = ring(len(leaves), 182, 182, b.rng.choice((-90, -90 + 180 / len(leaves))))
    spokes = [b.node(leaf, at, shape) for leaf, at in zip(leaves, places, strict=True)]
    b.match_sizes(spokes)
    for spoke in spokes:
        b.edge(hub, spoke, arrow=arrows)


def mind_map(b: Board) -> None:
    text, branches = _hierarchy(b, [3, 2, b.rng.randint(2, 3)])
    b.text_height(14, 16)
    hub, start = b.node(text, 0, "oval"), b.rng.choice((-90, 90)) + b.rng.uniform(-12, 12)
    for i, (name, leaves) in enumerate(branches):
        bearing = start + 120 * i
        branch = b.node(name, ring(1, 112, 112, bearing)[0], "rounded box", i + 1)
        b.edge(hub, branch, bend=0.08, arrow=False)
        for j, leaf in enumerate(leaves):
            at = ring(1, 205, 220, bearing + 38 * (j - (len(leaves) - 1) / 2))[0]
            b.edge(branch, b.node(leaf, at, "pill", i + 1), arrow=False)


def _search_tree(b: Board, count: int, levels: int) -> None:
    """A random binary tree whose keys rise from left to right."""
    slots = [1]
    while len(slots) < count:
        free = [c for s in slots for c in (2 * s, 2 * s + 1) if c not in slots and c < 2**levels]
        slots.append(free[0] if len(slots) < 3 else b.rng.choice(free))
    order = sorted(slots, key=lambda slot: (2 * slot + 1) / 2 ** slot.bit_length())
    keys = sorted(b.rng.sample(range(1, 100), count))
    arrows, by_level = b.rng.random() < 0.5, b.rng.random() < 0.5
    for i, slot in enumerate(order):
        level = slot.bit_length() - 1
        at = complex(400 * i / (count - 1), 115 * level * (1.25 if levels == 3 else 1))
        b.node(str(keys[i]), at, "circle", level * by_level)
    b.match_sizes(range(count))
    for slot in sorted(slots)[1:]:
        b.edge(order.index(slot // 2), order.index(slot), arrow=arrows)


def small_binary_search_tree(b: Board) -> None:
    b.text_height(22, 26)
    _search_tree(b, b.rng.randint(5, 6), 3)


def binary_search_tree(b: Board) -> None:
    b.text_height(18, 20)
    _search_tree(b, b.rng.randint(9, 11), 4)


def expression_tree(b: Board) -> None:
    b.text_height(24, 28)
    side, leaves = b.rng.choice((-1, 1)), b.rng.sample("abcxyz23456789", 4)
    signs, shape = b.rng.sample("+−×÷", 3), b.rng.choice(BOXES)
    for level, sign in enumerate(signs):
        at = complex(side * 88 * level, 125 * level)
        operator = b.node(sign, at, "circle")
        if level:
            b.edge(operator - 2, operator, arrow=False)
        b.edge(operator, b.node(leaves[level], at - side * 88 + 125j, shape, 1), arrow=False)
    b.edge(operator, b.node(leaves[3], at + side * 88 + 125j, shape, 1), arrow=False)
    b.match_sizes(range(len(b.nodes)), 56 + 56j)


def probability_tree(b: Board) -> None:
    outcomes = topics.labels(b.rng, "chances")
    shape, scale = b.rng.choice((*BOXES, "pill")), b.rng.choice((10, 20))

    def fork(parent: int, names: list[str], spread: complex, tone: int) -> list[int]:
        chance = b.rng.randint(1, scale - 1)
        children = []
        for name, side, share in zip(names, (-1, 1), (chance, scale - chance), strict=True):
            children.append(b.node(name, b.at(parent) + 185 + side * spread, shape, tone))
            b.edge(parent, children[-1], f"{share / scale:g}", arrow=False)
        b.match_sizes(children)
        return children

    for child in fork(b.node("Start", 0, "circle", 2), outcomes[:2], 120j, 0):
        fork(child, outcomes[2:], 68j, 1)
