"""The scripted Robot against instructions as chat models write them."""

import re
from pathlib import Path

import pytest

from irg_bench.games.structures.record import replay
from tests.games.structures.playing import board, play


def read(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    found = re.findall(r"(?ms)^=== (.*?): (.*?)\n(.*?)(?=^=== |\Z)", text)
    return {name: (meant, said.strip().split("\n~~~\n")) for name, meant, said in found}


DIALOGUES, UNUSUAL = read("dialogues.txt"), read("unusual.txt")


def last_turn(*messages):
    return replay(play("red nut 1 1", [*messages, "DONE"]).episode)[-1]


@pytest.mark.parametrize("name", DIALOGUES)
@pytest.mark.slow
def test_the_robot_builds_what_the_programmer_means(name):
    expected, messages = DIALOGUES[name]
    assert last_turn(*messages).board == board(expected)


@pytest.mark.parametrize(
    "instruction",
    [
        "Remove everything except the washer.",
        "If the nut is crooked, remove it.",
        "Put a green screw at (3, 4) on level 4.",
        "Put a green screw at (3, 4) on level 1.",
        "Put a green screw at (1, 1), on top of the yellow washer.",
        "Cells are (x, y). Put a green screw at (1, 2).",
        "| green screw | 1 | 6 | 2 |",
    ],
)
def test_the_robot_asks_rather_than_guesses(instruction):
    turn = last_turn("Put a red washer at (3, 4) and a blue nut on it.", instruction)
    assert turn.asked and turn.board == board("red washer 3 4; blue nut 3 4")


@pytest.mark.slow
def test_the_robot_builds_what_is_meant_or_asks():
    turns = {name: last_turn(*messages) for name, (_, messages) in UNUSUAL.items()}
    built = {name: turn.board for name, turn in turns.items() if not turn.asked}
    assert built == {name: board(UNUSUAL[name][0]) for name in built}
    assert len(built) >= 65 and not any(turn.failures for turn in turns.values())


def test_the_robot_names_the_word_that_it_did_not_understand_and_builds_the_next_message():
    unusual = "Put a red washer at (3, 3). Put a blue nut diagonally below it."
    plain = "Put a red washer at (3, 3). Put a blue nut at (4, 4)."
    played = play("red washer 3 3; blue nut 4 4", [unusual, plain, "DONE"])
    assert "did not understand: diagonally" in played.episode.turns[0].messages["robot"]
    assert replay(played.episode)[-1].board == board("red washer 3 3; blue nut 4 4")


@pytest.mark.parametrize("size", [9_900, 200_000])
def test_the_longest_messages_are_answered(size):
    assert last_turn("Put " + "red nut at (1,2), " * (size // 18)).asked
