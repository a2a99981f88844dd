import io
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from huggingface_hub import DatasetCard
from PIL import Image, ImageFilter

import irg_bench
from dataset_builder.categories import CATEGORIES
from dataset_builder.specifications import release_digests
from irg_bench.targets.sources import load_targets

FOLDER = Path(irg_bench.dataset_path())
SPLITS = ("test", "dev")
GENERATED = ("scene", "bar_chart", "pie_chart", "function_graph", "geometry", "diagram")


@pytest.fixture(scope="module")
def splits():
    files = {split: list(FOLDER.glob(f"targets/{split}-*")) for split in ("test", "dev")}
    return {split: pq.read_table(file).to_pylist() for split, (file,) in files.items()}


@pytest.fixture(scope="module")
def rows(splits):
    return splits["test"] + splits["dev"]


def picture(row):
    return Image.open(io.BytesIO(row["image"]["bytes"]))


@pytest.mark.slow
def test_load_dataset_opens_the_release_with_no_network(tmp_path):
    script = """
import socket, irg_bench
def refuse(*_): raise SystemExit("the network was used")
socket.socket.connect = socket.getaddrinfo = refuse
from datasets import load_dataset
rows = load_dataset(irg_bench.dataset_path(), "targets", split="test")
print(len(rows), rows[0]["image"].size, *rows.column_names)
"""
    environment = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    ran = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert ran.stdout.decode().strip() == (
        "140 (512, 512) id image category difficulty description description_source spec "
        "license credit source"
    ), ran.stderr


def test_the_splits_are_balanced(splits):
    for split, each in (("test", 20), ("dev", 5)):
        counts = Counter(row["category"] for row in splits[split])
        assert counts == dict.fromkeys(("photo", *GENERATED), each)
        easy = Counter(r["category"] for r in splits[split] if r["difficulty"] == "easy")
        assert all(abs(easy[name] - each / 2) <= 0.5 for name in GENERATED)
        assert sum(easy[name] for name in GENERATED) == 3 * each


@pytest.mark.slow
def test_no_id_image_or_specification_comes_twice(rows):
    assert len({row["id"] for row in rows}) == len({picture(row).tobytes() for row in rows}) == 175
    assert len(release_digests()) == 250


def test_every_scene_has_several_objects(rows):
    scenes = [json.loads(row["spec"]) for row in rows if row["category"] == "scene"]
    assert min(len(scene["objects"]) for scene in scenes) >= 3


def test_the_release_is_under_30_megabytes():
    assert sum(file.stat().st_size for file in FOLDER.rglob("*")) < 30_000_000


def test_generated_images_are_bare_rgb_pngs_and_photos_say_who_described_them(rows):
    for row in rows:
        image = picture(row)
        assert (image.size, image.mode) == ((512, 512), "RGB")
        assert all(row[column] for column in ("description", "license", "credit", "source"))
        if row["category"] == "photo":
            assert (row["description_source"], row["spec"]) == ("model-written", None)
        else:
            assert (image.format, image.info, row["description_source"]) == ("PNG", {}, "derived")


@pytest.mark.slow
@pytest.mark.parametrize("name", GENERATED)
def test_every_row_is_what_its_specification_draws_and_describes(rows, name):
    for row in (row for row in rows if row["category"] == name):
        spec = json.loads(row["spec"])
        assert CATEGORIES[name].describe(spec) == row["description"]
        # Blurring forgives the pixel by which another matplotlib may place a letter.
        stored, redrawn = (
            np.asarray(image.filter(ImageFilter.BoxBlur(3)), int)
            for image in (picture(row), CATEGORIES[name].draw(spec))
        )
        assert (np.abs(stored - redrawn).max(axis=2) > 48).mean() < 0.002, row["id"]


def test_the_first_release_keeps_its_content_hashes():
    assert {
        config: [load_targets(None, config=config, split=s).content_hash[:12] for s in SPLITS]
        for config in ("targets", "structures", "grounding")
    } == {
        "targets": ["b7710e7e53fa", "42059a100b5b"],
        "structures": ["889103615e16", "c0886455080e"],
        "grounding": ["ef9d13049224", "306c168afb07"],
    }


def test_the_card_states_the_hashes_that_scores_carry_and_credits_every_photo(rows):
    card = DatasetCard.load(FOLDER / "README.md")
    assert card.data["irg_bench"]["content_hashes"] == {
        config: {
            s: load_targets(None, config=config, split=s).content_hash for s in ("test", "dev")
        }
        for config in ("targets", "frontier", "structures", "grounding")
    }
    lines = {line.split("`")[1]: line for line in card.text.splitlines() if "`photo-" in line}
    for row in (row for row in rows if row["category"] == "photo"):
        assert row["credit"] in lines[row["id"]].replace("\\", "")
        assert row["license"] in lines[row["id"]]
    assert "LESSER GENERAL PUBLIC LICENSE" in (FOLDER / "licenses" / "LGPL-3.0.txt").read_text()
