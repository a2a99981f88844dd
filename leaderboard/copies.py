"""Telling a copy of the target from an honest redrawing of it.

A copy, however it was resized, cropped, padded or noised, can be laid over the target by one
stretch and one shift along each axis, and then nearly all fine detail coincides. A redrawing, even
a close one, puts its labels, ticks and edges in slightly other places.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

#: A rendering is a copy when this share of the target's detail is in it.
COPY_SHARE = 0.9

_SIDE = 160
_TILE = 10
#: A tile coincides when its detail correlates this well with the target's.
_TILE_MATCH = 0.93
#: A tile holds detail when its contrast, in grey levels, is above this.
_LEAST_DETAIL = 1.5
#: A target with fewer such tiles is a lone shape, which any honest drawing fits once it is
#: stretched and shifted. Its copy must agree in place and colour, to within these many levels.
_PLAIN_TILES = 36
_PLAIN_LEVELS = 12
#: How much of a side may be cropped away, and how much of the rendering may be padding.
_CROP, _PADDING = 0.15, 0.3

Array: TypeAlias = NDArray[np.float32]
#: Where a target's pixel lies in the rendering along one axis: `scale * pixel + shift`.
Placement: TypeAlias = tuple[float, float]

_PIXELS = np.arange(_SIDE, dtype=np.float32)


class Original:
    """A target, prepared for comparing with many renderings."""

    def __init__(self, target: Image.Image) -> None:
        grey = _grey(target)
        self._detail = _detail(grey)
        self._slopes = np.gradient(self._detail)
        self._tiles = int((_tile_means(self._detail**2) > _LEAST_DETAIL**2).sum())
        self._thumbnail = _thumbnail(target)
        self._searches = [_Search(profile) for profile in _profiles(grey)]

    def is_copied_in(self, rendering: Image.Image) -> bool:
        return self.share_in(rendering) >= COPY_SHARE

    def share_in(self, rendering: Image.Image) -> float:
        """The share of the target's detail that the rendering holds, at the best placement."""
        if self._tiles < _PLAIN_TILES:
            return float(np.abs(_thumbnail(rendering) - self._thumbnail).max() <= _PLAIN_LEVELS)
        grey = _grey(rendering)
        found = [s.best(p) for s, p in zip(self._searches, _profiles(grey), strict=True)]
        best = 0.0
        for start in ([(1.0, 0.0), (1.0, 0.0)], found):
            best = max(best, self._share(grey, start))
            if best >= COPY_SHARE:
                break
        return best

    def _share(self, grey: Array, placements: list[Placement]) -> float:
        for _ in range(4):
            placements = self._refined(*_laid_over(grey, placements), placements)
        detail, inside = _laid_over(grey, placements)
        own, other = self._detail * inside, detail * inside
        energy = _tile_means(own * own)
        detailed = energy > _LEAST_DETAIL**2
        if detailed.sum() < self._tiles / 3:
            return 0.0
        match = _tile_means(own * other) / np.sqrt(energy * _tile_means(other * other) + 1e-6)
        # Faint tiles count for less, since noise and compression take them first.
        weights = np.sqrt(np.minimum(energy, (4 * _LEAST_DETAIL) ** 2)) * detailed
        return float((weights * (match > _TILE_MATCH)).sum() / weights.sum())

    def _refined(
        self, detail: Array, inside: Array, placements: list[Placement]
    ) -> list[Placement]:
        """One step of Lucas and Kanade's least squares, with a free gain."""
        down, across = self._slopes
        columns = [down * _PIXELS[:, None], down, across * _PIXELS, across, self._detail]
        design = (np.stack(columns) * inside).reshape(5, -1).astype(np.float64)
        step = np.linalg.solve(design @ design.T + 1e-6 * np.eye(5), design @ detail.ravel())
        if step[4] < 0.1:  # Nothing of the target is there to follow.
            return placements
        moves = (step[:4] / step[4]).reshape(2, 2)
        return [
            (scale * (1 - stretch), shift - scale * move)
            for (scale, shift), (stretch, move) in zip(placements, moves, strict=True)
        ]


class _Search:
    """Finds the placement along one axis by trying all on the profile of edges along it."""

    def __init__(self, profile: Array) -> None:
        margins = np.arange(-_CROP * _SIDE, _PADDING * _SIDE, dtype=np.float32)
        before, after = (grid.ravel() for grid in np.meshgrid(margins, margins))
        self._scales, self._shifts = (_SIDE - before - after) / _SIDE, before
        at = (_PIXELS - before[:, None]) / self._scales[:, None]
        # The edge between a picture and its padding is no part of the target.
        self._inside = ((at > 4) & (at < _SIDE - 5)).astype(np.float32)
        self._counts = self._inside.sum(axis=1)
        placed = np.interp(at, _PIXELS, profile).astype(np.float32) * self._inside
        placed -= (placed.sum(axis=1) / self._counts)[:, None] * self._inside
        self._placed = placed / (np.linalg.norm(placed, axis=1, keepdims=True) + 1e-6)

    def best(self, profile: Array) -> Placement:
        spread = self._inside @ profile**2 - (self._inside @ profile) ** 2 / self._counts
        best = np.argmax(self._placed @ profile / np.sqrt(np.maximum(spread, 1e-4)))
        return float(self._scales[best]), float(self._shifts[best])


def _grey(image: Image.Image) -> Array:
    return np.asarray(image.convert("F").resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))


def _thumbnail(image: Image.Image) -> Array:
    return np.asarray(image.resize((40, 40), Image.Resampling.BILINEAR), np.float32)


def _detail(grey: Array) -> Array:
    fine: Array = ndimage.gaussian_filter(grey, 1.0, truncate=3)
    coarse: Array = ndimage.gaussian_filter(grey, 2.2, truncate=2.5)
    return fine - coarse


def _profiles(grey: Array) -> list[Array]:
    """For each row and each column, how much edge runs along it."""
    slopes = np.gradient(ndimage.gaussian_filter(grey, 1.0))
    return [np.abs(slope).mean(axis=1 - axis) for axis, slope in enumerate(slopes)]


def _laid_over(grey: Array, placements: list[Placement]) -> tuple[Array, Array]:
    """The rendering's detail in the target's frame, and where no border disturbs it."""
    inside = []
    for axis, (scale, shift) in enumerate(placements):
        at = scale * _PIXELS + shift
        inside.append((np.minimum(at, _PIXELS) > 4) & (np.maximum(at, _PIXELS) < _SIDE - 5))
        at = np.clip(at, 0, _SIDE - 1.001)
        lower = at.astype(int)
        part = np.expand_dims(at - lower, 1 - axis).astype(np.float32)
        grey = grey.take(lower, axis) * (1 - part) + grey.take(lower + 1, axis) * part
    return _detail(grey), np.outer(*inside).astype(np.float32)


def _tile_means(values: Array) -> Array:
    tiles = _SIDE // _TILE
    means: Array = values.reshape(tiles, _TILE, tiles, _TILE).mean(axis=(1, 3))
    return means
