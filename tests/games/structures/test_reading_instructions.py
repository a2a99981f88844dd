"""The scripted Robot against instructions as chat models write them."""

import re
import time
from pathlib import Path

import pytest

from irg_bench.games.structures.record import replay
from tests.games.structures.playing import board, play

_TEXT = Path(__file__).with_name("dialogues.txt").read_text(encoding="utf-8")
DIALOGUES = {
    name: (expected, said.strip().split("\n~~~\n"))
    for name, expected, said in re.findall(r"(?ms)^=== (.*?): (.*?)\n(.*?)(?=^=== |\Z)", _TEXT)
}


def last_turn(*messages):
    return replay(play("red nut 1 1", [*messages, "DONE"]).episode)[-1]


@pytest.mark.parametrize("name", DIALOGUES)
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


@pytest.mark.parametrize(
    "unit",
    [
        "a nut ",
        "red nut at (1,2), ",
        "if ",
        "because (",
        " ",
        "|",
        "|1\n",
        "# ",
        "**",
        "the a ",
        "1",
    ],
)
def test_the_longest_messages_are_read_quickly(unit):
    started = time.process_time()
    for size in (9_900, 200_000):
        assert last_turn("Put " + unit * (size // len(unit)) + "x").answered
    assert time.process_time() - started < 3
