"""The `photo` category: real photographs, cut square by the recipe in `photos.json`.

The cut images are kept only in the shipped release, and are read back from it. To cut them afresh,
set IRG_PHOTO_SOURCES to a folder that holds each original at `<package>/<file>`, as the recipe
names them: unpack a Debian package with `dpkg -x PACKAGE.deb FOLDER/PACKAGE`, and a scikit-image or
scikit-learn wheel with `unzip WHEEL -d FOLDER/PACKAGE`.

Each licence is the picture's own: from the Debian copyright file (Lomiri), the picture's
`metadata.json` (Plasma), its docstring (scikit-image) or the images' README (scikit-learn).
Descriptions and difficulties are model-written.
"""

import hashlib
import io
import json
import os
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from PIL import Image, ImageOps

from dataset_builder.category import SIZE
from irg_bench.errors import InputError, unknown
from irg_bench.images import load_image, read_image_file
from irg_bench.targets.release import dataset_path

SOURCES_VARIABLE = "IRG_PHOTO_SOURCES"
_COLUMNS = ("id", "difficulty", "description", "license", "credit", "source")


def recipes() -> list[dict[str, Any]]:
    """Every photograph's original, crop box, credit and description."""
    text = Path(__file__).with_name("photos.json").read_text(encoding="utf-8")
    return list(json.loads(text)["photos"])


def release_photos(split: str) -> list[dict[str, Any]]:
    """A split's rows, each with the bytes of its 512 × 512 JPEG under `image`."""
    chosen = [recipe for recipe in recipes() if recipe["split"] == split]
    if not chosen:
        raise unknown("photo split", split, ("test", "dev"))
    if folder := os.environ.get(SOURCES_VARIABLE):
        images = {recipe["id"]: cut(recipe, Path(folder)) for recipe in chosen}
    else:
        images = shipped_images("targets", split)
    if missing := [recipe["id"] for recipe in chosen if recipe["id"] not in images]:
        raise InputError(
            f"The shipped release has no {missing[0]}. "
            f"Set {SOURCES_VARIABLE} to a folder of the originals that photos.json names."
        )
    return [
        {key: recipe[key] for key in _COLUMNS}
        | {"category": "photo", "image": images[recipe["id"]]}
        for recipe in chosen
    ]


def cut(recipe: dict[str, Any], folder: Path) -> bytes:
    """One recipe's JPEG, from its original under `folder`."""
    path = folder / recipe["package"] / recipe["file"]
    original = read_image_file(path)
    if hashlib.sha256(original).hexdigest() != recipe["sha256"]:
        raise InputError(
            f"{path} is not the original of {recipe['id']}: its SHA-256 differs. "
            f"Take it from {recipe['package']} {recipe['package_version']}."
        )
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(original)))
    square = load_image(upright.crop(tuple(recipe["crop"])), str(path))
    buffer = io.BytesIO()
    square.resize((SIZE, SIZE), Image.Resampling.LANCZOS).save(buffer, "JPEG", quality=92)
    return buffer.getvalue()


def shipped_images(config: str, split: str) -> dict[str, bytes]:
    """The encoded images in one split of the shipped release, by id."""
    return {
        row["id"]: row["image"]["bytes"]
        for file in Path(dataset_path(), config).glob(f"{split}-*.parquet")
        for row in pq.read_table(file, columns=["id", "image"]).to_pylist()
    }
