"""What to take away and what to add, to turn a board into the target."""

from irg_bench.games.structures.board import Board, Piece, stack

# Beyond this, clearing the board is the shorter thing to say.
_MOST_REMOVALS = 4


def repair(board: Board, target: Board) -> tuple[list[Piece] | None, list[Piece]]:
    """The pieces to remove, top first, or None to clear the board; then those to put."""
    kept: set[Piece] = set()
    for piece in sorted(board & target):
        if all(len(stack(kept, cell)) == piece.level - 1 for cell in piece.cells):
            kept.add(piece)
    wrong = sorted(board - kept, reverse=True)
    if len(wrong) > _MOST_REMOVALS:
        return None, sorted(target)
    return wrong, sorted(target - kept)
