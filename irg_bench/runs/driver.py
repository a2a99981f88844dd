"""The one driver for every game: logged replies first, then live ones, each on disk at once."""

from collections.abc import Callable, Iterator
from typing import Protocol

from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.games.episode import Ending, Turn
from irg_bench.games.game import Call, Play
from irg_bench.messages import Reply
from irg_bench.runs.log import CallLine, Log, request_hash


class LogMismatch(InputError):
    def __init__(self) -> None:
        super().__init__(
            "The log holds a reply to a request that the game does not make. It was edited, "
            "or written by an irg-bench release with other rules."
        )


class Live(Protocol):
    """Where an episode goes once its log runs out."""

    def answer(self, call: Call) -> Reply:
        """Get a reply, and log it before returning."""

    def keep(self, turns: tuple[Turn, ...]) -> None:
        """Log turns that the log does not have yet."""


def drive(play: Play, log: Log, load: Callable[[str], Image], live: Live) -> Ending:
    """Play an episode to its ending, without repeating a call that `log` holds."""
    logged = iter(log.calls)
    kept = len(log.turns)
    step = advance(play, None)
    while True:
        if len(step.turns) > kept:
            live.keep(step.turns[kept:])
            kept = len(step.turns)
        line = next(logged, None)
        if line and not _answers(line, step):
            raise LogMismatch
        if isinstance(step, Ending):
            return step
        step = advance(play, line.reply(load) if line else live.answer(step))


def replayed(play: Play, log: Log, load: Callable[[str], Image]) -> Iterator[tuple[Call, Reply]]:
    """Each logged reply, with the call that it answered."""
    reply = None
    for line in log.calls:
        step = advance(play, reply)
        if isinstance(step, Ending) or not _answers(line, step):
            raise LogMismatch
        yield step, (reply := line.reply(load))


def advance(play: Play, reply: Reply | None) -> Call | Ending:
    try:
        return next(play) if reply is None else play.send(reply)
    except StopIteration as finished:
        ending: Ending = finished.value
        return ending


def _answers(line: CallLine, step: Call | Ending) -> bool:
    if isinstance(step, Ending):
        return False
    return (line.role, line.request) == (step.role, request_hash(step.request))
