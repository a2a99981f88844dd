"""The frontier config as it is shipped, and its four generated categories."""

import copy
import hashlib
import io
import json
import random
from collections import Counter
from pathlib import Path

import datasets
import numpy as np
import pytest
from PIL import Image, ImageFilter

import irg_bench
from dataset_builder.categories.diagram import layout
from dataset_builder.categories.frontier import (
    FRONTIER_CATEGORIES,
    blocks,
    crowd,
    network,
    pictures,
    regions,
)
from dataset_builder.category import Style
from dataset_builder.drawing.pen import text_size
from irg_bench.errors import InputError
from tests.dataset_builder.figure_samples import lettering_problems
from tests.dataset_builder.test_figures import changed_pixels

pytestmark = pytest.mark.slow
FOLDER = Path(irg_bench.dataset_path())
REAL = ("photo", "painting", "map", "science_figure")
each_category = pytest.mark.parametrize("name", FRONTIER_CATEGORIES)


@pytest.fixture(scope="module")
def splits(tmp_path_factory):
    cache = str(tmp_path_factory.mktemp("cache"))
    loaded = datasets.load_dataset(str(FOLDER), "frontier", cache_dir=cache)
    return {name: split.data.to_pylist() for name, split in loaded.items()}


@pytest.fixture(scope="module")
def rows(splits):
    return splits["test"] + splits["dev"]


def specs(rows, name):
    return [json.loads(row["spec"]) for row in rows if row["category"] == name]


def picture(row):
    return Image.open(io.BytesIO(row["image"]["bytes"]))


def test_there_are_eight_categories_with_20_test_and_5_dev_pictures_each(splits, rows):
    for split, each in (("test", 20), ("dev", 5)):
        counts = Counter(row["category"] for row in splits[split])
        assert counts == dict.fromkeys((*REAL, "regions", "crowd", "blocks", "network"), each)
    assert len({row["id"] for row in rows}) == len({row["image"]["bytes"] for row in rows}) == 200
    assert {max(picture(row).size) for row in rows} == {512}


def test_half_of_each_generated_category_is_about_one_and_a_half_times_denser(splits):
    def sizes(name, count):
        return Counter(map(count, specs(splits["test"], name)))

    assert sizes("regions", lambda spec: len(spec["regions"])) == {36: 10, 54: 10}
    assert sizes("crowd", lambda spec: len(spec["shapes"])) == {80: 10, 120: 10}
    assert sizes("blocks", lambda spec: sum(map(len, spec["stacks"]))) == {64: 10, 100: 10}
    assert sizes("network", lambda spec: len(spec["nodes"])) == {44: 10, 64: 10}
    assert sizes("network", lambda spec: len(spec["edges"])) == {88: 10, 128: 10}


def test_real_pictures_are_the_recorded_files_and_the_card_credits_each(rows):
    card = (FOLDER / "README.md").read_text("utf-8").replace("\\", "")
    recipes = {recipe["id"]: recipe for recipe in pictures.recipes()}
    real = [row for row in rows if row["category"] in REAL]
    assert len(real) == len(recipes) == 100
    for row in real:
        assert hashlib.sha256(row["image"]["bytes"]).hexdigest() == recipes[row["id"]]["sha256"]
        assert f"| `{row['id']}` | {row['credit']} | {row['license']} (" in card
        assert (row["description_source"], row["spec"]) == ("model-written", None)
        assert len(row["description"].split()) > 40
    notices = (FOLDER / "licenses" / "NOTICES.txt").read_text("utf-8")
    assert "2021 Janosh Riebesell" in notices and "2016 Petar Veličković" in notices


def test_a_new_real_picture_is_read_from_the_sources_folder(tmp_path, monkeypatch):
    recipe = {"split": "dev", "file": "map/new.png", "sha256": hashlib.sha256(b"new").hexdigest()}
    monkeypatch.setattr(pictures, "recipes", lambda: [recipe])
    with pytest.raises(InputError, match=r"frontier/map/new\.png"):
        pictures.release_pictures("dev")
    (tmp_path / "frontier" / "map").mkdir(parents=True)
    (tmp_path / "frontier" / "map" / "new.png").write_bytes(b"new")
    monkeypatch.setenv("IRG_PHOTO_SOURCES", str(tmp_path))
    assert pictures.release_pictures("dev")[0]["image"] == b"new"


@each_category
def test_rows_are_what_their_specifications_draw_and_describe(rows, name):
    category, own = FRONTIER_CATEGORIES[name], [row for row in rows if row["category"] == name]
    for row in own:
        assert category.describe(json.loads(row["spec"])) == row["description"]
    for row in own[::3]:
        # Blurring forgives the pixel by which another matplotlib may place a letter.
        stored, redrawn = (
            np.asarray(image.filter(ImageFilter.BoxBlur(3)), int)
            for image in (picture(row), category.draw(json.loads(row["spec"])))
        )
        assert (np.abs(stored - redrawn).max(axis=2) > 48).mean() < 0.002, row["id"]


@each_category
def test_a_seed_fixes_the_specification(name):
    first, again, other = (
        FRONTIER_CATEGORIES[name].sample(random.Random(seed), "easy", 0) for seed in (1, 1, 2)
    )
    assert first == again != other


@each_category
def test_edits_show_in_the_picture_and_the_words_and_can_be_chained(rows, name):
    category, rng = FRONTIER_CATEGORIES[name], random.Random(0)
    for spec in specs(rows, name)[:2]:
        before, drawn = copy.deepcopy(spec), category.draw(spec)
        edits = category.edits(spec, rng)
        assert len(edits) >= 3 and spec == before
        for edit in edits:
            assert changed_pixels(drawn, category.draw(edit.spec)) > 60, edit.what
            assert category.describe(edit.spec) != category.describe(spec), edit.what
        assert len(category.edits(edits[0].spec, rng)) >= 3


def test_no_border_crosses_a_regions_name(rows):
    def paint(pen, spec):
        for region, outline in zip(spec["regions"], regions.outlines(spec), strict=True):
            pen.line(outline, "black", spec["line_width"])
            pen.text(complex(*region["at"]), region["text"], "black", spec["font_size"])

    for spec in specs(rows, "regions")[::3]:
        assert lettering_problems(paint, spec, Style()) == []


def test_nodes_hold_their_distinct_names_and_no_arrow_passes_behind_one(rows):
    for spec in specs(rows, "network")[::3]:
        nodes = spec["nodes"]
        assert len({node["text"] for node in nodes}) == len(nodes)
        arrows = np.concatenate([layout.route(spec, edge) for edge in spec["edges"]])
        for node in nodes:
            assert layout.holds(node, text_size(node["text"], spec["font"], spec["font_size"]))
            assert not layout.covers(node, arrows).any()


def test_a_reversed_arrow_keeps_its_curve(rows):
    spec = specs(rows, "network")[0]
    (edit,) = (edit for edit in network.edits(spec, random.Random(0)) if edit.kind == "arrow")
    ((old, new),) = (
        (a, b) for a, b in zip(spec["edges"], edit.spec["edges"], strict=True) if a != b
    )
    assert np.allclose(layout.route(spec, old), layout.route(spec, new)[::-1])


def test_shapes_and_cubes_stay_on_the_page(rows):
    outlines = [crowd.outline(shape) for spec in specs(rows, "crowd") for shape in spec["shapes"]]
    outlines += [face.outline for spec in specs(rows, "blocks")[::3] for face in blocks.faces(spec)]
    points = np.concatenate(outlines).view(float)
    assert points.min() > 0 and points.max() < 512
