"""Loading any image into the one form in which images are shown, stored and judged.

Images that come out of this module are treated as immutable, so their hash and their PNG are
computed once. Code that we do not control gets a copy.
"""

import contextlib
import hashlib
import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from PIL import Image, ImageCms, ImageOps, PngImagePlugin, UnidentifiedImageError

from irg_bench.errors import InputError

MAX_PIXELS = 50_000_000
MAX_BYTES = 50_000_000
MAX_SIDE = 512
# Pillow calls a PNG corrupt if one block of metadata unpacks to 1 MB, as Photoshop's XMP can.
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, MAX_BYTES)
# Pillow knows more formats, but some (EPS) hand the file to another program.
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "PPM", "AVIF")
SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".ppm", ".pgm"}
    | {".avif"}
)

ImageSource: TypeAlias = (
    Image.Image | str | os.PathLike[str] | bytes | Mapping[str, Any] | np.ndarray[Any, Any]
)


class ImageError(InputError):
    """An image is missing, corrupt or over the limit."""


def load_image(source: ImageSource, name: str | None = None) -> Image.Image:
    """A new upright RGB image on white, at most 512 px on its longer side.

    `source` is a PIL image, a path, a file's bytes, an array, or a `datasets` image cell.
    `name` is what an error calls it.
    """
    if isinstance(source, Mapping):
        name = name or source.get("path")
        source = source.get("bytes") or source.get("path") or b""
    if isinstance(source, str | os.PathLike):
        name = name or os.fspath(source)
        source = read_image_file(Path(source))
    name = name or "The image"
    try:
        image = _open(source, name)
        if not 0 < image.width * image.height <= MAX_PIXELS:
            raise ImageError(
                f"{name} is {image.width} × {image.height} pixels; "
                "an image must have between one pixel and 50 megapixels."
            )
        image.load()
        result = _shrink(_to_rgb(_upright(image)))
    except ImageError:
        raise
    except Image.DecompressionBombError:
        raise ImageError(f"{name} is over the limit of 50 megapixels. Reduce it.") from None
    except UnidentifiedImageError:
        raise ImageError(
            f"{name} is corrupt, or not an image in one of {', '.join(_FORMATS)}."
        ) from None
    except Exception as error:  # Pillow's decoders raise many types on damaged files
        raise ImageError(f"{name} is corrupt: {error}") from error
    if isinstance(source, bytes) and _is_plain_png(image, source) and result.size == image.size:
        vars(result)["_irg_png"] = source
    result.info = {}
    return result


def read_image_file(path: Path) -> bytes:
    """An image file's bytes, refused before reading if there are too many."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ImageError(f"{path} is over the limit of 50 MB an image. Reduce it.")
        return path.read_bytes()
    except OSError as error:
        raise ImageError(f"Cannot read the image {path}: {error.strerror}.") from error


def image_hash(image: Image.Image) -> str:
    """The SHA-256 of an RGB image's size and pixels, whichever encoder wrote them."""
    kept = vars(image)
    if "_irg_hash" not in kept:
        sha = hashlib.sha256(f"{image.width}x{image.height}:".encode())
        sha.update(image.tobytes())
        kept["_irg_hash"] = sha.hexdigest()
    return str(kept["_irg_hash"])


def png_bytes(image: Image.Image) -> bytes:
    """The image as a PNG with no metadata."""
    kept = vars(image)
    if "_irg_png" not in kept:
        buffer = io.BytesIO()
        # Saving sets attributes on the image, which other threads may be saving too.
        image.copy().save(buffer, "PNG", compress_level=2)
        kept["_irg_png"] = buffer.getvalue()
    return bytes(kept["_irg_png"])


def _open(source: object, name: str) -> Image.Image:
    if isinstance(source, Image.Image):
        return source
    if isinstance(source, np.ndarray):
        return _from_array(source, name)
    if not isinstance(source, bytes):
        raise ImageError(
            f"{name} is a {type(source).__name__}. Give a PIL image, a path, bytes or an array."
        )
    if len(source) > MAX_BYTES:
        raise ImageError(f"{name} is over the limit of 50 MB an image. Reduce it.")
    Image.init()
    return Image.open(io.BytesIO(source), formats=[f for f in _FORMATS if f in Image.OPEN])


def _from_array(array: np.ndarray[Any, Any], name: str) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.ndim not in (2, 3) or (array.ndim == 3 and array.shape[2] > 4):
        raise ImageError(f"{name} has shape {array.shape}; expected (height, width, channels).")
    return Image.fromarray(_eight_bits(array, name, wide=array.dtype == np.uint16))


def _eight_bits(array: np.ndarray[Any, Any], name: str, *, wide: bool) -> np.ndarray[Any, Any]:
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ImageError(f"{name} holds values that are not finite.")
    # Decoders and resampling overshoot a little, so floats get some slack and are then clipped.
    is_float = array.dtype.kind == "f"
    if array.dtype.kind == "b" or (is_float and array.max() <= 1.5):
        top = 1
    else:
        top = 65535 if wide or (not is_float and array.max() > 255) else 255
    slack = top * 0.5 * is_float
    if array.min() < -slack / 2 or array.max() > top + slack:
        raise ImageError(f"{name} holds values well outside 0 to {top}. Rescale it.")
    return np.asarray(np.rint(np.clip(array.astype(np.float32) * (255 / top), 0, 255)), np.uint8)


def _upright(image: Image.Image) -> Image.Image:
    # Viewers show a picture whose EXIF block is damaged, unrotated; so do we.
    with contextlib.suppress(Exception):
        return ImageOps.exif_transpose(image)
    return image.copy()


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":
        # Pillow's own conversion clips 16-bit values at 255.
        values = np.asarray(image)
        grey = _eight_bits(values, "The image", wide=image.mode.startswith("I;16"))
        if isinstance(clear := image.info.get("transparency"), int):
            grey[values == clear] = 255
        return Image.fromarray(grey).convert("RGB")
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        rgba = (image.convert("LA") if image.mode == "La" else image).convert("RGBA")
        image = Image.alpha_composite(Image.new("RGBA", rgba.size, "white"), rgba).convert("RGB")
    if profile and image.mode in ("RGB", "CMYK"):
        with contextlib.suppress(ImageCms.PyCMSError, OSError):
            own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "sRGB" not in ImageCms.getProfileDescription(own):
                srgb = ImageCms.createProfile("sRGB")
                image = ImageCms.profileToProfile(image, own, srgb, outputMode="RGB") or image
    return image if image.mode == "RGB" else image.convert("RGB")


def _shrink(image: Image.Image) -> Image.Image:
    scale = MAX_SIDE / max(image.size)
    if scale >= 1:
        return image
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return image.resize(size, Image.Resampling.LANCZOS)


def _is_plain_png(image: Image.Image, data: bytes) -> bool:
    """Whether the file holds 8-bit RGB pixels and nothing else, so it can be kept as it is."""
    if image.format != "PNG" or data[24:26] != b"\x08\x02":
        return False
    at = 8
    while data[at + 4 : at + 8] in (b"IHDR", b"IDAT"):
        at += 12 + int.from_bytes(data[at : at + 4])
    return data[at + 4 : at + 8] == b"IEND" and at + 12 == len(data)
