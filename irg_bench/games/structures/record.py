"""A turn's log record, and the boards that follow from it.

The log holds moves and no boards, so a score can only come from making the moves again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from irg_bench.errors import InputError
from irg_bench.games.episode import Episode
from irg_bench.games.structures.board import Board, Illegal
from irg_bench.games.structures.moves import START, History, Move, take_turn
from irg_bench.games.structures.replies import Answer

UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Failure:
    """A reply of the Robot's that changed nothing."""

    said: str
    reason: str
    #: Empty if the reply could not be read.
    moves: tuple[Move, ...]


@dataclass(frozen=True)
class Played:
    """A logged turn, made again."""

    board: Board
    moves: tuple[Move, ...]
    asked: bool
    #: Whether any reply of the Robot's was carried out.
    answered: bool
    #: For each failed reply, the rule that it broke, and what the Robot was told.
    failures: tuple[tuple[str, str], ...]


class _Failed(BaseModel):
    moves: tuple[Move, ...]
    reason: str


class _Logged(BaseModel):
    moves: tuple[Move, ...]
    asked: bool
    failed: tuple[_Failed, ...]


def turn_data(answer: Answer, failures: Sequence[Failure]) -> dict[str, Any]:
    return {
        "moves": [move.as_json() for move in answer.moves],
        "asked": answer.asks,
        "failed": [
            {"moves": [move.as_json() for move in failure.moves], "reason": failure.reason}
            for failure in failures
        ],
    }


def replay(episode: Episode) -> list[Played]:
    history, played = START, []
    for number, turn in enumerate(episode.turns, 1):
        try:
            logged = _Logged.model_validate(turn.data)
        except ValidationError:
            raise InputError(
                f"The moves of turn {number} of {episode.id} are damaged. Restore the episode's "
                "log from a copy."
            ) from None
        failures = [(_rule_broken(history, f.moves), f.reason) for f in logged.failed]
        answered = "robot" in turn.messages
        try:
            history = take_turn(history, logged.moves)
        except Illegal as error:  # only in a log that was edited
            failures.append((error.rule, str(error)))
            answered = False
        played.append(Played(history[-1], logged.moves, logged.asked, answered, tuple(failures)))
    return played


def _rule_broken(history: History, moves: Sequence[Move]) -> str:
    try:
        take_turn(history, moves)
    except Illegal as error:
        return error.rule
    return UNREADABLE
