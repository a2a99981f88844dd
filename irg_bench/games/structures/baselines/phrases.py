"""Finding the phrases of an instruction that mean something on a board."""

import re
from dataclasses import dataclass

from irg_bench.games.structures.board import COLOURS, SIZE

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight")
# Pictures show the shapes, and a Programmer may name what it sees.
_LOOKS = {"diamond": "washer", "square": "nut", "circle": "screw", "bar": "bridge"}
_SHAPE = "washer|nut|screw|bridge|" + "|".join(_LOOKS)
_COLOUR = "|".join(COLOURS)
_SWAPPED_LETTERS = {
    "".join(sorted(word)): word
    for word in ("washer", "screw", "bridge", "yellow", "column", "horizontal", "vertical")
}
# Many ways of saying a thing become one, which `_KINDS` then knows.
_REWRITES = (
    (r"[*_`\"“”]|^[^\w\n]*(?:step )?\d+[.):] |\bstep \d+\b", " "),
    (r"[–—]", "-"),
    (r"[ \t]+", " "),
    (r"\| ?(\d+) ?\| ?(\d+) ?\|", r" (\1, \2) "),
    (r"^[| ]*(?:(?:step|level|piece|shape|colou?r|row|column|orientation)[| ]+){3,}$", ""),
    (r"\bin the next row\b", "one row down"),
    (r"\bin the next column\b", "one column right"),
    # Courtesies, conditions and reminders of the rules order nothing.
    (r"\b(?:if|nothing|let me know|tell me|cannot|can't|may not)\b[^.!?\n]*", ""),
    (r"\b(?:and|then) (?=(?:on|at|in)\b[^.,\n]{0,50},? (?:put|place|add|stack) an?\b)", ". "),
    (
        r"(?<=\bmove )(?:everything|all (?:the )?pieces"
        r"|the (?:\w+ )?(?:stack|tower|structure))(?= \w)",
        "all",
    ),
    (r"\b(?:cap|top|cover|bridge|connect|join) (it|them)(?: off)? with\b", r"on top of \1 put"),
    (r"\bon row (?=above|below)", "one row "),
    (r"\b(?:your|the) (?:last|previous) (?:turn|move)\b", ""),
    (r"\bthe (left|right|upper|lower) (?:washer|nut|screw) is\b", r"the \1 one is"),
    (
        rf"\b(the (?:(?:{_COLOUR}) )?(?:{_SHAPE}) and) (?=(?:(?:{_COLOUR}) )?(?:{_SHAPE}))",
        r"\1 the ",
    ),
    (r"\b(?:bridge[- ]?h|h[- ]bridge)\b", "horizontal bridge"),
    (r"\b(?:bridge[- ]?v|v[- ]bridge)\b", "vertical bridge"),
    (rf"\b({_SHAPE}) \((?:an? |the )?(?:{_COLOUR})? ?(?:{_SHAPE})(?: shape)?\)", r"\1"),
    (r"\b(?:diamond|square|circle|bar)(?:-shaped)? (?=washer|nut|screw|bridge)", ""),
    (r"\b(?:same|that|this|each|empty|grid) square\b", "same cell"),
    (r"\b(?:col\.|cols?\b)", "column"),
    (r"\br ?(\d+)[, ]*c ?(\d+)\b", r"row \1 column \2"),
    (r"\b(row|column|level|layer)(s?)(?: number| ?[:=#] ?|(?=\d))", r"\1\2 "),
    (r" +", " "),
    (r"\b(?:second[- ](?:to[- ])?last|penultimate)\b", f"{SIZE - 1}th"),
    (r"\b(?:last|bottom(?:most)?|right-?most) (?=row|column)", f"{SIZE}th "),
    (r"\b(?:top(?:most)?|left-?most) (?=row|column)", "1th "),
    *(
        (rf"\b{word}\b(?=(?: and \w+)? (?:row|column|level|layer))", f"{n}th")
        for n, word in enumerate(_ORDINALS, 1)
    ),
    *(
        (rf"\b(rows?|columns?|level|layer|\d and) {word}\b", rf"\1 {n}")
        for n, word in enumerate(_CARDINALS, 1)
    ),
    (r"\b(?:on|at) the ground(?: level)?\b|\b(?:ground|bottom|base) (?:level|layer)\b", "level 1"),
)
_COMPILED = [(re.compile(pattern, re.MULTILINE), new) for pattern, new in _REWRITES]
_N = r"\d{1,3}"
_NTH = rf"{_N}(?:st|nd|rd|th|ht|h)"
_AND = r"(?: ?(?:and|&|-|to|through|/) ?)"
_SIDE = "left|right|upper|top|lower|bottom"
# Where two could start at one place, the earlier wins.
_KINDS = {
    "stop": r"[.!?;](?= |$)|\n",
    "heading": r": ?(?=\n)",
    "cell": rf"[(\[] ?{_N} ?, ?{_N} ?[)\]]|(?<=at ){_N} ?, ?{_N}\b|^ ?{_N}, ?{_N}\b",
    "row": rf"{_NTH}(?:{_AND}(?:the )?{_NTH})? rows?(?: from the (?:bottom|top))?"
    rf"|rows? {_N}(?:{_AND}{_N}\b)?(?![a-z])",
    "column": rf"{_NTH}(?:{_AND}(?:the )?{_NTH})? columns?(?: from the (?:right|left))?"
    rf"|columns? {_N}(?:{_AND}{_N}\b)?(?![a-z])",
    "level": rf"(?:on )?(?:the )?(?:(?:level|layer) {_N}|{_NTH} (?:level|layer))",
    "corner": r"(?:top|upper|bottom|lower)[- ](?:left|right)(?:-hand)? (?:corner|cell)",
    "shift": rf"(?:(?:{'|'.join(_CARDINALS)}|a|{_N}) (?:row|column|cell|space|step)s?|(?<=the )row)"
    r" (?:to the |further )?(?:above|below|up|down|higher|lower|left|right)\b"
    rf"|(?<!the )(?:up|down|left|right) (?:by )?(?:{'|'.join(_CARDINALS)}|{_N})\b"
    r"(?: (?:row|column|cell)s?)?",
    "same": r"same (?:row|column|cell|position|place|spot|location)|there\b(?! is| are|'s| should)",
    "side": r"(?:on|at) the (?:left|right)(?: side)?(?! (?:side|half|part|end|cell|one))\b"
    # On the left side of a nut is beside it, and on the left side of a bridge is on it.
    rf"(?! (?:{_SHAPE}))(?! of (?!the [\w ]{{0,20}}(?:washer|nut|screw|one)\b))"
    r"|to (?:the|its) (?:left|right)\b(?! (?:half|part|end))|(?:left|right) of\b",
    "part": rf"(?:{_SIDE})(?:most)? (?:side|half|part|end|cell|one)\b",
    "piece": rf"(?:(?:an?|another|the|that|this|your|one|two|three|both) )?"
    rf"(?:(?:{_COLOUR}|horizontal|vertical|two|other|new|single|existing|extra|wrong|first|second"
    rf"|top|last|same|misplaced|colou?red),? ){{0,4}}(?:{_SHAPE}|piece|object)s?\b"
    rf"|the (?:{_COLOUR}) one\b",
    "undo": r"undo\b|revert\b|take back\b",
    "clear": r"(?:clear|reset|empty|wipe) (?:the |your )?(?:whole |entire )?(?:board|grid)"
    r"|(?:clear|remove) (?:everything|all (?:the )?pieces)|start (?:over|again|from scratch)"
    r"|^ ?clear\W*$",
    "keep": r"(?:do not|don't|never|no need to) \w+|keep\b|leave\b",
    "not": r"not\b|instead of\b|rather than\b",
    "put": r"(?<!in )(?<!the )(?<!at )(?<!right )(?<!wrong )(?<!correct )"
    r"(?:put|place|add|stack|position|lay|set|build|insert|drop)\b",
    "remove": r"(?:remove|delete|get rid of)\b|take(?= (?:the|it|that|them|off|away|out)\b)",
    "move": r"(?:move|shift|slide|relocate)\b",
    "change": r"(?:replace|change|swap|recolou?r|rotate)\b|(?:make|turn) (?=the|it)",
    "should": r"should\b|must\b|needs? to\b|belongs\b",
    "direction": r"horizontal(?:ly)?\b|vertical(?:ly)?\b",
    "colour": rf"(?:{_COLOUR})\b",
    "on": r"on top\b|atop\b|onto\b|over\b|across\b|upon\b|on(?= (?:the|its?|them|that|both)\b)",
    "beside": r"next to\b|beside\b|adjacent\b",
    "below": r"below\b|beneath\b|under(?:neath)?\b",
    "above": r"above\b",
    "it": r"(?:its?|them|both)\b|(?<=move )all\b",
    "with": r"with\b",
    "to": r"to\b|into\b",
    "then": r"then\b|followed by\b",
}
_PHRASE = re.compile(
    "|".join(
        rf"(?P<{kind}_>{pattern})"
        if kind in ("stop", "heading", "cell")
        else rf"\b(?P<{kind}_>{pattern})"
        for kind, pattern in _KINDS.items()
    ),
    re.MULTILINE,
)


@dataclass(frozen=True)
class Phrase:
    kind: str
    text: str

    @property
    def numbers(self) -> list[int]:
        counted = [n for n, word in enumerate(_CARDINALS, 1) if word in self.text.split()]
        numbers = [int(digits) for digits in re.findall(r"\d+", self.text)] or counted
        backwards = self.text.endswith(("from the bottom", "from the right"))
        return [SIZE + 1 - number for number in numbers] if backwards else numbers

    def first_of(self, *words: str) -> str | None:
        return next((word for word in re.findall(r"[a-z]+", self.text) if word in words), None)

    @property
    def shape(self) -> str | None:
        found = re.search(rf"\b({_SHAPE})s?$", self.text)
        return _LOOKS.get(found[1], found[1]) if found else None


def sentences(text: str) -> list[list[Phrase]]:
    """Each sentence or line that holds any phrase."""
    text = re.sub(r"[a-z]{5,10}", _respelt, text.lower().replace("’", "'").replace("\r", ""))
    for pattern, new in _COMPILED:
        text = pattern.sub(new, text)
    found: list[list[Phrase]] = [[]]
    for match in _PHRASE.finditer(text):
        if match.lastgroup == "stop_":
            found.append([])
        else:
            found[-1].append(Phrase(str(match.lastgroup)[:-1], match[0]))
    return [sentence for sentence in found if sentence]


def _respelt(word: re.Match[str]) -> str:
    return _SWAPPED_LETTERS.get("".join(sorted(word[0])), word[0])
