"""Finding the calls and JSON values in a Robot's reply, and what each one does."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from irg_bench.games.loose_json import Allowance, Broken, Group, Value, read_group
from irg_bench.games.structures.arguments import Unreadable, make_move
from irg_bench.games.structures.moves import Move, Operation

Act: TypeAlias = Move | Literal["ask", "wait", "done"]

_OPERATIONS: dict[str, Operation] = {
    **dict.fromkeys(("put", "place", "add"), "put"),
    **dict.fromkeys(("remove", "removeshape", "delete"), "remove"),
    **dict.fromkeys(("clear", "reset"), "clear"),
    "move": "move",
    "undo": "undo",
}
_OTHERS: dict[str, Act] = {
    **dict.fromkeys(("ask", "question", "clarify", "clarification"), "ask"),
    **dict.fromkeys(("wait", "noop"), "wait"),
    "done": "done",
}
_SUFFIX = r"(?:\\?_?(?:piece|shape|board|question))?"
#: A heading or a step's number is no comment.
COMMENT = r"(?:(?<!\#)\#(?![\#\d])|//)[^\n]*+"
_START = re.compile(
    rf"\b(?P<name>(?:{'|'.join([*_OPERATIONS, *_OTHERS])}){_SUFFIX})(?P<gap>[*`]{{0,2}} ?)\("
    r"|\b(?P<other>[a-z_]{3,30}+)\((?=[^()\n]{0,80}\d)"
    r"|\{|\[(?=\s*+[\]{\[\"'])"
    rf"|(?P<comment>{COMMENT})",
    re.IGNORECASE,
)
_ACTION_KEYS = ("action", "operation", "op", "command", "function", "tool")
_NAME_KEYS = (*_ACTION_KEYS, "name", "type", "status", "move")
_NOT_MOVES = re.compile(
    r"reason|thought|think|explan|comment|note|descr|analysis|board|state|grid|target|previous"
)
_NOTHING = ("", "null", "none", "false", "n/a")
_DECORATION = re.compile(r"(?:[\s>*`•;,+-]|(?:step ?)?\d{1,3}[.):])*+", re.IGNORECASE)
# "Cell(6, 2) is empty" names no operation.
_STATEMENT = re.compile(r"[^()\n]{0,80}\)[`* ]{0,3}(?:[=:]|(?:is|has|holds)\b)")
_ABOUT_A_MOVE = re.compile(r"\b(?:row|shape|action|op|put|moves?)\b", re.IGNORECASE)
FORMAT = 'Reply with moves such as put(shape, colour, row, column), or with ask("your question").'


@dataclass(frozen=True)
class Found:
    """One call or JSON value."""

    acts: list[Act]
    start: int
    end: int
    #: Whether only a bullet, a step's number or another call comes before it on its line.
    opens_line: bool


def scan(text: str, allowance: Allowance, *, prose: bool) -> Iterator[Found]:
    """Raises `Unreadable` for an unknown or incomplete move, unless `prose` only names it."""
    end = 0
    while start := _START.search(text, end):
        allowance.spend()
        lead = text[max(end, start.start() - 200) : start.start()].rpartition("\n")[2]
        opens = bool(_DECORATION.fullmatch(lead))
        end = start.end()
        if start["other"]:
            if opens and start["other"].lower() != "print" and not _STATEMENT.match(text, end):
                raise _unknown(start["other"])
        elif not start["comment"]:
            allowance.spend(20)
            acts, end = _read(text, start, allowance, inline=prose and not opens)
            if acts:
                yield Found(acts, start.start(), end, opens)


def _read(
    text: str, start: re.Match[str], allowance: Allowance, *, inline: bool
) -> tuple[list[Act], int]:
    """The acts of one call or one JSON value, and where it ends."""
    name = _name(start["name"] or "")
    # "The board is clear (so far)" and "Move (1)" are English.
    doubtful = " " in (start["gap"] or "")
    try:
        group, end = read_group(text, start.end() - 1, allowance)
    except Broken as broken:
        if _OTHERS.get(name) == "ask":
            return ["ask"], max(broken.end, text.find("\n", broken.end) % (len(text) + 1))
        opened = text[start.start() : broken.end + 40]
        if (name and not doubtful) or _ABOUT_A_MOVE.search(opened):
            raise Unreadable(
                f"{opened[:60]!r} is cut off, or its brackets or quotes do not match. {FORMAT}"
            ) from None
        return [], broken.end
    if doubtful and len(group.items) == 1 and _OTHERS.get(name) != "ask":
        return [], end
    group.name = name
    try:
        return list(_interpret(group, allowance)), end
    except Unreadable:
        # In a sentence, an operation with no numbers is only talked about.
        if inline and (doubtful or not re.search(r"\d", text[start.end() : end])):
            return [], end
        raise


def _unknown(name: str) -> Unreadable:
    return Unreadable(f"{name[:30]!r} is no operation. Use put, move, remove, undo or clear.")


def _interpret(value: Value, allowance: Allowance, key: str = "") -> Iterator[Act]:
    """The acts in a value, however it is wrapped. `key` is the name that it stands under."""
    allowance.spend()
    if isinstance(value, str):
        if value.lower() in _NOTHING:
            return
        if _OTHERS.get(key) or key in ("undo", "clear"):
            yield _act(key, Group("("))
        elif _name(value) in ("undo", "clear", "wait", "done"):
            yield _act(_name(value), Group("("))
        elif "(" in value or "{" in value:
            allowance.spend(200)  # text in text could nest without end
            for found in scan(value, allowance, prose=False):
                yield from found.acts
        return
    fields = {_name(name): item for name, item in value.items if name}
    names = [_name(value.name)]
    names += [_name(item) for k in _NAME_KEYS if isinstance(item := fields.get(k), str)]
    if value.items and isinstance(first := value.items[0][1], str):
        names += [_name(first)] * (_name(first) in ("put", "move", "remove"))
    if name := next((name for name in names if name in _OPERATIONS or name in _OTHERS), ""):
        if name in ("done", "wait"):  # a status may stand beside the moves
            lists = [pair for pair in value.items if isinstance(pair[1], Group)]
            yield from _interpret(Group("{", items=lists), allowance)
        yield _act(name, _unwrapped(value, allowance))
    elif not value.items:
        if value.bracket == "{" and key in ("undo", "clear"):
            yield _act(key, value)
        elif value.bracket == "[" and key in ("", "moves", "actions", "operations", "commands"):
            yield "wait"
    elif key in _OPERATIONS and _is_one_move(value):
        yield _act(key, value)
    elif key == "questions":
        yield "ask"
    elif fields.keys() & {"row", "position", "cell", "x"}:
        if other := next((fields[k] for k in _ACTION_KEYS if k in fields), None):
            raise _unknown(other if isinstance(other, str) else "…")
        if fields.keys() & {"shape", "piece", "type"}:
            yield _act("put", value)
    elif value.name and value.name != "print" and not key:
        raise _unknown(value.name)
    else:
        for name, item in value.items:
            if _name(name) in _OPERATIONS or not _NOT_MOVES.search(name.lower()):
                yield from _interpret(item, allowance, _name(name) or key)


def _is_one_move(group: Group) -> bool:
    return any(key or isinstance(item, str) for key, item in group.items)


def _unwrapped(group: Group, allowance: Allowance) -> Group:
    """A tool call gives its arguments as JSON in a string."""
    items: list[tuple[str, Value]] = []
    for key, item in group.items:
        if isinstance(item, str) and item.startswith("{"):
            with contextlib.suppress(Broken):
                item = read_group(item, 0, allowance)[0]
        items.append((key, item))
    return Group(group.bracket, group.name, items)


def _act(name: str, arguments: Group) -> Act:
    return _OTHERS.get(name) or make_move(_OPERATIONS[name], arguments)


def _name(text: str) -> str:
    """`robot.Put_Piece` is `put`."""
    name = text[:60].lower().rpartition(".")[2].strip("; \t")
    short = re.sub(f"{_SUFFIX}$", "", name, count=1)
    return short if short in _OPERATIONS or short in _OTHERS else name
