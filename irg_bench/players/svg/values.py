"""Rewrites CSS values in the older forms that resvg reads."""

import functools
import math
import re
from typing import Any

import tinycss2
from tinycss2.color4 import parse_color

from irg_bench.players.svg.fonts import family_for

PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_DEGREES = {"deg": 1, "turn": 360, "rad": 180 / math.pi, "grad": 0.9}
_PAINTS = {"fill", "stroke", "color", "stop-color", "flood-color", "lighting-color"}
_PAINT_WORDS = {"none", "inherit", "context-fill", "context-stroke"}
_COLOURS = {"rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color"}
_FILTERS = {"blur", "brightness", "contrast", "drop-shadow", "grayscale", "hue-rotate"}
_FILTERS |= {"invert", "opacity", "saturate", "sepia"}
_FONT_SIZES = {"xx-small": 9, "x-small": 10, "small": 13, "medium": 16, "large": 18}
_FONT_SIZES |= {"x-large": 24, "xx-large": 32, "xxx-large": 48}
_NUMBER = re.compile(r"-?[\d.]+")


class Unsupported(Exception):
    """A browser may draw this, but we cannot."""


def tokens(value: str) -> list[Any]:
    parsed = tinycss2.parse_component_value_list(value, skip_comments=True)
    return [token for token in parsed if token.type != "whitespace"]


def longhands(name: str, value: str) -> dict[str, str]:
    if name == "marker":
        return dict.fromkeys(("marker-start", "marker-mid", "marker-end"), value)
    if name == "background":
        return {"background-color": value}
    return _font(value) if name == "font" else {name: value}


def plain(name: str, value: str, units: dict[str, float]) -> str | None:
    """The value as resvg reads it, or None if a browser would ignore it too."""
    if name == "font-family":
        return value if value == "inherit" else family_for(value)
    if name == "font-variant" and value == "small-caps":
        raise Unsupported
    if name == "font-size" and value in _FONT_SIZES:
        return str(_FONT_SIZES[value])
    if name == "font-weight" and value.isdecimal():
        return "bold" if float(value) > 500 else "normal"
    if name not in _PAINTS and _NUMBER.fullmatch(value):  # most values, so it is worth the haste
        return value
    parts = tokens(value)
    if not parts or any(part.type == "error" for part in parts):
        return None
    if name == "background-color":
        if any(part.type == "function" and "gradient" in part.name for part in parts):
            raise Unsupported
        name = "color"
    if name in _PAINTS and parts[0].type not in ("url", "function"):
        return value.lower() if value.lower() in _PAINT_WORDS else _colour(parts[0].serialize())
    return " ".join(_plain(part, units) for part in parts)


def number(token: Any, units: dict[str, float], whole: float | None = None) -> float:
    """A length in pixels or an angle in degrees. A percentage is of `whole`."""
    if token.type == "number":
        return float(token.value)
    if token.type == "percentage" and whole is not None:
        return float(token.value * whole / 100)
    if token.type == "dimension" and (unit := (PIXELS | _DEGREES | units).get(token.lower_unit)):
        return float(token.value * unit)
    raise Unsupported


def _plain(token: Any, units: dict[str, float]) -> str:
    if token.type == "dimension" and token.lower_unit not in ("em", "ex", *_DEGREES):
        return f"{number(token, units):g}"
    if token.type == "url":
        return f"url({token.value})"
    if token.type == "ident":
        return _colour(token.serialize()) or str(token.serialize())
    if token.type != "function":
        return str(token.serialize())
    inside = [part for part in token.arguments if part.type != "whitespace"]
    if token.lower_name == "url" and inside and inside[0].type == "string":
        return f"url({inside[0].value})"
    if token.lower_name in _FILTERS:
        return f"{token.lower_name}({' '.join(_plain(part, units) for part in inside)})"
    if token.lower_name in _COLOURS and (colour := _colour(token.serialize())):
        return colour
    raise Unsupported


@functools.cache
def _colour(value: str) -> str | None:
    colour = parse_color(value)
    if colour is None or isinstance(colour, str):
        return colour and "currentColor"
    try:
        channels = colour.to("srgb").coordinates
    except NotImplementedError:
        from coloraide import Color  # slow to import, and seldom needed

        if not (match := Color.match(value)):
            return None
        channels = match.color.convert("srgb").coords()
    parts = (min(max(part or 0, 0), 1) for part in (*channels, colour.alpha))
    return "#" + "".join(f"{round(part * 255):02x}" for part in parts)


def _font(value: str) -> dict[str, str]:
    found = {"font-style": "normal", "font-weight": "normal"}
    parts = tokens(value)
    for place, part in enumerate(parts):
        word = part.serialize().lower()
        if part.type in ("dimension", "percentage", "function") or word in _FONT_SIZES:
            rest = parts[place + 1 :]
            family = " ".join(name.serialize() for name in rest)
            # With no family, a browser ignores the whole shorthand.
            return found | {"font-size": word, "font-family": family} if rest else {}
        if word in ("italic", "oblique"):
            found["font-style"] = word
        elif word == "small-caps":
            found["font-variant"] = word
        elif part.type == "number" or word in ("bold", "bolder", "lighter"):
            found["font-weight"] = word
    return {}
