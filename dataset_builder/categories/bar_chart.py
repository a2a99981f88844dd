"""Bar charts: plain, horizontal, grouped, stacked, diverging, mirrored, and histograms."""

import itertools
import math
import random

from PIL.Image import Image

from dataset_builder.categories.charts import look, topics
from dataset_builder.categories.charts.bars import plot_bars as plot
from dataset_builder.categories.charts.look import changed, listed, number, swapped
from dataset_builder.category import Difficulty, Edit, EditKind, Spec, Style
from dataset_builder.drawing.colours import distance

#: Each kind with its number of series and its least and most labels.
KINDS: dict[Difficulty, tuple[tuple[str, int, int, int], ...]] = {
    "easy": (
        ("vertical", 1, 3, 5),
        ("horizontal", 1, 3, 5),
        ("grouped", 2, 3, 3),
        ("stacked", 2, 3, 4),
        ("histogram", 1, 5, 6),
        ("error_bars", 1, 3, 4),
        ("diverging", 1, 4, 5),
    ),
    "hard": (
        ("grouped", 3, 4, 5),
        ("stacked", 4, 4, 6),
        ("percent", 4, 4, 5),
        ("with_line", 1, 6, 8),
        ("mirrored", 2, 6, 8),
        ("grouped_horizontal", 3, 4, 4),
        ("diverging", 1, 7, 9),
        ("stacked_horizontal", 3, 5, 6),
        ("histogram", 1, 8, 10),
    ),
}
_TOPICS = {
    "histogram": topics.DISTRIBUTIONS,
    "diverging": topics.CHANGES,
    "percent": topics.SURVEYS,
    "mirrored": topics.POPULATIONS,
}


def sample(rng: random.Random, difficulty: Difficulty, index: int) -> Spec:
    kind, series, least, most = KINDS[difficulty][index % len(KINDS[difficulty])]
    return look.first_readable(plot, lambda: _propose(rng, kind, series, rng.randint(least, most)))


def draw(spec: Spec, style: Style = Style()) -> Image:  # noqa: B008
    return look.render(plot, spec, style)


def _propose(rng: random.Random, kind: str, most_series: int, count: int) -> Spec | None:
    topic = rng.choice(_TOPICS.get(kind, topics.AMOUNTS))
    labels = _labels(rng, kind, topic, count)
    if len(labels) < count or (kind == "with_line" and not topic.ordered):
        return None
    names = topic.series[:most_series] if most_series > 1 else ("Actual",)
    arrangement = "stacked" if kind == "percent" else kind.partition("_")[0]
    arrangement = arrangement if len(names) > 1 else "single"
    steps = {"percent": 5, "mirrored": 3, "diverging": 3}.get(kind) or rng.randint(5, 7)
    # Values are whole half-steps, so that they can be read off the axis.
    rows = _half_steps(rng, kind, arrangement, len(names), count, 2 * steps)
    half, style = topic.step / 2, look.sample_look(rng)
    colours = _colours(rng, style, kind, rows)
    line = None
    if kind == "with_line":
        heights = [rng.randint(3, 2 * steps - 1) for _ in range(rng.choice((1, count, count)))]
        ink = look.visible_colours(style, ("red", "navy", "orange", "black", "white"))
        line = {
            "name": "Target" if len(heights) == 1 else "Forecast",
            "values": [height * half for height in heights],
            "colour": max(ink, key=lambda name: distance(name, colours[0][0])),
        }
    has_legend = len(names) > 1 or line
    plain = kind not in ("error_bars", "with_line", "mirrored")
    crowded = arrangement == "grouped" and len(names) > 2
    show_values = plain and not crowded and rng.random() < 0.5
    return {
        "kind": kind,
        "title": topic.title,
        "look": style,
        "horizontal": kind.endswith("horizontal")
        or kind in ("percent", "mirrored")
        or (kind == "diverging" and not topic.ordered),
        "arrangement": arrangement,
        "labels": labels,
        "series": [
            {
                "name": topic.labels[0] if kind == "histogram" else name,
                "values": [value * half for value in row],
                "colours": fills,
            }
            for name, row, fills in zip(names, rows, colours, strict=True)
        ],
        "errors": [rng.randint(1, 2) * half for _ in labels] if kind == "error_bars" else None,
        "line": line,
        "axis": {
            "label": topic.unit,
            "min": -steps * topic.step if kind in ("diverging", "mirrored") else 0,
            "max": steps * topic.step,
            "step": topic.step,
        },
        "width": 1 if kind == "histogram" else rng.choice((0.55, 0.7, 0.8, 0.85)),
        "outline": _outline(style, colours) if kind == "histogram" or rng.random() < 0.3 else None,
        "grid": not show_values or rng.random() < 0.4,
        "show_values": show_values,
        "legend": rng.choice(("top", "bottom", "right")) if has_legend else None,
    }


def _labels(rng: random.Random, kind: str, topic: topics.Topic, count: int) -> list[str]:
    if kind == "histogram":
        start, width = map(int, topic.series)
        return [f"{start + at * width}–{start + (at + 1) * width}" for at in range(count)]
    if not topic.ordered:
        return rng.sample(topic.labels, min(count, len(topic.labels)))
    spare = len(topic.labels) - count
    start = rng.randint(0, spare) if spare > 2 and kind != "mirrored" else 0
    return list(topic.labels[start : start + count])


def _half_steps(
    rng: random.Random, kind: str, arrangement: str, series: int, count: int, top: int
) -> list[list[int]]:
    if arrangement == "stacked":
        least, most = (top, top) if kind == "percent" else (series + 1, top - 1)
        totals = [rng.randint(least, most) for _ in range(count)]
        totals[rng.randrange(count)] = most
        cuts = [[0, *sorted(rng.sample(range(1, n), series - 1)), n] for n in totals]
        return [[cut[at + 1] - cut[at] for cut in cuts] for at in range(series)]
    if kind == "histogram":
        peak, spread = rng.uniform(0.5, count - 1.5), count / rng.uniform(2.5, 4)
        bell = [(top - 2) * math.exp(-(((at - peak) / spread) ** 2)) for at in range(count)]
        return [[max(1, round(height) + rng.randint(-1, 1)) for height in bell]]
    if kind == "diverging":
        signs = rng.sample([1, -1] * count, count - 2) + [1, -1]  # noqa: RUF005
        return [[sign * rng.randint(1, top - 1) for sign in rng.sample(signs, count)]]
    if kind == "error_bars":
        return [rng.sample(range(3, top - 2), count)]
    rows = [[rng.randint(1, top - 1) for _ in range(count)] for _ in range(series)]
    tall, short = rng.sample(range(count), 2)
    rows[0][tall], rows[-1][short] = top - 1, rng.randint(1, top // 3)
    return rows


def _colours(rng: random.Random, style: Spec, kind: str, rows: list[list[int]]) -> list[list[str]]:
    count = len(rows[0])
    if kind == "diverging":
        pairs = (("green", "red"), ("blue", "orange"), ("teal", "coral"), ("gold", "purple"))
        up, down = rng.choice(pairs)
        return [[up if value > 0 else down for value in rows[0]]]
    if kind in ("vertical", "horizontal", "error_bars") and rng.random() < 0.5:
        return [look.sample_palette(rng, style, count)]
    return [[colour] * count for colour in look.sample_palette(rng, style, len(rows))]


def _outline(style: Spec, colours: list[list[str]]) -> str:
    all_dark = all(distance(fill, "black") < 50 for fills in colours for fill in fills)
    return "white" if all_dark or style["theme"] == "dark" else "black"


def describe(spec: Spec) -> str:
    axis, labels, across = spec["axis"], spec["labels"], spec["horizontal"]
    lie = "horizontal" if across else "vertical"
    mirrored = spec["arrangement"] == "mirrored"
    what = {
        "single": f"A {lie} bar chart",
        "grouped": f"A grouped {lie} bar chart",
        "stacked": f"A stacked {lie} bar chart",
        "mirrored": "A back-to-back horizontal bar chart",
    }[spec["arrangement"]]
    order = "bottom to top" if mirrored else "top to bottom" if across else "left to right"
    parts = [f'{"A histogram" if spec["kind"] == "histogram" else what} titled "{spec["title"]}".']
    if spec["arrangement"] == "single":
        parts.append(_describe_single(spec, order))
    else:
        parts += [f"From {order} the categories are {listed(labels)}.", *_describe_series(spec)]
    if line := spec["line"]:
        how = "with round markers runs through" if line["values"][1:] else "is dashed and level at"
        heights = listed(map(number, line["values"]))
        parts.append(f'A line in {line["colour"]}, named "{line["name"]}", {how} {heights}.')
    if spec["errors"]:
        parts.append(f"Capped error bars reach {listed(f'±{number(e)}' for e in spec['errors'])}.")
    span = f"from {'0 at the centre' if mirrored else number(axis['min'])} to {number(axis['max'])}"
    parts.append(
        f'The {lie} axis, "{axis["label"]}", runs {span}{" on each side" * mirrored} in steps of '
        f"{number(axis['step'])}{', with grid lines' * spec['grid']}."
    )
    if spec["kind"] == "histogram":
        parts.append(f'The horizontal axis is labelled "{spec["series"][0]["name"]}".')
    if spec["legend"]:
        key = f', which calls the bars "{spec["series"][0]["name"]}",' if spec["line"] else ""
        parts.append(f"The legend{key} is at the {spec['legend']}.")
    if spec["show_values"]:
        stacked = spec["arrangement"] == "stacked"
        parts.append(f"Each value is printed {'in its segment' if stacked else 'by its bar'}.")
    if spec["outline"]:
        parts.append(f"The bars are outlined in {spec['outline']}.")
    return " ".join(filter(None, [*parts, look.describe_frame(spec), look.describe_look(spec)]))


def _value(value: float | None) -> str:
    return "no bar" if value is None else number(value)


def _describe_single(spec: Spec, order: str) -> str:
    (series,) = spec["series"]
    one_colour = len(set(series["colours"])) == 1
    bars = [
        f"{label} at {_value(value)}" + ("" if one_colour else f" ({colour})")
        for label, value, colour in zip(
            spec["labels"], series["values"], series["colours"], strict=True
        )
    ]
    touching = "touching " * (spec["width"] == 1)
    fill = f"{series['colours'][0]} " * one_colour
    return f"It has {len(bars)} {touching}{fill}bars, from {order}: {listed(bars)}."


def _describe_series(spec: Spec) -> list[str]:
    lead = {
        "grouped": "Each has one bar a series, side by side in this order.",
        "stacked": "Each bar stacks these segments, starting from zero.",
        "mirrored": "The first series points left and the second right.",
    }[spec["arrangement"]]
    return [lead] + [
        f"{series['name']} ({listed(dict.fromkeys(series['colours']))}): "
        f"{', '.join(map(_value, series['values']))}."
        for series in spec["series"]
    ]


def edits(spec: Spec, rng: random.Random) -> list[Edit]:
    place = rng.randrange(len(spec["series"]))
    series, axis, labels = spec["series"][place], spec["axis"], spec["labels"]
    values, span = series["values"], axis["max"] - axis["min"]
    present = [at for at, value in enumerate(values) if value is not None]
    found = []

    def offer(kind: EditKind, what: str, new: list[float | None]) -> None:
        edited = changed(spec, "series", place, "values", to=new)
        moved = max(abs((a or 0) - (b or 0)) for a, b in zip(values, new, strict=True))
        if moved >= span / 6 and _fits(edited):
            found.append(Edit(kind, what, edited))

    if pairs := list(itertools.combinations(present, 2)):
        a, b = max(pairs, key=lambda pair: abs(values[pair[0]] - values[pair[1]]))
        offer("value", f"values of {labels[a]} and {labels[b]} swapped", swapped(values, a, b))
        offer("position", "values in reverse order", values[::-1])
    half = axis["step"] / 2
    for at in rng.sample(present, min(2, len(present))):
        jump = half * math.ceil(span / half * rng.uniform(0.2, 0.4))
        for new in (values[at] + jump, values[at] - jump):
            if new > 0 or (new < 0 and spec["kind"] == "diverging"):
                offer("value", f"{labels[at]} set to {number(new)}", _with(values, at, new))
    large = [at for at in present if abs(values[at]) >= span / 6]
    if large and len(present) > 2:
        at = rng.choice(large)
        offer("count", f"bar for {labels[at]} missing", _with(values, at, None))
    if large:
        old = series["colours"][rng.choice(large)]
        new_colour = look.wrong_colour(rng, spec, old, (s["colours"][0] for s in spec["series"]))
        fills = [new_colour if colour == old else colour for colour in series["colours"]]
        recoloured = changed(spec, "series", place, "colours", to=fills)
        found.append(Edit("colour", f"{old} bars made {new_colour}", recoloured))
    if len(spec["series"]) > 1:
        reordered = changed(spec, "series", to=spec["series"][::-1])
        found.append(Edit("position", "series in reverse order", reordered))
        found += _segments_swapped(spec, rng)
    if spec["line"]:
        found.append(Edit("line", "line missing", changed(spec, "line", to=None)))
    title = rng.choice([topic.title for topic in topics.AMOUNTS if topic.title != spec["title"]])
    found.append(Edit("label", "another title", changed(spec, "title", to=title)))
    if spec["kind"] != "histogram":
        backwards = changed(spec, "labels", to=labels[::-1])
        found.append(Edit("label", "category names in reverse order", backwards))
    return found


def _segments_swapped(spec: Spec, rng: random.Random) -> list[Edit]:
    """Two neighbouring series exchange their values in one category."""
    series, least = spec["series"], (spec["axis"]["max"] - spec["axis"]["min"]) / 6
    options = [
        (place, at, a, b)
        for place, (first, second) in enumerate(itertools.pairwise(series))
        for at, (a, b) in enumerate(zip(first["values"], second["values"], strict=True))
        if a is not None and b is not None and abs(a - b) >= least
    ]
    if not options:
        return []
    place, at, a, b = rng.choice(options)
    edited = changed(spec, "series", place, "values", at, to=b)
    edited["series"][place + 1]["values"][at] = a
    return [Edit("value", f"two values of {spec['labels'][at]} swapped", edited)]


def _with(values: list[float | None], at: int, new: float | None) -> list[float | None]:
    return [*values[:at], new, *values[at + 1 :]]


def _fits(spec: Spec) -> bool:
    """Whether every bar, with its printed value or error bar, stays within the axis."""
    axis, stacked = spec["axis"], spec["arrangement"] == "stacked"
    room = 0 if stacked else max(spec["errors"] or [axis["step"] / 2])
    columns = zip(*([value or 0 for value in s["values"]] for s in spec["series"]), strict=True)
    reach = [sum(column) if stacked else max(map(abs, column)) for column in columns]
    return bool(max(reach) + room <= axis["max"])
