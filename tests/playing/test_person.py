"""`--describer human`, played through the real command in Chromium. No reply here is a person's."""

import contextlib
import io
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from playwright.sync_api import expect

from irg_bench.errors import InputError
from irg_bench.messages import ChatRequest, Message
from irg_bench.people.playing import site
from irg_bench.players.backend import CallFailed
from irg_bench.players.player import make_player
from tests import toys
from tests.voting.studies import fetch, post

MARKUP = "<img src=x onerror=alert(1)> a red barn"


@contextlib.contextmanager
def playing(*arguments):
    with subprocess.Popen(
        [sys.executable, "-m", "irg_bench", "run", "--no-score", *map(str, arguments)],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            link = next(line for line in process.stderr if "http://127.0.0.1:" in line).split()[-1]
            yield process, link
        finally:
            process.kill()


def wait_for_turn(page, sent):
    page.locator("#progress", has_text=f"Messages sent: {sent}").wait_for()
    page.locator("#status", has_text="Your turn").wait_for()


def say(page, sent, text):
    wait_for_turn(page, sent)
    page.get_by_label("Your message").fill(text)
    page.get_by_role("button", name="Send").click()


@pytest.mark.browser
@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_a_person_plays_stops_and_resumes_and_is_labelled(page, tmp_path, irg):
    targets, run = toys.target_folder(tmp_path, {"cats": 2}), tmp_path / "run"
    arguments = ["--describer", "human:ann", "--generator", "python:tests.toys:draw"]
    arguments += ["--targets", targets, "--budget", 16, "--max-turns", 3, "--out", run]
    with playing(*arguments) as (process, link):
        page.goto(link)
        wait_for_turn(page, 0)
        shown = fetch(page.locator("#pictures img").evaluate("image => image.src"))[1]
        assert Image.open(io.BytesIO(shown)).tobytes() == toys.picture("cats0").tobytes()

        page.get_by_label("Your message").fill("red" + " red" * 15 + " and blue")
        expect(page.locator("#tokens")).to_have_text("18 of 16 tokens")
        expect(page.locator("#cut-text")).to_have_text("and blue")
        page.reload()
        expect(page.locator("#tokens")).to_have_text("18 of 16 tokens")

        say(page, 0, MARKUP)
        wait_for_turn(page, 1)
        # The same episode goes on, with its rendering beside the target.
        expect(page.locator("article.assistant p")).to_have_text(MARKUP)
        assert page.locator("#pictures img").count() == 2
        page.get_by_role("button", name="Reuse").click()
        expect(page.get_by_label("Your message")).to_have_value(MARKUP)
        for width, height in [(1366, 650), (375, 600)]:
            page.set_viewport_size({"width": width, "height": height})
            for part in page.locator("#pictures img, #message, #send").all():
                expect(part).to_be_in_viewport(ratio=0.99)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) != 0

    with playing(*arguments) as (process, link):
        page.goto(link)
        wait_for_turn(page, 0)
        expect(page.locator("article.assistant p")).to_have_text(MARKUP)
        for sent, text in enumerate(["DONE", "A blue pond.", "DONE"]):
            say(page, sent, text)
        assert process.wait(60) == 0
        expect(page.locator("#status")).to_contain_text("The run has ended")

    said = [line["text"] for line in toys.lines(run, "call") if line["role"] == "describer"]
    assert said == [MARKUP, "DONE", "A blue pond.", "DONE"]
    assert "human:ann (person)" in irg("score", run, "--judge", "ssim").stdout
    assert "holds a different run" in irg("run", *arguments[2:], "--describer", "human:bo").stderr


@pytest.fixture
def asked(capsys, monkeypatch):
    """A person who has been asked a question: their player, link and the reply to come."""
    monkeypatch.setattr(site, "_FAREWELL_SECONDS", 0)
    player = make_player("human", "chat")
    player.prepare()
    link = capsys.readouterr().err.split()[-1]
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(player, ChatRequest(messages=(Message("user", ("Which?",)),)))
        toys.wait_until(lambda: post(link, "state", version=-1)["request"])
        yield player, link, reply
        player.backend.close()


@pytest.mark.browser
def test_a_message_that_is_not_delivered_stays_in_the_box(page, asked):
    _, link, reply = asked
    page.goto(link)
    page.route("**/reply", lambda route: route.fulfill(status=502, body="{}"), times=1)
    say(page, 0, "The third.")
    expect(page.locator("#refusal")).to_contain_text("Not sent")
    page.get_by_label("Your message").press("Control+Enter")
    assert reply.result(30).text == "The third."
    expect(page.get_by_label("Your message")).to_have_value("")


def test_a_reply_counts_once_and_only_through_the_link(asked):
    _, link, reply = asked
    number = post(link, "state", version=-1)["request"]["id"]
    guessed = link.rsplit("/", 2)[0] + "/guess/"
    assert post(guessed, "reply", request=number, text="No")["status"] == 404
    assert post(link, "reply", request=number, text=" ")["status"] == 400
    statuses = [post(link, "reply", request=number, text=t)["status"] for t in ("A", "A", "B")]
    assert (statuses, reply.result(30).text) == ([200, 200, 409], "A")
    assert json.loads(fetch(link + "state", {"version": -1})[1])["sent"] == 1


def test_closing_ends_the_wait(asked):
    player, _, reply = asked
    player.backend.close()
    with pytest.raises(CallFailed, match="stopped before the person replied"):
        reply.result(30)


def test_a_person_cannot_draw_and_the_address_is_no_part_of_who_they_are():
    with pytest.raises(InputError, match="cannot draw"):
        make_player("human", "draw")
    here, there = (make_player(f"human:ann,port={port}", "chat") for port in (1, 2))
    assert here.identify() == there.identify()
