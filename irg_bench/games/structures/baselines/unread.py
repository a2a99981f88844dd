"""The words of a message that the Robot neither reads nor knows to be filler.

Any such word may change what is meant ("diagonally", "twice", "avoid"), so the Robot asks.
"""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from irg_bench.games.structures.baselines.phrases import Phrase, Sentence, sentences

_LINES = Path(__file__).with_name("filler.txt").read_text(encoding="utf-8").splitlines()
_FILLER = frozenset(word for line in _LINES if line[:1] != "#" for word in line.split())
_COUNT = r"(?:\d+|two|three|four|five|six)"
# Words that are filler only here. "_" stands for a phrase that was read.
_IDIOMS = re.compile(
    "|".join(
        [
            r"^\W*(?:after|once|last(?=,)|before(?! (?:that|this|doing|you do)))\b",
            r"^\W*(?:second|third|fourth|fifth)(?:ly)?,",
            r"\b(?:before _|after that\b|once (?=you|done|again|finished|_'s))",
            rf"\(\d\)|\b1 _|instruction \d|\b(?:first )?{_COUNT}[- ](?=piece|level|layer|cell)",
            rf"\b(?:a|the|{_COUNT}|act as(?: a)?) supports?\b|\bsupports(?= for|\W*$)",
            r"\b(?:ends?|mixed|work|hold|made|ground|takes?) (?:up|out)\b|\bplease _ up\b",
            r"^\W*_(?: _)? down\b|\bright(?: now\b|(?= _|\W*$))|\b(?:is|are|thing) left\b",
            r"\brow, column\b|\bcolumn, row\b|\bother (?=cell|piece|step)|\bthe two of\b",
            r"\b_ through _",
            r"\b(?:instructions|how) _ _ \w+\W*$|\bmiddle of the board\b",
        ]
    )
)
_OF_BRIDGES = frozenset("cover covers covering between half halves end down".split())  # noqa: SIM905
# Filler in a comment, but not beside a new piece: "a red screw would be wrong".
_OF_COMMENTS = frozenset(
    "but or already wrong mistake error would row rows column columns reversed swapped".split()  # noqa: SIM905
)
# Each of these words is filler or is read, but together they mean something else.
_MISLEADING = re.compile(
    r"\bzero\b|\b0[- ](?:index|based)|\b(?:from|at) 0\b|\bcolumns? (?:comes? )?(?:first|then row)"
    r"|\b(?:count|number)\w* [^.\n]{0,30}\bfrom (?:the )?(?:bottom|right)\b(?! up)|\bso that the\b"
)
_PLACES = {"cell", "row", "column", "corner"}


def unread(text: str) -> list[str]:
    """Return the words that were not understood, in their order."""
    words = _MISLEADING.findall(text.lower())
    placed = False
    for sentence in sentences(text):
        words += _unread(sentence, placed)
        kinds = {phrase.kind for phrase in sentence.phrases}
        placed = placed or ("put" in kinds and bool(kinds & _PLACES))
    return list(dict.fromkeys(words))


def _unread(sentence: Sentence, placed: bool) -> Iterator[str]:
    """`placed` is whether an earlier sentence has placed a piece."""
    phrases = sentence.phrases
    shapes = [phrase.shape for phrase in phrases if phrase.shape]
    new = [phrase for phrase in phrases if phrase.shape and phrase.first_of("a", "an")]
    filler = _FILLER | (_OF_BRIDGES if "bridge" in shapes or not shapes else set())
    filler |= (set() if new else _OF_COMMENTS) | ({"again"} if shapes else set())
    read = "".join(phrase.lead + phrase.text for phrase in phrases)
    outline = "".join(_lead(phrase) + "_" for phrase in phrases) + sentence.text[len(read) :]
    outline = _IDIOMS.sub(lambda idiom: " " + "_ " * idiom[0].count("_"), outline)
    for word in re.finditer(r"[^\W_]+", outline):
        if word[0] == "first":  # it is filler only where the order of the words is kept
            before = phrases[: outline.count("_", 0, word.start())]
            if placed or sum(phrase in new for phrase in before) > 1:
                yield "first"
        elif word[0] not in filler:
            yield word[0]
    for phrase, following in itertools.zip_longest(phrases, phrases[1:]):
        ranged = phrase.kind in ("row", "column") and re.search("to |through|-", phrase.text)
        if (
            (ranged and max(phrase.numbers) - min(phrase.numbers) > 1)
            # "The top piece is a nut and the bottom piece is a washer" gives an order.
            or (phrase.kind == "piece" and phrase.first_of("top", "bottom") and len(new) > 1)
            # "It is to the left of a nut" places the nut, the other way round.
            or (phrase.kind == "side" and following in new and following.lead == " of ")
            or (phrase.kind == "shift" and phrase.lead.endswith("go "))
        ):
            yield phrase.text


def _lead(phrase: Phrase) -> str:
    """Return the words before a phrase, less the number in "five pieces", which only sums up."""
    return re.sub(rf"\b{_COUNT} $", "", phrase.lead) if phrase.text == "pieces" else phrase.lead
