"""Empty replies: a server's outage is never scored, and a model's own silence is."""

import json
import re

import pytest

import irg_bench
from tests import toys
from tests.servers.loopback import Answer, Say
from tests.servers.openai import OpenAIServer, completion
from tests.servers.providers import GEMINI_DRAW

pytestmark = pytest.mark.slow


def null_content(call):
    body = completion(call, Say("")).body
    body["choices"][0]["message"]["content"] = None
    return Answer(200, body)


def chat(server):
    return f"openai:gpt-4o,base_url={server.url},retry.wait=0,price.input=1000,price.output=5000"


def outcomes(run):
    return [episode.outcome for episode in run.episodes]


@pytest.mark.parametrize("good_calls", [0, 1, 4, 7])
def test_an_outage_at_any_point_is_unscored_and_resumes(tmp_path, good_calls):
    down = True

    def script(call):
        return null_content(call) if down and call.number >= good_calls else "A cat."

    with OpenAIServer(script) as server:
        stopped = toys.play(tmp_path, chat(server), concurrency=2)
        assert "invalid" not in outcomes(stopped)
        assert stopped.score("ssim")["provisional"]
        down = False
        resumed = toys.play(tmp_path, chat(server), concurrency=2)
        assert resumed.score("ssim")["usage"]["describer"]["cost"] == 0.25 * len(server.paid)
        assert toys.story(resumed.path) == toys.story(
            toys.play(tmp_path, chat(server), out="b").path
        )


@pytest.mark.parametrize("model", ["openai:gpt-image-2.6-flare", "svg:openai:gpt-4o"])
def test_a_generator_that_goes_down_after_a_pilot_gives_no_zeros(tmp_path, model):
    down = False

    def script(call):
        if call.kind == "chat":
            return null_content(call) if down else '<svg viewBox="0 0 9 9"><circle r="5"/></svg>'
        return Answer(200, {"data": []}) if down else toys.picture(0)

    with OpenAIServer(script) as server:
        generator = f"{model},base_url={server.url},retry.wait=0"
        toys.play(tmp_path, generator=generator, max_turns=1, limit=1)
        down = True
        assert "may be down" in toys.play(tmp_path, generator=generator, max_turns=1).stopped
        down = False
        assert outcomes(toys.play(tmp_path, generator=generator, max_turns=1)) == ["max_turns"] * 4


def test_a_cache_in_front_of_the_model_does_not_hide_an_outage(tmp_path):
    down, kept = False, {}

    def script(call):
        key = json.dumps(call.body["messages"])
        return kept.get(key) or (null_content(call) if down else kept.setdefault(key, "A cat."))

    with OpenAIServer(script) as server:
        toys.play(tmp_path, chat(server), limit=1)
        down = True
        assert "may be down" in toys.play(tmp_path, chat(server)).stopped
        down = False
        assert outcomes(toys.play(tmp_path, chat(server))) == ["max_turns"] * 4


def test_an_outage_of_edits_alone_is_unscored(tmp_path):
    def script(call):
        return Answer(200, {"data": []}) if call.images else toys.picture(0)

    with OpenAIServer(script) as server:
        generator = f"openai:gpt-image-2.6-flare,base_url={server.url},retry.wait=0"
        assert outcomes(toys.play(tmp_path, generator=generator)) == ["error"] * 4
        server.script = lambda call: toys.picture(0)
        assert outcomes(toys.play(tmp_path, generator=generator)) == ["max_turns"] * 4


def test_a_cap_that_was_reached_with_no_tokens_is_an_empty_reply(tmp_path):
    def script(call):
        body = completion(call, Say(None, finish="length")).body
        return Answer(200, body | {"usage": {"prompt_tokens": 0, "completion_tokens": 0}})

    with OpenAIServer(script) as server:
        assert outcomes(toys.play(tmp_path, chat(server))) == ["error"] * 4


@pytest.mark.parametrize(("every", "first"), [(4, 0), (4, 1), (4, 2), (4, 3), (5, 0)])
def test_a_server_that_answers_one_call_in_a_few_gives_no_zeros(tmp_path, every, first):
    def script(call):
        return "A cat." if call.number < 2 or call.number % every == first else null_content(call)

    with OpenAIServer(script) as server:
        assert "invalid" not in outcomes(toys.play(tmp_path, chat(server), concurrency=1))


def test_no_empty_reply_stands_once_a_control_was_empty(tmp_path):
    # The second episode meets a short outage. After that, controls are answered at once.
    def script(call):
        control = re.search(r"([ \t]{24}|\(\d+\))$", call.text)
        return "A cat." if call.number == 0 or (control and call.number > 4) else Say("")

    with OpenAIServer(script) as server:
        run = toys.play(tmp_path, chat(server), concurrency=1, max_turns=1)
    assert (run.stopped, outcomes(run)) == (None, ["max_turns", "error", "error", "error"])


@pytest.mark.parametrize(
    ("finish", "calls"), [("NO_IMAGE", 3), ("IMAGE_RECITATION", 3), ("IMAGE_OTHER", 13)]
)
def test_the_only_edit_of_a_run_may_get_no_image_from_gemini(tmp_path, finish, calls):
    with GEMINI_DRAW.serving(lambda call: Say(finish=finish) if call.images else None) as server:
        run = toys.play(tmp_path, generator=GEMINI_DRAW.spec(server, "retry.wait=0"), limit=1)
    assert (outcomes(run), len(server.paid)) == (["invalid"], 1 + calls)


def test_a_model_that_white_space_silences_can_finish(tmp_path):
    def script(call):
        padded = call.body["prompt"] != call.body["prompt"].strip()
        return Answer(200, {"data": []}) if padded or "Hard" in call.text else toys.picture(0)

    words = iter(["Easy.", "Hard.", "Hard.", "Easy."])
    with OpenAIServer(script) as server:
        generator = f"openai:gpt-image-2.6-flare,base_url={server.url},retry.wait=0"
        run = toys.play(tmp_path, lambda _: next(words), generator, max_turns=1, concurrency=1)
    assert outcomes(run) == ["max_turns", "invalid", "invalid", "max_turns"]


def test_a_short_outage_is_waited_out(tmp_path):
    with OpenAIServer(lambda call: null_content(call) if 3 <= call.number < 8 else "A cat.") as s:
        run = toys.play(tmp_path, chat(s), concurrency=1)
        assert toys.story(run.path) == toys.story(toys.play(tmp_path, chat(s), out="b").path)


@pytest.mark.parametrize("position", [0, 3])
def test_a_model_that_is_empty_on_one_target_alone_is_invalid(tmp_path, position):
    pilot = toys.play(tmp_path, out="pilot")
    silent_on = pilot.image(pilot.episodes[position].target_images[0])

    def describe(request):
        return "" if request.messages[0].images[0] == silent_on else "A cat."

    expected = ["invalid" if number == position else "max_turns" for number in range(4)]
    assert outcomes(toys.play(tmp_path, describe)) == expected
    toys.play(tmp_path, describe, out="grown", limit=3)
    assert outcomes(toys.play(tmp_path, describe, out="grown")) == expected


def test_a_model_that_has_only_ever_been_empty_stops_the_run(tmp_path):
    targets = toys.target_folder(tmp_path, {"cats": 30}, size=(8, 8))
    with OpenAIServer(null_content) as server:
        run = toys.play(tmp_path, chat(server), targets=targets, concurrency=1)
    assert "only empty replies" in run.stopped
    assert (len(server.paid), set(outcomes(run))) == (20, {"error", None})


def test_episodes_that_turn_invalid_after_a_good_turn_do_not_stop_a_paid_run(tmp_path):
    def script(call):
        return Say("", finish="length") if call.body["messages"][1:] else "A cat."

    with OpenAIServer(script) as server:
        run = irg_bench.play(
            chat(server), "blank", out=tmp_path, split="dev", limit=11, concurrency=1
        )
    assert (run.stopped, outcomes(run)) == (None, ["invalid"] * 11)
