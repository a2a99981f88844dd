"""What a Robot's reply asks for: moves, a question, or nothing more.

Moves count when they stand in one block of lines, as the prompt asks. Words between or round them
could withdraw, repeat or only mention a move, so such a reply is asked for again.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from irg_bench.games.done import Done, read_done
from irg_bench.games.loose_json import Allowance, TooMuch
from irg_bench.games.structures.acts import COMMENT, FORMAT, Act, scan
from irg_bench.games.structures.arguments import Unreadable
from irg_bench.games.structures.moves import MAX_MOVES, Move

MAX_CHARACTERS = 100_000
BARE = re.compile(r"\W*+(undo|clear|wait)\W*+", re.IGNORECASE)

_MARK = "\0"
_DECORATION = re.compile(
    rf"(?:{COMMENT})|(?:```|~~~)[a-z]*+|</?[a-z_]++>|\b(?:step|move|level)[ #(]{{0,2}}\d"
    rf"|\b(?:[a-z_]++\.|print\()(?={_MARK})",
    re.IGNORECASE,
)
_WORDS = re.compile(r"[^\W\d_]|\?")
_ONE_BLOCK = "Send only the moves, once, one a line."


@dataclass(frozen=True)
class Answer:
    moves: tuple[Move, ...] = ()
    asks: bool = False
    done: bool = False
    #: Whether `done` came beside other words, with no move.
    beside: bool = False


def _block(text: str, allowance: Allowance) -> list[Act]:
    found = list(scan(text, allowance, prose=True))
    if not any(isinstance(act, Move) for one in found for act in one.acts):
        return [act for one in found for act in one.acts]
    ends = [0, *(one.end for one in found)]
    between = [text[end : one.start] for end, one in zip(ends, found, strict=False)]
    outline = _MARK.join(part.replace(_MARK, "") for part in [*between, text[ends[-1] :]])
    waiting = iter(found)
    block: list[Act] = []
    closed = False
    for line in outline.split("\n"):
        acts = [act for _ in range(line.count(_MARK)) for act in next(waiting).acts]
        if _WORDS.search(_DECORATION.sub("", line)):
            if move := next((act for act in acts if isinstance(act, Move)), None):
                raise Unreadable(f"{move} stands within a sentence. {_ONE_BLOCK}")
            block += [act for act in acts if act == "ask"]
            closed = any(isinstance(act, Move) for act in block)
        elif closed and any(isinstance(act, Move) for act in acts):
            raise Unreadable(f"Words stand between the moves. {_ONE_BLOCK}")
        else:
            block += acts
    return block


def _acts(text: str, allowance: Allowance) -> list[Act]:
    acts, last_line = _block(text, allowance), text.rstrip("`~ \r\n").rpartition("\n")[2]
    return [*acts, "done"] if acts and read_done(last_line) is Done.ALONE else acts


def read_answer(text: str, find: Callable[[str, Allowance], list[Act]] = _acts) -> Answer:
    """Raises `Unreadable`. The work is bounded, since a board replays strangers' logs."""
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(f"The reply is over {MAX_CHARACTERS:,} characters. Send only the moves.")
    try:
        acts = find(text, Allowance())
    except TooMuch:
        raise Unreadable(f"The reply holds too much. Send at most {MAX_MOVES} moves.") from None
    moves = tuple(act for act in acts if isinstance(act, Move))
    if len(moves) > MAX_MOVES:
        raise Unreadable(f"The reply holds {len(moves)} moves. Send at most {MAX_MOVES}.")
    if acts:
        return Answer(moves, "ask" in acts, "done" in acts)
    if bare := BARE.fullmatch(text):
        return read_answer(f"{bare[1]}()")
    if (done := read_done(text)).stands:
        return Answer(done=True, beside=done is Done.APART)
    if re.search("[?\uff1f]", text):
        return Answer(asks=True)
    raise Unreadable(f"The reply holds no move and no question. {FORMAT}")
