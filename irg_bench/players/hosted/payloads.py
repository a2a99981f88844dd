"""What goes over the wire to a hosted model, and what comes back: images and JSON."""

import base64
import io
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pydantic_core
from PIL.Image import Image

from irg_bench.images import ImageError, load_image, png_bytes
from irg_bench.messages import ChatRequest, DrawRequest, Reply, Usage
from irg_bench.players.backend import TryAgain
from irg_bench.players.hosted.faults import OVERFLOW, REFUSAL, Rejection


@dataclass(frozen=True)
class Picture:
    """An image as it is sent."""

    mime: str
    base64: str

    @property
    def url(self) -> str:
        return f"data:{self.mime};base64,{self.base64}"


def picture(image: Image, lossy: bool = False) -> Picture:
    # Every turn sends the earlier images again, so the encoding stays with the image.
    kept, slot = vars(image), "_irg_jpeg64" if lossy else "_irg_png64"
    if slot not in kept:
        plain = image if image.mode == "RGB" else load_image(image)
        data = _jpeg_bytes(plain) if lossy else png_bytes(plain)
        mime = "image/png" if data.startswith(b"\x89PNG") else "image/jpeg"
        kept[slot] = Picture(mime, base64.b64encode(data).decode("ascii"))
    found: Picture = kept[slot]
    return found


def _jpeg_bytes(image: Image) -> bytes:
    buffer = io.BytesIO()
    image.copy().save(buffer, "JPEG", quality=95)
    return buffer.getvalue()


@dataclass(frozen=True)
class Dialogue:
    """A request's messages as roles and encoded parts, with no empty part or message."""

    messages: list[tuple[str, list[str | Picture]]]
    warnings: tuple[str, ...] = ()


def encode_dialogue(request: ChatRequest, limit: int) -> Dialogue:
    """Lossless if that fits in `limit` bytes; else the oldest images go as JPEG until it does.

    The first image, which in most games is the target, is always sent exactly.
    """
    images = [image for message in request.messages for image in message.images]
    size = sum(len(json.dumps(m.text)) + 100 * len(m.content) for m in request.messages)
    size += sum(len(picture(image).base64) for image in images)
    pictures = [picture(image) for image in images]
    warnings: tuple[str, ...] = ()
    for at in range(1, len(images)):
        if size <= limit:
            break
        small = picture(images[at], lossy=True)
        if (saved := len(pictures[at].base64) - len(small.base64)) > 0:
            pictures[at], size = small, size - saved
            warnings = (
                f"older images were sent as JPEG to keep requests under {limit / 1e6:g} MB",
            )
    remaining = iter(pictures)
    messages: list[tuple[str, list[str | Picture]]] = []
    for message in request.messages:
        parts = [p if isinstance(p, str) else next(remaining) for p in message.content]
        # A game shows a player its own empty reply when it asks again; providers reject that.
        parts = [p for p in parts if not isinstance(p, str) or p.strip()]
        messages.append((message.role, parts or ["(empty)"]))
    return Dialogue(messages, warnings)


def decode_image(data: object) -> Image:
    """A returned image, from its bytes or their base64."""
    try:
        if isinstance(data, str):
            data = base64.urlsafe_b64decode(data.rpartition(",")[2] + "==")
        if isinstance(data, bytes | Image):
            return load_image(data)
    except (ImageError, ValueError):
        pass
    raise TryAgain("the image that came back is corrupt").billed_for(Reply(usage=Usage(images=1)))


def nearest_shape(size: tuple[int, int], shapes: Iterable[str], separator: str) -> str:
    """Of shapes such as "3:2" or "1536x1024", the one whose aspect is nearest to `size`."""

    def distance(shape: str) -> float:
        width, height = map(int, shape.split(separator))
        return abs(math.log(width * size[1] / (height * size[0])))

    return min(shapes, key=distance)


def megapixel(size: tuple[int, int], widest: float = 3) -> tuple[int, int]:
    """A size of the same aspect with about 1024 × 1024 pixels, in steps of 16."""
    aspect = min(max(size[0] / size[1], size[1] / size[0]), widest)
    short = round(64 / math.sqrt(aspect))
    long = min(round(short * aspect), int(short * widest))
    return (16 * long, 16 * short) if size[0] >= size[1] else (16 * short, 16 * long)


def drawing_prompt(request: DrawRequest) -> str:
    """The prompt for a model that follows instructions, with the reason for asking again."""
    if not request.retry_reason:
        return request.prompt
    return (
        f"{request.prompt}\n\n(Your last reply could not be used: {request.retry_reason} "
        "Reply with the image, and do not draw this note.)"
    )


def merged(body: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    """`extra` laid over `body`, at every depth. Whatever is None is left out."""
    result = {}
    for name, value in {**body, **extra}.items():
        if isinstance(value, dict):
            under = body.get(name)
            value = merged(under if isinstance(under, dict) else {}, value)
        if value is not None:
            result[name] = value
    return result


def from_json(content: str | bytes) -> dict[str, Any]:
    """A successful response's body. Gateways put some errors there, and those are raised."""
    try:
        body = pydantic_core.from_json(content, cache_strings=False)
    except ValueError:
        body = json.loads(content)  # slower, but it accepts half of a surrogate pair
    if not isinstance(body, dict):
        raise TryAgain("the reply is not a JSON object")
    raise_inner_error(body)
    return body


def raise_inner_error(body: object) -> None:
    if error := dig(body, "error"):
        code = dig(error, "code")
        if isinstance(code, int) and 400 <= code < 600:
            raise Rejection(code, json.dumps(error))
        # With no status, only a refusal or a full context says that the server is not at fault.
        about_request = REFUSAL.is_in(text := json.dumps(error)) or OVERFLOW.is_in(text)
        raise Rejection(400 if about_request else 502, text)


def dig(data: Any, *path: str | int) -> Any:
    """The value at `path`, or None: servers omit fields freely."""
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data


def count(data: object, *path: str) -> int:
    found = dig(data, *path)
    return int(found) if isinstance(found, int | float) and 0 < found < math.inf else 0


def text_at(data: object, *path: str | int) -> str:
    found = dig(data, *path)
    return found.encode(errors="replace").decode() if isinstance(found, str) else ""
