import pytest
from hypothesis import given
from hypothesis import strategies as st

from irg_bench.errors import InputError
from irg_bench.messages import ChatRequest, DrawRequest, Message, Usage
from irg_bench.players.backend import StopRun, TryAgain
from irg_bench.players.hosted.payloads import megapixel
from tests.servers.loopback import Answer, Say, in_turn
from tests.servers.openai import OpenAIServer
from tests.servers.providers import OPENAI, OPENAI_DRAW, RED, asking, backend


def choice(message, finish="stop", **rest):
    return Answer(200, {"choices": [{"message": message, "finish_reason": finish}], **rest})


def test_a_reasoning_model_gets_the_new_cap_field_and_no_temperature():
    with OPENAI.playing(options="reasoning_effort=low,detail=high") as (player, server):
        player(asking(seed=5))
    (call,) = server.calls
    assert call.body.pop("messages")[0]["content"][1]["image_url"]["detail"] == "high"
    expected = {"max_completion_tokens": 16384, "reasoning_effort": "low", "seed": 5}
    assert call.body == {"model": "gpt-6-luna", **expected}


def test_a_temperature_that_the_model_rejects_stops_the_run():
    with (
        OPENAI.playing(options="temperature=0") as (player, _),
        pytest.raises(StopRun, match="temperature"),
    ):
        player(asking())


@pytest.mark.parametrize(
    ("options", "field"),
    [("", "max_tokens"), ("max_tokens_field=max_completion_tokens", "max_completion_tokens")],
)
def test_ollama_gets_the_cap_field_that_it_obeys_and_needs_no_key(options, field):
    with OpenAIServer(flavour="ollama", models=["gpt-oss:latest"]) as server:
        player = backend(f"openai:gpt-oss,base_url={server.url},{options}")
        player.prepare()
        player(asking())
    assert [name for name in server.paid[0].body if name.startswith("max_")] == [field]


def dialogue(turns):
    said = (Message("assistant", ("word " * 180,)), Message("user", ("Go on.",)))
    return ChatRequest(messages=(Message("user", ("Describe.", RED)), *said * turns))


@pytest.mark.parametrize("long", [dialogue(11), dialogue(30), asking("word " * 2100)])
def test_a_prompt_that_ollama_cuts_stops_the_run_even_as_the_first_call(long):
    with OPENAI.playing(flavour="ollama", context=2048) as (player, server):
        with pytest.raises(StopRun, match="OLLAMA_CONTEXT_LENGTH") as caught:
            player(long)
        assert caught.value.billed.usage.input_tokens > 1000
        server.context = 32768
        assert player(long).text


def test_ollama_is_checked_only_at_a_size_that_it_has_not_yet_read_whole():
    with OPENAI.playing(flavour="ollama", context=2048) as (player, server):
        assert all(player(dialogue(turns)).text for turns in [*range(8), *range(8)])
    assert len(server.paid) == 16 + 3


def test_any_local_server_that_reports_fewer_tokens_than_words_is_checked():
    cut = choice({"content": "Red."}, usage={"prompt_tokens": 2048})
    with OPENAI.playing(lambda call: cut) as (player, _), pytest.raises(StopRun, match="context"):
        player(dialogue(30))


def test_a_server_that_refuses_a_seed_is_sent_none():
    forbidden = {"type": "extra_forbidden", "loc": ["body", "seed"]}
    mistral = Answer(422, {"object": "error", "message": {"detail": [forbidden]}})
    with OPENAI.playing(lambda call: mistral if "seed" in call.body else None) as (player, server):
        assert player(asking()).text and player(asking()).text
    assert [call.status for call in server.calls] == [422, 200, 200]


def test_a_renamed_reasoning_model_teaches_the_cap_field_once():
    with OPENAI.playing(model="my-deployment", models=None) as (player, server):
        assert player(asking()).text and player(asking()).text
    assert [call.status for call in server.calls] == [400, 200, 200]


def test_a_small_context_is_full_only_when_the_prompt_fills_it():
    with OPENAI.playing(model="m", flavour="vllm", models=["m"], context=50) as (player, server):
        assert player(asking("word " * 49)).stop == "end"
        assert player(asking("word " * 50)).stop == "context_overflow"
    assert len(server.paid) == 1


@pytest.mark.parametrize(
    "complaint",
    [
        "Range of max_tokens should be [1, 8192]",
        "`max_tokens` must be less than or equal to `8192`",
        "max_tokens is too large: 16384. This model supports at most 4096 completion tokens.",
        "The maximum context length is 8192 tokens. You requested 900 of input, 16384 of output.",
    ],
)
def test_a_cap_above_the_models_own_limit_is_dropped(complaint):
    with OPENAI.playing(in_turn(Answer(400, {"error": complaint}))) as (player, server):
        assert player(asking()).stop == "end"
    assert ["max_completion_tokens" in call.body for call in server.paid] == [True, False]


def test_the_address_may_come_from_the_environment(monkeypatch):
    with OpenAIServer(flavour="llama.cpp") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_ADMIN_KEY", "sk-admin-not-for-this")
        player = backend("openai:any-name")
        player.prepare()
        assert player(asking()).text
    assert player.billing.private
    assert not any("admin" in call.headers["Authorization"] for call in server.calls)


@pytest.mark.parametrize(
    "listing",
    [
        Answer(404, {"detail": "Not Found"}),
        Answer(500, b"oops"),
        Answer(200, b"<html>"),
        Answer(200, {"data": []}),
        Answer(401, {"error": {"message": "Missing scopes: api.model.read"}}),
    ],
)
def test_a_server_with_no_usable_model_list_passes_the_check(listing):
    with OPENAI.playing() as (player, server):
        server.read = lambda call: listing
        player.prepare()
    assert server.calls


def test_vllm_lists_all_its_models_so_a_misspelt_one_is_refused():
    with (
        OPENAI.playing(model="acme/vl-8", flavour="vllm", models=["acme/vl-8b"]) as (player, _),
        pytest.raises(InputError, match="Did you mean 'acme/vl-8b'"),
    ):
        player.prepare()


def test_extra_body_adds_fields_and_null_removes_them():
    options = 'extra_body={"seed":null,"chat_template_kwargs":{"enable_thinking":false}}'
    script = in_turn(Say("Red.", reasoning="Hm."))
    with OPENAI.playing(script, options, flavour="vllm") as (player, server):
        assert player(asking()).reasoning == "Hm."
    assert "seed" not in server.paid[0].body
    assert server.paid[0].body["chat_template_kwargs"] == {"enable_thinking": False}


def test_the_replies_of_other_servers_are_understood():
    script = in_turn(
        choice({"content": None, "refusal": "I can't."}),
        choice({"content": [{"type": "text", "text": "Red"}, {"type": "text", "text": "."}]}),
        choice({"content": "Cut \ud83d"}, "length"),
        choice({}, usage={"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 47}),
    )
    with OPENAI.playing(script) as (player, _):
        refused, parts, cut, counted = (player(asking()) for _ in range(4))
    assert (refused.stop, refused.text) == ("refusal", "I can't.")
    assert (parts.text, parts.usage) == ("Red.", Usage())
    assert (cut.text, cut.stop) == ("Cut ?", "length")
    assert counted.usage == Usage(input_tokens=5, output_tokens=42)


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (choice({"content": "Half a rep"}, "abort"), TryAgain),
        (Answer(200, {"error": {"code": 429, "message": "Slow down"}}), TryAgain),
        (Answer(200, {"error": {"code": 402, "message": "Pay"}}), StopRun),
        (
            Answer(200, {"choices": [{"error": {"code": 502}, "message": {"content": ""}}]}),
            TryAgain,
        ),
    ],
)
def test_a_fault_inside_a_successful_response_is_not_the_models_reply(answer, error):
    with OPENAI.playing(in_turn(answer)) as (player, _), pytest.raises(error):
        player(asking())


@given(st.integers(1, 512), st.integers(1, 512))
def test_any_target_has_a_legal_size_of_nearly_its_aspect(width, height):
    across, down = megapixel((width, height))
    assert across % 16 == down % 16 == 0
    assert 655_360 <= across * down <= 8_294_400
    assert 1 / 3 <= across / down <= 3
    assert across / down == pytest.approx(min(3, max(1 / 3, width / height)), rel=0.02)


@pytest.mark.parametrize("previous", [None, RED], ids=["generate", "edit"])
@pytest.mark.parametrize(
    ("model", "options", "sent"),
    [
        ("gpt-image-2.6-flare", "", ("736x1440", "medium")),
        ("gpt-image-1.5", "", ("1024x1536", "medium")),
        ("gpt-image-2.6-flare", "size=1024x1024,quality=low", ("1024x1024", "low")),
    ],
)
def test_size_quality_and_background_are_always_stated(model, options, sent, previous):
    with OPENAI_DRAW.playing(None, options, model) as (player, server):
        player(DrawRequest(prompt="A tower.", size=(261, 512), previous=previous))
    body = server.paid[0].body
    assert (body["size"], body["quality"], body["background"]) == (*sent, "opaque")


def test_a_size_that_the_service_rejects_stops_the_run():
    with (
        OPENAI_DRAW.playing(options="size=512x512") as (player, _),
        pytest.raises(StopRun, match="512x512"),
    ):
        player(OPENAI_DRAW.request)


def test_a_prompt_over_the_limit_is_an_overflow():
    with OPENAI_DRAW.playing() as (player, _):
        assert player(DrawRequest(prompt="x" * 32_001)).stop == "context_overflow"


def test_a_link_in_place_of_an_image_is_not_followed():
    with OPENAI_DRAW.playing() as (player, server):
        server.script = lambda call: Answer(200, {"data": [{"url": f"{server.url}/a.png"}]})
        with pytest.raises(StopRun, match="b64_json"):
            player(OPENAI_DRAW.request)
    assert len(server.calls) == 1


def test_the_stand_in_rejects_an_upload_with_no_type():
    import openai

    with OpenAIServer() as server, pytest.raises(openai.BadRequestError, match="octet-stream"):
        client = openai.OpenAI(api_key="x", base_url=server.url)
        client.images.edit(model=OPENAI_DRAW.model, prompt="Bluer.", image=b"\x89PNG")


@pytest.mark.parametrize(
    ("message", "finish", "tokens", "cap", "empty"),
    [
        ({"content": "<|im_end|>"}, "stop", 1, 16384, True),
        ({"content": "<think>\n\n</think>"}, "stop", 3, 16384, True),
        ({"content": "<|channel>thought\n<channel|>"}, "stop", 4, 16384, True),
        ({"content": None, "reasoning_content": "\n"}, "stop", 1, 16384, True),
        ({"content": None}, "length", None, 16384, True),
        ({"content": ""}, "length", 1, 16384, True),
        ({"content": ""}, "length", 1, 1, False),
        ({"content": ""}, "length", 16384, 16384, False),
        ({"content": None, "reasoning_content": "Hm."}, "length", None, 16384, False),
        ({"content": "<think>Hm.</think>"}, "stop", 4, 16384, False),
    ],
)
def test_the_shapes_of_an_empty_reply(message, finish, tokens, cap, empty):
    body = {"choices": [{"message": message, "finish_reason": finish}]}
    body |= {"usage": {"completion_tokens": tokens}} if tokens else {}
    with OPENAI.playing(in_turn(Answer(200, body)), f"max_tokens={cap}") as (player, _):
        assert player(asking()).is_empty == empty
