"""The colours that English names."""

import re
from typing import TypeAlias

from PIL import ImageColor

Colour: TypeAlias = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
INK: Colour = (25, 25, 25)
# CSS has most names, but people do not mean its pure primaries, and it lacks a few.
_EVERYDAY = {
    "red": "#dc2828", "green": "#32a03c", "blue": "#2864d2", "yellow": "#fadc32",
    "orange": "#ff9020", "purple": "#8040b0", "violet": "#9050d0", "pink": "#f8a0c0",
    "brown": "#875532", "black": "#141414", "navy": "#1c2c68", "magenta": "#d030a0",
    "cyan": "#30c8e0", "gold": "#e6b422", "golden": "#e6b422", "cream": "#fcf5e0",
    "peach": "#fcc8a0", "lavender": "#c8b8e8", "lilac": "#c8a8dc", "mint": "#b0ecc8",
    "amber": "#ffbf00", "burgundy": "#801830", "rust": "#b4501e", "charcoal": "#3c4044",
    "mustard": "#d8ac28", "lime": "#98d030", "limegreen": "#98d030", "sandy": "#e4d0a0",
    "darkgrey": "#484848", "darkgray": "#484848", "lightgreen": "#acdfa0",
    "lightyellow": "#fcf4b0", "paleyellow": "#fcf4b0", "palegreen": "#cdeac4",
    "darkblue": "#183478", "offwhite": "#f8f6f0",
}  # fmt: skip
_NAMES = {name: name for name in ImageColor.colormap} | _EVERYDAY
_BASES = """red green blue yellow orange purple violet pink brown black white grey gray navy teal
    magenta cyan turquoise golden gold silver cream beige ivory tan peach coral salmon lavender
    lilac mint amber burgundy maroon crimson rust charcoal mustard olive lime indigo khaki sandy"""
_BASE = "|".join(_BASES.split())
_SHADE = "light|pale|pastel|dark|deep|bright|sky|royal|forest|steel|slate|hot|off"
COLOUR = re.compile(
    rf"#(?P<hex>[0-9a-f]{{6}})\b|\brgb\((?P<rgb>\d{{1,3}}, ?\d{{1,3}}, ?\d{{1,3}})\)"
    rf"|\b(?:(?P<shade>{_SHADE})[ -]?)?(?:(?P<tint>{_BASE})(?:d?ish)?[ -])?(?P<base>{_BASE})\b",
    re.IGNORECASE | re.ASCII,
)


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


def named(name: str) -> Colour:
    red, green, blue = ImageColor.getrgb(_NAMES.get(name, name))[:3]
    return red, green, blue


def colours_in(text: str) -> list[Colour]:
    return [_colour(match) for match in COLOUR.finditer(text)]


def colour_in(text: str) -> Colour | None:
    match = COLOUR.search(text)
    return _colour(match) if match else None


def distance(first: Colour, second: Colour) -> int:
    return sum(abs(a - b) for a, b in zip(first, second, strict=True))


def ink_on(fill: Colour) -> Colour:
    return INK if 3 * fill[0] + 6 * fill[1] + fill[2] > 1200 else WHITE


def nth_colour(index: int) -> Colour:
    """A colour for a series whose own is not given."""
    names = ("blue", "orange", "green", "red", "purple", "brown", "pink", "grey", "olive", "cyan")
    return named(names[index % len(names)])


def _colour(match: re.Match[str]) -> Colour:
    if match["hex"]:
        return named(match[0])
    if match["rgb"]:
        red, green, blue = (min(255, int(part)) for part in match["rgb"].split(","))
        return red, green, blue
    shade, tint, base = ((match[part] or "").lower() for part in ("shade", "tint", "base"))
    if shade + tint + base in _NAMES:
        return named(shade + tint + base)
    colour = mix(named(base), named(tint), 0.6) if tint else named(base)
    if shade in ("light", "pale", "pastel"):
        return mix(colour, WHITE, 0.55 if shade == "light" else 0.82)
    return mix(colour, (0, 0, 0), 0.4) if shade in ("dark", "deep") else colour
