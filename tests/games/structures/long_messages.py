"""Instructions in the style of chat models, model-written, with the boards that they describe."""

TOWER = "yellow v 5 3; green v 5 3; yellow washer 6 3; blue nut 6 3"
CAPPED = "red washer 3 4; blue nut 3 5; green h 3 4; red screw 3 5"

LONG_MESSAGES = [
    (
        "Hello Robot! Please build the following structure from the ground up:\n"
        "\n"
        "1. **Level 1:** Place a **yellow vertical bridge** at **row 5, column 3** (it will"
        " also cover row 6, column 3).\n"
        "2. **Level 2:** Place a **green vertical bridge** at **row 5, column 3**, directly"
        " on top of the yellow bridge (also covering row 6, column 3).\n"
        "3. **Level 3:** Place a **yellow washer** at **row 6, column 3**, on top of the "
        "green bridge.\n"
        "4. **Level 4:** Place a **blue nut** at **row 6, column 3**, on top of the yellow "
        "washer.\n"
        "\n"
        "That is the whole structure: 4 pieces in total. Let me know when you're done, or "
        "if anything is unclear!",
        TOWER,
    ),
    (
        "Build these four pieces in order, all in column 3:\n"
        "- Yellow vertical bridge covering rows 5 and 6.\n"
        "- Green vertical bridge on top of it, covering the same two cells.\n"
        "- Yellow washer on the lower cell (row 6).\n"
        "- Blue nut on top of the washer.\n"
        "Leave all other cells empty.",
        TOWER,
    ),
    (
        "We are going to build a small tower with two bridges, a washer and a nut. First, "
        "place a yellow vertical bridge so that it occupies cells (5,3) and (6,3). Next, "
        "stack a green vertical bridge exactly on top of it. Then put a yellow washer on "
        "the bottom half of the green bridge, at (6,3). Finally, cap it with a blue nut.",
        TOWER,
    ),
    (
        "Start with an empty board. Place a yellow bridge vertically at row 5 col 3 through"
        " row 6 col 3. On top of that, place a green bridge in the same orientation. On the"
        " bottom cell of the green bridge (row 6, col 3), place a yellow washer, and on top"
        " of the washer place a blue nut. Do not place anything at row 5, column 3 above "
        "the bridges.",
        TOWER,
    ),
    (
        "Step 1: Put a red washer on the ground at row 3, column 4.\n"
        "Step 2: Put a blue nut on the ground at row 3, column 5 (immediately to the right "
        "of the washer).\n"
        "Step 3: Put a green horizontal bridge at row 3, column 4 so it rests on both the "
        "washer and the nut (covering columns 4 and 5, level 2).\n"
        "Step 4: Put a red screw at row 3, column 5, on the right half of the bridge (level"
        " 3).\n"
        "\n"
        "The final structure should look like this:\n"
        "- Level 1: red washer (3,4), blue nut (3,5)\n"
        "- Level 2: green horizontal bridge (3,4)-(3,5)\n"
        "- Level 3: red screw (3,5)",
        CAPPED,
    ),
    (
        "In row 3, place a red washer in column 4 and a blue nut in column 5. Bridge them "
        "with a green horizontal bridge. Add a red screw on the right end.",
        CAPPED,
    ),
    (
        "### Level 1\n"
        "* Red washer – Row 3, Column 4\n"
        "* Blue nut – Row 3, Column 5\n"
        "### Level 2\n"
        "* Green horizontal bridge – Row 3, Columns 4–5\n"
        "### Level 3\n"
        "* Red screw – Row 3, Column 5\n"
        "Make sure the bridge is horizontal. Remember that nothing may lie on a screw.",
        CAPPED,
    ),
    (
        "On level 1, put a red washer at row 3, column 4 and a blue nut at row 3, column 5."
        " On level 2, put a green horizontal bridge starting at row 3, column 4 and "
        "extending right to column 5. On level 3, put a red screw at row 3, column 5. "
        "Please tell me once you have placed the pieces, and take your time.",
        CAPPED,
    ),
    (
        "Place a washer (red) at (row 3, column 4). Place a nut (blue) at (row 3, column "
        "5). Place a bridge (green, horizontal) at (row 3, column 4). Place a screw (red) "
        "at (row 3, column 5). The screw should end up on level 3. The bridge should rest "
        "on the washer and the nut.",
        CAPPED,
    ),
    (
        "Robot, please set up the following. Position (3,4): red washer. Position (3,5): "
        "blue nut. Positions (3,4) and (3,5): green horizontal bridge. Position (3,5): red "
        "screw on top. This turn, build everything.",
        CAPPED,
    ),
]
