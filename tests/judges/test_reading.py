import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps
from skimage import data

from irg_bench.errors import InputError
from irg_bench.images import load_image
from irg_bench.judges import get_judge
from irg_bench.judges.official.text import networks

pytestmark = [pytest.mark.models, pytest.mark.slow]

NAMES = ("Oslo", "Lima", "Cork")
TICKS = (0, 20, 40, 60)


def bars(names=NAMES, ticks=TICKS, unit=1, title="Rainfall", font="DejaVuSans", nudge=0):
    """Three bars, on an axis with 5 px a unit."""
    image = Image.new("RGB", (448, 448), "white")
    pen = ImageDraw.Draw(image)
    pen.font = ImageFont.truetype(Path(matplotlib.get_data_path(), f"fonts/ttf/{font}.ttf"), 17)
    pen.line([(70, 70), (70, 390), (420, 390)], "black", 2)
    pen.text((240 + nudge, 30), title, "black", anchor="mm")
    for tick in ticks:
        pen.text((58, 390 - 5 * tick), str(tick * unit), "black", anchor="rm")
    for x, value, name in zip((130, 240, 350), (30, 55, 20), names, strict=True):
        pen.rectangle((x - 35, 390 - 5 * value, x + 35, 389), "steelblue")
        pen.text((x + nudge, 412 + nudge), name, "black", anchor="mm")
    return load_image(image)


def verdict(rendering, target=None):
    return get_judge("irg").score(target or bars(), [rendering])[0]


@pytest.mark.parametrize(
    "change",
    [{"font": "DejaVuSerif", "nudge": 7}, {"ticks": range(0, 61, 10)}, {"title": "RAINFALL"}],
)
def test_right_text_costs_nothing_however_it_is_set(change):
    found = verdict(bars(**change))
    assert (found.lost["text"], found.labels) == (0, ())


@pytest.mark.parametrize(
    ("change", "labels"),
    [
        ({"names": ("Oslo", "Lime", "Cork")}, {("Lima", "Lime")}),
        ({"names": ("Oslo", "", "Cork")}, {("Lima", "")}),
        ({"names": ("Lima", "Oslo", "Cork")}, {("Oslo", "Lima"), ("Lima", "Oslo")}),
        ({"title": "Rarmfaxk"}, {("Rainfall", "Rarmfaxk")}),
        ({"unit": 9}, {("20", "180"), ("40", "360"), ("60", "540")}),
    ],
)
def test_a_wrong_missing_swapped_or_garbled_label_costs_and_is_named(change, labels):
    found = verdict(bars(**change))
    assert set(found.labels) == labels
    assert found.lost["text"] > 5
    assert max(found.lost, key=found.lost.get) == "text"


def test_an_invented_label_costs_and_is_named():
    found = verdict(bars(), target=bars(title=""))
    assert (found.labels, found.lost["text"] > 2) == ((("", "Rainfall"),), True)


def test_a_wrong_label_costs_no_less_than_a_missing_one():
    wrong, missing = (verdict(bars(names=("Oslo", name, "Cork"))) for name in ("Lime", ""))
    assert wrong.score <= missing.score


def test_a_figure_whose_every_label_is_false_fails():
    assert verdict(bars(("Pune", "Bern", "Graz"), unit=9, title="Harvest")).score < 60


def test_texture_is_not_text():
    gravel = load_image(data.gravel())
    assert verdict(gravel.rotate(180), target=gravel).lost["text"] == 0


def test_a_plots_round_markers_are_not_text():
    def plot(places):
        image = Image.new("RGB", (448, 448), "white")
        for place in places:
            ImageDraw.Draw(image).circle(place, 7, "lavender", "navy", 2)
        return load_image(image)

    target = plot([(60, 80), (200, 300), (200, 313), (330, 120), (344, 120)])
    assert verdict(plot([(90, 380), (380, 390)]), target).labels == ()


def table(rows, size=(448, 448)):
    image = Image.new("RGB", size, "white")
    pen = ImageDraw.Draw(image)
    pen.font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 24)
    for down, row in enumerate(rows):
        for across, text in enumerate(row.split(" ")):
            pen.text((90 + 130 * across, 50 + 60 * down), text, "black", anchor="mm")
    return load_image(image)


def test_noughts_and_eights_in_a_table_are_read():
    found = verdict(table(["Won Lost", "0 8", "8 0"]), table(["Won Lost", "8 0", "0 8"]))
    assert set(found.labels) == {("8", "0"), ("0", "8")}


def test_a_lost_per_cent_sign_is_a_wrong_label():
    assert verdict(table(["Tax 40"]), table(["Tax 40%"])).labels == (("40%", "40"),)


@pytest.mark.parametrize("wrong", ["3.5", "-3.6"])
def test_a_wrong_number_costs_more_than_none(wrong):
    target, false, missing = (bars(names=("Oslo", n, "Cork")) for n in ("-3.5", wrong, ""))
    assert verdict(false, target).score < verdict(missing, target).score


def test_where_there_is_only_text_other_text_scores_about_nothing():
    target = table(["Oslo 12 rain", "Lima 47 wind", "Cork 93 snow"])
    assert verdict(table(["Pune 65 hail", "Bern 31 mist", "Graz 54 heat"]), target).score < 10


def test_a_wide_picture_may_be_padded_or_stretched_to_a_square():
    target = load_image(bars().resize((512, 240)))
    assert verdict(ImageOps.pad(target, (512, 512), color="white"), target).score > 99
    assert verdict(load_image(target.resize((512, 512))), target).score > 90
    # Its margins are plain too, but cutting them off would distort it.
    sparse = Image.new("RGB", (512, 256), "white")
    ImageDraw.Draw(sparse).circle((256, 128), 50, "red")
    assert verdict(sparse.resize((512, 512)), sparse).score > 90


def test_other_weights_are_refused(tmp_path, monkeypatch):
    (file := tmp_path / networks.DETECTOR).write_bytes(b"other")
    monkeypatch.setattr(networks, "_locate", lambda name: file)
    with pytest.raises(InputError, match=r"SHA-256 .* pip install"):
        networks._session.__wrapped__(networks.DETECTOR)


def test_reading_loads_neither_rapidocrs_downloader_nor_opencv():
    code = (
        "import sys; from PIL import Image; from irg_bench.judges.official.text import reading;"
        "reading.read(Image.new('RGB', (512, 32))); print({'rapidocr', 'cv2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
