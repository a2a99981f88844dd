"""Reading the matcher's reply: the JSON that the prompt asks for, or a bare number or question.

Nothing is read from within a sentence, not even JSON: the sentence may as well reject it.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from irg_bench.games.loose_json import Allowance, Broken, Group, TooMuch, Value, read_group
from irg_bench.games.words import untagged

# An answer comes after any reasoning, so the end of a very long reply is what is read.
READ = 20_000

_KEYS = {
    "utterance": "utterance question message ask say",
    "target": "target ordinal targetordinal targetnumber targetindex targetid",
    "candidate": "candidate candidateindex candidatenumber candidateid index number choice answer "
    "selection selections selected image",
    "confidence": "confidence conf confidencescore confidencepercent certainty probability",
    "reason": "reason reasoning explanation rationale thought thoughts",
}
_FIELD = {key: field for field, keys in _KEYS.items() for key in keys.split()}
_OPENING = re.compile(r"\{|\[(?=\s*+\{)")
_INDEX = re.compile(r"(?:[a-z]+ ?)?#?(-?\d{1,9})(?:\.0*)?", re.I | re.A)
_CONFIDENCE = re.compile(r"(\d{1,3}(?:[.,]\d+)?|\.\d+) ?(%|percent|/ ?100)?", re.I | re.A)
_MARKUP = re.compile(r"```\w*|\\boxed|</?answer>|[*_`\"'${}]")
_GAP = r"[\s.,;:=#()-]*+"
# "7", "Candidate 7, 85%" or "Target: 3\nCandidate: 7\nConfidence: 85", and nothing else.
_BARE_CHOICE = re.compile(
    rf"{_GAP}(?:target{_GAP}(?P<target>\d{{1,4}})\b{_GAP})?"
    rf"(?:(?:(?:final )?answer|candidate|number){_GAP}){{0,2}}(?P<candidate>\d{{1,4}})\b{_GAP}"
    rf"(?:(?:confidence{_GAP}|(?=[\d.]+ ?%))(?P<confidence>\d*\.?\d+(?: ?%|/100)?){_GAP})?",
    re.I | re.A,
)
_MARK = "\0"
_FENCE = re.compile(r"```\w*|\bjson\b", re.I)
# In the outline of a reply, where each object is a mark.
_IN_A_SENTENCE = re.compile(
    rf"\w[^\w\n.:!?。{_MARK}]*+{_MARK}"  # words lead up to it on its line
    rf"|{_MARK}[^\w\n{_MARK}]*+\w"  # words follow it on its line
    rf"|{_MARK}[\s`]*+(?:,\s*+\w|[a-z])"  # the sentence goes on below it
)
_BARE_QUESTION = re.compile(r"(?:(?:utterance|question):)?([^.!?:\n]+\?)", re.I)


@dataclass(frozen=True)
class Selection:
    #: The target's ordinal, from 1.
    target: int
    #: The number in the grid, from 1.
    candidate: int
    #: From 0 to 100. None if the reply gave none that can be read.
    confidence: float | None


@dataclass(frozen=True)
class Move:
    utterance: str = ""
    selections: tuple[Selection, ...] = ()

    def to_json(self, *, speaks: bool = True) -> str:
        selections = [vars(selection) for selection in self.selections]
        said = {"utterance": self.utterance} if speaks else {}
        return json.dumps({**said, "selections": selections}, ensure_ascii=False)


def read_move(text: str, current: int) -> Move:
    """Return an empty move for any other form. A selection with no target is for `current`."""
    text = text[-READ:]
    moves, outline = _scan(text, current)
    if moves := list(dict.fromkeys(moves)):
        # The rules refuse objects that disagree, such as a draft and its correction.
        selections = dict.fromkeys(s for move in moves for s in move.selections)
        outline = _FENCE.sub("", untagged(outline))
        asks_after = selections and "?" in outline.rpartition(_MARK)[2]
        if asks_after or _IN_A_SENTENCE.search(outline):
            return Move()
        return Move(" ".join(filter(None, (move.utterance for move in moves))), (*selections,))
    plain = _MARKUP.sub("", text).strip()
    if choice := _BARE_CHOICE.fullmatch(plain):
        target, confidence = int(choice["target"] or current), choice["confidence"] or ""
        return Move("", (Selection(target, int(choice["candidate"]), read_confidence(confidence)),))
    question = _BARE_QUESTION.fullmatch(plain)
    return Move(question[1].strip() if question else "")


def moves_in(text: str, current: int) -> list[Move]:
    """Return the move of each JSON object that holds one; nothing if one is malformed."""
    return _scan(text, current)[0]


def _scan(text: str, current: int) -> tuple[list[Move], str]:
    """Return the moves, and the text with a mark in place of each object that held one."""
    moves, between, start, end, allowance = [], [], 0, 0, Allowance(READ)
    while opening := _OPENING.search(text, end):
        try:
            group, end = read_group(text, opening.start(), allowance, unclosed=True)
        except Broken as broken:
            end = broken.end
            if re.search("selection|candidate|utterance", text[opening.start() : end], re.I):
                return [], text
        except TooMuch:
            return [], text
        else:
            if held := [move for one in _objects(group) if (move := _move(one, current)) != Move()]:
                moves += held
                between.append(text[start : opening.start()])
                start = end
    return moves, _MARK.join([*between, text[start:]])


def _objects(value: Value) -> list[Group]:
    """Return an object itself, or the objects of a list."""
    if isinstance(value, str):
        return []
    inner = [item for _, item in value.items if isinstance(item, Group) and item.bracket == "{"]
    return [value] if value.bracket == "{" else inner


def _move(group: Group, current: int) -> Move:
    fields = _fields(group)
    chosen = [one for value in fields.get("candidate", []) for one in _objects(value)]
    # Beside a field of its own making, such as "fits": false, a candidate may be only a note.
    if not chosen and "" not in fields:
        chosen = [group]
    said = _text(fields, "utterance")
    utterance = "" if said.lower() in ("null", "none", "false") else said
    return Move(utterance, tuple(s for one in chosen for s in _selection(_fields(one), current)))


def _selection(fields: dict[str, list[Value]], current: int) -> Iterator[Selection]:
    target, candidate = (_INDEX.fullmatch(_text(fields, key)) for key in ("target", "candidate"))
    if candidate:
        confidence = read_confidence(_text(fields, "confidence"))
        yield Selection(int(target[1]) if target else current, int(candidate[1]), confidence)


def _fields(group: Group) -> dict[str, list[Value]]:
    """Return an object's values by field, whatever the keys' case. Unknown keys go under ""."""
    fields: dict[str, list[Value]] = {}
    for key, value in group.items:
        fields.setdefault(_FIELD.get(re.sub(r"[\W_]", "", key.lower()), ""), []).append(value)
    return fields


def _text(fields: dict[str, list[Value]], name: str) -> str:
    """Return a field's plain value, also from a list of one; "" if it has none or several."""
    values = [
        item
        for value in fields.get(name, [])
        for item in ([value] if isinstance(value, str) else [item for _, item in value.items])
    ]
    texts = {value for value in values if isinstance(value, str)}
    return texts.pop() if len(texts) == 1 else ""


def read_confidence(text: str) -> float | None:
    if not (found := _CONFIDENCE.fullmatch(text.strip())):
        return None
    value = float(found[1].replace(",", "."))
    if value <= 1 and not found[2] and not found[1].isdigit():  # 0.85 and 1.0 are fractions
        value *= 100
    value = round(value, 2)
    return None if value > 100 else int(value) if value.is_integer() else value
