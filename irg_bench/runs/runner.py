"""Playing a folder's unfinished episodes, several at once, until they end or the gate closes."""

import contextlib
import itertools
import threading
from collections.abc import Mapping
from dataclasses import dataclass

from irg_bench.errors import InputError
from irg_bench.games.episode import Ending, Turn
from irg_bench.games.game import BadTurn, Call
from irg_bench.io.progress import Progress
from irg_bench.messages import Reply
from irg_bench.players.backend import CallFailed
from irg_bench.players.limits import Gate
from irg_bench.players.player import Player
from irg_bench.runs.calls import Caller
from irg_bench.runs.driver import drive
from irg_bench.runs.folder import RunFolder
from irg_bench.runs.log import EndLine, TurnLine, read_log
from irg_bench.runs.outages import OutageGuard
from irg_bench.runs.writer import LogWriter

#: After so many episodes in a row end as invalid at once, the user is warned.
_WARN_AFTER = 3
#: A paid run stops, once, if this many episodes have ended and all were invalid at once.
_STOP_AFTER = 10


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
        for player in players.values():
            if player.interactive:
                self._at_once = 1
                gate.on_close.append(player.close)
        self._priced = all(player.price for player in players.values())
        self._paid = not all(player.free for player in players.values())
        self.writer = LogWriter(folder, self._at_once, gate.close)
        self._caller = Caller(players, calls_at_once, gate, self.writer, progress)
        self.guard = OutageGuard(folder, self._caller)
        self._ended: set[int] = set()
        #: For each episode in play, the share of its most calls that it has made.
        self.shares: dict[int, float] = {}
        self._finished = self._invalid_in_a_row = 0
        self._lock = threading.Lock()

    def run(self) -> str | None:
        """Return why the run stopped early, or None."""
        try:
            with contextlib.closing(self.writer):
                self.gate.work_through(self._find_work(), self._play, self._at_once)
                self.gate.work_through(self.guard.ready(), self._play, self._at_once)
        finally:
            for close in self.gate.on_close:
                close()
        if self.writer.lost:
            return (
                f"{self.gate.reason} {self.writer.lost} reply(s) could not be saved, "
                "and will be asked for again."
            )
        return self.gate.reason if self._finished < self._total else None

    def _find_work(self) -> list[int]:
        unfinished = []
        for number, log in enumerate(self.folder.logs()):
            self._caller.count(log)
            if log.finished:
                self._ended.add(number)
            else:
                unfinished.append((log.errors, number))
        self._finished = len(self._ended)
        if self.gate.calls:
            self.progress.say(
                f"Resuming: {self._finished} of {self._total} episodes are finished, "
                f"and {self.gate.calls} calls are kept."
            )
        self.show()
        # Episodes that keep failing go last, so that they cannot hold up the rest.
        return [number for _, number in sorted(unfinished)]

    def _play(self, number: int) -> None:
        folder, file = self.folder, self.folder.log_path(number)
        log = read_log(file)
        most = folder.game.most_calls(folder.target(number), folder.settings)
        live = _Live(self, number, [c.role for c in log.calls], sum(n for n, _ in most.values()))
        try:
            ending = drive(folder.play(number), log, folder.image, live)
        except BadTurn:
            raise
        except (CallFailed, InputError) as error:
            reason = str(error)
            if isinstance(error, InputError):
                reason += f" To play this episode anew, delete episodes/{file.name}."
            elif any(line.traceback for line in read_log(file).failures[-1:]):
                reason += f" The traceback is in episodes/{file.name}."
            self._end(number, EndLine(outcome="error", reason=reason), "error")
        else:
            end = EndLine(outcome=ending.outcome, reason=ending.reason)
            self._end(number, end, f"{ending.outcome} after {len(ending.turns)} turn(s)")
            self._watch_for_bad_setup(ending, live.roles)

    def _end(self, number: int, end: EndLine, result: str) -> None:
        self.writer.append(number, [end])
        reason = "" if end.outcome in ("done", "max_turns") else f" {end.reason}"
        with self._lock:
            self._ended.add(number)
            self.shares.pop(number, None)
            name = self.folder.target_lines[number].id
            self.progress.say(f"[{len(self._ended)}/{self._total}] {name}: {result}.{reason}")
        self.show()

    def _watch_for_bad_setup(self, ending: Ending, roles: list[str]) -> None:
        # "At once": the role that ended the episode had never been followed by another.
        speakers = [role for role, _ in itertools.groupby(roles)]
        first_move = len(ending.turns) <= 1 and len(speakers) == len(set(speakers))
        with self._lock:
            at_once = ending.outcome == "invalid" and first_move
            self._invalid_in_a_row = self._invalid_in_a_row + 1 if at_once else 0
            self._finished += 1
            if self._paid and self._invalid_in_a_row == self._finished == _STOP_AFTER:
                self.gate.close(
                    f"The first {_STOP_AFTER} episodes all ended as invalid. {ending.reason} If "
                    "the setup is at fault, fix it and use a new folder. Or else resume this one."
                )
            if self._invalid_in_a_row == _WARN_AFTER:
                self.progress.say_once(
                    f"Warning: {_WARN_AFTER} episodes in a row ended as invalid at once. They "
                    "count in the score and are not played again. If the setup is at fault, such "
                    "as too low a max_tokens, press Ctrl-C and start again in a new folder."
                )

    def show(self) -> None:
        cost = f", ${self.gate.spent:.2f}" if self._priced and self.gate.spent else ""
        status = f"{len(self._ended)} of {self._total} episodes, {self.gate.calls} calls{cost}"
        done = len(self._ended) + sum(list(self.shares.values()))
        self.progress.update(done, self._total, status)


@dataclass(frozen=True)
class _Live:
    runner: Runner
    number: int
    #: Who has answered in this episode, in order.
    roles: list[str]
    most_calls: int

    def answer(self, call: Call) -> Reply:
        reply = self.runner.guard.answer(self.number, call)
        self.roles.append(call.role)
        if self.most_calls:
            self.runner.shares[self.number] = min(1, len(self.roles) / self.most_calls)
        self.runner.show()
        return reply

    def keep(self, turns: tuple[Turn, ...]) -> None:
        lines = [
            TurnLine(messages=dict(t.messages), image=t.image, data=dict(t.data)) for t in turns
        ]
        self.runner.writer.append(self.number, lines)
