"""Small images that tests tell apart by their colour."""

import io

from PIL import Image


def swatch(number, **options):
    buffer = io.BytesIO()
    Image.new("RGB", (8, 8), (number % 256, number // 256, 0)).save(buffer, "PNG", **options)
    return buffer.getvalue()


def number_of(image):
    red, green, _ = image.getpixel((0, 0))
    return red + 256 * green


def write_files(folder, files):
    """A number stands for its swatch."""
    for name, content in files.items():
        data = swatch(content) if isinstance(content, int) else content
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def summary(found):
    """Each target's id, with its category and its swatch."""
    return {t.id: (t.category, number_of(t.load_images()[0])) for t in found.targets}
