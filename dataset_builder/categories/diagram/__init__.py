"""Flow charts, trees, graphs and state machines."""

import random

from dataset_builder.categories.diagram import flows, graphs, layout, trees
from dataset_builder.categories.diagram.board import Board
from dataset_builder.categories.diagram.changes import edits
from dataset_builder.categories.diagram.description import describe
from dataset_builder.categories.diagram.drawing import draw
from dataset_builder.category import Difficulty, Spec

__all__ = ["describe", "draw", "edits", "sample"]

KINDS = {
    "easy": (
        *(flows.branching_flow_chart, graphs.undirected_graph, flows.cycle_diagram),
        *(trees.tree_diagram, flows.process_diagram, graphs.small_directed_graph),
        *(flows.flow_chart_with_a_loop, trees.spider_diagram, flows.state_diagram),
        *(trees.small_binary_search_tree, graphs.food_web, flows.block_diagram_with_feedback),
        trees.expression_tree,
    ),
    "hard": (
        *(flows.flow_chart_with_two_loops, graphs.weighted_graph, trees.hierarchy_chart),
        *(graphs.finite_automaton, trees.probability_tree, flows.flow_chart_of_an_algorithm),
        *(graphs.directed_graph, trees.mind_map, graphs.bipartite_graph, trees.binary_search_tree),
        *(flows.troubleshooting_flow_chart, graphs.neural_network, trees.sideways_tree_diagram),
        graphs.flow_network,
    ),
}


def sample(rng: random.Random, difficulty: Difficulty, index: int) -> Spec:
    set_out = KINDS[difficulty][index % len(KINDS[difficulty])]
    # Diagrams that come out crowded are set out again.
    for _ in range(500):
        board = Board(rng)
        set_out(board)
        spec = {"kind": set_out.__name__.replace("_", " "), **board.finish()}
        if layout.settle(spec):
            return spec
    raise RuntimeError(f"No legible {set_out.__name__} was found.")
