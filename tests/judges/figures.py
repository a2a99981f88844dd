"""Figures laid out by matplotlib's own axes, which no case that the judge is fitted on uses."""

import io

import matplotlib
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from irg_bench.images import load_image

VALUES = (3, 7, 5, 9, 4)


def chart(kind="bar", values=VALUES, restyled=False, colour="tab:blue"):
    style = {"font.family": "serif", "font.size": 13, "lines.linewidth": 3} if restyled else {}
    with matplotlib.rc_context(style):
        figure = Figure((5, 5), facecolor="#f6f1e4" if restyled else "white")
        axes = figure.subplots()
        if restyled:
            figure.subplots_adjust(0.18, 0.18, 0.86, 0.84)
        if kind == "pie":
            axes.pie(values, labels=list("ABCDE"))
        else:
            draw = {"bar": axes.bar, "line": axes.plot}[kind]
            draw(list("ABCDE"), values, color=colour)
            axes.set_ylim(0, 10)
        axes.set_title("Monthly totals")
        file = io.BytesIO()
        figure.savefig(file, format="png")
    return load_image(file.getvalue())


def disc(x, y, colour="red", side=512):
    image = Image.new("RGB", (side, side), "white")
    ImageDraw.Draw(image).circle((x * side, y * side), 0.1 * side, fill=colour)
    return load_image(image)
