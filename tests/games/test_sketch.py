"""The sketch baseline, judged by its pixels."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from irg_bench.games.reconstruction.baselines.sketch import draw
from irg_bench.messages import DrawRequest

HUES = {"red": (-12, 12), "yellow": (45, 65), "green": (100, 150), "blue": (205, 240)}


def sketch(*instructions, size=(512, 512)):
    return draw(DrawRequest(prompt=instructions[-1], instructions=instructions, size=size))


def mask(image, colour):
    hue, saturation, value = np.moveaxis(np.asarray(image.convert("HSV")).astype(int), 2, 0)
    if colour == "black":
        return value < 150
    low, high = HUES[colour]
    return ((hue * 360 / 255 - low) % 360 <= high - low) & (saturation > 140) & (value > 145)


def blobs(image, colour):
    """Each patch of a colour as (x, y, width, height) in pixels, from left to right."""
    labels, _ = ndimage.label(mask(image, colour))
    boxes = [
        ((x.start + x.stop) / 2, (y.start + y.stop) / 2, x.stop - x.start, y.stop - y.start)
        for y, x in ndimage.find_objects(labels)
    ]
    return sorted(box for box in boxes if box[2] * box[3] > 60)


def heights(image, colour):
    found = [box[3] for box in blobs(image, colour)]
    return pytest.approx([height / found[0] for height in found], rel=0.03)


def inked(image, x, y, colour="black"):
    return mask(image, colour)[y - 4 : y + 5, x - 4 : x + 5].any()


@pytest.mark.parametrize(
    ("text", "across", "down"),
    [
        ("A red circle.", (250, 262), (250, 262)),
        ("A red circle in the top left corner.", (0, 170), (0, 170)),
        ("At the bottom right, there is a red square.", (342, 512), (342, 512)),
        ("A red circle at (100, 400).", (98, 102), (398, 402)),
        ("A red circle, 75% across and 25% down.", (382, 386), (126, 130)),
        ("A red circle at x=0.25, y=0.75.", (126, 130), (382, 386)),
        ("A red circle a quarter of the way from the right.", (382, 386), (250, 262)),
        ("## Shapes\n- **Circle**: red, upper right", (342, 512), (0, 170)),
        ("1. **Circle**\n   - Color: #ff0000\n   - Position: bottom left", (0, 170), (342, 512)),
        ("A red gizmo at the top right.", (342, 512), (0, 170)),
    ],
)
def test_a_thing_is_drawn_where_the_text_puts_it(text, across, down):
    ((x, y, *_),) = blobs(sketch(text), "red")
    assert across[0] <= x <= across[1]
    assert down[0] <= y <= down[1]


@pytest.mark.parametrize(
    ("text", "way"),
    [
        ("A blue square. A red circle to the left of the square.", (-1, 0)),
        ("A red circle above a blue square.", (0, -1)),
        ("A blue square. Below it is a red circle.", (0, 1)),
        ("A blue square in the centre. To the right of the square, draw a red circle.", (1, 0)),
        ("A red circle on the right and a blue square on the left.", (1, 0)),
    ],
)
def test_things_are_placed_against_each_other(text, way):
    image = sketch(text)
    (red,), (blue,) = blobs(image, "red"), blobs(image, "blue")
    assert tuple(np.sign(np.round((np.array(red[:2]) - blue[:2]) / 40))) == way


def test_what_is_behind_is_partly_hidden():
    alone = mask(sketch("A red circle."), "red").sum()
    assert 0 < mask(sketch("A blue square. A red circle behind it."), "red").sum() < 0.9 * alone


def test_a_stated_size_is_kept():
    ((*_, width, height),) = blobs(sketch("A red rectangle 200 px wide and 25% tall."), "red")
    assert (width, height) == pytest.approx((200, 128), abs=2)


@pytest.mark.parametrize(
    ("turns", "red", "blue"),
    [
        (["Three red circles and 2 blue squares."], 3, 2),
        (["Twelve small red stars."], 12, 0),
        (["A red circle on the left. A red circle on the right."], 2, 0),
        (["A red circle. The image shows a red circle. There is a red circle."], 1, 0),
        (["Two circles. A red circle is on the left. A blue circle is on the right."], 1, 1),
        (["A red circle.", "Add another red circle."], 2, 0),
        (["Two red circles.", "There should be four circles."], 4, 0),
        (["Four red circles.", "There should be only one circle."], 1, 0),
        (["Four red circles.", "Remove one circle."], 3, 0),
        (["A red circle and a blue circle.", "Remove the blue circle."], 1, 0),
        (["A red circle and a blue square.", "Delete the circle and the square."], 0, 0),
        (["A red sun and a blue square.", "There is no sun."], 0, 1),
        (["A red circle.", "Remove it and add a blue square."], 0, 1),
        (["A red circle.", "Do not add a blue square."], 1, 0),
        (["A red circle.", "Do not remove the circle."], 1, 0),
        (["A red circle.", "Make it blue."], 0, 1),
        (["A red circle.", "The circle should be blue, not red."], 0, 1),
        (["A red circle.", "The circle is red but should be blue."], 0, 1),
        (["A red circle.", "Change the circle from red to blue."], 0, 1),
        (["A red circle.", "Make the red circle blue."], 0, 1),
        (["A red circle.", "Replace the circle with a blue square."], 0, 1),
        (["Three red circles.", "Make the left circle blue."], 2, 1),
    ],
)
def test_counts_and_colours_follow_the_instructions(turns, red, blue):
    image = sketch(*turns)
    assert (len(blobs(image, "red")), len(blobs(image, "blue"))) == (red, blue)


@pytest.mark.parametrize(
    ("correction", "change"),
    [
        ("Move the circle to the left.", (-1, 0, 0)),
        ("Move it up a little.", (0, -1, 0)),
        ("Move the circle to the bottom right corner.", (1, 1, 0)),
        ("The circle should be higher.", (0, -1, 0)),
        ("The circle is too far left.", (1, 0, 0)),
        ("The circle should be at the top instead of the centre.", (0, -1, 0)),
        ("Make the circle a little bigger.", (0, 0, 1)),
        ("The circle is too large.", (0, 0, -1)),
        ("Shrink it and move it down.", (0, 1, -1)),
        ("The circle is right.", (0, 0, 0)),
    ],
)
def test_a_correction_moves_or_resizes_and_nothing_else(correction, change):
    opening = "A red circle in the centre."
    (old,), (new,) = blobs(sketch(opening), "red"), blobs(sketch(opening, correction), "red")
    assert tuple(np.sign(np.round((np.array(new[:3]) - old[:3]) / 10))) == change


def test_a_move_in_pixels_is_exact():
    ((x, y, *_),) = blobs(sketch("A red circle at (200, 200).", "Move it 50 px right."), "red")
    assert (x, y) == pytest.approx((250, 200), abs=1)


def test_sky_and_ground_divide_the_background():
    image = sketch("The sky is blue. Green grass fills the bottom quarter.")
    assert blobs(image, "blue") == [(256, 192, 512, 384)]
    assert blobs(image, "green") == [(256, 448, 512, 128)]
    assert mask(sketch("On a red background.", "Make the background blue."), "blue").all()


def test_quoted_text_is_written_and_not_drawn():
    image = sketch('The words "red circle" at the bottom.')
    rows = np.nonzero(mask(image, "black"))[0]
    assert rows.min() > 342
    assert not blobs(image, "red")


@pytest.mark.parametrize(
    "text",
    [
        "A bar chart with three blue bars: Ann 10, Bob 20 and Cy 40.",
        "A bar chart with blue bars of heights 10, 20 and 40.",
        "A bar chart. Blue bars: A = 10, B = 20, C = 40.",
        "A bar chart with blue bars for 2019, 2020 and 2021. The values are 10, 20, 40.",
        "A bar chart. Bars: 2019: 10 (blue), 2020: 20 (blue), 2021: 40 (blue).",
        "**Bar chart**\n- **Jan**: blue, 1,000\n- **Feb**: blue, 2,000\n- Mar: blue, 4,000",
    ],
)
def test_bars_stand_in_the_ratio_of_their_values(text):
    assert heights(sketch(text), "blue") == [1, 2, 4]


@pytest.mark.parametrize(
    ("correction", "ratios"),
    [
        ("The Bob bar should be 30.", [1, 3, 4]),
        ("Change Bob from 20 to 30.", [1, 3, 4]),
        ("Bob should be 30, not 20.", [1, 3, 4]),
        ("Set the last bar to 10.", [1, 2, 1]),
        ("Reduce Cy by 10.", [1, 2, 3]),
        ("Remove the Bob bar.", [1, 4]),
        ("Add a bar for Di at 30.", [1, 2, 4, 3]),
        ("Make the second bar red.", [1, 4]),
    ],
)
def test_a_correction_changes_one_bar(correction, ratios):
    opening = "A bar chart with three blue bars: Ann 10, Bob 20 and Cy 40."
    assert heights(sketch(opening, correction), "blue") == ratios


def test_horizontal_stacked_bars_lie_end_to_end():
    image = sketch("A stacked horizontal bar chart. Men (red): 10, 10. Women (blue): 30, 30.")
    red, blue = blobs(image, "red")[0], blobs(image, "blue")[0]
    assert blue[2] / red[2] == pytest.approx(3, rel=0.03)
    assert red[0] + red[2] / 2 == pytest.approx(blue[0] - blue[2] / 2, abs=2)


@pytest.mark.parametrize(
    "text",
    [
        "A pie chart: Tea 75% (red), Milk 25% (blue).",
        "A donut chart with a red slice of 75% and a blue slice of 25%.",
        "The image is a pie chart that is divided into two sections, each a drink: Tea and Milk.\n"
        "- **Tea**: This section is represented by a red slice. It has a value of 75%.\n"
        "- **Milk**: This section is represented by a blue slice. It has a value of 25%.",
    ],
)
def test_slices_share_the_pie_by_value(text):
    image = sketch(text)
    assert mask(image, "red").sum() / mask(image, "blue").sum() == pytest.approx(3, rel=0.05)
    assert mask(image, "red")[256, 280] == ("donut" not in text)


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("0.5(x − 1)² − 3", lambda x: 0.5 * (x - 1) ** 2 - 3),
        ("-2 sin(x) + 1", lambda x: -2 * np.sin(x) + 1),
        ("|x + 2| - 4", lambda x: abs(x + 2) - 4),
        ("4e^(-x^2/2)", lambda x: 4 * np.exp(-(x**2) / 2)),
    ],
)
def test_a_curve_follows_its_formula(formula, function):
    image = sketch(
        f"A graph of y = {formula} in red. A blue point at (-4, -4). A blue point at (4, 4)."
    )
    (left, bottom, *_), (right, top, *_) = blobs(image, "blue")
    for x in (-2, 0.5, 3):
        across, down = (
            left + (x + 4) / 8 * (right - left),
            bottom + (function(x) + 4) / 8 * (top - bottom),
        )
        assert inked(image, round(across), round(down), "red")


def test_a_lettered_triangle_joins_its_points_and_follows_a_moved_one():
    opening = "Triangle ABC. A is at (100, 400), B at (400, 400) and C at (100, 100)."
    assert all(inked(sketch(opening), *at) for at in [(250, 400), (250, 250), (100, 250)])
    moved = sketch(opening, "Move C to (400, 100).")
    assert inked(moved, 400, 250)
    assert not inked(moved, 100, 250)


def test_an_arrow_joins_two_boxes_until_it_is_removed():
    opening = (
        'A flow chart. A red box "Go" at (100, 100) and a blue box "Stop" at (400, 400). '
        'An arrow from "Go" to "Stop".'
    )
    image = sketch(opening)
    assert blobs(image, "red")[0][:2] == pytest.approx((100, 100), abs=2)
    assert inked(image, 250, 250)
    cut = sketch(opening, "Remove the arrow from Go to Stop.")
    assert not inked(cut, 250, 250)
    assert blobs(cut, "blue")[0][:2] == pytest.approx((400, 400), abs=2)


def test_a_chain_of_steps_is_laid_out_in_order():
    image = sketch("A flow chart of blue boxes.", "Start -> Mix -> Bake", "Make Bake red.")
    (first, second), (last,) = sorted(blobs(image, "blue"), key=lambda b: b[1]), blobs(image, "red")
    assert first[1] < second[1] < last[1]


def test_only_the_text_and_the_size_decide_the_picture():
    text = 'A red house, two trees and the word "Home".'
    request = DrawRequest(prompt=text, previous=Image.new("RGB", (9, 9)), seed=7, size=(300, 200))
    with ThreadPoolExecutor(4) as pool:
        pictures = {image.tobytes() for image in pool.map(draw, [request] * 8)}
    assert pictures == {sketch(text, size=(300, 200)).tobytes()}


def test_the_last_correction_counts_after_a_megabyte_of_rambling():
    image = sketch("A red circle.", "And so on, and on. " * 55_000, "Make the circle blue.")
    assert len(blobs(image, "blue")) == 1


OPENINGS = [
    "",
    "A bar chart.",
    "A pie chart.",
    "A function graph.",
    "A flow chart.",
    "Triangle ABC.",
]
PHRASES = """a|the|red|blue|circle|houses|it|bars|sky|left of|behind|top|remove|no|add|move|up|
    |bigger|should be|and|with|to|by|at|,|.|:|;|(|)|"|"Go"|->|A|B|AB|ABA|angle|labelled|filled|0|-5|
    |3|zero|1, 2, 3|0, 0|(0, 0)|(9, 9)|999999999999|0.00000001|1e999|%|px wide|radius|centre|y =|x|
    |^|/|sin|π|y-axis from|x-axis|steps of|legend|stacked|line|arrow|first bar|replace|٣|²|İ"""


@settings(max_examples=400, deadline=None)
@given(
    st.sampled_from(OPENINGS),
    st.lists(st.sampled_from(PHRASES.split("|")) | st.text(max_size=4), min_size=8, max_size=60),
    st.sampled_from([(64, 48), (1, 1), (3, 200)]),
)
@pytest.mark.slow
def test_any_text_gives_a_picture_of_the_size_asked_for(opening, phrases, size):
    image = sketch(opening, " ".join(phrases), size=size)
    assert (image.size, image.mode) == (size, "RGB")


@pytest.mark.parametrize("opening", OPENINGS)
@pytest.mark.parametrize("unit", ["9", "y = ((", '"a" to ', "add 99 huge stars, ", "\ud800\x00"])
def test_a_megabyte_of_nonsense_gives_a_picture(opening, unit):
    assert sketch(opening, unit * (1_000_000 // len(unit)), size=(64, 64)).size == (64, 64)
