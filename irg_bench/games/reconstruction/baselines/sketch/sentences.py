"""Text, with or without markdown, as a bounded list of plain sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

MAX_CHARACTERS = 40_000
MAX_SENTENCE = 800
# Digit counts are bounded so that no number overflows; longer runs are not numbers at all.
NUMBER = r"(?<![\w.])-?\d{1,12}(?:\.\d{1,8})?(?!\d)"
QUOTE = re.compile(r'"([^"]{1,80})"')
REMOVE = re.compile(r"\b(?:remove|delete|erase|get rid of|take (?:away|out)|there (?:is|are) no)\b")
_COUNTS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty"""
COUNTS = {word: value for value, word in enumerate(_COUNTS.split())}

_PLAIN = str.maketrans(
    {
        "“": '"',
        "”": '"',
        "’": "'",
        "\u2018": "'",
        "−": "-",
        "–": "-",
        "—": " - ",
        "`": "",
        "≈": "=",
        "→": "->",
    }
)
_BULLET = re.compile(r"^[ \t]*(?:[-*+•]|#{1,6}|\d{1,2}[.)])[ \t]+", re.MULTILINE)
_SENTENCE = re.compile(r'(?:"[^"\n]{0,80}[^"\n.]"|[^.!?\n]|[.!?](?![\s"]|$))+(?:[.!?]")?')
# "It is too small" and "not blue" say what is wrong; only what is wanted should be drawn.
_UNWANTED = re.compile(
    r"(?:,? (?:and |but )?(?:instead of|rather than)|(?:,| and| but) not| \(not) "
    r"(?:[^,;.()](?! and | but ))*[^,;.()]?\)?"
    r"|\b(?:is|are) (?:currently |now )?[\w -]{1,25},? but (?:it |they )?(?=should|must)"
    r"|\b(?:[Dd]o not|[Dd]on't|[Nn]ever) [^,;]*|\b(?:is|are|looks?) right(?! of)"
)


@dataclass(frozen=True)
class Sentence:
    text: str
    #: The same length as `text`, in lower case, and with whatever is quoted blanked out.
    words: str
    #: Which instruction it came in, from 0.
    turn: int


def split_sentences(instructions: Sequence[str]) -> list[Sentence]:
    """Over the limit, the opening description and the latest corrections are kept."""
    found = [
        (turn, match[0].strip()[:MAX_SENTENCE])
        for turn, text in enumerate(instructions)
        for match in _SENTENCE.finditer(_plain(text[:MAX_CHARACTERS]))
    ]
    total, seen, sentences = sum(len(text) + 20 for _, text in found), 0, []
    for turn, text in found:
        if text and min(seen, total - seen) <= MAX_CHARACTERS // 2:
            wanted = _UNWANTED.sub("", text)
            blanked = QUOTE.sub(lambda quote: '"' + "_" * len(quote[1]) + '"', wanted)
            sentences.append(
                Sentence(wanted, blanked.encode("ascii", "replace").decode().lower(), turn)
            )
        seen += len(text) + 20
    return sentences


def has(pattern: str, text: str) -> bool:
    """Whether one of the `|`-separated patterns occurs as whole words."""
    return re.search(rf"\b(?:{pattern})\b", text) is not None


def numbers_in(text: str) -> list[float]:
    return [float(number) for number in re.findall(NUMBER, text)]


def _plain(text: str) -> str:
    text = _BULLET.sub("", text.translate(_PLAIN))
    text = re.sub(r"\*\*|__|(?<!\S)\*(?=\w)|(?<=\w)\*(?![\w(])", "", text)
    text = re.sub(r"(?<!\w)'([^'\n]{1,80})'(?!\w)", r'"\1"', text)
    text = re.sub(r"(?<=\d),(?=\d00\b)", "", text)
    return re.sub(r"[^\S\n]+", " ", text)
