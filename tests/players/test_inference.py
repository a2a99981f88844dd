import pytest
from PIL import Image

from irg_bench.errors import InputError
from irg_bench.messages import DrawRequest
from irg_bench.players.backend import TryAgain
from irg_bench.players.player import make_player
from tests.servers.inference import EDIT_MODEL, FILES, PROVIDERS, SERVED, queued
from tests.servers.loopback import Answer, Say, image_file, in_turn
from tests.servers.providers import HUB, HUB_DRAW, KEY, RED, asking, backend

EDIT = DrawRequest(prompt="Bluer.", previous=RED, instructions=("A square.", "Bluer."), seed=5)


@pytest.mark.parametrize(("suffix", "options"), [("", "provider=together"), (":together", "")])
def test_the_provider_is_pinned_by_an_option_or_after_the_name(suffix, options):
    with HUB.playing(None, options, HUB.model + suffix) as (player, server):
        player.prepare()
        player(asking())
    assert server.paid[0].body["model"] == "acme/describer:together"
    assert player.billing.provider == "huggingface_together"


@pytest.mark.parametrize(
    ("provider", "model", "options", "message"),
    [
        (HUB, None, "provider=groq", "one of: novita, together"),
        (HUB, None, "provider=fastest", "could change the provider within a run"),
        (HUB, HUB_DRAW.model, "", "a model that a provider serves"),
        (HUB_DRAW, "acme/unserved", "", "a model that a provider serves"),
        (HUB_DRAW, None, f"edit_model={HUB_DRAW.model}", "painter for image-to-image"),
    ],
)
def test_a_model_that_is_not_served_is_reported_early(provider, model, options, message):
    with (
        provider.playing(None, options, model) as (player, _),
        pytest.raises(InputError, match=message),
    ):
        player.prepare()


@pytest.mark.parametrize(("prefix", "kind"), [("", "chat"), ("svg:", "draw")])
def test_an_automatic_provider_is_kept_for_the_run_and_on_resume(prefix, kind, monkeypatch):
    request = asking() if kind == "chat" else HUB_DRAW.request
    with HUB.serving() as server:
        first = make_player(prefix + HUB.spec(server), kind)
        identity = first.identify()
        monkeypatch.setitem(SERVED, HUB.model, ("conversational", ("together", "novita")))
        later = make_player(prefix + HUB.spec(server), kind)
        assert later.identify() != identity == later.resuming(identity).identify()
        first(request), later.resuming(identity)(request)
    assert [call.body["model"] for call in server.paid] == ["acme/describer:novita"] * 2


def test_a_drawer_and_its_editor_keep_their_own_automatic_providers(monkeypatch):
    monkeypatch.setitem(SERVED, EDIT_MODEL, ("image-to-image", ("replicate",)))
    with HUB_DRAW.serving() as server:
        spec = HUB_DRAW.spec(server, f"edit_model={EDIT_MODEL}")
        identity = make_player(spec, "draw").identify()
        monkeypatch.setitem(SERVED, EDIT_MODEL, ("image-to-image", PROVIDERS))
        resumed = make_player(spec, "draw").resuming(identity)
        assert resumed.identify() == identity
        resumed(HUB_DRAW.request), resumed(EDIT)
    assert [call.path.split("/")[1] for call in server.paid] == ["fal-ai", "replicate"]


@pytest.mark.parametrize("ending", ["succeeded", "processing", "failed"])
@pytest.mark.slow
def test_a_slow_replicate_job_is_waited_for_and_never_started_again(ending, monkeypatch):
    monkeypatch.setattr("irg_bench.players.hosted.inference._POLL_SECONDS", 0.01)
    job = {"status": "starting", "output": None, "urls": {"get": f"{FILES}/v1/predictions/7"}}
    last = {"succeeded": {"output": [f"{FILES}/7.png"]}, "failed": {"error": "NSFW content"}}
    states = [job | {"status": ending} | last.get(ending, {}), job, job]
    options = f"provider=replicate,timeout={0.5 if ending == 'processing' else 60}"
    with HUB_DRAW.playing(in_turn(Answer(201, job)), options) as (player, server):
        server.results["/7.png"] = Answer(200, image_file(RED), {"Content-Type": "image/png"})
        read = server.read

        def polled(call):
            if call.path != "/replicate/v1/predictions/7":
                return read(call)
            assert KEY in call.headers["Authorization"]
            return Answer(200, states.pop() if states[1:] else states[0])

        server.read = polled
        if ending == "processing":
            with pytest.raises(TryAgain, match="timed out") as caught:
                player(HUB_DRAW.request)
            assert caught.value.billed is not None
        else:
            reply = player(HUB_DRAW.request)
            assert reply.image == RED if ending == "succeeded" else reply.stop == "refusal"
    assert len(server.paid) == 1


def test_scattered_errors_while_polling_do_not_start_a_second_job(monkeypatch):
    monkeypatch.setattr("irg_bench.players.hosted.inference._POLL_SECONDS", 0)
    job = {"status": "starting", "output": None, "urls": {"get": f"{FILES}/v1/predictions/7"}}
    blip = Answer(502, b"Bad gateway", {"Retry-After": "0"})
    done = Answer(200, job | {"status": "succeeded", "output": [f"{FILES}/7.png"]})
    polls = iter([blip, Answer(200, job)] * 5 + [done])
    with HUB_DRAW.playing(in_turn(Answer(201, job)), "provider=replicate") as (player, server):
        server.results["/7.png"] = Answer(200, image_file(RED), {"Content-Type": "image/png"})
        read = server.read
        server.read = lambda call: next(polls) if call.path.endswith("/7") else read(call)
        assert player(HUB_DRAW.request).image == RED
    assert len(server.paid) == 1


def test_the_token_of_hf_auth_login_is_used():
    with HUB.playing() as (player, _), pytest.MonkeyPatch.context() as patch:
        patch.delenv("HF_TOKEN")
        patch.setattr("huggingface_hub.get_token", lambda: KEY)
        assert player(asking()).text


def test_offline_mode_is_named():
    with HUB.playing() as (player, _), pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        with pytest.raises(InputError, match="HF_HUB_OFFLINE"):
            player.prepare()


def test_a_dedicated_endpoint_is_called_without_the_hub():
    with HUB.serving(key=None) as server:
        describer = backend(f"inference:{HUB.model},base_url={server.url}")
        generator = backend(f"inference:mine,base_url={server.url}", "draw")
        describer.prepare()
        generator.prepare()
        assert describer(asking()).text and generator(HUB_DRAW.request).image
        assert generator(EDIT).image
    assert [call.kind for call in server.calls] == ["chat", "generate", "edit"]


@pytest.mark.parametrize("name", PROVIDERS)
def test_each_provider_draws_and_edits_with_the_options_and_the_right_mime_type(name):
    options = f"provider={name},edit_model={EDIT_MODEL},steps=4,guidance_scale=0"
    with HUB_DRAW.playing(options=options) as (player, server):
        player.prepare()
        first, second = player(HUB_DRAW.request), player(EDIT)
    assert first.image and second.image and second.model == f"{EDIT_MODEL}:{name}"
    assert [call.kind for call in server.paid] == ["generate", "edit"]
    for call, seed in zip(server.paid, (0, 5), strict=True):
        assert call.path.startswith(f"/{name}/")
        sent = call.body.get("input") or call.body.get("parameters") or call.body
        assert (sent["num_inference_steps"], sent["guidance_scale"], sent["seed"]) == (4, 0, seed)


def test_a_model_that_only_edits_starts_from_a_blank_canvas():
    with HUB_DRAW.playing(model=EDIT_MODEL) as (player, server):
        assert player(HUB_DRAW.request).image
    assert server.paid[0].kind == "edit"


def test_a_model_that_cannot_edit_redraws_from_all_instructions_and_warns():
    with HUB_DRAW.playing() as (player, server):
        assert "edit_model=" in player(EDIT).warnings[0]
    assert (server.paid[0].kind, server.paid[0].text) == ("generate", "A square.\nBluer.")


def test_asking_again_changes_the_seed_and_leaves_the_prompt():
    with HUB_DRAW.playing() as (player, server):
        for reason in ("", "No image."):
            player(DrawRequest(prompt="A cat.", retry_reason=reason))
    first, second = (call.body for call in server.paid)
    assert first["prompt"] == second["prompt"] and first["seed"] != second["seed"]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("fal-ai", Say(image=RED, finish="nsfw")),
        ("hf-inference", Say(image=Image.new("RGB", (8, 8)))),
        ("replicate", Say(finish="NSFW content detected.")),
        ("wavespeed", Say(finish="The content was flagged as sensitive.")),
    ],
)
def test_a_safety_checker_is_a_refusal_with_any_provider(name, said):
    with HUB_DRAW.playing(in_turn(said), f"provider={name}") as (player, _):
        reply = player(HUB_DRAW.request)
    assert (reply.stop, reply.image) == ("refusal", None)


@pytest.mark.parametrize("name", ["replicate", "wavespeed"])
def test_a_job_that_crashes_is_tried_again(name):
    with (
        HUB_DRAW.playing(in_turn(Say(finish="CUDA error")), f"provider={name}") as (player, _),
        pytest.raises(TryAgain, match="CUDA error"),
    ):
        player(HUB_DRAW.request)


@pytest.mark.slow
def test_a_queue_that_never_ends_times_out():
    with HUB_DRAW.playing(in_turn(queued("/job")), "timeout=0.5", EDIT_MODEL) as (player, server):
        server.results["/job/status"] = Answer(200, {"status": "IN_QUEUE"})
        with pytest.raises(TryAgain, match="timed out"):
            player(EDIT)


def test_a_queued_result_may_be_a_refusal_or_be_lost():
    with HUB_DRAW.playing(lambda call: queued("/job"), model=EDIT_MODEL) as (player, server):
        server.results["/job/status"] = Answer(200, {"status": "COMPLETED"})
        server.results["/job"] = server.fault("moderation")
        assert player(EDIT).stop == "refusal"
        del server.results["/job"]
        with pytest.raises(TryAgain):
            player(EDIT)


def test_a_dropped_poll_does_not_pay_for_the_picture_again():
    with HUB_DRAW.playing(model=EDIT_MODEL) as (player, server):
        read, faults = server.read, [Answer(code, {}, {"Retry-After": "0"}) for code in (503, 429)]
        server.read = lambda call: faults.pop() if "/jobs/" in call.path and faults else read(call)
        assert player(EDIT).image
    assert (len(server.paid), faults) == (1, [])
