import functools
import json
import sys

import numpy as np
import pytest
from PIL import Image

import irg_bench
from irg_bench import InputError
from irg_bench.judges.judge import Verdict
from tests import toys

GREYS = [Image.new("RGB", (4, 4), (level,) * 3) for level in (10, 40)]
SOURCE = "print('loading')\ndef flat(target, rendering):\n    return {}\n"


def brightness(target, rendering):
    return np.asarray(rendering).mean()


def test_a_function_scores_pairs_and_runs(tmp_path):
    assert irg_bench.similarity(GREYS, GREYS[::-1], judge=brightness) == [40, 10]
    run = toys.play(tmp_path, generator=lambda request: GREYS[1])
    summary = run.score(brightness)
    assert (summary["score"], summary["judge"]["name"]) == (40, "python:brightness")


def test_verdicts_are_reused_only_when_the_function_states_a_version():
    weights, calls = [30], []

    def learned(target, rendering):
        calls.append(rendering)
        return weights[0]

    assert irg_bench.similarity(GREYS[:1], GREYS[1:], learned) == [30]
    weights[0] = 60
    assert irg_bench.similarity(GREYS[:1], GREYS[1:], learned) == [60]
    learned.version = "trained"
    assert [irg_bench.similarity(GREYS[:1], GREYS[1:], learned) for _ in range(2)] == [[60]] * 2
    assert len(calls) == 3


def weighted(target, rendering, weight):
    return weight


weighted.version = "1"


class Weighted:
    version = "1"

    def __init__(self, weight):
        self.weights = np.array([weight])

    def __call__(self, target, rendering):
        CALLS.append(rendering)
        return self.weights[0]


class WeightedJudge(Weighted):
    name, note = "weighted", ""

    def score(self, target, renderings):
        return [Verdict(self(target, rendering)) for rendering in renderings]


CALLS = []


@pytest.mark.parametrize(
    "make", [lambda weight: functools.partial(weighted, weight=weight), Weighted, WeightedJudge]
)
def test_judges_that_share_a_version_but_not_their_settings_share_no_verdicts(make):
    CALLS.clear()
    scores = [irg_bench.similarity(GREYS[:1], GREYS[1:], make(w))[0] for w in (10, 90, 10)]
    assert scores == [10, 90, 10] and len(CALLS) <= 2


def test_an_async_judge_is_told_so_and_one_with_no_signature_is_tried(tmp_path):
    async def later(target, rendering):
        return 1

    with pytest.raises(InputError, match="later is async"):
        irg_bench.similarity(GREYS, GREYS, later)
    assert "TypeError" in toys.play(tmp_path, limit=1).score(max)["problems"][0]["reason"]


def test_a_function_cannot_paint_on_the_target():
    def vandal(target, rendering):
        level = target.getpixel((0, 0))[0]
        target.paste("black", (0, 0, 4, 4))
        return level

    assert irg_bench.similarity([GREYS[0]] * 2, GREYS, vandal) == [10, 10]


@pytest.mark.parametrize(
    ("judge", "reason"),
    [
        (lambda target, rendering: 1 / 0, "ZeroDivisionError: division by zero (test_own_judges"),
        (lambda target, rendering: 250, "250, which is not a score"),
        (lambda target, rendering: None, "no score"),
    ],
)
def test_a_function_that_fails_leaves_episodes_unscored(tmp_path, judge, reason):
    summary = toys.play(tmp_path, limit=1).score(judge)
    assert summary["score"] is None and reason in summary["problems"][0]["reason"]


@pytest.mark.parametrize("judge", [lambda image: 1, 7, dict])
def test_what_is_no_judge_is_refused(judge):
    with pytest.raises(InputError, match=r"takes \(target, rendering\)"):
        irg_bench.similarity(GREYS, GREYS, judge)


def test_a_spec_names_a_function_in_the_working_directory(irg, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    run = toys.play(tmp_path, limit=1)
    for score in (7, 70):
        (tmp_path / "my_judge.py").write_text(SOURCE.format(score))
        printed = irg("score", run.path, "--judge", "python:my_judge:flat", "--json").stdout
        del sys.modules["my_judge"]
        assert json.loads(printed)["score"] == score
    assert "judge python:my_judge:flat (code-" in json.loads(printed)["cite"]


def test_an_installed_package_adds_a_judge_but_cannot_replace_ours(tmp_path, monkeypatch):
    info = tmp_path / "acme-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: acme\nVersion: 1\n")
    points = "".join(f"{name} = acme_judge:flat\n" for name in ("Acme", "ssim"))
    (info / "entry_points.txt").write_text(f"[irg_bench.judges]\n{points}")
    (tmp_path / "acme_judge.py").write_text(SOURCE.format(12))
    monkeypatch.syspath_prepend(tmp_path)
    assert irg_bench.similarity(GREYS, GREYS, "acme") == [12, 12]
    assert irg_bench.similarity(GREYS, GREYS, "ssim") == [100, 100]
