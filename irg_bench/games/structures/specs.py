"""A board as the JSON text of a target's `spec`: its pieces, in an order that builds it."""

import json
from collections.abc import Mapping
from typing import Any

from irg_bench.errors import InputError
from irg_bench.games.structures.board import COLOURS, EMPTY, SHAPES, Board, Illegal, Piece, landing
from irg_bench.games.structures.names import colours_in, shapes_in, words

#: Few enough for one reply to clear a board and build it.
MAX_PIECES = 40
_EXAMPLE = '{"pieces": [{"shape": "nut", "colour": "red", "row": 1, "column": 1}]}'
_SPELLINGS = {"color": "colour", "col": "column"}


def spec_of(board: Board) -> str:
    names = ("shape", "colour", "row", "column", "level")
    return json.dumps({"pieces": [{n: getattr(p, n) for n in names} for p in sorted(board)]})


def category_of(board: Board) -> str:
    return "1 piece" if len(board) == 1 else f"{len(board)} pieces"


def read_spec(spec: str | None, where: str) -> Board:
    """Raises `InputError`, which starts with `where`."""
    try:
        pieces = json.loads(spec or "")["pieces"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(f"{where} has no board. Its spec must be JSON like {_EXAMPLE}.") from None
    return build(pieces, where)


def build(pieces: object, where: str) -> Board:
    if not isinstance(pieces, list) or not 1 <= len(pieces) <= MAX_PIECES:
        raise InputError(f"{where} must have a list of 1 to {MAX_PIECES} pieces.")
    board = EMPTY
    for number, given in enumerate(pieces, 1):
        if not isinstance(given, Mapping):
            raise InputError(f"{where}, piece {number}, is not an object as in {_EXAMPLE}.")
        board |= {_piece(board, given, f"{where}, piece {number}")}
    return board


def whole_number(value: object, what: str) -> int:
    """As JSON writers give one: 3, 3.0 or "3"."""
    text = str(value).strip().removesuffix(".0")
    if not (text.removeprefix("-").isdecimal() and len(text) < 10):
        raise InputError(f"{what} must be a whole number, not {repr(value)[:40]}.")
    return int(text)


def _piece(board: Board, given: Mapping[str, Any], where: str) -> Piece:
    fields = {_SPELLINGS.get(key.lower(), key.lower()): value for key, value in given.items()}
    shape = _one(shapes_in(words(str(fields.get("shape"))[:100])), SHAPES, "shape", fields, where)
    said = words(str(fields.get("colour"))[:100])
    colour = _one(colours_in(said), COLOURS, "colour", fields, where)
    row, column = (whole_number(fields.get(n), f"{where}: the {n}") for n in ("row", "column"))
    try:
        piece = landing(board, shape, colour, (row, column))
    except Illegal as error:
        raise InputError(
            f"{where}, a {colour} {shape}, is illegal: {str(error).rpartition('. ')[0]}. "
            "Correct the board; its pieces are listed in build order."
        ) from None
    level = fields.get("level")
    if level is not None and whole_number(level, f"{where}: the level") != piece.level:
        raise InputError(
            f"{where} is given level {level}, and lands on level {piece.level}. List the pieces "
            "from the ground up, or leave the level out."
        )
    return piece


def _one(
    found: set[str], known: tuple[str, ...], name: str, fields: Mapping[str, Any], where: str
) -> str:
    if len(found) != 1 or not found <= set(known):
        raise InputError(
            f"{where}: the {name} {repr(fields.get(name))[:40]} is not one of {', '.join(known)}."
        )
    return found.pop()
