"""Text on the pictures that games show to players.

A logged request holds the hash of its pixels, and font rasterisers differ between machines. So the
letters come from a shipped sheet: printable ASCII, in a row, rendered from DejaVu Sans Mono Bold.
"""

import functools
from pathlib import Path

from PIL import Image

_FIRST, _COUNT = 32, 95


def text_width(text: str, height: int) -> int:
    return len(text) * _glyph(" ", height).width


def write(
    image: Image.Image, centre: tuple[int, int], text: str, height: int, colour: str = "black"
) -> None:
    """One line of `text`, `height` pixels from the top of its capitals to below its tails."""
    left = centre[0] - text_width(text, height) // 2
    for place, letter in enumerate(text):
        mask = _glyph(letter, height)
        image.paste(colour, (left + place * mask.width, centre[1] - height // 2), mask)


@functools.cache
def _glyph(letter: str, height: int) -> Image.Image:
    sheet = _sheet()
    width = sheet.width // _COUNT
    index = ord(letter if " " <= letter <= "~" else "?") - _FIRST
    cell = sheet.crop((index * width, 0, (index + 1) * width, sheet.height))
    return cell.resize((round(width * height / sheet.height), height), Image.Resampling.BOX)


@functools.cache
def _sheet() -> Image.Image:
    with Image.open(Path(__file__).with_suffix(".png")) as file:
        return file.convert("L")
