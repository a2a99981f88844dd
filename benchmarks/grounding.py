"""CPU time that the grounding game's rules take: a whole `test` run, and hostile replies.

python benchmarks/grounding.py

It fails if the scripted Director takes a second over a question of junk.
"""

import dataclasses
import sys
import time

from irg_bench import Reply
from irg_bench.games.grounding.game import GAME
from irg_bench.games.grounding.replies import read_move
from irg_bench.games.grounding.utterances import leak, verdict, within_limit

JUNK = ["[", "{", "{}", '{"a":', '\\"', "'", "9", "1.", " ", "\n", "a\n", "[ ", "candidate ", "@"]
JUNK += ["target 1 is 2. ", "confidence ", "#1,", "no.", "*", "{'", "is it ", "a-"]
QUESTIONS = ["(", "(a,", "up,", "up or ", "?", "a?", "head ", "no ", "vs ", "/"]


def play(target, settings):
    """With the scripted players. Returns the calls made."""
    game, reply, calls = GAME.play(target, settings, 0), None, 0
    while True:
        try:
            call = game.send(reply)
        except StopIteration:
            return calls
        player = GAME.roles[call.role].baselines["scripted"].function
        reply, calls = Reply(player(dataclasses.replace(call.request, facts=call.facts))), calls + 1


def seconds_to_answer(target, unit):
    game = GAME.play(target, GAME.settings(protocol="full"), 0)
    next(game)
    call = game.send(Reply("Is it red?"))
    facts = {**call.facts, "question": (unit * 500)[:500]}
    start = time.process_time()
    GAME.roles["director"].baselines["scripted"].function(
        dataclasses.replace(call.request, facts=facts)
    )
    return time.process_time() - start


def main():
    targets = GAME.load_targets(None, "test").targets
    for protocol in ("static", "none"):
        start = time.process_time()
        calls = sum(play(target, GAME.settings(protocol=protocol)) for target in targets)
        print(f"{protocol}: {calls} calls in {time.process_time() - start:.1f} s")
    seconds = {}
    for unit in JUNK:
        text, start = unit * (1_000_000 // len(unit)), time.process_time()
        read_move(text, 1), verdict(text), leak(within_limit(text))
        seconds[unit] = time.process_time() - start
    worst = max(seconds, key=seconds.get)
    print(f"Slowest of {len(JUNK)} replies of 1 MB: {worst!r} in {1000 * seconds[worst]:.0f} ms")
    tangrams = next(target for target in targets if target.category == "tangrams")
    slowest = max(seconds_to_answer(tangrams, unit) for unit in QUESTIONS)
    print(f"Slowest of {len(QUESTIONS)} junk questions to the Director: {1000 * slowest:.0f} ms")
    sys.exit(slowest >= 1)


if __name__ == "__main__":
    main()
