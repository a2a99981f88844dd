"""`irg pack`: a run goes in, and the same episodes come out with nothing private."""

import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from irg_bench.archive import open_archive
from irg_bench.archive.privacy import public_name, public_options, public_text
from irg_bench.io.progress import Progress
from irg_bench.judges import get_judge
from irg_bench.messages import Reply
from irg_bench.scoring.episodes import score_episodes
from irg_bench.scoring.summary import summarise
from tests import toys

RUN = Path("/lustre/ada/runs/one")
BASELINES = ("--describer", "reference", "--generator", "blank", "--no-score")


@pytest.fixture(scope="module")
def run(tmp_path_factory, pictures):
    return toys.play(tmp_path_factory.mktemp("run"), targets=pictures, max_turns=10)


@pytest.fixture
def pack(irg, pictures, tmp_path):
    def pack(folder, *options, out="out.zip"):
        return irg("pack", folder, "-o", tmp_path / out, "--targets", pictures, *options)

    return pack


def everything_in(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(name.encode() + archive.read(name) for name in archive.namelist())


@pytest.mark.slow
def test_an_archive_scores_as_its_run_does(run, pack, targets, tmp_path):
    result = pack(run.path)
    assert result.exit_code == 0
    assert "a complete run of the standard track" in result.stdout
    with open_archive(tmp_path / "out.zip", targets) as archive:
        game, episodes = archive.game, archive.episodes()
        scored = score_episodes(game, episodes, archive.image, get_judge("ssim"), None, Progress())
    assert sorted(episodes, key=repr) == sorted(run.episodes, key=repr)
    ours, theirs = summarise(scored, game), run.score("ssim")
    assert ours == {name: theirs[name] for name in ours}
    assert archive.manifest.players == theirs["players"]


@pytest.mark.parametrize("control", ["blind", "redraw", "one-message"])
def test_a_control_is_replayed_and_not_ranked(pack, pictures, tmp_path, control):
    result = pack(toys.play(tmp_path, targets=pictures, control=control, budget=5).path)
    assert result.exit_code == 0
    assert f"control is {control}" in result.stdout


def test_the_same_run_gives_the_same_bytes_wherever_it_lies(run, pack, tmp_path):
    moved = shutil.copytree(run.path, tmp_path / "moved", copy_function=shutil.copy)
    pack(run.path, out="a.zip")
    pack(moved, out="b.zip")
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert {entry.date_time for entry in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}


def test_statements_are_never_assumed(run, pack, targets, tmp_path):
    assert "--trained-on-data" in pack(run.path).stderr
    pack(run.path, "--judge-used", "yes", "--name", "generator=A=B", "--notes", "Hi", out="b.zip")
    with open_archive(tmp_path / "out.zip", targets) as archive:
        silent = archive.submission
    assert (silent.trained_on_data, silent.judge_used) == ("not stated", "not stated")
    names = {"describer": "python:describe", "generator": "A=B"}
    with open_archive(tmp_path / "b.zip", targets) as archive:
        assert archive.submission == replace(silent, names=names, judge_used="yes", notes="Hi")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--name", "My model"), "ROLE=NAME"),
        (("--name", "painter=x"), "Unknown role"),
        (("--name", "describer=a\u202eb"), "U+202E"),
        (("--name", "describer=a\udcff"), "display_name"),
        (("--notes", "x" * 2001), "2000 characters"),
        (("--judge-used", "maybe"), "maybe"),
        (("-o", "run.json"), "not the name of a zip file"),
    ],
)
def test_a_slip_in_the_options_writes_nothing(run, pack, tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    result = pack(run.path, *options)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert words in result.stderr


def test_a_refused_run_leaves_the_earlier_archive(run, irg, tmp_path):
    (tmp_path / "out.zip").write_bytes(b"earlier")
    result = irg("pack", run.path, "-o", tmp_path / "out.zip")
    assert result.exit_code == 2
    assert "played on other targets" in result.stderr
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"earlier"]


def test_an_edited_log_is_caught_at_packing(run, pack, tmp_path):
    log = shutil.copytree(run.path, tmp_path / "edited") / "episodes" / "00000.jsonl"
    log.write_text(log.read_text().replace('"describer": "Turn 2', '"describer": "Better'))
    assert "In turn 2" in pack(tmp_path / "edited").stderr


def test_a_stopped_run_is_packed_unranked(pack, pictures, targets, tmp_path):
    run = toys.play(tmp_path, targets=pictures, max_calls=7, concurrency=1)
    assert "3 episode(s) are unfinished" in pack(run.path).stdout
    with open_archive(tmp_path / "out.zip", targets) as archive:
        assert sorted(len(episode.turns) for episode in archive.episodes()) == [0, 0, 1, 2]


@pytest.mark.parametrize(("split", "reasons"), [("test", 1), ("dev", 2)])
def test_part_of_the_shipped_release_packs_with_no_options(irg, tmp_path, split, reasons):
    irg("run", "--out", tmp_path / "run", "--split", split, "--limit", 2, *BASELINES)
    result = irg("pack", tmp_path / "run", "-o", tmp_path / "x.zip")
    assert result.exit_code == 0
    assert "will not rank it" in result.stdout
    with open_archive(tmp_path / "x.zip") as archive:
        assert len(archive.unranked_because) == reasons
        assert "covers 2 of" in archive.unranked_because[-1]


@pytest.mark.filterwarnings("ignore:What looked like a key")
def test_nothing_private_is_packed(pack, pictures, targets, tmp_path, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "hunter2hunter2")
    calls = []

    def describer(request):
        calls.append(request)
        if len(calls) == 1:
            raise RuntimeError("cannot reach gpu7.acme.example")
        told = "gpu7.acme.example"
        text = f"Use hunter2hunter2 on {tmp_path}/model. " + "A cat. " * 100
        return Reply(text, detail=told, warnings=(told,), model=told, reasoning=told)

    run = toys.play(tmp_path, describer, targets=pictures, concurrency=1)
    manifest = json.loads((run.path / "run.json").read_text())
    manifest["players"]["describer"] = {
        "name": "openai:/home/ada/models/vlm-7b",
        "baseline": False,
        "revision": "7e3e67edbbed1bf9888184d9df282b700a323964",
        "options": {
            "max_tokens": 64,
            "adapter": "/home/ada/lora",
            "extra_body": {"top_k": 5, "user": "ada", "route": "https://gpu7.acme.example/v1"},
        },
    }
    (run.path / "run.json").write_text(json.dumps(manifest))
    with pytest.warns(UserWarning, match="was removed from the replies"):
        assert pack(run.path, "--notes", f"From {run.path}").exit_code == 0
    packed = everything_in(tmp_path / "out.zip")
    for private in ("hunter2", "gpu7", "/ada", '"ada"', str(tmp_path), str(pictures)):
        assert private.encode() not in packed
    with open_archive(tmp_path / "out.zip", targets) as archive:
        player = archive.manifest.players["describer"]
        assert sorted(e.outcome for e in archive.episodes()) == ["error", *["max_turns"] * 3]
    assert player["name"] == "openai:vlm-7b"
    assert player["revision"] == manifest["players"]["describer"]["revision"]
    assert (player["options"]["max_tokens"], player["options"]["extra_body"]["top_k"]) == (64, 5)


@pytest.mark.parametrize(
    "options",
    [
        {"api_key": "plain"},
        {"X-Api-Key": 12345},
        {"accessToken": "plain"},
        {"extra_headers": {"a": "b"}},
        {"a": "sk-" + "a" * 30},
        {"a": "0123456789abcdef0123456789abcdef"},
        {"a": "gpu7.acme.example:8000"},
        {"a": "10.1.2.3"},
        {"a": "s3://bucket/weights"},
        {"a": "/gpfs/ada"},
        {"a": "D:\\ada\\lora"},
        {"a": "~/lora"},
        {"a": "runs/ada/lora"},
        {"a": "ada/lora.safetensors"},
    ],
)
def test_a_private_option_is_removed_at_any_depth(options):
    assert public_options({"body": [options]}, RUN) == {
        "body": [dict.fromkeys(options, "[removed]")]
    }


def test_decoding_settings_are_kept():
    options = {
        "temperature": 0.7,
        "max_tokens": 4096,
        "stop": ["\n", "</s>", "/"],
        "eos_token_id": 2,
        "adapter": "ada/my-lora",
        "edit_model": "black-forest-labs/FLUX.1-Kontext-dev",
        "negative_prompt": "blurry, black/white, 16:9",
        "chat_template_kwargs": {"enable_thinking": False},
        "size": "1024x1024",
    }
    assert public_options(options, RUN) == options


@pytest.mark.parametrize(
    ("name", "public"),
    [
        ("svg:openai:/srv/models/coder.gguf", "svg:openai:coder.gguf"),
        ("openai:C:\\Users\\ada\\vlm.gguf", "openai:vlm.gguf"),
        ("inference:https://x1.endpoints.example/v1", "inference:[removed]"),
        ("openai:qwen3:8b", "openai:qwen3:8b"),
        ("openai:llama3.2-vision:11b", "openai:llama3.2-vision:11b"),
        ("openai:accounts/acme/models/vlm", "openai:accounts/acme/models/vlm"),
        ("python:my.players:describe", "python:my.players:describe"),
        ("hf:HuggingFaceTB/SmolVLM-256M-Instruct", "hf:HuggingFaceTB/SmolVLM-256M-Instruct"),
    ],
)
def test_a_model_keeps_its_name_but_not_its_place(name, public):
    assert public_name(name) == public


@pytest.mark.parametrize(
    "text",
    [
        "Plot y = 3 /2 at 10:30, left/right, version 1.2.3.4; a task-specific-arrangement-of-dots.",
        '<svg xmlns="http://www.w3.org/2000/svg"><text>/usr</text></svg>',
        "Label it P:\\left(x\\right), with a sign reading https://example.com/shop.",
    ],
)
def test_an_ordinary_reply_is_packed_untouched(text):
    assert public_text(text, RUN) == text


@pytest.mark.parametrize(
    "private",
    ["http://192.168.1.5:8000/v1", "http://gpu7/v1", "/Users/ada/x.png", f"{RUN}/images/x.png"],
)
def test_a_private_place_in_a_reply_is_removed(private):
    assert public_text(f"See {private} now", RUN) == "See [removed] now"
