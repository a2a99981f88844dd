"""The board, its pieces, and where a piece may lie. Rows, columns and levels count from 1."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

SIZE = 8
LEVELS = 4
BRIDGE_LEVELS = 2
HORIZONTAL, VERTICAL = BRIDGES = ("horizontal bridge", "vertical bridge")
SHAPES = ("washer", "nut", "screw", *BRIDGES)
COLOURS = ("red", "green", "blue", "yellow")

#: Row and column.
Cell: TypeAlias = tuple[int, int]


@dataclass(frozen=True, order=True)
class Piece:
    level: int
    #: Of a bridge, those of its left or top half.
    row: int
    column: int
    shape: str
    colour: str

    @property
    def cell(self) -> Cell:
        return self.row, self.column

    @property
    def cells(self) -> tuple[Cell, ...]:
        return covered(self.shape, self.cell)

    @property
    def name(self) -> str:
        return f"{self.colour} {self.shape}"


Board: TypeAlias = frozenset[Piece]
EMPTY: Board = frozenset()


class Illegal(Exception):
    """A move breaks a rule. The message says which, and what to do about it."""

    def __init__(self, rule: str, reason: str) -> None:
        super().__init__(reason)
        self.rule = rule


def covered(shape: str, cell: Cell) -> tuple[Cell, ...]:
    row, column = cell
    if shape in BRIDGES:
        return cell, (row, column + 1) if shape == HORIZONTAL else (row + 1, column)
    return (cell,)


def at(cell: Cell) -> str:
    return f"row {cell[0]}, column {cell[1]}"


def on_grid(cell: Cell) -> bool:
    return 1 <= cell[0] <= SIZE and 1 <= cell[1] <= SIZE


def stack(board: Iterable[Piece], cell: Cell) -> list[Piece]:
    """From the ground up."""
    row, column = cell
    near = (p for p in board if 0 <= row - p.row <= 1 and 0 <= column - p.column <= 1)
    return sorted(piece for piece in near if cell in piece.cells)


def landing(board: Board, shape: str, colour: str, cell: Cell) -> Piece:
    """The piece as it would lie if it were put there. Raises `Illegal`."""
    cells = covered(shape, cell)
    _check_on_grid(cell)
    if not on_grid(cells[-1]):
        half = "left" if shape == HORIZONTAL else "top"
        raise Illegal(
            "off the board",
            f"a {shape} at {at(cell)} would also cover {at(cells[-1])}, which is off the board. "
            f"Give the cell of its {half} half",
        )
    stacks = [stack(board, one) for one in cells]
    level = len(stacks[0]) + 1
    for one, pieces in zip(cells, stacks, strict=True):
        if pieces and pieces[-1].shape == "screw":
            raise Illegal(
                "on a screw",
                f"the top piece at {at(one)} is a {pieces[-1].name}, and nothing may lie on a "
                "screw. Remove the screw first, or use another cell",
            )
    if shape in BRIDGES:
        _check_bridge(cells, [len(pieces) for pieces in stacks])
    elif level > LEVELS:
        raise Illegal(
            "too high",
            f"the stack at {at(cell)} already has all {LEVELS} levels. Remove a piece first, or "
            "use another cell",
        )
    elif same := [piece for piece in stacks[0][-2:] if piece.shape == shape]:
        raise Illegal(
            "same shape",
            f"it would land on level {level} at {at(cell)}, where a {same[-1].name} lies on level "
            f"{same[-1].level}. A {shape} may not lie on a {shape}, nor two levels above one. "
            "Check whether the piece is already there",
        )
    return Piece(level, *cell, shape, colour)


def liftable(board: Board, cell: Cell) -> Piece:
    """The top piece of a cell, if nothing holds it down. Raises `Illegal`."""
    _check_on_grid(cell)
    if not (pieces := stack(board, cell)):
        raise Illegal("nothing there", f"there is no piece at {at(cell)}. Look at the board again")
    for half in pieces[-1].cells:
        if (top := stack(board, half)[-1]) != pieces[-1]:
            raise Illegal(
                "not on top",
                f"a {top.name} lies on the {pieces[-1].name} at {at(half)}. Remove that first",
            )
    return pieces[-1]


def _check_on_grid(cell: Cell) -> None:
    if not on_grid(cell):
        raise Illegal(
            "off the board", f"{at(cell)} is off the board. Rows and columns run from 1 to {SIZE}"
        )


def _check_bridge(cells: tuple[Cell, ...], heights: list[int]) -> None:
    if heights[0] != heights[1]:
        raise Illegal(
            "uneven bridge",
            f"a bridge needs equal height under both halves, but {at(cells[0])} has height "
            f"{heights[0]} and {at(cells[1])} has height {heights[1]}. Build up the lower side "
            "first, or check the bridge's direction and cell",
        )
    if heights[0] >= BRIDGE_LEVELS:
        raise Illegal(
            "bridge too high",
            f"it would land on level {heights[0] + 1} at {at(cells[0])}, and a bridge may lie on "
            "level 1 or 2 only. Remove pieces first, or use other cells",
        )
