"""Whole episodes with each local back end."""

import shutil

import pytest
from PIL import Image

import irg_bench
from tests.players import tiny_models, tiny_pipelines

pytestmark = [
    pytest.mark.models,
    pytest.mark.filterwarnings("ignore:__array__ implementation"),  # in a scheduler
]
MODES = ["edit", "regenerate"]


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    targets = tmp_path_factory.mktemp("targets")
    for colour in ("red", "green", "blue"):
        Image.new("RGB", (96, 96), colour).save(targets / f"{colour}.png")

    def run(describer, generator, out, **settings):
        settings = {"targets": targets, "limit": 2, "max_turns": 2, "progress": False} | settings
        return irg_bench.play(describer, generator, out=out, **settings)

    return run


def talker(request):
    return "Draw a cat." if len(request.messages) == 1 else "Add a hat."


def renderings(run):
    assert {episode.outcome for episode in run.episodes} == {"max_turns"}
    return [turn.image for episode in run.episodes for turn in episode.turns]


def test_batched_sampled_play_equals_one_episode_at_a_time(play, tmp_path):
    spec = f"hf:{tiny_models.save(tmp_path / 'vlm', tiny_models.idefics())},temperature=1"
    said = []
    for size in (1, 3):
        run = play(f"{spec},batch_size={size}", "blank", tmp_path / str(size), limit=3, budget=8)
        assert len(renderings(run)) == 6
        said.append([turn.messages for episode in run.episodes for turn in episode.turns])
    assert said[0] == said[1]


def test_a_moved_checkpoint_resumes_and_changed_weights_or_adapter_do_not(play, tmp_path):
    def resume(home):
        spec = f"hf:{home}/vlm,adapter={home}/lora,max_tokens=8"
        return play(spec, "blank", tmp_path / "run")

    here, there = tmp_path / "private-place", tmp_path / "elsewhere"
    tiny_models.save(here / "vlm", tiny_models.idefics())
    tiny_models.save_lora(here / "lora", tiny_models.idefics()[0])
    first = resume(here)
    assert len(renderings(first)) == 4
    assert not any(b"private-place" in file.read_bytes() for file in first.path.rglob("*.json*"))
    shutil.copytree(here, there)
    assert resume(there).episodes == first.episodes

    tiny_models.save_lora(here / "lora", tiny_models.idefics()[0], seed=1)
    with pytest.raises(irg_bench.InputError, match="adapter"):
        resume(here)
    tiny_models.save(there / "vlm", tiny_models.idefics(seed=1))
    with pytest.raises(irg_bench.InputError, match="weights"):
        resume(there)


@pytest.mark.parametrize(
    ("name", "mode"),
    [(name, mode) for name in ("sd-turbo", "pix2pix", "kontext", "klein") for mode in MODES]
    + [("qwen-edit", "edit")],
)
def test_each_kind_of_pipeline_plays_with_a_seed_for_each_turn(play, tmp_path, name, mode):
    generator = f"diffusers:{tiny_pipelines.save(name, tmp_path)},steps=2,size=64"
    episodes = 1 if name == "qwen-edit" else 2  # it is slow even when tiny
    run = play(talker, generator, tmp_path / "run", mode=mode, limit=episodes)
    assert len(set(renderings(run))) == 2 * episodes


def test_a_blocked_image_ends_the_episode_as_refused(play, tmp_path):
    generator = f"diffusers:{tiny_pipelines.save('sd-prudish', tmp_path)},steps=1"
    run = play(talker, generator, tmp_path / "run", limit=1)
    assert run.episodes[0].outcome == "refused"


def forgetful_artist(request):
    """Needs telling twice, and can colour the hat only if it is shown its own source."""
    asked = request.messages[0].text
    if "the reply has no SVG" not in asked:
        return "Certainly, I will draw that."
    colour = "blue" if 'fill="red"' in asked else "red"
    return f'```svg\n<svg><rect width="512" height="512" fill="{colour}"/></svg>\n```'


@pytest.mark.parametrize(("mode", "last"), [("edit", (0, 0, 255)), ("regenerate", (255, 0, 0))])
def test_svg_is_asked_for_again_with_the_reason_and_revised_only_in_edit_mode(
    play, tmp_path, mode, last
):
    run = play(talker, f"svg:python:{__name__}:forgetful_artist", tmp_path / "run", mode=mode)
    assert [run.image(hash).getpixel((9, 9)) for hash in renderings(run)] == [(255, 0, 0), last] * 2


def test_a_local_text_model_draws_in_svg(play, tmp_path):
    pieces = ["<svg>", '<circle r="99" fill="red"/>', "</svg>", "<|im_end|>"]
    model = tiny_models.save(tmp_path / "writer", tiny_models.parrot(*pieces))
    run = play(talker, f"svg:hf:{model},svg.show_previous=false", tmp_path / "run")
    assert [run.image(hash).getpixel((9, 9)) for hash in renderings(run)] == [(255, 0, 0)] * 4
