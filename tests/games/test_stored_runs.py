"""Runs as format version 1 stored them. They must open, score and report in every later release."""

import shutil
from pathlib import Path

import pytest

import irg_bench


@pytest.mark.parametrize(("game", "score"), [("structures", 66.7), ("grounding", 25.0)])
def test_a_stored_run_keeps_its_score(irg, tmp_path, game, score):
    folder = shutil.copytree(Path(__file__).parent / "format_1" / game, tmp_path / "run")
    run = irg_bench.load_run(folder)
    assert run.score()["score"] == pytest.approx(score, abs=0.05)
    assert len(run.to_dataset()) == sum(len(episode.turns) for episode in run.episodes)
    assert irg("report", folder).exit_code == 0
