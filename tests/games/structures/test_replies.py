import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irg_bench.games.structures.arguments import Unreadable
from irg_bench.games.structures.moves import Move
from irg_bench.games.structures.replies import Answer, read_answer
from irg_bench.games.version_1 import structures as version_1
from tests.games.structures.playing import H, moves, puts

NUT = '{"action": "put", "shape": "nut", "colour": "red", "row": 3, "column": 4}'
SCREW = '{"action": "put", "shape": "screw", "colour": "blue", "row": 3, "column": 4}'


@pytest.mark.parametrize(
    "reply",
    [
        'put("nut", "red", 3, 4)',
        "put(nut, red, 3, 4)",
        "PUT('Nut', 'RED', 3, 4);",
        "put(red, nut, 3, 4)",
        'put("red nut", (3, 4))',
        "put (“nut”, “red”, 3, 4)",
        'put("nut", "red", "3", 4.0)',
        'put("nut", "red", row 3, column 4)',
        'put("nut", "red", column 4, row 3)',
        'put(shape="nut", color="red", col=4, row=3)',
        'put(board, shape="nut", colour="red", row=3, column=4, level=2)',
        'put("nut", "red", 3, column=4)',
        "put(shape: nut, colour: red, row: 3, column: 4)",
        "robot.put_piece(Shape.NUT, Color.RED, position=[3, 4])",
        'place(\n  "nut",  # the shape\n  "red",\n  3,\n  4,\n)',
        '```python\n# put("screw", "red", 1, 1)\nput("nut", "red", 3, 4)  # then clear()\n```',
        '```\r\nput("nut", "red", 3, 4)\r\n',
        '```put("nut", "red", 3, 4)```',
        '1. **put("nut", "red", 3, 4)**',
        '**put**("nut", "red", 3, 4)',
        '### Move 1: put("nut", "red", 3, 4)',
        'Move #1: put("nut", "red", 3, 4)',
        'Move (1): put("nut", "red", 3, 4)',
        '<answer>put("nut", "red", 3, 4)</answer>',
        'I use put(shape, colour, row, column):\nput("nut", "red", 3, 4)',
        'The board is clear (it is empty), so:\nput("nut", "red", 3, 4)',
        'I can move (if needed) later.\nput("nut", "red", 3, 4)',
        'The nut\'s place (3, 4) is free.\nput("nut", "red", 3, 4)',
        "- Cell(3,4) is empty.\n\nput(nut, red, 3, 4)",
        NUT,
        NUT.upper(),
        NUT.replace('"', "'"),
        f"Here you go [1]:\n```json\n[{NUT},]\n```",
        f'{{"reasoning": "first clear(), maybe", "moves": [{NUT}], "question": null}}',
        f'{{"moves": [{NUT}], "clear": false, "done": false, "questions": []}}',
        "{op: put, piece: nut, color: red, position: {row: 3, col: 4}}",
        '{"shape": "nut", "color": "red", "row": 3, "col": 4}',
        '{"shape": "nut", "color": "red", "position": [3, 4]}',
        '{"put": {"shape": "nut", "color": "red", "row": 3, "col": 4}}',
        '{"put": ["nut", "red", 3, 4]}',
        '{"put": [{"shape": "nut", "color": "red", "row": 3, "col": 4}]}',
        '[["put", "nut", "red", 3, 4]]',
        '{"move": "put", "shape": "nut", "color": "red", "row": 3, "col": 4}',
        "{\"move\": \"put('nut', 'red', 3, 4)\"}",
        '{"step": 1, "action": "put", "args": ["nut", "red", 3, 4], "why": "a screw follows"}',
        '["put(\\"nut\\", \\"red\\", 3, 4)"]',
        '{"status": "code", "details": "put(board, \'nut\', \'red\', row=3, col=4)"}',
        json.dumps({"name": "put", "arguments": NUT}),
        f'{{"moves": [{NUT}], "board": [{SCREW}]}}',
    ],
)
def test_a_put_is_read_however_it_is_written(reply):
    assert read_answer(reply) == Answer(tuple(puts("red nut 3 4")))


@pytest.mark.parametrize(
    "reply",
    [
        "put(nut, red, 3, 4)\nput(screw, blue, 3, 4)",
        "put(nut, red, 3, 4); put(screw, blue, 3, 4)",
        "[put(nut, red, 3, 4), put(screw, blue, 3, 4)]",
        "{put(nut, red, 3, 4); put(screw, blue, 3, 4)}",
        "Level 1:\n```\nput(nut, red, 3, 4)\n```\nLevel 2:\n```\nput(screw, blue, 3, 4)\n```",
        f"{NUT}\n{SCREW}",
        f'{{"actions": [{NUT}, // the ground\n {SCREW}]}}',
        '{"code": "put(nut, red, 3, 4)\\nput(screw, blue, 3, 4)"}',
    ],
)
def test_several_moves_keep_their_order(reply):
    assert read_answer(reply).moves == tuple(puts("red nut 3 4; blue screw 3 4"))


def test_a_status_does_not_hide_the_moves_beside_it():
    answer = read_answer(f'{{"status": "done", "moves": [{NUT}]}}')
    assert answer == Answer(tuple(puts("red nut 3 4")), done=True)


@pytest.mark.parametrize(
    "layout",
    [
        "Level 1:\n```\n{0}\n```\nLevel 2:\n```\n{0}\n```",
        "Move 1:\n{0}\nMove 2:\n{0}",
        "{0} # the ground\n{0} # on top",
    ],
)
def test_a_move_may_be_meant_twice(layout):
    reply = layout.format("put(bridge-h, red, 1, 1)")
    assert read_answer(reply).moves == tuple(puts("red h 1 1; red h 1 1"))


ONE = [
    'Sure! I\'ll call `put("nut", "red", 3, 4)` now. Anything else?',
    'I will put("nut", "red", 3, 4).\n\nput("nut", "red", 3, 4)',
    'I will put("nut", "red", 3, 4):\n```\nput("nut", "red", 3, 4)\n```\n'
    'That is put("nut", "red", 3, 4).',
    'Sorry, `put("nut", "red", 9, 4)` was illegal. I also checked:\nput("nut", "red", 3, 4)',
    'There is no need to clear() first.\nput("nut", "red", 3, 4)',
    '```\nput("nut", "red", 4, 3)\n```\nWait, rows first:\n```\nput("nut", "red", 3, 4)\n```',
    'put("nut", "red", 4, 3)\nWait, the row comes first. Corrected:\nput("nut", "red", 3, 4)',
    f'```\nput("nut", "red", 3, 4)\n```\nAs JSON:\n```json\n{NUT}\n```',
    "- `put(nut, red, 3, 4)` lands on level 1, so it is legal.\n\nput(nut, red, 3, 4)",
    "```\nput(nut, red, 3, 4)\n```\nLegal.\n\n**Answer:**\n```\nput(nut, red, 3, 4)\n```",
    "put(nut, red, 3, 4)\n\nIf you meant another cell, tell me and I will remove(3, 4).",
    "put(nut, red, 3, 4)\n\nIf this is wrong, I can undo() or clear().",
]
TWO = [
    "First: put(nut, red, 3, 4)\nput(screw, blue, 3, 4)",
    "- put(nut, red, 3, 4)\n- put(screw, blue, 3, 4)\n\nFinal answer:\n"
    "put(nut, red, 3, 4)\nput(screw, blue, 3, 4)",
    "put(nut, red, 3, 4)\nWait, I also need:\nput(screw, blue, 3, 4)",
    "Since it is not occupied I use put(nut, red, 3, 4) and then put(screw, blue, 3, 4).",
    "put(nut, red, 3, 4) for the ground\nput(screw, blue, 3, 4)",
    "1. put(nut, red, 3, 4)\n2. put(screw, blue, 3, 4)\n\nMy moves:\n"
    "put(nut, red, 3, 4)\nput(screw, blue, 3, 4)",
    "A:\n```\nput(nut, red, 3, 4)\n```\nB:\n```\nput(screw, blue, 3, 4)\n```\nPutting it "
    "together:\n```\nput(nut, red, 3, 4)\nput(screw, blue, 3, 4)\n```",
    "put(screw, blue, 3, 4)\nput(nut, red, 3, 4)\nWait, the nut first, then the screw:\n"
    "put(nut, red, 3, 4)\nput(screw, blue, 3, 4)",
]


@pytest.mark.parametrize(
    "reply", [*ONE, *TWO, "I considered put(nut, red, 3, 5), but no.\nput(nut, red, 3, 4)"]
)
def test_moves_in_a_sentence_or_with_words_between_them_are_asked_for_again(reply):
    with pytest.raises(Unreadable, match="Send only the moves"):
        read_answer(reply)


@pytest.mark.parametrize("reply", [*ONE, *TWO])
def test_archives_of_version_1_keep_their_reading_of_prose(reply):
    meant = "red nut 3 4" if reply in ONE else "red nut 3 4; blue screw 3 4"
    assert version_1.read_answer(reply) == Answer(tuple(puts(meant)))


@pytest.mark.parametrize(
    "shape",
    [
        '"horizontal bridge"',
        '"bridge-h"',
        "HorizontalBridge",
        "bridge_horizontal",
        "hbridge",
        '"bridge", orientation="H"',
        '"bridge", horizontal=True',
    ],
)
def test_a_bridge_has_many_names(shape):
    assert read_answer(f"put({shape}, red, 1, 2)").moves == (Move("put", (1, 2), H, "red"),)


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("move(1, 2, 3, 4)", Move("move", (1, 2), to=(3, 4))),
        ("Move((1, 2), (3, 4))", Move("move", (1, 2), to=(3, 4))),
        ("move(to_row=3, to_col=4, from_row=1, from_col=2)", Move("move", (1, 2), to=(3, 4))),
        ("move(toRow=3, toCol=4, fromRow=1, fromCol=2)", Move("move", (1, 2), to=(3, 4))),
        ("move(row1=1, col1=2, row2=3, col2=4)", Move("move", (1, 2), to=(3, 4))),
        ('{"action": "move", "to": [3, 4], "from": [1, 2]}', Move("move", (1, 2), to=(3, 4))),
        (
            '{"move": {"from": {"row": 1, "column": 2}, "to": {"row": 3, "column": 4}}}',
            Move("move", (1, 2), to=(3, 4)),
        ),
        ("remove(1, 2)", Move("remove", (1, 2))),
        ('remove("bridge", "red", 1, 2)', Move("remove", (1, 2), "bridge", "red")),
        ('{"type": "remove", "row": 1, "col": 2}', Move("remove", (1, 2))),
        ("undo()", Move("undo")),
        ("**Undo**", Move("undo")),
        ('{"action": "undo"}', Move("undo")),
        ("clear(board)", Move("clear")),
        ('{"moves": ["clear"]}', Move("clear")),
        ('{"clear": true}', Move("clear")),
    ],
)
def test_the_other_operations(reply, move):
    assert read_answer(reply).moves == (move,)


@pytest.mark.parametrize(
    "reply",
    [
        'ask("Which colour?")',
        "ask(What's the colour (red or blue)? Or should I clear() it?)",
        'ask("Do you mean put(\\"nut\\", \\"red\\", 3, 4)?")',
        'ask("Do you mean put("nut", "red", 3, 4)?")',
        '{"question": "Which row"}',
        '{"status": "clarification", "details": "Which row"}',
        "Which colour is the nut?",
    ],
)
def test_a_question_moves_nothing(reply):
    assert read_answer(reply) == Answer(asks=True)


@pytest.mark.parametrize("reply", ["wait()", "[]", '{"moves": []}'])
def test_a_robot_may_do_nothing(reply):
    assert read_answer(reply) == Answer()


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ("I have built it.", "no move and no question"),
        ("put(bolt, red, 3, 4)", "needs one shape: washer, nut"),
        ("put(nut, purple, 3, 4)", "needs one colour: red, green"),
        ("put(bridge, red, 3, 4)", '"horizontal bridge" or a "vertical bridge"'),
        ("put(nut, red, 3)", "takes 2 numbers, not 1"),
        ("put(nut, red, 3, 4, 1)", "takes 2 numbers, not 3"),
        ("put(nut, red, 3.5, 4)", "not a whole number"),
        ("put(nut, red, r + 1, 4)", "not a whole number"),
        (f"put(nut, red, {'9' * 5000}, 4)", "not a whole number"),
        ("put(nut, red, x=3, y=4)", "not x and y"),
        ("put(shape, colour, row, column)", "every value spelt out"),
        ("for c in range(3):\n    put(nut, red, 1, c)", "every value spelt out"),
        ('{"name": "put", "arguments": "{row"}', "takes 2 numbers"),
        ("undo(2)", "takes no numbers"),
        ("put(nut, red, 3, 4)\nput(screw, bl", "cut off"),
        (f'[{NUT}, {{"action": "pu', "cut off"),
        (f'{NUT}\n{{"action": "pu', "cut off"),
        (f'[{NUT}, {{"action": "rotate", "row": 3, "column": 4}}]', "rotate"),
        ("put(nut, red, 3, 4)\nrotate(3, 4)", "rotate"),
        ("remove(1, 1)\n" * 51, "at most 50"),
    ],
)
def test_what_cannot_be_read_is_explained_and_never_half_read(reply, advice):
    with pytest.raises(Unreadable, match=advice):
        read_answer(reply)


def test_a_reply_is_never_run(tmp_path):
    mark = tmp_path / "ran"
    answer = read_answer(
        f"```python\nimport os; os.mkdir({str(mark)!r})\nput('nut', 'red', 3, 4)\n```"
    )
    assert answer.moves == tuple(puts("red nut 3 4"))
    assert not mark.exists()


@pytest.mark.parametrize("size", [99_000, 1_000_000])
@pytest.mark.parametrize(
    "unit", ["[", "{", '{"a":', "put(", '{"', "```", "undo()", " ", "\\", "1", "ask(", "['(", "#"]
)
def test_huge_and_deep_replies_are_refused_in_few_words(unit, size):
    with pytest.raises(Unreadable) as error:
        read_answer("put(" + unit * (size // len(unit)))
    assert len(str(error.value)) < 300


@given(st.lists(moves, min_size=1, max_size=6), st.booleans(), st.sampled_from([str.upper, str]))
@pytest.mark.slow
def test_moves_survive_being_written_down(made, as_json, case):
    text = json.dumps([m.as_json() for m in made]) if as_json else "\n".join(map(str, made))
    assert read_answer(case(f"Here:\n```\n{text}\n```\nAll set.")).moves == tuple(made)


BITS = [
    *"()[]{}:,='\"\\#\n ?",
    "put",
    "move",
    "ask",
    "undo",
    "nut",
    "red",
    "row",
    "3",
    "```",
    "action",
]


@given(st.lists(st.sampled_from(BITS), max_size=40).map("".join) | st.text())
@pytest.mark.slow
def test_any_text_is_read_or_refused(text):
    try:
        assert isinstance(read_answer(text), Answer)
    except Unreadable as error:
        assert str(error)
