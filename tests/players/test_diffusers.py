import functools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import diffusers
import numpy as np
import pytest
import torch
from PIL import Image

from irg_bench.errors import InputError
from irg_bench.messages import DrawRequest
from irg_bench.players.backend import CallFailed
from irg_bench.players.registry import make_backend
from irg_bench.players.specs import parse_spec
from tests.players import tiny_pipelines

pytestmark = [
    pytest.mark.models,
    pytest.mark.filterwarnings("ignore:__array__ implementation"),  # in a scheduler
]

SIZE = (64, 64)
FIRST = DrawRequest(prompt="a cat", instructions=("a cat",), size=SIZE, seed=1)
SECOND = replace(
    FIRST, prompt="add a hat", instructions=("a cat", "add a hat"), previous=Image.new("RGB", SIZE)
)
CAPTION = "a cat\nadd a hat"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("pipelines")
    return functools.cache(lambda name: tiny_pipelines.save(name, root))


@pytest.fixture
def generator(folder):
    def make(name, options="steps=2,size=64"):
        return make_backend(parse_spec(f"diffusers:{folder(name)},{options}"), "draw")

    return make


@pytest.fixture
def watch(monkeypatch):
    """Records the calls that a back end makes to its real pipelines."""

    def start(backend):
        calls = []

        def recording(real):
            @functools.wraps(real)
            def call(pipeline, **arguments):
                calls.append({"class": type(pipeline).__name__, **arguments})
                return real(pipeline, **arguments)

            return call

        with backend._loaded()[0].use() as pipelines:
            for kind in set(map(type, pipelines.both)):
                monkeypatch.setattr(kind, "__call__", recording(kind.__call__))
        return calls

    return start


@pytest.mark.parametrize(
    ("name", "starts_on_white", "editor", "edit_prompt"),
    [
        ("sd", False, "StableDiffusionImg2ImgPipeline", CAPTION),
        ("sd-img2img", False, "StableDiffusionImg2ImgPipeline", CAPTION),
        ("schnell", False, "FluxImg2ImgPipeline", CAPTION),
        ("pix2pix", True, "StableDiffusionInstructPix2PixPipeline", "add a hat"),
        ("kontext", False, "FluxKontextPipeline", "add a hat"),
        ("klein", False, "Flux2KleinPipeline", "add a hat"),
        ("qwen-edit", True, "QwenImageEditPipeline", "add a hat"),
    ],
)
def test_each_convention_draws_then_edits(
    generator, watch, name, starts_on_white, editor, edit_prompt
):
    backend = generator(name)
    calls = watch(backend)
    first = backend(FIRST)
    second = backend(replace(SECOND, previous=first.image, seed=2))
    assert (first.image.size, second.image.size, second.warnings) == (SIZE, SIZE, ())
    assert first.image.tobytes() != second.image.tobytes()
    drawing, editing = calls
    white = Image.new("RGB", SIZE, "white")
    assert drawing.get("image") == (white if starts_on_white else None)
    assert (editing["class"], editing["prompt"]) == (editor, edit_prompt)
    assert editing["image"].tobytes() == first.image.tobytes()


def test_a_rendering_is_what_the_pipeline_itself_draws(generator, folder):
    pipeline = diffusers.StableDiffusionPipeline.from_pretrained(folder("sd"))
    expected = pipeline(
        "a cat", num_inference_steps=3, guidance_scale=2, generator=torch.Generator().manual_seed(1)
    )
    reply = generator("sd", "num_inference_steps=3,guidance_scale=2")(FIRST)
    assert np.array_equal(reply.image, expected.images[0])


def test_the_seed_decides_the_picture_among_many_threads(generator):
    requests = [replace(request, seed=seed) for request in (FIRST, SECOND) for seed in (1, 2)]
    with ThreadPoolExecutor(8) as pool:
        pictures = [reply.image.tobytes() for reply in pool.map(generator("sd"), requests * 2)]
    assert pictures[:4] == pictures[4:]
    assert len(set(pictures)) == 4


def test_a_pipeline_that_cannot_edit_draws_afresh_and_says_so(generator, watch):
    backend = generator("pixart")
    calls = watch(backend)
    assert "cannot edit" in backend(SECOND).warnings[0]
    assert calls[0]["prompt"] == CAPTION


def test_a_wide_target_gets_a_wide_canvas_of_the_models_own_area(generator, watch):
    backend = generator("sd", "steps=1")
    calls = watch(backend)
    assert backend(replace(FIRST, size=(500, 125))).image.size == (500, 125)
    assert (calls[0]["width"], calls[0]["height"]) == (128, 32)


@pytest.mark.parametrize(("name", "guidance"), [("sd-turbo", 0), ("schnell", 0), ("klein", 1)])
def test_distilled_weights_get_four_unguided_steps(generator, watch, name, guidance):
    backend = generator(name, "size=64")
    calls = watch(backend)
    backend(FIRST)
    assert (calls[0]["num_inference_steps"], calls[0]["guidance_scale"]) == (4, guidance)


def test_one_step_turbo_can_still_edit(generator):
    assert generator("sd-turbo", "steps=1,strength=0.3")(SECOND).image.size == SIZE


@pytest.mark.parametrize(
    ("name", "fits", "limit"),
    # A letter is a token. CLIP adds 2 more, and klein's template 18.
    [("sd", 75, 77), ("kontext", 512, 512), ("klein", 494, 512)],
)
def test_a_cut_prompt_is_warned_of(generator, name, fits, limit):
    backend = generator(name, "steps=1,size=32")
    assert backend(replace(FIRST, prompt="a" * fits)).warnings == ()
    (warning,) = backend(replace(FIRST, prompt="a" * (fits + 1))).warnings
    assert f"first {limit} tokens" in warning


@pytest.mark.parametrize("turn", [FIRST, SECOND])
def test_the_safety_checkers_black_image_is_a_refusal(generator, turn):
    reply = generator("sd-prudish")(turn)
    assert (reply.stop, reply.image) == ("refusal", None)


def test_overflow_to_nan_is_a_failure_and_not_a_black_rendering(generator):
    with pytest.raises(CallFailed, match="NaN"):
        generator("sd", "steps=2,guidance_scale=1e39")(FIRST)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("sd", "guidence_scale=3", "Did you mean 'guidance_scale'"),
        ("sd", "stpes=3", "Did you mean 'steps'"),
        ("sd", "guidance_scale=high", "must be a number"),
        ("sd", "prompt=a dog", "Unknown option"),
        ("sd", "strength=0", "above 0"),
        ("sd", "size=big", "size"),
        ("sd", "offload=true,device=cpu", "none is in use"),
        ("sd-turbo", "negative_prompt=blur", "no effect"),
        ("pix2pix", "strength=0.5", "Unknown option of StableDiffusionInstructPix2PixPipeline"),
        ("klein", "negative_prompt=blur", "Unknown option"),
        ("klein", "guidance_scale=4", "ignore guidance_scale"),
        ("sd-inpaint", "", "Choose a text-to-image"),
    ],
)
def test_what_would_not_work_is_refused_before_play(generator, name, options, message):
    with pytest.raises(InputError, match=message):
        generator(name, options).prepare()


def test_identity_follows_weights_and_options_but_not_the_device(tmp_path):
    def identity(options):
        return make_backend(parse_spec(f"diffusers:{tmp_path}/sd,{options}"), "draw").identify()

    tiny_pipelines.save("sd", tmp_path)
    before = identity("steps=2,strength=0.5")
    assert (before["model"], before["options"]) == ("sd", {"steps": 2, "strength": 0.5})
    assert identity("num_inference_steps=2,strength=0.5,device=cpu") == before
    tiny_pipelines.save("sd", tmp_path, seed=1)
    assert identity("steps=2,strength=0.5")["weights"] != before["weights"]
