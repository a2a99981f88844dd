import copy
import json
import math
import random
import re

import matplotlib
import numpy as np
import pytest

from dataset_builder.categories import bar_chart, function_graph, pie_chart
from dataset_builder.categories.charts import curves, look
from dataset_builder.category import Style
from dataset_builder.drawing.canvas import canvas, text_problems
from dataset_builder.drawing.colours import rgb

pytestmark = pytest.mark.slow

CHARTS = (bar_chart, pie_chart, function_graph)


@pytest.fixture(scope="module")
def specs():
    """One specification of every kind, as it reads back from JSON."""
    return {
        chart: [
            json.loads(json.dumps(chart.sample(random.Random(index), difficulty, index)))
            for difficulty, kinds in chart.KINDS.items()
            for index in range(len(kinds))
        ]
        for chart in CHARTS
    }


def where(image, colour):
    return (np.asarray(image) == rgb(colour)).all(axis=2)


def test_clipped_and_overlapping_text_is_found_and_hidden_ticks_are_not():
    with canvas(Style()) as figure:
        axes = figure.add_subplot(xlim=(0, 1.1), xticks=[0, 1, 9])
        axes.set_xlim(0, 1.1)
        assert text_problems(figure) == []
        axes.text(0.5, 0.5, "first")
        axes.annotate("second", (0.2, 0.2), (0.52, 0.5), arrowprops={})
        figure.text(0.97, 0.5, "edge")
        assert text_problems(figure) == ["'edge' is clipped", "'first' overlaps 'second'"]


def test_the_users_matplotlib_settings_neither_change_a_chart_nor_are_changed(specs):
    spec, own = specs[bar_chart][0], {"font.size": 30.0, "axes.grid": True, "figure.dpi": 50.0}
    plain = bar_chart.draw(spec)
    with matplotlib.rc_context(own):
        assert bar_chart.draw(spec).tobytes() == plain.tobytes()
        assert {name: matplotlib.rcParams[name] for name in own} == own


@pytest.mark.parametrize("chart", CHARTS)
def test_no_kind_has_clipped_or_overlapping_text(specs, chart):
    for spec in specs[chart]:
        with look.plotted(chart.plot, spec, Style()) as figure:
            assert text_problems(figure) == []


@pytest.mark.parametrize("chart", CHARTS)
def test_edits_change_the_content_and_keep_the_axes_and_look(specs, chart):
    rng = random.Random(0)
    for spec in specs[chart]:
        before = copy.deepcopy(spec)
        edits = chart.edits(spec, rng)
        assert spec == before
        assert len({edit.kind for edit in edits}) >= 3
        for edit in edits:
            assert edit.spec != spec
            assert all(edit.spec.get(key) == spec.get(key) for key in ("look", "axis", "x", "y"))
        for _ in range(4):
            spec = rng.choice(chart.edits(spec, rng)).spec
        assert chart.describe(spec)
        assert chart.draw(spec).size == (512, 512)


def test_bars_are_as_tall_as_their_values_and_the_description_says_so(specs):
    colours = ["red", "blue", "green"]
    spec = specs[bar_chart][0] | {
        "title": "Eggs laid",
        "labels": ["Ada", "Bo", "Cy"],
        "series": [{"name": "Actual", "values": [10, 40, 20], "colours": colours}],
        "axis": {"label": "Eggs", "min": 0, "max": 50, "step": 10},
        "outline": None,
    }
    image = bar_chart.draw(spec)
    red, blue, green = (where(image, colour).any(axis=1).sum() for colour in colours)
    assert (blue / red, green / red) == pytest.approx((4, 2), rel=0.04)
    assert bar_chart.describe(spec).startswith(
        'A vertical bar chart titled "Eggs laid". It has 3 bars, from left to right: '
        "Ada at 10 (red), Bo at 40 (blue) and Cy at 20 (green)."
    )


def test_slices_run_clockwise_and_cover_their_shares(specs):
    colours = ["red", "blue", "green"]
    spec = specs[pie_chart][0] | {"labels": ["A", "B", "C"], "colours": colours, "start": 90}
    spec = look.changed(spec, "pies", 0, "shares", to=[25, 25, 50])
    masks = [where(pie_chart.draw(spec), colour) for colour in colours]
    areas = np.array([mask.sum() for mask in masks])
    assert areas / areas.sum() == pytest.approx([0.25, 0.25, 0.5], abs=0.01)
    (red_y, red_x), (blue_y, blue_x), (green_y, _) = (np.argwhere(m).mean(axis=0) for m in masks)
    assert red_x > blue_x and min(red_y, blue_y) > green_y
    assert "Clockwise from 3 o'clock the 3 slices are A 25% (red), B" in pie_chart.describe(spec)


def test_every_pie_sums_to_a_hundred_before_and_after_edits(specs):
    for spec in specs[pie_chart]:
        for each in (spec, *(edit.spec for edit in pie_chart.edits(spec, random.Random(0)))):
            assert {sum(pie["shares"]) for pie in each["pies"]} == {100}


def evaluate(formula, x):
    """Reads a formula as a person would, with none of the code that wrote it."""
    text = re.sub(r"\|(.*)\|", r"abs(\1)", formula.replace("√x", "√(x)"))
    words = {"−": "-", "×": "*", "²": "**2", "³": "**3", "⁴": "**4", "^": "**", "√": "sqrt"}
    text = text.replace("log₂", "lg").translate(str.maketrans(words))
    text = re.sub(r"(\d) ?(?=[a-z(])", r"\1*", text)
    return eval(text, vars(math) | {"lg": math.log2, "x": x})


@pytest.mark.parametrize("family", curves._FAMILIES)
def test_a_written_formula_is_the_curve_that_is_drawn(family):
    for a, h, k, b in ((1, 0, 0, 1), (-1, 1, 2, 1), (2.5, -3, -1, 1), (-3, 0, 1, 2)):
        if b == 1 or family in ("sine", "cosine", "exponential"):
            shape = curves.curve(family, a, h, k, b)
            text = curves.formula(shape)
            assert evaluate(text, 2.3) == pytest.approx(curves.point_on(shape, 2.3)[1], abs=1e-5)
            assert "^(" not in curves.mathtext(text)


def test_marked_points_lie_on_a_curve_and_in_view(specs):
    for spec in specs[function_graph]:
        for point in spec["points"]:
            x, y = point["at"]
            assert spec["x"]["min"] < x < spec["x"]["max"]
            assert spec["y"]["min"] < y < spec["y"]["max"]
            heights = curves_at(spec, x)
            on = [height for height in heights if height == pytest.approx(y, abs=1e-5)]
            assert len(on) >= (2 if spec["kind"] in ("intersection", "area_between") else 1)


def curves_at(spec, x):
    return [curves.point_on(shape, x)[1] for shape in spec["curves"]]
