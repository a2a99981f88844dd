"""Checking a run's empty replies for an outage, and stopping the run in one."""

import contextlib
import functools
from collections import Counter

from irg_bench.errors import InputError
from irg_bench.games.game import Call
from irg_bench.messages import Reply
from irg_bench.players.outages import EMPTY, NoControl, Outage, after_empty
from irg_bench.runs.calls import Caller
from irg_bench.runs.driver import replayed
from irg_bench.runs.folder import RunFolder

#: The run stops when a player that has answered nothing is empty in so many episodes.
_NEVER_ANSWERED = 10


class OutageGuard:
    def __init__(self, folder: RunFolder, caller: Caller) -> None:
        self._folder, self._caller = folder, caller
        self._controls: dict[str, Call] = {}
        self._without_control: Counter[str] = Counter()

    def answer(self, number: int, call: Call) -> Reply:
        """Return the reply that the game is to get. Raises `CallFailed` in an outage."""
        role, send = call.role, functools.partial(self._caller.send, number)
        player, gate = self._caller.players[role], self._caller.gate
        # With one target, the user's code has nothing to be compared on.
        alone = player.spec.backend == "python" and len(self._folder.target_lines) == 1
        if alone or not player.can_have_outage:
            return send(call)
        try:
            if (reply := send(call, if_empty=EMPTY)).is_empty:
                control = functools.partial(self.control, role)
                reply = after_empty(role, call, send, control, player.retry, gate)
        except NoControl as error:
            self._without_control[role] += 1
            if self._without_control[role] >= _NEVER_ANSWERED:
                gate.close(str(error))
            raise
        except Outage as error:
            gate.close(str(error))
            raise
        if not reply.is_empty:
            self._controls[role] = call
        return reply

    def control(self, role: str) -> Call | None:
        if role not in self._controls and (logged := self._logged_control(role)):
            self._controls[role] = logged
        return self._controls.get(role)

    def _logged_control(self, role: str) -> Call | None:
        for number, log in enumerate(self._folder.logs()):
            if any(line.role == role for line in log.calls):
                with contextlib.suppress(InputError):
                    for call, reply in replayed(self._folder.play(number), log, self._folder.image):
                        if call.role == role and not reply.is_empty:
                            return call
        return None
