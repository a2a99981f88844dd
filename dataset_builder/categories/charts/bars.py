"""Drawing a bar chart from its specification."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from dataset_builder.categories.charts.look import add_axes, add_legend, number, theme_of
from dataset_builder.category import Spec, Style
from dataset_builder.drawing.colours import COLOURS, ink_on


def plot_bars(figure: Figure, spec: Spec, style: Style) -> None:
    axes = add_axes(figure, spec, _box(spec))
    ends = np.zeros(len(spec["labels"]))
    for place, series in enumerate(spec["series"]):
        _series(axes, spec, place, series, ends, style)
    _axes(axes, spec)
    if line := spec["line"]:
        colour, width = COLOURS[line["colour"]], 2.2 * style.line_scale
        if len(line["values"]) == 1:
            rule = axes.axvline if spec["horizontal"] else axes.axhline
            rule(line["values"][0], color=colour, linewidth=width, linestyle="--")
        else:
            axes.plot(line["values"], "o-", color=colour, linewidth=width)
    if spec["legend"]:
        keys = [Patch(**_paint(spec, s["colours"][0])) for s in spec["series"]]
        names = [series["name"] for series in spec["series"]]
        extra = [axes.lines[-1]] if line else []
        add_legend(figure, [*keys, *extra], names + [line["name"] for _ in extra], spec["legend"])


def _series(axes: Axes, spec: Spec, place: int, series: Spec, ends: Any, style: Style) -> None:
    count, arrangement = len(spec["series"]), spec["arrangement"]
    width = spec["width"] / (count if arrangement == "grouped" else 1)
    shift = (place - (count - 1) / 2) * width if arrangement == "grouped" else 0
    sign = -1 if arrangement == "mirrored" and place == 0 else 1
    bar: Any = axes.barh if spec["horizontal"] else axes.bar
    for at, value in enumerate(series["values"]):
        if value is None:
            continue
        colour = series["colours"][at]
        drawn = bar(at + shift, sign * value, width, ends[at], **_paint(spec, colour))
        if spec["errors"]:
            options: dict[str, Any] = {"capsize": 5, "capthick": 1.3 * style.line_scale}
            axes.errorbar(at + shift, value, spec["errors"][at], c=theme_of(spec).ink, **options)
        if arrangement == "stacked":
            ends[at] += value
        if spec["show_values"] and arrangement == "stacked":
            ink = COLOURS[ink_on(colour)]
            axes.bar_label(drawn, [number(value)], label_type="center", color=ink, size="small")
        elif spec["show_values"]:
            axes.bar_label(drawn, [number(value)], padding=3, size="small" if count > 1 else None)


def _paint(spec: Spec, colour: str) -> dict[str, Any]:
    edge = COLOURS[spec["outline"]] if spec["outline"] else "none"
    return {"facecolor": COLOURS[colour], "edgecolor": edge}


def _axes(axes: Axes, spec: Spec) -> None:
    theme, scale, count = theme_of(spec), spec["axis"], len(spec["labels"])
    names, values = (axes.yaxis, axes.xaxis) if spec["horizontal"] else (axes.xaxis, axes.yaxis)
    mirrored = spec["arrangement"] == "mirrored"
    ticks = np.arange(scale["min"], scale["max"] + scale["step"] / 2, scale["step"])
    values.set_ticks(ticks, [number(abs(tick) if mirrored else tick) for tick in ticks])
    values.set_label_text(scale["label"])
    if spec["grid"]:
        values.grid(color=theme.grid)
    if spec["kind"] == "histogram":
        edges = [label.split("–")[0] for label in spec["labels"]]
        names.set_ticks(np.arange(count + 1) - 0.5, [*edges, spec["labels"][-1].split("–")[1]])
        names.set_label_text(spec["series"][0]["name"])
    else:
        names.set_ticks(range(count), spec["labels"])
    span, limits = (-0.7, count - 0.3), (scale["min"], scale["max"])
    if spec["horizontal"]:
        axes.set(xlim=limits, ylim=span if mirrored else span[::-1])
    else:
        axes.set(xlim=span, ylim=limits)
    if scale["min"] < 0:
        (axes.axvline if spec["horizontal"] else axes.axhline)(0, color=theme.ink, linewidth=1)


def _box(spec: Spec) -> tuple[float, float, float, float]:
    """The plot's sides in pixels. They depend on nothing that an edit changes."""
    legend = spec["legend"]
    left = 36 + 10 * max(map(len, spec["labels"])) if spec["horizontal"] else 82
    bottom = 68 if spec["horizontal"] or spec["kind"] == "histogram" else 48
    return (
        left,
        bottom + 34 * (legend == "bottom"),
        378 if legend == "right" else 484,
        422 if legend == "top" else 450,
    )
