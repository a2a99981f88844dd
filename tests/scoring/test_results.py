import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from huggingface_hub import parse_eval_result_entries

import irg_bench
from irg_bench.io.files import card_path
from tests import toys

ROOT = Path(__file__).parents[2]
ROBOT = {"robot": "scripted"}


def test_scoring_writes_what_it_prints_with_a_line_to_cite(irg, tmp_path):
    run = toys.play(tmp_path, limit=3, budget=50)
    printed = json.loads(irg("score", run.path, "--judge", "ssim", "--json").stdout)
    assert json.loads((run.path / "results.json").read_text()) == {"format_version": 1, **printed}
    assert printed["irg_bench_version"] == irg_bench.__version__
    stored = json.loads((run.path / "run.json").read_text())
    assert printed["cite"] == (
        f"irg-bench {irg_bench.__version__}; reconstruction, standard track with other targets; "
        f"targets pictures all {stored['dataset']['content_hash'][:10]}, "
        f"subset {stored['selection']['ids_hash'][:10]}; "
        f"max_turns 2, budget 50, mode edit, control none, prompts {stored['prompts_hash'][:10]}; "
        "judge ssim (1); 3 of 4 episodes"
    )


def test_the_line_says_that_a_run_is_older_and_provisional(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "runs" / "format_1", tmp_path / "run")
    line = irg_bench.load_run(folder).score("ssim")["cite"]
    assert "(played with 0.1.0)" in line and line.endswith("unscored (provisional)")


@pytest.mark.slow
def test_a_standard_run_is_written_as_the_hub_reads_it(irg, tmp_path):
    run, file = (
        irg_bench.play(game="structures", players=ROBOT, out=tmp_path / "run"),
        tmp_path / "a" / "r.yaml",
    )
    result = irg("score", run.path, "--json", "--eval-results", file, "--dataset", "lab/irg-bench")
    [entry] = parse_eval_result_entries(yaml.safe_load(file.read_text()))
    assert (entry.dataset_id, entry.task_id) == ("lab/irg-bench", "structures-standard")
    assert entry.value == pytest.approx(json.loads(result.stdout)["score"], abs=0.005)
    assert "(baseline)" in entry.notes and "structures, standard track; " in entry.notes


def test_a_run_that_the_hub_must_not_rank_is_refused_with_every_reason(irg, tmp_path):
    run, file = toys.play(tmp_path, limit=3), tmp_path / "r.yaml"
    result = irg("score", run.path, "--judge", "ssim", "--eval-results", file)
    assert (result.exit_code, file.exists()) == (2, False)
    for reason in ("3 of", "max_turns is 2", "all split", "not the benchmark's", "judge is ssim"):
        assert reason in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"game": "structures", "players": ROBOT, "view": "top-down"}, "view is top-down"),
        (
            {"game": "grounding", "protocol": "full"}
            | {"players": {"matcher": "random", "director": toys.describe}},
            "its director is python:",
        ),
    ],
)
def test_a_run_of_another_table_is_refused(irg, tmp_path, options, reason):
    run = irg_bench.play(out=tmp_path / "run", split="dev", limit=1, max_calls=0, **options)
    result = irg("score", run.path, "--eval-results", tmp_path / "r.yaml")
    assert reason in " ".join(result.stderr.lower().split())


def test_a_run_under_earlier_rules_is_refused(irg, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "games" / "format_1" / "structures", tmp_path / "run")
    result = irg("score", folder, "--eval-results", tmp_path / "r.yaml")
    assert "earlier release's rules" in " ".join(result.stderr.split())


def test_both_citations_give_this_version_and_the_three_papers():
    cff, bibtex = (ROOT / "CITATION.cff").read_text(), card_path("citation.bib").read_text()
    assert yaml.safe_load(cff)["version"] == irg_bench.__version__
    assert f"version = {{{irg_bench.__version__}}}" in bibtex
    for text in (cff, bibtex):
        assert {*re.findall(r"\d{4}\.\d{5}", text)} == {"2606.01901", "2605.31387", "2608.23978"}
