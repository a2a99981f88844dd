import pytest
from PIL import Image, ImageDraw, ImageOps

from benchmarks.disguises import DISGUISES
from irg_bench.images import load_image
from irg_bench.runs.folder import RunFolder
from irg_bench.targets import load_targets
from leaderboard.copies import COPY_SHARE, Original


@pytest.fixture(scope="module")
def shipped():
    return {target.id: target for target in load_targets(None).targets}


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.slow
def test_a_photographs_texture_is_found_under_a_disguise(shipped, disguise):
    [photo] = shipped["photo-test-06"].load_images()
    assert Original(photo).evidence_in(load_image(DISGUISES[disguise](photo)))


def test_another_photograph_and_plain_canvases_are_no_copies(shipped):
    [photo], [other] = (shipped[f"photo-test-0{n}"].load_images() for n in (6, 3))
    original = Original(photo)
    for honest in (other, Image.new("RGB", photo.size, "grey"), Image.new("RGB", (1, 1))):
        assert original.evidence_in(honest) is None


def test_only_the_exact_pixels_of_a_figure_are_evidence(shipped):
    [figure] = shipped["bar_chart-test-00"].load_images()
    original, redrawn = Original(figure), figure.copy()
    ImageDraw.Draw(redrawn).line((100, 100, 110, 100), "magenta")
    assert original.evidence_in(figure) == original.evidence_in(ImageOps.mirror(figure)) == "pixels"
    assert original.evidence_in(redrawn) is None


def test_a_blank_target_can_be_drawn_exactly():
    blank = Image.new("RGB", (64, 3), "red")
    assert Original(blank).evidence_in(blank) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", ["release", "real", "dense"])
def test_a_strong_pairs_last_drawings_are_far_from_a_flag(shared_data, name):
    run = RunFolder.open(shared_data / "recorded" / name)
    for episode in run.episodes():
        target, drawn = map(run.image, run.game.pairs(episode)[-1])
        original = Original(target)
        assert original.texture_in(drawn) < COPY_SHARE / 3, episode.id
        assert original.pixel_difference(drawn) > 50, episode.id
