"""The Robot's operations, and a turn of them: all take effect, or none."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

from irg_bench.games.structures.board import (
    BRIDGES,
    COLOURS,
    EMPTY,
    SHAPES,
    Board,
    Cell,
    Illegal,
    at,
    landing,
    liftable,
    stack,
)

MAX_MOVES = 50

Operation: TypeAlias = Literal["put", "move", "remove", "undo", "clear"]
#: The board at the start and after each turn that changed it. The last is the present one.
History: TypeAlias = tuple[Board, ...]
START: History = (EMPTY,)


@dataclass(frozen=True)
class Move:
    operation: Operation
    cell: Cell | None = None
    #: Of the piece to put. For `move` and `remove` they are optional, and are checked.
    shape: str | None = None
    colour: str | None = None
    to: Cell | None = None

    def __post_init__(self) -> None:
        # Moves are also read back from logs.
        needed = {
            "put": (self.cell, self.shape, self.colour),
            "move": (self.cell, self.to),
            "remove": (self.cell,),
        }
        shapes = SHAPES if self.operation == "put" else (*SHAPES, "bridge", None)
        known = self.shape in shapes and self.colour in (*COLOURS, None)
        if not known or None in needed.get(self.operation, ()):
            raise ValueError("This is not a whole move.")

    def __str__(self) -> str:
        words = [f'"{self.shape}"', f'"{self.colour}"'] if self.operation == "put" else []
        numbers = map(str, (*(self.cell or ()), *(self.to or ())))
        return f"{self.operation}({', '.join([*words, *numbers])})"

    def as_json(self) -> dict[str, Any]:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        return {name: list(v) if isinstance(v, tuple) else v for name, v in given.items()}


def take_turn(history: History, moves: Sequence[Move]) -> History:
    """Raises `Illegal`, naming the move."""
    board = history[-1]
    for number, move in enumerate(moves, 1):
        try:
            if move.operation == "undo":
                history = _undone(history, board)
                board = history[-1]
            else:
                board = after(board, move)
        except Illegal as error:
            raise Illegal(error.rule, f"Move {number}, {move}, is illegal: {error}.") from None
    return history if board == history[-1] else (*history, board)


def after(board: Board, move: Move) -> Board:
    """The board after any move but `undo`. Raises `Illegal`."""
    if move.cell is None:
        return EMPTY
    if move.operation == "put":
        assert move.shape and move.colour
        return board | {landing(board, move.shape, move.colour, move.cell)}
    piece = liftable(board, move.cell)
    if not is_like(piece.shape, move.shape) or move.colour not in (None, piece.colour):
        named = " ".join(filter(None, (move.colour, move.shape or "piece")))
        held = ", ".join(one.name for one in stack(board, move.cell))
        raise Illegal(
            "not on top",
            f"the top piece at {at(move.cell)} is not a {named}; from the ground up that cell "
            f"holds: {held}. Only the top piece can be taken",
        )
    board -= {piece}
    if move.to is None:
        return board
    if piece.shape in BRIDGES and move.cell != piece.cell:
        # The destination could then be meant for either half.
        raise Illegal(
            "wrong half",
            f"a bridge is moved by its left or top half, which is at {at(piece.cell)}. Give that "
            "cell, and the cell that this half goes to",
        )
    return board | {landing(board, piece.shape, piece.colour, move.to)}


def is_like(shape: str, named: str | None) -> bool:
    return named in (None, shape) or (named == "bridge" and shape in BRIDGES)


def _undone(history: History, board: Board) -> History:
    if board != history[-1]:
        raise Illegal(
            "nothing to undo", "undo takes back an earlier turn, so it must come before other moves"
        )
    if len(history) == 1:
        raise Illegal("nothing to undo", "no turn is left to take back. Leave undo out")
    return history[:-1]
