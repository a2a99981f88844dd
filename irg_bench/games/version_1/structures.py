"""Version 1's reading of the Programmer's `DONE`, and of moves in prose."""

import functools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from irg_bench.games.loose_json import Allowance
from irg_bench.games.structures import replies
from irg_bench.games.structures.acts import FORMAT, Act, scan
from irg_bench.games.structures.arguments import Unreadable
from irg_bench.games.version_1 import done

#: On a line of its own; opening a line that remarks on it; in a sentence; in one that offers it.
_Setting: TypeAlias = Literal["alone", "remarked", "inline", "offered"]

_FENCE = re.compile(r"```|~~~")
_NOT_MEANT = re.compile(
    r"(?:\bnot|n[’']t|\bnever|\bwithout|\bno need|\binstead of|\brather than|\bearlier"
    r"|\bprevious(?:ly)?|\balready)\b(?:(?!\b(?:I|so|we)\b)[^.!?:;,])*$",
    re.IGNORECASE,
)
_OFFER = re.compile(r"\b(?:if|unless|otherwise|could)\b[^.!?:\n]*$", re.IGNORECASE)
# Words that follow a call on its line, and are neither a comment nor another call.
_REMARK = re.compile(r"[^\w\n#/]{0,20}+[a-z]++(?![\w.]*\()", re.IGNORECASE)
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
_QUESTION = re.compile(
    r"[?\uff1f]|\bplease (?:specify|clarify|confirm|provide|tell|give)"
    r"|\bneed to know|\blet me know wh",
    re.IGNORECASE,
)
# Also in a numbered or bulleted list.
_ORDER = re.compile(
    r"(?:^|[\n.!,;:)*•-]|\b(?:then|now|and|please|finally))[ *]{0,3}"
    r"(?:put|place|add|stack|position|lay|build|move|remove|take|replace|undo|clear|top"
    r"|finish(?: it| off){0,2} with)"
    r"\**(?:\(| \**(?:an?|the|one|two|another|it|that|your|red|green|blue|yellow)\b)"
    r"|\b(?:goes|belongs) (?:on|in|at|to)\b|\bone (?:last|more) (?:piece|step)\b",
    re.IGNORECASE,
)
_PIECE = re.compile(r"\b(?:washer|nut|screw|bridge)", re.IGNORECASE)
_CHECKED = re.compile(r"\bmatches\b|[✓✔✅]", re.IGNORECASE)
_READ = 2000


@dataclass(frozen=True)
class _Found:
    act: Act
    setting: _Setting
    #: The text since the act before.
    before: str


@dataclass(frozen=True)
class _Block:
    before: str
    acts: list[Act]
    json: bool = False


def _ends(said: str) -> bool:
    """The best reading of a message that is not asked for again."""
    return done.says_done(said) and not _ORDER.search(said[-_READ:])


def _is_mixed(said: str) -> bool:
    """Whether it says DONE beside words that may be a check of the board, or may be a step."""
    if not done.says_done(said):
        return False
    said = said[-_READ:]
    if _ORDER.search(said):
        return bool(_CHECKED.search(said))
    return bool(_PIECE.search(said)) or done.is_mixed(said) or not done.is_done(said)


ask_or_done = functools.partial(done.ask_or_done, ends=_ends, mixed=_is_mixed, made="built")


def read_answer(text: str) -> replies.Answer:
    return replies.read_answer(text, _all_acts)


def _all_acts(text: str, allowance: Allowance) -> list[Act]:
    if acts := _acts(text, allowance):
        last_line = text.rstrip("`~ \r\n").rpartition("\n")[2]
        return [*acts, "done"] if done.is_done(last_line) else acts
    if done.says_done(text):
        return ["done"]
    if replies.BARE.fullmatch(text):
        return []
    if _QUESTION.search(text):
        return ["ask"]
    raise Unreadable(f"The reply holds no move and no question. {FORMAT}")


def _acts(text: str, allowance: Allowance) -> list[Act]:
    """Code fences, if any holds a move, and otherwise the whole text."""
    parts = _FENCE.split(text)
    allowance.spend(len(parts))
    fenced = [
        _Block(before, found, "{" in code)
        for before, code in zip(parts[::2], parts[1::2], strict=False)
        if (found := [one.act for one in _scan(code, allowance, prose=False)])
    ]
    acts: list[Act] = []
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


def _restates(block: _Block, last: _Block, earlier: list[Act]) -> bool:
    """Moves may really be meant twice: bridges on their twins, or two removals."""
    if block.acts not in (last.acts, earlier):
        return False
    if block.json != last.json or _heads_the_answer(block.before):
        return True
    return len(block.acts) > 1 and not _ONCE_MORE.search(block.before[-300:])


def _replaces(block: _Block, earlier: list[Act]) -> bool:
    """Whether the block is the whole answer again, and what came before it a draft."""
    if not earlier or len(block.acts) < len(earlier):
        return False
    old, new = (getattr(act, "operation", act) for act in (earlier[0], block.acts[0]))
    said = block.before[-300:]
    reordered = block.acts != earlier and Counter(block.acts) == Counter(earlier)
    anew = reordered or (old == new and not _ADDITION.search(said))
    return anew and bool(_SECOND_THOUGHTS.search(said))


def _scan(text: str, allowance: Allowance, *, prose: bool) -> Iterator[_Found]:
    last = end = 0
    for found in scan(text, allowance, prose=prose):
        sentence = text[max(0, found.start - 200) : found.start]
        lead = text[max(end, found.start - 200) : found.start].rpartition("\n")[2]
        acts, end = found.acts, found.end
        setting: _Setting = "remarked" if _REMARK.match(text, end) else "alone"
        if prose and not found.opens_line:
            setting = "offered" if _OFFER.search(sentence) else "inline"
            if _NOT_MEANT.search(lead) or _DOUBTED.match(text, end):
                acts = [act for act in acts if act == "ask"]
        for act in acts:
            yield _Found(act, setting, text[max(last, found.start - 300) : found.start])
            last = end
