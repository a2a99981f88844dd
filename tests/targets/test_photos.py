"""The photographs' recipe, and the two places from which their images come."""

import hashlib
import io

import pytest
from PIL import Image

from dataset_builder.categories.photos import cut, release_photos
from irg_bench.errors import InputError


@pytest.fixture
def recipe(tmp_path):
    """A recipe for the blue right half of a red and blue original."""
    original = Image.new("RGB", (1200, 600), "red")
    original.paste("blue", (600, 0, 1200, 600))
    (tmp_path / "pictures").mkdir()
    original.save(path := tmp_path / "pictures" / "flag.png")
    return {
        "id": "photo-test-00",
        "package": "pictures",
        "package_version": "1.0",
        "file": "flag.png",
        "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
        "crop": [600, 0, 1200, 600],
    }


def test_a_photo_is_cut_from_its_crop_box(recipe, tmp_path):
    image = Image.open(io.BytesIO(cut(recipe, tmp_path)))
    assert (image.format, image.size) == ("JPEG", (512, 512))
    assert image.getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=3)


def test_a_changed_original_is_refused(recipe, tmp_path):
    Image.new("RGB", (1200, 600)).save(tmp_path / "pictures" / "flag.png")
    with pytest.raises(InputError, match=r"SHA-256 differs.*pictures 1\.0"):
        cut(recipe, tmp_path)


def test_the_release_holds_25_different_credited_photos(monkeypatch):
    monkeypatch.delenv("IRG_PHOTO_SOURCES", raising=False)
    test, dev = release_photos("test"), release_photos("dev")
    assert (len(test), len(dev), len({row["image"] for row in test + dev})) == (20, 5, 25)
    for row in test + dev:
        assert Image.open(io.BytesIO(row["image"])).size == (512, 512)
        assert row["credit"] and row["license"] and row["source"].startswith("https://")
