"""From an operation's arguments, named or not and in any order, to a move."""

import re
from collections.abc import Iterator

from irg_bench.games.loose_json import Group
from irg_bench.games.structures.board import COLOURS, SHAPES, Cell
from irg_bench.games.structures.moves import Move, Operation
from irg_bench.games.structures.names import colours_in, shapes_in, words

_FORMS = {
    "put": "put(shape, colour, row, column)",
    "move": "move(from_row, from_column, to_row, to_column)",
    "remove": "remove(row, column)",
}
_DESTINATION = re.compile(r"\b(?:to|new|dest|dst|target|end)|2$")
_AXES = {"row": re.compile(r"row|\br\d?\b"), "column": re.compile(r"col(?!ou?r)|\bc\d?\b")}
_PLACE = re.compile(
    r"\b(?:from|to|at|pos|loc|cell|coord|src|source|dest|dst|target|start|end|old|new|arg|param)"
)
_PIECE = re.compile(r"shape|colou?r|piece|type|kind|orient|direction|object|item|name|arg|param")
_SILENT = re.compile(r"level|layer|height|reason|thought|explan|comment|note|descr|why|step")
_NUMBER = re.compile(r"(?:\b(row|r|column|col|c|level) ?)?(-?\d++(?:\.\d++)?)")
_SUM = re.compile(r"[\w)] ?[-+*/] ?\d|[+*/]")


class Unreadable(Exception):
    """A reply cannot be carried out. The message says how to write it."""


def make_move(operation: Operation, arguments: Group) -> Move:
    if operation in ("undo", "clear"):
        if any(re.search(r"\d", text) and not key.strip() for key, text in _leaves(arguments)):
            raise Unreadable(f"{operation}() takes no numbers. Write it with empty brackets.")
        return Move(operation)
    advice = f"Write {_FORMS[operation]}, with every value spelt out."
    said: list[str] = []
    named: dict[tuple[bool, str], int] = {}
    loose: list[tuple[bool, int]] = []
    for key, text in _leaves(arguments):
        if _SILENT.search(key):
            continue
        if re.search(r"\b[xy]\d?\b", key):
            # x is the row to some and the column to others.
            raise Unreadable(f"Give a row and a column, not x and y. {advice}")
        axis = _axis(key)
        if not key.strip() or _PIECE.search(key) or _PLACE.search(key):
            said += words(text)
        elif text == "true":
            said += words(key)
        if key.strip() and not axis and not _PLACE.search(key):
            continue
        second = operation == "move" and bool(_DESTINATION.search(key))
        for label, digits in _NUMBER.findall(text):
            if _SUM.search(text) or not re.fullmatch(r"-?\d{1,9}(\.0+)?", digits):
                raise Unreadable(f"{text[:40]!r} is not a whole number. {advice}")
            number, own = int(float(digits)), _axis(label) or axis
            if label == "level":
                continue
            if own and operation == "move" and (second, own) in named:
                second = True
            if not own:
                loose.append((second, number))
            elif named.setdefault((second, own), number) != number:
                raise Unreadable(f"One {operation} names two {own}s. {advice}")
    cells = _cells(operation, named, loose, advice)
    shapes, colours = shapes_in(said), colours_in(said)
    if operation == "put" and shapes == {"bridge"}:
        raise Unreadable('Say whether the bridge is a "horizontal bridge" or a "vertical bridge".')
    for name, found, known in (("shape", shapes, SHAPES), ("colour", colours, COLOURS)):
        if len(found) > 1 or (operation == "put" and not found):
            raise Unreadable(f"A {operation} needs one {name}: {', '.join(known)}. {advice}")
    shape, colour = min(shapes, default=None), min(colours, default=None)
    return Move(operation, cells[0], shape, colour, cells[1] if operation == "move" else None)


def _cells(
    operation: Operation,
    named: dict[tuple[bool, str], int],
    loose: list[tuple[bool, int]],
    advice: str,
) -> list[Cell]:
    """Numbers without a name fill the places that are left, rows before columns."""
    ends = (False, True) if operation == "move" else (False,)
    places = [(second, axis) for second in ends for axis in _AXES]
    free = [place for place in places if place not in named]
    if len(free) != len(loose):
        given = len(named) + len(loose)
        raise Unreadable(f"A {operation} takes {len(places)} numbers, not {given}. {advice}")
    ordered = (number for _, number in sorted(loose, key=lambda item: item[0]))
    values = named | dict(zip(free, ordered, strict=True))
    return [(values[second, "row"], values[second, "column"]) for second in ends]


def _axis(key: str) -> str:
    return next((axis for axis, pattern in _AXES.items() if pattern.search(key)), "")


def _leaves(group: Group, within: str = "") -> Iterator[tuple[str, str]]:
    """Each plain value, under all the keys that lead to it."""
    for key, value in group.items:
        path = f"{within} {key[:40].lower().replace('_', ' ')}".strip()
        if isinstance(value, Group):
            yield from _leaves(value, path)
        else:
            yield path, value[:100].lower()
