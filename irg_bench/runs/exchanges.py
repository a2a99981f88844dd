"""The requests of a stored episode, rebuilt by replay. A log holds only their hashes."""

import contextlib
from dataclasses import dataclass

from irg_bench.errors import InputError
from irg_bench.messages import Reply, Request
from irg_bench.runs.driver import LogMismatch, replayed
from irg_bench.runs.folder import RunFolder
from irg_bench.runs.log import read_log


class CannotReplay(InputError):
    """The requests of this episode cannot be rebuilt. The message says why."""


@dataclass(frozen=True)
class Exchange:
    role: str
    #: The turn in progress, from 1. A closing DONE belongs to the turn after the last.
    turn: int
    #: Exactly what was sent: its hash is checked against the log.
    request: Request
    #: As it came, with any reasoning, whether or not the game could use it.
    reply: Reply
    #: How many moves had been given up before it.
    given_up: int


def exchanges(folder: RunFolder, number: int) -> list[Exchange]:
    """Every answered call of episode `number`, in order. Raises `CannotReplay`."""
    log = read_log(folder.log_path(number))
    try:
        with contextlib.closing(folder.play(number)) as play:
            return [
                Exchange(call.role, len(call.turns) + 1, call.request, reply, call.given_up)
                for call, reply in replayed(play, log, folder.image)
            ]
    except LogMismatch as error:
        cause = str(error)
        if folder.manifest.prompts_hash != folder.game.prompts_hash:
            cause = (
                f"It was played by irg-bench {folder.manifest.irg_bench_version}, "
                "under other prompts or rules."
            )
    except InputError as error:
        cause = str(error)
    episode = folder.target_lines[number].id
    raise CannotReplay(f"The requests of {episode} cannot be rebuilt. {cause}")
