import json
import random

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import irg_bench
from irg_bench import InputError, Reply
from irg_bench.intervals import balanced_mean, grouped, interval
from irg_bench.io.progress import Progress
from irg_bench.judges.judge import Verdict
from irg_bench.runs.folder import RunFolder
from irg_bench.scoring.run import score_run
from tests import toys


class RedJudge:
    """Reads the score from the rendering's red value, so that a test can plant scores."""

    name, version, note = "red", "1", ""

    def score(self, target, renderings):
        reds = [rendering.getpixel((0, 0))[0] for rendering in renderings]
        return [Verdict(red) if red <= 100 else Verdict(None, "too red") for red in reds]


def planted(tmp_path, scripts):
    """Scores a run in which each target's turns earn the listed scores."""
    counts = {category: len(episodes) for category, episodes in scripts.items()}
    targets = toys.target_folder(tmp_path, counts)
    by_picture = {
        toys.picture(f"{category}{number}").tobytes(): script
        for category, episodes in scripts.items()
        for number, script in enumerate(episodes)
    }

    def describe(request):
        script = [*by_picture[request.messages[0].images[0].tobytes()], "DONE"]
        step = script[toys.turn_of(request) - 1]
        if step == "crash":
            raise RuntimeError("Down")
        return Reply(stop="refusal") if step == "refuse" else str(step)

    def draw(request):
        return Image.new("RGB", (8, 8), (int(request.prompt), 0, 0))

    run = toys.play(tmp_path, describe, draw, targets=targets, max_turns=3)
    return score_run(RunFolder.open(run.path), RedJudge(), Progress(shown=False)).summary


def test_the_headline_is_the_final_rendering_with_categories_weighted_equally(tmp_path):
    summary = planted(tmp_path, {"a": [[10, 90, 30], [50], [20, 40]], "b": [[60, 80]]})
    assert summary["score"] == pytest.approx((40 + 80) / 2)
    assert [turn["score"] for turn in summary["by_turn"]] == pytest.approx([130 / 3, 70, 60])
    # Each message is one token, and an episode that has ended says no more.
    assert summary["tokens_by_turn"] == pytest.approx([1, (5 / 3 + 2) / 2, 2])
    assert summary["measures"].pop("mean_turn") == pytest.approx(
        ((130 + 150 + 100) / 9 + 220 / 3) / 2
    )
    assert summary["measures"] == pytest.approx(
        {"first_turn": 130 / 3, "gain": 50 / 3, "best_turn": 70, "turns_used": 2, "share_played": 1}
    )
    assert summary["by_category"]["b"] == {"score": 80, "ci95": None, "episodes": 1, "unscored": 0}
    assert (summary["outcomes"]["done"], summary["outcomes"]["max_turns"]) == (3, 1)
    assert not summary["provisional"]


def test_refusing_a_hard_target_never_pays(tmp_path):
    summary = planted(tmp_path, {"a": [[90], ["refuse"], [30, "refuse"]]})
    assert (summary["score"], summary["unscored"], summary["outcomes"]["refused"]) == (40, 0, 2)
    assert summary["measures"]["share_played"] == pytest.approx(1 / 3)


def test_errors_and_judge_failures_are_unscored_and_make_the_headline_provisional(tmp_path):
    summary = planted(tmp_path, {"a": [[80], [10, "crash"]], "b": [[20, 200]]})
    assert (summary["score"], summary["unscored"], summary["provisional"]) == (80, 2, True)
    assert (summary["worst_case"], summary["best_case"]) == (20, 95)
    assert summary["by_category"]["b"]["score"] is None
    assert ["Down" in p["reason"] or "too red" in p["reason"] for p in summary["problems"]] == [
        1,
        1,
    ]
    assert [turn["score"] for turn in summary["by_turn"]] == [80]


def test_a_run_with_nothing_scored_has_no_score(tmp_path):
    summary = planted(tmp_path, {"a": [["crash"]]})
    assert (summary["score"], summary["ci95"], summary["by_turn"]) == (None, None, [])
    assert json.loads(json.dumps(summary, allow_nan=False)) == summary


def test_a_replaced_rendering_is_unscored_and_named(tmp_path):
    run = toys.play(tmp_path)
    name = f"{run.episodes[0].turns[-1].image}.png"
    toys.picture("cats0").save(run.path / "images" / name)
    summary = run.score("ssim")
    assert summary["unscored"] == 1
    assert name in summary["problems"][0]["reason"]


def test_the_interval_is_close_to_students_on_normal_data():
    values = np.random.default_rng(1).normal(50, 10, 20)
    student = stats.t.interval(0.95, 19, values.mean(), stats.sem(values))
    assert interval(grouped(("a", value) for value in values)) == pytest.approx(student, abs=0.3)


def test_the_order_of_episodes_changes_no_figure():
    rng = random.Random(0)
    values = [(rng.choice("abc"), rng.uniform(0, 100)) for _ in range(30)]
    first, second = grouped(values), grouped(rng.sample(values, 30))
    assert (balanced_mean(first), interval(first)) == (balanced_mean(second), interval(second))


@pytest.mark.parametrize("sizes", [[5] * 7, [2] * 7, [5], [1] * 7, [1, 3, 12]], ids=str)
@pytest.mark.slow
def test_intervals_cover_the_truth_on_few_episodes(sizes):
    rng, trials = np.random.default_rng(0), 200
    covered = 0
    for _ in range(trials):
        low, high = interval([100 * rng.beta(3, 3, size) for size in sizes])
        covered += low <= 50 <= high
    assert 0.91 <= covered / trials <= 0.995


def test_similarity_agrees_with_the_runs_scores(tmp_path):
    run = toys.play(tmp_path, limit=2)
    table = run.to_dataset("ssim")
    assert table["turn"] == [1, 2, 1, 2]
    assert table[0]["messages"][0]["text"].startswith("Turn 1")
    scores = irg_bench.similarity(table["target"], table["rendering"], judge="ssim")
    assert scores == pytest.approx(list(table["score"]))
    assert run.score("ssim")["score"] == pytest.approx((scores[1] + scores[3]) / 2)


@pytest.mark.models
def test_similarity_takes_any_kind_of_image_and_gives_a_copy_100(tmp_path):
    image = toys.picture(1, (200, 120))
    image.save(path := tmp_path / "a.png")
    candidates = [path, str(path), path.read_bytes(), np.array(image), image.convert("RGBA")]
    assert irg_bench.similarity([image] * 5, candidates) == [100] * 5
    assert irg_bench.similarity([], []) == []


@pytest.mark.parametrize(
    ("candidates", "message"),
    [
        ([], "1 targets and 0 candidates"),
        (toys.picture(1), r"\[image\]"),
        ([None], r"candidates\[0\]"),
    ],
)
def test_similarity_names_what_is_wrong(candidates, message):
    with pytest.raises(InputError, match=message):
        irg_bench.similarity([toys.picture(1)], candidates)
