import asyncio
import functools
import importlib.util
import json
import sys

import numpy as np
import pytest
from PIL import Image

from irg_bench import InputError, Reply, Usage
from irg_bench.messages import ChatRequest
from irg_bench.players.backend import CallFailed, StopRun
from irg_bench.players.player import make_player
from tests import toys


def test_a_module_in_the_working_directory_plays_with_its_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "my_own_players.py").write_text("def say(request, word):\n    return word\n")
    run = toys.play(tmp_path, "python:my_own_players:say,word=Hello", limit=1)
    assert run.episodes[0].turns[0].messages == {"describer": "Hello"}


@pytest.mark.parametrize("name", ["json", "evaluate"])
def test_a_module_that_an_installed_one_hides_is_refused_with_that_cause(
    tmp_path, monkeypatch, name
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*filter(None, sys.path)])
    (tmp_path / f"{name}.py").write_text("def say(request):\n    return 'A cat.'\n")
    with pytest.raises(InputError, match=rf"installed module.*your {name}\.py"):
        toys.play(tmp_path, f"python:{name}:say")
    assert str(tmp_path) not in importlib.util.find_spec(name).origin


class Describer:
    def __call__(self, request):
        return "A cat."


async def later(request, words="A cat."):
    await asyncio.sleep(0)
    LOOPS.add(asyncio.get_running_loop())
    return words


LOOPS = set()


@pytest.mark.parametrize(
    ("player", "name"),
    [
        (lambda request: "A cat.", "lambda"),
        (Describer(), "Describer"),
        (later, "later"),
        (functools.partial(later, words="A cat."), "later"),
        (f"python:{__name__}:later", f"{__name__}:later"),
    ],
)
def test_every_kind_of_callable_plays(tmp_path, player, name):
    run = toys.play(tmp_path, player, limit=1)
    assert [turn.messages["describer"] for turn in run.episodes[0].turns] == ["A cat."] * 2
    stored = json.loads((run.path / "run.json").read_text())["players"]["describer"]
    assert stored["name"] == f"python:{name}"
    assert len(LOOPS) <= 1  # an async client breaks in a second loop


@pytest.mark.parametrize("wrong", [Describer, lambda: "A cat."])
def test_a_callable_that_cannot_take_a_request_is_refused(tmp_path, wrong):
    with pytest.raises(InputError, match=r"must be a function|cannot take a request"):
        toys.play(tmp_path, wrong)


@pytest.mark.parametrize(("fault", "kind"), [(KeyError("x"), CallFailed), (SystemExit(1), StopRun)])
def test_an_async_players_exception_reaches_the_caller(fault, kind):
    async def describe(request):
        raise fault

    for _ in range(2):
        with pytest.raises(kind) as caught:
            make_player(describe, "chat").attempt(ChatRequest(messages=()))
    assert kind is StopRun or "in describe\n    raise fault" in caught.value.traceback


def test_a_player_that_paints_over_its_images_changes_nothing(tmp_path):
    def describe(request):
        reply = toys.describe(request)
        for image in [image for message in request.messages for image in message.images]:
            image.paste("black", (0, 0, 48, 48))
        return reply

    canvas = Image.new("RGB", (48, 48))

    def draw(request):
        canvas.paste(toys.draw(request))
        return canvas

    rough = toys.play(tmp_path, describe, draw, out="rough", max_turns=3)
    assert toys.story(rough.path) == toys.story(toys.play(tmp_path, max_turns=3).path)


def test_only_baselines_are_given_the_description(tmp_path):
    seen = []

    def describe(request):
        seen.append(request)
        return "A cat."

    options = {"targets": None, "split": "dev", "limit": 1, "max_turns": 1}
    toys.play(tmp_path, describe, "blank", **options)
    reference = toys.play(tmp_path, "reference", "blank", out="reference", **options)
    start = reference.episodes[0].turns[0].messages["describer"][:30]
    assert len(start) == 30
    assert start not in repr(seen)


@pytest.mark.parametrize(
    "drawing", [Image.new("RGBA", (2000, 1000), (0, 0, 0, 0)), np.ones((1000, 2000, 3))]
)
def test_renderings_are_stored_as_rgb_of_at_most_512_pixels(tmp_path, drawing):
    def draw(request):
        return drawing

    run = toys.play(tmp_path, generator=draw, limit=1, max_turns=1)
    stored = Image.open(run.path / "images" / f"{run.episodes[0].turns[0].image}.png")
    assert (stored.mode, stored.size, stored.getcolors()[0][1]) == ("RGB", (512, 256), (255,) * 3)


@pytest.mark.parametrize("kind", ["corrupt", "the target's path"])
def test_a_generator_that_returns_no_image_is_invalid(tmp_path, kind):
    def draw(request):
        path = str(tmp_path / "pictures" / "cats" / "0.png")
        return {"corrupt": b"\x89PNG", "the target's path": path}[kind]

    (episode,) = toys.play(tmp_path, generator=draw, limit=1).episodes
    assert episode.outcome == "invalid"
    assert "no image" in episode.reason


@pytest.mark.parametrize(
    ("role", "answer", "fix"),
    [
        ("describer", ["A cat."], "returned the type list; return a str"),
        ("describer", None, "returned None; return a str"),
        ("generator", None, "returned None; return a PIL image"),
        ("describer", Reply("A cat.", stop="stop"), "use one of end, length"),
        ("describer", Reply("A cat.", usage={"tokens": 1}), "irg_bench.Usage"),
        ("describer", SystemExit(0), "sys.exit"),
        ("generator", np.ones((3, 48, 48)), "(height, width, channels)"),
        ("generator", np.linspace(-1, 1, 64).reshape(8, 8), "Rescale"),
    ],
)
def test_a_mistake_in_the_code_stops_the_run_with_the_fix(tmp_path, role, answer, fix):
    def player(request):
        if isinstance(answer, SystemExit):
            raise answer
        return answer

    run = toys.play(tmp_path, **{role: player})
    assert fix in run.stopped
    assert not any(episode.finished for episode in run.episodes)


def test_what_an_sdk_leaves_as_none_counts_as_nothing(tmp_path):
    def describe(request):
        return Reply("A cat.", reasoning=None, usage=Usage(input_tokens=5, cached_tokens=None))

    used = toys.play(tmp_path, describe, limit=1).score("ssim")["usage"]["describer"]
    assert (used["input_tokens"], used["cached_tokens"]) == (10, 0)


def test_a_new_version_of_a_methods_object_refuses_to_resume(tmp_path):
    class Model:
        name, version = "mine", 1.0

        def describe(self, request):
            return "A cat."

    toys.play(tmp_path, Model().describe, max_calls=1)
    Model.version = 1.1
    with pytest.raises(InputError, match=r"version was 1\.0, is now 1\.1"):
        toys.play(tmp_path, Model().describe)


@pytest.mark.slow
def test_another_librarys_connection_error_is_retried(tmp_path):
    import requests

    faults = [requests.ConnectionError("reset")]

    def describe(request):
        if faults:
            raise faults.pop()
        return "A cat."

    assert toys.play(tmp_path, describe, limit=1).episodes[0].outcome == "max_turns"


def test_episodes_that_are_all_invalid_bring_a_warning(tmp_path, capsys):
    def describe(request):
        return Reply(stop="length")

    toys.play(tmp_path, describe)
    assert "3 episodes in a row ended as invalid" in capsys.readouterr().err


def test_a_reply_over_the_limit_is_unusable_and_half_an_emoji_is_harmless(tmp_path):
    def describe(request):
        return "A cat \ud83d" if toys.turn_of(request) == 1 else Reply("é" * 600_000)

    (episode,) = toys.play(tmp_path, describe, limit=1).episodes
    assert episode.turns[0].messages["describer"] == "A cat \ufffd"
    assert episode.outcome == "invalid"
    assert "1 MB" in episode.reason


def test_a_key_in_an_exception_reaches_no_file_or_message(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MY_API_KEY", "hunter2hunter2")

    def describe(request):
        raise RuntimeError("hunter2hunter2 was refused at https://me:pw1234@127.0.0.1/v1")

    run = toys.play(tmp_path, describe, limit=1)
    everything = capsys.readouterr().err + repr(toys.lines(run.path))
    assert "was refused" in run.episodes[0].reason
    assert "hunter2" not in everything
    assert "pw1234" not in everything
