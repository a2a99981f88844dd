"""Where the lines of text are. Points are complex numbers: x + y·i, in pixels."""

import math
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from scipy import ndimage

from irg_bench.judges.official.text import networks

#: The longer side at which an image is searched for text.
_SIDE = 512
#: Anything taller, as a share of the longer side, is a shape and is left to the other measures.
_TALLEST = 0.25
#: Bounds the work on a page of small print. The surest lines are kept.
_MOST_BOXES = 150
_WIDEST_STRIP = 1600


@dataclass(frozen=True)
class Box:
    centre: complex
    #: The direction of reading, of length 1.
    heading: complex
    width: float
    height: float
    #: The detector's mean probability of text.
    sureness: float = 1.0

    def turned(self, quarters: int) -> "Box":
        """The same rectangle, read in another direction."""
        width, height = (self.height, self.width) if quarters % 2 else (self.width, self.height)
        return replace(self, heading=self.heading * 1j**quarters, width=width, height=height)

    def grown(self, by: float) -> "Box":
        return replace(self, width=self.width + 2 * by, height=self.height + 2 * by)

    def corners(self) -> list[complex]:
        signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        return [
            self.centre + self.heading * complex(x * self.width, y * self.height) / 2
            for x, y in signs
        ]

    def distance(self, point: complex) -> float:
        """From the rectangle's edge, and 0 inside it."""
        offset = (point - self.centre) / self.heading
        beyond = abs(offset.real) - self.width / 2, abs(offset.imag) - self.height / 2
        return math.hypot(*(max(side, 0) for side in beyond))


def find_boxes(image: Image.Image) -> list[Box]:
    zoom = _SIDE / max(image.size)
    width, height = (max(32, 32 * round(side * zoom / 32)) for side in image.size)
    chances = networks.detect(image.resize((width, height), Image.Resampling.BICUBIC))
    regions, _ = ndimage.label(chances > 0.25, np.ones((3, 3)))
    found = []
    for number, where in enumerate(ndimage.find_objects(regions), 1):
        inside = regions[where] == number
        rows, columns = np.nonzero(inside)
        points = (columns + where[1].start + 0.5) * image.width / width
        points = points + 1j * (rows + where[0].start + 0.5) * image.height / height
        box, sureness = _around(points, 1 / zoom), float(chances[where][inside].mean())
        small = min(box.width, box.height) < _TALLEST * max(image.size)
        if len(rows) >= 8 and sureness > 0.5 and small:
            found.append(replace(box, sureness=sureness))
    return sorted(found, key=lambda box: -box.sureness)[:_MOST_BOXES]


def _around(points: np.typing.NDArray[np.complex128], pixel: float) -> Box:
    """The line of text whose core the detector marked with these points."""
    spread = points - points.mean()
    slant = np.mean(spread**2)
    heading = complex(np.exp(0.5j * np.angle(slant)))
    # The shorter the line, the less its outline says about its slant.
    elongation = abs(slant) / (np.mean(abs(spread) ** 2) + 1e-9)
    if min(abs(heading.real), abs(heading.imag)) < max(0.05, 1.2 * (1 - elongation)):
        heading = 1
    level = points / heading
    low, high = (complex(end(level.real), end(level.imag)) for end in (np.min, np.max))
    width, height = (high - low).real + 2 * pixel, (high - low).imag + 2 * pixel
    core = Box(heading * (low + high) / 2, heading, width, height)
    return core.grown(0.75 * width * height / (width + height))


def cut(
    image: Image.Image, box: Box, size: tuple[int, int] | None = None, pad: int = 0
) -> Image.Image:
    """The box as a level strip, by default of a size for the recogniser, with `pad` px round it."""
    steps = round(networks.STRIP_HEIGHT * box.width / box.height / 8)
    width, height = size or (min(max(8 * steps, 24), _WIDEST_STRIP), networks.STRIP_HEIGHT)
    across, down = box.heading * box.width / width, 1j * box.heading * box.height / height
    start = box.corners()[0] - pad * (across + down)
    matrix = (across.real, down.real, start.real, across.imag, down.imag, start.imag)
    x, y = np.clip([box.centre.real, box.centre.imag], 0, np.subtract(image.size, 1))
    edge = image.getpixel((0 if x < image.width / 2 else image.width - 1, int(y)))
    return image.transform(
        (width + 2 * pad, height + 2 * pad),
        Image.Transform.AFFINE,
        matrix,
        Image.Resampling.BICUBIC,
        fillcolor=edge,
    )
