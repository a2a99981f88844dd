"""A generator with a fixed shape may stretch a picture to fit, or pad it. Neither is a mistake."""

import numpy as np
from PIL.Image import Image

from irg_bench.judges.official import maps, structure
from irg_bench.judges.official.alignment import align

#: Alignment absorbs padding that leaves more than this share of a side.
_MOST_KEPT = 0.9
#: How far a pixel of plain padding may be from its colour, of 255.
_PLAIN = 24


def without_padding(rendering: Image, target: maps.Drawing, shape: tuple[int, int]) -> Image:
    """Its middle in the target's `shape`, if the rest is plain and the middle is the better fit."""
    zoom = min(rendering.width / shape[0], rendering.height / shape[1])
    width, height = (max(round(side * zoom), 1) for side in shape)
    if width * height > _MOST_KEPT * rendering.width * rendering.height:
        return rendering
    left, top = (rendering.width - width) // 2, (rendering.height - height) // 2
    outside = np.ones((rendering.height, rendering.width), bool)
    outside[top : top + height, left : left + width] = False
    margins = np.asarray(rendering, np.int16)[outside]
    if (np.abs(margins - np.median(margins, axis=0)).max(axis=1) > _PLAIN).mean() > 0.002:
        return rendering

    def fit(image: Image) -> float:
        guides = target.guide, maps.read(image).guide
        return structure.likeness(*guides, align(*guides, (None, None)))

    return max(rendering, rendering.crop((left, top, left + width, top + height)), key=fit)
