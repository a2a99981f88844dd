"""Draws a chart that has been read."""

from dataclasses import replace

from irg_bench.games.reconstruction.baselines.sketch.axes import Plot, numbered
from irg_bench.games.reconstruction.baselines.sketch.charts import Chart, Item, Series
from irg_bench.games.reconstruction.baselines.sketch.colours import Colour, ink_on, nth_colour
from irg_bench.games.reconstruction.baselines.sketch.pen import Pen, Point, arc, box


def paint_chart(pen: Pen, chart: Chart, background: Colour) -> None:
    count = max([len(chart.items), *(len(series.values) for series in chart.series)]) or chart.count
    items = [*chart.items, *(Item() for _ in range(count - len(chart.items)))]
    if chart.form == "pie":
        _paint_pie(pen, chart, items, background)
    else:
        _paint_bars(pen, chart, items)


def _values(items: list[Item]) -> list[float]:
    """A value that was not given is taken to be the mean of the others."""
    known = [item.value for item in items if item.value is not None] or [1]
    return [sum(known) / len(known) if item.value is None else item.value for item in items]


def _paint_pie(pen: Pen, chart: Chart, items: list[Item], background: Colour) -> None:
    colours = [item.colour or nth_colour(index) for index, item in enumerate(items)]
    key = [(item.label, colour) for item, colour in zip(items, colours, strict=True)]
    _, top, right, bottom = chart.axes.paint_titles(pen, key)
    centre = (right + 0.05) / 2, (top + bottom) / 2 + (0.2 if chart.sweep < 360 else 0.02)
    radius = 0.34 if chart.axes.legend else 0.31
    values = [max(0, value) for value in _values(items)]
    start: float = chart.start
    for item, value, colour in zip(items, values, colours, strict=True):
        end = start + chart.sweep * value / (sum(values) or 1)
        inner = radius * 0.55 * chart.hole
        outline = arc(centre, radius, radius, start, end) + arc(centre, inner, inner, end, start)
        pen.shape(outline, colour, background)
        inside, outside = (
            arc(centre, r, r, start, end)[30] for r in (radius * 0.76, radius * 1.27)
        )
        if item.value:
            pen.text(inside, f"{100 * value / (sum(values) or 1):.0f}%", colour=ink_on(colour))
        if not chart.axes.legend:
            pen.text(outside, item.label, room=0.19)
        start = end


def _paint_bars(pen: Pen, chart: Chart, items: list[Item]) -> None:
    series = [replace(s, colour=s.colour or nth_colour(n)) for n, s in enumerate(chart.series)]
    if not series or any(item.value is not None for item in items):
        series.insert(0, Series("", _values(items), chart.colour, chart.form == "line"))
    bars = [one for one in series if not one.line]
    tops = [value for one in series for value in one.values]
    if chart.stacked:
        tops += [sum(sum(one.values[n : n + 1]) for one in bars) for n in range(len(items))]
    axis = chart.axes.x if chart.horizontal else chart.axes.y
    span = axis.span or (min(0, *tops) * 1.1, max(1e-3, *tops) * 1.1)
    bounds = chart.axes.paint_titles(pen, [(s.name, s.colour or nth_colour(0)) for s in series])
    way = -1 if chart.horizontal else 1
    names = {float(n * way): item.label for n, item in enumerate(items)}
    along = min(names) - 0.6, max(names) + 0.6
    if chart.horizontal:
        plot = Plot((0.17, *bounds[1:]), span, along)
        plot.paint(pen, chart.axes, numbered(axis, span), names)
    else:
        plot = Plot(bounds, along, span)
        plot.paint(pen, chart.axes, names, numbered(axis, span))

    def at(position: float, value: float) -> Point:
        return plot.at(value, -position) if chart.horizontal else plot.at(position, value)

    width, floors = 0.72 / (1 if chart.stacked else max(1, len(bars))), [0.0] * len(items)
    for number, one in enumerate(bars):
        for index, value in enumerate(one.values):
            start = index - 0.36 + (0 if chart.stacked else number * width)
            colour = (
                (items[index].colour if len(bars) == 1 else None) or one.colour or nth_colour(0)
            )
            pen.shape(
                box(*at(start, floors[index]), *at(start + width, floors[index] + value)), colour
            )
            if chart.show_values:
                height = (
                    floors[index] + value / 2 if chart.stacked else value + (span[1] - span[0]) / 30
                )
                pen.text(at(start + width / 2, height), f"{value:g}", 0.024)
            floors[index] += value * chart.stacked
    for one in series:
        if one.line:
            points = [at(index, value) for index, value in enumerate(one.values)]
            pen.line(points, one.colour or nth_colour(0), 0.006)
            for point in points:
                pen.dot(point, one.colour or nth_colour(0))
