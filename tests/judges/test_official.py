import io
import json
import math
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image, ImageFilter, ImageOps
from skimage import data

from dataset_builder.probes import conventions, textures
from dataset_builder.probes.sketches import sketched
from irg_bench.errors import InputError
from irg_bench.images import load_image
from irg_bench.judges import DEFAULT_JUDGE, backbone, get_judge
from irg_bench.judges.official import measures
from irg_bench.judges.official.catalogue import MEASURES, NATURAL
from irg_bench.judges.recent import recent
from tests.judges.figures import chart, disc

pytestmark = [pytest.mark.models, pytest.mark.slow]

SHIPPED = Path(measures.__file__).with_name("irg-2.json")


def scores(target, *renderings, judge="irg"):
    verdicts = get_judge(judge).score(load_image(target), [load_image(r) for r in renderings])
    return [verdict.score for verdict in verdicts]


def noise():
    return np.random.default_rng(0).integers(0, 256, (512, 512, 3), dtype=np.uint8)


def test_the_default_is_the_official_judge_and_says_how_it_was_calibrated():
    judge = get_judge(DEFAULT_JUDGE)
    assert (judge.name, judge.note) == ("irg-2", "calibrated on proxy tasks")
    assert get_judge("irg-2").version == judge.version


def test_irg_1_gives_the_scores_that_it_was_released_with():
    # Published scores depend on these. A change that moves them needs a new version of the judge.
    photo = Image.fromarray(data.astronaut())
    found = [
        *scores(disc(0.3, 0.3), disc(0.35, 0.3, "orange"), disc(0.7, 0.7), judge="irg-1"),
        *scores(photo, ImageOps.mirror(photo), judge="irg-1"),
    ]
    assert get_judge("irg-1").version == "1-b176e9e6645f"
    assert found == pytest.approx([55.92, 24.18, 24.47], abs=0.05)


def test_irg_2_gives_the_scores_that_it_was_released_with():
    photo = Image.fromarray(data.astronaut())
    found = [
        *scores(disc(0.3, 0.3), disc(0.35, 0.3, "orange"), disc(0.7, 0.7), judge="irg-2"),
        *scores(photo, ImageOps.mirror(photo), judge="irg-2"),
    ]
    assert get_judge("irg-2").version == "2-3c3ed03c8783"
    assert found == pytest.approx([51.10, 25.36, 52.48], abs=0.05)


def test_irg_1_repeats_the_scores_stored_in_a_released_run(shared_data):
    run = shared_data / "recorded" / "real"
    stored = next(run.glob("scores/irg-1-*.jsonl")).read_text().splitlines()
    for verdict in map(json.loads, stored[::26]):
        pair = (run / "images" / f"{verdict[side]}.png" for side in ("target", "rendering"))
        assert scores(*pair, judge="irg-1") == pytest.approx([verdict["score"]], abs=0.001)


def test_a_judge_file_of_format_1_opens_and_scores_as_it_did(tmp_path):
    old = json.loads(SHIPPED.with_name("irg-1.json").read_text())
    assert (old["format_version"], old["measures_version"]) == (1, 1)
    (file := tmp_path / "lab.json").write_text(json.dumps(old | {"name": "lab"}))
    assert (get_judge(file).name, get_judge(file).version) == ("fitted:lab", "1-b176e9e6645f")
    found = scores(disc(0.3, 0.3), disc(0.35, 0.3, "orange"), judge=file)
    assert found == pytest.approx([55.92], abs=0.05)


@pytest.mark.parametrize("judge", ["irg", "dino"])
def test_the_scale_runs_from_an_identical_image_to_nothing_without_clipping(judge):
    blank = Image.new("RGB", (512, 512), "white")
    same, *unrelated = scores(chart(), chart(), blank, noise(), data.astronaut(), judge=judge)
    assert same == 100
    assert all(0 < score < 5 for score in unrelated)
    assert len(set(unrelated)) == 3


@pytest.mark.parametrize("kind", ["bar", "line"])
def test_another_style_beats_two_swapped_values(kind):
    faithful, wrong = scores(chart(kind), chart(kind, restyled=True), chart(kind, (3, 5, 7, 9, 4)))
    assert faithful > wrong + 10


def test_rough_but_right_beats_crisp_but_wrong():
    blurred = np.asarray(chart("line").filter(ImageFilter.GaussianBlur(1.5)))
    rough = np.clip(blurred + np.random.default_rng(0).normal(0, 8, blurred.shape), 0, 255)
    right, *wrong = scores(
        chart("line"),
        rough.astype(np.uint8),
        chart("line", (3, 5, 7, 9, 4)),
        chart("line", colour="tab:red"),
    )
    assert right > max(wrong)


def test_each_further_mistake_lowers_the_score():
    mistakes = [(6, 7, 5, 9, 4), (6, 3, 5, 9, 4), (6, 3, 8, 9, 4), (6, 3, 8, 9, 1)]
    found = scores(chart(), *(chart(values=values) for values in mistakes))
    assert found == sorted(set(found), reverse=True)


def test_a_lone_shape_in_the_wrong_corner_is_wrong():
    near, far = scores(disc(0.3, 0.3), disc(0.33, 0.28), disc(0.7, 0.7))
    assert near > 90
    assert far < 40


@pytest.mark.parametrize("make", [chart, lambda: load_image(data.chelsea())])
def test_compression_size_and_margins_cost_little(make):
    target, file = make(), io.BytesIO()
    target.save(file, "JPEG", quality=75)
    half = target.resize((target.width // 2, target.height // 2))
    jpeg, resized, mounted = scores(
        target, file.getvalue(), half, ImageOps.expand(target, 30, "white")
    )
    assert min(jpeg, resized) > 90
    assert mounted > 85


def test_another_programs_chart_beats_two_swapped_values_in_the_same_style():
    rng = random.Random(7)
    for kind in ("bars", "line"):
        shown = conventions.sample_chart(kind, rng)
        own, other = (conventions.sample_conventions(rng, plain) for plain in (True, False))
        drawn = ((shown, own), (shown, other), (conventions.swapped(shown, rng), own))
        faithful, wrong = scores(*(conventions.draw(*each) for each in drawn))
        assert faithful > wrong


def test_the_right_texture_does_not_pass_for_the_right_content():
    some, everything = scores(*textures.invented("walls", random.Random(7), (0, 0.3, 1)))
    assert everything < 30 < some < 80


def test_a_flat_drawing_of_a_photograph_counts_for_that_photograph_alone():
    coffee, cat = load_image(data.coffee()), load_image(data.chelsea())
    drawn = sketched(coffee, random.Random(7))
    assert scores(coffee, drawn)[0] > 35
    assert scores(cat, drawn)[0] < 15


def test_lost_points_add_up_and_name_the_fault():
    faults = {
        "colour": disc(0.3, 0.3, "blue"),
        "shapes and lines": Image.new("RGB", (512, 512), "white"),
    }
    for group, image in faults.items():
        (verdict,) = get_judge("irg").score(disc(0.3, 0.3), [image])
        assert list(verdict.lost) == ["text", "shapes and lines", "colour", "layout", "subject"]
        assert verdict.score + sum(verdict.lost.values()) == pytest.approx(100)
        assert (max(verdict.lost, key=verdict.lost.get), verdict.lost["text"]) == (group, 0)


def test_a_wide_photograph_is_recognised_within_a_square_canvas():
    wide = load_image(data.chelsea())
    assert scores(wide, ImageOps.pad(wide, (512, 512), color="black"))[0] > 90


@pytest.mark.parametrize("size", [(1, 1), (512, 2)])
def test_degenerate_images_are_measured_either_way_round(size):
    odd = Image.new("RGB", size, "black")
    for pair in ((odd, chart()), (chart(), odd), (odd, Image.new("RGB", size, "white"))):
        found = measures.measure(*pair).values
        assert set(found) == {*MEASURES, NATURAL}
        assert all(math.isfinite(value) and value >= 0 for value in found.values())


def test_scores_depend_on_neither_threads_nor_company():
    target, renderings = chart(), [chart(restyled=True), disc(0.3, 0.3)]
    together = scores(target, *renderings)
    measures._features[2].cache_clear()
    measures._stripped.cache_clear()
    before = torch.get_num_threads()
    torch.set_num_threads(2 if before == 1 else 1)
    try:
        with ThreadPoolExecutor(2) as pool:
            alone = list(pool.map(lambda rendering: scores(target, rendering)[0], renderings))
    finally:
        torch.set_num_threads(before)
    assert alone == pytest.approx(together, abs=0.01)


def test_a_score_difference_gives_a_probability_by_the_cards_formula():
    spread = json.loads(SHIPPED.read_text())["spread"]
    expected = 1 / (1 + math.exp(-((60 - 25 / 60) - (50 - 25 / 50)) / spread))
    assert get_judge("irg").preference(60, 50) == pytest.approx(expected)


def test_only_the_last_few_images_features_are_kept():
    computed = []
    cached = recent(lambda image: computed.append(image.width), 2)
    for width in (1, 2, 1, 3, 1, 2):
        cached(Image.new("RGB", (width, 1)))
    assert computed == [1, 2, 3, 2]


def test_the_forward_pass_is_that_of_transformers():
    from transformers import BitImageProcessor, Dinov2Model

    where = {"pretrained_model_name_or_path": backbone.REPOSITORY, "revision": backbone.REVISION}
    image = load_image(data.astronaut()).resize((224, 224))
    pixels = BitImageProcessor.from_pretrained(**where)(
        image, do_resize=False, do_center_crop=False, return_tensors="pt"
    )
    with torch.inference_mode():
        theirs = Dinov2Model.from_pretrained(**where)(**pixels, output_hidden_states=True)
    ours = backbone.embed(image)
    torch.testing.assert_close(ours.output, theirs.last_hidden_state[0], atol=2e-3, rtol=1e-3)
    torch.testing.assert_close(ours.layers[5], theirs.hidden_states[6][0], atol=2e-3, rtol=1e-3)


def test_other_weights_are_refused(tmp_path, monkeypatch):
    (file := tmp_path / "model.safetensors").write_bytes(b"other")
    monkeypatch.setattr(backbone, "_download", lambda: file)
    with pytest.raises(InputError, match=r"SHA-256 .* Delete"):
        backbone._weights.__wrapped__()


def test_naming_a_judge_loads_no_torch():
    code = (
        "import sys; from irg_bench.judges import get_judge;"
        "[get_judge(name).version for name in ('irg', 'dino')]; print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("dnio", "Did you mean 'dino'"),
        ("irg-30", "irg-"),
        (" ", "empty"),
        ("openai:gpt-4o,base_url=http://127.0.0.1/v1", "vlm:openai:gpt-4o$"),
        ("irg,device=cpu", "takes no model or options"),
        ("dino:large", "takes no model or options"),
        ("nowhere/mine.json", "Cannot read the judge file"),
    ],
)
def test_a_wrong_name_is_explained(name, message):
    with pytest.raises(InputError, match=message):
        get_judge(name)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "Upgrade irg-bench"),
        ({"measures_version": 3}, "fit it again"),
        ({"measures_version": 1}, "there is no measure"),
        ({"spread": float("nan")}, "damaged at spread"),
        ({"terms": [{"measure": "parts", "half": 1, "points": -1}]}, "damaged at terms.0.points"),
        ({"terms": [{"measure": "luck", "half": 1, "points": 1}]}, "no measure 'luck'"),
    ],
)
def test_a_damaged_or_newer_judge_file_is_refused(tmp_path, change, message):
    (file := tmp_path / "mine.json").write_text(
        json.dumps(json.loads(SHIPPED.read_text()) | change)
    )
    with pytest.raises(InputError, match=message):
        get_judge(str(file))


def test_an_edited_file_cannot_pass_for_the_official_judge(tmp_path):
    edited = json.loads(SHIPPED.read_text())
    edited["terms"].pop()
    (file := tmp_path / "irg-2.json").write_text(json.dumps(edited))
    assert get_judge(str(SHIPPED)).name == "irg-2"
    assert get_judge(str(file)).name == "fitted:irg-2"
    assert get_judge(str(file)).version != get_judge("irg").version
