"""Irregular layouts, and how much of each shape stays in view."""

import random
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from dataset_builder.category import SIZE
from dataset_builder.drawing import plane
from dataset_builder.drawing.plane import Points

LAYOUTS = ("even", "round", "split", "ring", "band", "patchy")


def places(rng: random.Random, layout: str, empty: float, margin: float) -> tuple[Points, Points]:
    """Random points on the page: those that the layout uses, and the share that it leaves empty."""
    low, high = margin, SIZE - margin
    pool = np.array([complex(rng.uniform(low, high), rng.uniform(low, high)) for _ in range(3000)])
    if layout == "even":
        return pool, pool[:0]
    centre = plane.CENTRE + plane.heading(rng.uniform(0, 360)) * rng.uniform(0, 45)
    away = (pool - centre) * plane.heading(rng.uniform(0, 360))
    winding = away.real + 35 * np.sin(away.imag / 70)
    holes = np.abs(pool[:, None] - pool[:3]).min(axis=1)
    emptiness = {
        "round": np.abs(pool - plane.CENTRE) + 18 * np.sin(3 * np.angle(away)),
        "split": -np.abs(winding),
        "ring": -np.hypot(away.real, 1.4 * away.imag),
        "band": np.abs(winding),
        "patchy": -holes,
    }[layout]
    used = emptiness <= np.quantile(emptiness, 1 - empty)
    return pool[used], pool[~used]


def spread(rng: random.Random, pool: Points, radii: Sequence[float], tries: int) -> list[complex]:
    """A place for each radius: the roomiest of some random ones. More tries space them evenly."""
    room = np.full(len(pool), np.inf)
    chosen = []
    for radius in radii:
        options = rng.sample(range(len(pool)), min(tries, len(pool)))
        chosen.append(complex(pool[options[int(room[options].argmax())]]))
        room = np.minimum(room, np.abs(pool - chosen[-1]) - radius)
    return chosen


def visible_areas(outlines: Sequence[Points]) -> list[int]:
    """How many pixels of each outline show when they are painted in order."""
    owners = Image.new("I", (SIZE, SIZE))
    pen = ImageDraw.Draw(owners)
    for number, outline in enumerate(outlines, 1):
        pen.polygon([(z.real, z.imag) for z in outline], fill=number)
    counts = np.bincount(np.asarray(owners).ravel(), minlength=len(outlines) + 1)
    return [int(count) for count in counts[1:]]
