"""Diagrams of things that happen in order."""

import itertools

from dataset_builder.categories.diagram import topics
from dataset_builder.categories.diagram.board import Board, ring, wrapped

BOXES = ("box", "rounded box")


def process_diagram(b: Board) -> None:
    b.title, *stages = topics.labels(b.rng, "processes")
    stages = stages[: b.rng.randint(4, 6)]
    stairs = [complex(i * 300, i * 360) / (len(stages) - 1) for i in range(len(stages))]
    snake = [0, 250, 250 + 150j, 150j, 300j, 250 + 300j]
    places = snake if len(stages) == 6 else b.rng.choice((stairs, [z.imag * 1j for z in stairs]))
    shape, colourful = b.rng.choice((*BOXES, "pill")), b.rng.random() < 0.6
    b.text_height(18, 20)
    nodes = [b.node(text, places[i], shape, i * colourful) for i, text in enumerate(stages)]
    b.match_sizes(nodes, 140 + 50j if places is not stairs else 0)
    for source, target in itertools.pairwise(nodes):
        corner = complex(b.at(source).real, b.at(target).imag)
        b.edge(source, target, via=[corner] if places is stairs and len(stages) == 4 else [])


def cycle_diagram(b: Board) -> None:
    b.title, *stages = topics.labels(b.rng, "cycles")
    b.text_height(17, 21)
    shape, colourful = b.rng.choice(("rounded box", "oval", "pill", "circle")), b.rng.random() < 0.7
    start = b.rng.choice((-90, -90, -90 - 180 / len(stages)))
    radius = b.rng.uniform(150, 175)
    places = ring(len(stages), radius, radius, start)
    nodes = [b.node(text, places[i], shape, i * colourful) for i, text in enumerate(stages)]
    b.match_sizes(nodes)
    for node in nodes:
        b.edge(node, (node + 1) % len(nodes), bend=-0.65 / len(nodes))


def branching_flow_chart(b: Board) -> None:
    b.title, *steps = topics.labels(b.rng, "procedures")
    first, question, otherwise, then = steps[b.rng.choice((0, 3)) :][:4]
    b.text_height(18, 21)
    shape, side = b.rng.choice(BOXES), b.rng.choice((-1, 1)) * b.rng.uniform(135, 160)
    start = b.node(first, 0, b.rng.choice(("pill", shape)), 2)
    test = b.node(wrapped(question), 125j, "diamond", 1)
    branches = [b.node(then, side + 245j, shape), b.node(otherwise, -side + 245j, shape)]
    b.match_sizes(branches, 50j)
    b.edge(start, test)
    for node, answer in zip(branches, ("Yes", "No"), strict=True):
        b.edge(test, node, answer, via=[b.at(node).real + 125j])
    end = b.node("End", 360j, "pill", 2)
    for node in branches:
        b.edge(node, end, via=[b.at(node).real + 360j])


def flow_chart_with_a_loop(b: Board) -> None:
    b.title, *steps = topics.labels(b.rng, "procedures")
    first, question, otherwise, then = steps[b.rng.choice((0, 3)) :][:4]
    b.text_height(18, 21)
    shape, side = b.rng.choice(BOXES), b.rng.choice((-1, 1)) * b.rng.uniform(225, 275)
    start, test = b.node(first, 0, "pill", 2), b.node(wrapped(question), 160j, "diamond", 1)
    retry, end = b.node(wrapped(otherwise), side + 160j, shape), b.node(then, 340j, "pill", 2)
    b.match_sizes([start, end], 46j)
    b.edge(start, test)
    b.edge(test, end, "Yes")
    b.edge(test, retry, "No")
    b.edge(retry, start, via=[side])


def flow_chart_with_two_loops(b: Board) -> None:
    _, *steps = topics.labels(b.rng, "procedures")
    b.text_height(14, 15)
    shape, side = b.rng.choice(BOXES), b.rng.choice((-1, 1))
    opposite = b.rng.random() < 0.6
    previous, answer = b.node("Start", 0, "pill", 2), ""
    for top, (step, question, otherwise) in ((68j, steps[:3]), (256j, steps[3:6])):
        action = b.node(step, top, shape)
        test = b.node(wrapped(question), top + 87j, "diamond", 1)
        across = side * (182 if opposite else 230)
        retry = b.node(wrapped(otherwise), top + across + 87j, shape, 3)
        b.edge(previous, action, answer)
        b.edge(action, test)
        b.edge(test, retry, "No")
        b.edge(retry, action, via=[top + across])
        previous, answer, side = test, "Yes", -side if opposite else side
    b.edge(previous, b.node(steps[6], 444j, "pill", 2), answer)


def troubleshooting_flow_chart(b: Board) -> None:
    b.title, first, *steps = topics.labels(b.rng, "procedures")
    b.text_height(14, 16)
    shape, side = b.rng.choice(BOXES), b.rng.choice((-1, 1))
    previous, answer = b.node(first, 0, "pill", 2), ""
    end = b.node(steps[5], 375j, "pill", 2)
    again = b.node("Try again", side * 290 + 375j, "pill", 2)
    for y, (question, otherwise) in ((110j, steps[:2]), (250j, steps[3:5])):
        test = b.node(wrapped(question), y, "diamond", 1)
        remedy = b.node(wrapped(otherwise), side * 195 + y, shape)
        b.edge(previous, test, answer)
        b.edge(test, remedy, "No")
        b.edge(remedy, again, via=[side * 290 + y])
        previous, answer = test, "Yes"
    b.edge(previous, end, answer)


def flow_chart_of_an_algorithm(b: Board) -> None:
    n = b.rng.randint(3, 60)
    setup, question, work, step, result = b.rng.choice(
        (
            ("i = 1, s = 0", f"i ≤ {n}?", "s = s + i", "i = i + 1", "Print s"),
            ("Read n; f = 1", "n > 1?", "f = f × n", "n = n − 1", "Print f"),
            (f"x = {n}, k = 0", "x > 1?", "x = x / 2", "k = k + 1", "Print k"),
            ("Read a; q = 0", f"a ≥ {n}?", f"a = a − {n}", "q = q + 1", "Print q, a"),
            ("p = 1, k = 0", f"p < {n}?", "p = 2 × p", "k = k + 1", "Print k"),
        )
    )
    shape, side = b.rng.choice(BOXES), b.rng.choice((-1, 1))
    start, prepare = b.node("Start", 0, "pill", 2), b.node(setup, 88j, shape)
    test = b.node(question, 195j, "diamond", 1)
    body = [b.node(work, 315j, shape), b.node(step, 410j, shape)]
    b.match_sizes(body)
    output = b.node(result, side * 205 + 315j, "parallelogram", 3)
    for source, target in ((start, prepare), (prepare, test), (body[0], body[1])):
        b.edge(source, target)
    b.edge(test, body[0], "Yes")
    b.edge(body[1], test, via=[-side * 135 + 410j, -side * 135 + 195j])
    b.edge(test, output, "No", via=[side * 205 + 195j])
    b.edge(output, b.node("End", side * 205 + 410j, "pill", 2))


def block_diagram_with_feedback(b: Board) -> None:
    b.title, goal, control, plant, result, sensor = topics.labels(b.rng, "controls")
    b.text_height(17, 20)
    shape, drop = b.rng.choice(BOXES), b.rng.uniform(125, 150) * 1j
    places = {control: drop, plant: 270 + drop, sensor: 135 + 2 * drop + 30j}
    blocks = [b.node(text, at, shape, text == sensor) for text, at in places.items()]
    b.match_sizes(blocks, 140 + 66j)
    b.edge(b.node(goal, 0, "pill", 2), blocks[0])
    b.edge(blocks[0], blocks[1])
    b.edge(blocks[1], b.node(result, 270, "pill", 3))
    b.edge(blocks[1], blocks[2], via=[places[sensor] + 135])
    b.edge(blocks[2], blocks[0], via=[places[sensor] - 135])


def state_diagram(b: Board) -> None:
    b.title, moves = topics.rows(b.rng, "machines")
    states = list(dict.fromkeys(state for move in moves for state in move[::2]))
    places = ring(len(states), 205, 195, b.rng.choice((-90, 90) if len(states) == 3 else (-135,)))
    b.text_height(18, 20)
    shape = b.rng.choice(("circle", "oval", "rounded box"))
    b.match_sizes([b.node(state, places[i], shape, i) for i, state in enumerate(states)], 56j)
    pairs = [(source, target) for source, _, target in moves]
    for source, event, target in moves:
        bend = -0.13 if (target, source) in pairs else 0
        b.edge(states.index(source), states.index(target), event, bend=bend)
