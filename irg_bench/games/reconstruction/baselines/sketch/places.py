"""Where a phrase puts something, and how large it makes it, as fractions of the picture."""

import re
from typing import TypeAlias

from irg_bench.games.reconstruction.baselines.sketch.pen import Point, clamp
from irg_bench.games.reconstruction.baselines.sketch.sentences import NUMBER, has

#: Either coordinate may be left unsaid.
Place: TypeAlias = tuple[float | None, float | None]

_AMOUNT = rf"({NUMBER}) ?(%|percent|px|pixels?)?"
_ROUGHLY = r"(?:about |around |roughly |approximately |~)?"
PAIR = re.compile(rf"\((?:x ?= ?)?{_AMOUNT}, ?(?:y ?= ?)?{_AMOUNT}\)")
_FRACTIONS = {
    "two thirds": 67, "three quarters": 75, "a third": 33, "one third": 33, "a quarter": 25,
    "one quarter": 25, "a fifth": 20, "a tenth": 10, "halfway": 50, "half": 50,
}  # fmt: skip
_FRACTION = re.compile(rf"(?<!left )(?<!right )\b(?:{'|'.join(_FRACTIONS)})\b")
_SIZES = {"tiny": 0.4, "small|little": 0.65, "large|big|fills?": 1.6, "huge|giant|enormous": 2.2}


def place_in(words: str, size: tuple[int, int]) -> Place:
    if pair := PAIR.search(words):
        return _share(pair[1], pair[2], size[0]), _share(pair[3], pair[4], size[1])
    words = re.sub(r"\b(?:from )?(?:left to right|top to bottom)|\b(?:fac|point)\w+ \w+", "", words)
    x = _measured(words, "x", "across|from (?:the )?left", "from (?:the )?right", size[0])
    y = _measured(words, "y", "down|from (?:the )?top", "up|from (?:the )?bottom", size[1])
    if x is not None or y is not None:
        words = re.sub(r"from (?:the )?\w+", "", words)
    reach = 0.36 if has("far|corner|edge", words) else 0.3
    if has("cent(?:re|er)[ -](?:left|right)|(?:left|right) of (?:the )?cent(?:re|er)", words):
        reach = 0.14
    if x is None and (side := re.search(r"\b(left|right)(?:most)?\b", words)):
        x = 0.5 + (reach if side[1] == "right" else -reach)
    if y is None and (
        side := re.search(r"\b(?:(?<!on )(top|upper)|bottom|lower|foreground)\b", words)
    ):
        y = 0.5 + max(reach, 0.3) * (-1 if side[1] else 1)
    if has("cent(?:re|er)(?:e?d)?|central|middle", words):
        return 0.5 if x is None else x, 0.5 if y is None else y
    return x, y


def shift_in(words: str, size: tuple[int, int]) -> Point | None:
    """The step in "a little to the left" or "up by 50 pixels"; None if a place is named."""
    if PAIR.search(words) or has(
        "top|bottom|upper|corner|cent(?:re|er)|middle|side|edge|far(?<!too far)|across|from"
        "|lower[ -](?:left|right)|[xy] ?=",
        words,
    ):
        return None
    ways = [
        has(more, words) - has(less, words)
        for more, less in (
            ("right(?:wards?)?", "left(?:wards?)?"),
            ("down(?:wards?)?|lower|too high", "up(?:wards?)?|higher|raise|too low"),
        )
    ]
    if not any(ways):
        return None
    if has("too far", words) and not has("move|shift|should", words):
        ways = [-way for way in ways]
    step = 0.08 if has("slightly|a (?:little|bit|touch)|nudge", words) else 0.2
    amount = re.search(_AMOUNT, words)
    dx, dy = (
        way * (_share(amount[1], amount[2], side) if amount else step)
        for way, side in zip(ways, size, strict=True)
    )
    return dx, dy


def extent_in(words: str, size: tuple[int, int]) -> Place:
    """A stated width and height."""
    words = _percentages(words)
    if both := re.search(r"\b(\d{1,4}) ?(?:x|\?|by) ?(\d{1,4})\b", words):
        return _share(both[1], "px", size[0]), _share(both[2], "px", size[1])
    if radius := re.search(rf"radius (?:of |is |= ?)?{_ROUGHLY}{_AMOUNT}", words):
        return 2 * _share(radius[1], radius[2], size[0]), None
    found: list[float | None] = []
    for after, before, side in (
        ("wide|width|in diameter", "width|diameter", size[0]),
        ("tall|high|height", "height", size[1]),
    ):
        match = re.search(
            rf"{_AMOUNT} (?:of )?(?:the )?(?:picture|image|canvas|frame)?(?:'s)? ?(?:{after})\b",
            words,
        ) or re.search(rf"(?:{before}):? (?:of |is |= ?)?{_ROUGHLY}{_AMOUNT}", words)
        found.append(_share(match[1], match[2], side) if match else None)
    return found[0], found[1]


def size_in(words: str) -> float | None:
    """The size that an adjective gives, where 1 is the thing's usual size."""
    words = re.sub(r"a little (?:to|bit|\w+er|left|right|up|down)\b", "", words)
    return next((factor for names, factor in _SIZES.items() if has(names, words)), None)


def growth_in(words: str) -> Point:
    """The factors by which a correction changes width and height."""
    if has("half (?:the|its|their|as)|halve|(?:by|to) half", words):
        return 0.5, 0.5
    step = (
        1.2 if has("slightly|a (?:little|bit)", words) else 2 if has("much|twice", words) else 1.5
    )
    percent = re.search(rf"({NUMBER}) ?% (?:bigg|larg|small|wid|tall)er|by ({NUMBER}) ?%", words)
    change = clamp(float(percent[1] or percent[2]) / 100, 0, 9) if percent else 0
    up, down = (1 + change, max(0.1, 1 - change)) if change else (step, 1 / step)
    if has("double|twice", words):
        return 2, 2
    if has("bigger|larger|enlarge|grow|increase|too small", words):
        return up, up
    if has("smaller|shrink|reduce|decrease|too (?:big|large)", words):
        return down, down
    return (
        up if has("wider|longer", words) else down if has("narrower|thinner", words) else 1,
        up if has("taller", words) else down if has("shorter|flatter", words) else 1,
    )


def _percentages(words: str) -> str:
    return _FRACTION.sub(lambda match: f"{_FRACTIONS[match[0]]}%", words)


def _measured(words: str, axis: str, forwards: str, backwards: str, side: int) -> float | None:
    if match := re.search(rf"\b{axis} ?[=:?] ?{_ROUGHLY}{_AMOUNT}", words):
        return _share(match[1], match[2], side)
    pattern = rf"{_AMOUNT} (?:of the way )?(?:{forwards}|({backwards}))\b"
    if match := re.search(pattern, _percentages(words)):
        share = _share(match[1], match[2], side)
        return 1 - share if match[3] else share
    return None


def _share(number: str, unit: str | None, side: int) -> float:
    value = float(number)
    if unit in ("%", "percent"):
        return clamp(value / 100)
    return clamp(value if not unit and "." in number and value <= 1 else value / side)
