import pytest
from hypothesis import given
from hypothesis import strategies as st

from irg_bench.errors import InputError
from irg_bench.games.structures.game import GAME
from irg_bench.games.structures.record import replay
from irg_bench.messages import Reply
from tests.games.structures.playing import board, moves, play, target

GOAL = "red washer 3 4; blue nut 3 4"
WASHER, NUT = "put(red washer, 3, 4)", "put(blue nut, 3, 4)"
BOTH, ILLEGAL = f"{WASHER}\n{NUT}", "put(red nut, 9, 9)"


def ending(result):
    return result.episode.outcome, len(result.episode.turns), result.measured.score


def test_the_board_is_compared_when_the_programmer_says_done():
    assert ending(play(GOAL, ["One.", "Two.", "**Done.**"], [WASHER, NUT])) == ("done", 2, 100)
    assert ending(play(GOAL, ["One.", "DONE"], [WASHER])) == ("done", 1, 0)


def test_a_right_board_without_done_scores_nothing_after_fifteen_turns():
    result = play(GOAL, ["Go on."], [BOTH, "wait()"])
    assert ending(result) == ("max_turns", 15, 0)
    assert result.measured.measures["share_built"] == 1
    assert len(result.asked("robot")) == 15


def test_done_may_follow_the_last_turn():
    result = play(GOAL, ["One.", "Two.", "DONE"], [WASHER, NUT], max_turns=2)
    assert ending(result) == ("done", 2, 100)
    assert "No turns are left" in result.asked("programmer")[-1].messages[-1].text


def test_a_board_that_was_right_and_is_spoilt_scores_nothing():
    result = play(GOAL, ["One.", "Two.", "DONE"], [BOTH, "remove(3, 4)"])
    assert result.measured.by_turn == (0, 0)


@pytest.mark.parametrize(
    "last_step",
    [
        "Stack a blue nut on it.\nDONE",
        "Good.\n2. **Position** a blue nut on top.\n\nDONE",
        "A blue nut goes on top. DONE",
        "Great. Finish with a blue nut.\n\nDONE",
        "Change the nut to blue. DONE",
        "Level 2: blue nut at (3, 4).\nDONE",
    ],
)
def test_done_beside_a_step_is_asked_for_again_and_uses_no_turn(last_step):
    stepped = play(GOAL, ["One.", last_step, "Two.", "DONE"], [WASHER, NUT], max_turns=2)
    assert ending(stepped) == ("done", 2, 100)
    assert "DONE alone" in stepped.asked("programmer")[2].messages[-1].text


@pytest.mark.parametrize(
    "verdict",
    [
        "The red washer and the blue nut are in place. DONE",
        "Level 1: red washer at row 3, column 4 ✓\nLevel 2: blue nut at row 3, column 4 ✓\n\nDONE",
        "<think>Put a nut? No.</think>DONE",
        "The target needs a blue nut on the washer. The Robot has that.\n\nDONE",
        "Missing pieces: 0\nExtra pieces: 0\n\nDONE",
    ],
)
def test_done_may_come_with_a_check(verdict):
    assert ending(play(GOAL, ["Go.", verdict, verdict], [BOTH])) == ("done", 1, 100)


def test_after_the_last_turn_any_done_counts_and_anything_else_is_quoted():
    script = ["One.", "Two.", "It put a washer and put a nut, as it should.\nDONE"]
    assert ending(play(GOAL, script, [WASHER, NUT], max_turns=2)) == ("done", 2, 100)
    result = play(GOAL, ["One.", "Two.", *["We are not DONE"] * 2], [WASHER, NUT], max_turns=2)
    assert ending(result) == ("max_turns", 2, 0)
    assert "We are not DONE" in result.episode.reason


def test_done_before_anything_is_built_is_asked_for_again():
    result = play(GOAL, ["DONE", "", "Go.", "DONE"], [BOTH])
    assert ending(result) == ("done", 1, 100)
    assert "DONE before anything" in result.asked("programmer")[1].messages[-1].text
    assert ending(play(GOAL, ["DONE"])) == ("invalid", 0, 0)


def test_a_robots_done_does_not_end_a_dialogue():
    assert ending(play(GOAL, ["A.", "B.", "C.", "DONE"], [WASHER, "Done.", NUT])) == (
        "done",
        3,
        100,
    )


@pytest.mark.parametrize("agents", [1, 2])
def test_a_single_turn_is_compared_without_done(agents):
    result = play(GOAL, ["Go."], [ILLEGAL, BOTH], max_turns=1, agents=agents)
    assert ending(result) == ("done", 1, 100)
    assert [call.role for call in result.calls] == ["programmer", "robot", "robot"][2 - agents :]
    assert ending(play(GOAL, ["Go."], [WASHER], max_turns=1, agents=agents)) == ("done", 1, 0)


def test_a_failed_reply_comes_back_with_its_reason_and_uses_no_turn():
    result = play(GOAL, ["Go.", "DONE"], [f"{WASHER}\n{WASHER}", "", "Okay.", BOTH], max_turns=2)
    assert ending(result) == ("done", 1, 100)
    told = [request.messages[-1].text for request in result.asked("robot")[1:]]
    assert "Move 2" in told[0] and "may not lie on a washer" in told[0] and "unchanged" in told[0]
    assert "empty" in told[1] and "no move" in told[2]
    assert all(m.text for request in result.asked("robot") for m in request.messages)


def test_three_failed_retries_in_a_row_end_the_episode():
    result = play(GOAL, ["Go."], [BOTH, ILLEGAL])
    assert ending(result) == ("invalid", 2, 0)
    assert len(result.asked("robot")) == 1 + 4
    assert "off the board" in result.episode.reason


def test_failed_retries_are_counted_afresh_in_each_turn():
    replies = [*[ILLEGAL] * 3, WASHER, *[ILLEGAL] * 3, NUT]
    assert ending(play(GOAL, ["One.", "Two.", "DONE"], replies)) == ("done", 2, 100)


@given(st.lists(moves, max_size=5))
@pytest.mark.slow
def test_a_failed_turn_changes_nothing(start):
    first = "put(red nut, 7, 7)"
    failing = "\n".join([*map(str, start), ILLEGAL])
    result = play(GOAL, ["A.", "B.", "C.", "DONE"], [first, failing, "wait()", "undo()"])
    assert [turn.board for turn in replay(result.episode)] == [board("red nut 7 7")] * 2 + [
        board("")
    ]
    assert (
        "Level 1:\n- red nut at row 7, column 7\n\n" in result.asked("robot")[-1].messages[-1].text
    )


def test_a_question_reaches_the_programmer_and_uses_a_turn():
    result = play(GOAL, ["Go.", "Red.", "DONE"], ["<think>Hm.</think>Which colour?", BOTH])
    assert ending(result) == ("done", 2, 100)
    heard = result.asked("programmer")[1].messages[-1].text
    assert "Which colour?" in heard and "Hm." not in heard
    assert result.episode.turns[0].messages == {"programmer": "Go.", "robot": "Which colour?"}


@pytest.mark.parametrize("view", ["text", "text+layered"])
def test_the_robots_requests_do_not_depend_on_the_target(view):
    script = ["One.", "Two.", "DONE"], [ILLEGAL, WASHER, NUT]
    one, other = (play(goal, *script, view=view).asked("robot") for goal in (GOAL, "green h 1 1"))
    assert len(one) == 3 and one == other


@pytest.mark.parametrize(
    ("stop", "outcome"), [("refusal", "refused"), ("context_overflow", "invalid")]
)
def test_a_player_that_gives_up_scores_nothing(stop, outcome):
    assert ending(play(GOAL, ["Go.", Reply(stop=stop)], [BOTH])) == (outcome, 1, 0)
    assert ending(play(GOAL, ["Go."], [Reply(stop=stop)])) == (outcome, 1, 0)


def test_alone_the_robot_builds_and_says_done():
    result = play(GOAL, robot=["DONE", "Which?", WASHER, NUT, "DONE"], agents=1)
    assert ending(result) == ("done", 2, 100)
    assert {call.role for call in result.calls} == {"robot"}
    assert ending(play(GOAL, robot=[f"```\n{BOTH}\n```\nDONE"], agents=1)) == ("done", 1, 100)


def test_alone_the_robots_done_may_follow_any_check():
    check = "Does it need more? Level 1 is right, and level 2 is too.\n\nDONE"
    assert ending(play(GOAL, robot=[BOTH, check, check], agents=1)) == ("done", 2, 100)


def test_alone_the_robot_gets_no_move_past_the_turn_limit():
    replies = [WASHER, "wait()", f"{NUT}\nDONE"]
    assert ending(play(GOAL, robot=replies, agents=1, max_turns=2)) == ("done", 2, 0)
    assert ending(play(GOAL, robot=[WASHER, NUT, "DONE"], agents=1, max_turns=2)) == (
        "done",
        2,
        100,
    )


@pytest.mark.parametrize("agents", [1, 2])
@pytest.mark.parametrize("max_turns", [1, 3])
def test_the_most_calls_are_those_of_the_longest_episode(agents, max_turns):
    settings = {"agents": agents, "max_turns": max_turns}
    building = [f"put(red nut, 1, {n})" for n in range(1, max_turns + 1)]
    slowly = [reply for move in building for reply in (ILLEGAL, ILLEGAL, ILLEGAL, move)]
    usual = play(GOAL, ["Go."], building, **settings)
    worst = play(GOAL, ["", "", "Go."] * 4, [*slowly, "", "", "More."], **settings)
    counted = {c.role: (len(usual.asked(c.role)), len(worst.asked(c.role))) for c in usual.calls}
    assert GAME.most_calls(target(GOAL), GAME.settings.of(settings)) == counted


@pytest.mark.slow
def test_megabyte_messages_are_played_and_leave_a_small_record_of_moves():
    huge = "put(nut, red, 1, 1) DONE? " * 38_000
    result = play(GOAL, [huge], [huge, "wait()"] * 2, max_turns=2)
    assert ending(result) == ("max_turns", 2, 0)
    assert len(str([turn.data for turn in result.episode.turns])) < 500


@pytest.mark.parametrize("settings", [{"view": "side"}, {"agents": 3}, {"max_turns": 0}])
def test_wrong_settings_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        GAME.settings.of(settings)
