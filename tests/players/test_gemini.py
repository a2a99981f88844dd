import pytest
from PIL import Image

from irg_bench.messages import DrawRequest
from irg_bench.players.backend import StopRun, TryAgain
from tests import toys
from tests.servers.gemini import ALIAS, either, error, generated, image_part
from tests.servers.loopback import Fault, Say, in_turn
from tests.servers.providers import GEMINI, GEMINI_DRAW, RED, asking

BLUE = Image.new("RGB", (8, 8), "blue")


@pytest.mark.slow
def test_options_reach_the_generation_config():
    options = 'temperature=0,thinking_budget=0,extra_body={"generationConfig":{"topK":3}}'
    with GEMINI.playing(options=options) as (player, server):
        player(asking(seed=5))
    config = server.paid[0].body["generationConfig"]
    assert either(config.pop("thinkingConfig"), "thinkingBudget") == 0
    assert config == {"temperature": 0, "maxOutputTokens": 16384, "seed": 5, "topK": 3}


def test_reasoning_effort_is_the_thinking_level():
    with GEMINI.playing(options="reasoning_effort=low") as (player, server):
        player(asking())
    assert (
        either(server.paid[0].body["generationConfig"]["thinkingConfig"], "thinkingLevel") == "LOW"
    )


def test_an_alias_goes_to_the_api_version_that_has_it(monkeypatch):
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    with GEMINI.playing(model=f"models/{ALIAS}") as (player, _):
        player.prepare()
        assert player(asking()).text


def test_a_minutes_quota_is_waited_for_as_long_as_the_body_says():
    with (
        GEMINI.playing(in_turn(Fault("rate_limit"))) as (player, _),
        pytest.raises(TryAgain) as caught,
    ):
        player(asking())
    assert caught.value.retry_after == 0.02


def test_a_blocked_prompt_is_a_refusal_that_keeps_its_usage():
    with GEMINI.playing(in_turn(Fault("moderation"))) as (player, _):
        reply = player(asking())
    assert (reply.detail, reply.usage.input_tokens) == ("prompt blocked: PROHIBITED_CONTENT", 100)


def test_a_malformed_reply_is_tried_again_and_says_why():
    answer = generated([{"text": "Half a"}], "MALFORMED_RESPONSE")
    answer.body["candidates"][0]["finishMessage"] = "It broke off"
    with (
        GEMINI.playing(in_turn(answer)) as (player, _),
        pytest.raises(TryAgain, match="MALFORMED_RESPONSE: It broke off"),
    ):
        player(asking())


@pytest.mark.parametrize("finish", ["OTHER", "LANGUAGE", "IMAGE_OTHER"])
def test_a_reply_that_was_broken_off_is_empty_and_billed(finish):
    with GEMINI.playing(in_turn(Say("Half a", finish=finish))) as (player, _):
        reply = player(asking())
    assert (reply.is_empty, reply.detail, reply.usage.output_tokens) == (True, finish, 30)


def test_the_sdk_makes_no_further_paid_requests_of_its_own():
    answer = generated([{"text": "Half a"}], "CONTINUATION")
    answer.body["candidates"][0]["continuationToken"] = "bW9yZQ=="
    with GEMINI.playing(in_turn(answer)) as (player, server):
        assert player(asking()).stop == "length"
    assert len(server.paid) == 1


def test_a_model_that_refuses_a_seed_is_sent_none():
    with GEMINI_DRAW.playing() as (player, server):
        server.takes_seed = False
        assert player(GEMINI_DRAW.request).image and player(GEMINI_DRAW.request).image
    assert [call.status for call in server.calls] == [400, 400, 200, 200]


def test_one_error_that_names_no_argument_does_not_drop_the_seed():
    blip = error(400, "Request contains an invalid argument.")
    with GEMINI.playing(in_turn(blip)) as (player, server):
        assert not player(asking(seed=5)).warnings
    assert [call.body["generationConfig"]["seed"] for call in server.calls] == [5, 5]


@pytest.mark.slow
def test_a_rolling_limit_with_no_retry_delay_slows_a_run_and_loses_no_episode(tmp_path):
    def window(call):
        if 3 <= call.number < 12:
            return error(429, "You exceeded your current quota, please check your plan.")

    with GEMINI.serving(window) as server:
        options = "retry.attempts=1,retry.wait=0.001"
        run = toys.play(tmp_path, GEMINI.spec(server, options), GEMINI_DRAW.spec(server, options))
    assert [episode.outcome for episode in run.episodes] == ["max_turns"] * 4
    assert [call.status for call in server.paid].count(200) == 16


def test_a_disabled_account_stops_the_run():
    with (
        GEMINI.playing(in_turn(Say(finish="PUP_LIMITED_DISABLED"))) as (player, _),
        pytest.raises(StopRun, match="use policy"),
    ):
        player(asking())


@pytest.mark.parametrize(
    ("parts", "finish", "stop", "image"),
    [
        ([image_part(BLUE), image_part(RED, thought=True)], "STOP", "end", BLUE),
        ([image_part(RED, thought=True), image_part(BLUE, thought=True)], "STOP", "end", BLUE),
        ([image_part(RED, thought=True)], "IMAGE_SAFETY", "refusal", None),
        ([], "IMAGE_RECITATION", "end", None),
        ([], "NO_IMAGE", "end", None),
        ([image_part(RED, thought=True)], "IMAGE_RECITATION", "end", None),
    ],
)
def test_a_draft_counts_only_when_nothing_else_came(parts, finish, stop, image):
    with GEMINI_DRAW.playing(in_turn(generated(parts, finish))) as (player, _):
        reply = player(GEMINI_DRAW.request)
    assert (reply.stop, reply.image, reply.usage.input_tokens) == (stop, image, 100)
    assert finish in reply.detail


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ("", {"aspectRatio": "9:16"}),
        ("size=512", {"aspectRatio": "9:16", "imageSize": "512"}),
        ("size=768x768", {"imageSize": "768x768"}),
    ],
)
def test_the_nearest_aspect_ratio_is_asked_for_unless_the_size_fixes_it(options, shape):
    with GEMINI_DRAW.playing(options=options) as (player, server):
        player(DrawRequest(prompt="A tower.", size=(100, 500)))
    assert server.paid[0].body["generationConfig"]["imageConfig"] == shape
