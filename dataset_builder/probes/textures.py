"""Dense pictures whose content can be made up afresh while their texture stays the same."""

import random
from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from PIL.Image import Image
from scipy import interpolate, ndimage

from dataset_builder.category import Style
from dataset_builder.drawing.canvas import canvas, to_image

Values = np.typing.NDArray[np.float64]
#: A picture is drawn from this many rows and columns of numbers from 0 to 1.
_SHAPE = (24, 24)


def _walls(axes: Axes, values: Values, size: int) -> None:
    walls = [
        [(x, y), (x + 1, y) if value < 0.5 else (x, y + 1)]
        for (y, x), value in np.ndenumerate(values[:size, :size])
    ]
    axes.add_collection(LineCollection(walls, color="black", linewidth=2))
    axes.set(
        xlim=(0, size), ylim=(0, size), xticks=[], yticks=[], position=(0.03, 0.03, 0.94, 0.94)
    )


def _cells(axes: Axes, values: Values, size: int) -> None:
    shades = ndimage.gaussian_filter(values, 0.7)[:size, :size]
    axes.imshow(shades, cmap=("viridis", "coolwarm", "Blues")[size % 3], vmin=0.1, vmax=0.9)
    axes.set_title("Readings")


def _dots(axes: Axes, values: Values, size: int) -> None:
    for group in range(3):
        x, y = values[:size].reshape(-1, 3, 2, 2)[:, group].mean(axis=-1).T
        axes.plot(0.7 * x + 0.15 * group, y, "os^"[group], markersize=4)
    axes.set(xlim=(0, 1), ylim=(0, 1), title="Samples")


def _threads(axes: Axes, values: Values, size: int) -> None:
    for row in values[: size : size // 6]:
        curve = interpolate.CubicSpline(range(7), row[:14].reshape(7, 2))
        axes.plot(*curve(np.linspace(0, 6, 200)).T, linewidth=2)
    axes.set(xlim=(-0.1, 1.1), ylim=(-0.1, 1.1), position=(0, 0, 1, 1))
    axes.set_axis_off()


_KINDS: dict[str, Callable[[Axes, Values, int], None]] = {
    draw.__name__[1:]: draw for draw in (_walls, _cells, _dots, _threads)
}
KINDS = tuple(_KINDS)


def invented(kind: str, rng: random.Random, shares: tuple[float, ...]) -> list[Image]:
    """One picture for each share: the same picture with that share of it made up."""
    size = rng.randint(12, 22)
    true, false = np.random.default_rng(rng.getrandbits(32)).random((2, *_SHAPE))
    images = []
    for share in shares:
        with canvas(Style()) as figure:
            made_up = np.arange(len(true))[:, None] < share * size
            _KINDS[kind](figure.subplots(), np.where(made_up, false, true), size)
            images.append(to_image(figure))
    return images
