"""Reading the matcher's reply. It is scanned, never evaluated, and nothing here recurses."""

import contextlib
import json
import re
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
    r"(?:\b(?:choose|choice|select|selection|pick|answer|guess|go with|it is|it's|target is)"
    r"(?: is)?[ :=]{1,3}"
    r"|^ ?(?:candidate|index|number) ?[:=] ?"
    r"|@ ?(?:is|to|:|=|->|→) ?)"  # "@" stands for "target 3"
    rf"(?:{_NAMED}|{_BARE}){_N}(?!,? (?:or|and) {_NAMED}?\d)",
    re.I | re.A,
)
_MENTIONED = re.compile(rf"(?<!\w){_NAMED}{_N}(?:(?:,| or| and|, or|, and) #?{_N})?", re.I | re.A)
_ALONE = re.compile(rf"\W{{0,3}}{_N}\W{{0,3}}", re.A)
_SURE = re.compile(
    r"\bconfidence(?: level| score)?(?: is| of)?[ :=]{0,3}(\d{1,3}(?:\.\d{1,9})?(?: ?%)?)"
    r"(?: ?/ ?100)?|\b(\d{1,3}(?:\.\d{1,9})? ?(?:%|percent))(?: (?:confiden\w+|sure|certain))?",
    re.I | re.A,
)
_DENIAL = re.compile(r"\b(?:not|cannot|neither|rule[ds]? out|unlike|except)\b|n[’']t\b", re.I)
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
    text = text[-_READ:]
    if '"' not in text:
        text = text.translate(_CURLY_QUOTES)
    objects, prose = _objects(text)
    # A model may think aloud and draft first, so its last object counts.
    for tokens in reversed(objects):
        if (move := _from_object(tokens, current)) is not None:
            return move
    return _from_prose(prose, current)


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
    utterance = None
    groups: list[dict[str, str]] = [{}]
    for at, token in enumerate(tokens[:-1]):
        if token in "{}":
            groups.append({})
        elif token == ":" and (field := _FIELD.get(re.sub(r"[\W_]", "", tokens[at - 1].lower()))):
            value = tokens[at + 1]
            if tokens[at + 1 : at + 4 : 2] == ["[", "]"]:  # a list of one
                value = tokens[at + 2]
            if field == "utterance":
                utterance = _unquoted(value) if value[0] in "\"'" else utterance or ""
            elif value not in "{[":
                groups[-1][field] = _unquoted(value)
    selections = []
    for group in groups:
        candidate, target = _index(group.get("candidate", "")), _index(group.get("target", ""))
        if candidate is not None:
            confidence = _confidence(group.get("confidence", ""))
            selections.append(
                Selection(current if target is None else target, candidate, confidence)
            )
    return None if utterance is None and not selections else Move(utterance or "", (*selections,))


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
    sure: dict[int, float | None] = {}
    target = current
    for place, sentence in enumerate(sentences):
        if sentence.endswith("?"):
            continue
        if named := _TARGET.search(sentence):
            target = int(named[1])
        if stated := _SURE.search(sentence):
            sure[target] = _confidence(stated[1] or stated[2])
        rest = _SURE.sub("", _TARGET.sub("@", sentence)).strip()
        if _DENIAL.search(rest):
            continue
        # A number that opens a longer reply is the mark of a list.
        alone = _ALONE.fullmatch(rest) if not place and _only_confidence(sentences[1:]) else None
        if numbers := _CHOSEN.findall(rest) or ([alone[1]] if alone else []):
            chosen[target] = int(numbers[-1])
        elif target == current:
            mentioned.update(int(n) for pair in _MENTIONED.findall(rest) for n in pair if n)
    if len(mentioned) == 1 and not questions:
        chosen.setdefault(current, mentioned.pop())
    selections = (Selection(t, candidate, sure.get(t)) for t, candidate in chosen.items())
    return Move(" ".join(questions), tuple(selections))


def _only_confidence(sentences: list[str]) -> bool:
    return all(_SURE.search(sentence) for sentence in sentences)
