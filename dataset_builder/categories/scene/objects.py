"""The things that scenes are made of, as drawn in objects.svg, and how much of each shows."""

import functools
import io
from dataclasses import dataclass
from importlib import resources
from xml.etree import ElementTree

import numpy as np
import resvg_py
from PIL import Image

from dataset_builder.category import SIZE, Spec
from dataset_builder.drawing.colours import COLOURS

#: Silhouettes are compared on a grid this many pixels to the cell.
CELL = 4
Mask = np.typing.NDArray[np.bool_]


@dataclass(frozen=True)
class Thing:
    one: str
    many: str
    width: float
    height: float
    colours: tuple[str, ...]
    usual_colour: str | None
    has_front: bool
    svg: str


@functools.cache
def things() -> dict[str, Thing]:
    source = resources.files(__package__).joinpath("objects.svg").read_text("utf-8")
    found = {}
    for symbol in ElementTree.fromstring(source):
        name = symbol.attrib["id"].replace("-", " ")
        width, height = map(float, symbol.attrib["viewBox"].split()[2:])
        found[name] = Thing(
            one=symbol.get("data-one", name),
            many=symbol.get("data-plural", f"{name}s"),
            width=width,
            height=height,
            colours=tuple(symbol.attrib["data-colours"].split()),
            usual_colour=symbol.get("data-usual"),
            has_front="data-faces" in symbol.attrib,
            svg="".join(ElementTree.tostring(part, "unicode") for part in symbol),
        )
    return found


def width(item: Spec) -> float:
    thing = things()[item["name"]]
    return float(item["height"] * thing.width / thing.height)


def centre(item: Spec) -> complex:
    return complex(item["x"], item["base"] - item["height"] / 2)


def markup(item: Spec, outline: float) -> str:
    """An item in place, with outlines this many pixels wide."""
    thing = things()[item["name"]]
    scale = item["height"] / thing.height
    across = -scale if item["facing"] == "left" else scale
    return (
        f'<g transform="translate({item["x"]} {item["base"]}) scale({across} {scale}) '
        f'translate({-thing.width / 2} {-thing.height})" color="{COLOURS[item["colour"]]}" '
        f'fill="currentColor" stroke="#2a2630" stroke-width="{outline / scale}" '
        f'stroke-linejoin="round" stroke-linecap="round">{thing.svg}</g>'
    )


def render(body: str) -> Image.Image:
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{SIZE}" height="{SIZE}">{body}</svg>'
    return Image.open(io.BytesIO(resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True)))


def silhouette(item: Spec) -> Mask:
    return _placed(item["name"], item["x"], item["base"], item["height"], item["facing"])


def showing(items: list[Spec]) -> list[float]:
    """The share of each item that later, nearer ones leave in view."""
    masks = [silhouette(item) for item in items]
    covered, shares = np.zeros_like(masks[0]), []
    for mask in reversed(masks):
        shares.append(float((mask & ~covered).sum() / mask.sum()))
        covered |= mask
    return shares[::-1]


def overlap(back: Spec, front: Spec) -> float:
    """The share of `back` that `front` covers."""
    return float((silhouette(back) & silhouette(front)).sum() / silhouette(back).sum())


@functools.lru_cache(maxsize=256)
def _placed(name: str, x: int, base: int, height: int, facing: str | None) -> Mask:
    across = width({"name": name, "height": height})
    shape = _shape(name).resize((round(across / CELL), round(height / CELL)), Image.Resampling.BOX)
    if facing == "left":
        shape = shape.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    sheet = Image.new("L", (SIZE // CELL, SIZE // CELL))
    sheet.paste(shape, (round((x - across / 2) / CELL), round((base - height) / CELL)))
    return np.asarray(sheet) > 80


@functools.cache
def _shape(name: str) -> Image.Image:
    item: Spec = {"name": name, "height": 100, "base": 100, "colour": "black", "facing": None}
    item["x"] = width(item) / 2
    return render(markup(item, 1)).getchannel("A").crop((0, 0, round(width(item)), 100))
