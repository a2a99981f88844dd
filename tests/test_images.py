import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from irg_bench.images import ImageError, image_hash, load_image, png_bytes
from tests.toys import picture


def saved(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_exif_rotation_is_applied_once(format):
    image = Image.new("RGB", (64, 32), "white")
    image.paste("red", (0, 0, 32, 32))
    exif = Image.Exif()
    exif[0x0112] = 6  # shown turned a quarter clockwise, so the left half comes to the top
    loaded = load_image(load_image(saved(image, format, exif=exif)))
    assert loaded.size == (32, 64)
    assert loaded.getpixel((16, 8)) == pytest.approx((255, 0, 0), abs=8)


def clear_palette():
    image = Image.new("P", (8, 8), 0)
    image.putpalette([0, 0, 0])
    return saved(image, transparency=0)


@pytest.mark.parametrize(
    ("file", "colour"),
    [
        (saved(Image.new("RGBA", (8, 8), (0, 0, 0, 0))), (255, 255, 255)),
        (
            saved(Image.new("RGBA", (8, 8), (255, 0, 0, 128)), "WEBP", lossless=True),
            (255, 127, 127),
        ),
        (saved(Image.new("LA", (8, 8), (0, 0))), (255, 255, 255)),
        (saved(Image.new("RGB", (8, 8)), transparency=(0, 0, 0)), (255, 255, 255)),
        (clear_palette(), (255, 255, 255)),
        (saved(Image.new("RGB", (8, 8), "blue"), "GIF"), (0, 0, 255)),
        (saved(Image.new("L", (8, 8), 90)), (90, 90, 90)),
        (saved(Image.new("1", (8, 8), 1)), (255, 255, 255)),
        (saved(Image.new("I;16", (8, 8), 0x8080)), (128, 128, 128)),
        (saved(Image.new("I;16", (8, 8), 200)), (1, 1, 1)),
        (saved(Image.new("F", (8, 8), 0.5), "TIFF"), (128, 128, 128)),
        (saved(Image.new("CMYK", (8, 8), (255, 0, 0, 0)), "JPEG"), (0, 255, 255)),
        (np.full((8, 8, 3), 0.2), (51, 51, 51)),
        (np.full((8, 8, 3), 1.01), (255, 255, 255)),
        (np.full((8, 8, 3), 255.2), (255, 255, 255)),
        (np.full((8, 8), 7, np.uint8), (7, 7, 7)),
    ],
    ids=range(16),
)
def test_every_colour_mode_becomes_rgb_on_white(file, colour):
    loaded = load_image(file)
    assert loaded.mode == "RGB"
    assert loaded.getpixel((4, 4)) == pytest.approx(colour, abs=1)


@pytest.mark.parametrize(
    ("size", "kept"), [((2048, 1024), (512, 256)), ((3, 9000), (1, 512)), ((40, 30), (40, 30))]
)
def test_images_keep_their_shape_and_are_never_enlarged(size, kept):
    assert load_image(Image.new("RGB", size)).size == kept


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "corrupt"),
        (b"<html>Not found</html>", "corrupt"),
        (saved(picture(1, (300, 300)), "JPEG")[:900], "corrupt"),
        (saved(Image.new("1", (7100, 7100))), "50 megapixels"),
        (saved(Image.new("1", (20000, 10000))), "50 megapixels"),
        (saved(picture(1)) + bytes(50_000_000), "50 MB"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    (tmp_path / "holiday.png").write_bytes(content)
    with pytest.raises(ImageError, match=rf"holiday\.png.*{cause}"):
        load_image(tmp_path / "holiday.png")


def test_what_is_sent_on_has_the_pixels_and_none_of_the_metadata():
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Comment", "the answer is a cat")
    for file in (saved(picture(1), pnginfo=notes), saved(picture(1)) + b"the answer is a cat"):
        sent = png_bytes(load_image(file))
        assert b"cat" not in sent
        assert Image.open(io.BytesIO(sent)).tobytes() == picture(1).tobytes()


def test_an_image_edited_in_place_gets_a_new_hash_and_file():
    mine = load_image(saved(picture(1)))
    before = image_hash(mine), png_bytes(mine)
    mine.putpixel((0, 0), (1, 2, 3))
    again = load_image(mine)
    assert image_hash(again) != before[0]
    assert png_bytes(again) != before[1]


@given(st.sampled_from(["PNG", "JPEG", "WEBP", "GIF"]), st.integers(0, 400), st.binary(max_size=6))
def test_a_damaged_file_loads_or_gives_our_error(format, at, junk):
    file = saved(picture(1), format)
    try:
        assert load_image(file[:at] + junk + file[at + len(junk) :], "x.img").mode == "RGB"
    except ImageError as error:
        assert "x.img" in str(error)


def test_a_small_png_with_much_compressed_metadata_is_read():
    info = PngImagePlugin.PngInfo()
    info.add_itxt("XML:com.adobe.xmp", "<rdf:li>history</rdf:li>" * 60_000, zip=True)
    file = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(file, "PNG", pnginfo=info)
    assert len(file.getvalue()) < 5000
    assert load_image(file.getvalue()).getpixel((0, 0)) == (255, 0, 0)
