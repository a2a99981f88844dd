import json
import random
import threading

import datasets
import numpy as np
import pytest
from PIL import Image

import irg_bench
from irg_bench import InputError, Reply
from irg_bench.judges.standard.ssim import make
from irg_bench.players.specs import Spec
from tests import toys
from tests.conftest import ROOT

pytestmark = pytest.mark.slow

A, B, C = (toys.picture(seed) for seed in "abc")
ABOUT_THE_RUN = {"players", "protocol", "dataset", "seed", "usage"}


def similarity(target, rendering):
    return irg_bench.similarity([target], [rendering], "ssim")[0]


def moody(request):
    """Ends episodes early, late, or before anything is drawn."""
    mood = request.messages[0].images[0].getpixel((0, 0))[0] % 4
    return Reply(stop="refusal") if toys.turn_of(request) > mood else toys.describe(request)


def test_shuffled_unbalanced_input_gives_the_figures_of_irg_score(metric, irg, tmp_path):
    toys.target_folder(tmp_path, {"cats": 7, "dogs": 3, "eels": 1})
    run = toys.play(tmp_path, moody, max_turns=3, progress=False)
    expected = json.loads(irg("score", run.path, "--judge", "ssim", "--json").stdout)
    episodes = random.Random(0).sample(run.episodes, len(run.episodes))
    turns = [[run.image(turn.image) for turn in e.turns if turn.image] for e in episodes]
    assert {0, 3} < {len(images) for images in turns}
    rows = [{"image": run.image(e.target_images[0]), "category": e.category} for e in episodes]

    result = metric.compute(predictions=turns, references=rows)

    assert result.keys() == expected.keys() | {"scores", "items", "run"}
    for key in ("score", "ci95", "by_category", "by_turn", "judge", "episodes", "unscored"):
        assert result[key] == expected[key]
    assert result["measures"]["gain"] == expected["measures"]["gain"]
    assert all(result[key] is None for key in ABOUT_THE_RUN)
    assert result["score"] != pytest.approx(np.mean(result["scores"]))


def test_a_track_gives_images_made_elsewhere_their_mean_over_turns(metric):
    given = {"predictions": [[B, A]], "references": [A]}
    assert metric.compute(**given)["measures"]["mean_turn"] is None
    measures = metric.compute(**given, track="frontier")["measures"]
    assert measures["mean_turn"] == pytest.approx((similarity(A, B) + 4 * 100) / 5)
    with pytest.raises(InputError, match="2 turns; max_turns is 1"):
        metric.compute(**given, max_turns=1)


def test_an_image_a_list_of_turns_and_nothing_may_be_mixed(metric, tmp_path):
    B.save(tmp_path / "b.png")
    stack = np.stack([np.asarray(B), np.asarray(A)])
    predictions = [None, A, [], [A, B], (B, None), tmp_path / "b.png", stack]
    result = metric.compute(predictions=predictions, references=[A] * 7)
    b = similarity(A, B)
    assert result["scores"] == [0, 100, 0, b, b, b, 100]
    assert result["items"][3]["by_turn"] == [100, b]
    assert (result["outcomes"]["invalid"], result["outcomes"]["done"]) == (3, 4)


def test_results_are_plain_python_values(metric):
    def kinds(value):
        inside = value.values() if type(value) is dict else value if type(value) is list else ()
        return {type(value)}.union(*map(kinds, inside))

    result = metric.compute(predictions=[A, [B, C], None], references=[A, A, B])
    assert kinds(result) <= {dict, list, str, int, float, bool, type(None)}


def test_every_form_of_references_weights_categories_equally(metric):
    columns = {"image": [A, B, C], "category": ["x", "x", "y"]}
    table = datasets.Dataset.from_dict(columns)
    labelled = table.rename_column("category", "label").class_encode_column("label")
    undecoded = table.cast_column("image", datasets.Image(decode=False))
    forms = [table, list(table), table[:], labelled, undecoded, table.to_iterable_dataset()]
    forms += [table.with_format("numpy"), table.to_pandas(), [(A, "x"), (B, "x"), (C, "y")]]
    calls = [{"references": form} for form in forms]
    calls.append({"references": table["image"], "categories": table["category"]})
    for call in calls:
        result = metric.compute(predictions=[A, B, None], **call)
        assert (result["score"], list(result["by_category"])) == (50, ["x", "y"])

    with pytest.warns(UserWarning, match="plain mean"):
        result = metric.compute(predictions=[A, B, None], references=table["image"])
    assert result["score"] == pytest.approx(200 / 3)


def test_added_items_are_scored_once_with_those_given_to_compute(metric):
    metric.add(prediction=None, reference=A, category="x")
    metric.add_batch(predictions=[[B, A]], references=[{"image": A, "category": "x", "id": "a"}])
    with pytest.raises(InputError, match=r"predictions\[1\] is corrupt"):
        metric.add_batch(predictions=[A, b"not an image"], references=[A, A])
    result = metric.compute(predictions=[C], references=[C], categories=["y"])
    assert (result["scores"], result["score"]) == ([0, 100, 100], 75)
    assert result["items"][1]["id"] == "a"
    with pytest.raises(InputError, match="nothing to score"):
        metric.compute()


def test_added_items_outlive_a_judge_that_cannot_load(metric, monkeypatch):
    def no_weights(*_):
        raise InputError("No weights.")

    unseen = toys.picture("unseen")
    metric.add(prediction=unseen, reference=A)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No weights"):
        patch.setattr(type(make(Spec("ssim"))), "score", no_weights)
        metric.compute()
    assert metric.compute()["scores"] == [similarity(A, unseen)]


def test_an_image_counts_as_it_was_when_added_even_if_opened_from_a_file(metric, tmp_path):
    B.save(tmp_path / "b.png")
    with Image.open(tmp_path / "b.png") as canvas:
        canvas.paste(A)
        metric.add(prediction=canvas, reference=A)
        canvas.paste(C)
    assert metric.compute()["scores"] == [100]


def test_float_arrays_are_scaled_or_refused(metric):
    unit = np.asarray(A, np.float32) / 255
    result = metric.compute(predictions=np.stack([unit, unit * 255]), references=[A, unit])
    assert result["scores"] == [100, 100]
    with pytest.raises(InputError, match=r"predictions\[0\] holds values well outside"):
        metric.compute(predictions=[unit * 2 - 1], references=[A])


def test_an_empty_list_has_no_score(metric):
    result = metric.compute(predictions=[], references=[])
    assert (result["score"], result["episodes"], result["scores"]) == (None, 0, [])


def test_a_repeated_target_is_pointed_out(metric):
    with pytest.warns(UserWarning, match="more than once: a"):
        metric.compute(predictions=[A, B], references=[{"id": "a", "image": A}] * 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"jugde": "ssim"}, "Did you mean 'judge'"),
        ({"judge": "ssmi"}, "Did you mean 'ssim'"),
        ({"category": ["x"]}, "write categories="),
        ({"budget": 30}, "only when players"),
        ({"describer": "reference"}, "not both"),
        ({"predictions": [A, B]}, "2 predictions and 1 references"),
        ({"predictions": None}, "Give predictions with references"),
        ({"predictions": A}, "must be a list"),
        ({"predictions": np.asarray(A)}, "must be a list"),
        ({"predictions": [[A] * 101]}, "the limit is 100"),
        ({"predictions": ["a red square"]}, "Cannot read the image"),
        ({"references": [None]}, r"references\[0\] has no image"),
        ({"references": [{"picture": A}]}, "`image` column"),
        ({"references": {"image": A}}, "must be a list"),
        ({"categories": ["x", "y"]}, "1 references and 2 categories"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(metric, call, message):
    with pytest.raises(InputError, match=message):
        metric.compute(**{"predictions": [A], "references": [A]} | call)
    assert len(metric) == 0


def test_it_loads_from_the_clone_and_refuses_misspelt_options(load, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert load("cards/metric").compute(predictions=[A], references=[A])["score"] == 100
    with pytest.raises(InputError, match="Did you mean 'judge'"):
        load(jduge="dino")
    with pytest.raises(InputError, match="no configs"):
        load(config_name="dino")


def test_the_first_of_several_processes_scores_what_all_added(load, tmp_path):
    shared = {"num_process": 2, "experiment_id": "both", "cache_dir": str(tmp_path)}
    first, second = (load(process_id=number, **shared) for number in range(2))
    other = threading.Thread(target=lambda: second.compute(predictions=[None], references=[B]))
    other.start()
    result = first.compute(predictions=[A], references=[A])
    other.join()
    assert result["scores"] == [100, 0]
