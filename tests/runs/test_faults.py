"""Real processes that are killed, interrupted, doubled or short of disk."""

import errno
import io
import os
import random
import resource
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest
from PIL import Image

import irg_bench
from tests import toys
from tests.conftest import ROOT
from tests.servers.loopback import Cut, Fault, Hang, Say
from tests.servers.openai import OpenAIServer, error

pytestmark = pytest.mark.slow


@pytest.fixture
def launch():
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "irg_bench", "run", "--no-score", *map(str, arguments)]
        # Tests run as a background job ignore Ctrl-C, and the child would inherit that.
        usual = signal.signal(signal.SIGINT, signal.default_int_handler)
        started.append(subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True))
        signal.signal(signal.SIGINT, usual)
        # Drained as it comes, since a full pipe would hold the process up.
        process, said = started[-1], []
        process.said, process.reader = (
            said,
            threading.Thread(target=lambda: said.extend(process.stderr)),
        )
        process.reader.start()
        return process

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_140_episodes_survive_failing_calls_and_five_kills(tmp_path, launch):
    """A fifth of all calls fail. Only calls in flight at a kill may be answered twice."""
    concurrency, calls = 8, 140 * 2 * 2
    rng, answered = random.Random(0), Counter()
    faults = [Fault("rate_limit", 0.05), Fault("server"), Hang(0.2), Cut(), Cut(tidy=True)]
    small = toys.picture(0)

    def script(call):
        if call.number % 250 == 100:
            return Hang()  # longer than the client's time-out
        if rng.random() < 0.2:
            return rng.choice(faults)
        key = call.body["seed"] if call.kind == "chat" else call.text
        answered[key] += 1
        return f"Draw number {key}." if call.kind == "chat" else small

    with OpenAIServer(script, record=False) as server:
        options = f"base_url={server.url},timeout=5,retry.wait=0.01,retry.attempts=12"
        arguments = [
            *("--out", tmp_path, "--max-turns", 2, "--concurrency", concurrency),
            *("--describer", f"openai:gpt-6-luna,{options}"),
            *("--generator", f"openai:gpt-image-2.6-flare,{options}"),
        ]
        unsaved = Counter()
        for kill in range(1, 6):
            process = launch(*arguments)
            toys.wait_until(lambda kill=kill: len(answered) > 90 * kill)
            process.kill()
            process.wait()
            threading.Event().wait(0.3)  # for the server to finish what it had received
            in_flight = set(answered) - saved_keys(tmp_path)
            assert len(in_flight) <= concurrency
            unsaved.update(in_flight)
        assert launch(*arguments).wait(timeout=240) == 0

    run = irg_bench.load_run(tmp_path)
    assert [(e.outcome, len(e.turns)) for e in run.episodes] == [("max_turns", 2)] * 140
    assert all(run.image(turn.image) == small for e in run.episodes for turn in e.turns)
    assert len(toys.lines(tmp_path, "call")) == len(answered) == calls
    assert all(times <= 1 + unsaved[key] for key, times in answered.items())
    assert len(toys.lines(tmp_path, "failure")) > 0.15 * calls


def test_140_episodes_survive_an_outage_a_rate_limit_bad_targets_and_a_kill(tmp_path, launch, irg):
    """The pair copies each target exactly, but for one on which the describer is always empty."""
    folder = toys.target_folder(tmp_path, {"cats": 140}, size=(32, 32))
    targets = [Image.open(folder / "cats" / f"{n}.png") for n in range(140)]
    numbers = {target.tobytes(): n for n, target in enumerate(targets)}
    silent_on, rejected = 7, {11}
    state, billed, drawn, hung = {"outage": True, "kill": True}, [], Counter(), []

    def script(call):
        if len(drawn) >= 30 and state["outage"]:
            action = Say("") if call.kind == "chat" else Say()
        elif len(drawn) >= 60 and time.monotonic() < state.setdefault(
            "until", time.monotonic() + 1
        ):
            return Fault("rate_limit")
        elif len(drawn) >= 100 and state["kill"]:
            hung.append(call)
            return Hang()
        elif call.kind != "chat":
            drawn[int(call.text)] += 1
            action = targets[int(call.text)]
        elif (n := numbers[Image.open(io.BytesIO(call.images[0])).tobytes()]) in rejected:
            return error(400, "Unable to process input image.")
        else:
            action = Say("" if n == silent_on else "DONE" if call.images[1:] else str(n))
        # A chat call has 100 tokens in and 30 out, and a drawing 50 and 1,000.
        billed.append(0.13 if call.kind == "chat" else 1.05)
        return action

    with OpenAIServer(script, record=False) as server:
        options = f"base_url={server.url},retry.wait=0.01,price.input=1000,price.output=1000"
        arguments = [
            *("--out", tmp_path / "run", "--targets", folder),
            *("--describer", f"openai:gpt-6-luna,{options}"),
            *("--generator", f"openai:gpt-image-2.6-flare,{options}"),
        ]
        assert irg("run", "--no-score", *arguments).exit_code == 1
        state["outage"] = False
        process = launch(*arguments)
        toys.wait_until(lambda: len(hung) == 8)
        process.kill()
        process.wait()
        state["kill"] = False
        assert irg("run", "--no-score", *arguments).exit_code == 1
        assert [e.id for e in irg_bench.load_run(tmp_path / "run").episodes if not e.finished] == [
            "cats/11"
        ]
        rejected.clear()
        assert irg("run", "--no-score", *arguments).exit_code == 0

    summary = irg_bench.load_run(tmp_path / "run").score("ssim")
    assert summary["score"] == pytest.approx(100 * 139 / 140, abs=0.01)
    assert (summary["outcomes"]["done"], summary["outcomes"]["invalid"]) == (139, 1)
    assert sum(used["cost"] for used in summary["usage"].values()) == pytest.approx(sum(billed))
    assert len(drawn) == 139 and drawn.total() <= 139 + 8  # a control request may draw again
    assert any("Rate limit" in line["message"] for line in toys.lines(tmp_path / "run", "failure"))


def saved_keys(run):
    keys, said = set(), None
    for line in toys.lines(run, "call"):
        if line["role"] == "describer":
            said = line["text"]
        keys.add(said if line["image"] else int(said.split()[-1][:-1]))
    return keys


def slow_run(tmp_path, pause):
    options = f"trace={tmp_path / 'trace'},pause={pause}"
    return [
        *("--out", tmp_path / "run", "--targets", toys.target_folder(tmp_path)),
        *("--describer", f"python:tests.toys:describe,{options}", "--max-turns", 2),
        *("--generator", f"python:tests.toys:draw,{options}", "--concurrency", 2),
    ]


@pytest.mark.parametrize("how", [[signal.SIGINT], [signal.SIGTERM, signal.SIGHUP, signal.SIGTERM]])
def test_ctrl_c_keeps_finished_turns_and_the_calls_in_flight(tmp_path, launch, how):
    arguments = slow_run(tmp_path, pause=0.5)
    process = launch(*arguments)
    toys.wait_until(lambda: len(toys.traced(tmp_path / "trace")[0]) >= 6)
    for number in how:  # closed terminals and job queues send more than one
        process.send_signal(number)
        threading.Event().wait(0.06)
    assert process.wait(timeout=60) != 0
    process.reader.join()
    assert "Traceback" not in "".join(process.said)
    assert len(toys.lines(tmp_path / "run", "call")) == len(toys.traced(tmp_path / "trace")[0]) < 16
    assert irg_bench.load_run(tmp_path / "run").episodes[0].turns
    assert launch(*arguments).wait(timeout=60) == 0
    calls, _ = toys.traced(tmp_path / "trace")
    assert len(calls) == len(set(calls)) == 16


def test_a_second_process_is_refused_and_a_second_ctrl_c_does_not_wait(tmp_path, launch, irg):
    arguments = slow_run(tmp_path, pause=600)
    process = launch(*arguments)
    toys.wait_until(lambda: len(toys.traced(tmp_path / "trace")[0]) == 2)
    second = irg("run", *arguments)
    assert second.exit_code == 2
    assert "Another process" in second.stderr
    assert len(toys.traced(tmp_path / "trace")[0]) == 2
    process.send_signal(signal.SIGINT)
    toys.wait_until(lambda: any("Ctrl-C again" in line for line in process.said))
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=60) == 1


@pytest.mark.parametrize("freeing_helps", [True, False])
def test_a_full_disk_stops_the_run_and_damages_nothing(tmp_path, monkeypatch, freeing_helps):
    calls, real_write = [], os.write

    def describe(request):
        calls.append(request)
        return toys.describe(request)

    def write(descriptor, data):
        freed = freeing_helps and not (tmp_path / "run" / ".reserve").exists()
        if len(calls) >= 3 and not freed and b'"type"' in data:
            real_write(descriptor, data[:30])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real_write(descriptor, data)

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", write)
        run = toys.play(tmp_path, describe)
    assert "space" in run.stopped
    assert len(calls) == 3
    toys.play(tmp_path, describe)
    assert len(calls) == 8
    assert toys.story(run.path) == toys.story(toys.play(tmp_path, out="clean").path)


@pytest.mark.parametrize(("limit", "lost"), [(5000, 0), (100, 1)])
def test_a_file_size_limit_keeps_the_reply_or_says_that_it_is_lost(tmp_path, limit, lost):
    calls, usual = [], resource.getrlimit(resource.RLIMIT_FSIZE)

    def describe(request):
        calls.append(request)
        if len(calls) == 2:
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, usual[1]))
        return "A cat. " * 400

    try:
        stopped = toys.play(tmp_path, describe, limit=1, progress=False).stopped
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert "File too large" in stopped
    assert ("1 reply(s) could not be saved" in stopped) == bool(lost)
    assert toys.play(tmp_path, describe, limit=1).episodes[0].finished
    assert len(calls) == 2 + lost
