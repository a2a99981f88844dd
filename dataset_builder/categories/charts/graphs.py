"""Drawing a function graph from its specification, and finding clear places for its labels."""

import itertools
import math
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox, offset_copy

from dataset_builder.categories.charts import look
from dataset_builder.categories.charts.curves import (
    Array,
    coordinate,
    limits,
    mathtext,
    trace,
    values,
)
from dataset_builder.category import Spec, Style
from dataset_builder.drawing.colours import COLOURS

#: Where a point's label may stand, the most usual first.
SIDES = {
    "above right": (1, 1),
    "above left": (-1, 1),
    "below right": (1, -1),
    "below left": (-1, -1),
    "above": (0, 1),
    "below": (0, -1),
    "right": (1, 0),
    "left": (-1, 0),
}
_GAPS = (12, 22)


def plot_graph(figure: Figure, spec: Spec, style: Style) -> None:
    axes = _axes(figure, spec)
    theme = look.theme_of(spec)
    if area := spec["area"]:
        xs = np.linspace(area["between"][0], area["between"][1], 200)
        floor = values(area["floor"], xs)
        fill = COLOURS[area["colour"]]
        axes.fill_between(xs, floor, values(area["ceiling"], xs), color=fill, alpha=0.7, lw=0)
    for guide in spec["guides"]:
        rule = axes.axvline if guide["axis"] == "x" else axes.axhline
        rule(guide["at"], color=COLOURS["grey"], linestyle="--", linewidth=1.6 * style.line_scale)
    for shape in spec["curves"]:
        axes.plot(
            *trace(shape, spec["x"], spec["y"]),
            color=COLOURS[shape["colour"]],
            linestyle="--" if shape["dashed"] else "-",
            linewidth=spec["line_width"] * style.line_scale,
            label=mathtext(shape["label"]) if shape["label"] else None,
            zorder=3,
        )
    for point in spec["points"]:
        colour = COLOURS[point["colour"]]
        face = theme.panel if point["open"] else colour
        axes.plot(*point["at"], "o", ms=8, color=colour, mfc=face, mew=1.6, zorder=4)
        if point["label"] and point["side"]:
            _point_label(axes, point)
    handles, names = axes.get_legend_handles_labels()
    if names:
        look.add_legend(figure, handles, names, "bottom", columns=2)


def ticks(axis: Spec) -> list[float]:
    first, last = math.ceil(axis["min"] / axis["step"]), math.floor(axis["max"] / axis["step"])
    return [at * axis["step"] for at in range(first, last + 1)]


def place_labels(spec: Spec) -> bool:
    """Choose each label's side, and leave out numbers that a line would strike through.

    Returns whether everything found a place.
    """
    with look.plotted(plot_graph, spec, Style()) as figure:
        axes = figure.axes[0]
        numbers = axes.get_xticklabels() + axes.get_yticklabels()
        taken = [text.get_window_extent() for text in numbers if text.get_text()]
        ink = _ink(axes, spec)
        for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
            spec[name]["unlabelled"] = [
                at
                for at, label in enumerate(axis.get_ticklabels())
                if label.get_text() and label.get_window_extent().padded(2).count_contains(ink)
            ]
        if len(spec["x"]["unlabelled"]) + len(spec["y"]["unlabelled"]) > 2:
            return False
        ink = np.vstack([ink, _rule(axes, spec, "x", 0), _rule(axes, spec, "y", 0)])
        for point in (point for point in spec["points"] if point["label"]):
            for point["gap"], point["side"] in itertools.product(_GAPS, SIDES):
                box = _point_label(axes, point).get_window_extent().padded(3)
                if _within(box, axes.bbox) and not (
                    box.count_contains(ink) or box.count_overlaps(taken)
                ):
                    taken.append(box)
                    break
            else:
                return False
    return True


def _within(inner: Bbox, outer: Bbox) -> bool:
    return bool(outer.count_contains(inner.corners()) == 4)


def _ink(axes: Axes, spec: Spec) -> Array:
    """Pixels that curves, guides and dots cover."""
    lines = [np.column_stack(trace(shape, spec["x"], spec["y"])) for shape in spec["curves"]]
    pixels = [axes.transData.transform(line) for line in lines]
    pixels += [_rule(axes, spec, guide["axis"], guide["at"]) for guide in spec["guides"]]
    rim = 4.5 * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    pixels += [axes.transData.transform(point["at"]) + rim for point in spec["points"]]
    every = np.vstack(pixels)
    inside: Array = every[((every >= axes.bbox.min) & (every <= axes.bbox.max)).all(axis=1)]
    return inside


def _rule(axes: Axes, spec: Spec, name: str, at: float) -> Array:
    other = spec["y" if name == "x" else "x"]
    line = np.column_stack([np.full(200, at), np.linspace(*limits(other), 200)])
    return axes.transData.transform(line if name == "x" else line[:, ::-1])


def _point_label(axes: Axes, point: Spec) -> Text:
    across, up = SIDES[point["side"]]
    reach = point["gap"] * (0.7 if across and up else 1)
    shifted = offset_copy(axes.transData, x=reach * across, y=reach * up, units="dots")
    ha, va = ("center", "left", "right")[across], ("center", "bottom", "top")[up]
    x, y = point["at"]
    return axes.text(x, y, point["label"], transform=shifted, ha=ha, va=va, zorder=5)


def _axes(figure: Figure, spec: Spec) -> Axes:
    crossed, theme = spec["axes"] == "crossed", look.theme_of(spec)
    # The legend's room is kept even when an edit takes a curve away.
    bottom = (30 if crossed else 62) + spec["legend_room"]
    top = (434 if crossed else 452) if spec["title"] else 476
    axes = look.add_axes(figure, spec, (34 if crossed else 72, bottom, 478, top))
    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        scale = spec[name]
        labels = [
            "" if at in scale["unlabelled"] or (crossed and not tick) else coordinate(tick, scale)
            for at, tick in enumerate(ticks(scale))
        ]
        axis.set_ticks(ticks(scale), labels, size="small" if crossed else "medium")
        if spec["grid"]:
            axis.grid(color=theme.grid)
    axes.set(xlim=limits(spec["x"]), ylim=limits(spec["y"]))
    if crossed:
        _cross(axes, spec)
    else:
        axes.set(xlabel="$x$", ylabel="$y$")
        for rule in (axes.axhline, axes.axvline):
            rule(0, color=theme.ink, linewidth=rcParams["axes.linewidth"], zorder=1.5)
    return axes


def _cross(axes: Axes, spec: Spec) -> None:
    """Axes through the origin, with arrowheads and names at their tips."""
    ink = look.theme_of(spec).ink
    for name, spine in axes.spines.items():
        spine.set(visible=name in ("left", "bottom"), linewidth=rcParams["axes.linewidth"] * 1.4)
        spine.set_position("zero")
    axes.tick_params(direction="inout", length=6, pad=3)
    x, y = limits(spec["x"])[1], limits(spec["y"])[1]
    tips: tuple[Any, ...] = (((x, 0), ">", "$x$", (11, 0)), ((0, y), "^", "$y$", (0, 12)))
    for tip, head, name, offset in tips:
        axes.plot(*tip, head, color=ink, markersize=6, clip_on=False)
        shifted = offset_copy(axes.transData, x=1.4 * offset[0], y=1.4 * offset[1], units="dots")
        axes.text(tip[0], tip[1], name, transform=shifted, ha="center", va="center")
