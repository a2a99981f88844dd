"""The square figure that every category draws on, and the check that its text can be read."""

import contextlib
import functools
import itertools
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from PIL import Image

from dataset_builder.category import SIZE, Style

#: Families that come with matplotlib, so that every machine has the same files.
FONTS = ("DejaVu Sans", "DejaVu Serif", "STIXGeneral", "DejaVu Sans Mono")
DPI = 100
_WIDTHS = (
    *("lines.linewidth", "lines.markeredgewidth", "patch.linewidth", "axes.linewidth"),
    *("grid.linewidth", "hatch.linewidth", "xtick.major.width", "ytick.major.width"),
)
# matplotlib's settings and its list of fonts are global.
_LOCK = threading.RLock()


@contextlib.contextmanager
def canvas(
    style: Style, font: str = FONTS[0], font_size: float = 12, background: str = "white"
) -> Iterator[Figure]:
    """An empty 512 × 512 figure. Draw on it and call `to_image` inside the `with` block.

    The style scales matplotlib's default sizes and widths. One that a caller gives explicitly
    must be multiplied by `style.font_scale` or `style.line_scale`.
    """
    family = style.font or font
    with _LOCK, matplotlib.rc_context(), _shipped_fonts():
        matplotlib.rcdefaults()
        settings = matplotlib.rcParams
        settings["font.family"] = [family, FONTS[0]]
        settings["font.size"] = font_size * style.font_scale
        settings["mathtext.fontset"] = {FONTS[1]: "dejavuserif", FONTS[2]: "stix"}.get(
            family, "dejavusans"
        )
        settings.update({name: settings[name] * style.line_scale for name in _WIDTHS})  # type: ignore[index, misc]
        figure = Figure(figsize=(SIZE / DPI, SIZE / DPI), dpi=DPI, facecolor=background)
        FigureCanvasAgg(figure)
        yield figure


def to_image(figure: Figure) -> Image.Image:
    """The figure's pixels, in RGB."""
    surface: Any = figure.canvas
    surface.draw()
    return Image.fromarray(np.array(surface.buffer_rgba())).convert("RGB")


def text_boxes(figure: Figure) -> list[tuple[str, Bbox]]:
    """Each text that is really drawn, with its box in pixels from the bottom left."""
    for axes in figure.axes:
        axes.get_xticklabels()
        axes.get_yticklabels()
    # An axis keeps labels for ticks that it does not show; only drawing tells them apart.
    drawn: dict[Text, Bbox] = {}

    def record(text: Text, renderer: RendererBase) -> None:
        type(text).draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            drawn[text] = Text.get_window_extent(text)

    texts = figure.findobj(Text)
    for text in texts:
        vars(text)["draw"] = functools.partial(record, text)
    try:
        figure.draw_without_rendering()
    finally:
        for text in texts:
            vars(text).pop("draw", None)
    return [(text.get_text(), box) for text, box in drawn.items()]


def text_problems(figure: Figure, gap: float = 1, margin: float = 3) -> list[str]:
    """Texts within `margin` pixels of the edge or `gap` of each other; empty if there are none."""
    boxes = text_boxes(figure)
    problems = [
        f"{text!r} is clipped"
        for text, box in boxes
        if min(box.x0, box.y0) < margin or max(box.x1, box.y1) > SIZE - margin
    ]
    return problems + [
        f"{first!r} overlaps {second!r}"
        for (first, a), (second, b) in itertools.combinations(boxes, 2)
        if a.padded(gap).overlaps(b)
    ]


@contextlib.contextmanager
def _shipped_fonts() -> Iterator[None]:
    """Hide the system's fonts, which may hold another version of the same family."""
    manager = font_manager.fontManager
    known = manager.ttflist
    shipped = Path(matplotlib.get_data_path())
    manager.ttflist = [font for font in known if font.fname.startswith(str(shipped))] or known
    try:
        yield
    finally:
        manager.ttflist = known
