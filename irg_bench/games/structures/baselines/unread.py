"""The words of a message that the Robot neither reads nor knows to be filler.

Any such word may change what is meant ("diagonally", "twice", "avoid"), so the Robot asks.
"""

import bisect
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from irg_bench.games.structures.baselines.lexicon import SHAPE
from irg_bench.games.structures.baselines.phrases import Phrase, Sentence, sentences

_LIST = re.sub("#.*", "", Path(__file__).with_name("filler.txt").read_text(encoding="utf-8"))
_FILLER = {name: set(words.split()) for name, words in re.findall(r"\[(\w+)\]([^\[]*)", _LIST)}
_COUNT = r"(?:\d+|two|three|four|five|six)"
# Words that are filler only here. "_" stands for a phrase that was read.
_IDIOMS = re.compile(
    "|".join(
        [
            r"^\W*(?:after|once|last(?=,))\b|^\W*(?:second|third|fourth|fifth)(?:ly)?,",
            r"\bafter that\b|\b(?:once|when) (?=(?:you're |you are )?(?:done|finished)|again|_'s)",
            rf"\(\d\)|\b1 _|instruction \d|\b(?:first )?{_COUNT}(?:-| (?=piece))",
            rf"\b(?:first )?{_COUNT} (?:level|layer)s\W*$|\bfirst {_COUNT} (?:level|layer)s",
            rf"\b(?:a|the|{_COUNT}|act as(?: a)?) supports?\b|\bsupports(?= for|\W*$)",
            r"\b(?:ends?|mixed|work|hold|made|ground|takes?) (?:up|out)\b|\bplease _ up\b",
            r"^\W*_(?: _)? down\b|\bright(?: now\b|(?= _|\W*$))|\b(?:is|are|thing) left\b",
            r"\brow, column\b|[(\[]column, row[)\]]|\bother (?=cell|piece|step)|\bthe two of\b",
            r"\b_ through _|\bwill (?=(?:also )?(?:act|cover|extend|span|occupy|sit|rest|land))",
            r"\beach of (?=_|the cells)|\ball (?=_|in )|\beverything goes\b|\bsame order\b",
            r"\bthe following\b|\btake your time\b|\bthis turn\b|(?<!the )\brest _",
            r"\btake (?=_)|(?<=_ )(?:off|back)(?=\W*$|,| and| _)|\bat a time\b|\bwait for\b",
            r"\b(?:instructions|how) _ _ \w+\W*$|\bmiddle of the board\b",
        ]
    )
)
_OF_BRIDGES = frozenset(
    "cover covers covering between half halves down starts starting begins".split()  # noqa: SIM905
)
# Filler in a remark on what was built, but not beside a new piece: "a red screw is wrong".
_OF_REMARKS = frozenset(
    "but already wrong mistake error row rows column columns reversed swapped".split()  # noqa: SIM905
)
# Each of these words is filler or is read, but together they mean something else.
_MISLEADING = re.compile(
    r"\bzero\b|\b0[- ](?:index|based)|\b(?:from|at) 0\b|\bcolumns? (?:comes? )?(?:first|then row)"
    r"|\b(?:count|number)\w* [^.\n]{0,30}\bfrom (?:the )?(?:bottom|right)\b(?! up)|\bso that the\b"
    r"|\bnext (?:turn|round|time)\b|(?<=[\w,)] )so the\b"
    rf"|\b(?:is there|are there|do you|should i)\b(?=[^.!?\n]{{0,80}}(?:{SHAPE})[^.!?\n]{{0,80}}\?)"
)
_THE_REST = re.compile(r"\b(?:else|other|more|rest|anything)\b")
_NAMES = {"cell", "row", "column", "corner", "level", "colour", "put", "remove", "move", "change"}


def unread(text: str) -> list[str]:
    """Return the words that were not understood, in their order."""
    words = _MISLEADING.findall(text.lower())
    said = list(sentences(text))
    steps = [n for n, sentence in enumerate(said) if any(map(_names, sentence.phrases))]
    placed = False
    for n, sentence in enumerate(said):
        opening = not steps or n < steps[0]
        filler = _FILLER["anywhere"] | (_FILLER["opening"] if opening else set())
        filler |= _FILLER["aside"] if opening or n > steps[-1] else set()
        words += [*_unread(sentence, filler, placed), *_misplaced(sentence, placed)]
        placed = placed or _places(sentence.phrases)
    return list(dict.fromkeys(words))


def _names(phrase: Phrase) -> bool:
    return bool(phrase.shape) or (phrase.kind in _NAMES and phrase.text != "build")


def _is_new(phrase: Phrase) -> bool:
    return bool(phrase.shape and phrase.first_of("a", "an"))


def _places(phrases: list[Phrase]) -> bool:
    """Whether they name a cell, and add a piece rather than speak of one."""
    kinds = {phrase.kind for phrase in phrases}
    adds = "put" in kinds or any(map(_is_new, phrases))
    return adds and bool(kinds & {"cell", "row", "column", "corner"})


def _unread(sentence: Sentence, filler: set[str], placed: bool) -> Iterator[str]:
    """`placed` is whether an earlier sentence has placed a piece."""
    phrases = sentence.phrases
    shapes = [phrase.shape for phrase in phrases if phrase.shape]
    new = [n for n, phrase in enumerate(phrases) if _is_new(phrase)]
    start = min([*new, *(n for n, p in enumerate(phrases) if p.kind == "put"), len(phrases)])
    filler |= _OF_BRIDGES if "bridge" in shapes or not shapes else set()
    filler |= {"again"} if shapes else set()
    early = _FILLER["before"] | (set() if new else _OF_REMARKS)
    read = "".join(phrase.lead + phrase.text for phrase in phrases)
    outline = "".join(_lead(phrase) + "_" for phrase in phrases) + sentence.text[len(read) :]
    outline = _IDIOMS.sub(lambda idiom: " " + "_ " * idiom[0].count("_"), outline)
    for word in re.finditer(r"[^\W_]+", outline):
        if word[0] in filler:
            continue
        before = outline.count("_", 0, word.start())
        if word[0] in ("first", "instead", "missing"):  # they may follow the piece they speak of
            follows = 0 if outline.startswith(" _", word.end()) else 1
            understood = bisect.bisect_left(new, before) <= follows
        else:
            understood = word[0] in early and before <= start
        if placed or not understood:
            yield word[0]


def _misplaced(sentence: Sentence, placed: bool) -> Iterator[str]:
    """Phrases that are read, but would be misread where they stand."""
    phrases = sentence.phrases
    new = list(filter(_is_new, phrases))
    # "Don't", with nothing named after it, takes back what came before.
    ordered = placed or any(phrase.kind == "put" for phrase in phrases)
    if ordered and not _THE_REST.search(sentence.text):
        last = itertools.takewhile(lambda phrase: not _names(phrase), reversed(phrases))
        yield from (phrase.text for phrase in last if phrase.kind in ("not", "keep"))
    for phrase, following in itertools.zip_longest(phrases, phrases[1:]):
        ranged = phrase.kind in ("row", "column") and re.search("to |through|-", phrase.text)
        if (
            (phrase.kind == "lowest" and placed and len(new) == 1)
            or (ranged and max(phrase.numbers) - min(phrase.numbers) > 1)
            # "The top piece is a nut and the bottom piece is a washer" gives an order.
            or (phrase.kind == "piece" and phrase.first_of("top", "bottom") and len(new) > 1)
            # "It is to the left of a nut" places the nut, the other way round.
            or (phrase.kind == "side" and following in new and following.lead == " of ")
            # So does "It sits on a nut", and the nut would have to come first.
            or (phrase.kind == "on" and new[:1] == [following] and new[0].lead in (" ", " of "))
            or (phrase.kind == "shift" and phrase.lead.endswith("go "))
            or (phrase.shape == "bridge" and phrase.first_of("each"))
        ):
            yield phrase.text


def _lead(phrase: Phrase) -> str:
    """Return the words before a phrase, less the number in "five pieces", which only sums up."""
    return re.sub(rf"\b{_COUNT} $", "", phrase.lead) if phrase.text == "pieces" else phrase.lead
