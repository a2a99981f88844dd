"""Colours with the names that people use for them. Specifications store the name."""

import random
from collections.abc import Iterable

import numpy as np

COLOURS = {
    "red": "#d62728",
    "dark red": "#8b1a1a",
    "coral": "#f4846c",
    "orange": "#ff8c1a",
    "peach": "#fbc9a3",
    "gold": "#e0ac1b",
    "yellow": "#f7dc3b",
    "light yellow": "#fdf3b0",
    "olive": "#87892b",
    "lime green": "#9acd32",
    "green": "#2ca02c",
    "dark green": "#1b5e30",
    "light green": "#b1e0a4",
    "teal": "#17908e",
    "turquoise": "#45cfd0",
    "light blue": "#a9d3f2",
    "sky blue": "#62b4ec",
    "blue": "#2468c8",
    "navy": "#1b2f66",
    "purple": "#7d44ad",
    "lavender": "#cbb9ea",
    "magenta": "#cc2f9a",
    "pink": "#f5a3c3",
    "brown": "#8a5632",
    "tan": "#d2b48c",
    "cream": "#fbf6e6",
    "white": "#ffffff",
    "light grey": "#dcdcdc",
    "grey": "#8c8c8c",
    "dark grey": "#44474d",
    "black": "#111111",
}
#: Too faint on white for a line or a small mark, but good for a fill with an outline.
PALE = ("peach", "light yellow", "light green", "light blue", "lavender", "pink", "light grey")
#: Clear on white as lines, and far from each other.
STRONG = ("red", "blue", "green", "orange", "purple", "teal", "brown", "magenta")


def rgb(name: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(COLOURS[name][1:])
    return red, green, blue


def distance(first: str, second: str) -> float:
    """CIE76 difference of two named colours. Above about 40, nobody confuses them."""
    return float(np.linalg.norm(_lab(first) - _lab(second)))


def ink_on(name: str) -> str:
    """The name of the text colour that reads best on this fill."""
    return "black" if _lab(name)[0] > 58 else "white"


def different_colour(
    rng: random.Random, old: str, taken: Iterable[str] = (), among: Iterable[str] = STRONG
) -> str:
    """A colour that is plainly not `old` and, where `among` allows, unlike those `taken`."""
    others = list(taken)
    ranked = sorted(among, key=lambda name: -distance(name, old))
    far = [name for name in ranked if distance(name, old) > 50] or ranked[:1]
    free = [name for name in far if all(distance(name, other) > 25 for other in others)]
    return rng.choice(free or far)


def _lab(name: str) -> np.typing.NDArray[np.float64]:
    value = np.array(rgb(name)) / 255
    linear = np.where(value > 0.04045, ((value + 0.055) / 1.055) ** 2.4, value / 12.92)
    # sRGB to XYZ, each row already divided by the D65 white point.
    xyz = [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0178, 0.1095, 0.8728]] @ linear
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])
