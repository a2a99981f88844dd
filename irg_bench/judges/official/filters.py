"""Array operations on stacks of maps, shaped (..., rows, columns).

They avoid BLAS, whose threads would fight torch's and whose sums depend on how many there are.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Maps: TypeAlias = NDArray[np.floating[Any]]


def blur(maps: Maps, sigma: float) -> Maps:
    blurred: Maps = ndimage.gaussian_filter(
        maps, sigma, mode="nearest", truncate=2.5, axes=(-2, -1)
    )
    return blurred


def soften(maps: Maps) -> Maps:
    """A fast blur of 0.7 px."""
    for axis in (-1, -2):
        source, result = maps.swapaxes(axis, 0), 2 * maps
        view = result.swapaxes(axis, 0)
        view[1:] += source[:-1]
        view[:-1] += source[1:]
        view[0] += source[0]
        view[-1] += source[-1]
        maps = result
    return maps / 16


def halve(maps: Maps, times: int = 1) -> Maps:
    """The mean of each 2 × 2 block."""
    for _ in range(times):
        rows = maps[..., ::2, :] + maps[..., 1::2, :]
        maps = (rows[..., ::2] + rows[..., 1::2]) / 4
    return maps


def halve_keeping_peaks(maps: Maps, times: int = 1) -> Maps:
    for _ in range(times):
        rows = np.maximum(maps[..., ::2, :], maps[..., 1::2, :])
        maps = np.maximum(rows[..., ::2], rows[..., 1::2])
    return maps


def dilate(maps: Maps, radius: int) -> Maps:
    """The highest value within `radius` pixels along each axis."""
    for axis in (-1, -2):
        reached = 0
        while reached < radius:
            step = min(reached + 1, radius - reached)
            source, maps = maps.swapaxes(axis, 0), maps.copy()
            view = maps.swapaxes(axis, 0)
            np.maximum(view[step:], source[:-step], out=view[step:])
            np.maximum(view[:-step], source[step:], out=view[:-step])
            reached += step
    return maps


def erode(maps: Maps, radius: int) -> Maps:
    return -dilate(-maps, radius)


def slopes(maps: Maps) -> tuple[Maps, Maps]:
    """The gradient down and across, zero on the border."""
    down, across = np.zeros_like(maps), np.zeros_like(maps)
    down[..., 1:-1, :] = (maps[..., 2:, :] - maps[..., :-2, :]) / 2
    across[..., 1:-1] = (maps[..., 2:] - maps[..., :-2]) / 2
    return down, across


def length(maps: Maps) -> Maps:
    """The Euclidean length over the first axis."""
    return np.sqrt(np.einsum("i...,i...->...", maps, maps))  # type: ignore[no-any-return]


def ramp(values: Maps, low: float, high: float) -> Maps:
    """0 up to `low`, 1 from `high`, and straight between."""
    return np.clip((values - low) / (high - low), 0, 1)


def resample(maps: Maps, positions: Maps, axis: int) -> Maps:
    """Values at fractional positions along one of the last two axes; the border is repeated."""
    before, share = _neighbours(positions, maps.shape[axis])
    first = maps.take(before, axis)
    return first + (maps.take(before + 1, axis) - first) * (share if axis == -1 else share[:, None])


def warp(maps: Maps, rows: Maps, columns: Maps) -> Maps:
    """Values at a grid of fractional positions; the border is repeated."""
    height, width = maps.shape[-2:]
    (top, down), (left, across) = _neighbours(rows, height), _neighbours(columns, width)
    flat, corner = maps.reshape(len(maps), -1), top * width + left
    result: Maps = flat.take(corner, 1) * ((1 - down) * (1 - across))
    result += flat.take(corner + 1, 1) * ((1 - down) * across)
    result += flat.take(corner + width, 1) * (down * (1 - across))
    result += flat.take(corner + width + 1, 1) * (down * across)
    return result


def _neighbours(positions: Maps, size: int) -> tuple[NDArray[np.intp], Maps]:
    inside = np.clip(positions, 0, size - 1)
    before = np.minimum(inside.astype(np.intp), size - 2)
    return before, (inside - before).astype(np.float32)
