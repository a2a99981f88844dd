"""Playing a folder's unfinished episodes, several at once, until they end or the gate closes."""

import contextlib
import threading
from collections.abc import Mapping
from dataclasses import dataclass

from irg_bench.errors import InputError
from irg_bench.games.asking import ATTEMPTS
from irg_bench.games.episode import Ending, Turn
from irg_bench.games.game import Call
from irg_bench.io.progress import Progress
from irg_bench.messages import Reply
from irg_bench.players.backend import CallFailed
from irg_bench.players.limits import Gate
from irg_bench.players.player import Player
from irg_bench.runs.calls import Caller
from irg_bench.runs.driver import drive
from irg_bench.runs.folder import RunFolder
from irg_bench.runs.log import EndLine, TurnLine, read_log
from irg_bench.runs.writer import LogWriter

_SUSPICIOUS = 3
#: A paid run stops, once, if this many episodes have ended and all were invalid at once.
_HOPELESS = 10


class Runner:
    def __init__(
        self,
        folder: RunFolder,
        players: Mapping[str, Player],
        concurrency: int | None,
        gate: Gate,
        progress: Progress,
    ) -> None:
        self.folder, self.gate, self.progress = folder, gate, progress
        calls_at_once = {
            role: player.concurrency or concurrency or player.usual_concurrency
            for role, player in players.items()
        }
        self._total = len(folder.target_lines)
        self._at_once = min(concurrency or max(calls_at_once.values()), self._total)
        self._priced = all(player.price for player in players.values())
        self._paid = not all(player.free for player in players.values())
        self.writer = LogWriter(folder, self._at_once)
        self.caller = Caller(players, calls_at_once, gate, self.writer, progress)
        self._ended = self._finished = self._invalid_in_a_row = 0
        self._lock = threading.Lock()

    def run(self) -> None:
        """On Ctrl-C, wait for the calls in flight and then raise; on a second, raise at once."""
        with contextlib.closing(self.writer):
            self.gate.work_through(self._find_work(), self._work, self._at_once)

    def _find_work(self) -> list[int]:
        unfinished = []
        for number, log in enumerate(self.folder.logs()):
            for line in log.calls + log.failures:
                self.caller.count(line)
            if not log.finished:
                unfinished.append((log.errors, number))
        self._ended = self._finished = self._total - len(unfinished)
        if self.gate.calls:
            self.progress.say(
                f"Resuming: {self._ended} of {self._total} episodes are finished, "
                f"and {self.gate.calls} calls are kept."
            )
        self.show()
        # Episodes that keep failing go last, so that they cannot hold up the rest.
        return [number for _, number in sorted(unfinished)]

    def _work(self, number: int) -> None:
        try:
            self._play(number)
        except OSError as error:
            self.gate.close(f"Cannot write to {self.folder.path}: {error.strerror or error}.")

    def _play(self, number: int) -> None:
        folder, target = self.folder, self.folder.target_lines[number]
        log = read_log(folder.log_path(number))
        try:
            ending = drive(folder.play(number), log, folder.image, _Live(self, number))
            end = EndLine(outcome=ending.outcome, reason=ending.reason)
            self._watch_for_bad_setup(ending)
            result = f"{ending.outcome} after {len(ending.turns)} turn(s)"
        except (CallFailed, InputError) as error:
            end, result = EndLine(outcome="error", reason=str(error)), "error"
        self.writer.append(number, [end])
        reason = "" if end.outcome in ("done", "max_turns") else f" {end.reason}"
        with self._lock:
            self._ended += 1
            self.progress.say(f"[{self._ended}/{self._total}] {target.id}: {result}.{reason}")
        self.show()

    def _watch_for_bad_setup(self, ending: Ending) -> None:
        with self._lock:
            nothing = ending.outcome == "invalid" and len(ending.turns) <= ATTEMPTS
            self._invalid_in_a_row = self._invalid_in_a_row + 1 if nothing else 0
            self._finished += 1
            if self._paid and self._invalid_in_a_row == self._finished == _HOPELESS:
                self.gate.close(
                    f"The first {_HOPELESS} episodes all ended as invalid. {ending.reason} If the "
                    "setup is at fault, mend it and use a new folder. If not, this run can go on."
                )
            if self._invalid_in_a_row == _SUSPICIOUS:
                self.progress.say_once(
                    f"Warning: {_SUSPICIOUS} episodes in a row ended as invalid at once. They "
                    "count in the score and are not played again. If the setup is at fault, such "
                    "as too low a max_tokens, press Ctrl-C and start again in a new folder."
                )

    def show(self) -> None:
        cost = f", ${self.gate.spent:.2f}" if self._priced and self.gate.spent else ""
        status = f"{self._ended} of {self._total} episodes, {self.gate.calls} calls{cost}"
        self.progress.update(self._ended, self._total, status)


@dataclass(frozen=True)
class _Live:
    runner: Runner
    number: int

    def answer(self, call: Call) -> Reply:
        reply = self.runner.caller.call(self.number, call)
        self.runner.show()
        return reply

    def keep(self, turns: tuple[Turn, ...]) -> None:
        lines = [
            TurnLine(messages=dict(t.messages), image=t.image, data=dict(t.data)) for t in turns
        ]
        self.runner.writer.append(self.number, lines)
