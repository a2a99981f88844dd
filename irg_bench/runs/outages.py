"""Checking a run's empty replies for an outage, and stopping the run in one."""

import contextlib
import functools
from dataclasses import replace

from irg_bench.errors import InputError
from irg_bench.games.game import Call
from irg_bench.messages import Reply, Request
from irg_bench.players.outages import EMPTY, NoControl, Outage, after_empty, endpoint
from irg_bench.runs.calls import Caller
from irg_bench.runs.driver import replayed
from irg_bench.runs.folder import RunFolder

#: The run stops when a player that has answered nothing is empty in so many episodes.
_NEVER_ANSWERED = 10


class OutageGuard:
    def __init__(self, folder: RunFolder, caller: Caller) -> None:
        self._folder, self._caller = folder, caller
        self._controls: dict[tuple[str, str], Request] = {}
        #: By episode, the call whose empty reply had no control.
        self._postponed: dict[int, Call] = {}

    def answer(self, number: int, call: Call) -> Reply:
        """Return the reply that the game is to get. Raises `CallFailed` in an outage."""
        role, player, gate = call.role, self._caller.players[call.role], self._caller.gate

        def send(asked: Request, /, **why: str) -> Reply:
            return self._caller.send(number, replace(call, request=asked), **why)

        # With one target, the user's code has nothing to be compared on.
        alone = player.spec.backend == "python" and len(self._folder.target_lines) == 1
        if alone or not player.can_have_outage:
            return send(call.request)
        try:
            if (reply := send(call.request, if_empty=EMPTY)).is_empty:
                control = functools.partial(self._control, call)
                reply = after_empty(role, call.request, send, control, player.retry, gate)
        except NoControl as error:
            self._postponed[number] = call
            if len(self._postponed) - len(self.ready()) >= _NEVER_ANSWERED:
                gate.close(str(error))
            raise
        except Outage as error:
            gate.close(str(error))
            raise
        if not reply.is_empty:
            self._controls[self._key(call)] = call.request
        return reply

    def ready(self) -> list[int]:
        """The episodes that ended for lack of a control, and have one now."""
        waiting = dict(self._postponed)  # other threads may add to it
        return [number for number, call in waiting.items() if self._key(call) in self._controls]

    def _key(self, call: Call) -> tuple[str, str]:
        return call.role, endpoint(self._caller.players[call.role], call.request)

    def _control(self, call: Call) -> Request | None:
        key = self._key(call)
        if key not in self._controls and (logged := self._logged_control(key)):
            self._controls[key] = logged
        return self._controls.get(key)

    def _logged_control(self, key: tuple[str, str]) -> Request | None:
        for number, log in enumerate(self._folder.logs()):
            if any(line.role == key[0] for line in log.calls):
                with contextlib.suppress(InputError):
                    for call, reply in replayed(self._folder.play(number), log, self._folder.image):
                        if self._key(call) == key and not reply.is_empty:
                            return call.request
        return None
