"""The baseline Robot: it follows plain English by rule, and asks when that is not enough."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from irg_bench.games.episode import Turn
from irg_bench.games.loose_json import Allowance
from irg_bench.games.structures.acts import scan
from irg_bench.games.structures.arguments import Unreadable
from irg_bench.games.structures.baselines.answers import amended
from irg_bench.games.structures.baselines.context import orders
from irg_bench.games.structures.baselines.locating import height_of, moves_for
from irg_bench.games.structures.baselines.phrases import sentences
from irg_bench.games.structures.baselines.reading import read_steps
from irg_bench.games.structures.baselines.repair import repair
from irg_bench.games.structures.baselines.site import Site, Unclear
from irg_bench.games.structures.baselines.steps import Step
from irg_bench.games.structures.baselines.unread import unread
from irg_bench.games.structures.baselines.unused import unused
from irg_bench.games.structures.board import EMPTY, Board, Illegal
from irg_bench.games.structures.moves import MAX_MOVES, History, Move
from irg_bench.games.structures.replies import read_answer
from irg_bench.messages import ChatRequest

_LONGEST = 10_000
# Steps are compared in pairs, so their number is bounded too.
_MOST_STEPS = 3 * MAX_MOVES
_CODE = re.compile(r"\w\(|\{")
_AGAIN = "Can you give every step again, like this: put a red nut at row 3, column 4?"
_WHAT = "Which piece should I put, in which colour, and in which row and column?"


@dataclass(frozen=True)
class _Attempt:
    moves: list[Move]
    question: str = ""
    #: The step that is unclear or illegal.
    stuck: Step | None = None
    #: The pieces that the moves put or take.
    moved: Board = EMPTY


def scripted(request: ChatRequest) -> str:
    """With a Programmer it knows only the words said to it and its own board."""
    facts = request.facts
    history = facts["history"]
    if "target" in facts:
        return _copy(history[-1], facts["target"])
    if facts["problem"]:
        return _ask(f"I could not do that. {facts['problem']} What should I do instead?")
    instruction = facts["instruction"]
    if len(instruction) > _LONGEST:
        return _ask("That is too long for me. Can you give just the steps?")
    moves, prose = _code(instruction)
    if words := unread(prose) or (moves and _beside_code(prose)):
        return _ask_again("I did not understand", words)
    if moves:
        return _lines(moves)
    steps: list[Step] = []
    for said in [*_unanswered(facts["turns"]), instruction]:
        stuck, answer = _try(steps, history).stuck, _meant(said, history)
        steps = amended(
            steps if stuck else [], stuck, answer, lambda plan: not _try(plan, history).stuck
        )
    attempt = _try(steps, history)
    if attempt.question or not (attempt.moves or any(s.verb not in (None, "note") for s in steps)):
        return _ask(attempt.question or _WHAT)
    if not attempt.stuck and (words := list(unused(instruction, attempt.moved, history[-1]))):
        return _ask_again("I found no step for", words)
    return _lines(attempt.moves) or "wait()"


def _code(instruction: str) -> tuple[Sequence[Move], str]:
    """Return the moves that are written as calls or JSON, and the rest of the message."""
    with contextlib.suppress(Unreadable):
        if _CODE.search(instruction) and (moves := read_answer(instruction).moves):
            for found in reversed(list(scan(instruction, Allowance(), prose=True))):
                instruction = f"{instruction[: found.start]}\n{instruction[found.end :]}"
            return moves, re.sub(r"```\w*|\b\d+[.)]", "", instruction)
    return (), instruction


def _beside_code(prose: str) -> list[str]:
    """Return the words that could add to the calls or withdraw them."""
    phrases = (phrase for sentence in sentences(prose) for phrase in sentence.phrases)
    return [phrase.text for phrase in phrases if phrase.kind not in ("it", "to", "with", "then")]


def _copy(board: Board, target: Board) -> str:
    """Alone, it is given the target."""
    wrong, missing = repair(board, target)
    moves = [Move("clear")] if wrong is None else [Move("remove", piece.cell) for piece in wrong]
    return _lines([*moves, *(Move("put", p.cell, p.shape, p.colour) for p in missing)]) or "DONE"


def _unanswered(turns: Sequence[Turn]) -> list[str]:
    """The messages that it has met with questions since it last built."""
    waiting: list[str] = []
    for turn in turns:
        waiting = [*waiting, turn.messages["programmer"]] if turn.data["asked"] else []
    return waiting


def _meant(message: str, history: History) -> list[Step]:
    said = read_steps(message) if len(message) <= _LONGEST and not unread(message) else []
    if len(said) > _MOST_STEPS:
        return []
    steps = orders(said)
    if _try(steps, history).stuck and any(step.described for step in said):
        fuller = orders(said, with_accounts=True)
        return steps if _try(fuller, history).stuck else fuller
    return steps


def _try(steps: Sequence[Step], history: History) -> _Attempt:
    site = Site(EMPTY, [], start=history[-1])
    for board in history:
        site.become(board)
    moves: list[Move] = []
    moved = EMPTY
    for step in _top_down(steps, site):
        try:
            if step.verb == "undo":
                moves.append(Move("undo"))
                history = history[:-1] or history
                moved |= site.board ^ history[-1]
                site.become(history[-1])
                continue
            for move in [Move("clear")] if step.verb == "clear" else moves_for(step, site):
                moves.append(move)
                before = site.board
                site.make(move)
                moved |= before ^ site.board
        except Unclear as question:
            return _Attempt([], str(question), step)
        except Illegal:
            # Sent all the same: the mistake is the Programmer's, and the game must count it.
            return _Attempt(moves, stuck=step)
        if len(moves) > MAX_MOVES:
            return _Attempt([], "That is too much for one turn. Can you give fewer steps?")
    return _Attempt(moves, moved=moved)


def _top_down(steps: Sequence[Step], site: Site) -> Iterator[Step]:
    """Removals that are named together are made from the top, in whatever order they are named."""
    for removing, group in itertools.groupby(steps, lambda step: step.verb == "remove"):
        yield from sorted(group, key=lambda step: -height_of(step, site) if removing else 0)


def _lines(moves: Sequence[Move]) -> str:
    return "\n".join(map(str, moves))


def _ask_again(reason: str, words: Sequence[str]) -> str:
    listed = ", ".join(word[:30] for word in words[:5])
    return _ask(f"I built nothing, because {reason}: {listed}. {_AGAIN}")


def _ask(question: str) -> str:
    return f"ask({json.dumps(question)})"
