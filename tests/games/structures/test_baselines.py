import pytest
from hypothesis import given
from hypothesis import strategies as st

from irg_bench.games.structures.game import GAME
from irg_bench.games.structures.record import replay
from irg_bench.games.structures.views import as_text
from tests.games.structures.long_messages import LONG_MESSAGES
from tests.games.structures.playing import board, boards, play, puts, target

STACK = "red washer 3 4; blue nut 3 4"
ARCH = "red washer 3 4; blue nut 3 5; green h 3 4"


def built(*messages):
    """The scripted Robot's board after these messages, and its replies."""
    result = play("red nut 1 1", [*messages, "DONE"])
    return replay(result.episode)[-1].board, result.said("robot")


@pytest.mark.parametrize("settings", [{}, {"max_turns": 1}, {"agents": 1}], ids=str)
@pytest.mark.slow
def test_the_scripted_pair_builds_every_shipped_board(settings):
    for split in ("test", "dev"):
        for goal in GAME.load_targets(None, split).targets:
            assert play(goal, **settings).measured.score == 100, goal.id


def test_the_scripted_robot_is_told_nothing_of_the_target():
    one, other = (play(goal, ["Put a red nut at (1, 1).", "DONE"]) for goal in (STACK, ARCH))
    calls = [[c for c in result.calls if c.role == "robot"] for result in (one, other)]
    assert calls[0] and calls[0] == calls[1]


@given(boards(least=1), boards())
@pytest.mark.slow
def test_the_scripted_programmer_gets_any_wrong_board_put_right(goal, wrong):
    def careless_at_first(request):
        if request.facts["turns"]:
            return GAME.roles["robot"].baselines["scripted"].function(request)
        return "\n".join(f"put({p.name}, {p.row}, {p.column})" for p in sorted(wrong)) or "wait()"

    assert play(goal, robot=careless_at_first).measured.by_turn in ((100,), (0, 100))


def test_the_scripted_programmer_keeps_what_is_right():
    result = play(STACK, robot=["put(red washer, 3, 4)\nput(green nut, 3, 4)", "wait()"])
    assert result.said("programmer")[1].splitlines() == [
        "Remove the green nut at row 3, column 4.",
        "Put a blue nut at row 3, column 4, on level 2, on top of the red washer.",
    ]
    assert result.said("programmer")[2] == "Remove the green nut at row 3, column 4."


def test_the_scripted_programmer_answers_a_question():
    result = play(
        "green v 3 4", robot=["Are rows counted from the top?", "put(green bridge-v, 3, 4)"]
    )
    assert "Rows count from the top" in result.said("programmer")[1]
    assert "also covering row 4, column 4" in result.said("programmer")[1]
    assert result.measured.score == 100


def test_the_recorded_programmer_reads_the_description_and_stops():
    result = play(target(STACK, "Put a red washer at row 3, column 4."), "recorded")
    assert result.said("programmer") == ["Put a red washer at row 3, column 4."]
    assert (result.episode.outcome, result.measured.score) == ("done", 0)


@given(boards(least=1))
def test_the_text_view_read_out_is_an_instruction(goal):
    assert built(as_text(goal))[0] == goal


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("Place a red washer at row 3, column 4, then stack a blue nut on top of it.", STACK),
        ("Put a RED WASHER in (3,4). Put a blue nut in the same cell.", STACK),
        (
            "Hi Robot! Let's start.\n1. **Red washer** → R3C4\n2. **Blue nut** → R3C4\nThanks!",
            STACK,
        ),
        ("At row 3, column 4, place a red washer, then a blue nut.", STACK),
        ("Row 3, Col 4: red washer, blue nut (bottom to top)", STACK),
        ("Build this stack at row 3, column 4:\n- a red washer\n- a blue nut", STACK),
        ("Build a stack at (3, 4): a red washer at the bottom and a blue nut on top.", STACK),
        ("Level 2: a blue nut at (3, 4).\nLevel 1: a red washer at (3, 4).", STACK),
        ("In column 4 of the third row there is a red diamond. A blue square sits on it.", STACK),
        (
            "Place a red washer (diamond) at row three, column four. On top of it, add a blue nut.",
            STACK,
        ),
        ("Add a red washer with a blue nut on top in the 3rd row, 4th column.", STACK),
        ("Put a washer at row=3, col=4. It is red. Add a nut there. Its colour is blue.", STACK),
        ("Put a blue nut on top of a red washer at row 3, column 4.", STACK),
        ("Put a red washer and a blue nut at row 3, column 4.", STACK),
        ("Place a red washer at (3,4). Place a blue nut on the red washer at (3,4).", STACK),
        ("Put a red washer at (3,4).\nNow place a blue nut directly above it, on level 2.", STACK),
        ("Put a red washer at (3, 4), not (4, 3). Don't add a screw. Put a blue nut on it.", STACK),
        ("The structure has 2 pieces. Put a red washer at 3,4 and a blue nut on top.", STACK),
        (
            "We need a red washer and a blue nut.\nPut the red washer at (3,4). Put the nut on it.",
            STACK,
        ),
        (
            "Shape: washer\nColour: red\nRow: 3\nColumn: 4\n\n"
            "Shape: nut\nColour: blue\nRow: 3\nColumn: 4",
            STACK,
        ),
        (
            "| Piece | Row | Column |\n|---|---|---|\n| red washer | 3 | 4 |\n| blue nut | 3 | 4 |",
            STACK,
        ),
        ('put("washer", "red", 3, 4)\nput("nut", "blue", 3, 4)', STACK),
        ("Place (in this order) a red washer at (3, 4) and a blue nut at (3, 4).", STACK),
        ("Put a red washer at (3,4), a blue nut at (3,5) and a green bridge across both.", ARCH),
        ("At (3,4) put a red washer, at (3,5) a blue nut. Lay a green bridge over them.", ARCH),
        (
            "Put a red washer at (3,4) and a blue nut to its right. Add a green bridge on level 2, "
            "spanning row 3, columns 4-5.",
            ARCH,
        ),
        (
            "Put a blue nut at (3,5). Put a red washer on the left side of the nut. Put a green "
            "bridge on top of the washer and nut.",
            ARCH,
        ),
        (
            "Put a red washer at (3,4), and a blue nut in the next column. Put a green horizontal "
            "bridge on top of the washer at (3,4) and the nut at (3,5).",
            ARCH,
        ),
        (
            "Put a red washer at (3,4). Put a blue nut at (3,5). Put a green bridge on the washer "
            "at (3,4) and the nut at (3,5).",
            ARCH,
        ),
        ("Place a green bridge covering (3, 5) and (3, 4).", "green h 3 4"),
        ("Place a green bridge from row 3, column 4 to row 4, column 4.", "green v 3 4"),
        ("Place a green bridge in column 4, across rows 3 and 4.", "green v 3 4"),
        ("Place a green bridge at (3, 4). It should be vertical.", "green v 3 4"),
        ("Place a green bridge at (3, 4). The bridge also covers (4, 4).", "green v 3 4"),
        ("Put a horizontal green bridge with its left end at row 3, column 4.", "green h 3 4"),
        ("Put a horizontal green bridge with its right end at row 3, column 5.", "green h 3 4"),
        ("Put a green horizontal bridge at (3, 4), so it covers columns 4 and 5.", "green h 3 4"),
        ("Put a green vertical bridge at (3, 4). It will cover rows 3 and 4.", "green v 3 4"),
        ("Put a green vertical bridge at (3, 4), covering the cell below it too.", "green v 3 4"),
        ("Put a green vertical bridge in the bottom right corner.", "green v 7 8"),
        ("Put a red nut in the second row from the bottom, leftmost column.", "red nut 7 1"),
        ("Put red nuts at (1, 1) and (2, 5).", "red nut 1 1; red nut 2 5"),
        ("Put a red nut at (1, 1) and another at (2, 5).", "red nut 1 1; red nut 2 5"),
        (
            "Put two nuts in row 2, columns 3 and 4. The right one is blue, the left nut is red.",
            "red nut 2 3; blue nut 2 4",
        ),
        (
            "Lay a green vertical bridge at (3, 4). Put a red screw on its lower half and a blue "
            "nut on the top end of the bridge.",
            "green v 3 4; red screw 4 4; blue nut 3 4",
        ),
        (
            "Put a red nut at (5, 3). Add a blue horizontal bridge above it, in column 2.",
            "red nut 5 3; blue h 4 2",
        ),
        ("Put a red nut at (5, 3). Add a blue screw two rows up.", "red nut 5 3; blue screw 3 3"),
        *LONG_MESSAGES,
    ],
)
def test_the_scripted_robot_follows_plain_english(instruction, expected):
    assert built(instruction)[0] == board(expected)


@pytest.mark.parametrize(
    ("correction", "expected"),
    [
        ("Remove the nut.", "red washer 3 4"),
        ("Take the top piece off (3, 4).", "red washer 3 4"),
        ("Remove the washer and the nut.", ""),
        ("Remove (3, 4). Then put a red nut at (3, 4).", "red washer 3 4; red nut 3 4"),
        (
            "The nut is wrong. Remove it and place a green nut there.",
            "red washer 3 4; green nut 3 4",
        ),
        ("My mistake: the nut is green, not blue. Please fix it.", "red washer 3 4; green nut 3 4"),
        ("Move both pieces one column to the left.", "red washer 3 3; blue nut 3 3"),
        ("Move the whole stack to row 4, column 4.", "red washer 4 4; blue nut 4 4"),
        ("Swap the washer and the nut.", "blue nut 3 4; red washer 3 4"),
        ("Add a red screw on top. If that fails, remove the nut.", f"{STACK}; red screw 3 4"),
        ("Undo that.", ""),
        ("Undo your last turn and put a green screw at (1, 1).", "green screw 1 1"),
        ("That's wrong. Clear the board, then place a green screw at (1, 1).", "green screw 1 1"),
        ("Move the nut to row 5, column 6.", "red washer 3 4; blue nut 5 6"),
        ("Move the blue nut from (3, 4) to (5, 6).", "red washer 3 4; blue nut 5 6"),
        ("Move the nut one column to the right.", "red washer 3 4; blue nut 3 5"),
        ("Move it to row 7.", "red washer 3 4; blue nut 7 4"),
        ("The nut should be at (5, 6), not (3, 4).", "red washer 3 4; blue nut 5 6"),
        ("Remove the nut and put it at (5, 6).", "red washer 3 4; blue nut 5 6"),
        ("Replace the blue nut with a green screw.", "red washer 3 4; green screw 3 4"),
        ("The washer should be yellow, not red.", "yellow washer 3 4; blue nut 3 4"),
        ("Change the nut to green.", "red washer 3 4; green nut 3 4"),
        ("The red washer at (3, 4) is correct. Add a red screw on top.", f"{STACK}; red screw 3 4"),
        ("Good. Keep the nut where it is. Put a red screw on the nut.", f"{STACK}; red screw 3 4"),
        ("Great, the nut is in place! Now add a red screw at (3, 4).", f"{STACK}; red screw 3 4"),
        ("You placed a blue nut at (3, 4). Add a red screw at (1, 1).", f"{STACK}; red screw 1 1"),
        ("A red screw is missing at row 3, column 4.", f"{STACK}; red screw 3 4"),
        ("The red screw should go on top of the nut.", f"{STACK}; red screw 3 4"),
        ("Put a red screw on top of the stack.", f"{STACK}; red screw 3 4"),
    ],
)
def test_the_scripted_robot_takes_corrections(correction, expected):
    first = "Put a red washer at (3, 4) and a blue nut on it."
    assert built(first, correction)[0] == board(expected)


@pytest.mark.parametrize(
    ("instruction", "question", "answer", "expected"),
    [
        (
            "Put a washer at (3, 4) and a blue nut on it.",
            "What colour is the washer",
            "Red.",
            STACK,
        ),
        ("Put a washer at (3, 4), a blue nut on it.", "What colour", "The washer is red.", STACK),
        ("Put a red washer down and a blue nut on it.", "which row", "Row 3, column 4", STACK),
        ("Put a red washer in row 3. Put a blue nut on it.", "which row", "Column 4.", STACK),
        ("Put a red washer in row 3. Put a blue nut on it.", "which row", "3, 4", STACK),
        ("Put a red piece at (3, 4).", "Which shape", "A nut.", "red nut 3 4"),
        ("Put a green bridge at (3, 4).", "horizontal or vertical", "Vertical", "green v 3 4"),
        ("Put a green bridge at (3, 4).", "horizontal or", "It should be vertical.", "green v 3 4"),
        (
            "Put a green vertical bridge at (3, 4) and a red nut on it.",
            "which row",
            "On the lower half.",
            "green v 3 4; red nut 4 4",
        ),
        ("Put a red nut at (9, 4).", "off the board", "Sorry, row 8.", "red nut 8 4"),
        ("Build something nice.", "Which piece", "A red nut at (3, 4).", "red nut 3 4"),
        ("Put a nut at (1, 1).", "colour", "Put a red washer at (3, 4), a blue nut on it.", STACK),
    ],
)
def test_the_scripted_robot_asks_for_what_is_missing(instruction, question, answer, expected):
    final, replies = built(instruction, answer)
    assert replies[0].startswith("ask(") and question in replies[0]
    assert final == board(expected)


PROSE = """put remove move change undo a the two it them red blue nut nuts bridge piece horizontal
on top of to with and then not should row column 0 3 9 (3,4) (8,8) left side half above same level
corner one up all swap . :"""
WORDS = [*PROSE.split(), "\n"]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join), max_size=4))
def test_the_scripted_robot_never_fails_whatever_it_is_told(messages):
    first = "\n".join(map(str, puts(ARCH)))
    result = play(STACK, [first, *(f"So {message}" for message in messages), "DONE"])
    assert result.episode.outcome == "done"
