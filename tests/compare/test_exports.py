"""What a paper takes from a comparison of a real grid."""

import csv
import io
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from benchmarks.simulated import runs as made
from irg_bench.compare import sentences
from irg_bench.compare.analysis.iteration import iteration
from irg_bench.compare.analysis.ranking import compare_pairs
from irg_bench.tokens import count_tokens
from tests import toys

pytestmark = pytest.mark.slow
COLOURS = {"red": (200, 0, 0), "green": (0, 160, 0)}


def red(request):
    return Image.new("RGB", request.size, COLOURS["red"])


def green(request):
    return Image.new("RGB", request.size, COLOURS["green"])


def short(request):
    return "One two three."


@pytest.fixture(scope="module")
def grid(tmp_path_factory, irg):
    folder = tmp_path_factory.mktemp("grid")
    targets = toys.target_folder(folder, {"cats": 2, "dogs": 1}, size=(64, 40))
    here = "python:tests.compare.test_exports"
    (folder / "grid.toml").write_text(
        f"targets = {json.dumps(str(targets))}\nmax_turns = 2\ndescriber = '{here}:short'\n"
        f"[generators]\nwarm = '{here}:red'\ncool = '{here}:green'\n"
    )
    played = irg("run", "--config", folder / "grid.toml", "--out", folder / "runs", "--no-score")
    assert played.exit_code == 0, played.stderr
    (folder / "runs" / "votes-0000").mkdir()
    options = ["--judge", "ssim", "--show", "dogs/0", "-o", folder / "page.html"]
    result = irg("compare", *(folder / "runs").iterdir(), *options)
    assert result.exit_code == 0, result.stderr
    return folder, result.stdout, json.loads((folder / "page-files/comparison.json").read_text())


def rows(grid, name):
    text = (grid[0] / "page-files" / f"{name}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(io.StringIO(text)))


def test_a_grids_labels_name_the_players_and_the_csv_has_every_role_and_setting(grid):
    assert "warm = python:tests.compare.test_exports:red" in grid[1]
    assert {(row["generator"], row["max_turns"], row["mode"]) for row in rows(grid, "scores")} == {
        ("warm", "2", "edit"),
        ("cool", "2", "edit"),
    }
    (pair,) = rows(grid, "pairs")
    assert {pair["A generator"], pair["B generator"]} == {"warm", "cool"}


def test_every_form_carries_the_line_that_irg_score_gives(grid, irg):
    run = next((grid[0] / "runs").glob("*warm*"))
    cite = json.loads(irg("score", run, "--judge", "ssim", "--json").stdout)["cite"]
    assert grid[2]["cite"] == cite
    assert cite in grid[1] and cite in (grid[0] / "page.html").read_text(encoding="utf-8")
    for table in (grid[0] / "page-files").glob("*.tex"):
        assert f"% {cite}\n" in table.read_text(encoding="utf-8")
        assert {row["cite"] for row in rows(grid, table.stem)} == {cite}


def test_scores_are_set_against_the_tokens_so_far(grid):
    sent = count_tokens(short(None))
    for course in grid[2]["iteration"]["courses"]:
        assert course["tokens"] == [sent, 2 * sent]
        turns = [turn["value"] for turn in course["by_turn"]]
        assert course["mean_turn"]["value"] == pytest.approx(sum(turns) / 2)
    assert (grid[0] / "page-files" / "tokens.pdf").exists()


def test_the_pictures_show_the_chosen_target_and_each_system_in_order(grid):
    files = grid[0] / "page-files"
    assert [row["Target"] for row in rows(grid, "credits")] == ["dogs/0"]
    best = "red" if grid[2]["conditions"][0]["label"] == "warm" else "green"
    for name, along in (("renderings", 1), ("strip-1-dogs-0", 0)):
        assert (files / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        pixels = np.asarray(Image.open(files / f"{name}.png").convert("RGB"))
        places = {c: np.argwhere((pixels == rgb).all(axis=2)) for c, rgb in COLOURS.items()}
        assert min(places, key=lambda colour: places[colour][:, along].mean()) == best
    height, width = np.ptp(places["red"], axis=0)
    assert width / height == pytest.approx(2 * 64 / 40, rel=0.05)  # two turns, not stretched


def test_an_unknown_target_is_refused(grid, irg):
    result = irg("compare", grid[0] / "runs", "--show", "dog/0", "-o", grid[0] / "other.html")
    assert result.exit_code == 2 and "dogs/0" in result.stderr


def test_changed_prompts_are_a_factor_named_by_their_folder(tmp_path, irg):
    (tmp_path / "terse").mkdir()
    (tmp_path / "terse" / "describe.txt").write_text("Be brief.")
    runs = [toys.play(tmp_path, out="a").path, toys.play(tmp_path, prompts=tmp_path / "terse").path]
    found = json.loads(irg("compare", *runs, "--judge", "ssim", "--json").stdout)
    assert found["factors"] == ["prompts"]
    ranks = [(row["label"], row["rank"]) for row in found["conditions"]]
    assert ranks == [("prompts standard", 1), ("prompts terse", 1)]


def test_a_narrow_encoding_prints_the_whole_comparison(grid):
    command = [sys.executable, "-m", "irg_bench", "compare", grid[0] / "runs", "--judge", "ssim"]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    printed = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    assert b"Best - final" in printed and b"Cite:" in printed
    assert b"\\u" not in printed


def test_sentences_name_who_is_ahead_and_whether_refinement_helps():
    listed, wobble = made.targets(2), np.tile([-1.0, 1.0], 7)

    def run(name, first, last):
        scores = np.column_stack([np.full(14, first), last + wobble * (name == "sketch")])
        return made.run(listed, scores, generator=name)

    aligned = made.study(run("blank", 10, 10), run("sketch", 12, 15.7))
    (ahead,) = sentences.who_is_ahead(compare_pairs(aligned))
    assert ahead.startswith("sketch is ahead of blank by 5.7 [")
    helps, unclear = sentences.whether_refinement_helps(iteration(aligned))
    assert helps.startswith("Refinement helps") and "sketch gains 3.7 [" in helps
    assert unclear.startswith("Refinement makes no clear difference") and "blank" in unclear
