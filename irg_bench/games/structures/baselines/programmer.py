"""Baseline Programmers: one reads out the target's pieces, and one a stored description."""

import re

from irg_bench.games.structures.baselines.repair import repair
from irg_bench.games.structures.board import Board, Piece, at, stack
from irg_bench.messages import ChatRequest

_EXPLANATIONS = {
    r"row|column|where|position|number|cell": "Rows count from the top and columns from the left, "
    "starting at one.",
    r"level|layer|order|stack|top": "Everything lands on the lowest free level; keep this order.",
}


def recorded(request: ChatRequest) -> str:
    """Reads out the target's description, then says DONE. It answers and corrects nothing."""
    return "DONE" if request.facts["turns"] else str(request.facts["description"])


def scripted(request: ChatRequest) -> str:
    """Says every step that is left, and one step at a time to a Robot that keeps going wrong."""
    facts = request.facts
    target, board, turns = facts["target"], facts["history"][-1], facts["turns"]
    if board == target:
        return "DONE"
    wrong, missing = repair(board, target)
    steps = ["Clear the board."] if wrong is None else list(map(_removal, wrong))
    # After a first try, whether it brought a question or a mistake, nothing is left implied.
    steps += [_placement(piece, target, in_full=bool(turns)) for piece in missing]
    if len(turns) >= 2 and len(steps) < facts["turns_left"]:
        steps = steps[:1]
    question = turns[-1].messages["robot"] if turns and turns[-1].data["asked"] else ""
    answers = [text for topic, text in _EXPLANATIONS.items() if re.search(topic, question.lower())]
    return "\n".join([*answers, *steps])


def _removal(piece: Piece) -> str:
    return f"Remove the {piece.name} at {at(piece.cell)}."


def _placement(piece: Piece, target: Board, *, in_full: bool) -> str:
    words = f"Put a {piece.name} at {at(piece.cell)}"
    if in_full:
        words += "".join(f", also covering {at(cell)}" for cell in piece.cells[1:])
        words += f", on level {piece.level}"
    if piece.level > 1:
        under = dict.fromkeys(stack(target, cell)[piece.level - 2] for cell in piece.cells)
        words += ", on top of " + " and ".join(f"the {one.name}" for one in under)
    return f"{words}."
