"""Version 1's reading of choices, questions and verdicts in prose."""

import re

from irg_bench.games.grounding.replies import READ, Move, Selection, moves_in, read_confidence
from irg_bench.games.grounding.utterances import UNCLEAR

NO_MOVE = (
    "it gave no candidate's number for target {}; you must choose now",
    "it held neither a question nor a candidate's number for target {}",
)

_OBJECT = re.compile(r"\{.*\}|\{.*", re.S)
_NEXT = re.compile(r"\bnext\b|\bmove on\b", re.I)
_BOXED = re.compile(r"\${0,2}\\boxed\{(\d{1,4})\}\$*")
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
_VERDICT = re.compile(
    r"\W{0,20}(?:(?:answer|utterance|response|reply)\W{1,8}|the answer is\W{1,8})?"
    # Neither "no idea" nor "no handle, but a bow" is a No.
    r"(?:(yes)(?! (?:or|and) no\b|, no or\b)|(no)(?! (?!it|the|i\b)\w)|unclear)\b(?!/)",
    re.I,
)
_LAST_VERDICT = re.compile(
    r"(?:^|[.!:\n]|\\boxed|<answer>|\b(?:so|therefore|answer is))[^\w\n/]{0,8}(?:\\text\{)?"
    r"(?:(yes)|(no)|unclear)(?:[^\w?]|</answer>){0,12}$",
    re.I,
)


def verdict(text: str) -> str:
    """Yes, No or Unclear, if the reply closes or else opens with one; otherwise ""."""
    opening = re.sub(r"^```\w*", "", text[:200])
    found = _LAST_VERDICT.search(text[-200:]) or _VERDICT.match(opening)
    if not found:
        return ""
    return "Yes" if found[1] else "No" if found[2] else UNCLEAR


def read_move(text: str, current: int) -> Move:
    text = _BOXED.sub(r"answer: \1", text[-READ:])
    moves, prose = moves_in(text, current), _OBJECT.sub("\n", text)
    move = _joined(moves, current) if moves else _from_prose(prose, current)
    chose = any(selection.target == current for selection in move.selections)
    return Move("", move.selections) if chose and _NEXT.search(move.utterance) else move


def _joined(moves: list[Move], current: int) -> Move:
    """A model may draft first, so its last object counts, unless each is about other targets."""
    about = [{*(s.target for s in m.selections), *[current] * bool(m.utterance)} for m in moves]
    if sum(map(len, about)) > len(set().union(*about)):
        return moves[-1]
    selections = tuple(selection for move in moves for selection in move.selections)
    return Move("".join(move.utterance for move in moves), selections)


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
            sure[target if named else latest] = read_confidence(how_sure[1] or how_sure[2])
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
