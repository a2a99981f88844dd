"""A board as a player is shown it: as text, as a picture, or both."""

import itertools

from PIL.Image import Image

from irg_bench.games.structures.board import Board, Piece, at
from irg_bench.games.structures.pictures import layered, top_down

_PICTURES = {"top-down": top_down, "layered": layered}


def show(board: Board, view: str) -> list[str | Image]:
    return [as_text(board) if v == "text" else _PICTURES[v](board) for v in view.split("+")]


def as_text(board: Board) -> str:
    lines = []
    for level, pieces in itertools.groupby(sorted(board), lambda piece: piece.level):
        lines += [f"Level {level}:", *map(_line, pieces)]
    return "\n".join(lines) or "The board is empty."


def _line(piece: Piece) -> str:
    rest = "".join(f", also covering {at(cell)}" for cell in piece.cells[1:])
    return f"- {piece.name} at {at(piece.cell)}{rest}"
