"""The processor time that the structure-building game adds to a turn, with its pictures.

    python benchmarks/structures.py

Every `dev` board is played for 15 turns in each view by players that answer at once. A turn
includes building both requests, drawing and hashing the board's picture, reading a reply and
making its moves. The script fails if a turn takes 20 ms in any view, or if the scripted Robot
takes 3 s over a message of junk.
"""

import itertools
import sys
import time
from typing import get_args

from irg_bench.games.structures.baselines import robot
from irg_bench.games.structures.game import GAME
from irg_bench.games.structures.moves import START
from irg_bench.games.structures.settings import StructuresSettings
from irg_bench.games.structures.specs import read_spec
from irg_bench.messages import ChatRequest, Reply
from irg_bench.runs.log import request_hash
from irg_bench.targets.target import Target

LIMIT_MS = 20
JUNK = [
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
]
JUNK_LIMIT_S = 3


def play(target: Target, settings: StructuresSettings) -> int:
    """Returns the number of turns. Each clears the board and builds all of it again."""
    pieces = sorted(read_spec(target.spec, target.id))
    moves = "\n".join(f'put("{p.shape}", "{p.colour}", {p.row}, {p.column})' for p in pieces)
    replies = itertools.cycle(
        [Reply("Start again, and build it as before."), Reply(f"Sure:\n```\nclear()\n{moves}\n```")]
    )
    game = GAME.play(target, settings, 0)
    call = next(game)
    try:
        while True:
            request_hash(call.request)
            call = game.send(next(replies))
    except StopIteration as stop:
        return len(stop.value.turns)


def seconds_to_read(unit: str) -> float:
    """The scripted Robot's time over the longest message that it reads."""
    facts = {"turns": (), "history": START, "problem": ""}
    facts["instruction"] = "Put " + unit * (9_900 // len(unit)) + "x"
    start = time.process_time()
    robot.scripted(ChatRequest(messages=(), facts=facts))
    return time.process_time() - start


def main() -> None:
    targets = GAME.load_targets(None, "dev").targets
    slowest = 0.0
    for view in get_args(StructuresSettings.model_fields["view"].annotation):
        start = time.process_time()
        turns = sum(play(target, StructuresSettings(view=view)) for target in targets)
        each = 1000 * (time.process_time() - start) / turns
        slowest = max(slowest, each)
        print(f"{view:14} {each:5.1f} ms a turn, over {turns} turns")
    junk = max(map(seconds_to_read, JUNK))
    print(f"Slowest of {len(JUNK)} junk messages to the scripted Robot: {junk:.2f} s")
    sys.exit(slowest >= LIMIT_MS or junk >= JUNK_LIMIT_S)


if __name__ == "__main__":
    main()
