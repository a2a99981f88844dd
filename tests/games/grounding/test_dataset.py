import io
import itertools
import json
import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.stats import pearsonr

from dataset_builder.games.grounding import baskets, dogs, rows, splits, tangrams
from irg_bench.games.grounding.baselines.statements import read
from irg_bench.games.grounding.utterances import leak
from irg_bench.games.grounding.vocabulary import contexts
from tests.games.grounding.table import release


def specs():
    return [(t, json.loads(t.spec)) for split in ("test", "dev") for t in release(split)]


def test_the_release_has_the_papers_shapes_of_round():
    for split, each in (("test", 16), ("dev", 2)):
        found = [(t.category, json.loads(t.spec)) for t in release(split)]
        shapes = Counter((name, len(s["candidates"]), len(s["targets"])) for name, s in found)
        assert shapes == {
            ("baskets", 18, 12): each,
            ("dogs", 13, 10): each,
            ("tangrams", 12, 12): each,
        }


@pytest.mark.slow
def test_each_description_fits_its_target_alone_and_each_hint_is_the_most_shared():
    for target, spec in specs():
        context, candidates = contexts()[target.category], spec["candidates"]
        assert spec["source"] == "generated"
        for item in spec["targets"]:
            assert item["attributes"] == candidates[item["candidate"]]
            described, hinted = (
                [
                    n
                    for n, values in enumerate(candidates)
                    if read(context, item[text]).holds(values)
                ]
                for text in ("description", "least_distinguishing")
            )
            assert described == [item["candidate"]]
            assert item["candidate"] in hinted
            sharing = [sum(c[k] == v for c in candidates) for k, v in item["attributes"].items()]
            assert len(hinted) == max(sharing) > 1
            assert len(item["description"].split()) <= 50
            assert not leak(item["description"])


def test_difficulty_is_the_distance_to_the_nearest_look_alike():
    for target, spec in specs():
        sets = [set(values.items()) for values in spec["candidates"]]
        nearest = {min(len(one - other) for other in sets if other is not one) for one in sets}
        assert nearest == {{"hard": 1, "easy": 2}[target.difficulty]}


def test_neither_stored_order_nor_the_order_of_targets_tells_anything():
    ordinals, places, typical = [], [], []
    for _, spec in specs():
        candidates = spec["candidates"]
        shared = [sum(len(c.items() & other.items()) for other in candidates) for c in candidates]
        for ordinal, item in enumerate(spec["targets"]):
            ordinals.append(ordinal / (len(spec["targets"]) - 1))
            places.append(item["candidate"] / (len(candidates) - 1))
            typical.append((shared[item["candidate"]] - np.mean(shared)) / np.std(shared))
    for one, other in itertools.combinations((ordinals, places, typical), 2):
        assert pearsonr(one, other).pvalue > 0.001
    assert np.mean(places) == pytest.approx(0.5, abs=0.03)
    assert np.mean(typical) == pytest.approx(0, abs=0.1)


@pytest.mark.slow
def test_the_builder_makes_the_shipped_rounds_and_a_seed_makes_others():
    shipped = {target.id: target for target in release("dev")}
    for row in splits(None)["dev"]:
        assert row["spec"] == shipped[row["id"]].spec
        built = [Image.open(io.BytesIO(file)).convert("RGB").tobytes() for file in row["images"]]
        assert built == [image.tobytes() for image in shipped[row["id"]].load_images()]
    fresh = next(splits(0)["dev"])
    assert fresh["id"] not in shipped
    assert json.loads(fresh["spec"])["candidates"] not in [s["candidates"] for _, s in specs()]


@pytest.mark.parametrize(("name", "module"), [("baskets", baskets), ("dogs", dogs)])
@pytest.mark.slow
def test_every_attribute_changes_hundreds_of_pixels(name, module):
    def pixels(values):
        file = io.BytesIO(rows._png(module.draw(values, None)))
        return np.asarray(Image.open(file).convert("RGB"), int)

    first = {a.name: next(iter(a.phrases)) for a in contexts()[name].attributes}
    for attribute in contexts()[name].attributes:
        drawn = [pixels({**first, attribute.name: value}) for value in attribute.phrases]
        for one, other in itertools.combinations(drawn, 2):
            assert (abs(one - other).max(axis=2) > 50).sum() > 300, attribute.name


def sides(piece):
    return sorted(round(math.dist(a, b) ** 2, 6) for a, b in itertools.pairwise([*piece, piece[0]]))


def mask(piece):
    image = Image.new("1", (400, 400))
    ImageDraw.Draw(image).polygon([(200 + 40 * x, 200 - 40 * y) for x, y in piece], 1)
    return np.asarray(image)


@settings(max_examples=25)
@given(st.integers())
@pytest.mark.slow
def test_a_tangram_is_the_seven_true_pieces_touching_with_no_overlap(seed):
    rng = random.Random(seed)
    values = {a.name: rng.choice(list(a.phrases)) for a in contexts()["tangrams"].attributes}
    pieces = tangrams.assemble(values, rng)
    large, medium, small = [4, 4, 8], [2, 2, 4], [1, 1, 2]  # the squares of their sides
    expected = [large, large, [1, 1, 1, 1], medium, [1, 1, 2, 2], small, small]
    assert [sides(piece) for piece in pieces] == expected
    masks = [mask(piece) for piece in pieces]
    assert np.sum([ndimage.binary_erosion(m, iterations=2) for m in masks], axis=0).max() == 1
    assert ndimage.label(ndimage.binary_dilation(np.any(masks, axis=0)), np.ones((3, 3)))[1] == 1

    head, base, arm, *smalls = (np.array(piece) for piece in pieces[2:])
    assert np.ptp(head[:, 0]) == pytest.approx({"square": 1, "diamond": 2**0.5}[values["head"]])
    corner = max(base, key=lambda point: -np.linalg.norm(point - base.mean(axis=0)))
    way = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}[values["base"]]
    assert 1.5 * (corner - base.mean(axis=0)) == pytest.approx(way)
    side = "left" if arm[:, 0].mean() < 0 else "right"
    assert (
        values["arm"] == f"{side}_{'up' if np.cov(abs(arm[:, 0]), arm[:, 1])[0, 1] > 0 else 'down'}"
    )
    for x, y in (piece.mean(axis=0) for piece in smalls):
        assert {"ears": y > 1, "feet": y < -1, "fins": x * arm[:, 0].mean() < 0 and abs(y) < 1}[
            values["small_triangles"]
        ]
