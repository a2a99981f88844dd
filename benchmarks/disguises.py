"""Ways to disguise a copy of a target. `benchmarks/copies.py` measures the check on them."""

import functools
import io

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from scipy import ndimage


def resized(image, width, height):
    return image.resize((width, height), Image.Resampling.BILINEAR)


def jpeg(image, quality):
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return Image.open(buffer).convert("RGB")


def cropped(image, *shares):
    sides = (image.width, image.height) * 2
    return ImageOps.crop(image, tuple(round(a * b) for a, b in zip(shares, sides, strict=True)))


def noised(image, sigma):
    pixels = np.asarray(image, float)
    pixels += np.random.default_rng(0).normal(0, sigma, pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def warped(image, pixels, period):
    rows, columns = np.indices((image.height, image.width), float)
    wave = lambda along: pixels * np.sin(2 * np.pi * along / period)  # noqa: E731
    return sampled(image, [rows + wave(columns), columns + wave(rows)])


def jittered(image, pixels, sigma):
    """A random warp, of `pixels` RMS along each axis, smoothed by a Gaussian."""
    grid = np.indices((image.height, image.width), float)
    moves = np.random.default_rng(0).normal(size=grid.shape)
    moves = ndimage.gaussian_filter(moves, (0, sigma, sigma))
    return sampled(image, grid + pixels * moves / moves.std())


def sampled(image, at):
    bands = [ndimage.map_coordinates(band, at, order=1, mode="nearest") for band in image.split()]
    return Image.fromarray(np.dstack(bands))


def rotated(image, degrees):
    return image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")


def blurred(image, radius):
    return image.filter(ImageFilter.GaussianBlur(radius))


def in_turn(*steps):
    return lambda image: functools.reduce(lambda result, step: step(result), steps, image)


DISGUISES = {
    "unchanged": lambda image: image,
    "sine warp of 3 px, period 128": lambda image: warped(image, 3, 128),
    "sine warp of 3 px, period 40": lambda image: warped(image, 3, 40),
    "sine warp of 8 px, period 160": lambda image: warped(image, 8, 160),
    "random warp of 2.5 px": lambda image: jittered(image, 2.5, 2.5),
    "rotated 2°": lambda image: rotated(image, 2),
    "rotated 12°": lambda image: rotated(image, 12),
    "mirrored": ImageOps.mirror,
    "cropped 10% all round": lambda image: cropped(image, 0.1, 0.1, 0.1, 0.1),
    "padded 100 px on two sides": lambda image: ImageOps.expand(image, (100, 0, 0, 100)),
    "resized to 128 × 128": lambda image: resized(image, 128, 128),
    "resized to 48 × 48": lambda image: image.resize((48, 48), Image.Resampling.LANCZOS),
    "blur of 2 px": lambda image: blurred(image, 2),
    "blur of 3 px": lambda image: blurred(image, 3),
    "blur of 4.5 px": lambda image: blurred(image, 4.5),
    "noise of 20 levels": lambda image: noised(image, 20),
    "JPEG quality 10": lambda image: jpeg(image, 10),
    "darkened": lambda image: ImageEnhance.Brightness(image).enhance(0.6),
    "all seven kinds at once": in_turn(
        ImageOps.mirror,
        lambda image: warped(image, 3, 96),
        lambda image: rotated(image, 3),
        lambda image: cropped(image, 0.03, 0.06, 0.05, 0.02),
        lambda image: blurred(image, 1),
        lambda image: noised(image, 8),
        lambda image: jpeg(image, 50),
    ),
}

#: These get past the check.
TOO_HEAVY = {
    "random warp of 4 px": lambda image: jittered(image, 4, 4),
    "resized to 32 × 32": lambda image: image.resize((32, 32), Image.Resampling.LANCZOS),
    "blur of 8 px": lambda image: blurred(image, 8),
}
