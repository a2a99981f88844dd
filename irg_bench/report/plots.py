"""The report's plots, as SVG."""

import contextlib
import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from irg_bench.games.tallies import Breakdown

INK = "#2457a6"
STYLE = {
    "font.size": 10,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a919c",
    "axes.axisbelow": True,
    "grid.color": "#e4e7ec",
    "text.parse_math": False,  # a category may be called "$5 or $10"
    "svg.fonttype": "none",  # the browser has fonts for every script
    "svg.hashsalt": "irg",
}
# Okabe and Ito's colours after our own, with markers that tell them apart in grey.
COLOURS = (INK, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^DvPX*"
_LONGEST_NAME = 24
TOKENS_AXIS = "Tokens sent so far"


class Point(NamedTuple):
    """A score on a curve. `x` is a turn, a budget or a mean number of tokens."""

    x: float
    score: float | None
    ci95: Sequence[float] | None = None


def by_category(categories: Mapping[str, Mapping[str, Any]]) -> bytes:
    svg = io.BytesIO()
    with _axes(svg, height=max(3.0, 0.6 + 0.28 * len(categories))) as axes:
        for row, part in enumerate(categories.values()):
            if part["ci95"]:
                axes.plot(part["ci95"], [row, row], color=INK, alpha=0.35, linewidth=5)
            if part["score"] is not None:
                axes.plot(part["score"], row, "o", color=INK, clip_on=False)
        names = [n if len(n) <= _LONGEST_NAME else n[: _LONGEST_NAME - 1] + "…" for n in categories]
        axes.set_yticks(range(len(names)), ["".join(filter(str.isprintable, n)) for n in names])
        axes.set(ylim=(len(names) - 0.4, -0.6), xlabel="Final score")
        axes.set_xlim(0, axis_top(list(categories.values())))
        axes.grid(axis="x")
    return svg.getvalue()


def by_turn(turns: Sequence[Mapping[str, Any]]) -> bytes:
    svg = io.BytesIO()
    with _axes(svg, height=3.0) as axes:
        scored = [turn for turn in turns if turn["score"] is not None]
        for turn in scored:
            if turn["ci95"]:
                axes.plot([turn["turn"]] * 2, turn["ci95"], color=INK, alpha=0.35, linewidth=5)
        x, y = [turn["turn"] for turn in scored], [turn["score"] for turn in scored]
        axes.plot(x, y, "o-", color=INK, clip_on=False)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set(xlim=(0.6, max(len(turns), 1) + 0.4), xlabel="Turn", ylabel="Score")
        axes.set_ylim(0, axis_top(scored))
        axes.grid(axis="y")
    return svg.getvalue()


def by_tokens(curves: Mapping[str, Sequence[Point]], xlabel: str = TOKENS_AXIS) -> bytes:
    """Score against the tokens sent so far, with one point a turn. Named curves get a legend."""
    svg = io.BytesIO()
    names = [textwrap.shorten(name, 72, placeholder="…") for name in curves]
    with _axes(svg, height=3.0 + 0.22 * sum(map(bool, names))) as axes:
        lines = draw_curves(axes, curves)
        every = [point._asdict() for curve in curves.values() for point in curve]
        axes.set(xlabel=xlabel, ylabel="Score", xlim=(0, None), ylim=(0, axis_top(every)))
        if any(names):
            axes.figure.legend(lines, names, loc="outside lower center", frameon=False)
    return svg.getvalue()


def draw_curves(axes: Axes, curves: Mapping[str, Sequence[Point]]) -> list[Line2D]:
    """Draw each curve in its own colour, and return the lines in order, for a legend."""
    return [draw_curve(axes, points, number) for number, points in enumerate(curves.values())]


def draw_curve(axes: Axes, points: Sequence[Point], number: int = 0) -> Line2D:
    """Draw a line with its 95% band, in the style of series `number`."""
    style, x = series_style(number), [point.x for point in points]
    low, high = ([p.ci95[end] if p.ci95 else math.nan for p in points] for end in (0, 1))
    if len(set(x)) > 1:
        axes.fill_between(x, low, high, color=style["color"], alpha=0.13, linewidth=0)
    else:
        axes.vlines(x[-1:], low[-1:], high[-1:], color=style["color"], alpha=0.35, linewidth=4)
    axes.grid(True, axis="y")
    y = [math.nan if point.score is None else point.score for point in points]
    return axes.plot(x, y, linewidth=1.2, clip_on=False, **style)[0]


def series_style(number: int) -> dict[str, Any]:
    colour, marker = COLOURS[number % len(COLOURS)], _MARKERS[number % len(_MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 3.5}


def breakdown_plot(breakdown: Breakdown, rows: Sequence[Mapping[str, Any]]) -> bytes:
    svg = io.BytesIO()
    with _axes(svg, height=3.4) as axes:
        draw_breakdown(axes, breakdown, rows)
        axes.set(xlabel=breakdown.headings[0], ylabel=breakdown.headings[1])
    return svg.getvalue()


def draw_breakdown(axes: Axes, breakdown: Breakdown, rows: Sequence[Mapping[str, Any]]) -> None:
    known = [row for row in rows if row["value"] is not None and row["x"] is not None]
    for row in known:
        if row["ci95"]:
            axes.plot([row["x"]] * 2, row["ci95"], color=INK, alpha=0.35, linewidth=4)
    x, y = [row["x"] for row in known], [row["value"] for row in known]
    axes.plot(x, y, "o-", color=INK, markersize=4, clip_on=False)
    axes.set_ylim(0, 100 if breakdown.plot == "diagonal" else max([100, *y]))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    if breakdown.plot == "diagonal":
        axes.plot([0, 100], [0, 100], "--", color="#8a919c", linewidth=0.8, zorder=1)
        axes.set(xlim=(0, 100), aspect=1)
    axes.grid()


def axis_top(estimates: Sequence[Mapping[str, Any]]) -> int:
    """A round end for the axis, so that low scores can be told apart."""
    highest = max((e["ci95"][1] if e["ci95"] else e["score"] or 0 for e in estimates), default=0)
    return next((top for top in (10, 25, 50) if highest <= 0.9 * top), 100)


@contextlib.contextmanager
def _axes(into: io.BytesIO, height: float) -> Iterator[Axes]:
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(5.4, height), layout="constrained")
        yield figure.add_subplot()
        figure.savefig(into, format="svg", metadata={"Date": None, "Creator": None})
