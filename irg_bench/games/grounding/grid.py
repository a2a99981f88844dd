"""The candidates as one picture."""

import math
from collections.abc import Sequence

from PIL import Image

from irg_bench.games.lettering import write

#: The side of a candidate in the grid, in pixels.
CELL = 224
LABEL = 32
GAP = 6
_LINES = (150, 150, 150)
_STRIP = (232, 232, 232)


def draw_grid(pictures: Sequence[Image.Image], *, numbered: bool = True) -> Image.Image:
    """In reading order, each framed with its number from 1 above it."""
    labels = [str(n) if numbered else "" for n in range(1, len(pictures) + 1)]
    return draw_cells(pictures, labels, math.ceil(math.sqrt(len(pictures) * 1.25)))


def draw_cells(pictures: Sequence[Image.Image], labels: Sequence[str], columns: int) -> Image.Image:
    strip = LABEL if any(labels) else 0
    width, height = CELL + GAP, CELL + strip + GAP
    rows = math.ceil(len(pictures) / columns)
    sheet = Image.new("RGB", (columns * width + GAP, rows * height + GAP), _LINES)
    for place, (picture, label) in enumerate(zip(pictures, labels, strict=True)):
        left, top = GAP + place % columns * width, GAP + place // columns * height
        sheet.paste("white", (left, top, left + CELL, top + strip + CELL))
        if strip:
            sheet.paste(_STRIP, (left, top, left + CELL, top + strip))
            write(sheet, (left + CELL // 2, top + strip // 2 + 1), label, strip - 2)
        fitted = _fit(picture)
        corner = (left + (CELL - fitted.width) // 2, top + strip + (CELL - fitted.height) // 2)
        sheet.paste(fitted, corner)
    return sheet


def _fit(picture: Image.Image) -> Image.Image:
    longer = max(picture.size)
    width, height = (max(1, side * CELL // longer) for side in picture.size)
    # Bicubic weights are polynomials. Lanczos calls sin(), whose last bit varies by machine.
    return picture.resize((width, height), Image.Resampling.BICUBIC)
