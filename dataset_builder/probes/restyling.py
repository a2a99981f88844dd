"""Changes to a picture that leave what it shows alone, including those image generators make."""

import io
import random
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image, ImageChops, ImageFilter
from scipy import ndimage

from dataset_builder.category import SIZE, Category, Spec, Style
from dataset_builder.drawing.canvas import FONTS

_LANCZOS, _BICUBIC = Image.Resampling.LANCZOS, Image.Resampling.BICUBIC


def _margins(image: Image.Image, rng: random.Random) -> Image.Image:
    side = round(SIZE * rng.uniform(0.86, 0.96))
    return _placed(image.resize((side, side), _LANCZOS), (SIZE - side) // 2, (SIZE - side) // 2)


def _shift(image: Image.Image, rng: random.Random) -> Image.Image:
    # Shrinking first makes room, so that nothing leaves the page.
    spare_x, spare_y = rng.randint(8, 28), rng.randint(8, 28)
    smaller = image.resize((SIZE - spare_x, SIZE - spare_y), _LANCZOS)
    return _placed(smaller, rng.choice((0, spare_x)), rng.choice((0, spare_y)))


def _placed(image: Image.Image, left: int, top: int) -> Image.Image:
    """On a full page, with the edge pixels continued, as a wider view of a scene would be."""
    padding = ((top, SIZE - image.height - top), (left, SIZE - image.width - left), (0, 0))
    return Image.fromarray(np.pad(np.asarray(image), padding, mode="edge"))


def _wobble(image: Image.Image, rng: random.Random) -> Image.Image:
    cells, noise = rng.randint(10, 22), np.random.default_rng(rng.getrandbits(32))
    coarse = noise.normal(0, rng.uniform(0.8, 1.8), (2, cells, cells)).astype(np.float32)
    push = [np.asarray(Image.fromarray(part).resize(image.size, _BICUBIC)) for part in coarse]
    where = np.indices((image.height, image.width)) + np.array(push)
    bands = np.moveaxis(np.asarray(image), 2, 0)
    bent = [ndimage.map_coordinates(band, where, order=1, mode="nearest") for band in bands]
    return Image.fromarray(np.dstack(bent))


def _tint(image: Image.Image, rng: random.Random) -> Image.Image:
    paper = tuple(rng.randint(240, 253) for _ in range(3))
    return ImageChops.multiply(image, Image.new("RGB", image.size, paper))


def _soft(image: Image.Image, rng: random.Random) -> Image.Image:
    side = rng.randint(200, 320)
    return image.resize((side, side), _LANCZOS).resize(image.size, _BICUBIC)


def _blur(image: Image.Image, rng: random.Random) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(rng.uniform(0.7, 1.6)))


def _grain(image: Image.Image, rng: random.Random) -> Image.Image:
    shape = (image.height, image.width, rng.choice((1, 3)))
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, rng.uniform(4, 12), shape)
    return Image.fromarray(np.clip(np.asarray(image) + noise, 0, 255).astype(np.uint8))


def _size(image: Image.Image, rng: random.Random) -> Image.Image:
    side = rng.choice((256, 320, 384, 448, 768, 1024))
    return image.resize((side, side), _LANCZOS)


def _jpeg(image: Image.Image, rng: random.Random) -> Image.Image:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=rng.randint(40, 85))
    return Image.open(buffer).convert("RGB")


#: In the order in which they are applied.
_ON_PIXELS: dict[str, Callable[[Image.Image, random.Random], Image.Image]] = {
    "margins": _margins,
    "shift": _shift,
    "wobble": _wobble,
    "tint": _tint,
    "soft": _soft,
    "blur": _blur,
    "grain": _grain,
    "size": _size,
    "jpeg": _jpeg,
}
RESTYLINGS = ("font", "line_width", *_ON_PIXELS)
#: What another drawing program would change; the rest is what an image generator would.
CLEAN = ("font", "line_width", "margins", "shift", "tint")
ROUGH = tuple(name for name in RESTYLINGS if name not in CLEAN)


def choose_restyling(rng: random.Random) -> tuple[str, ...]:
    """One to five restylings: clean ones, rough ones, or both."""
    clean, rough = rng.choice(((2, 0), (3, 0), (0, 1), (0, 2), (1, 1), (2, 1), (3, 2)))
    names = rng.sample(CLEAN, clean) + rng.sample(ROUGH, rough)
    return tuple(name for name in RESTYLINGS if name in names)


def restyled(
    category: Category, spec: Spec, names: Sequence[str], rng: random.Random
) -> Image.Image:
    """The specification's picture with the named restylings, each of a random strength."""
    own = spec.get("look", spec).get("font")
    font = rng.choice([font for font in FONTS[:3] if font != own])
    # STIX is the narrowest family: text laid out for it must shrink in any other to keep its place.
    scale = rng.uniform(0.88, 1) * (0.85 if own == "STIXGeneral" else 1)
    style = Style(
        font=font if "font" in names else None,
        font_scale=scale if "font" in names else 1,
        line_scale=rng.choice((0.6, 0.75, 1.4, 1.8)) if "line_width" in names else 1,
    )
    return restyled_pixels(category.draw(spec, style), names, rng)


def restyled_pixels(image: Image.Image, names: Sequence[str], rng: random.Random) -> Image.Image:
    """With those of the named restylings that need no specification."""
    for name, change in _ON_PIXELS.items():
        if name in names:
            image = change(image, rng)
    return image
