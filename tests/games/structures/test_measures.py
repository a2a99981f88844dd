from collections import defaultdict
from dataclasses import replace

import pytest
from hypothesis import given

from irg_bench.errors import InputError
from irg_bench.games.episode import Turn
from irg_bench.games.structures.differences import error_kinds
from irg_bench.games.structures.game import GAME
from tests.games.structures.playing import board, boards, play, puts

GOAL = "red h 3 4; blue washer 3 4; green nut 3 4; yellow screw 3 5"


def told(pieces):
    return " ".join(f"Put a {m.colour} {m.shape} at {m.cell}." for m in puts(pieces))


def totals(*results):
    summed = defaultdict(float)
    for result in results:
        for name, count in result.measured.counts.items():
            summed[name] += count
    return summed


def table(name, *results):
    breakdown = next(one for one in GAME.presentation.breakdowns if one.name == name)
    return {row.label: row.value for row in breakdown.rows(totals(*results)) if row.value}


@pytest.mark.parametrize(
    ("planted", "kinds"),
    [
        ("red h 3 4; red washer 3 4; green nut 3 4; yellow screw 3 5", ["colour"]),
        ("red h 3 4; green washer 3 4; blue nut 3 4; yellow screw 3 5", ["colour"]),
        ("red h 3 4; blue washer 3 4; green nut 3 4; yellow nut 3 5", ["shape"]),
        ("red v 3 4; blue washer 3 4; green nut 3 4; yellow screw 3 5", ["shape"]),
        ("red h 3 4; green nut 3 4; blue washer 3 4; yellow screw 3 5", ["order"]),
        ("red h 3 5; blue washer 3 5; green nut 3 5; yellow screw 3 6", ["location"]),
        ("red h 3 4; blue washer 3 4; green nut 3 4; yellow screw 3 4", ["location"]),
        ("red h 3 4; blue washer 7 7; green nut 3 4; yellow screw 3 5", ["location"]),
        ("red h 3 4; blue washer 3 4; green nut 3 4", ["count"]),
        ("blue washer 3 4; green nut 3 4; yellow screw 3 5", ["count"]),
        (f"{GOAL}; red nut 8 8", ["count"]),
        ("red h 4 4; blue washer 4 4; red nut 4 4", ["location", "count", "colour"]),
    ],
)
def test_a_programmers_planted_mistakes_get_their_kinds(planted, kinds):
    result = play(GOAL, [told(planted), "DONE"])
    assert result.measured.score == 0
    assert table("errors", result) == dict.fromkeys(kinds, 100)


def test_an_illegal_placement_is_counted_though_the_pair_recovers():
    result = play(GOAL, [told("blue washer 3 4; red h 3 4"), told(GOAL), "DONE"])
    assert result.measured.by_turn == (0, 100)
    assert table("errors", result) == {"illegal placement": 100}
    assert table("failed_replies", result) == {"uneven bridge": pytest.approx(100 / 3)}


def test_an_unreadable_reply_is_no_illegal_placement():
    result = play("red nut 1 1", robot=["Sure.", "put(red nut, 1, 1)"])
    assert table("errors", result) == {}
    assert table("failed_replies", result) == {"unreadable": 50}


def test_order_is_seen_under_either_half_of_a_bridge():
    goal = board("red nut 1 1; red washer 1 2; blue h 1 1")
    assert error_kinds(board("blue h 1 1; red nut 1 1; red washer 1 2"), goal) == ["order"]


@given(boards(), boards(least=1))
def test_boards_have_an_error_exactly_when_they_differ(built, goal):
    assert bool(error_kinds(built, goal)) == (built != goal)


def test_rates_are_pooled_over_episodes():
    right, wrong = "put(red nut, 1, 1)", "put(red nut, 2, 2)"
    scripts = [
        ["Where?", "Sure?", right],
        ["Where?", "Sure?", wrong],
        [right],
        ["No.", "", right],
        ["No."],
    ]
    results = [
        play("red nut 1 1", ["A."] * (3 if "?" in s[0] else 1) + ["DONE"], s) for s in scripts
    ]
    assert GAME.presentation.pooled(totals(*results)) == {
        "share_clarification": 2 / 5,
        "share_recovery": 1 / 2,
        "share_failed_replies": 6 / 14,
        "share_retried": 1 / 2,
    }
    assert GAME.presentation.pooled(totals(results[2]))["share_recovery"] is None


def test_the_curve_rises_at_the_turn_from_which_the_board_stays_right():
    replies = ["put(red nut, 1, 1)", "clear()", "undo()", "wait()"]
    measured = play("red nut 1 1", ["A."] * 4 + ["DONE"], replies).measured
    assert measured.by_turn == (0, 0, 100, 100)
    assert measured.measures == {"share_built": 1, "share_pieces": 1, "turns_used": 4}


def test_missing_and_extra_pieces_both_lower_the_share_of_pieces():
    for built, share in (("red h 3 4", 1 / 4), (f"{GOAL}; red nut 8 8", 4 / 5)):
        assert play(GOAL, [told(built), "DONE"]).measured.measures["share_pieces"] == share


def with_moves(episode, moves):
    turn = episode.turns[0]
    return replace(episode, turns=(Turn(turn.messages, None, {**turn.data, "moves": moves}),))


def test_logged_moves_that_break_a_rule_build_nothing():
    episode = play("red nut 1 1").episode
    twice = with_moves(episode, episode.turns[0].data["moves"] * 2)
    assert GAME.measure(twice, {}).score == 0


@pytest.mark.parametrize("moves", [None, [{"operation": "put"}], [{"operation": "win"}]])
def test_damaged_moves_are_refused_and_not_scored(moves):
    with pytest.raises(InputError, match="turn 1 of t are damaged"):
        GAME.measure(with_moves(play(GOAL).episode, moves), {})
