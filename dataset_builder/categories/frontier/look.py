"""Palettes and invented names for the frontier categories."""

import random
import re
from collections.abc import Collection, Iterator, Sequence

from dataset_builder.category import Difficulty
from dataset_builder.drawing.canvas import FONTS
from dataset_builder.drawing.colours import COLOURS, PALE, STRONG, distance

PALETTES = (
    (*STRONG, "yellow", "grey"),
    (*PALE, "coral", "yellow", "turquoise", "tan"),
    ("dark red", "coral", "orange", "peach", "yellow", "brown", "pink", "magenta", "olive"),
    ("navy", "blue", "light blue", "turquoise", "teal", "purple", "lavender", "lime green", "pink"),
    ("olive", "dark green", "light green", "tan", "brown", "gold", "coral", "teal", "cream"),
    ("magenta", "yellow", "turquoise", "lime green", "orange", "purple", "white", "sky blue"),
    ("red", "gold", "navy", "sky blue", "white", "dark grey", "green", "peach", "purple"),
)
BACKGROUNDS = (
    *("white", "navy", "cream", "light blue", "black", "light grey"),
    *("white", "dark grey", "light yellow", "lavender", "dark green", "peach", "light green"),
)
_CONSONANTS, _VOWELS = "bdklmnrstv", "aeiou"
_OFFENSIVE = re.compile(
    r"[kd]ik|[ksv]uk|[kb]um|an(al|us)|tit|kok|nud|loli|seme|moro|sod|nob|vom|bone|sata"
)


def in_turn(options: Sequence[str], difficulty: Difficulty, index: int) -> str:
    """The option for the target at `index`. The two difficulties are out of step."""
    return options[(index + (difficulty == "hard") * (len(options) // 2)) % len(options)]


def palette(rng: random.Random, background: str, ink: str) -> list[str]:
    """At least six colours that differ from the background, the outlines and each other."""
    while True:
        colours: list[str] = []
        for name in (*rng.choice(PALETTES), *rng.sample(list(COLOURS), 2)):
            apart = all(distance(name, other) > 18 for other in (ink, *colours))
            if apart and distance(name, background) > 28:
                colours.append(name)
        if len(colours) >= 6:
            return colours


def lettering(rng: random.Random, size: int) -> dict[str, object]:
    """A specification's `font` and `font_size`. STIX is small for its nominal size."""
    font = rng.choice(FONTS)
    return {"font": font, "font_size": size + 2 * (font == "STIXGeneral")}


def invented_names(rng: random.Random, letters: int, taken: Collection[str]) -> Iterator[str]:
    """Pronounceable names in no order, so that none can be guessed from the others."""
    for _ in range(40):
        name = "".join(rng.choice(_VOWELS if i % 2 else _CONSONANTS) for i in range(letters))
        if not _OFFENSIVE.search(name) and name.title() not in taken:
            yield name.title()


def wrong_names(rng: random.Random, old: str, taken: Collection[str]) -> Iterator[str]:
    """Names of the same length that share no letter in the same place with `old`."""
    names = invented_names(rng, len(old), taken)
    return (name for name in names if all(a != b for a, b in zip(name, old, strict=True)))
