"""A dog from the side, from its attributes. It is drawn facing right, and then mirrored."""

import random

from irg_bench.games.grounding.rounds import Attributes

_INK = "#26201c"
#: The coat, and the ears.
_COATS = {
    "brown": ("#9c6236", "#6f4120"),
    "golden": ("#f0c24e", "#c9932a"),
    "grey": ("#9ea3ab", "#6d727a"),
    "white": ("#ffffff", "#e9e4dc"),
}
_TRUNK = "M72 98 H128 L140 72 L170 88 L160 128 Q156 152 132 152 H72 A27 27 0 0 1 72 98 Z"
_HEAD = (
    "M158 42 Q178 42 184 60 L204 64 Q213 67 211 77 Q208 90 190 91 H160 A24.5 24.5 0 0 1 158 42 Z"
)
_TAILS = {
    "up": "M56 110 L26 62",
    "down": "M52 118 L16 158",
    "curled": "M54 112 C14 104 14 58 44 58 C66 58 68 86 48 84",
}
_EARS = {
    "pointed": "M158 46 L172 12 L180 54 Z M136 58 L140 12 L162 46 Z",
    "floppy": "M156 44 C136 34 120 70 126 88 C132 102 152 92 156 44 Z",
}
_MARKINGS = {
    "spots": "".join(
        f'<circle cx="{x}" cy="{y}" r="{r}"/>'
        for x, y, r in ((64, 120, 7), (84, 137, 6), (90, 111, 7), (110, 132, 8), (135, 130, 6))
    ),
    "stripes": "".join(f'<path d="M{x} 99 h11 q2 22 -6 42 Z"/>' for x in (66, 84, 102, 119)),
    "plain": "",
}
_COLLARS = {"red": "#e02828", "blue": "#2562e8"}
_PAWS = {"long": 206, "short": 166}


def draw(values: Attributes, rng: random.Random) -> str:
    coat, ears = _COATS[values["coat"]]
    paws = _PAWS[values["legs"]]
    far, near = (" ".join(f"M{x} 140 V{paws} h6" for x in xs) for xs in ((86, 122), (64, 143)))
    mirror = "translate(224 0) scale(-1 1)" if values["facing"] == "left" else ""
    collar = ""
    if colour := _COLLARS.get(values["collar"]):
        collar = f'<path d="M131 90 L168 98 L165 113 L125 103 Z" fill="{colour}" stroke-width="2"/>'
    return (
        f'<g transform="{mirror} translate(0 {(206 - paws) // 2})" fill="{coat}" stroke="{_INK}" '
        f'stroke-width="3">{_limb(_TAILS[values["tail"]], coat, 8)}'
        f'{_limb(far, coat, 11)}{_limb(near, coat, 11)}<path d="{_TRUNK}"/>'
        f'<g fill="{_INK}" stroke="none">{_MARKINGS[values["markings"]]}</g>{collar}'
        f'<path d="{_HEAD}"/><path d="{_EARS[values["ears"]]}" fill="{ears}"/>'
        f'<g fill="{_INK}"><circle cx="171" cy="61" r="2.5"/><circle cx="208" cy="69" r="4.5"/></g>'
        '<path d="M184 79 q10 6 22 3" fill="none" stroke-width="2"/></g>'
    )


def _limb(path: str, coat: str, width: int) -> str:
    return (
        f'<path d="{path}" fill="none" stroke-width="{width + 6}"/>'
        f'<path d="{path}" fill="none" stroke="{coat}" stroke-width="{width}"/>'
    )
