"""Lines, shapes and text on the canvas, placed in pixels from the top left."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D
from PIL import ImageFont

from dataset_builder.category import SIZE, Style
from dataset_builder.drawing.canvas import DPI
from dataset_builder.drawing.colours import COLOURS, rgb
from dataset_builder.drawing.plane import Points

_POINTS_A_PIXEL = 72 / DPI
_FROM_TOP_LEFT = Affine2D().scale(1, -1).translate(0, SIZE)
_LINE_SPACING = 1.15


@dataclass(frozen=True)
class Pen:
    """Draws in call order. Colours are names; widths and sizes are in pixels."""

    figure: Figure
    style: Style

    def line(
        self, points: Sequence[complex] | Points, colour: str, width: float, dashed: bool = False
    ) -> None:
        self._add(
            points,
            fill=False,
            edgecolor=COLOURS[colour],
            linewidth=width * self.style.line_scale * _POINTS_A_PIXEL,
            linestyle=(0, (3.5, 3)) if dashed else "solid",
            capstyle="round",
            joinstyle="round",
        )

    def fill(self, points: Sequence[complex] | Points, colour: str, opacity: float = 1) -> None:
        self._add(points, facecolor=COLOURS[colour], alpha=opacity, linewidth=0)

    def polygon(
        self, corners: Points, colour: str, ink: str, width: float, shade: float = 1
    ) -> None:
        """A filled, outlined shape. A `shade` under 1 darkens its colour."""
        self._add(
            np.append(corners, corners[0]),
            facecolor=tuple(shade * part / 255 for part in rgb(colour)),
            edgecolor=COLOURS[ink],
            linewidth=width * self.style.line_scale * _POINTS_A_PIXEL,
            capstyle="round",
            joinstyle="round",
        )

    def text(
        self, centre: complex, text: str, colour: str, size: float, italic: bool = False
    ) -> None:
        """`size` is final: the caller applies the style's scale, as it knows the room."""
        self.figure.text(
            centre.real / SIZE,
            1 - centre.imag / SIZE,
            text,
            color=COLOURS[colour],
            fontsize=size * _POINTS_A_PIXEL,
            fontstyle="italic" if italic else "normal",
            linespacing=_LINE_SPACING,
            ha="center",
            va="center",
            parse_math=False,
        )

    def restyled_size(self, text: str, font: str, size: float) -> float:
        """The style's size for a label among lines: it may grow into its gap, but no further."""
        room = text_size(text, font, size).real + 6
        needed = text_size(text, self.style.font or font, size).real
        return size * min(self.style.font_scale, room / needed)

    def _add(self, points: Sequence[complex] | Points, **look: object) -> None:
        path = np.asarray(points, complex)
        patch = PathPatch(Outline(np.column_stack([path.real, path.imag])), snap=False)
        patch.update({**look, "transform": _FROM_TOP_LEFT})
        self.figure.add_artist(patch)


@functools.lru_cache(maxsize=4096)
def text_size(text: str, font: str, size: float) -> complex:
    """The width + height j of a text in pixels, found without drawing it."""
    lines = text.split("\n")
    width = max(_face(font).getlength(line) for line in lines) / 100
    return complex(width, 1 + _LINE_SPACING * (len(lines) - 1)) * size


@functools.cache
def _face(font: str) -> ImageFont.FreeTypeFont:
    file = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{font.replace(' ', '')}.ttf")
    return ImageFont.truetype(file, 100, layout_engine=ImageFont.Layout.BASIC)
