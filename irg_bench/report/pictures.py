"""Embedding pictures in a page, each encoded once."""

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass

from PIL.Image import Image, Resampling

from irg_bench.errors import InputError
from irg_bench.games.presentation import Panel
from irg_bench.images import image_hash

_KEY_LENGTH = 16


@dataclass(frozen=True)
class Embedded:
    key: str
    uri: str
    width: int
    height: int


class Pictures:
    def __init__(self) -> None:
        self.by_key: dict[str, Embedded] = {}

    def add(self, image: Image, longest_side: int | None = None) -> Embedded:
        """Embed `image`, reduced to `longest_side`, unless it has been embedded already."""
        key = image_hash(image)[:_KEY_LENGTH]
        if key not in self.by_key:
            small, buffer = image.copy(), io.BytesIO()
            if longest_side:
                small.thumbnail((longest_side, longest_side), Resampling.LANCZOS)
            small.save(buffer, "WEBP", quality=80, method=1)
            self.by_key[key] = Embedded(key, data_uri(buffer.getvalue(), "webp"), *image.size)
        return self.by_key[key]


def panel_picture(panel: Panel, load: Callable[[str], Image]) -> Image | None:
    """Return the panel's picture, or None if it has none or its file is damaged."""
    try:
        if callable(panel.image):
            return panel.image(load)
        return load(panel.image) if panel.image else None
    except InputError:
        return None


def data_uri(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
