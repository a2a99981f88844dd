"""Tells a copy of the target from an honest redrawing, by what words cannot carry.

Words can carry a figure almost exactly, so a close redrawing is no evidence. They cannot carry
every pixel, or the fine texture of a photograph or a painting. To look for that texture, the
rendering is aligned with the target, and the two are correlated tile by tile. That is done at
two scales, since heavy blur or a fine warp removes the finer one.
"""

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Evidence: TypeAlias = Literal["pixels", "texture", "coarse texture"]
Array: TypeAlias = NDArray[Any]

#: A rendering is a copy when it reproduces this share of the target's textured tiles.
FINE_SHARE = 0.25
#: A good drawing can come close at the coarse scale, so it takes more, and on this many targets.
COARSE_SHARE = 0.5
COARSE_TARGETS = 5

#: Pixels are the same within this many levels of 255, which allows for rounding.
_SAME_LEVELS = 2
#: Texture is compared at this size and at half of it.
_FINE_SIDE = 256
_TILE = 16
#: A target with fewer textured tiles is a figure, and only its exact pixels are evidence.
_LEAST_TILES = 24
_LEAST_COARSE_TILES = 8
#: A tile is reproduced when its fine detail correlates this well with the target's.
_TILE_MATCH = 0.8
_LEAST_KEYPOINTS = 8


class Original:
    """A target, prepared for comparing with many renderings."""

    def __init__(self, target: Image.Image) -> None:
        self._pixels = np.asarray(target)
        self.fine = Texture(target, _FINE_SIDE, _LEAST_TILES)
        # The fine scale says what is a figure, since a dense one can pass for texture when small.
        least = _LEAST_COARSE_TILES if self.fine.present else np.inf
        self.coarse = Texture(target, _FINE_SIDE // 2, least)

    def evidence_in(self, rendering: Image.Image) -> Evidence | None:
        """The strongest sign that the rendering is a copy, or None."""
        if self.pixel_difference(rendering) <= _SAME_LEVELS < np.ptp(self._pixels, (0, 1)).max():
            return "pixels"
        if self.fine.share_in(rendering) >= FINE_SHARE:
            return "texture"
        return "coarse texture" if self.coarse.share_in(rendering) >= COARSE_SHARE else None

    def pixel_difference(self, rendering: Image.Image) -> float:
        """The largest difference of any pixel, under the best quarter turn or mirroring."""
        pixels = np.asarray(rendering)
        turned = [np.rot90(side, k) for side in (pixels, pixels[:, ::-1]) for k in range(4)]
        fitting = (np.ascontiguousarray(p) for p in turned if p.shape == self._pixels.shape)
        return min((cv2.norm(p, self._pixels, cv2.NORM_INF) for p in fitting), default=255)


class Texture:
    """A target's texture when its longer side is `side` pixels."""

    def __init__(self, target: Image.Image, side: int, least_tiles: float) -> None:
        scale = side / max(target.size)
        width, height = (max(1, round(length * scale / _TILE)) * _TILE for length in target.size)
        self._size = width, height
        self._grey = _grey(target, self._size)
        self._detail = _detail(self._grey)
        self._textured = _textured(_grey(target, (2 * width, 2 * height)), self._detail)
        self.present = bool(self._textured.sum() >= least_tiles)
        if self.present:
            self._keypoints = [_keypoints(self._grey), _keypoints(cv2.flip(self._grey, 1))]

    def share_in(self, rendering: Image.Image) -> float:
        """The share of the target's textured tiles that the rendering reproduces."""
        if not self.present:
            return 0.0
        return max(map(self._reproduced, self._alignments(rendering)))

    def _alignments(self, rendering: Image.Image) -> Iterator[Array]:
        """The rendering in the target's frame: as it is, mirrored, and as keypoints place it."""
        stretched = _grey(rendering, self._size)
        yield stretched
        yield cv2.flip(stretched, 1)
        points, descriptors = _keypoints(stretched)
        for mirrored, (own_points, own_descriptors) in enumerate(self._keypoints):
            if min(len(points), len(own_points)) < _LEAST_KEYPOINTS:
                continue
            nearest = cv2.BFMatcher().knnMatch(descriptors, own_descriptors, k=2)
            matches = [a for a, b in nearest if a.distance < 0.8 * b.distance]
            if len(matches) < _LEAST_KEYPOINTS:
                continue
            affine, inliers = cv2.estimateAffine2D(
                points[[match.queryIdx for match in matches]],
                own_points[[match.trainIdx for match in matches]],
                ransacReprojThreshold=4,
            )
            if affine is not None and inliers.sum() >= _LEAST_KEYPOINTS:
                placed = cv2.warpAffine(stretched, affine, self._size, flags=cv2.INTER_CUBIC)
                yield cv2.flip(placed, 1) if mirrored else placed

    def _reproduced(self, grey: Array) -> float:
        # Optical flow undoes what is left of a warp. It is too smooth to make up texture.
        flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        flow.setFinestScale(0)
        flow.setVariationalRefinementIterations(0)
        found = flow.calc(self._grey, grey, None)  # type: ignore[call-overload]
        moves = cv2.GaussianBlur(found, (0, 0), 2)
        rows, columns = np.indices(grey.shape, np.float32)
        warped = cv2.remap(grey, columns + moves[..., 0], rows + moves[..., 1], cv2.INTER_CUBIC)
        own, other = _tiles(self._detail), _tiles(_detail(warped))
        match = (own * other).sum(-1) / np.sqrt((own**2).sum(-1) * (other**2).sum(-1) + 1e-6)
        return float((match[self._textured] > _TILE_MATCH).mean())


def _textured(grey: Array, detail: Array) -> Array:
    """Marks the tiles whose detail is strong, fills the tile, and runs in every direction.

    Text, lines and shapes fail: they lie on a flat ground, or have one direction.
    """
    slopes = _tiles(np.hypot(*np.gradient(grey.astype(np.float32))), 2 * _TILE)
    filled = np.quantile(slopes, 0.25, axis=-1) > 0.2 * np.sqrt((slopes**2).mean(-1))
    down, across = map(_tiles, np.gradient(detail))
    xx, yy, xy = (across**2).sum(-1), (down**2).sum(-1), (across * down).sum(-1)
    one_way = np.hypot(xx - yy, 2 * xy) > 0.7 * (xx + yy)
    marked: Array = filled & ~one_way & (_tiles(detail).std(-1) > 1)
    return marked


def _grey(image: Image.Image, size: tuple[int, int]) -> Array:
    return np.asarray(image.convert("L").resize(size, Image.Resampling.BICUBIC))


def _detail(grey: Array) -> Array:
    values = grey.astype(np.float32)
    return cv2.GaussianBlur(values, (0, 0), 0.8) - cv2.GaussianBlur(values, (0, 0), 1.6)


def _keypoints(grey: Array) -> tuple[Array, Array]:
    found, descriptors = cv2.SIFT.create(400, contrastThreshold=0.01).detectAndCompute(grey, None)
    return np.array([point.pt for point in found], np.float32), descriptors


def _tiles(values: Array, side: int = _TILE) -> Array:
    """One row of values for each tile."""
    height, width = values.shape
    split = values.reshape(height // side, side, width // side, side)
    return split.swapaxes(1, 2).reshape(-1, side * side)
