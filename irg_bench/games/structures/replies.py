"""What a Robot's reply asks for: moves as calls or JSON, a question, or nothing more."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from irg_bench.games.done import is_done, says_done
from irg_bench.games.structures.arguments import Unreadable, make_move
from irg_bench.games.structures.literals import Allowance, Broken, Group, TooMuch, Value, read_group
from irg_bench.games.structures.moves import MAX_MOVES, Move, Operation

MAX_CHARACTERS = 100_000

_Act: TypeAlias = Move | Literal["ask", "wait", "done"]
#: On a line of its own; opening a line that remarks on it; in a sentence; in one that offers it.
_Setting: TypeAlias = Literal["alone", "remarked", "inline", "offered"]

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
    r"|\b(?P<other>[a-z_]{3,30}+)\((?=[^()\n]{0,80}\d)"
    r"|\{|\[(?=\s*+[\]{\[\"'])"
    # A heading or a step's number is no comment.
    r"|(?P<comment>(?:(?<!\#)\#(?![\#\d])|//)[^\n]*+)",
    re.IGNORECASE,
)
_FENCE = re.compile(r"```|~~~")
_ACTION_KEYS = ("action", "operation", "op", "command", "function", "tool")
_NAME_KEYS = (*_ACTION_KEYS, "name", "type", "status", "move")
_NOT_MOVES = re.compile(
    r"reason|thought|think|explan|comment|note|descr|analysis|board|state|grid|target|previous"
)
_NOTHING = ("", "null", "none", "false", "n/a")
_DECORATION = re.compile(r"(?:[\s>*`•;,+-]|(?:step ?)?\d{1,3}[.):])*+", re.IGNORECASE)
_NOT_MEANT = re.compile(
    r"(?:\bnot|n[’']t|\bnever|\bwithout|\bno need|\binstead of|\brather than|\bearlier"
    r"|\bprevious(?:ly)?|\balready)\b(?:(?!\b(?:I|so|we)\b)[^.!?:;,])*$",
    re.IGNORECASE,
)
_OFFER = re.compile(r"\b(?:if|unless|otherwise|could)\b[^.!?:\n]*$", re.IGNORECASE)
# Words that follow a call on its line, and are neither a comment nor another call.
_REMARK = re.compile(r"[^\w\n#/]{0,20}+[a-z]++(?![\w.]*\()", re.IGNORECASE)
# "Cell(6, 2) is empty" names no operation.
_STATEMENT = re.compile(r"[^()\n]{0,80}\)[`* ]{0,3}(?:[=:]|(?:is|has|holds)\b)")
_DOUBTED = re.compile(
    r"[^.!\n]{0,200}\?|[`*, ]{0,4}(?:failed|(?:was|is|would be) (?:illegal|invalid|wrong|not))"
)
_SECOND_THOUGHTS = re.compile(
    r"\b(?:wait|actually|oops|sorry|correct(?:ed|ion)|revised|final (?:answer|code|moves)"
    r"|all together|in summary|(?:full|complete) (?:code|sequence|list))\b",
    re.IGNORECASE,
)
_ADDITION = re.compile(r"\b(?:also|too|as well|another|forgot|next|then)\b", re.IGNORECASE)
_ANSWER = re.compile(r"\b(?:answer|moves?|output|reply|together)\b[^\n.]{0,30}\W*$", re.IGNORECASE)
_ONCE_MORE = re.compile(r"\b(?:level|layer|second|top|2)\b[^\n.]{0,60}\W*$", re.IGNORECASE)
_ABOUT_A_MOVE = re.compile(r"\b(?:row|shape|action|op|put|moves?)\b", re.IGNORECASE)
_QUESTION = re.compile(
    r"[?\uff1f]|\bplease (?:specify|clarify|confirm|provide|tell|give)"
    r"|\bneed to know|\blet me know wh",
    re.IGNORECASE,
)
_FORMAT = 'Reply with moves such as put(shape, colour, row, column), or with ask("your question").'


@dataclass(frozen=True)
class Answer:
    moves: tuple[Move, ...] = ()
    asks: bool = False
    done: bool = False


@dataclass(frozen=True)
class _Found:
    act: _Act
    setting: _Setting
    #: The text since the act before.
    before: str


@dataclass(frozen=True)
class _Block:
    before: str
    acts: list[_Act]
    json: bool = False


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
    if says_done(text):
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
    fenced = [
        _Block(before, found, "{" in code)
        for before, code in zip(parts[::2], parts[1::2], strict=False)
        if (found := [one.act for one in _scan(code, allowance, prose=False)])
    ]
    acts: list[_Act] = []
    last = None
    for block in fenced or _in_prose(list(_scan(text, allowance, prose=True))):
        if _replaces(block, acts):
            acts = list(block.acts)
        elif not (last and _restates(block, last, acts)):
            acts += block.acts
        last = block
    return acts


def _in_prose(found: list[_Found]) -> list[_Block]:
    """A new block starts at each second thought, and at a heading for the answer."""
    alone = {one.act: place for place, one in enumerate(found) if one.setting == "alone"}
    standing = {one.act for one in found if one.setting in ("alone", "remarked")}
    blocks: list[_Block] = []
    for place, one in enumerate(found):
        only_talk = {
            "inline": one.act in standing,
            "remarked": alone.get(one.act, 0) > place,
            "offered": bool(standing) and one.act != "ask",
        }
        if only_talk.get(one.setting):
            continue
        if not blocks or _SECOND_THOUGHTS.search(one.before) or _heads_the_answer(one.before):
            blocks.append(_Block(one.before, []))
        blocks[-1].acts.append(one.act)
    return blocks


def _heads_the_answer(before: str) -> bool:
    said = before[-300:]
    return bool(_ANSWER.search(said)) and not (_ADDITION.search(said) or _ONCE_MORE.search(said))


def _restates(block: _Block, last: _Block, earlier: list[_Act]) -> bool:
    """Moves may really be meant twice: bridges on their twins, or two removals."""
    if block.acts not in (last.acts, earlier):
        return False
    if block.json != last.json or _heads_the_answer(block.before):
        return True
    return len(block.acts) > 1 and not _ONCE_MORE.search(block.before[-300:])


def _replaces(block: _Block, earlier: list[_Act]) -> bool:
    """Whether the block is the whole answer again, and what came before it a draft."""
    if not earlier or len(block.acts) < len(earlier):
        return False
    old, new = (getattr(act, "operation", act) for act in (earlier[0], block.acts[0]))
    said = block.before[-300:]
    reordered = block.acts != earlier and Counter(block.acts) == Counter(earlier)
    anew = reordered or (old == new and not _ADDITION.search(said))
    return anew and bool(_SECOND_THOUGHTS.search(said))


def _scan(text: str, allowance: Allowance, *, prose: bool) -> Iterator[_Found]:
    end = last = 0
    while start := _START.search(text, end):
        allowance.spend()
        lead = text[max(end, start.start() - 200) : start.start()].rpartition("\n")[2]
        standing = bool(_DECORATION.fullmatch(lead))
        end = start.end()
        if start["other"]:
            if standing and start["other"].lower() != "print" and not _STATEMENT.match(text, end):
                raise _unknown(start["other"])
        elif not start["comment"]:
            allowance.spend(20)
            inline = prose and not standing
            acts, end = _read(text, start, allowance, inline=inline)
            if inline and (_NOT_MEANT.search(lead) or _DOUBTED.match(text, end)):
                acts = [act for act in acts if act == "ask"]
            setting: _Setting = "remarked" if _REMARK.match(text, end) else "alone"
            if inline:
                sentence = text[max(0, start.start() - 200) : start.start()]
                setting = "offered" if _OFFER.search(sentence) else "inline"
            for act in acts:
                yield _Found(act, setting, text[max(last, start.start() - 300) : start.start()])
                last = end


def _read(
    text: str, start: re.Match[str], allowance: Allowance, *, inline: bool
) -> tuple[list[_Act], int]:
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
                f"{opened[:60]!r} is cut off, or its brackets or quotes do not match. {_FORMAT}"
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
            yield from (found.act for found in _scan(value, allowance, prose=False))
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


def _act(name: str, arguments: Group) -> _Act:
    return _OTHERS.get(name) or make_move(_OPERATIONS[name], arguments)


def _name(text: str) -> str:
    """`robot.Put_Piece` is `put`."""
    name = text[:60].lower().rpartition(".")[2].strip("; \t")
    short = re.sub(f"{_SUFFIX}$", "", name, count=1)
    return short if short in _OPERATIONS or short in _OTHERS else name
