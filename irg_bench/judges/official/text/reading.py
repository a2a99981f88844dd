"""What each line of text says, and how far the recogniser would accept another reading."""

import functools
import itertools
import math
import re
import unicodedata
from dataclasses import dataclass

import numpy as np
from PIL.Image import Image

from irg_bench.judges.official.filters import Maps
from irg_bench.judges.official.text import networks
from irg_bench.judges.official.text.boxes import Box, cut, find_boxes

#: Characters that fonts draw alike, each with the one that stands for them. Specks are dropped.
_ALIKE = str.maketrans(
    dict.fromkeys("il|\N{LATIN SMALL LETTER DOTLESS I}", "1")
    | dict.fromkeys("o°○\N{GREEK SMALL LETTER OMICRON}\N{IDEOGRAPHIC NUMBER ZERO}", "0")
    | dict.fromkeys("−–—―_一", "-")
    | dict.fromkeys(",。、", ".")
    | dict.fromkeys("×χ", "x")
    | dict.fromkeys(" '\"`\N{LEFT SINGLE QUOTATION MARK}’“”·•∙⋅")
)
_NUMBER = re.compile(r"-?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?%?", re.ASCII)
_DIGITS = str.maketrans("−–Oo", "--00", " ")
#: A character that the recogniser did not consider still has this probability.
_FLOOR = 1e-5
#: A reading this sure is not tried in other directions.
_SURE = 0.9


def rate(value: float, low: float, high: float) -> float:
    """0 up to `low`, 1 from `high`, and straight between."""
    return min(max((value - low) / (high - low), 0.0), 1.0)


def fold(text: str) -> str:
    """The form in which texts are compared: no case, accents, spaces or look-alikes."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    # Accents, and the dots, stars and squares that stand beside labels.
    return "".join(
        c for c in letters.translate(_ALIKE) if unicodedata.category(c) not in ("Mn", "So")
    )


@functools.cache
def _folded(character: str) -> str:
    return fold(character)[:1]


@dataclass(frozen=True)
class Line:
    box: Box
    text: str
    #: The mean probability of its characters.
    sureness: float
    #: At each step along the line, the probabilities of the likeliest folded characters.
    steps: tuple[dict[str, float], ...]

    @functools.cached_property
    def key(self) -> str:
        # Tick marks and leader lines beside a label are read as dashes and dots.
        return fold(self.text).rstrip("-.:").lstrip(".")

    @functools.cached_property
    def number(self) -> float | None:
        text = self.text.translate(_DIGITS).rstrip("-.")
        return float(text.rstrip("%").replace(",", "")) if _NUMBER.fullmatch(text) else None

    @functools.cached_property
    def legibility(self) -> float:
        """From 0, for texture or a blur, to 1. Many a small shape passes for one character."""
        letters = [character for character in self.key if character.isalnum()]
        if len(letters) > 1:
            return rate(self.sureness, 0.75, 0.9)
        is_simple = bool(letters) and letters[0] < "\u0500"
        return is_simple * rate(self.sureness, 0.75, 0.95) * rate(self.box.sureness, 0.55, 0.7)

    def doubt(self, key: str) -> float:
        """How much less likely `key` is than the line's own reading, as a natural logarithm."""
        return 0.0 if key == self.key else max(0.0, self._own - self._likelihood(key))

    @functools.cached_property
    def _own(self) -> float:
        return self._likelihood(fold(self.text))

    def _likelihood(self, key: str) -> float:
        """The forward algorithm of connectionist temporal classification."""
        states = ["", *itertools.chain.from_iterable((character, "") for character in key)]
        skips = np.array([a != b for a, b in zip(states, states[2:], strict=False)], bool)
        reached = np.full(len(states), -np.inf)
        reached[0] = 0
        for step in self.steps:
            before = reached.copy()
            reached[1:] = np.logaddexp(before[1:], before[:-1])
            reached[2:][skips] = np.logaddexp(reached[2:], before[:-2])[skips]
            reached += np.log([step.get(state, 0) + _FLOOR for state in states])
        return float(np.logaddexp.reduce(reached[-2:]))


def read(image: Image) -> tuple[Line, ...]:
    """The lines that the detector finds, from the top down, whether or not they are legible."""
    boxes = find_boxes(image)
    strips = [cut(image, box.turned(_turns(box)[0])) for box in boxes]
    lines = [_read_any_way(image, boxes[at], found) for at, found in networks.recognise(strips)]
    # Dots and rings read as 0 and 8.
    # They are labels only among enough other text, or if most have the shape of digits.
    others = [line for line in lines if not line.key or line.key.strip("08")]
    rings = [line for line in lines if line.key and not line.key.strip("08")]
    outnumber = 2 * len(rings) > sum(line.legibility for line in others)
    if outnumber and sum(_is_digit_shaped(image, line) for line in rings) < 0.7 * len(rings):
        lines = others
    return tuple(sorted(lines, key=lambda line: (line.box.centre.imag, line.box.centre.real)))


def _is_digit_shaped(image: Image, line: Line) -> bool:
    """Whether its characters are clearly taller than wide, as no round marker is."""
    size = (math.ceil(3 * line.box.width), math.ceil(3 * line.box.height))
    grey = np.asarray(cut(image, line.box, size).convert("L"), float)
    contrast = np.abs(grey - np.median(grey[[0, -1]]))
    height, width = (np.ptp(along) + 1 for along in np.nonzero(contrast >= contrast.max() / 2))
    return bool(line.sureness > 0.98 and 0.5 < width / height / len(line.key) < 0.85)


def _turns(box: Box) -> tuple[int, ...]:
    """The directions in which to try a box, in quarter turns, the likeliest first."""
    if abs(box.heading.imag) > 0.8:
        return (0, 2)
    # A tall box holds one narrow character, or a line that runs up or down the page.
    tall = box.height / box.width
    return (3, 1) if tall > 2.2 else (0, 3, 1) if tall > 1.2 else (0,)


def _read_any_way(image: Image, box: Box, chances: Maps) -> Line:
    """`chances` is the recogniser's output for the box's likeliest direction."""
    first, *others = map(box.turned, _turns(box))
    tried = [line := _line(first, chances)]
    is_wide = box.height / box.width < 1.5
    for turned in others:
        if line.sureness > _SURE and (is_wide or len(line.key) > 1 or line.key.isdigit()):
            break
        tried.append(line := read_box(image, turned))
    return max(tried, key=lambda line: line.sureness**4 * math.sqrt(len(line.key)))


def read_box(image: Image, box: Box) -> Line:
    ((_, chances),) = networks.recognise([cut(image, box)])
    return _line(box, chances)


def _line(box: Box, chances: Maps) -> Line:
    alphabet = networks.alphabet()
    steps: list[dict[str, float]] = [{} for _ in chances]
    likely = np.flatnonzero(chances > _FLOOR * 10)
    for place, chance in zip(likely.tolist(), chances.ravel()[likely].tolist(), strict=True):
        at, index = divmod(place, len(alphabet))
        folded = _folded(alphabet[index])
        steps[at][folded] = steps[at].get(folded, 0) + chance
    best = chances.argmax(axis=1)
    runs = [(alphabet[i], list(run)) for i, run in itertools.groupby(range(len(best)), best.item)]
    seen = [max(steps[at].get(_folded(c), 0) for at in run) for c, run in runs if _folded(c)]
    text = "".join(character for character, _ in runs).strip()
    return Line(box, text, float(np.mean(seen)) if seen else 0.0, tuple(steps))
