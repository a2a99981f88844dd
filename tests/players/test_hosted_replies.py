"""What every hosted back end sends, and what it makes of a reply."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from irg_bench.images import load_image
from irg_bench.messages import ChatRequest, DrawRequest, Message, Usage, visible_text
from irg_bench.players.backend import TryAgain
from irg_bench.players.hosted.payloads import encode_dialogue
from tests.servers.loopback import Say, image_file, in_turn, mime_of
from tests.servers.providers import (
    CHAT,
    DRAW,
    GEMINI,
    GEMINI_DRAW,
    OPENAI,
    OPENAI_DRAW,
    RED,
    asking,
    each,
)

USED = Usage(input_tokens=100, cached_tokens=40, output_tokens=30, reasoning_tokens=10)


def used(provider):
    """Only Anthropic's stand-in reports writing to a cache."""
    return replace(USED, cache_write_tokens=10) if provider.model.startswith("claude") else USED


def opened(data):
    return Image.open(io.BytesIO(data))


def noise(seed):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (512, 512, 3), np.uint8))


@each(*CHAT)
@pytest.mark.slow
def test_a_reply_keeps_its_raw_text_with_reasoning_and_usage_apart(provider):
    said = Say("<think>hm</think> A red 正方形.", reasoning="It looks red.")
    with provider.playing(in_turn(said)) as (player, server):
        reply = player(asking("Describe 这个.", RED, seed=2**63))
    assert (reply.text, reply.reasoning, reply.stop) == (said.text, "It looks red.", "end")
    assert reply.usage == used(provider)
    assert reply.model.removesuffix(":novita") == provider.model
    assert "Describe 这个." in server.paid[0].text
    assert opened(server.paid[0].images[0]).tobytes() == RED.tobytes()


@pytest.mark.parametrize(
    "raw",
    [
        "<|channel>thought\nHm.<channel|>A red field.<turn|>",
        "<|channel|>analysis<|message|>Hm.<|end|>"
        "<|start|>assistant<|channel|>final<|message|>A red field.<|return|>",
        "analysisHm.assistantfinalA red field.",
        "<seed:think>Hm.</seed:think>A red field.",
        "<think>Hm.</think>\n<answer>\n<|begin_of_box|>A red field.<|end_of_box|></answer>",
        "<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>A red field.<|END_RESPONSE|>",
        "Hm.\n[BEGIN FINAL RESPONSE]\nA red field.\n[END FINAL RESPONSE]<|end|>",
        "A red field.<|channel>thought\nOr is it",
    ],
)
def test_open_models_reasoning_and_wrappers_do_not_reach_the_partner(raw):
    with OPENAI.playing(in_turn(raw)) as (player, _):
        assert visible_text(player(asking()).text) == "A red field."


@each(*CHAT)
def test_truncation_refusal_and_silence_stay_distinct_and_keep_their_usage(provider):
    script = in_turn(
        Say(finish=provider.length, reasoning="Hm"), Say(finish=provider.refusal), Say()
    )
    with provider.playing(script) as (player, server):
        replies = [player(provider.request) for _ in range(3)]
    assert [reply.stop for reply in replies] == ["length", "refusal", "end"]
    assert [reply.detail for reply in replies[:2]] == [provider.length, provider.refusal]
    assert {(reply.text, reply.usage) for reply in replies} == {("", used(provider))}
    assert len(server.paid) == 3


@each(*CHAT)
def test_the_games_budget_is_not_the_output_cap(provider):
    with provider.playing(options="max_tokens=4321") as (player, server):
        player(asking(budget=777))
    assert b"4321" in server.paid[0].raw
    assert b"777" not in server.paid[0].raw
    assert player.identify()["options"]["max_tokens"] == 4321


@each(*CHAT)
def test_a_dialogue_with_empty_turns_is_still_accepted(provider):
    turns = (
        Message("user", ("", RED, "Describe.")),
        Message("assistant", (" ",)),
        Message("user", ("That was empty.",)),
    )
    with provider.playing() as (player, server):
        assert player(ChatRequest(messages=turns)).text
    assert not server.rejected


@each(*CHAT)
def test_images_leave_as_upright_rgb_on_white(provider):
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = io.BytesIO()
    Image.new("CMYK", (40, 20), (0, 255, 255, 0)).save(turned, "JPEG", exif=exif)
    clear = Image.new("P", (8, 8))
    clear.info["transparency"] = 0
    with provider.playing() as (player, server):
        player(asking("Compare.", load_image(turned.getvalue()), opened(image_file(clear))))
    first, second = map(opened, server.paid[0].images)
    assert (first.mode, first.size, dict(first.getexif())) == ("RGB", (20, 40), {})
    assert (second.mode, second.getpixel((0, 0))) == ("RGB", (255, 255, 255))


@pytest.mark.slow
def test_a_request_is_measured_as_encoded_and_older_images_shrink_to_fit():
    # 16.5 MB of pixels would fit the limit of 20 MB; their base64 does not.
    images = [noise(0), *[noise(1)] * 20]
    with GEMINI.playing() as (player, server):
        reply = player(asking("Compare.", *images))
    types = [mime_of(data) for data in server.paid[0].images]
    assert (types[0], types[1], types[-1]) == ("image/png", "image/jpeg", "image/png")
    assert "JPEG" in reply.warnings[0]


def test_an_image_that_jpeg_would_enlarge_stays_lossless():
    dialogue = encode_dialogue(asking(RED, RED), limit=1)
    assert [part.mime for part in dialogue.messages[0][1]] == ["image/png"] * 2
    assert not dialogue.warnings


@each(*CHAT)
@pytest.mark.slow
def test_many_threads_call_at_once_and_reuse_their_connections(provider):
    together = threading.Barrier(12, timeout=30)

    def echo(call):
        together.wait()
        return call.text.strip()

    with provider.playing(echo) as (player, server), ThreadPoolExecutor(12) as pool:
        words = [f"call {number}" for number in range(36)]
        assert list(pool.map(lambda word: player(asking(word)).text, words)) == words
    assert server.connections < 24


@each(*DRAW)
def test_a_rendering_comes_back_in_the_stored_form(provider):
    with provider.playing(in_turn(Image.new("RGBA", (1536, 1024)))) as (player, server):
        reply = player(DrawRequest(prompt="A cat.", size=(300, 200), seed=-1))
    assert (reply.image.mode, reply.image.size) == ("RGB", (512, 341))
    assert reply.image.getpixel((0, 0)) == (255, 255, 255)
    assert reply.usage.images == 1
    call = server.paid[0]
    assert (call.kind, call.text.strip()) == ("generate", "A cat.")
    assert call.size[0] / call.size[1] == pytest.approx(1.5, abs=0.02)


@each(*DRAW)
def test_no_image_is_a_reply_and_a_corrupt_one_is_a_passing_fault(provider):
    script = in_turn(
        Say("I would rather not."), Say(image=b"junk"), Say(image=image_file(RED)[:60])
    )
    with provider.playing(script) as (player, _):
        reply = player(provider.request)
        assert (reply.stop, reply.image, reply.usage.images) == ("end", None, 0)
        assert "no image" in reply.detail
        for _ in range(2):
            with pytest.raises(TryAgain, match="corrupt"):
                player(provider.request)


@each(OPENAI_DRAW, GEMINI_DRAW)
def test_an_edit_uploads_the_previous_rendering_and_says_why_it_asks_again(provider):
    with provider.playing() as (player, server):
        reply = player(DrawRequest(prompt="Bluer.", previous=RED, retry_reason="It had no image."))
    (call,) = server.paid
    assert call.kind == "edit"
    assert opened(call.images[0]).tobytes() == RED.tobytes()
    assert call.text.startswith("Bluer.") and "It had no image." in call.text
    assert reply.usage.output_image_tokens == 1000


@each(*DRAW)
@pytest.mark.parametrize("size", [(299, 512), (512, 256)])
@pytest.mark.slow
def test_a_target_that_is_not_square_is_drawn_in_about_its_proportions(provider, size):
    with provider.playing() as (player, _):
        image = player(DrawRequest(prompt="A map.", size=size)).image
    assert image.width / image.height == pytest.approx(size[0] / size[1], rel=0.12)
