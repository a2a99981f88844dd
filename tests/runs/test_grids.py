import json

import pytest

from tests import toys
from tests.servers.inference import SERVED
from tests.servers.openai import OpenAIServer
from tests.servers.providers import HUB

DESCRIBE, DRAW = "python:tests.toys:describe", "python:tests.toys:draw"


@pytest.fixture
def study(tmp_path, irg):
    """Runs a config, below lines that choose two small targets."""
    targets = toys.target_folder(tmp_path)

    def run(text, *flags, encode=str.encode):
        common = f"out = '{tmp_path / 'study'}'\ntargets = '{targets}'\nlimit = 2\nmax_turns = 2\n"
        (tmp_path / "study.toml").write_bytes(encode(common + text))
        return irg("run", "--config", tmp_path / "study.toml", "--no-score", *flags)

    return run


def runs(tmp_path):
    return sorted(file.parent for file in tmp_path.glob("study/*/run.json"))


@pytest.mark.slow
def test_lists_are_crossed_into_ordinary_runs(study, tmp_path):
    text = f"""describers = ["{DESCRIBE}"]\ngenerators = ["{DRAW}", "blank"]
budgets = [8, 200]\nmodes = ["edit", "regenerate"]\nrepeats = 2"""
    assert "16 runs of 2 episodes" in (dry := study(text, "--dry-run").stdout)
    assert f"or {16 * 2 * 2 * 2} if" in dry
    assert study(text).exit_code == 0
    manifests = [json.loads((run / "run.json").read_text()) for run in runs(tmp_path)]
    cells = {
        (
            m["players"]["generator"]["name"],
            m["settings"]["budget"],
            m["settings"]["mode"],
            m["seed"],
        )
        for m in manifests
    }
    assert len(cells) == len(manifests) == 16
    alone = toys.play(tmp_path, DESCRIBE, DRAW, limit=2, budget=8, seed=1)
    name = "python-tests.toys-describe+python-tests.toys-draw+max_turns-2+budget-8+seed-1"
    assert toys.story(tmp_path / "study" / name) == toys.story(alone.path)


def test_a_changed_label_plays_nothing_again(study, tmp_path):
    trace = tmp_path / "trace"
    text = f"generator = 'blank'\n[describers]\nours = '{DESCRIBE},trace={trace}'"
    assert study(text).exit_code == 0
    (old,), calls, relabelled = runs(tmp_path), trace.read_text(), text.replace("ours =", "v1 =")
    assert "rename it to v1+blank+max_turns-2," in " ".join(study(relabelled).stderr.split())
    new = old.rename(old.with_name("v1+blank+max_turns-2"))
    assert (study(relabelled).exit_code, trace.read_text()) == (0, calls)
    assert json.loads((new / "run.json").read_text())["labels"] == {"describer": "v1"}


def test_a_grid_that_grows_keeps_its_runs_and_a_flag_narrows_it(study, tmp_path):
    players = f"[describers]\nmine = '{DESCRIBE},trace={tmp_path / 'trace'}'"
    assert study(f"generator = 'blank'\n{players}").exit_code == 0
    wider = f"generator = 'blank'\ncontrol = ['none', 'blind']\nbudget = [9, 200]\n{players}"
    faster = f"{DESCRIBE},trace={tmp_path / 'trace'},concurrency=2"
    assert study(wider, "--budget", 200, "--describer", faster).exit_code == 0
    names = [run.name for run in runs(tmp_path)]
    assert names == ["mine+blank+max_turns-2", "mine+blank+max_turns-2+control-blind"]
    assert len(toys.traced(tmp_path / "trace")[0]) == 2 * 4


@pytest.mark.slow
def test_one_cost_limit_holds_over_all_runs_and_restarts(study, tmp_path):
    with OpenAIServer() as server:
        # The stand-in reports 100 tokens in and 30 out: $0.25 a call, $1 a run.
        spec = f"openai:gpt-4o,base_url={server.url},price.input=1000,price.output=5000"
        text = f"describer = '{spec}'\ngenerator = 'blank'\nbudget = [10, 20, 30]\nmax_cost = 1.6"
        for _ in range(2):
            stopped = study(text)
            assert (stopped.exit_code, len(server.paid)) == (1, 6)
            assert "--max-cost 1.6" in stopped.stderr
        assert study(text, "--max-cost", 3).exit_code == 0
        assert len(server.paid) == 12


@pytest.mark.slow
def test_a_later_runs_missing_key_is_found_before_any_paid_call(study):
    with OpenAIServer() as server:
        result = study(f"describer = ['openai:gpt-4o,base_url={server.url}', 'anthropic:claude-x']")
    assert (result.exit_code, server.paid) == (2, [])
    assert "ANTHROPIC_API_KEY" in result.stderr


def test_a_changed_player_is_refused_before_any_run_is_played(study, tmp_path):
    assert study(f"[describer]\nb = '{DESCRIBE}'").exit_code == 0
    result = study(f"[describer]\na = '{DESCRIBE}'\nb = '{DESCRIBE},pause=0.001'")
    assert "pause was not set, is now 0.001" in result.stderr
    assert len(runs(tmp_path)) == 1


@pytest.mark.models
def test_a_local_model_is_loaded_once_for_the_whole_grid(study, monkeypatch):
    from irg_bench.players.local import resident

    loads, real = [], resident.Resident.__init__
    monkeypatch.setattr(resident.Resident, "__init__", lambda *a: loads.append(1) or real(*a))
    text = "describer = 'hf:HuggingFaceTB/SmolVLM-256M-Instruct'\nbudget = [4, 5, 6]"
    assert study(text, "--max-turns", 1, "--limit", 1).exit_code == 0
    assert len(loads) <= 1  # none, if another test has left it loaded


@pytest.mark.parametrize(
    "encode",
    [lambda t: t.replace("\n", "\r\n").encode("utf-8-sig"), lambda t: t.encode("utf-16")],
    ids=["notepad", "powershell"],
)
def test_a_config_without_lists_is_one_run_however_it_was_saved(study, tmp_path, encode):
    text = f"Game = 'Reconstruction'\nDescriber = '{DESCRIBE}'\n\nBUDGET = 9 # déjà vu"
    assert study(text, encode=encode).exit_code == 0
    assert json.loads((tmp_path / "study" / "run.json").read_text())["settings"]["budget"] == 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bugdet = 5", "Did you mean 'budget'"),
        ("robot = 'scripted'", "Add --game structures"),
        ("budget = []", "budget cannot be []"),
        ("budget = [50, 50]", "twice"),
        ("budget = 5\nbudgets = [6]", "sets budget twice"),
        ("budget = [50, 'many']", "cannot be 'many'"),
        ("seed = [1, 2]", "seed cannot be"),
        ("repeats = 0", "repeats cannot be 0"),
        ("describers = ['openai:m', 'openai:m,temperature=1']", "own label"),
        ("[describers]\na = 'reference'\nbudget = 5", "Move it above"),
        ("[describers]\ngpt-5.2 = 'openai:m'", "Quote a label"),
        ("mode = edit", "not valid TOML"),
    ],
)
def test_a_wrong_config_names_the_cause(study, tmp_path, text, message):
    result = study(text)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "study").exists()


def test_a_track_sets_the_standard_settings_and_they_stay_out_of_folder_names(study, tmp_path):
    text = f"track = 'Frontier'\ndescriber = '{DESCRIBE}'\ngenerator = 'blank'\nbudget = [60, 200]"
    assert study(text, "--max-turns", 5, "--limit", 1).exit_code == 0
    assert [run.name.split("+")[2:] for run in runs(tmp_path)] == [[], ["budget-200"]]
    manifest = json.loads((toys.play(tmp_path, track="frontier").path / "run.json").read_text())
    assert (manifest["settings"]["budget"], manifest["dataset"]["config"]) == (60, "frontier")


@pytest.mark.slow
def test_an_automatic_provider_holds_over_restarts_and_new_runs(study, monkeypatch):
    with HUB.serving() as server:
        players = f"describer = '{HUB.spec(server)}'\ngenerator = 'blank'\n"
        assert study(players + "budget = [10]", "--max-calls", 1).exit_code == 1
        monkeypatch.setitem(SERVED, HUB.model, ("conversational", ("together", "novita")))
        assert study(players + "budget = [5, 10]").exit_code == 0
    assert [call.body["model"] for call in server.paid] == ["acme/describer:novita"] * 8
