"""What a Robot's reply asks for: moves as calls or JSON, a question, or nothing more."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from irg_bench.games.done import is_done
from irg_bench.games.structures.arguments import Unreadable, make_move
from irg_bench.games.structures.literals import Allowance, Broken, Group, TooMuch, Value, read_group
from irg_bench.games.structures.moves import MAX_MOVES, Move, Operation

MAX_CHARACTERS = 100_000

_Act: TypeAlias = Move | Literal["ask", "wait", "done"]

_OPERATIONS: dict[str, Operation] = {
    **dict.fromkeys(("put", "place", "add"), "put"),
    **dict.fromkeys(("remove", "removeshape", "delete"), "remove"),
    **dict.fromkeys(("clear", "reset"), "clear"),
    "move": "move",
    "undo": "undo",
}
_OTHERS: dict[str, _Act] = {
    **dict.fromkeys(("ask", "question", "clarify", "clarification"), "ask"),
    **dict.fromkeys(("wait", "noop"), "wait"),
    "done": "done",
}
_SUFFIX = r"(?:\\?_?(?:piece|shape|board|question))?"
_START = re.compile(
    rf"\b(?P<name>(?:{'|'.join([*_OPERATIONS, *_OTHERS])}){_SUFFIX})(?P<gap>[*`]{{0,2}} ?)\("
    r"|\{|\[(?=\s*+[\]{\[\"'])|(?P<comment>(?:\#|//)[^\n]*+)",
    re.IGNORECASE,
)
_FENCE = re.compile(r"```|~~~")
_NAME_KEYS = ("action", "operation", "op", "command", "function", "name", "tool", "type", "status")
_NOT_MOVES = re.compile(
    r"reason|thought|think|explan|comment|note|descr|analysis|board|state|grid|target|previous"
)
_NOTHING = ("", "null", "none", "false", "n/a")
_DECORATION = re.compile(r"(?:[\s>*`•;,+-]|(?:step ?)?\d{1,3}[.):])*+", re.IGNORECASE)
_NOT_MEANT = re.compile(
    r"(?:\bnot|n[’']t|\bnever|\bwithout|\bno need|\binstead of|\brather than|\bearlier"
    r"|\bprevious(?:ly)?|\balready)\b[^.!?:;,]*$",
    re.IGNORECASE,
)
_PART_OF_A_QUESTION = re.compile(r"[^.!\n]{0,200}\?")
_SECOND_THOUGHTS = re.compile(
    r"\b(?:wait|actually|oops|sorry|correct(?:ed|ion)|revised|instead|final (?:answer|code|moves)"
    r"|all together|in summary|(?:full|complete) (?:code|sequence|list))\b",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"[?？]|\bplease (?:specify|clarify|confirm|provide|tell|give)|\bneed to know|\blet me know wh",
    re.IGNORECASE,
)
_FORMAT = 'Reply with moves such as put(shape, colour, row, column), or with ask("your question").'


@dataclass(frozen=True)
class Answer:
    moves: tuple[Move, ...] = ()
    asks: bool = False
    done: bool = False


def read_answer(text: str) -> Answer:
    """Raises `Unreadable`. The work is bounded, since a board replays strangers' logs."""
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(f"The reply is over {MAX_CHARACTERS:,} characters. Send only the moves.")
    try:
        acts = _acts(text, Allowance())
    except TooMuch:
        raise Unreadable(f"The reply holds too much. Send at most {MAX_MOVES} moves.") from None
    moves = tuple(act for act in acts if isinstance(act, Move))
    if len(moves) > MAX_MOVES:
        raise Unreadable(f"The reply holds {len(moves)} moves. Send at most {MAX_MOVES}.")
    if acts:
        last_line = text.rstrip("`~ \r\n").rpartition("\n")[2]
        return Answer(moves, "ask" in acts, "done" in acts or is_done(last_line))
    if is_done(text):
        return Answer(done=True)
    if bare := re.fullmatch(r"\W*+(undo|clear|wait)\W*+", text.lower()):
        return read_answer(f"{bare[1]}()")
    if _QUESTION.search(text):
        return Answer(asks=True)
    raise Unreadable(f"The reply holds no move and no question. {_FORMAT}")


def _acts(text: str, allowance: Allowance) -> list[_Act]:
    """Code fences, if any holds a move, and otherwise the whole text."""
    parts = _FENCE.split(text)
    allowance.spend(len(parts))
    blocks: list[list[_Act]] = []
    for before, code in zip(parts[::2], parts[1::2], strict=False):
        if found := list(_scan(code, allowance, prose=False)):
            if _SECOND_THOUGHTS.search(before):
                blocks.clear()
            if found not in blocks[-1:]:  # the same moves again, as JSON after calls
                blocks.append(found)
    if blocks:
        return [act for block in blocks for act in block]
    return list(_scan(text, allowance, prose=True))


def _scan(text: str, allowance: Allowance, *, prose: bool) -> Iterator[_Act]:
    found: list[tuple[bool, _Act]] = []
    end = 0
    while start := _START.search(text, end):
        allowance.spend()
        gap = text[max(end, start.start() - 200) : start.start()]
        lead = gap.rpartition("\n")[2]
        # In a sentence, an operation may only be talked about.
        inline = prose and not _DECORATION.fullmatch(lead)
        end = start.end()
        if start["comment"]:
            # In prose, # also numbers a step.
            end = start.start() + 1 if prose and re.match(r"#\d", start[0]) else end
            continue
        if start["gap"] and _name(start["name"]) not in _OPERATIONS and inline:
            continue
        try:
            group, end = read_group(text, end - 1, allowance)
            group.name = start["name"] or ""
            if inline and (_NOT_MEANT.search(lead) or _PART_OF_A_QUESTION.match(text, end)):
                continue
            acts = list(_interpret(group, allowance))
        except Broken as broken:
            opened = text[start.start() : broken.end + 40]
            end = max(end, broken.end)
            if _OTHERS.get(_name(start["name"] or "")) == "ask":
                found.append((inline, "ask"))
                end = max(end, text.find("\n", end) % (len(text) + 1))
            elif (start["name"] and not start["gap"]) or re.search(r"row|shape", opened, re.I):
                raise Unreadable(
                    f"{opened[:60]!r} is cut off, or its brackets or quotes do not match. {_FORMAT}"
                ) from None
        except Unreadable:
            if not inline or (not start["gap"] and re.search(r"\d", text[start.end() : end])):
                raise
        else:
            found += [(inline, act) for act in acts]
    standing = {act for inline, act in found if not inline}
    return (act for inline, act in found if not (inline and act in standing))


def _interpret(value: Value, allowance: Allowance, key: str = "") -> Iterator[_Act]:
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
            yield from _scan(value, allowance, prose=False)
        return
    fields = {_name(name): item for name, item in value.items if name}
    names = [_name(value.name)]
    names += [_name(item) for k in _NAME_KEYS if isinstance(item := fields.get(k), str)]
    if value.items and isinstance(first := value.items[0][1], str) and not fields:
        names += [_name(first)] * (_name(first) in ("put", "move", "remove"))
    if name := next((name for name in names if name in _OPERATIONS or name in _OTHERS), ""):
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
    elif "row" in fields and fields.keys() & {"shape", "piece", "type"}:
        yield _act("put", value)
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
            item = read_group(item, 0, allowance)[0]
        items.append((key, item))
    return Group(group.bracket, group.name, items)


def _act(name: str, arguments: Group) -> _Act:
    return _OTHERS.get(name) or make_move(_OPERATIONS[name], arguments)


def _name(text: str) -> str:
    """`robot.Put_Piece` is `put`."""
    name = text[:60].lower().rpartition(".")[2].strip()
    short = re.sub(f"{_SUFFIX}$", "", name, count=1)
    return short if short in _OPERATIONS or short in _OTHERS else name
