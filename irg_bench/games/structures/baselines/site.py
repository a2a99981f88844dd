"""The Robot's board while it works, and the pieces on it that a phrase may mean."""

from dataclasses import dataclass, field

from irg_bench.games.structures.baselines.steps import Mention, Place
from irg_bench.games.structures.board import EMPTY, SIZE, Board, Cell, Piece
from irg_bench.games.structures.moves import Move, after, is_like

LINES = range(1, SIZE + 1)


class Unclear(Exception):
    """The message is the question to ask."""


@dataclass
class Site:
    """The Robot's board while it works through an instruction."""

    board: Board
    #: Its pieces, the one placed last at the end: "it" and "the nut" mean the latest that fits.
    order: list[Piece]
    #: The piece that was last spoken of, even if it has since been removed.
    focus: Piece | None = None
    #: The cell that "there" means.
    cell: Cell | None = None
    #: The board before this instruction, and the pieces that it has removed.
    start: Board = EMPTY
    lifted: list[Piece] = field(default_factory=list)
    #: The pieces that it has remarked on, which "them" may mean.
    named: list[Piece] = field(default_factory=list)

    def attend(self, piece: Piece) -> None:
        self.focus = piece
        self.named.append(piece)

    def make(self, move: Move) -> None:
        """Raises `Illegal`."""
        board = after(self.board, move)
        if move.operation == "remove":
            self.lifted += self.board - board
        self.become(board)

    def become(self, board: Board) -> None:
        new, gone = sorted(board - self.board), sorted(self.board - board)
        self.board, self.order = board, [p for p in self.order if p in board] + new
        self.focus = (new or gone)[-1] if new or gone else self.focus
        self.cell = self.focus.cell if self.focus else None


def existing(piece: Mention, place: Place, site: Site, level: int | None = None) -> list[Piece]:
    """The pieces that fit, the likeliest last."""
    found = [
        one
        for one in site.order
        if fits(one, piece)
        and any(
            row in (place.rows or LINES) and column in (place.columns or LINES)
            for row, column in one.cells
        )
        and level in (None, one.level)
    ]
    if place.exact:
        return sorted(found)
    return sorted(found, key=lambda one: one == site.focus)


def fits(piece: Piece, mention: Mention) -> bool:
    return (
        is_like(piece.shape, mention.shape)
        and mention.colour in (None, piece.colour)
        and piece.shape.startswith(mention.direction or "")
    )


def mention_of(piece: Piece) -> Mention:
    direction, _, shape = piece.shape.rpartition(" ")
    return Mention(shape, piece.colour, direction or None)


def name_of(piece: Mention) -> str:
    return " ".join(filter(None, (piece.colour, piece.direction, piece.shape or "piece")))
