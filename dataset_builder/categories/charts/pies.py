"""Drawing a pie chart from its specification. Angles are degrees clockwise from 12 o'clock."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Wedge

from dataset_builder.categories.charts.look import add_legend, theme_of
from dataset_builder.category import SIZE, Spec, Style
from dataset_builder.drawing.colours import COLOURS, ink_on

_PULL = 18


def plot_pies(figure: Figure, spec: Spec, style: Style) -> None:
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, SIZE), ylim=(0, SIZE))
    axes.set_axis_off()
    for pie in spec["pies"]:
        _pie(axes, spec, pie, style)
    if spec["legend"]:
        keys = [Patch(facecolor=COLOURS[colour]) for colour in spec["colours"]]
        columns = len(keys) if len(keys) < 5 else math.ceil(len(keys) / 2)
        add_legend(figure, keys, spec["labels"], spec["legend"], columns)


def arcs(spec: Spec, shares: Sequence[float]) -> Iterator[tuple[float, float]]:
    """Where each slice starts and ends."""
    angle = spec["start"]
    for share in shares:
        end = angle + share * spec["sweep"] / 100
        yield angle, end
        angle = end


def _pie(axes: Axes, spec: Spec, pie: Spec, style: Style) -> None:
    radius, hole = pie["radius"], pie["hole"]
    edge = COLOURS["black"] if spec["edges"] == "black" else theme_of(spec).background
    width = {"black": 1.1, "gap": 2.2, None: 0}[spec["edges"]] * style.line_scale
    for at, (start, end) in enumerate(arcs(spec, pie["shares"])):
        if start == end:
            continue
        middle, colour = (start + end) / 2, spec["colours"][at]
        centre = _towards(pie["centre"], middle, _PULL * (at == spec["pulled"]))
        paint: dict[str, Any] = {"fc": COLOURS[colour], "ec": edge, "lw": width}
        ring = radius - hole if hole else None
        axes.add_patch(Wedge(centre, radius, 90 - end, 90 - start, width=ring, **paint))
        percent = f"{pie['shares'][at]}%"
        if spec["percentages"] == "inside":
            reach = (radius + hole) / 2 if hole else radius * (0.62 if end - start > 40 else 0.75)
            x, y = _towards(centre, middle, reach)
            axes.text(x, y, percent, ha="center", va="center", color=COLOURS[ink_on(colour)])
        words = [spec["labels"][at]] * (not spec["legend"])
        words += [percent] * (spec["percentages"] == "outside")
        if words:
            _outside(axes, spec, centre, radius, middle, "\n".join(words))
    if caption := pie["caption"]:
        x, y = caption["at"]
        axes.text(x, y, caption["text"], ha="center", va="center", size=caption["size"])


def _outside(
    axes: Axes, spec: Spec, centre: Sequence[float], radius: float, angle: float, text: str
) -> None:
    right = math.sin(math.radians(angle)) >= 0
    if spec["leaders"]:
        rim, bend = _towards(centre, angle, radius), _towards(centre, angle, radius + 26)
        x = bend[0] + (16 if right else -16)
        ink = theme_of(spec).ink
        axes.plot([rim[0], bend[0], x], [rim[1], bend[1], bend[1]], color=ink, linewidth=0.9)
        x += 5 if right else -5
        axes.text(x, bend[1], text, ha="left" if right else "right", va="center")
        return
    label = axes.text(0, 0, text, ha="center", va="center")
    box = label.get_window_extent()
    # Far enough out that the nearest corner of the text clears the rim.
    across, up = _towards((0, 0), angle, 1)
    reach = radius + 8 + abs(across) * box.width / 2 + abs(up) * box.height / 2
    label.set_position(_towards(centre, angle, reach))


def _towards(origin: Sequence[float], angle: float, distance: float) -> tuple[float, float]:
    turn = math.radians(angle)
    return origin[0] + distance * math.sin(turn), origin[1] + distance * math.cos(turn)
