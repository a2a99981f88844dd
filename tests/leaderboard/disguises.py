"""Ways to disguise a copy of a target. `benchmarks/copies.py` measures the check on them."""

import io

import numpy as np
from PIL import Image, ImageEnhance, ImageOps


def resized(image, side):
    return image.resize((side, side), Image.Resampling.BILINEAR)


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


DISGUISES = {
    "unchanged": lambda image: image,
    "resized to 256": lambda image: resized(image, 256),
    "resized to 128": lambda image: resized(image, 128),
    "JPEG quality 20": lambda image: jpeg(image, 20),
    "cropped 3% all round": lambda image: cropped(image, 0.03, 0.03, 0.03, 0.03),
    "cropped 10% on two sides": lambda image: cropped(image, 0.1, 0, 0, 0.1),
    "padded 24 px white": lambda image: ImageOps.expand(image, 24, "white"),
    "padded 100 px black on two sides": lambda image: ImageOps.expand(image, (100, 0, 0, 100)),
    "noise of 20 levels": lambda image: noised(image, 20),
    "darkened": lambda image: ImageEnhance.Brightness(image).enhance(0.8),
    "cropped, resized, noised, JPEG": lambda image: jpeg(
        noised(resized(cropped(image, 0.02, 0.04, 0.03, 0.01), 384), 8), 60
    ),
}
