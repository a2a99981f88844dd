"""From a standard measure's distance to a score from 0 to 100."""

import math

from PIL import Image, ImageStat

_SOFTNESS = 0.06


def to_score(distance: float, unrelated: float) -> float:
    """100 at no distance, falling in a straight line to about 3 at the distance `unrelated`.

    Beyond that it flattens towards 0 and never gets there, so poor renderings keep their order.
    """
    # Rounding can leave the distance of an identical image a hair either side of 0.
    share = 0 if abs(distance) < 1e-12 else distance / unrelated
    return 100 * (_bend(1 - share) / _bend(1))


def _bend(value: float) -> float:
    return value + math.hypot(value, _SOFTNESS)


def blank_canvases(target: Image.Image) -> list[Image.Image]:
    """Plain canvases in white and in the target's median colour.

    Pixel measures put a blank canvas near a line drawing and far from a photograph, so no one
    distance means "unrelated": they measure it from these for each target.
    """
    colours = {(255, 255, 255), tuple(ImageStat.Stat(target).median)}
    return [Image.new("RGB", target.size, colour) for colour in colours]
