"""Loose copies of a picture: everything is there, and nothing is exact."""

import random

import numpy as np
from PIL import Image
from scipy import ndimage

_BICUBIC = Image.Resampling.BICUBIC


def roughened(image: Image.Image, rng: random.Random, by: float, cast: float = 1) -> Image.Image:
    """Every part about `by` of the page out of place. `cast` scales a change of shade."""
    noise = np.random.default_rng(rng.getrandbits(32))
    coarse = noise.normal(0, by * image.width, (2, 4, 4)).astype(np.float32)
    push = [np.asarray(Image.fromarray(part).resize(image.size, _BICUBIC)) for part in coarse]
    where = np.indices((image.height, image.width)) + np.array(push)
    bands = [
        255 * (ndimage.map_coordinates(band / 255, where, order=1, mode="nearest")) ** power
        for band, power in zip(
            np.moveaxis(np.asarray(image), 2, 0), noise.uniform(0.75, 1.3, 3) ** cast, strict=True
        )
    ]
    return Image.fromarray(np.dstack(bands).astype(np.uint8))


def sketched(photograph: Image.Image, rng: random.Random) -> Image.Image:
    """As if drawn from a description: a few flat shapes, roughly in place and roughly in colour."""
    noise, side = np.random.default_rng(rng.getrandbits(32)), rng.randint(56, 112)
    small = roughened(photograph.resize((128, 128)), rng, rng.uniform(0.02, 0.07), 0.2)
    colours = np.asarray(small.resize((side, side), Image.Resampling.BOX), float).reshape(-1, 3)
    points = np.column_stack([colours, np.indices((side, side)).reshape(2, -1).T * 80 / side])
    centres = points[noise.choice(len(points), rng.randint(8, 20), replace=False)]
    for _ in range(6):  # k-means, on colour and place
        nearest = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        members = [nearest == number for number in np.unique(nearest)]
        centres = np.array([points[member].mean(axis=0) for member in members])
    areas = [ndimage.gaussian_filter(np.float32(m).reshape(side, side), 0.8) for m in members]
    enlarged = [Image.fromarray(area).resize(photograph.size, _BICUBIC) for area in areas]
    shapes = np.array(enlarged).argmax(axis=0)
    paints = centres[:, :3] + noise.normal(0, 5, (len(areas), 3))
    paints += noise.normal(0, 12, (len(areas), 1))
    forgotten = noise.random(len(areas)) < 0.15
    paints[forgotten] = noise.permutation(paints)[forgotten]
    # Some shapes get a mottled fill, which is how a drawing suggests leaves or fur.
    mottle = Image.fromarray(np.float32(noise.normal(0, 14, (96, 96)))).resize(photograph.size)
    mottled = (noise.random(len(areas)) < 0.3)[shapes] * np.asarray(mottle)
    return Image.fromarray(np.clip(paints[shapes] + mottled[..., None], 0, 255).astype(np.uint8))
