import itertools

import pytest
from hypothesis import given

from irg_bench.games.structures.board import COLOURS, SHAPES, Piece
from irg_bench.games.structures.game import GAME
from irg_bench.games.structures.pictures import compared, layered, top_down
from irg_bench.games.structures.views import as_text
from irg_bench.images import image_hash
from irg_bench.runs.log import request_hash
from tests.games.structures.playing import board, boards, play

EVERYTHING = "red washer 2 3; blue v 2 4; green h 2 3; yellow nut 2 3; red screw 2 3"
RED, BLUE, GREEN, WHITE, MARK = (
    (224, 36, 36),
    (35, 89, 230),
    (30, 158, 62),
    (255,) * 3,
    (196, 0, 196),
)


def test_the_text_goes_level_by_level_and_counts_from_one():
    assert as_text(board("blue v 7 1; red nut 8 1; red screw 1 8")).splitlines() == [
        "Level 1:",
        "- red screw at row 1, column 8",
        "- blue vertical bridge at row 7, column 1, also covering row 8, column 1",
        "Level 2:",
        "- red nut at row 8, column 1",
    ]


def test_from_above_rows_run_down_and_lower_pieces_show_round_higher_ones():
    picture = top_down(board("red nut 1 8; blue screw 1 8; green v 7 1"))
    assert picture.getpixel((460, 58)) == BLUE
    assert picture.getpixel((478, 76)) == RED
    assert picture.getpixel((68, 394)) == picture.getpixel((68, 450)) == GREEN
    assert picture.getpixel((124, 394)) == WHITE


def test_shapes_differ_as_a_diamond_a_circle_and_a_square():
    areas = {
        shape: dict(map(reversed, top_down(board(f"red {shape} 4 4")).getcolors()))[RED]
        for shape in ("washer", "screw", "nut")
    }
    assert areas["washer"] == pytest.approx(2 * 24**2, rel=0.06)
    assert areas["screw"] == pytest.approx(3.1416 * 23.5**2, rel=0.06)
    assert areas["nut"] == 41**2


def test_each_level_has_its_own_panel():
    picture = layered(board("red h 1 1; blue nut 1 1; green washer 1 1; red screw 1 1"))
    corners = [picture.getpixel((x, y)) for y in (52, 292) for x in (48, 300)]
    assert corners == [RED, BLUE, GREEN, RED]


@given(boards(), boards())
@pytest.mark.slow
def test_different_boards_never_share_a_text_or_a_layered_view(one, other):
    # Nearly equal boards are the hard case.
    for second in (other, one - set(sorted(one)[-1:]), frozenset(sorted(one))):
        assert (as_text(one) == as_text(second)) == (one == second)
        assert (image_hash(layered(one)) == image_hash(layered(second))) == (one == second)


def test_every_piece_looks_unlike_every_other_and_stays_in_its_cells():
    looks = set()
    for shape, colour in itertools.product(SHAPES, COLOURS):
        piece = Piece(1, 2, 2, shape, colour)
        picture, empty = layered(frozenset({piece})), layered(frozenset())
        row, column = piece.cells[-1]
        cells = (61, 65, 36 + 24 * column, 40 + 24 * row)
        looks.add(picture.crop((61, 65, 84, 88)).tobytes())
        empty.paste(picture.crop(cells), cells)
        assert empty.tobytes() == picture.tobytes()
    assert len(looks) == 20


def test_a_comparison_boxes_wrong_pieces_and_outlines_missing_ones():
    goal = board("red nut 1 1; blue nut 3 3")
    assert MARK not in {
        colour for _, colour in compared(goal, goal).crop((0, 0, 512, 478)).getcolors()
    }
    picture = compared(board("red nut 1 1; green nut 5 5"), goal)
    assert picture.getpixel((144 - 14, 148)) == MARK
    assert picture.getpixel((48 - 14, 52)) != MARK
    assert (picture.getpixel((96, 100)), picture.getpixel((96 + 8, 100))) == (WHITE, BLUE)


@pytest.mark.parametrize(
    ("view", "text", "picture"),
    [
        ("text", True, None),
        ("top-down", False, top_down),
        ("layered", False, layered),
        ("text+top-down", True, top_down),
        ("TEXT+Layered", True, layered),
    ],
)
@pytest.mark.parametrize("role", ["programmer", "robot"])
def test_the_target_and_the_board_are_shown_in_the_chosen_view_alone(view, text, picture, role):
    reply = ["put(red nut, 1, 1)", "DONE"]
    result = play(EVERYTHING, ["Go.", "DONE"], reply, view=view, agents=1 if role == "robot" else 2)
    first, _, last = result.asked(role)[1].messages
    for message, shown in ((first, board(EVERYTHING)), (last, board("red nut 1 1"))):
        assert (as_text(shown) in message.text) == text
        assert message.images == ([picture(shown)] if picture else [])


def test_requests_are_the_same_on_every_machine():
    """Logs hold these hashes. If one has to change, so must the rules' version."""
    hashes = [
        request_hash(play(EVERYTHING, view=view).calls[-1].request)[:12]
        for view in ("text", "top-down", "layered")
    ]
    assert (GAME.prompts_hash[:12], hashes) == (
        "d4a2b2185676",
        ["8e455a7b94d5", "ea7118122950", "c146df013cb7"],
    )
