"""Whole episodes through each real SDK, and through a real OpenAI-compatible server."""

import functools
import io
import json
import os
import signal
import socket
import subprocess
import sys
import time

import httpx2
import pytest
from PIL import Image

import irg_bench
from tests.servers.inference import EDIT_MODEL
from tests.servers.loopback import Cut, Fault, Say, in_turn
from tests.servers.providers import (
    ANTHROPIC,
    CHAT,
    DRAW,
    HUB_DRAW,
    KEY,
    OPENAI,
    OPENAI_DRAW,
    each,
)

pytestmark = pytest.mark.slow

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
MODES = pytest.mark.parametrize("mode", ["edit", "regenerate"])


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    targets = tmp_path_factory.mktemp("targets")
    Image.new("RGB", (96, 64), "red").save(targets / "wide.png")
    Image.new("CMYK", (64, 96), (255, 0, 0, 0)).save(targets / "tall.jpg")
    return functools.partial(irg_bench.play, targets=targets, max_turns=3, progress=False)


def bluer(request):
    return "Bluer."


def pixels(data):
    return Image.open(io.BytesIO(data)).tobytes()


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@each(*CHAT)
@MODES
def test_a_hosted_describer_plays_whole_episodes(provider, mode, play, tmp_path):
    with provider.serving() as server:
        run = play(provider.spec(server), "sketch", out=tmp_path, mode=mode)
    assert [(e.outcome, len(e.turns)) for e in run.episodes] == [("max_turns", 3)] * 2
    assert (len(server.paid), server.rejected) == (6, [])
    targets = {run.image(episode.target_images[0]).tobytes() for episode in run.episodes}
    assert {pixels(call.images[0]) for call in server.paid} == targets
    assert KEY.encode() not in stored(tmp_path)


@each(*DRAW)
@MODES
def test_a_hosted_generator_plays_whole_episodes_and_sees_only_its_own_work(
    provider, mode, play, tmp_path
):
    options = f"edit_model={EDIT_MODEL}" if provider is HUB_DRAW else ""
    with provider.serving() as server:
        run = play(bluer, provider.spec(server, options), out=tmp_path, mode=mode)
    assert [(e.outcome, len(e.turns)) for e in run.episodes] == [("max_turns", 3)] * 2
    assert (len(server.paid), server.rejected) == (6, [])
    uploaded = [pixels(data) for call in server.paid for data in call.images]
    drawn = [run.image(turn.image).tobytes() for e in run.episodes for turn in e.turns[:2]]
    assert sorted(uploaded) == (sorted(drawn) if mode == "edit" else [])


@each(*CHAT)
def test_a_quota_stops_the_run_and_the_same_call_finishes_it_without_paying_twice(
    provider, play, tmp_path
):
    script = in_turn(None, Cut(), Fault("server"), None, Fault("quota"))
    with provider.serving(script) as server:
        spec = provider.spec(server, "retry.wait=0")
        first = play(spec, "sketch", out=tmp_path, concurrency=1)
        assert "credit" in first.stopped
        assert len(server.paid) == 5
        second = play(spec, "sketch", out=tmp_path, concurrency=1)
    assert [episode.outcome for episode in second.episodes] == ["max_turns"] * 2
    assert len(server.paid) == 6 + 3


@pytest.mark.parametrize(
    ("action", "outcome"),
    [
        (Say(finish="length", reasoning="Let me see"), "invalid"),
        (Say("<think>Let me see", finish="length"), "invalid"),
        (Fault("moderation"), "refused"),
        (Fault("server"), "error"),
    ],
)
def test_each_way_of_failing_has_its_own_outcome(action, outcome, play, tmp_path):
    with OPENAI.serving(lambda call: action) as server:
        run = play(OPENAI.spec(server, "retry.attempts=1"), "sketch", out=tmp_path, limit=1)
    assert run.episodes[0].outcome == outcome
    assert len({call.raw for call in server.paid}) == len(server.paid)


def test_hidden_reasoning_is_logged_but_never_reaches_the_generator(play, tmp_path):
    said = Say("it is a trap</think>A red square.", reasoning="first thoughts")
    with ANTHROPIC.serving(lambda call: said) as chat, OPENAI_DRAW.serving() as draw:
        play(ANTHROPIC.spec(chat), OPENAI_DRAW.spec(draw), out=tmp_path, limit=1, max_turns=1)
    assert [call.text for call in draw.paid] == ["A red square."]
    assert b"it is a trap" in stored(tmp_path) and b"first thoughts" in stored(tmp_path)


@pytest.fixture
def transformers_serve(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", SMOLVLM]
    command += ["--host=127.0.0.1", f"--port={port}", "--device=cpu", "--dtype=float32"]
    log, url = tmp_path / "serve.log", f"http://127.0.0.1:{port}"
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
    try:
        for _ in range(1200):
            assert server.poll() is None, log.read_text()
            try:
                httpx2.get(f"{url}/health")
                break
            except httpx2.TransportError:
                time.sleep(0.5)
        yield f"{url}/v1"
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)  # the model runs in a child of the server
        server.wait()


@pytest.mark.models
def test_smolvlm_describes_through_transformers_serve(transformers_serve, play, tmp_path):
    whole = json.dumps({"chat_template_kwargs": {"do_image_splitting": False}})
    spec = f"openai:{SMOLVLM},base_url={transformers_serve},max_tokens=10,extra_body={whole}"
    run = play(spec, "sketch", out=tmp_path / "run", limit=1, max_turns=2)
    (episode,) = run.episodes
    assert episode.outcome in ("max_turns", "done"), episode.reason
    assert episode.turns[0].image
    assert 0 < len(episode.turns[0].messages["describer"].split()) <= 10
