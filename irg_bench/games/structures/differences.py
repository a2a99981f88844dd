"""The kinds of error that tell a board from its target."""

import itertools
from collections.abc import Sequence

from irg_bench.games.structures.board import Board, Piece

KINDS = ("location", "count", "shape", "order", "colour")
# Unequal, so that ties break one way. Levels follow from the rest, and only break what is left.
_COSTS = {"colour": 1000, "location": 1100, "shape": 1200}


def error_kinds(board: Board, target: Board) -> list[str]:
    """Empty only if the boards are equal.

    Pieces are paired so that the fewest things differ. So a piece that lies a level too low because
    the one under it is missing is not blamed.
    """
    if board == target:
        return []
    pairs = _paired(sorted(board), sorted(target))
    found = {kind for built, wanted in pairs for kind in _differences(built, wanted)}
    if len(board) != len(target):
        found.add("count")
    for (one, wanted_one), (other, wanted_other) in itertools.combinations(pairs, 2):
        stacked = _overlap(one, other) and _overlap(wanted_one, wanted_other)
        if stacked and (one.level < other.level) != (wanted_one.level < wanted_other.level):
            found.add("order")
    return [kind for kind in KINDS if kind in found]


def _paired(built: Sequence[Piece], wanted: Sequence[Piece]) -> list[tuple[Piece, Piece]]:
    from scipy.optimize import linear_sum_assignment

    if not built:
        return []
    costs = [
        [
            sum(map(_COSTS.__getitem__, _differences(b, w))) + (b.level - w.level) ** 2
            for w in wanted
        ]
        for b in built
    ]
    return [(built[b], wanted[w]) for b, w in zip(*linear_sum_assignment(costs), strict=True)]


def _differences(built: Piece, wanted: Piece) -> list[str]:
    same = {
        "location": built.cell == wanted.cell,
        "shape": built.shape == wanted.shape,
        "colour": built.colour == wanted.colour,
    }
    return [kind for kind, equal in same.items() if not equal]


def _overlap(one: Piece, other: Piece) -> bool:
    return not set(one.cells).isdisjoint(other.cells)
