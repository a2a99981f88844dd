"""What the geometry, diagram and scene categories all promise."""

import copy
import json
import random

import numpy as np
import pytest

from dataset_builder.categories import diagram, geometry, scene
from dataset_builder.category import Style
from tests.dataset_builder.figure_samples import every_kind, lettering_problems

pytestmark = pytest.mark.slow

each_category = pytest.mark.parametrize("category", [geometry, diagram, scene])


def changed_pixels(first, second):
    return int((np.abs(np.asarray(first, int) - np.asarray(second)).max(axis=2) > 24).sum())


@each_category
def test_a_seed_fixes_the_specification_and_its_stored_form_fixes_the_picture(category):
    spec = category.sample(random.Random(5), "hard", 1)
    assert spec == category.sample(random.Random(5), "hard", 1)
    assert spec != category.sample(random.Random(6), "hard", 1)
    stored = json.loads(json.dumps(spec, sort_keys=True))
    picture = category.draw(spec)
    assert (picture.size, picture.mode) == ((512, 512), "RGB")
    assert picture.tobytes() == category.draw(stored).tobytes()
    assert category.describe(spec) == category.describe(stored)


@each_category
def test_thirteen_targets_of_a_difficulty_are_thirteen_kinds(category):
    easy = len(category.KINDS["easy"])
    for specs in (every_kind(category)[:13], every_kind(category)[easy : easy + 13]):
        assert len({spec["kind"] for spec in specs}) == 13


@each_category
def test_a_style_changes_the_picture(category):
    spec = every_kind(category)[0]
    assert changed_pixels(category.draw(spec), category.draw(spec, Style(line_scale=1.8))) > 300


@each_category
def test_every_edit_shows_in_the_picture_and_the_words_and_spares_the_original(category):
    for spec in every_kind(category)[::2]:
        before, picture = copy.deepcopy(spec), category.draw(spec)
        edits = category.edits(spec, random.Random(0))
        assert len(edits) >= 3
        assert spec == before
        # Compared without the summary that any edit drops from a geometry figure.
        words = category.describe(spec | {"edited": ["nothing"]})
        for edit in edits:
            least = {"label": 20, "arrow": 60}.get(edit.kind, 40 if category is diagram else 200)
            assert changed_pixels(picture, category.draw(edit.spec)) > least, edit.what
            assert category.describe(edit.spec) != words, edit.what


@each_category
def test_edits_chain_without_returning_to_an_earlier_picture(category):
    rng = random.Random(1)
    for spec in every_kind(category)[::5]:
        pictures = {category.draw(spec).tobytes()}
        for _ in range(3):
            spec = rng.choice(category.edits(spec, rng)).spec
            pictures.add(category.draw(spec).tobytes())
        assert len(pictures) == 4


@pytest.mark.parametrize("category", [geometry, diagram])
@pytest.mark.parametrize("style", [Style(), Style("DejaVu Serif", line_scale=1.4)])
def test_labels_are_whole_and_clear_of_each_other_and_of_lines(category, style):
    for spec in every_kind(category):
        assert lettering_problems(category.drawing.paint, spec, style) == []


def test_the_lettering_check_notices_a_label_on_a_line():
    spec = copy.deepcopy(every_kind(geometry)[0])
    spec["points"][0]["offset"] = [0, 0]
    assert lettering_problems(geometry.drawing.paint, spec, Style())
