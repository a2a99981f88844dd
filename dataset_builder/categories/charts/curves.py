"""Curves y = a f(b (x − h)) + k: their values, their formulas and their shapes in words."""

import math
import re
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from dataset_builder.categories.charts.look import number
from dataset_builder.category import Spec

Array: TypeAlias = np.typing.NDArray[np.float64]

#: Each family's f, and how it is written around its argument.
_FAMILIES: dict[str, tuple[Callable[[Array], Any], str]] = {
    "line": (lambda u: u, "{grouped}"),
    "parabola": (np.square, "{grouped}²"),
    "cubic": (lambda u: u**3 - 3 * u, "({grouped}³ − 3{grouped})"),
    "quartic": (lambda u: u**4 - 2 * u**2, "({grouped}⁴ − 2{grouped}²)"),
    "absolute": (np.abs, "|{u}|"),
    "root": (np.sqrt, "√{grouped}"),
    "exponential": (np.exp2, "2^{grouped}"),
    "logarithm": (np.log2, "log₂{bracketed}"),
    "reciprocal": (np.reciprocal, "/{grouped}"),
    "sine": (np.sin, "sin{bracketed}"),
    "cosine": (np.cos, "cos{bracketed}"),
    "bell": (lambda u: np.exp(-(u**2) / 2), "e^(−{grouped}²/2)"),
    "logistic": (lambda u: 1 / (1 + np.exp(-u)), "/(1 + e^(−{grouped}))"),
}


def curve(family: str, a: float = 1, h: float = 0, k: float = 0, b: float = 1) -> Spec:
    return {"family": family, "a": a, "b": b, "h": h, "k": k, "domain": None}


def values(shape: Spec, xs: Any) -> Array:
    """The curve's heights; NaN where it is not defined."""
    with np.errstate(all="ignore"):
        u = shape["b"] * (np.asarray(xs, dtype=float) - shape["h"])
        ys = shape["a"] * _FAMILIES[shape["family"]][0](u) + shape["k"]
    return np.where(np.isfinite(ys), ys, np.nan)


def point_on(shape: Spec, x: float) -> tuple[float, float]:
    return x, round(float(values(shape, x)), 6) + 0.0


def limits(axis: Spec) -> tuple[float, float]:
    """An axis's ends, a little beyond its first and last numbers."""
    spare = 0.035 * (axis["max"] - axis["min"])
    return axis["min"] - spare, axis["max"] + spare


def trace(shape: Spec, x_axis: Spec, y_axis: Spec) -> tuple[Array, Array]:
    """Points along the curve, dense on the page, with NaN where it leaves the window."""
    low, high = shape["domain"] or limits(x_axis)
    near = np.geomspace(1e-4, 0.5, 120)
    xs = np.concatenate([np.linspace(low, high, 900), shape["h"] + np.r_[-near, 0, near]])
    xs = np.sort(xs[(xs >= low) & (xs <= high)])
    ys = values(shape, xs)
    spare = (y_axis["max"] - y_axis["min"]) / 10
    return xs, np.where((ys > y_axis["min"] - spare) & (ys < y_axis["max"] + spare), ys, np.nan)


def formula(shape: Spec) -> str:
    """The right-hand side in plain text, such as 2(x − 1)² + 3."""
    family, a, b, h, k = (shape[key] for key in ("family", "a", "b", "h", "k"))
    if a == 0:
        return number(k)
    u = _factor(b) + (f"(x{_signed(-h)})" if h and b != 1 else f"x{_signed(-h)}")
    grouped = u if u == "x" else f"({u})"
    core = _FAMILIES[family][1].format(u=u, grouped=grouped, bracketed=f"({u})")
    if family in ("cubic", "quartic") and a == 1:
        core = core[1:-1]
    factor = number(a) if core[0] == "/" else _factor(a)
    if family == "exponential" and abs(a) != 1:
        factor += " × "
    elif family in ("sine", "cosine", "logarithm") and abs(a) != 1:
        factor += " "
    return factor + core + _signed(k)


def mathtext(text: str) -> str:
    """A plain formula as matplotlib typesets it."""
    text = re.sub(r"\^\((.*?\)?(²/2)?)\)(?=\)?( [+−] [\d.]+)?$)", r"^{\1}", text)
    text = re.sub(r"√(x|\((.*?)\))", lambda m: rf"\sqrt{{{m[2] or m[1]}}}", text)
    text = re.sub("sin|cos|log", lambda m: "\\" + m[0], text)
    symbols = {"−": "-", "²": "^2", "³": "^3", "⁴": "^4", "₂": "_2", "×": r"\times "}
    return f"${text.translate(str.maketrans(symbols))}$"


def shape_in_words(shape: Spec) -> str:
    up, rising = shape["a"] > 0, shape["a"] * shape["b"] > 0
    slope = "level" if shape["a"] == 0 else "rising" if rising else "falling"
    return {
        "line": f"{slope} straight line",
        "parabola": f"parabola opening {'upwards' if up else 'downwards'}",
        "cubic": f"cubic that {'rises, dips and rises' if rising else 'falls, climbs and falls'}",
        "quartic": f"{'W' if up else 'M'}-shaped curve",
        "absolute": "V shape" if up else "upside-down V shape",
        "root": f"{slope} square-root curve",
        "exponential": f"{slope} exponential curve",
        "logarithm": f"{slope} logarithmic curve",
        "reciprocal": "hyperbola in two branches",
        "sine": "sine wave",
        "cosine": "cosine wave",
        "bell": "bell curve" if up else "upside-down bell curve",
        "logistic": f"{slope} S-shaped curve",
    }[shape["family"]]


def coordinate(value: float, axis: Spec) -> str:
    """A number as its axis writes it: in quarters of π on an axis of angles."""
    quarters = round(value / math.pi * 4)
    if not axis["angles"] or not quarters:
        return number(value)
    common = math.gcd(quarters, 4)
    return f"{_factor(quarters // common)}π" + f"/{4 // common}" * (common < 4)


def _factor(value: float) -> str:
    return {1: "", -1: "−"}.get(value, number(value))  # type: ignore[call-overload, no-any-return]


def _signed(value: float) -> str:
    return f" {'+' if value > 0 else '−'} {number(abs(value))}" if value else ""
