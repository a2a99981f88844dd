"""The flags of `irg run`, and the same keywords of `play`."""

import json
import sys
from dataclasses import replace

import pytest

import irg_bench
from irg_bench import InputError
from irg_bench.games.registry import get_game
from irg_bench.games.settings import Settings
from irg_bench.io import progress
from irg_bench.runs.exchanges import exchanges
from irg_bench.runs.folder import RunFolder
from tests import toys

PLAYERS = ("--describer", "python:tests.toys:describe", "--generator", "python:tests.toys:draw")


@pytest.fixture
def run(irg, tmp_path):
    targets = toys.target_folder(tmp_path)
    common = ("--out", tmp_path / "run", "--targets", targets, "--max-turns=1", *PLAYERS)
    return lambda *flags: irg("run", *common, *flags)


def manifest(folder):
    return json.loads((folder / "run.json").read_text())


def prompt_folder(path, text):
    path.mkdir(exist_ok=True)
    (path / "describe.txt").write_text(text)
    return path


def test_help_lists_each_games_roles_and_settings(irg):
    shown = " ".join(irg("run", "--help").stdout.split())
    assert "--budget N GPT-2 tokens a message. Default: 200; 60 on the frontier track." in shown
    assert "Options of --game grounding: --director SPEC" in shown
    only = irg("run", "--help", "--game", "structures").stdout
    assert "--robot SPEC" in only and "--describer" not in only


def test_a_game_of_ones_own_gets_flags_for_its_settings(irg, run, tmp_path, monkeypatch):
    built_in = get_game("reconstruction")

    class Louder(built_in.settings):
        shout: bool = False

    class Clashing(Settings):
        limit: int = 1

    for name, settings in {"louder": Louder, "clashing": Clashing}.items():
        game = replace(built_in, name=name, settings=settings)
        monkeypatch.setattr(sys.modules[toys.__name__], name, game, raising=False)
    monkeypatch.setattr("irg_bench.games.registry._own", {})
    game = ("--game", "python:tests.toys:louder")
    assert "--shout true|false" in irg("run", *game, "--help").stdout
    result = run(*game, "--shout", "true", "--no-score")
    assert result.stdout.endswith("--game python:tests.toys:louder\n")
    assert manifest(tmp_path / "run")["settings"]["shout"] is True
    assert "named limit" in irg("run", "--game", "python:tests.toys:clashing").stderr
    with pytest.raises(InputError, match="named limit"):
        irg_bench.play(game=toys.clashing, out=tmp_path / "other")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--bugdet", 5), "Did you mean '--budget'"),
        (("--max-cots", 5), "Did you mean '--max-cost'"),
        (("--max_cost", 5), "Write --max-cost"),
        (("--budget",), "--budget needs a value"),
        (("--budget", "--mode", "edit"), "--budget needs a value"),
        (("--budget", "many"), "cannot be 'many'"),
        (("--robot", "scripted"), "Add --game structures"),
        (("stray",), "Unexpected argument 'stray'"),
        (("--track", "fronteir"), "Did you mean 'frontier'"),
        (("--judge", "sim"), "Did you mean 'ssim'"),
        (("--id", "cats/9"), "Did you mean 'cats/"),
        (("--prompts", "nowhere"), "does not exist"),
    ],
)
def test_a_wrong_flag_is_refused_before_any_call(run, tmp_path, flags, message):
    result = run(*flags)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "run").exists()


def test_ids_choose_targets_that_play_as_in_the_whole_run(run, tmp_path):
    whole = toys.play(tmp_path, out="whole", max_turns=1).episodes
    assert run("--id", whole[3].id.upper(), "--id", whole[1].id, "--no-score").exit_code == 0
    assert irg_bench.load_run(tmp_path / "run").episodes == [whole[1], whole[3]]
    assert "ids was" in run("--id", whole[0].id).stderr
    assert toys.play(tmp_path, out="one", max_turns=1, id=whole[2].id).episodes == [whole[2]]


@pytest.mark.slow
def test_quiet_prints_only_the_result_of_the_chosen_judge(run):
    result = run("--quiet", "--judge", "ssim")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "ssim" in result.stdout and "Overall" in result.stdout


def test_own_prompts_are_sent_stored_and_needed_to_resume(tmp_path):
    folder = prompt_folder(tmp_path / "terse", "Be terse.")
    run = toys.play(tmp_path, prompts=folder, max_calls=3)
    stored = manifest(run.path)
    assert (stored["prompts"], stored["prompts_name"]) == ({"describe": "Be terse."}, "terse")
    assert stored["prompts_hash"] != get_game("reconstruction").prompts_hash
    assert exchanges(RunFolder.open(run.path), 0)[0].request.messages[0].content[-1] == "Be terse."
    for other in (None, prompt_folder(tmp_path / "chatty", "Be chatty.")):
        with pytest.raises(InputError, match=r"the prompt describe\.txt differs"):
            toys.play(tmp_path, prompts=other)
    assert toys.play(tmp_path, prompts=folder.rename(tmp_path / "moved")).stopped is None


def test_a_grid_crosses_prompts_and_stores_the_files_labels(irg, tmp_path):
    prompt_folder(tmp_path / "terse", "Be terse.")
    (tmp_path / "grid.toml").write_text(
        f"targets = '{toys.target_folder(tmp_path)}'\nlimit = 1\nmax_turns = 1\n"
        f"prompts = ['standard', '{tmp_path / 'terse'}']\ngenerator = 'blank'\n"
        "[describers]\n'My model' = 'python:tests.toys:describe'"
    )
    irg("run", "--config", tmp_path / "grid.toml", "--out", tmp_path / "grid", "--no-score")
    found = {run.name: manifest(run) for run in (tmp_path / "grid").glob("My*")}
    assert {name: (m["labels"], m["prompts_name"]) for name, m in found.items()} == {
        "My-model+blank+max_turns-1": ({"describer": "My model"}, None),
        "My-model+blank+max_turns-1+prompts-terse": ({"describer": "My model"}, "terse"),
    }


def test_time_left_follows_the_pace_since_this_start(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    with progress.Progress() as shown:
        shown.update(100, 140, "resumed")
        now = 600
        shown.update(105, 140, "playing")
    assert capsys.readouterr().err == "playing, about 1 h 10 min left\n"


def test_an_id_of_another_track_is_not_taken_for_a_misspelling(irg, tmp_path):
    result = irg("run", "--id", "frontier-blocks-dev-01", "--out", tmp_path / "run", "--dry-run")
    assert "needs --track frontier --split dev" in result.stderr
