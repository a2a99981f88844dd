"""Finding the phrases of an instruction that mean something on a board."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from irg_bench.games.structures.baselines.lexicon import CARDINALS, COLOUR, LOOKS, SHAPE, plain
from irg_bench.games.structures.board import SIZE

_N = r"\d{1,3}"
_NTH = rf"{_N}(?:st|nd|rd|th|ht|h)"
_AND = r"(?: ?(?:and|&|-|to|through|/) ?)"
_SIDE = "left|right|upper|top|lower|bottom"
# Where two could start at one place, the earlier wins.
_KINDS = {
    "cell": rf"[(\[] ?{_N} ?, ?{_N} ?[)\]]|(?<=at ){_N} ?, ?{_N}\b|^ ?{_N}, ?{_N}\b",
    "row": rf"{_NTH}(?:{_AND}(?:the )?{_NTH})? rows?(?: from the (?:bottom|top))?"
    rf"|rows? {_N}(?:{_AND}{_N}\b)?(?![a-z])",
    "column": rf"{_NTH}(?:{_AND}(?:the )?{_NTH})? columns?(?: from the (?:right|left))?"
    rf"|columns? {_N}(?:{_AND}{_N}\b)?(?![a-z])",
    "level": rf"(?:on )?(?:the )?(?:(?:level|layer) {_N}|{_NTH} (?:level|layer))",
    "downwards": r"top[- ](?:to[- ](?:the )?bottom|down)\b",
    "upwards": r"bottom[- ](?:to[- ](?:the )?top|up)\b",
    "lowest": r"(?:on|at|as) the (?:very )?(?:bottom|base)\b"
    r"(?![- ](?:side|half|part|end|cell|one|left|right))",
    "corner": r"(?:top|upper|bottom|lower)[- ](?:left|right)(?:-hand)? (?:corner|cell)",
    "shift": rf"(?:(?:{'|'.join(CARDINALS)}|a|{_N}) (?:row|column|cell|space|step)s?|(?<=the )row)"
    r" (?:to the |to its |further )?(?:above|below|up|down|higher|lower|left|right)\b"
    rf"|(?<!the )(?:up|down|left|right) (?:by )?(?:{'|'.join(CARDINALS)}|{_N})\b"
    r"(?: (?:row|column|cell)s?)?",
    "same": r"same (?:two )?cells|same (?:row|column|cell|position|place|spot|location)"
    r"|there\b(?! is| are|'s| should)",
    "side": r"(?:on|at) the (?:left|right)(?: side)?(?! (?:side|half|part|end|cell|one))\b"
    # On the left side of a nut is beside it, and on the left side of a bridge is on it.
    rf"(?! (?:{SHAPE}))(?! of (?!the [\w ]{{0,20}}(?:washer|nut|screw|one)\b))"
    r"|to (?:the|its) (?:left|right)\b(?! (?:half|part|end))|(?:left|right) of\b",
    "part": rf"(?:{_SIDE}|each|other)(?:most|-hand)? (?:side|half|part|end|cell|one)\b",
    "piece": rf"(?:(?:an?|another|the|that|this|these|those|your|each|one|two|three|both) )?"
    rf"(?:(?:{COLOUR}|horizontal|vertical|two|three|other|new|single|existing|extra|wrong|first"
    rf"|second|top(?:most)?|last|same|misplaced|colou?red|more|final|remaining|missing"
    rf"|incorrect|current|correct|left|right|upper|lower|bottom|third|small|large),? ){{0,4}}"
    rf"(?:{SHAPE}|(?<!-)piece|object)s?\b"
    rf"|(?:the|an?|another) (?:(?:{COLOUR}|horizontal|vertical|second) ){{1,2}}one\b|another one\b",
    "undo": r"undo\b|revert\b|take back\b",
    "clear": r"(?:clear|reset|empty|wipe) (?:the|your) (?:whole |entire )?(?:board|grid)"
    r"|(?<!an )(?<!a )(?<!the )(?:clear|reset) (?:board|grid)"
    r"|start (?:over|again|afresh|from scratch)|^ ?clear\W{0,3}$",
    "doubt": r"(?:unless|except|apart from|other than|mirror|repeat|do the same)\b",
    "keep": r"(?:do not|don't|never|no need to) \w+|keep(?:ing)?\b|leav(?:e|ing)\b",
    "not": r"not\b|(?:is|are)n't\b|no(?= (?:other|more|washer|nut|screw|bridge|piece))"
    r"|instead of\b|rather than\b",
    "put": r"(?<!in )(?<!the )(?<!at )(?<!right )(?<!wrong )(?<!correct )"
    r"(?:put|place|add|stack|position|lay|set|build|insert|drop)\b(?! ?[:(]| of\b| is\b| has\b)",
    "remove": r"(?:remove|delete|get rid of)\b|take(?= (?:the|it|that|them|off|away|out)\b)",
    "move": r"(?:move|shift|slide|relocate)\b",
    "change": r"(?:replace|change|swap|switch|recolou?r|rotate)\b|(?:make|turn) (?=the|it)",
    "should": r"should\b|must\b|needs? to\b|belongs\b",
    "direction": r"horizontal(?:ly)?\b|vertical(?:ly)?\b",
    "colour": rf"(?:{COLOUR})\b",
    "on": r"on top\b|atop\b|onto\b|over\b|across\b|upon\b|supported by\b"
    rf"|on(?= (?:the|its?|them|that|this|these|those|both|each|an?|{COLOUR})\b)",
    "beside": r"next to\b|beside\b|adjacent\b",
    "below": r"below\b",
    "under": r"beneath\b|under(?:neath)?\b",
    "above": r"above\b",
    "it": r"(?:its?|them|both)\b|(?:(?<=move )|(?<=shift )|(?<=delete )|(?<=off ))all\b",
    "with": r"with\b",
    "to": r"to\b|into\b",
    "then": r"then\b|followed by\b",
}
_PHRASE = re.compile(
    "|".join(
        rf"(?P<{kind}_>{pattern})" if kind == "cell" else rf"\b(?P<{kind}_>{pattern})"
        for kind, pattern in _KINDS.items()
    ),
    re.MULTILINE,
)


@dataclass(frozen=True)
class Phrase:
    kind: str
    text: str
    #: The words between the phrase before and this one.
    lead: str = ""

    @property
    def numbers(self) -> list[int]:
        counted = [n for n, word in enumerate(CARDINALS, 1) if word in self.text.split()]
        numbers = [int(digits) for digits in re.findall(r"\d+", self.text)] or counted
        backwards = self.text.endswith(("from the bottom", "from the right"))
        return [SIZE + 1 - number for number in numbers] if backwards else numbers

    def first_of(self, *words: str) -> str | None:
        return next((word for word in re.findall(r"[a-z]+", self.text) if word in words), None)

    @property
    def shape(self) -> str | None:
        found = re.search(rf"\b({SHAPE})s?$", self.text)
        return LOOKS.get(found[1], found[1]) if found else None


@dataclass(frozen=True)
class Sentence:
    text: str
    phrases: list[Phrase]

    @property
    def is_heading(self) -> bool:
        return self.text.endswith(":")


def sentences(text: str) -> Iterator[Sentence]:
    """Each sentence or line that is not blank."""
    for said in re.split(r"[.!?;]\)?(?= |$)|\n", plain(text), flags=re.MULTILINE):
        phrases, end, said = [], 0, said.strip()
        for match in _PHRASE.finditer(said):
            phrases.append(Phrase(str(match.lastgroup)[:-1], match[0], said[end : match.start()]))
            end = match.end()
        if said:
            yield Sentence(said, phrases)
