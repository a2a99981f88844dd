import json
import subprocess
import sys

import pytest

import irg_bench
from tests import toys

BASELINES = ("--describer", "reference", "--split", "dev", "--limit", 2, "--max-turns", 2)


@pytest.mark.slow
def test_run_ends_with_the_score_table_and_the_report(irg, tmp_path):
    result = irg("run", "--out", tmp_path, *BASELINES)
    assert result.exit_code == 0
    assert "[2/2]" in result.stderr
    assert "reference (baseline)" in result.stdout
    assert "calibrated on proxy tasks" in result.stdout
    assert result.stdout.endswith(f"Report: {tmp_path / 'report.html'}\n")
    assert "calibrated on proxy tasks" in (tmp_path / "report.html").read_text()

    summary = json.loads(irg("score", tmp_path, "--json").stdout)
    assert summary == irg_bench.load_run(tmp_path).score()
    assert f"{summary['score']:.1f}" in result.stdout.partition("Overall")[2]
    promised = "score ci95 episodes unscored outcomes by_category by_turn judge measures"
    assert summary.keys() >= set(promised.split())
    assert summary["protocol"].keys() >= {"prompts_hash", "max_turns", "budget"}
    assert len(summary["dataset"]["content_hash"]) == 64


@pytest.mark.models
def test_the_default_pair_plays_with_no_key(irg, tmp_path):
    short = ("--limit", 1, "--max-turns", 2, "--budget", 12, "--no-score")
    assert irg("run", "--out", tmp_path, *short).exit_code == 0
    players = json.loads((tmp_path / "run.json").read_text())["players"]
    assert players["describer"]["name"] == "hf:HuggingFaceTB/SmolVLM-256M-Instruct"
    assert len(players["describer"]["revision"]) == 40
    assert irg_bench.load_run(tmp_path).episodes[0].turns[0].data["tokens"] > 2


def test_a_dry_run_counts_calls_with_no_key_and_writes_nothing(irg, tmp_path):
    paid = ("--describer", "anthropic:claude-x", "--generator", "openai:gpt-image-2.6-flare")
    result = irg("run", "--out", tmp_path / "run", "--dry-run", *paid)
    assert result.exit_code == 0
    assert f"At most {140 * 10 * 2 * 3} calls, or {140 * 10 * 2}" in result.stdout
    assert not (tmp_path / "run").exists()


def test_letter_case_does_not_matter_in_names(irg):
    usual = irg("run", "--dry-run", "--split", "dev", "--category", "scene", "--mode", "edit")
    assert "5 episodes" in usual.stdout
    assert (
        irg("run", "--dry-run", "--split", "DEV", "--category", "Scene", "--mode", "Edit") == usual
    )


def test_work_left_undone_exits_with_1(irg, tmp_path):
    stopped = irg("run", "--out", tmp_path, *BASELINES, "--max-calls", 1)
    assert stopped.exit_code == 1
    assert "--max-calls is 1" in stopped.stderr
    scored = irg("score", tmp_path)
    assert scored.exit_code == 1
    assert "Provisional: 2 of 2" in scored.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--max-turns", 101), "--max-turns"),
        (("--budget", 0), "--budget"),
        (("--mode", "redraw"), "'edit' or 'regenerate'"),
        (("--limit", 0), "--limit"),
        (("--concurrency", 0), "--concurrency"),
        (("--max-cost", "nan"), "--max-cost"),
        (("--category", "barchart"), "bar_chart"),
        (("--split", "train"), "dev"),
        (("--game", "chess"), "reconstruction"),
        (("--generator", "skech"), "Did you mean 'sketch'"),
        (("--generator", "openai:gpt-image-2.6-flare"), "OPENAI_API_KEY"),
        (("--targets", "./nowhere"), "nowhere"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_no_folder(irg, tmp_path, arguments, message):
    result = irg("run", "--out", tmp_path / "run", "--describer", "reference", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "run").exists()


def test_the_reference_describer_needs_descriptions(irg, tmp_path):
    targets = ("--targets", toys.target_folder(tmp_path), "--describer", "reference")
    assert "Add a description column" in irg("run", "--out", tmp_path / "run", *targets).stderr


def test_score_and_report_refuse_what_is_not_theirs(irg, tmp_path):
    assert "not a run folder" in irg("score", tmp_path).stderr
    run = toys.play(tmp_path, limit=1)
    assert irg("report", run.path, "-o", run.path / "run.json").exit_code == 2


def test_a_models_words_cannot_steer_the_terminal(irg, tmp_path, capsys):
    def describe(request):
        raise RuntimeError("\x1b[2J[/bold] :smile:")

    run = toys.play(tmp_path, describe, limit=1)
    for printed in (capsys.readouterr().err, irg("score", run.path).stdout):
        assert "\x1b" not in printed
        assert "[/bold] :smile:" in printed


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "irg_bench", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "numpy", "pydantic", "datasets", "PIL", "matplotlib"}
