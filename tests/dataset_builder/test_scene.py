"""Scenes have depth, and everything that they describe can be seen."""

import itertools
import random

import numpy as np
import pytest

from dataset_builder.categories import scene
from dataset_builder.categories.scene import objects
from dataset_builder.categories.scene.settings import LONE_SHAPES, SETTINGS
from dataset_builder.drawing.colours import COLOURS
from tests.dataset_builder.figure_samples import every_kind


def shares_in_view(spec):
    """From full-size pixels, not the coarse silhouettes by which scenes are staged."""
    masks = [
        np.asarray(objects.render(objects.markup(item, 1)).getchannel("A")) > 127
        for item in spec["objects"]
    ]
    return [
        (mask & ~np.any([*masks[i + 1 :], np.zeros_like(mask)], axis=0)).sum() / mask.sum()
        for i, mask in enumerate(masks)
    ]


@pytest.mark.slow
def test_every_drawing_has_a_part_and_takes_its_colours():
    cast = {role.name for setting in SETTINGS.values() for role in setting.cast}
    assert cast | set(LONE_SHAPES) == objects.things().keys()
    for name, thing in objects.things().items():
        assert set(thing.colours) <= COLOURS.keys()
        item = {"name": name, "x": 256, "base": 300, "height": 100, "colour": "teal"}
        pixels = np.asarray(objects.render(objects.markup(item | {"facing": None}, 1)))
        assert (pixels == (0x17, 0x90, 0x8E, 255)).all(axis=2).sum() > 300, name


@pytest.mark.slow
def test_hard_scenes_overlap_but_hide_little():
    for spec in every_kind(scene)[len(scene.KINDS["easy"]) :]:
        assert 0.68 < min(shares_in_view(spec)) < 0.97, spec["kind"]


@pytest.mark.slow
def test_things_stand_on_the_ground_and_the_nearer_is_larger_and_in_front():
    for spec in every_kind(scene):
        standing = [item for item in spec["objects"] if not item["aloft"]]
        assert all(spec["horizon"] < item["base"] < 512 for item in standing)
        for back, front in itertools.combinations(standing, 2):
            assert back["base"] <= front["base"]
            assert back["name"] != front["name"] or back["height"] <= front["height"]


@pytest.mark.slow
def test_a_lone_object_moves_to_another_corner():
    def corners(spec):
        pixels = np.asarray(scene.draw(spec), int)
        rows, columns = np.nonzero(np.abs(pixels - pixels[0, 0]).max(axis=2) > 24)
        return set(zip(rows > 256, columns > 256, strict=True))

    for seed in range(5):
        rng = random.Random(seed)
        spec = scene.sample(rng, "easy", scene.KINDS["easy"].index("lone object"))
        [moved] = [edit.spec for edit in scene.edits(spec, rng) if edit.kind == "position"]
        assert len(corners(spec)) == len(corners(moved)) == 1
        assert corners(spec) != corners(moved)


def test_the_description_counts_places_and_says_what_hides_what():
    sheep = {"name": "sheep", "aloft": False, "height": 102, "facing": "left"}
    spec = every_kind(scene)[0] | {
        "objects": [
            sheep | {"id": 0, "x": 128, "base": 435, "colour": "white"},
            sheep | {"id": 1, "x": 200, "base": 470, "colour": "brown"},
        ]
    }
    words = scene.describe(spec)
    assert words.startswith("A flat cartoon illustration of a farm, with two sheep.")
    assert (
        "A white sheep, 20% of the picture high, is at the bottom left (25% across, 75% down), "
        "facing left." in words
    )
    assert "(39% across, 82% down), facing left, partly hiding the white sheep." in words
