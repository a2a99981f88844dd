"""The cells, rows, columns and pieces that a message names and the Robot's moves leave out.

Each is a sign that a part of the message was read and then lost, so the Robot asks.
"""

from collections.abc import Iterator

from irg_bench.games.structures.baselines.phrases import Phrase, sentences
from irg_bench.games.structures.baselines.sentence import VERBS, affirmed
from irg_bench.games.structures.board import COLOURS, Board, Piece
from irg_bench.games.structures.moves import is_like


def unused(text: str, moved: Board, standing: Board) -> Iterator[str]:
    """`moved` are the pieces that were put or taken. A sentence may also speak of the others."""
    for sentence in sentences(text):
        phrases, verb = affirmed(sentence.phrases), ""
        speaks = not moved or any(phrase.kind in ("piece", "it") for phrase in phrases)
        pieces = moved | standing if speaks else moved
        for phrase in phrases:
            verb = phrase.kind if phrase.kind in VERBS else verb
            if verb != "keep" and not _is_used(phrase, pieces):
                yield phrase.text


def _is_used(phrase: Phrase, pieces: Board) -> bool:
    cells = {cell for piece in pieces for cell in piece.cells}
    if phrase.kind == "cell":
        return tuple(phrase.numbers) in cells
    if phrase.kind in ("row", "column"):
        return set(phrase.numbers) <= {cell[phrase.kind == "column"] for cell in cells}
    return phrase.kind not in ("piece", "colour") or any(_fits(one, phrase) for one in pieces)


def _fits(piece: Piece, phrase: Phrase) -> bool:
    return is_like(piece.shape, phrase.shape) and phrase.first_of(*COLOURS) in (None, piece.colour)
