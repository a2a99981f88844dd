"""One image as maps of what it shows, with as little as possible of how it was drawn."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from PIL import Image

from irg_bench.judges.official.filters import (
    Maps,
    blur,
    dilate,
    erode,
    halve,
    halve_keeping_peaks,
    length,
    ramp,
    slopes,
    soften,
)

#: Maps are made at twice this size and kept at this one, whatever the image's shape.
SIZE = 128
# The layers of `Drawing.maps`.
EDGES = slice(0, 6)  # by direction
HUES = slice(6, 12)
FILL = slice(12, 15)  # the colour of areas, without lines and type
STROKES = slice(15, 21)  # the hue of lines, however thin
SPOTS = slice(21, 22)
STRAIGHT = 22  # near 1 on lines and near 0 on type
# The layers of `Drawing.guide`. Upright and level edges are there twice: they carry a layout.
GUIDE_INK, GUIDE_EDGES = slice(0, 3), slice(0, 5)

Frame: TypeAlias = tuple[float, float, float, float]

_TURNS = np.arange(6, dtype=np.float32)[:, None, None] * np.float32(np.pi / 3)


@dataclass(frozen=True)
class Drawing:
    maps: Maps
    #: A half-size summary of edges and colours, by which two drawings are aligned.
    guide: Maps
    #: The tint that was taken out, as red, green and blue from 0 to 1.
    paper: Maps
    #: The part of the image that was read: left, top, right and bottom, in its pixels.
    frame: Frame
    #: That part on white paper, 256 px square, as red, green and blue from 0 to 1.
    rgb: Maps

    @property
    def clean(self) -> Image.Image:
        """The image on white paper, without grain."""
        return _without_grain(self.rgb)

    def from_image(self, point: complex) -> complex:
        """A pixel's place as shares of the frame: across + down·i."""
        left, top, right, bottom = self.frame
        return complex((point.real - left) / (right - left), (point.imag - top) / (bottom - top))

    def to_image(self, place: complex) -> complex:
        left, top, right, bottom = self.frame
        return complex(left + place.real * (right - left), top + place.imag * (bottom - top))


def read(image: Image.Image) -> Drawing:
    rgb = _pixels(image)
    frame: Frame = (0, 0, *image.size)
    if box := _mounted_picture(rgb):
        sides = np.tile(image.size, 2) / (2 * SIZE)
        left, top, right, bottom = (sides * box).tolist()
        frame = left, top, right, bottom
        rgb = _pixels(image, frame)
    paper = _paper(rgb)
    return describe(np.minimum(rgb / paper[:, None, None], 1), paper, frame)


def describe(rgb: Maps, paper: Maps, frame: Frame) -> Drawing:
    colour = opponents(rgb)
    smooth = soften(colour)
    edges, straight = _edges(smooth)
    half = halve(smooth)
    # Closing removes dark strokes and type, and leaves the areas between them.
    closed = erode(dilate(halve(rgb), 1), 1)
    fill = _fill(opponents(closed))
    strokes = soften(opponents(halve(rgb) - closed))
    amount = length(strokes)
    strokes *= ramp(amount, 0.015, 0.06) / (amount + 1e-6)
    maps = np.concatenate(
        [edges, _hues(half), fill, _hues(strokes), _spots(colour[:1]), straight[None]]
    )
    return Drawing(maps, _guide(edges, straight, fill), paper, frame, rgb)


def _pixels(image: Image.Image, box: Frame | None = None) -> Maps:
    small = image.resize((2 * SIZE, 2 * SIZE), Image.Resampling.BILINEAR, box)
    return np.ascontiguousarray(np.asarray(small).transpose(2, 0, 1), dtype=np.float32) / 255


def _mounted_picture(rgb: Maps) -> tuple[int, int, int, int] | None:
    """The box of a picture that fills a rectangle within an even, pale or black margin.

    A figure on paper is no such picture and keeps its margins, so a lone shape keeps its place.
    """
    mount = np.median(rgb[:, :: 2 * SIZE - 1, :: 2 * SIZE - 1].reshape(3, -1), axis=1)
    inked = np.abs(soften(rgb) - mount[:, None, None]).max(axis=0) > 0.06
    rows, columns = (np.flatnonzero(inked.mean(axis=axis) > 0.02) for axis in (1, 0))
    if not (mount.min() > 0.8 or mount.max() < 0.1) or not rows.size or not columns.size:
        return None
    first, last = np.array([columns[0], rows[0]]), np.array([columns[-1], rows[-1]])
    margins = np.array([first, 2 * SIZE - 1 - last])
    uneven = np.abs(margins[0] - margins[1]) > 0.5 * margins.sum(axis=0) + 2
    if not margins.any() or uneven.any() or np.prod(last - first) < 0.35 * inked.size:
        return None
    (left, top), (right, bottom) = first + 3, last - 3
    sides = [*inked[[top, bottom], left:right], *inked[top:bottom, [left, right]].T]
    plain = rgb[:, top:bottom, left:right].std(axis=(1, 2)).max() < 0.03
    if plain or min(side.mean() for side in sides) < 0.5 or np.concatenate(sides).mean() < 0.85:
        return None
    # Two pixels of each margin's edge are a blend of margin and picture.
    (left, top), (right, bottom) = first + 2 * (margins[0] > 0), last + 1 - 2 * (margins[1] > 0)
    return int(left), int(top), int(right), int(bottom)


def _without_grain(rgb: Maps) -> Image.Image:
    smooth = soften(soften(soften(rgb)))
    detail = rgb - smooth
    clean = smooth + detail * ramp(soften(np.abs(detail).max(axis=0)), 0.012, 0.03)
    clean = np.rint(np.minimum(clean / 0.975, 1) * 255)
    return Image.fromarray(clean.astype(np.uint8).transpose(1, 2, 0))


def _paper(rgb: Maps) -> Maps:
    """The colour of a pale, even border, or white where there is none."""
    small = halve(rgb, 2)
    border = np.concatenate([small[:, 0], small[:, -1], small[:, :, 0], small[:, :, -1]], axis=1)
    colour = np.median(border, axis=1)
    even = np.mean(np.abs(border - colour[:, None]).max(axis=0) < 0.04, dtype=np.float32)
    pale = ramp(colour.min(), 0.68, 0.78)
    paper: Maps = 1 - (1 - colour) * pale * np.clip((even - 0.6) / (0.8 - 0.6), 0, 1)
    return paper.astype(np.float32)


def _edges(colour: Maps) -> tuple[Maps, Maps]:
    """Edge strength in six directions, and how far the edges near a point run one way."""
    down, across = slopes(colour)
    yy, xx, xy = (
        np.einsum("cij,cij->ij", *p) for p in ((down,) * 2, (across,) * 2, (down, across))
    )
    tensor = soften(halve(np.stack([xx + yy, xx - yy, 2 * xy])))
    energy = length(tensor[1:]) + 1e-9
    facing = (tensor[1] * np.cos(_TURNS) + tensor[2] * np.sin(_TURNS)) / energy
    # Grain has edges everywhere, so the quietest quarter of the image sets a floor.
    floor = min(2 * float(np.sqrt(np.quantile(tensor[0, ::2, ::2], 0.25))), 0.015)
    strength = np.maximum(np.sqrt(tensor[0]) - floor, 0)
    mixed = 1 - energy / (tensor[0] + 1e-9)
    edges = strength * (ramp(facing, 0.2, 0.9) * (1 - mixed) + 0.6 * mixed)
    wide = soften(soften(tensor))
    return edges, ramp(length(wide[1:]) / (wide[0] + 1e-6), 0.6, 0.9)


def _hues(colour: Maps) -> Maps:
    """Chroma in six overlapping hues."""
    chroma = length(colour[1:]) + 1e-9
    facing = (colour[1] * np.cos(_TURNS) + colour[2] * np.sin(_TURNS)) / chroma
    return chroma * ramp(facing, 0.55, 1)


def opponents(rgb: Maps) -> Maps:
    """Lightness, red against green, and yellow against blue."""
    red, green, blue = rgb
    light = 0.3 * red + 0.5 * green + 0.2 * blue
    return np.stack([light, 0.6 * (red - green), 0.35 * (red + green - 2 * blue)])


def _fill(colour: Maps) -> Maps:
    # Two pastels differ more to the eye than two strong shades that are as far apart.
    return np.concatenate([0.8 * colour[:1], colour[1:] * 0.6 / (length(colour[1:]) + 0.3)])


def _spots(light: Maps) -> Maps:
    """Dark marks thicker than a line and smaller than a shape: arrowheads and dots."""
    small = erode(dilate(light, 5), 5) - light
    return halve_keeping_peaks(erode(small, 1))


def _guide(edges: Maps, straight: Maps, fill: Maps) -> Maps:
    lines = halve(edges / (edges + 0.03) * (0.4 + 0.6 * straight))
    areas = halve(fill)
    areas = areas - blur(areas, 8)
    return soften(np.concatenate([(lines[::2] + lines[1::2]) / 2, lines[[0, 3]], 1.2 * areas]))
