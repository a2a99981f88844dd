"""Charts under different programs' defaults: frame, grid, ticks, padding, shades and label angles.

The same values under other conventions are a faithful copy, however different the page looks.
"""

import random
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from PIL.Image import Image

from dataset_builder.category import Style
from dataset_builder.drawing.canvas import FONTS, canvas, to_image

KINDS = ("bars", "line", "grouped_bars", "lines", "level_bars", "points", "area")
#: Blue, orange and green, as four programs shade them.
_PALETTES = (
    ("#1f77b4", "#ff7f0e", "#2ca02c"),
    ("#4e79a7", "#f28e2b", "#59a14f"),
    ("#4472c4", "#ed7d31", "#70ad47"),
    ("#4c72b0", "#dd8452", "#55a868"),
)
_NAMES = (
    ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug"),
    ("Oslo", "Lima", "Pune", "Cork", "Kobe", "Graz", "Bern", "Faro"),
    tuple("ABCDEFGH"),
)


@dataclass(frozen=True)
class Chart:
    kind: str
    title: str
    names: tuple[str, ...]
    series: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Conventions:
    font: str
    font_size: float
    #: Left, bottom, right and top, as shares of the page.
    margins: tuple[float, ...]
    palette: tuple[str, ...]
    #: The colour of the frame, and whether it has four sides or two.
    frame: str
    boxed: bool
    grid: str
    panel: str
    ticks: int
    label_angle: int
    axis_titles: bool
    bar_width: float
    line_width: float
    #: Room beside the first and last value, in steps, and above the highest, as a share of it.
    padding: float
    headroom: float


def sample_chart(kind: str, rng: random.Random) -> Chart:
    count, top = rng.randint(4, 8), rng.choice((10, 40, 100, 250))
    steps = [top * (0.15 + 0.85 * (step + rng.random()) / count) for step in range(count)]
    several = rng.randint(2, 3) if kind in ("grouped_bars", "lines") else 1
    series = tuple(tuple(rng.sample(steps, count)) for _ in range(several))
    title = rng.choice(("Monthly sales", "Rainfall", "Visitors by site", "Output in 2021", ""))
    return Chart(kind, title, rng.choice(_NAMES)[:count], series)


def swapped(chart: Chart, rng: random.Random) -> Chart:
    """With two clearly different values of the first series exchanged."""
    values = list(chart.series[0])
    pairs = [(i, j) for i, a in enumerate(values) for j, b in enumerate(values) if a > b]
    i, j = rng.choice([(i, j) for i, j in pairs if values[i] - values[j] > 0.2 * max(values)])
    values[i], values[j] = values[j], values[i]
    return replace(chart, series=(tuple(values), *chart.series[1:]))


def sample_conventions(rng: random.Random, plain: bool) -> Conventions:
    """A plain chart has a black frame, no grid and level labels, as matplotlib's has."""
    panel = "white" if plain else rng.choice(("white", "white", "white", "#eaeaf2"))
    return Conventions(
        font=rng.choice(FONTS[:3]),
        font_size=rng.uniform(10, 13) if plain else rng.uniform(7.5, 11),
        margins=tuple(
            rng.uniform(least, least + 0.06) + 0.04 * plain for least in (0.09, 0.1, 0.01, 0.055)
        ),
        palette=_PALETTES[0] if plain else rng.choice(_PALETTES),
        frame="black" if plain else rng.choice(("#888888", "#dddddd", "#444444")),
        boxed=rng.random() < (0.8 if plain else 0.3),
        grid="" if plain else rng.choice(("y", "both")),
        panel=panel,
        ticks=rng.randint(4, 7) if plain else rng.randint(5, 14),
        label_angle=0 if plain else rng.choice((0, 45, 90, 90)),
        axis_titles=rng.random() < 0.5,
        bar_width=0.8 if plain else rng.uniform(0.7, 0.92),
        line_width=rng.uniform(1.2, 2.2),
        padding=rng.uniform(0.55, 0.8) if plain else rng.uniform(0.45, 0.55),
        headroom=rng.uniform(0.05, 0.1) if plain else rng.uniform(0.01, 0.15),
    )


def draw(chart: Chart, look: Conventions) -> Image:
    with canvas(Style(), look.font, look.font_size) as figure:
        left, bottom, right, top = look.margins
        axes = figure.add_axes((left, bottom, 1 - left - right, 1 - bottom - top))
        _plot(axes, chart, look)
        level = chart.kind == "level_bars"
        names, values = (axes.yaxis, axes.xaxis) if level else (axes.xaxis, axes.yaxis)
        names.set_ticks(
            range(len(chart.names)), chart.names, rotation=look.label_angle * (1 - level)
        )
        values.set_major_locator(MaxNLocator(look.ticks, steps=[1, 2, 5, 10]))
        # Some programs start a line chart's axis at 0, and others just under the lowest value.
        fitted = not look.grid and chart.kind in ("line", "lines", "points")
        lowest, highest = np.min(chart.series), np.max(chart.series)
        ends = (lowest - 0.05 * highest) * fitted, highest * (1 + look.headroom)
        padding = look.padding - 0.35 * fitted
        limits = (-padding, len(chart.names) - 1 + padding), ends
        axes.set(xlim=limits[level], ylim=limits[not level], facecolor=look.panel, axisbelow=True)
        axes.set_title(chart.title, weight="bold" if look.grid else "normal")
        if look.axis_titles:
            names.set_label_text("group")
            values.set_label_text("value")
        if look.grid:
            colour = "#dddddd" if look.panel == "white" else "white"
            for axis in (values, names) if look.grid == "both" else (values,):
                axis.grid(color=colour)
        axes.spines[:].set_color(look.frame)
        axes.spines[["top", "right"]].set_visible(look.boxed)
        axes.tick_params(color=look.frame)
        return to_image(figure)


def _plot(axes: Axes, chart: Chart, look: Conventions) -> None:
    places, width = np.arange(len(chart.names)), look.bar_width / len(chart.series)
    for number, (values, colour) in enumerate(zip(chart.series, look.palette, strict=False)):
        if chart.kind.endswith("bars"):
            bars = axes.barh if chart.kind == "level_bars" else axes.bar
            bars(places + (number + 0.5) * width - look.bar_width / 2, values, width, color=colour)
        elif chart.kind == "area":
            axes.fill_between(places, values, color=colour)
        elif chart.kind == "points":
            axes.plot(places, values, "o", color=colour, markersize=4 * look.line_width)
        else:
            axes.plot(places, values, color=colour, linewidth=look.line_width)
