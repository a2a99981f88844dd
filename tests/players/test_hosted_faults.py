"""Every hosted back end reads a fault in the same way, through its real SDK."""

import contextlib
import email.utils
import functools
import json
import sys
import time
import traceback

import pytest

from irg_bench.errors import InputError
from irg_bench.players.backend import CallFailed, RateLimited, StopRun, TryAgain
from irg_bench.players.hosted.faults import Rejection, retry_after
from irg_bench.players.player import make_player
from tests.servers.loopback import Answer, Cut, Fault, Hang, Say, Trickle, in_turn
from tests.servers.providers import (
    ANTHROPIC,
    CHAT,
    DRAW,
    GEMINI,
    GEMINI_DRAW,
    HUB,
    HUB_DRAW,
    KEY,
    OPENAI,
    OPENAI_DRAW,
    asking,
    backend,
    each,
)


def failure(player, request):
    with pytest.raises(CallFailed) as caught:
        player(request)
    return caught.value


@each(*CHAT, *DRAW)
@pytest.mark.slow
def test_transient_errors_ask_for_another_try_after_exactly_one_attempt(provider):
    page = {"Content-Type": "text/html"}
    faults = [
        Fault("rate_limit", retry_after=7),
        Fault("server"),
        Cut(),
        Cut(tidy=True),
        Hang(0),
        Answer(502, b"<html>Bad Gateway</html>", page),
        Answer(200, b"<html>Sign in to this network</html>", page),
        Answer(200, b""),
        Answer(200, {}),
    ]
    with provider.playing(in_turn(*faults)) as (player, server):
        errors = [failure(player, provider.request) for _ in faults]
        assert [type(error) for error in errors] == [RateLimited] + [TryAgain] * 8, errors
        assert errors[0].retry_after == 7
        assert [n for n, error in enumerate(errors) if error.billed] == [2, 3]  # the cut replies
        assert len(server.paid) == len(faults)
        assert player(provider.request).stop == "end"


@pytest.mark.slow
@each(*CHAT, HUB_DRAW)
@pytest.mark.parametrize("slowness", [Hang(), Trickle(), Trickle(in_headers=True)], ids=repr)
def test_a_reply_that_hangs_or_trickles_times_out_and_may_be_billed(provider, slowness):
    with provider.playing(in_turn(None, slowness), "timeout=0.3") as (player, server):
        while not server.paid:  # the slow call then reuses a connection
            with contextlib.suppress(TryAgain):
                player(provider.request)
        error = failure(player, provider.request)
    assert isinstance(error, TryAgain)
    assert "timeout=0.3" in str(error)
    assert error.billed is not None


@each(*CHAT, *DRAW)
@pytest.mark.slow
def test_an_empty_account_or_a_daily_quota_stops_the_run_without_a_retry(provider):
    with provider.serving(in_turn(Fault("quota"), Fault("daily"))) as server:
        player = make_player(provider.spec(server, "retry.wait=0"), provider.kind)
        for calls in (1, 2):
            with pytest.raises(StopRun, match="Add credit or wait"):
                player(provider.request)
            assert len(server.paid) == calls


@each(*CHAT)
def test_retries_are_bounded_and_announced_and_wait_as_long_as_asked(provider):
    said, waits = [], []
    with provider.serving(lambda call: Fault("server", retry_after=30)) as server:
        player = make_player(provider.spec(server, "retry.attempts=3"), "chat")
        with pytest.raises(CallFailed, match="3 attempts"):
            attempt = functools.partial(player.attempt, provider.request)
            player.retrying(attempt, said.append, waits.append)
    assert len(server.paid) == 3
    assert len(said) == 2 and "server failed" in said[0]
    assert min(waits) >= 30


@each(*CHAT, *DRAW)
def test_moderation_is_a_refusal_and_not_an_error(provider):
    with provider.playing(in_turn(Fault("moderation"))) as (player, _):
        reply = player(provider.request)
    assert (reply.stop, reply.image) == ("refusal", None)
    assert reply.detail


@each(*CHAT)
def test_a_full_context_is_a_reply(provider):
    with provider.playing(lambda call: Fault("overflow")) as (player, _):
        assert player(provider.request).stop == "context_overflow"


@each(*CHAT, *DRAW)
def test_a_bad_key_is_reported_before_any_paid_call_and_never_repeated(provider):
    with provider.playing(key="another key") as (player, server):
        with pytest.raises(InputError, match=provider.key_name) as early:
            player.prepare()
        assert all(call.method == "GET" for call in server.calls)
        late = failure(player, provider.request)
    assert isinstance(late, StopRun)
    assert late.__context__ is None
    for error in (early.value, late):
        assert "[removed]" in str(error)
        assert KEY not in "".join(traceback.format_exception(error))


@each(*CHAT, *DRAW)
def test_an_unknown_model_is_reported_before_any_paid_call(provider):
    with provider.playing(model="acme/misspelt" if "/" in provider.model else "misspelt") as up:
        player, server = up
        with pytest.raises(InputError, match="misspelt"):
            player.prepare()
        assert all(call.method == "GET" for call in server.calls)
        assert isinstance(failure(player, provider.request), StopRun)


@each(*CHAT, *DRAW)
def test_a_good_key_and_model_pass_the_check_at_no_cost(provider):
    with provider.playing() as (player, server):
        player.prepare()
    assert {(call.method, call.status) for call in server.calls} == {("GET", 200)}


@each(*CHAT, *DRAW)
def test_a_missing_key_names_its_variable_but_an_identity_needs_none(provider, monkeypatch):
    with provider.serving():
        monkeypatch.delenv(provider.key_name)
        player = backend(f"{provider.name}:{provider.model},timeout=5", provider.kind)
        assert player.chooses or player.identify() == {"options": {}}
        with pytest.raises(InputError, match=f"Set the environment variable {provider.key_name}"):
            player.connect()
        monkeypatch.undo()


@pytest.mark.parametrize(
    ("provider", "module"), [(ANTHROPIC, "anthropic"), (GEMINI, "google.genai")]
)
def test_a_missing_extra_is_named(provider, module, monkeypatch):
    with provider.playing() as (player, _):
        monkeypatch.setitem(sys.modules, module, None)
        with pytest.raises(InputError, match=rf"\[{provider.name}\]"):
            player.prepare()


@each(OPENAI, ANTHROPIC, GEMINI)
def test_a_server_that_is_not_running_is_reported_without_its_password(provider):
    with provider.serving() as server:
        spec = f"{provider.name}:{provider.model},base_url={server.url}"
        spec = spec.replace("://", "://me:hunter2@")
    player = backend(spec)
    with pytest.raises(InputError, match=r"cannot reach 127\.0\.0\.1") as early:
        player.prepare()
    late = failure(player, provider.request)
    assert isinstance(late, TryAgain)
    assert "hunter2" not in f"{early.value} {late}"


def test_what_a_server_echoes_is_cleared_of_credentials_and_control_codes():
    def echo(call):
        words = (
            f"{call.headers['Authorization']} p@ss sk-proj-abc***wxyz https://h/?key=k3y \x1b[2J"
        )
        return Answer(400, {"error": {"message": words + "!" * 5000}})

    with OPENAI.serving(echo, key=None) as server:
        player = backend(OPENAI.spec(server).replace("://", "://me:p%40ss@"))
        message = str(failure(player, asking()))
    for secret in ("bWU6cEBzcw==", "p@ss", "wxyz", "k3y", "\x1b"):
        assert secret not in message
    assert len(message) < 600


def test_a_key_with_a_line_break_inside_is_refused_and_not_shown(monkeypatch):
    with OPENAI.playing(options="api_key_env=MY_KEY") as (player, _):
        monkeypatch.setenv("MY_KEY", "first\nsecond")
        with pytest.raises(InputError, match="MY_KEY holds characters") as caught:
            player.prepare()
        assert "second" not in str(caught.value)
        monkeypatch.setenv("MY_KEY", f"{KEY}\n")
        assert player(asking()).text


@each(*CHAT, *DRAW)
@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("timeuot=5", "Did you mean 'timeout'"),
        ("timeout=0", "greater than 0"),
        ("base_url=localhost:8000", "base_url is not an address"),
        ('extra_body={"model":"other"}', "model is set by irg-bench"),
        ("api_key_env=sk-proj-123456789", "not the key"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_is_touched(provider, option, message):
    with pytest.raises(InputError, match=message) as caught:
        backend(f"{provider.name}:{provider.model},{option}", provider.kind)
    assert "123456789" not in str(caught.value)


@each(OPENAI, ANTHROPIC, GEMINI)
def test_an_option_that_the_service_rejects_stops_the_run(provider):
    with provider.playing(options='extra_body={"colour":1}') as (player, _):
        error = failure(player, provider.request)
    assert isinstance(error, StopRun)
    assert "colour" in str(error)


@each(*CHAT, *DRAW)
@pytest.mark.slow
def test_a_key_goes_to_a_base_url_only_if_the_spec_names_it(provider, monkeypatch):
    for name in ("ANTHROPIC_AUTH_TOKEN", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    for name in ("ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, f"X-Gateway-Key: {KEY}")
    with provider.serving() as server:
        monkeypatch.setattr("huggingface_hub.get_token", lambda: KEY)
        spec = f"{provider.name}:{provider.model},base_url={server.url}"
        error = failure(backend(spec, provider.kind), provider.request)
        assert f"Add api_key_env={provider.key_name}" in str(error)
        assert not any(KEY in f"{call.headers} {call.path}" for call in server.calls)
        named = backend(f"{spec},api_key_env={provider.key_name}", provider.kind)
        assert named(provider.request).stop == "end"
        monkeypatch.undo()


def test_a_key_in_the_extra_body_is_not_stored():
    body = json.dumps({"top_k": 5, "api_key": "for-the-gateway", "auth": {"token": "also-secret"}})
    with OPENAI.playing(options=f"extra_body={body}") as (player, _):
        assert player.identify()["options"] == {"extra_body": {"top_k": 5, "auth": {}}}


USAGE = {"usage": {"prompt_tokens": 100, "completion_tokens": 30}}


@pytest.mark.parametrize(
    ("provider", "answer"),
    [
        (OPENAI, Say("Half", finish="error")),
        (HUB, Say("Half", finish="error")),
        (OPENAI, Answer(200, {"choices": [], **USAGE})),
        (OPENAI, Answer(200, {"choices": [{"error": {"code": 502}}], **USAGE})),
        (OPENAI, Answer(200, {"error": {"code": "content_filter"}, **USAGE})),
        (OPENAI, Answer(500, {"error": "Crashed", **USAGE})),
        (ANTHROPIC, Answer(200, {"usage": {"input_tokens": 100, "output_tokens": 30}})),
        (GEMINI, Say("Half", finish="MALFORMED_RESPONSE")),
        (GEMINI_DRAW, Say(finish="MALFORMED_RESPONSE")),
        (GEMINI_DRAW, Say(image=b"junk")),
        (OPENAI_DRAW, Say(image=b"junk")),
    ],
)
@pytest.mark.slow
def test_whatever_is_billed_reaches_the_caller_as_usage(provider, answer):
    with provider.playing(in_turn(answer)) as (player, _):
        try:
            reply = player(provider.request)
            assert reply.stop == "refusal"
        except TryAgain as error:
            reply = error.billed
    assert reply.usage.input_tokens >= 50 and reply.usage.output_tokens >= 30


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "2.5"}, 2.5),
        ({"retry-after": "2", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        *(({"retry-after": text}, None) for text in ("", "soon", "-1", "nan", "inf")),
    ],
)
def test_each_form_of_retry_after(headers, seconds):
    assert retry_after(Rejection(429, "", headers)) == seconds


def test_retry_after_may_be_a_date():
    date = email.utils.formatdate(time.time() + 3600, usegmt=True)
    assert retry_after(Rejection(429, "", {"retry-after": date})) == pytest.approx(3600, abs=60)
