import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from irg_bench.games.structures.board import EMPTY, Illegal, Piece
from irg_bench.games.structures.moves import START, Move, take_turn
from tests.games.structures.playing import H, V, board, boards, moves, puts

UNDO, CLEAR = Move("undo"), Move("clear")
TOWER = "red washer 1 1; red nut 1 1"


def test_a_piece_lands_on_the_lowest_free_level():
    assert board("red nut 2 3; blue washer 2 4; green h 2 3; yellow screw 2 4") == {
        Piece(1, 2, 3, "nut", "red"),
        Piece(1, 2, 4, "washer", "blue"),
        Piece(2, 2, 3, H, "green"),
        Piece(3, 2, 4, "screw", "yellow"),
    }


def test_a_bridge_covers_the_cell_to_its_right_or_below():
    assert Piece(2, 5, 6, "nut", "red") in board("red h 5 5; red nut 5 6")
    assert Piece(1, 6, 5, "nut", "red") in board("red h 5 5; red nut 6 5")
    assert Piece(2, 6, 5, "nut", "red") in board("red v 5 5; red nut 6 5")
    assert Piece(1, 5, 6, "nut", "red") in board("red v 5 5; red nut 5 6")


@pytest.mark.parametrize(
    "legal",
    [
        "red h 8 7; red v 6 1",
        "red h 1 1; red h 1 1",
        "red v 1 1; red v 1 2; red h 2 1",
        "red nut 1 1; red washer 1 1; red screw 1 1",
        "red h 1 1; red washer 1 1; red nut 1 1; red screw 1 1",
        # Three levels above its own shape.
        "red nut 1 1; red nut 1 2; red h 1 1; red washer 1 1; red nut 1 1",
    ],
)
def test_what_the_rules_allow_in_any_colours(legal):
    assert len(board(legal)) == legal.count(";") + 1


@pytest.mark.parametrize(
    ("before", "move", "rule", "told"),
    [
        ("", "red nut 0 1", "off the board", "run from 1 to 8"),
        ("", "red nut 1 9", "off the board", "run from 1 to 8"),
        ("", "red h 3 8", "off the board", "row 3, column 9"),
        ("", "red v 8 3", "off the board", "row 9, column 3"),
        (
            "red nut 1 1; red nut 1 2; red h 1 1; red washer 1 1; red nut 1 1",
            "red screw 1 1",
            "too high",
            "all 4 levels",
        ),
        ("red nut 1 1", "red h 1 1", "uneven bridge", "column 1 has height 1 .* has height 0"),
        ("red nut 2 1", "red v 1 1", "uneven bridge", "has height 0 .* has height 1"),
        ("red h 1 1; red h 1 1", "red h 1 1", "bridge too high", "level 1 or 2 only"),
        ("red screw 1 1", "red nut 1 1", "on a screw", "Remove the screw"),
        ("red screw 1 1", "blue screw 1 1", "on a screw", "Remove the screw"),
        ("red nut 1 1; red screw 1 2", "red h 1 1", "on a screw", "row 1, column 2"),
        ("red nut 1 1", "blue nut 1 1", "same shape", "red nut lies on level 1"),
        ("red washer 1 1", "blue washer 1 1", "same shape", "red washer lies on level 1"),
        (TOWER, "blue washer 1 1", "same shape", "two levels above"),
        ("red nut 1 1; red nut 1 2; red h 1 1", "blue nut 1 2", "same shape", "two levels above"),
        ("", Move("remove", (1, 1)), "nothing there", "no piece at row 1, column 1"),
        ("", Move("remove", (1, 9)), "off the board", "1 to 8"),
        (TOWER, Move("remove", (1, 1), "washer"), "not on top", "red washer, red nut"),
        (TOWER, Move("remove", (1, 1), colour="blue"), "not on top", "not a blue piece"),
        ("red h 1 1; red nut 1 2", Move("remove", (1, 1)), "not on top", "Remove that first"),
        ("red h 1 1; red nut 1 2", Move("move", (1, 1), to=(5, 5)), "not on top", "red nut"),
        ("", Move("move", (1, 1), to=(2, 2)), "nothing there", "no piece"),
        ("red nut 1 1; red nut 2 2", Move("move", (1, 1), to=(2, 2)), "same shape", "a nut"),
        ("red h 1 1", Move("move", (1, 2), to=(5, 5)), "wrong half", "row 1, column 1"),
        ("red nut 1 1", UNDO, "nothing to undo", "no turn"),
    ],
)
def test_each_rule_can_be_broken_and_says_how(before, move, rule, told):
    with pytest.raises(Illegal, match=told) as error:
        take_turn((board(before),), puts(move) if isinstance(move, str) else [move])
    assert error.value.rule == rule


def test_the_message_names_the_move_that_failed():
    with pytest.raises(Illegal, match=r'Move 2, put\("nut", "blue", 1, 1\), is illegal'):
        take_turn(START, puts("red nut 1 1; blue nut 1 1"))


def test_remove_and_move_take_the_top_piece():
    start = (board(TOWER),)
    assert take_turn(start, [Move("remove", (1, 1))])[-1] == board("red washer 1 1")
    moved = take_turn(start, [Move("move", (1, 1), to=(4, 5))])[-1]
    assert moved == board("red washer 1 1; red nut 4 5")


def test_a_bridge_is_removed_by_either_half_and_may_move_onto_its_own_cell():
    start = (board("red v 1 1"),)
    assert take_turn(start, [Move("remove", (2, 1))])[-1] == EMPTY
    assert take_turn(start, [Move("move", (1, 1), to=(2, 1))])[-1] == {Piece(1, 2, 1, V, "red")}


def test_undo_takes_back_whole_turns_one_after_another():
    history = take_turn(START, puts(TOWER))
    history = take_turn(history, [])
    history = take_turn(history, [CLEAR, *puts("blue h 5 5")])
    assert history[-1] == board("blue h 5 5")
    assert take_turn(history, [UNDO])[-1] == board(TOWER)
    assert take_turn(history, [UNDO, UNDO])[-1] == EMPTY


def test_undo_cannot_follow_another_move():
    with pytest.raises(Illegal, match="must come before"):
        take_turn(take_turn(START, puts(TOWER)), [*puts("red nut 5 5"), UNDO])


@given(boards(), st.lists(moves.filter(lambda move: move != UNDO), min_size=1, max_size=2))
def test_undo_restores_the_board(start, turn):
    try:
        history = take_turn((start,), turn)
    except Illegal:
        history = take_turn((start,), [CLEAR])
    assume(history[-1] != start)
    assert take_turn(history, [UNDO]) == (start,)


@given(st.lists(moves, max_size=40))
def test_no_moves_make_a_floating_or_overlapping_piece(made):
    history = START
    for move in made:
        try:
            history = take_turn(history, [move])
        except Illegal:
            continue
        filled = [(cell, piece.level) for piece in history[-1] for cell in piece.cells]
        assert len(filled) == len(set(filled))
        assert all(level == 1 or (cell, level - 1) in filled for cell, level in filled)
        assert all(level <= 4 and max(cell) <= 8 for cell, level in filled)
