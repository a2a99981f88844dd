"""The frontier track's real pictures: `photo`, `painting`, `map` and `science_figure`.

`pictures.json` has each one's credit, the evidence for its licence and a model-written description.
The files are stored only in the shipped release. To add or replace one, give its SHA-256 there,
and set IRG_PHOTO_SOURCES to a folder that holds it at `frontier/<file>`.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from dataset_builder.categories.photos import SOURCES_VARIABLE, shipped_images
from irg_bench.errors import InputError


def recipes() -> list[dict[str, Any]]:
    """Every picture's file name, SHA-256, credit and description."""
    text = Path(__file__).with_name("pictures.json").read_text(encoding="utf-8")
    return list(json.loads(text)["pictures"])


def release_pictures(split: str) -> list[dict[str, Any]]:
    """A split's rows, each with its file's bytes under `image`. They have no difficulty."""
    files = list(shipped_images("frontier", split).values())
    if folder := os.environ.get(SOURCES_VARIABLE):
        files += [p.read_bytes() for p in Path(folder, "frontier").glob("*/*") if p.is_file()]
    images = {hashlib.sha256(file).hexdigest(): file for file in files}
    chosen = [recipe for recipe in recipes() if recipe["split"] == split]
    if missing := [recipe["file"] for recipe in chosen if recipe["sha256"] not in images]:
        raise InputError(
            f"No picture has the SHA-256 that pictures.json gives for {missing[0]}. "
            f"Set {SOURCES_VARIABLE} to a folder that holds frontier/{missing[0]}."
        )
    return [r | {"image": images[r["sha256"]], "difficulty": None} for r in chosen]
