"""A basket, from its attributes."""

import random

from irg_bench.games.grounding.rounds import Attributes

#: The wicker, and the lines on it.
_COLOURS = {
    "brown": ("#96602f", "#452609"),
    "yellow": ("#f0cf4a", "#86680a"),
    "green": ("#5aa55a", "#1c4f22"),
    "grey": ("#aeb2b8", "#484c53"),
}
_BODIES = {
    "round": "M40 116 H184 C184 176 152 206 112 206 C72 206 40 176 40 116 Z",
    "rectangular": "M40 116 H184 V206 H40 Z",
    "tapered": "M40 116 H184 L150 206 H74 Z",
}
_WEAVES = {
    "horizontal": " ".join(f"M30 {y} H194" for y in range(134, 206, 14)),
    "vertical": " ".join(f"M{x} 116 V210" for x in range(56, 184, 14)),
    "diagonal": " ".join(f"M{x} 116 l96 96 M{x + 96} 116 l-96 96" for x in range(-56, 200, 24)),
}
_HANDLES = {
    "arched": "M48 114 C44 -12 180 -12 176 114",
    "side": "M44 116 C2 90 0 152 46 140 M180 116 C222 90 224 152 178 140",
    "none": "",
}
_BOWS = {"red": ("#e02828", "#700c0c"), "blue": ("#2562e8", "#0c2670")}
_APPLES = "".join(
    f'<path d="M{x} {y - 15} l2 -9" stroke="#452609" stroke-width="3"/>'
    f'<path d="M{x + 2} {y - 21} q7 -9 14 -3 q-6 8 -14 3" fill="#2f8f2f"/>'
    f'<path d="M{x} {y - 14} c-24 -12 -26 30 -4 32 h8 c22 -2 20 -44 -4 -32" fill="#d8302c" '
    'stroke="#701010" stroke-width="2"/>'
    for x, y in ((78, 96), (146, 96), (112, 92))
)
_BREAD = "".join(
    f'<g transform="translate({x} 116) rotate({turn})" stroke="#86541c" stroke-width="2.5">'
    '<rect x="-14" y="-70" width="28" height="84" rx="14" fill="#ecc088"/>'
    '<path d="M-7 -50 l14 -6 M-7 -35 l14 -6 M-7 -20 l14 -6"/></g>'
    for x, turn in ((96, -16), (128, 14))
)
_CONTENTS = {"apples": _APPLES, "bread": _BREAD, "empty": ""}


def draw(values: Attributes, rng: random.Random) -> str:
    wicker, dark = _COLOURS[values["colour"]]
    body, handles = _BODIES[values["shape"]], _HANDLES[values["handles"]]
    return (
        f'<g fill="none"><path d="{handles}" stroke="{dark}" stroke-width="12"/>'
        f'<path d="{handles}" stroke="{wicker}" stroke-width="6"/></g>'
        f"{_CONTENTS[values['contents']]}"
        f'<clipPath id="body"><path d="{body}"/></clipPath><path d="{body}" fill="{wicker}"/>'
        f'<g stroke="{dark}" stroke-width="3" fill="none">'
        f'<path d="{_WEAVES[values["weave"]]}" clip-path="url(#body)"/><path d="{body}"/>'
        f'<rect x="35" y="108" width="154" height="13" rx="6" fill="{wicker}"/></g>'
        f"{_bow(*_BOWS[values['bow']]) if values['bow'] in _BOWS else ''}"
    )


def _bow(colour: str, dark: str) -> str:
    return (
        f'<g transform="translate(112 134)" fill="{colour}" stroke="{dark}" stroke-width="2">'
        '<path d="M0 0 l-20 28 l12 2 Z M0 0 l20 28 l-12 2 Z"/>'
        '<path d="M0 0 L-28 -15 Q-35 0 -28 14 Z M0 0 L28 -15 Q35 0 28 14 Z"/><circle r="6"/></g>'
    )
