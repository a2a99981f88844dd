"""A board from above, and level by level.

A logged request holds the hash of its pixels, so every shape is a mask worked out in whole numbers,
which no library's way of drawing can change.
"""

import functools
from dataclasses import dataclass

import numpy as np
from PIL import Image

from irg_bench.games.lettering import text_width, write
from irg_bench.games.structures.board import HORIZONTAL, LEVELS, SIZE, VERTICAL, Board, Piece

_SIDE = 512
_PAINTS = {"red": "#e02424", "green": "#1e9e3e", "blue": "#2359e6", "yellow": "#ffd60a"}
_INK, _LINES, _GREY, _WRONG = "#000000", "#b4b4b4", "#c8c8c8", "#c400c4"
# Each level is drawn smaller, so that what lies under it shows round the edges.
_RADII = (25, 19, 13, 7)
_LAYER_RADIUS = 11
_LEGEND = {"washer": "washer", "nut": "nut", "screw": "screw", HORIZONTAL: "bridge"}


@dataclass(frozen=True)
class _Grid:
    left: int
    top: int
    #: The side of a cell.
    step: int

    def centre(self, row: int, column: int) -> tuple[int, int]:
        half = self.step // 2
        return self.left + column * self.step - half, self.top + row * self.step - half


_WHOLE = _Grid(40, 30, 56)
_LAYERS = [_Grid(36 + n % 2 * 252, 40 + n // 2 * 240, 24) for n in range(LEVELS)]


def top_down(board: Board) -> Image.Image:
    image = _top_down_paper().copy()
    for piece in sorted(board):
        _draw(image, _WHOLE, piece, _RADII[piece.level - 1], _INK, _PAINTS[piece.colour])
    return image


def layered(board: Board) -> Image.Image:
    return _layers(board, _layered_paper(marked=False).copy())


def compared(board: Board, target: Board) -> Image.Image:
    """For reports: level by level, with wrong pieces boxed and missing ones in outline."""
    image = _layered_paper(marked=True).copy()
    for piece in sorted(target - board):
        _draw(image, _LAYERS[piece.level - 1], piece, _LAYER_RADIUS, _PAINTS[piece.colour], "white")
    _layers(board, image)
    for piece in board - target:
        grid = _LAYERS[piece.level - 1]
        _box(image, grid.centre(*piece.cells[0]), grid.centre(*piece.cells[-1]), grid.step // 2 + 3)
    return image


def _layers(board: Board, image: Image.Image) -> Image.Image:
    for piece in sorted(board):
        _draw(image, _LAYERS[piece.level - 1], piece, _LAYER_RADIUS, _INK, _PAINTS[piece.colour])
    return image


def _draw(image: Image.Image, grid: _Grid, piece: Piece, radius: int, edge: str, fill: str) -> None:
    _stamp(image, grid.centre(*piece.cell), piece.shape, radius, grid.step, edge, fill)


def _stamp(
    image: Image.Image,
    centre: tuple[int, int],
    shape: str,
    radius: int,
    step: int,
    edge: str,
    fill: str,
) -> None:
    corner = centre[0] - radius, centre[1] - radius
    image.paste(edge, corner, _mask(shape, radius, step, 0))
    image.paste(fill, corner, _mask(shape, radius, step, 1 if edge == _INK else 3))


@functools.cache
def _mask(shape: str, radius: int, step: int, inset: int) -> Image.Image:
    """The shape, less `inset` pixels all round. A bridge reaches `step` pixels further."""
    if shape == VERTICAL:
        return _mask(HORIZONTAL, radius, step, inset).transpose(Image.Transpose.TRANSPOSE)
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + step + 1]
    square = radius * 6 // 7 - inset
    inside = {
        "washer": abs(x) + abs(y) <= radius - inset * 3 // 2,
        "nut": (abs(x) <= square) & (abs(y) <= square),
        "screw": x * x + y * y <= (radius - inset) * (radius - inset - 1),
        HORIZONTAL: (-square <= x) & (x <= step + square) & (abs(y) <= radius * 3 // 4 - inset),
    }[shape]
    return Image.fromarray(inside.astype(np.uint8) * 255)


def _box(image: Image.Image, first: tuple[int, int], last: tuple[int, int], reach: int) -> None:
    left, top = first[0] - reach, first[1] - reach
    right, bottom = last[0] + reach + 1, last[1] + reach + 1
    for x in (left, right - 3):
        image.paste(_WRONG, (x, top, x + 3, bottom))
    for y in (top, bottom - 3):
        image.paste(_WRONG, (left, y, right, y + 3))


@functools.cache
def _top_down_paper() -> Image.Image:
    image = Image.new("RGB", (_SIDE, _SIDE), "white")
    _rule(image, _WHOLE, 24)
    _legend(image)
    return _few_greys(image)


@functools.cache
def _layered_paper(*, marked: bool) -> Image.Image:
    image = Image.new("RGB", (_SIDE, _SIDE), "white")
    for level, grid in enumerate(_LAYERS, 1):
        _rule(image, grid, 17)
        title = "Level 1 (ground)" if level == 1 else f"Level {level}"
        write(image, (grid.left + SIZE * grid.step // 2, grid.top - 29), title, 19)
    if marked:
        _box(image, (110, 495), (110, 495), 12)
        write(image, (166, 496), "wrong", 20)
        _stamp(image, (290, 495), "nut", _LAYER_RADIUS, 0, _GREY, "white")
        write(image, (354, 496), "missing", 20)
    else:
        _legend(image)
    return _few_greys(image)


def _few_greys(image: Image.Image) -> Image.Image:
    """So that a picture fits a PNG's palette."""
    return image.point(lambda value: value // 16 * 17)


def _rule(image: Image.Image, grid: _Grid, height: int) -> None:
    length = SIZE * grid.step + 1
    for n in range(SIZE + 1):
        x, y = grid.left + n * grid.step, grid.top + n * grid.step
        image.paste(_LINES, (x, grid.top, x + 1, grid.top + length))
        image.paste(_LINES, (grid.left, y, grid.left + length, y + 1))
    for n in range(1, SIZE + 1):
        x, y = grid.centre(n, n)
        write(image, (x, grid.top - height // 2 - 1), str(n), height)
        write(image, (grid.left - height // 2 - 2, y + 1), str(n), height)


def _legend(image: Image.Image) -> None:
    left = 48
    for shape, name in _LEGEND.items():
        reach = 20 * (shape == HORIZONTAL)
        _stamp(image, (left, 495), shape, _LAYER_RADIUS, reach, _INK, _GREY)
        width = text_width(name, 20)
        write(image, (left + reach + 18 + width // 2, 496), name, 20)
        left += width + 56
