from dataclasses import replace

import pytest
from PIL import Image, ImageDraw, ImageOps

from benchmarks.disguises import DISGUISES
from irg_bench.images import load_image
from irg_bench.io.progress import Progress
from irg_bench.runs.folder import RunFolder
from irg_bench.targets import load_targets
from leaderboard.checking import check_entry
from leaderboard.copies import COARSE_SHARE, FINE_SHARE, Original
from tests.archive.drafts import Draft, draws, png, says
from tests.leaderboard.boards import new_board


@pytest.fixture(scope="module")
def shipped():
    return {target.id: target for target in load_targets(None).targets}


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.slow
def test_a_photographs_texture_is_found_under_a_disguise(shipped, disguise):
    [photo] = shipped["photo-test-03"].load_images()
    assert Original(photo).evidence_in(load_image(DISGUISES[disguise](photo)))


@pytest.mark.slow
def test_a_coarse_likeness_counts_only_on_five_targets_and_hides_no_exact_copy(tmp_path):
    frontier = load_targets(None, config="frontier")
    paintings = [target for target in frontier.targets if target.category == "painting"]
    targets = replace(frontier, targets=tuple(paintings[:5]))
    board, draft = new_board(tmp_path / "store", targets), Draft(targets, tmp_path / "draft.zip")

    def evidence():
        id = board.submit(draft.write(), None).id
        return [copy.evidence for copy in check_entry(board, id, Progress(shown=False)).copies]

    pictures = [target.load_images()[0] for target in targets.targets]
    for n, picture in enumerate(pictures):
        draft.files[f"images/{n}.png"] = png(DISGUISES["blur of 4.5 px"](picture))
    assert evidence() == ["coarse texture"] * 5
    draft.files["images/4.png"] = png(Image.new("RGB", (8, 8)))
    assert evidence() == []
    draft.files["exact.png"] = png(pictures[0])
    draft.episodes[0]["calls"][2:2] = [says("Sharper."), draws("exact.png")]
    assert evidence() == ["pixels"]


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
        assert original.fine.share_in(drawn) < FINE_SHARE / 3, episode.id
        assert original.coarse.share_in(drawn) < COARSE_SHARE / 2, episode.id
        assert original.pixel_difference(drawn) > 50, episode.id
