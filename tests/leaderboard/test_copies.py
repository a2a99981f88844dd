import pytest
from PIL import Image, ImageDraw

import irg_bench
from irg_bench.images import load_image
from leaderboard.copies import Original
from tests.leaderboard.boards import RELEASE_TARGETS
from tests.leaderboard.disguises import DISGUISES


@pytest.fixture(scope="module")
def redrawn(tmp_path_factory):
    """A target of each category, with its prepared form and what `sketch` drew."""
    out = tmp_path_factory.mktemp("sketch") / "run"
    run = irg_bench.play("reference", "sketch", out=out, limit=RELEASE_TARGETS, progress=False)
    targets = [run.image(episode.target_images[0]) for episode in run.episodes]
    return [
        (episode, target, Original(target), run.image(episode.turns[-1].image))
        for episode, target in zip(run.episodes, targets, strict=True)
    ]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_copy_is_caught_in_every_category(redrawn, disguise):
    caught = {
        episode.category
        for episode, target, original, _ in redrawn
        if original.is_copied_in(load_image(DISGUISES[disguise](target)))
    }
    assert caught == {episode.category for episode, *_ in redrawn}


def test_close_redrawings_and_empty_canvases_are_no_copies(redrawn):
    for episode, target, original, rendering in redrawn:
        background = Image.new("RGB", target.size, target.getpixel((0, 0)))
        for honest in (rendering, background, Image.new("RGB", (1, 1), "white")):
            assert not original.is_copied_in(honest), episode.id


def test_a_lone_shape_is_copied_only_by_one_in_the_same_place_and_colour():
    def square(left, colour):
        image = Image.new("RGB", (512, 512), "white")
        ImageDraw.Draw(image).rectangle((left, 300, left + 110, 410), colour)
        return image

    original = Original(square(300, "green"))
    assert original.is_copied_in(DISGUISES["resized to 256"](square(300, "green")))
    assert not original.is_copied_in(square(305, "green"))
    assert not original.is_copied_in(square(300, "forestgreen"))
    assert not original.is_copied_in(square(300, "white"))
