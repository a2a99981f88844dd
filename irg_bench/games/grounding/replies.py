"""Reading the matcher's reply. It is scanned, never evaluated, and nothing here recurses."""

import contextlib
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

# An answer comes after any reasoning, so the end of a very long reply is what is read.
_READ = 20_000

_KEYS = {
    "utterance": "utterance question message ask say",
    "target": "target ordinal targetordinal targetnumber targetindex targetid",
    "candidate": "candidate candidateindex candidatenumber candidateid index number choice answer "
    "selection selections selected image",
    "confidence": "confidence conf confidencescore confidencepercent certainty probability",
}
_FIELD = {key: field for field, keys in _KEYS.items() for key in keys.split()}
_STRING = r"""(?:"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.|'(?=\w))*+'?)"""
_OPENING = re.compile(r"\{|\[(?=\s*+\{)")
_TOKEN = re.compile(rf"[{{}}\[\]:,]|{_STRING}|[^\s{{}}\[\]:,]++", re.S)
_CURLY_QUOTES = str.maketrans("“”", '""')
_BOXED = re.compile(r"\${0,2}\\boxed\{(\d{1,4})\}\$*")
_INDEX = re.compile(r"(?:[a-z]+ ?)?#?(-?\d{1,9})(?:\.0*)?", re.I | re.A)
_CONFIDENCE = re.compile(r"(\d{1,3}(?:[.,]\d+)?|\.\d+) ?(%|percent|/ ?100)?", re.I | re.A)

_SENTENCE = re.compile(r"(?:[^.?!\n;]|(?<=\d)\.(?=\d)|(?<=\b[Nn]o)\.(?= ?\d))++[.?!]?")
_N = r"(\d{1,4})\b(?![.,]\d| ?%| percent)"
_NOUN = r"(?:candidate|number|index|image|picture|option|item|basket|dog|figure|tangram|no\.)"
_TARGET = re.compile(r"\btarget(?: number)?[ :=#]{0,3}(\d{1,4})\b", re.I | re.A)
_NAMED = rf"(?:(?:the )?{_NOUN}[ :=]{{0,3}}#?|#)"
# With no noun before it, a number that a word follows may be a count: "it is 2 handles".
_BARE = r"(?=\d+(?: ?[^\w\s]| ?$| (?:with|because|since|as|which|for|at|in)\b))"
_CHOSEN = re.compile(
    r"(?:\b(?:choose|choice|select|selection|pick|answer|guess|go with|it is|it's|target is"
    r"|match is)(?: is)?[ :=]{1,3}"
    r"|^ ?(?:candidate|index|number) ?[:=] ?"
    r"|@ ?(?:is|to|:|=|->|→) ?)"  # "@" stands for "target 3"
    rf"(?:{_NAMED}|{_BARE}){_N}(?!,? (?:or|and) {_NAMED}?\d)",
    re.I | re.A,
)
_MENTIONED = re.compile(rf"(?<!\w){_NAMED}{_N}(?:(?:,| or| and|, or|, and) #?{_N})?", re.I | re.A)
_UNNAMED = re.compile(
    rf"(?<![\w.,/(-])(?:{_BARE}|(?=\d+ (?:fits|matches|is|has|looks|seems)\b)){_N}", re.I | re.A
)
_ALONE = re.compile(rf"\W{{0,3}}{_N}\W{{0,3}}", re.A)
_SURE = re.compile(
    r"\bconfidence(?: level| score)?(?: is| of)?[ :=]{0,3}(\d{1,3}(?:\.\d{1,9})?(?: ?%)?)"
    r"(?: ?/ ?100)?|\b(\d{1,3}(?:\.\d{1,9})? ?(?:%|percent))(?: (?:confiden\w+|sure|certain))?",
    re.I | re.A,
)
_DENIAL = re.compile(
    r"\b(?:not|cannot|neither|rule[ds]? out|unlike|except|thought)\b|n[’']t\b", re.I
)
_REQUEST = re.compile(r"\W{0,3}(?:is|are|does|do|has|please|tell me|describe)\b", re.I)
_LABEL = re.compile(r"^\W{0,3}(?:utterance|question|q)\W{0,2}: ?", re.I)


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
    """A selection that names no target is for the `current` one."""
    text = _BOXED.sub(r"answer: \1", text[-_READ:])
    if '"' not in text:
        text = text.translate(_CURLY_QUOTES)
    objects, prose = _objects(text)
    read = (_from_object(tokens, current) for tokens in objects if ":" in tokens)
    moves = [move for move in read if move is not None]
    return _joined(moves, current) if moves else _from_prose(prose, current)


def _joined(moves: list[Move], current: int) -> Move:
    """A model may draft first, so its last object counts, unless each is about other targets."""
    about = [{*(s.target for s in m.selections), *[current] * bool(m.utterance)} for m in moves]
    if sum(map(len, about)) > len(set().union(*about)):
        return moves[-1]
    selections = tuple(selection for move in moves for selection in move.selections)
    return Move("".join(move.utterance for move in moves), selections)


def _objects(text: str) -> tuple[list[list[str]], str]:
    """The tokens of each outermost object, in JSON or anything near it, and the text between."""
    objects, prose, at = [], [], 0
    while opening := _OPENING.search(text, at):
        prose.append(text[at : opening.start()])
        tokens, depth = [], 0
        for token in _TOKEN.finditer(text, opening.start()):
            tokens.append(token[0])
            depth += (token[0] in "{[") - (token[0] in "}]")
            at = token.end()
            if not depth:
                break
        # Where a reply was cut short, its last value may be half a number.
        objects.append(tokens[:-1] if depth and tokens[-1] not in "}]" else tokens)
    return objects, "\n".join([*prose, text[at:]])


def _from_object(tokens: list[str], current: int) -> Move | None:
    utterance, listed = None, None
    for key, at in _entries(tokens):
        if _FIELD.get(key) == "utterance":
            utterance = _unquoted(tokens[at]) if tokens[at][0] in "\"'" else utterance or ""
        elif key == "selections":
            listed = at
    # Beside a list of selections, other lists are notes on the candidates.
    if listed and tokens[listed : listed + 2] in (["[", "{"], ["[", "]"]):
        tokens = tokens[listed : listed + _length(tokens[listed:])]
    selections = tuple(_selections(tokens, current))
    return None if utterance is None and not selections else Move(utterance or "", selections)


def _selections(tokens: list[str], current: int) -> Iterator[Selection]:
    braces = itertools.accumulate(token in "{}" for token in tokens)
    group_of, groups = list(braces), defaultdict[int, dict[str, str]](dict)
    for key, at in _entries(tokens):
        value = tokens[at + 1] if tokens[at : at + 3 : 2] == ["[", "]"] else tokens[at]
        if key in _FIELD and value not in "{[":
            groups[group_of[at]][_FIELD[key]] = _unquoted(value)
    for group in groups.values():
        candidate, target = _index(group.get("candidate", "")), _index(group.get("target", ""))
        if candidate is not None:
            confidence = _confidence(group.get("confidence", ""))
            yield Selection(current if target is None else target, candidate, confidence)


def _entries(tokens: list[str]) -> Iterator[tuple[str, int]]:
    """Each key, without case or punctuation, and where its value starts."""
    for at in range(2, len(tokens)):
        if tokens[at - 1] == ":":
            yield re.sub(r"[\W_]", "", tokens[at - 2].lower()), at


def _length(tokens: list[str]) -> int:
    """Of the list that these tokens open with."""
    depths = itertools.accumulate((token == "[") - (token == "]") for token in tokens)
    return next((at + 1 for at, depth in enumerate(depths) if not depth), len(tokens))


def _unquoted(token: str) -> str:
    if token[0] == '"':
        with contextlib.suppress(ValueError):
            # An escape can spell half a surrogate pair, which no log can hold.
            return str(json.loads(token, strict=False)).encode(errors="replace").decode()
    return token.strip("\"'").replace("\\'", "'")


def _index(text: str) -> int | None:
    found = _INDEX.fullmatch(text.strip())
    return int(found[1]) if found else None


def _confidence(text: str) -> float | None:
    if not (found := _CONFIDENCE.fullmatch(text.strip())):
        return None
    value = float(found[1].replace(",", "."))
    if value <= 1 and not found[2] and not found[1].isdigit():  # 0.85 and 1.0 are fractions
        value *= 100
    value = round(value, 2)
    return None if value > 100 else int(value) if value.is_integer() else value


def _from_prose(text: str, current: int) -> Move:
    """Takes a stated choice, or the only candidate named. Between several, it does not guess."""
    sentences = [s.strip() for s in _SENTENCE.findall(re.sub(r"[*_`\"]", "", text)) if s.strip()]
    questions = [_LABEL.sub("", s) for s in sentences if s.endswith("?") or _REQUEST.match(s)]
    chosen: dict[int, int] = {}
    mentioned: set[int] = set()
    rivals: set[int] = set()
    sure: dict[int, float | None] = {}
    heading = latest = current
    for place, sentence in enumerate(sentences):
        if sentence.endswith("?"):
            continue
        named = _TARGET.search(sentence)
        target = int(named[1]) if named else heading
        rest = _SURE.sub("", _TARGET.sub("@", sentence)).strip()
        if rest.strip(" #-:,.") == "@":
            heading = target
        # A number that opens a longer reply is the mark of a list.
        alone = not place and all(map(_SURE.search, sentences[1:])) and _ALONE.fullmatch(rest)
        stated = alone or _last_choice(rest, only_attached=bool(named) and target != current)
        if stated:
            chosen[latest := target] = int(stated[1])
        elif target == current and not _DENIAL.search(rest):
            mentioned.update(int(n) for pair in _MENTIONED.findall(rest) for n in pair if n)
            rivals.update(map(int, _UNNAMED.findall(rest)))
        if how_sure := _SURE.search(sentence):
            sure[target if named else latest] = _confidence(how_sure[1] or how_sure[2])
    if len(mentioned) == 1 and rivals <= mentioned and not questions:
        chosen.setdefault(current, mentioned.pop())
    selections = (Selection(t, candidate, sure.get(t)) for t, candidate in chosen.items())
    return Move(" ".join(questions), tuple(selections))


def _last_choice(sentence: str, only_attached: bool) -> re.Match[str] | None:
    denial = _DENIAL.search(sentence)
    found = list(_CHOSEN.finditer(sentence, 0, denial.start() if denial else len(sentence)))
    # "As 4 was target 1, my answer is 7" is no revision of target 1.
    if only_attached and not sentence.lower().startswith("for @"):
        found = [match for match in found if match[0].startswith("@")]
    return found[-1] if found else None
